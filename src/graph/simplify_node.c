#include "graph/simplify_node.h"

#include "dialect/tensor_access.h"
#include "ir/type.h"

/* A layout would have to change with the shape. TTIR spells extents in 32 bits. */
static bool is_plain_tensor(const wf_term *type)
{
    if (!wf_is_tensor(type) || !wf_has_static_shape(type) || wf_tensor_encoding(type))
        return false;
    wf_ints extents = wf_shape(type);
    WF_EACH (const int64_t, extent, extents)
        if (*extent > INT32_MAX)
            return false;
    return wf_element_count(type) > 0;
}

static bool has_plain_types(const wf_updates *updates, const weft_op *op)
{
    for (size_t i = 0; i < op->operand_count; i++) {
        const wf_term *type = wf_operand_type(op, i);
        if (!type || ((!i || wf_is_tensor(type)) && !is_plain_tensor(type)))
            return false;
    }
    return op->result_count == 1 && !wf_region_count(op) &&
           op->operand_count <= WF_MOST_FOLD_OPERANDS && is_plain_tensor(wf_result(op, 0)->type) &&
           wf_input_count(wf_op_row_of(updates->table, op), op) == op->operand_count;
}

static bool read_axis(wf_fold_node *n, size_t dim)
{
    wf_axis axis = wf_same_axis(WF_NO_DIM);
    wf_access_fn *access = n->op->name->descriptor->row->access;
    if (!access || !access(n->op, dim, 0, &axis) || axis.step != 1 || axis.dim >= n->from.count)
        return false;
    int64_t from = n->from.items[axis.dim], end = wf_add(axis.offset, n->to.items[dim]);
    n->dims[dim] = n->kind == WF_FOLD_PERMUTE ? (int64_t)axis.dim : axis.offset;
    if (n->kind == WF_FOLD_PERMUTE) {
        for (size_t i = 0; i < dim; i++)
            if (n->dims[i] == n->dims[dim])
                return false;
        return from == n->to.items[dim];
    }
    if (n->kind == WF_FOLD_PAD)
        return axis.offset <= 0 && end >= from;
    return axis.offset >= 0 && end > 0 && end <= from;
}

/* Fills in `dims`. False if the types are not those that an op of its kind should have. */
static bool read_move(wf_fold_node *n)
{
    if (!wf_same(wf_element_type(n->source->type), wf_element_type(wf_result(n->op, 0)->type)))
        return false;
    if (n->kind == WF_FOLD_RESHAPE)
        return wf_element_count(n->source->type) == wf_element_count(wf_result(n->op, 0)->type);
    bool fits = n->from.count == n->to.count;
    for (size_t dim = 0; fits && dim < n->to.count; dim++)
        fits = n->kind == WF_FOLD_BROADCAST
                   ? n->from.items[dim] == 1 || n->from.items[dim] == n->to.items[dim]
                   : read_axis(n, dim);
    return fits;
}

void wf_read_fold_node(const wf_updates *updates, weft_op *op, wf_fold_node *n)
{
    *n = (wf_fold_node){.op = op};
    if (!op || !wf_folds_of(op) || !wf_is_movable(updates, op) || !has_plain_types(updates, op))
        return;
    n->folds = wf_folds_of(op);
    n->kind = n->folds->classify(op);
    n->source = op->operand_count ? wf_operand(op, 0) : NULL;
    n->from = wf_operand_shape(op, 0);
    n->to = wf_result_shape(op);
    if ((n->kind == WF_FOLD_SPLAT) == (n->source != NULL) || (wf_is_move_node(n) && !read_move(n)))
        n->kind = WF_FOLD_OTHER;
}

wf_fold_class wf_read_producer(const wf_updates *updates, const wf_fold_node *user, size_t operand,
                               wf_fold_node *n)
{
    weft_op *op =
        operand < user->op->operand_count ? wf_value_op(wf_operand(user->op, operand)) : NULL;
    wf_read_fold_node(updates, op && wf_folds_of(op) == user->folds ? op : NULL, n);
    return n->kind;
}
