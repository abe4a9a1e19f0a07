/* The kernels of a graph, and the alias sets of the tensors between them.
 *
 * A kernel is the ops that one compute runs. A cheap op may be in several, and a tensor that only
 * its kernel's ops use has no memory at all. Tensors are values, so two share memory only where
 * nobody can tell: a result that updates an operand in place takes over its memory only if nothing
 * needs the operand afterwards. */
#ifndef WEFT_GRAPH_KERNEL_H
#define WEFT_GRAPH_KERNEL_H

#include "graph/aliases.h"
#include "graph/fuse.h"

#define WF_NO_SOURCE SIZE_MAX

/* Which operand of a matmul or a convolution an input goes into. */
typedef enum wf_factor {
    WF_NO_FACTOR,
    WF_LEFT_FACTOR,
    WF_RIGHT_FACTOR,
    WF_FACTORS
} wf_factor;

typedef struct wf_kernel_input {
    weft_value *value;
    wf_tensor *tensor; /* NULL for a scalar */
    int64_t touched;   /* its elements that are read, if that is only a part; else WF_UNKNOWN */
    bool in_place;
    bool is_aligned;    /* each op that reads it has a result of its shape, element for element */
    bool is_immediate;  /* a literal that a body may hold, if it needs all of it */
    bool may_overwrite; /* each element is read only to make the result's in its place */
    const char *why_streams; /* it can have no copy in L1; or NULL */
    wf_factor factor;
} wf_kernel_input;

typedef struct wf_kernel_op {
    wf_node *node;
    /* For each of the node's inputs, a value of the kernel: one of its inputs or, after those, one
     * of its ops. WF_NO_SOURCE for a destination. */
    size_t *sources;
    bool keeps_places; /* each element is read only for the kernel's result at its own index */
} wf_kernel_op;

struct wf_kernel {
    size_t index;
    wf_node *root; /* gives the results, and is the last of the ops */
    wf_node *main; /* names the kernel */
    WF_VEC(wf_kernel_op) ops;
    WF_VEC(wf_kernel_input) inputs;
    WF_VEC(wf_tensor *) outputs; /* that are no input updated in place */
    bool has_body;
    bool is_copy;      /* it has no ops, and only saves its input from the root's update */
    bool is_nested;    /* it is a concat that has nothing left to do */
    bool is_plain;     /* it has no effect, so it can be cut or moved */
    bool starts_chain; /* its pieces cannot alternate with those of the kernels before it */
    const char *why;   /* a reshape is no view, or NULL */
    struct wf_kernel_cuts *cuts; /* as cut.h has found them */
};

typedef struct wf_kernels {
    wf_graph *graph;
    WF_VEC(wf_kernel *) all; /* in the order that they run */
    wf_alias_sets sets;
    wf_fusing fusing;
    wf_tensor *tensors; /* by index: as they were when these kernels were made */
} wf_kernels;

/* Sets the `set` of the graph's tensors, and may be called again. */
wf_kernels *wf_kernels_of(wf_graph *graph, wf_fusing fusing);

/* Whether it is a concat of whole ranges of its result, each of which is made only for it. */
bool wf_can_nest(const wf_node *node);
/* Undoes later calls for the same graph. */
void wf_return_to_kernels(const wf_kernels *kernels);

static inline size_t wf_value_count(const wf_kernel *kernel)
{
    return kernel->inputs.count + kernel->ops.count;
}

/* Runs branches one after the other where that holds fewer bytes than the source's order does. */
void wf_order_kernels(wf_kernels *kernels);

/* Whether the tensor is a literal that is kept in a constant global. */
static inline bool wf_is_global(const wf_tensor *tensor)
{
    return tensor->set && tensor->set->is_given && tensor->set->first == tensor &&
           tensor->producer && tensor->producer->kind == WF_NODE_COMPUTE;
}

#endif
