/* An op as the rules of --simplify-graph see it. */
#ifndef WEFT_GRAPH_SIMPLIFY_NODE_H
#define WEFT_GRAPH_SIMPLIFY_NODE_H

#include "dialect/tensor_build.h"
#include "graph/updates.h"

enum {
    WF_MOST_FOLD_OPERANDS = 8 /* of an op that any rule fits */
};

/* One that the rules must leave alone has no `builders`. */
typedef struct wf_fold_node {
    weft_op *op;
    const wf_op_row *row;
    const wf_tensor_builders *builders;
    wf_fold_class kind;
    weft_value *source; /* operand 0 */
    wf_ints from, to;   /* its shape, and the result's */
    /* By dim of the result. A permute: the source's dim. A slice or a pad: the index in the source
     * of the first element. */
    int64_t dims[WF_MOST_DIMS];
} wf_fold_node;

static inline bool wf_is_move_node(const wf_fold_node *n)
{
    return n->kind >= WF_FOLD_RESHAPE && n->kind <= WF_FOLD_PAD;
}

static inline bool wf_is_pointwise_node(const wf_fold_node *n)
{
    return n->kind == WF_FOLD_CAST || n->kind == WF_FOLD_POINTWISE;
}

/* `op` may be NULL. An op whose types do not fit its kind is of kind WF_FOLD_OTHER. */
void wf_read_fold_node(const wf_updates *updates, weft_op *op, wf_fold_node *n);
/* Reads the op that makes an operand, if it is of the same dialect, and gives its kind. */
wf_fold_class wf_read_producer(const wf_updates *updates, const wf_fold_node *user, size_t operand,
                               wf_fold_node *n);

#endif
