/* A graph as it stands, with each tensor where its layout says and each op a kernel: which tensors
 * share memory, and during which nodes they hold it.
 *
 * In a function that deallocates its tensors, each holds its memory from the op that makes it to
 * its ttnn.deallocate, or to the end if it has none. In any other, it holds it to its last use. A
 * view's memory lasts while either tensor needs it. */
#ifndef WEFT_GRAPH_LIFETIMES_H
#define WEFT_GRAPH_LIFETIMES_H

#include "graph/aliases.h"

typedef struct wf_tensor_life {
    size_t used_until;    /* the node after its last use */
    weft_op *deallocate;  /* the first in the block that defines it, or NULL */
    size_t held_until;    /* the node after that one */
    bool is_updated_form; /* a destination, or the result that an op leaves in an operand */
} wf_tensor_life;

typedef struct wf_tensor_lifetimes {
    wf_graph *graph;
    wf_alias_sets sets;
    wf_tensor_life *lives; /* by tensor */
    int64_t *l1_bytes;     /* by set: reserved on each core; 0 outside L1, and may be WF_UNKNOWN */
    bool deallocates;
} wf_tensor_lifetimes;

/* Sets the `set` of each of the graph's tensors. */
wf_tensor_lifetimes wf_tensor_lifetimes_of(wf_graph *graph);

/* Whether the node is a reshape that runs no kernel. */
static inline bool wf_is_view_node(const wf_node *node)
{
    const wf_tensor *source = wf_reshaped_tensor(node);
    return source && source->set == node->results[0]->set;
}

static inline bool wf_runs_kernel(const wf_node *node)
{
    return node->kind == WF_NODE_COMPUTE && !wf_is_view_node(node);
}

static inline bool wf_is_call_node(const wf_node *node)
{
    return node->kind == WF_NODE_CALL || node->kind == WF_NODE_SET_UP;
}

/* NULL if the op has no such operand, or it is no tensor. */
static inline wf_tensor *wf_operand_tensor(const wf_graph *graph, const weft_op *op, size_t index)
{
    return index < op->operand_count ? wf_tensor_of(graph, wf_operand(op, index)) : NULL;
}

/* Whether the node frees an operand's memory, whatever other tensors lie in it. */
bool wf_frees_memory(const wf_graph *graph, const wf_node *node, size_t operand);

#endif
