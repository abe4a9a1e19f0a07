/* A function on tensors, as placing, lowering and reports see it: its ops in source order with
 * their rows and costs, and which tensors share their memory.
 *
 * Tensors are values, so two share a home only where nobody can tell: a reshape that keeps the
 * tiles joins its source if no update of either is seen through the other, and a result that
 * updates an operand in place takes over that operand's home if nothing needs it afterwards.
 *
 * Two homes that are both in L1 can also follow each other in one buffer: the result of a pointwise
 * op overwrites an input that dies there, its donor. They stay two homes, each placed by itself. */
#ifndef WEFT_GRAPH_TENSOR_GRAPH_H
#define WEFT_GRAPH_TENSOR_GRAPH_H

#include "dialect/buffer_ops.h"
#include "support/range_max.h"
#include "target/op_cost.h"

typedef struct wf_tensor wf_tensor;
typedef struct wf_node wf_node;

/* Times are indices of nodes. An argument lives to the end, since its caller sees it. */
typedef struct wf_home {
    wf_tensor *first;
    size_t index;
    size_t begin, last;
    size_t last_read;       /* by a compute */
    wf_space space;         /* DRAM while it is open */
    const wf_tensor *ruler; /* the one that settles the space, or NULL while it is open */
    int64_t l1_bytes;       /* on each core, were it in L1; may be WF_UNKNOWN */
    int64_t traffic;        /* the bytes that computes move to and from it, were it in DRAM */
    wf_tensor *updated;     /* the newest member that is updated in place */
    bool is_pinned;         /* by any member */
} wf_home;

struct wf_tensor {
    weft_value *value;
    const wf_term *type; /* as it was when the graph was built */
    size_t index;
    wf_storage storage;
    wf_home *home;     /* NULL for an empty tensor that only serves as a destination */
    wf_tensor *result; /* for such a one, a result that it is the destination of */
    size_t begin, last;
    bool has_layout, is_used;
    bool is_untiled;          /* the device has tiles, but none for its elements */
    wf_space space;           /* by its layout, or else DRAM */
    const char *obstacle;     /* why it can have no layout and no buffer, or NULL */
    const char *pin;          /* why it must stay out of L1, or NULL */
    const wf_node *pinned_by; /* the op whose row says so, or NULL */
    const wf_node *freed_by;  /* its first deallocation, or NULL */
    WF_VEC(size_t) updates;   /* when ops without results update it */
    size_t updates_behind;    /* while building: how many of those have passed */
};

typedef enum wf_node_kind {
    WF_NODE_OTHER, /* has nothing to do with tensors */
    WF_NODE_COMPUTE,
    WF_NODE_VIEW,
    WF_NODE_EMPTY,
    WF_NODE_DEALLOCATE,
    WF_NODE_RETURN,
    WF_NODE_FOREIGN /* has tensors, but is none of those */
} wf_node_kind;

typedef struct wf_input {
    wf_tensor *tensor; /* NULL if it is no tensor */
    int64_t traffic;
    bool partial, in_place;
    bool is_reusable;     /* the result could overwrite it, were it not needed later */
    wf_tensor *successor; /* the result that it becomes by an update in place, or NULL */
} wf_input;

/* The tensor in whose home the compute finds an input. */
static inline wf_tensor *wf_input_tensor(const wf_input *input)
{
    return input->successor ? input->successor : input->tensor;
}

struct wf_node {
    weft_op *op;
    wf_node_kind kind;
    /* Foreign: why it cannot be lowered. A reshape that computes: why it is no view. */
    const char *why;
    const wf_op_row *row;
    bool may_reuse;  /* so that nobody searches the inputs of other ops, which may be many */
    wf_op_cost cost; /* all 0 unless it computes */
    struct {
        wf_input *items;
        size_t count;
    } inputs;            /* the operands, without a compute's destinations */
    wf_tensor **results; /* NULL for each that is no tensor */
};

typedef struct wf_tensor_graph {
    weft_op *func;
    const wf_device *device;
    wf_arena *arena;
    WF_VEC(wf_node) nodes; /* nested ops too */
    WF_VEC(wf_tensor *) tensors;
    WF_VEC(wf_home *) homes;
    wf_map by_value;
    bool has_tensors;     /* if only in the text of an opaque op */
    int64_t buffer_bytes; /* of all the L1 memrefs that the function already has */
} wf_tensor_graph;

/* For a verified function with a body. Reports nothing, and lasts as long as the arena. */
wf_tensor_graph *wf_tensor_graph_of(wf_arena *arena, weft_op *func, wf_op_table *table,
                                    const wf_device *device);
/* NULL for a value that is no tensor. */
wf_tensor *wf_tensor_of(const wf_tensor_graph *graph, const weft_value *value);
/* Whether a tensor type may stand anywhere in a type, or in the text of an opaque op. */
bool wf_may_mention_tensor(const wf_term *term);
/* The L1 that is taken at each node: by scratch, by buffers and by the homes now in L1. What could
 * never fit counts as just over the device's budget. */
wf_range_max wf_l1_taken(const wf_tensor_graph *graph);

/* Finds the inputs that a result may overwrite. Until then, no home has a donor. */
void wf_allow_reuse(wf_tensor_graph *graph);
/* The first reusable input of a node that is in L1 and dies there, or NULL. */
const wf_input *wf_donor_at(const wf_tensor_graph *graph, size_t time);
/* When a home in L1 starts to take room of its own: just after its begin if it has a donor. */
size_t wf_own_begin(const wf_tensor_graph *graph, const wf_home *home);

/* The builder's second step: gives the tensors their homes, and turns reshapes into views. */
void wf_find_homes(wf_tensor_graph *graph);

#endif
