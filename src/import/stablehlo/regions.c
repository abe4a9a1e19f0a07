/* The region of a reduce, a sort, a scatter or a map combines tensors of one element. Its ops are
 * built again as scalar ops, in the body of the loop nest that takes its place. */
#include "import/stablehlo/formulas.h"

#include "ir/attr.h"

static void bind(wf_map *scalars, const weft_value *value, wf_hlo_scalar scalar)
{
    *wf_map_slot(scalars, WF_KEY(value->id)) = wf_duplicate(scalars->arena, &scalar, sizeof scalar);
}

/* A region may also read a tensor of one element from outside. */
static bool read_operands(wf_hlo_writer *w, const wf_map *scalars, const weft_op *op,
                          wf_hlo_scalar *operands)
{
    for (size_t i = 0; i < op->operand_count; i++) {
        weft_value *value = wf_operand(op, i);
        const wf_hlo_scalar *known = wf_map_get(scalars, WF_KEY(value->id));
        if (!wf_hlo_require(w->fault, known || (wf_is_tensor(value->type) &&
                                                wf_element_count(value->type) == 1 &&
                                                wf_hlo_shape(value).count <= WF_MOST_DIMS)))
            return false;
        operands[i] = known ? *known : wf_hlo_extract(w, value, NULL);
    }
    return true;
}

static void run_op(wf_hlo_writer *w, wf_map *scalars, weft_op *source)
{
    wf_hlo_op op;
    wf_hlo_number number;
    if (!wf_hlo_read_op(w->fault, source, &op))
        return;
    const wf_term *type = source->result_count == 1 ? op.result_types.items[0] : NULL;
    const wf_term *elements = wf_as(wf_attr(source, "value"), WF_ELEMENTS);
    bool is_constant =
        wf_str_is(op.name, "constant") && elements && wf_hlo_read_splat(elements, &number);
    bool is_move = wf_str_in_list(op.name, "reshape broadcast_in_dim") && op.operands.count == 1;
    if (!type || wf_element_count(type) != 1 ||
        !(is_constant || is_move || wf_hlo_is_pointwise(op.name))) {
        wf_hlo_fail(w->fault, "a region that combines elements may hold only pointwise ops on "
                              "scalars; do the rest before or after it");
        return;
    }
    wf_hlo_scalar *operands = WF_NEW_ARRAY(w->arena, wf_hlo_scalar, source->operand_count);
    if (!read_operands(w, scalars, source, operands))
        return;
    bind(scalars, wf_result(source, 0),
         is_constant ? wf_hlo_constant(w, wf_element_type(type), number)
         : is_move
             ? operands[0]
             : wf_hlo_apply(w, &op, op.name, (wf_hlo_scalars){operands, source->operand_count},
                            wf_element_type(type)));
}

static wf_str applied_name(const wf_hlo_op *op)
{
    for (size_t i = 1; i < op->fields.count; i++)
        if (wf_str_is(op->fields.items[i - 1].key, "applies")) {
            wf_str name = op->fields.items[i].key;
            wf_str_split(&name, '.');
            return name;
        }
    return WF_STR("");
}

void wf_hlo_run_region(wf_hlo_writer *w, const wf_hlo_op *op, wf_hlo_scalars arguments,
                       wf_hlo_scalar *results, size_t count)
{
    for (size_t i = 0; i < count; i++)
        results[i] = wf_hlo_integer(w, wf_hlo_type(w, "i1"), 0);
    if (count == 1 && arguments.count && wf_hlo_is_pointwise(applied_name(op))) {
        results[0] = wf_hlo_apply(w, op, applied_name(op), arguments, arguments.items[0].type);
        return;
    }
    wf_hlo_region region;
    if (!wf_hlo_read_region(op, 0, arguments.count, count, &region))
        return;
    wf_map scalars = {.arena = w->arena};
    for (size_t i = 0; i < arguments.count; i++)
        if (region.arguments[i])
            bind(&scalars, region.arguments[i], arguments.items[i]);
    for (weft_op *inner = region.block->first; inner->next; inner = inner->next)
        run_op(w, &scalars, inner);
    if (w->fault->why)
        return;
    w->fault->op = op->source;
    read_operands(w, &scalars, region.block->last, results);
}
