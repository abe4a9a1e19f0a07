/* Builds the ops of a kernel's piece from its cut. */
#include "graph/cut.h"

#include "dialect/tensor_access.h"
#include "dialect/tensor_build.h"
#include "ir/clone.h"
#include "ir/names.h"
#include "ir/type.h"

typedef struct piece_builder {
    wf_arena *arena;
    wf_cursor where;
    const wf_kernel *kernel;
    const wf_cut *cut;
    wf_interval piece;
    weft_value *const *inputs;
    weft_op **copies; /* by op of the kernel */
} piece_builder;

/* The part of a value that has been built, cut down to `wanted`. */
static weft_value *narrowed(const piece_builder *b, size_t source, weft_value *value, size_t dim,
                            wf_interval wanted, const wf_node *user)
{
    const wf_reach *reach = &b->cut->reaches[source];
    int64_t first = reach->dim == WF_NO_DIM ? 0 : wf_part_for(b->cut, reach, b->piece).begin;
    return wf_build_slice(b->where, user->row, value, dim,
                          (wf_interval){wanted.begin - first, wanted.end - first}, user->op);
}

static weft_value *operand_for(const piece_builder *b, size_t place, size_t index)
{
    const wf_kernel_op *op = &b->kernel->ops.items[place];
    size_t inputs = b->kernel->inputs.count, source = op->sources[index];
    weft_value *value = source < inputs ? b->inputs[source]
                                        : wf_result(b->copies[source - inputs],
                                                    op->node->inputs.items[index].value->index);
    const wf_axis *axis = b->cut && b->cut->axes[place] ? &b->cut->axes[place][index] : NULL;
    if (!axis || axis->dim == WF_NO_DIM)
        return value;
    wf_interval reach =
        wf_axis_reach(axis, wf_part_for(b->cut, &b->cut->reaches[inputs + place], b->piece));
    int64_t extent = wf_operand_shape(op->node->op, index).items[axis->dim];
    return narrowed(b, source, value, axis->dim,
                    (wf_interval){wf_max(reach.begin, 0), wf_min(reach.end, extent)}, op->node);
}

/* A body has no layouts: its compute's buffers have them. */
static void drop_layouts(weft_op *copy, const wf_op_row *row)
{
    for (size_t i = 0; i < copy->result_count; i++) {
        const wf_term *type = wf_as(wf_result(copy, i)->type, WF_TENSOR_TYPE);
        if (!type || !wf_tensor_encoding(type))
            continue;
        wf_value_set_type(wf_result(copy, i),
                          wf_shaped_type(wf_module_of(copy), WF_TENSOR_TYPE, wf_shape(type),
                                         WF_TERMS(wf_element_type(type))));
        if (wf_literal_data(row, copy))
            wf_retype_splat(copy, row->data_key);
    }
}

static weft_op *build_op(const piece_builder *b, size_t place)
{
    const wf_node *node = b->kernel->ops.items[place].node;
    weft_value **operands = WF_NEW_ARRAY(b->arena, weft_value *, node->inputs.count);
    wf_value_map map = {.copies.arena = b->arena};
    for (size_t i = 0; i < node->inputs.count; i++) {
        operands[i] = operand_for(b, place, i);
        wf_map_value(&map, node->inputs.items[i].value, operands[i]);
    }
    weft_op *copy = wf_clone_at(b->where, node->op, &map);
    /* One value may stand for two operands, which need different parts of it. */
    for (size_t i = 0; i < node->operand_count; i++)
        wf_use_set(wf_use_at(copy, i), operands[i]);
    drop_layouts(copy, node->row);
    if (!b->cut || !b->cut->axes[place])
        return copy;
    const wf_reach *own = &b->cut->reaches[b->kernel->inputs.count + place];
    wf_interval part = wf_part_for(b->cut, own, b->piece);
    wf_value_set_type(wf_result(copy, 0),
                      wf_resized_type(wf_result(copy, 0)->type, own->dim, wf_length(part)));
    if (node->row->piece)
        node->row->piece(copy, node->op, own->dim, part);
    return copy;
}

weft_op *wf_build_piece(wf_arena *arena, wf_cursor where, const wf_kernel *kernel,
                        const wf_cut *cut, wf_interval piece, weft_value *const *inputs,
                        weft_value **result)
{
    size_t count = kernel->ops.count;
    piece_builder b = {
        arena, where, kernel, cut, piece, inputs, WF_NEW_ARRAY(arena, weft_op *, count)};
    for (size_t place = 0; place < count; place++)
        b.copies[place] = build_op(&b, place);
    weft_op *root = b.copies[count - 1];
    *result = cut ? narrowed(&b, kernel->inputs.count + count - 1, wf_result(root, 0), cut->dim,
                             piece, kernel->root)
                  : wf_result(root, 0);
    /* A piece may have replaced an operand that holds a shape. */
    for (size_t place = count - 1; place-- > 0;)
        if (b.copies[place]->result_count == 1 && !wf_result(b.copies[place], 0)->uses)
            wf_op_erase(b.copies[place]);
    return root;
}
