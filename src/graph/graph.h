/* The one model of a function on tensors: its ops in source order, each with its row, its loops and
 * its work, and the tensors that flow between them. The planner chooses where the tensors lie. In
 * TTNN their layouts say so already, and lifetimes.h reads the same graph as it stands. */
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
    wf_node *producer; /* or the op whose block takes it; NULL for the function's argument */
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
    WF_VEC(size_t)
    updates; /* the nodes that update it with no result to stand for that, in order */
    struct wf_alias_set *set; /* see aliases.h; NULL if it exists only within kernels */
} wf_tensor;

typedef enum wf_node_kind {
    WF_NODE_OTHER,  /* has nothing to do with tensors, and stays where it is */
    WF_NODE_SCALAR, /* has no effect and gives no tensor, so a kernel's body can repeat it */
    WF_NODE_COMPUTE,
    WF_NODE_EMPTY,
    WF_NODE_DEALLOCATE,
    WF_NODE_SET_UP, /* a cached call */
    WF_NODE_CALL,   /* any other, and the call of a trace */
    WF_NODE_RETURN,
    WF_NODE_CONTROL /* control flow, other terminators, and the bounds of a trace */
} wf_node_kind;

typedef struct wf_input {
    weft_value *value;
    wf_tensor *tensor;   /* NULL if it is no tensor */
    wf_node *source;     /* NULL for an argument */
    bool is_destination; /* it only gives a result its shape, and so has no tensor and no source */
    bool in_place;
    wf_tensor *successor; /* the result that it becomes by an update in place, or NULL */
} wf_input;

struct wf_node {
    weft_op *op;
    size_t index;
    wf_node_kind kind;
    const char *why_foreign; /* it has tensors, and cannot be planned; or NULL */
    const wf_op_row *row;
    bool is_explained;   /* see wf_is_explained */
    const wf_nest *nest; /* NULL if it has no loops */
    wf_role role;        /* WF_ROLE_MAIN unless it is explained */
    wf_work work;        /* all 0 unless it computes */
    /* Its operands less any destination, and then the values that its regions take from outside. */
    WF_VEC(wf_input) inputs;
    size_t operand_count;
    wf_tensor **results; /* NULL for each that is no tensor */
    wf_node_vec users;   /* of any result, each once and in order */
};

/* Whether the node is of this kind, and can be planned. */
static inline bool wf_node_is(const wf_node *node, wf_node_kind kind)
{
    return node->kind == kind && !node->why_foreign;
}

/* Whether the node reads or updates only some of an input's elements. */
static inline bool wf_is_read_in_part(const wf_node *node, size_t input)
{
    return (input < node->operand_count && wf_has_operand(node->row->partial, input)) ||
           (node->nest && node->nest->inputs[input].use == WF_IS_LOOKED_UP);
}

/* Whether data says which elements of an input the node reads. */
static inline bool wf_is_lookup(const wf_node *node)
{
    for (size_t i = 0; node->nest && i < node->nest->input_count; i++)
        if (node->nest->inputs[i].use == WF_IS_LOOKED_UP)
            return true;
    return false;
}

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
/* NULL for a value that is no tensor of the function. */
wf_tensor *wf_tensor_of(const wf_graph *graph, const weft_value *value);
bool wf_takes_or_gives_tensor(const weft_op *op);
/* Whether it or an op within it works on tensors. */
bool wf_has_op_on_tensors(const weft_op *top);
/* Whether a tensor type may stand in a type, or among the types in the text of an opaque op. */
bool wf_may_mention_tensor(const wf_term *term);

/* Reports the first op or tensor that cannot become buffers and computes, and what to do. */
bool wf_check_lowerable(const wf_graph *graph);

/* The least that any plan of the graph must do: read each argument once, as far as it is used,
 * write each result once, and do the multiply-adds. For a graph that has its kernels. */
typedef struct wf_graph_needs {
    int64_t dram_bytes, flops;
    int64_t *bytes_of; /* by tensor */
} wf_graph_needs;
wf_graph_needs wf_needs_of(const wf_graph *graph);

#endif
