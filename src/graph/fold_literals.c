#include "graph/fold_literals.h"

#include "dialect/element.h"
#include "dialect/scalar/tabulate.h"
#include "dialect/tensor_build.h"
#include "ir/elements.h"
#include "ir/module.h"
#include "ir/type.h"

#define MOST_TRIPS (INT64_C(1) << 27) /* a few seconds */

static int64_t bytes_of(const wf_term *tensor)
{
    return wf_mul(wf_element_count(tensor),
                  wf_scalar_bytes(wf_storage_type(wf_element_type(tensor))));
}

/* Such as a splat, an empty tensor or a fill of one. */
static bool has_no_data(const weft_value *value, int depth)
{
    const weft_op *op = value->is_result ? wf_value_op(value) : NULL;
    for (size_t i = 0; op && i < op->operand_count; i++)
        if (!depth || !has_no_data(wf_operand(op, i), depth - 1))
            return false;
    return op && (!wf_literal_of(value) || wf_is_splat(wf_literal_of(value)) ||
                  !wf_is_tensor(value->type));
}

/* Of the literals that it reads; WF_UNKNOWN if it reads anything else. */
static int64_t literal_bytes(const weft_op *op)
{
    int64_t bytes = 0;
    for (size_t i = 0; i < op->operand_count && bytes != WF_UNKNOWN; i++) {
        const weft_value *value = wf_operand(op, i);
        if (!has_no_data(value, 1))
            bytes = wf_literal_of(value) ? wf_add(bytes, bytes_of(value->type)) : WF_UNKNOWN;
    }
    return bytes;
}

static const wf_term *work_out(wf_arena *arena, const wf_op_row *row, const weft_value *result)
{
    const wf_nest *nest = wf_nest_of(arena, row, wf_value_op(result));
    int64_t trips = 1;
    for (size_t loop = 0; nest && loop < nest->loop_count; loop++)
        trips = wf_mul(trips, nest->loops[loop].extent);
    if (!nest || trips == WF_UNKNOWN || trips > MOST_TRIPS)
        return NULL;
    wf_pool pool = wf_pool_in(arena);
    wf_literals literals = {&pool, {.arena = arena}};
    wf_expander x = wf_expander_of(&literals);
    const wf_scalar *loops[WF_MOST_DIMS];
    for (size_t dim = 0; dim < nest->rank; dim++)
        loops[dim] = wf_new_loop(&pool, nest->loops[dim].extent);
    const wf_scalar *element = wf_element_at(&x, result, loops);
    /* MLIR packs the bits of booleans. */
    if (x.stuck || element->varies || element->type == WF_BOOLEAN)
        return NULL;
    const wf_array *array = wf_evaluate_over(&pool, element, loops, nest->rank);
    return wf_raw_elements(arena, result->type,
                           (wf_str){(const char *)array->data, (size_t)bytes_of(result->type)});
}

weft_value *wf_fold_literals(const wf_op_row *row, weft_op *op)
{
    const weft_value *result = op->result_count == 1 ? wf_result(op, 0) : NULL;
    if (!result || !(row->element || row->formula) || !wf_has_static_shape(result->type) ||
        !wf_is_tensor(result->type) || wf_tensor_encoding(result->type) ||
        wf_as(wf_element_type(result->type), WF_DIALECT_TYPE) || bytes_of(result->type) < 1 ||
        bytes_of(result->type) > literal_bytes(op))
        return NULL;
    wf_arena *arena = wf_scratch_open(wf_module_heap(wf_module_of(op)));
    const wf_term *elements = work_out(arena, row, result);
    wf_arena_close(arena);
    return elements ? wf_builders_of(row)->literal(wf_builder_before(op), elements, result->type)
                    : NULL;
}
