/* A function on tensors as the planner sees it: the ops of its entry block in source order, each
 * with its row and its work, and the tensors that flow between them. */
#ifndef WEFT_GRAPH_GRAPH_H
#define WEFT_GRAPH_GRAPH_H

#include "dialect/buffer_ops.h"
#include "ir/func.h"
#include "target/op_cost.h"

typedef struct wf_node wf_node;
typedef WF_VEC(wf_node *) wf_node_vec;

typedef struct wf_tensor {
    weft_value *value;
    const wf_term *type; /* as it was when the graph was built */
    size_t index;
    wf_node *producer; /* NULL for an argument */
    wf_storage storage;
    /* The layout that says how it is stored, if the device's usual way does not. Else NULL. */
    const wf_term *layout;
    wf_space space;       /* by its type's layout, or else DRAM */
    bool is_placed;       /* its type has a layout */
    bool is_untiled;      /* the device has tiles, but it is stored in rows */
    bool is_constant;     /* a marked argument, a literal or a result of set-up; never updated */
    bool is_result;       /* of the function */
    const char *obstacle; /* why it can have no layout and no buffer, or NULL */
    const char *pin;      /* why an op needs it outside L1, or NULL */
    const wf_node *pinned_by; /* that op, or NULL */
    WF_VEC(size_t) updates;   /* the nodes without results that update it, in order */
    struct wf_alias_set *set; /* see kernel.h; NULL if it exists only within kernels */
} wf_tensor;

typedef enum wf_node_kind {
    WF_NODE_OTHER,  /* has nothing to do with tensors, and stays where it is */
    WF_NODE_SCALAR, /* has no effect and gives no tensor, so a kernel's body can repeat it */
    WF_NODE_COMPUTE,
    WF_NODE_EMPTY,
    WF_NODE_DEALLOCATE,
    WF_NODE_SET_UP, /* a cached call */
    WF_NODE_RETURN,
    WF_NODE_FOREIGN /* has tensors, but is none of those */
} wf_node_kind;

typedef struct wf_input {
    weft_value *value;
    wf_tensor *tensor; /* NULL if it is no tensor */
    wf_node *source;   /* NULL for an argument */
    bool in_place;
    wf_tensor *successor; /* the result that it becomes by an update in place, or NULL */
} wf_input;

struct wf_node {
    weft_op *op;
    size_t index;
    wf_node_kind kind;
    const char *why; /* it is foreign, or is set-up that cannot be lowered */
    const wf_op_row *row;
    wf_work work; /* all 0 unless it computes */
    /* Its operands less any destination, and then the values that its regions take from outside. */
    WF_VEC(wf_input) inputs;
    size_t operand_count;
    wf_tensor **results; /* NULL for each that is no tensor */
    wf_node_vec users;   /* of any result, each once and in order */
};

typedef struct wf_graph {
    weft_op *func;
    const wf_device *device;
    wf_arena *arena;
    struct {
        wf_node *items;
        size_t count;
    } nodes;
    WF_VEC(wf_tensor *) tensors;
    wf_map by_value;
    bool has_tensors;          /* if only in the text of an opaque op */
    bool has_buffers_or_calls; /* of its own, whose L1 and time the graph does not show */
    int64_t buffer_bytes;      /* of all the L1 memrefs that the function already has */
} wf_graph;

/* For a verified function with a body. Reports nothing, and lasts as long as the arena. */
wf_graph *wf_graph_of(wf_arena *arena, weft_op *func, wf_op_table *table, wf_symbols *symbols,
                      const wf_device *device);
/* NULL for a value that is no tensor of the entry block. */
wf_tensor *wf_tensor_of(const wf_graph *graph, const weft_value *value);
bool wf_takes_or_gives_tensor(const weft_op *op);
/* Whether a tensor type may stand in a type, or among the types in the text of an opaque op. */
bool wf_may_mention_tensor(const wf_term *term);

/* Reports the first op or tensor that cannot become buffers and computes, and what to do. */
bool wf_check_lowerable(const wf_graph *graph);

/* Marks as row-major, with a weft.layout, the arguments and results of set-up that end up only as
 * the filters of convolutions. In 32x32 tiles, 3x3 filters would take 114 times their bytes.
 * `only_calls` has, by its id, the call of each set-up function that has just one. The others are
 * left in tiles, since their callers might disagree. */
void wf_untile_filters(wf_arena *arena, weft_op *func, wf_op_table *table, wf_symbols *symbols,
                       const wf_device *device, const wf_map *only_calls);

/* The least that any plan of the graph must do: read each argument once, as far as it is used,
 * write each result once, and do the multiply-adds. For a graph that has its kernels. */
typedef struct wf_graph_needs {
    int64_t dram_bytes, flops;
    int64_t *bytes_of; /* by tensor */
} wf_graph_needs;
wf_graph_needs wf_needs_of(const wf_graph *graph);

#endif
