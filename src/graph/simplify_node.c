#include "graph/simplify_node.h"

#include "ir/type.h"

/* A layout would have to change with the shape. */
static bool has_plain_types(const wf_nest *nest)
{
    for (size_t i = 0; i < nest->input_count; i++) {
        const wf_term *type = nest->inputs[i].value->type;
        if (wf_is_tensor(type) ? wf_tensor_encoding(type) != NULL : !i)
            return false;
    }
    return nest->op->result_count == 1 && nest->op->operand_count <= WF_MOST_FOLD_OPERANDS &&
           !wf_tensor_encoding(wf_result(nest->op, 0)->type);
}

/* Fills in `dims`. False if it is no plain move of its kind, as a slice with steps is not. */
static bool read_move(wf_fold_node *n, const wf_nest *nest)
{
    if (!wf_same(wf_element_type(n->source->type), wf_element_type(wf_result(n->op, 0)->type)))
        return false;
    bool fits = n->kind == WF_FOLD_RESHAPE || n->from.count == n->to.count;
    for (size_t dim = 0; fits && n->kind != WF_FOLD_RESHAPE && dim < n->to.count; dim++) {
        const wf_axis *axis = &nest->inputs[0].axes[dim];
        if (n->kind == WF_FOLD_BROADCAST)
            fits = n->from.items[dim] == 1 || n->from.items[dim] == n->to.items[dim];
        else if (axis->loop == WF_NO_LOOP || axis->step != 1)
            fits = false;
        else if (n->kind == WF_FOLD_PERMUTE)
            n->dims[axis->loop] = (int64_t)dim;
        else
            n->dims[dim] = axis->offset;
    }
    return fits;
}

/* Whether the op is all that its row's class says. */
static bool fits_class(wf_fold_node *n, const wf_nest *nest)
{
    size_t whole_loops = 0;
    for (size_t loop = 0; loop < nest->rank; loop++)
        whole_loops += !nest->loops[loop].granule;
    if (n->kind == WF_FOLD_SPLAT)
        return !n->source && !whole_loops;
    if (n->kind == WF_FOLD_NORM)
        return whole_loops == 1;
    return n->source &&
           (wf_is_move_node(n) ? read_move(n, nest) : !wf_is_pointwise_node(n) || !whole_loops);
}

void wf_read_fold_node(const wf_updates *updates, weft_op *op, wf_fold_node *n)
{
    *n = (wf_fold_node){.op = op};
    const wf_op_row *row = op ? wf_descriptor_of(op)->row : NULL;
    if (!row || !(row->fold || row->absorb_pad || row->absorb_permute) ||
        !wf_is_movable(updates, op))
        return;
    const wf_nest *nest = wf_nest_of(updates->scratch, row, op);
    if (nest && has_plain_types(nest) && wf_input_count(row, op) == op->operand_count) {
        *n = (wf_fold_node){op,
                            row,
                            wf_builders_of(row),
                            row->fold,
                            op->operand_count ? wf_operand(op, 0) : NULL,
                            wf_operand_shape(op, 0),
                            wf_result_shape(op),
                            {0}};
        n->kind = fits_class(n, nest) ? n->kind : WF_FOLD_OTHER;
    }
    wf_arena_rewind(updates->scratch);
}

wf_fold_class wf_read_producer(const wf_updates *updates, const wf_fold_node *user, size_t operand,
                               wf_fold_node *n)
{
    weft_op *op =
        operand < user->op->operand_count ? wf_value_op(wf_operand(user->op, operand)) : NULL;
    wf_read_fold_node(updates, op, n);
    if (n->builders != user->builders)
        *n = (wf_fold_node){.op = op};
    return n->kind;
}
