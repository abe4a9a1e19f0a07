/* The kernels of a graph, and which of the tensors between them share their memory.
 *
 * A kernel is the ops that one compute runs. A cheap op may be in several, and a tensor that only
 * its kernel's ops use has no memory at all. Tensors are values, so two share memory only where
 * nobody can tell: a reshape that moves no data is a view, and a result that updates an operand in
 * place takes over its memory if nothing needs the operand afterwards. */
#ifndef WEFT_GRAPH_KERNEL_H
#define WEFT_GRAPH_KERNEL_H

#include "graph/graph.h"

typedef struct wf_kernel wf_kernel;

typedef struct wf_reader {
    wf_kernel *kernel;
    size_t input;
} wf_reader;

/* Tensors in one memory. */
typedef struct wf_alias_set {
    wf_tensor *first;
    size_t index, member_count;
    wf_space space;              /* DRAM unless it is settled */
    const wf_tensor *settled_by; /* the member that fixes the memory space, or NULL */
    bool is_pinned;              /* an op needs it outside L1 */
    bool is_given;               /* it exists before the first kernel, and not by one */
    bool is_result, is_updated;
    wf_kernel *writer;         /* of the first member, or NULL */
    WF_VEC(wf_reader) readers; /* in the order of the kernels */
    size_t last_node;          /* after which nothing needs it */
    wf_tensor *updated;        /* the newest member that is updated in place */
} wf_alias_set;

typedef struct wf_kernel_input {
    weft_value *value;
    wf_tensor *tensor; /* NULL for a scalar */
    int64_t touched;   /* its elements that are read, if that is only a part; else WF_UNKNOWN */
    bool in_place;
    bool may_overwrite;      /* each element is read only to make the result's in its place */
    const char *why_streams; /* it can have no copy in L1; or NULL */
} wf_kernel_input;

typedef struct wf_kernel_op {
    wf_node *node;
    /* For each of the node's inputs: an input of the kernel or, after those, one of its ops. */
    size_t *sources;
} wf_kernel_op;

struct wf_kernel {
    size_t index;
    wf_node *root; /* gives the results, and is the last of the ops */
    wf_node *main; /* names the kernel */
    WF_VEC(wf_kernel_op) ops;
    WF_VEC(wf_kernel_input) inputs;
    WF_VEC(wf_tensor *) outputs; /* that are no input updated in place */
    bool has_body;
    bool is_copy;         /* it has no ops, and only saves its input from the root's update */
    bool is_plain;        /* it has one result and no effect, so it can be cut or moved */
    bool starts_chain;    /* it cannot take turns with the kernels before it */
    const char *why;      /* a reshape is no view, or NULL */
    struct wf_cut **cuts; /* by dim, as wf_cut_of has found them */
};

typedef struct wf_kernels {
    wf_graph *graph;
    WF_VEC(wf_kernel *) all; /* in the order that they run */
    WF_VEC(wf_alias_set *) sets;
    bool is_fused;
} wf_kernels;

/* Without `fuse`, each op is a kernel, but for the literals and scalars that a body needs. Sets the
 * `set` of the graph's tensors. */
wf_kernels *wf_kernels_of(wf_graph *graph, bool fuse);

/* Runs branches one after the other where that holds fewer bytes than the source's order does. */
void wf_order_kernels(wf_kernels *kernels);

/* Whether the tensor is a literal that is kept in a constant global. */
static inline bool wf_is_global(const wf_tensor *tensor)
{
    return tensor->set && tensor->set->is_given && tensor->set->first == tensor &&
           tensor->producer && tensor->producer->kind == WF_NODE_COMPUTE;
}

#endif
