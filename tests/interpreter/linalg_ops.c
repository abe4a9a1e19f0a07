#include "interpreter/linalg_ops.h"

#include "dialect/linalg/linalg.h"
#include "interpreter/tensor_ops.h"
#include "ir/attr.h"
#include "ir/func.h"

typedef struct scope {
    wf_arena *arena;
    array *values;
    const int64_t *trips; /* of the linalg.generic around, or NULL */
} scope;

static bool is(const weft_op *op, const char *names)
{
    return wf_str_in_list(wf_str_of(op->name->full), names);
}

static array operand(const scope *s, const weft_op *op, size_t index)
{
    return s->values[wf_operand(op, index)->id];
}

/* NULL outside the array. */
static word32 *element(array a, const int64_t *indices)
{
    for (size_t dim = 0; a.words && dim < a.rank; dim++)
        a.words = indices[dim] < 0 || indices[dim] >= a.shape[dim]
                      ? NULL
                      : a.words + indices[dim] * a.strides[dim];
    return a.words;
}

/* ---- Scalars ---- */

static bool combine(const weft_op *op, word32 left, word32 right, word32 *result)
{
    int32_t a = (int32_t)left, b = (int32_t)right;
    *result = is(op, "arith.addi")    ? left + right
              : is(op, "arith.muli")  ? left * right
              : is(op, "arith.remui") ? left % right
              : is(op, "arith.maxsi") ? (word32)(a > b ? a : b)
              : is(op, "arith.minsi") ? (word32)(a < b ? a : b)
              : is(op, "arith.cmpi")
                  ? a < b
                  : hash_words(hash_words((word32)op->name->full[7], left), right);
    return !is(op, "arith.cmpi") || wf_int_or(wf_attr(op, "predicate"), 0) == 2;
}

static bool find_scalar(const scope *s, const weft_op *op, word32 *result)
{
    int64_t indices[MOST_DIMS] = {0};
    if (is(op, "tensor.extract memref.load")) {
        for (size_t i = 1; i < op->operand_count; i++)
            indices[i - 1] = scalar_of(operand(s, op, i));
        const word32 *found = element(operand(s, op, 0), indices);
        *result = found ? *found : 0;
        return found != NULL;
    }
    if (op->operand_count == 2)
        return combine(op, *operand(s, op, 0).words, *operand(s, op, 1).words, result);
    *result = op->operand_count ? *operand(s, op, 0).words
              : s->trips && is(op, "linalg.index")
                  ? (word32)s->trips[wf_int_or(wf_attr(op, "dim"), 0)]
                  : (word32)wf_constant_value(wf_result(op, 0));
    return true;
}

static bool set_scalar(const scope *s, const weft_value *value, const word32 *word)
{
    if (!s->values[value->id].words)
        s->values[value->id] = array_new(s->arena, WF_NO_INTS);
    return word && array_copy(array_at((word32 *)word, WF_NO_INTS, 1), s->values[value->id]);
}

static bool run_scalar_op(const scope *s, const weft_op *op)
{
    word32 result;
    return find_scalar(s, op, &result) && set_scalar(s, wf_result(op, 0), &result);
}

/* ---- linalg.generic ---- */

static word32 *element_on_trip(const weft_op *op, size_t index, array a, const int64_t *trips)
{
    wf_affine_map map = wf_affine_map_of(wf_linalg_maps(op).items[index]);
    int64_t indices[MOST_DIMS] = {0};
    for (size_t dim = 0; dim < map.results; dim++)
        indices[dim] = wf_affine_evaluate(wf_affine_result(&map, dim), trips);
    return element(a, indices);
}

/* Each loop is as long as the first dim that it indexes alone. */
static size_t find_extents(const weft_op *op, int64_t *extents)
{
    wf_affine_map map = {0};
    for (size_t i = op->operand_count; i-- > 0;) {
        map = wf_affine_map_of(wf_linalg_maps(op).items[i]);
        for (size_t dim = 0; dim < map.results; dim++) {
            wf_affine_expression index = wf_affine_result(&map, dim);
            if (index.count == 1 && index.items[0].kind == WF_AFFINE_INPUT)
                extents[index.items[0].value] = wf_shape(wf_operand_type(op, i)).items[dim];
        }
    }
    return map.dims;
}

static bool run_trip(const scope *s, const weft_op *op, const array *operands)
{
    const weft_block *body = wf_body(op);
    for (size_t i = 0; i < op->operand_count; i++)
        if (!set_scalar(s, body->arguments.items[i], element_on_trip(op, i, operands[i], s->trips)))
            return false;
    for (const weft_op *inner = body->first; inner->next; inner = inner->next)
        if (!run_scalar_op(s, inner))
            return false;
    for (size_t i = 0, out = op->operand_count - op->result_count; i < op->result_count; i++, out++)
        *element_on_trip(op, out, operands[out], s->trips) = *operand(s, body->last, i).words;
    return true;
}

static bool run_generic(const scope *outer, const weft_op *op)
{
    int64_t extents[2 * MOST_DIMS] = {0}, trips[2 * MOST_DIMS] = {0};
    size_t loops = find_extents(op, extents), ins = op->operand_count - op->result_count;
    array *operands = WF_NEW_ARRAY(outer->arena, array, op->operand_count);
    for (size_t i = 0; i < op->operand_count; i++) {
        operands[i] =
            i < ins ? operand(outer, op, i) : array_packed(outer->arena, operand(outer, op, i));
        if (i >= ins)
            outer->values[wf_result(op, i - ins)->id] = operands[i];
    }
    scope s = {outer->arena, outer->values, trips};
    for (int64_t left = wf_product(extents, loops); left > 0; left--) {
        if (!run_trip(&s, op, operands))
            return false;
        for (size_t loop = loops; loop-- > 0 && ++trips[loop] == extents[loop];)
            trips[loop] = 0;
    }
    return true;
}

bool is_read_in_its_place(const weft_op *op, size_t index)
{
    wf_terms maps = is(op, "linalg.generic") ? wf_linalg_maps(op) : WF_NO_TERMS;
    if (index >= maps.count)
        return is(op, "tensor.insert_slice") && index == 1;
    if (index >= wf_linalg_in_count(op))
        return true;
    /* One trip with a different index in each loop shows whether two maps agree. */
    wf_affine_map in = wf_affine_map_of(maps.items[index]), out = wf_affine_map_of(WF_LAST(maps));
    int64_t trips[2 * MOST_DIMS] = {0}, count = 1;
    for (size_t loop = find_extents(op, trips); loop-- > 0;) {
        count *= trips[loop];
        trips[loop] = trips[loop] > 1 ? INT64_C(1) << 2 * loop : 0;
    }
    bool agrees = in.results == out.results && count == wf_element_count(wf_result(op, 0)->type);
    for (size_t dim = 0; agrees && dim < in.results; dim++)
        agrees = wf_affine_evaluate(wf_affine_result(&in, dim), trips) ==
                 wf_affine_evaluate(wf_affine_result(&out, dim), trips);
    return agrees;
}

/* ---- Other ops on tensors ---- */

static array filled(const scope *s, wf_ints shape, array scalar)
{
    return array_packed(s->arena, array_broadcast(scalar, shape));
}

/* The offsets that are operands start at `next`. */
static array slice_of(const scope *s, const weft_op *op, array whole, size_t next)
{
    int64_t begins[MOST_DIMS];
    wf_ints offsets = wf_op_ints(op, "static_offsets");
    for (size_t dim = 0; dim < offsets.count; dim++)
        begins[dim] = offsets.items[dim] == WF_UNKNOWN ? scalar_of(operand(s, op, next++))
                                                       : offsets.items[dim];
    return array_slice(whole, (wf_ints){begins, offsets.count}, wf_op_ints(op, "static_sizes"),
                       wf_op_ints(op, "static_strides"));
}

static array without_unit_dims(array a, wf_ints shape)
{
    array kept = a;
    kept.rank = 0;
    for (size_t dim = 0; dim < a.rank; dim++)
        if (kept.rank < shape.count && a.shape[dim] == shape.items[kept.rank]) {
            kept.shape[kept.rank] = a.shape[dim];
            kept.strides[kept.rank++] = a.strides[dim];
        }
    return kept;
}

static array concatenated(const scope *s, const weft_op *op, wf_ints shape)
{
    array whole = array_new(s->arena, shape);
    int64_t begins[MOST_DIMS] = {0}, dim = wf_int_or(wf_attr(op, "dim"), 0);
    for (size_t i = 0; i < op->operand_count; begins[dim] += operand(s, op, i++).shape[dim]) {
        array part = operand(s, op, i);
        if (!array_copy(part, array_slice(whole, (wf_ints){begins, shape.count}, array_shape(&part),
                                          WF_NO_INTS)))
            return (array){0};
    }
    return begins[dim] == shape.items[dim] ? whole : (array){0};
}

static array padded(const scope *s, const weft_op *op, wf_ints shape)
{
    array source = operand(s, op, 0), whole = filled(s, shape, operand(s, wf_body(op)->last, 0));
    wf_ints low = wf_op_ints(op, "static_low"), high = wf_op_ints(op, "static_high");
    for (size_t dim = 0; dim < shape.count; dim++)
        if (low.items[dim] + source.shape[dim] + high.items[dim] != shape.items[dim])
            return (array){0};
    array_copy(source, array_slice(whole, low, array_shape(&source), WF_NO_INTS));
    return whole;
}

static array find_tensor(const scope *s, const weft_op *op)
{
    wf_ints shape = wf_shape(wf_result(op, 0)->type);
    if (is(op, "tensor.empty"))
        return array_new(s->arena, shape);
    if (is(op, "linalg.fill"))
        return filled(s, shape, operand(s, op, 0));
    if (is(op, "tensor.extract_slice memref.subview"))
        return without_unit_dims(slice_of(s, op, operand(s, op, 0), 1), shape);
    if (is(op, "tensor.concat"))
        return concatenated(s, op, shape);
    if (is(op, "tensor.pad"))
        return padded(s, op, shape);
    array result = array_packed(s->arena, operand(s, op, is(op, "tensor.insert_slice")));
    if (is(op, "tensor.insert_slice"))
        return array_copy(operand(s, op, 0), slice_of(s, op, result, 2)) ? result : (array){0};
    bool is_reshape = is(op, "tensor.collapse_shape tensor.expand_shape") &&
                      array_count(&result) == wf_product(shape.items, shape.count);
    return is_reshape ? array_at(result.words, shape, 1) : (array){0};
}

bool is_upstream_op(const weft_op *op)
{
    wf_str name = wf_str_of(op->name->full);
    return wf_str_in_list(wf_str_split(&name, '.'), "arith linalg tensor") ||
           is(op, "memref.load memref.subview");
}

bool run_upstream_op(wf_arena *arena, const weft_op *op, array *values)
{
    scope s = {arena, values, NULL};
    const weft_value *result = wf_result(op, 0);
    if (is(op, "linalg.generic"))
        return run_generic(&s, op);
    if (!wf_is_tensor(result->type) && !wf_is_memref(result->type)) {
        values[result->id].words = NULL;
        return run_scalar_op(&s, op);
    }
    values[result->id] = find_tensor(&s, op);
    return values[result->id].words &&
           wf_ints_equal(array_shape(&values[result->id]), wf_shape(result->type));
}
