/* What linalg.h says of an op, from its row, its indexing maps and its body. */
#include "dialect/linalg/linalg.h"
#include "dialect/row.h"
#include "ir/attr.h"
#include "ir/type.h"

enum {
    MOST_LOOPS = 2 * WF_MAX_RANK
};

static const wf_linalg_row *row_of(const weft_op *op)
{
    return wf_descriptor_of(op)->linalg;
}

static bool is_shaped(const wf_term *type)
{
    return wf_is_tensor(type) || wf_is_memref(type);
}

static wf_ints shape_of(const weft_op *op, const wf_ints *shapes, size_t operand)
{
    const wf_term *type = wf_operand_type(op, operand);
    return shapes ? shapes[operand] : is_shaped(type) ? wf_shape(type) : WF_NO_INTS;
}

static size_t out_count(const weft_op *op)
{
    wf_ints segments = wf_op_ints(op, WF_SEGMENT_SIZES);
    if (segments.count == 2)
        return (size_t)segments.items[1];
    return row_of(op)->pairs_operands ? op->operand_count / 2 : 1;
}

size_t wf_linalg_in_count(const weft_op *op)
{
    return op->operand_count - out_count(op);
}

wf_terms wf_linalg_maps(const weft_op *op)
{
    const wf_term *maps = wf_as(wf_attr(op, "indexing_maps"), WF_ARRAY);
    return maps ? wf_children(maps) : WF_NO_TERMS;
}

static bool has_valid_maps(const weft_op *op)
{
    wf_terms maps = wf_linalg_maps(op);
    WF_EACH (const wf_term *const, map, maps)
        if (!wf_as(*map, WF_AFFINE_MAP) ||
            wf_affine_map_of(*map).dims != wf_affine_map_of(maps.items[0]).dims)
            return false;
    return maps.count == op->operand_count ||
           (!maps.count && wf_descriptor_of(op)->tag != WF_LINALG_GENERIC);
}

bool wf_is_linalg_op(const weft_op *op)
{
    if (!row_of(op) || op->form == WF_FORM_OPAQUE || !out_count(op) ||
        out_count(op) > op->operand_count || !has_valid_maps(op))
        return false;
    for (size_t i = 0; i < op->operand_count; i++) {
        const wf_term *type = wf_operand_type(op, i);
        bool is_ranked = wf_as(type, WF_TENSOR_TYPE) || wf_as(type, WF_MEMREF_TYPE);
        if (!is_ranked && (is_shaped(type) || i >= wf_linalg_in_count(op)))
            return false;
    }
    if (wf_descriptor_of(op)->tag == WF_LINALG_COPY &&
        (op->operand_count != 2 || out_count(op) != 1))
        return false;
    const weft_block *body = wf_body(op);
    return body ? !body->next && body->last : wf_descriptor_of(op)->tag != WF_LINALG_GENERIC;
}

/* The loop that a result of a map is, with nothing added; or MOST_LOOPS. */
static size_t plain_loop(const wf_affine_map *map, size_t result)
{
    size_t loop = MOST_LOOPS;
    const wf_affine_item *items = wf_affine_result(map, result).items;
    if (wf_affine_result(map, result).count == 1 && items[0].kind == WF_AFFINE_INPUT &&
        (size_t)items[0].value < map->dims)
        loop = (size_t)items[0].value;
    return loop;
}

/* Whether each result of the map is a loop of its own. */
static bool has_plain_indices(const wf_affine_map *map)
{
    bool seen[MOST_LOOPS + 1] = {[MOST_LOOPS] = true};
    for (size_t i = 0; i < map->results; i++) {
        size_t loop = plain_loop(map, i);
        if (seen[loop])
            return false;
        seen[loop] = true;
    }
    return true;
}

bool wf_linalg_reads_out(const weft_op *op, size_t operand)
{
    const weft_block *body = wf_body(op);
    if (!row_of(op)->has_own_body || !body)
        return row_of(op)->accumulates;
    /* Before MLIR 22, the body of a linalg.map had no argument for its out. */
    if (body->arguments.count == wf_linalg_in_count(op))
        return row_of(op)->accumulates;
    return body->arguments.count != op->operand_count || body->arguments.items[operand]->uses;
}

static int64_t iterations_by_maps(const weft_op *op, wf_terms maps, const wf_ints *shapes)
{
    size_t loops = 0;
    int64_t lengths[MOST_LOOPS + 1], iterations = 1;
    for (size_t i = 0; i < WF_COUNT_OF(lengths); i++)
        lengths[i] = WF_UNKNOWN;
    for (size_t i = 0; i < maps.count; i++) {
        wf_affine_map map = wf_affine_map_of(maps.items[i]);
        wf_ints shape = shape_of(op, shapes, i);
        loops = map.dims;
        for (size_t dim = 0; dim < map.results && dim < shape.count; dim++)
            if (shape.items[dim] != WF_UNKNOWN)
                lengths[plain_loop(&map, dim)] = shape.items[dim];
    }
    for (size_t i = 0; i < loops && i < MOST_LOOPS; i++)
        iterations = wf_mul(iterations, lengths[i]);
    return iterations;
}

static int64_t iterations_by_letters(const weft_op *op, const wf_ints *shapes)
{
    int64_t lengths['z' - 'a' + 1] = {0}, iterations = 1;
    bool is_loop[WF_COUNT_OF(lengths)] = {false};
    wf_str rest = wf_str_of(row_of(op)->loops);
    for (size_t i = 0; rest.length; i++) {
        wf_str indices = wf_str_split(&rest, ' ');
        size_t operand = rest.length ? i : op->operand_count - 1;
        if (wf_str_is(indices, "-"))
            continue;
        wf_ints shape = operand < op->operand_count ? shape_of(op, shapes, operand) : WF_NO_INTS;
        if (shape.count != indices.length)
            return WF_UNKNOWN;
        for (size_t dim = 0; dim < shape.count; dim++) {
            if (indices.data[dim] == '*')
                continue;
            size_t loop = (size_t)(indices.data[dim] - 'a');
            if (!is_loop[loop] || lengths[loop] == WF_UNKNOWN)
                lengths[loop] = shape.items[dim];
            is_loop[loop] = true;
        }
    }
    for (size_t i = 0; i < WF_COUNT_OF(lengths); i++)
        iterations = is_loop[i] ? wf_mul(iterations, lengths[i]) : iterations;
    return iterations;
}

static int64_t iterations_of(const weft_op *op, const wf_ints *shapes)
{
    if (wf_linalg_maps(op).count)
        return iterations_by_maps(op, wf_linalg_maps(op), shapes);
    if (row_of(op)->loops)
        return iterations_by_letters(op, shapes);
    if (row_of(op)->is_multiply_add)
        return WF_UNKNOWN;
    int64_t iterations = 1;
    wf_ints shape = shape_of(op, shapes, row_of(op)->pairs_operands ? 0 : op->operand_count - 1);
    WF_EACH (const int64_t, size, shape)
        iterations = wf_mul(iterations, *size);
    return iterations;
}

bool wf_linalg_writes_whole_out(const weft_op *op, size_t operand)
{
    wf_terms maps = wf_linalg_maps(op);
    if (operand >= maps.count)
        return !row_of(op)->accumulates || iterations_of(op, NULL) > 0;
    /* A loop that does not index the out may be empty, and then nothing is written. */
    wf_affine_map map = wf_affine_map_of(maps.items[operand]);
    return has_plain_indices(&map) && (map.results == map.dims || iterations_of(op, NULL) > 0);
}

static bool is_product(const weft_value *value)
{
    while (wf_value_op(value) && wf_is_conversion(wf_tag_of(wf_value_op(value))) &&
           wf_value_op(wf_operand(wf_value_op(value), 0)) &&
           wf_value_op(wf_operand(wf_value_op(value), 0))->id < wf_value_op(value)->id)
        value = wf_operand(wf_value_op(value), 0);
    wf_tag tag = wf_value_op(value) ? wf_tag_of(wf_value_op(value)) : WF_TAG_NONE;
    return tag == WF_ARITH_MULI || tag == WF_ARITH_MULF;
}

static bool is_out_argument(const weft_op *op, const weft_value *value)
{
    return wf_argument_block(value) == wf_body(op) && value->index >= wf_linalg_in_count(op);
}

/* A sum over some loop, rather than an update of each element once. */
static bool adds_product_to_out(const weft_op *op)
{
    const weft_op *yield = wf_body(op)->last;
    const weft_op *sum = yield->operand_count == 1 ? wf_value_op(wf_operand(yield, 0)) : NULL;
    wf_tag tag = sum ? wf_tag_of(sum) : WF_TAG_NONE;
    wf_terms maps = wf_linalg_maps(op);
    if ((tag != WF_ARITH_ADDI && tag != WF_ARITH_ADDF) || !maps.count ||
        wf_affine_map_of(WF_LAST(maps)).results >= wf_affine_map_of(WF_LAST(maps)).dims)
        return false;
    const weft_value *left = wf_operand(sum, 0), *right = wf_operand(sum, 1);
    return (is_out_argument(op, left) && is_product(right)) ||
           (is_out_argument(op, right) && is_product(left));
}

static int64_t ops_in_body(const weft_op *op)
{
    int64_t count = 0;
    for (const weft_op *inner = wf_walk_next(op, op); inner; inner = wf_walk_next(inner, op)) {
        bool is_free = !inner->result_count || wf_code(inner) == WF_OP_CONSTANT ||
                       wf_descriptor_of(inner)->tag == WF_LINALG_INDEX ||
                       wf_descriptor_of(inner)->tag == WF_BUILTIN_CAST;
        count += is_free ? 0 : wf_descriptor_of(inner)->tag == WF_MATH_FUNCTION ? WF_POLYNOMIAL : 1;
    }
    return count;
}

wf_linalg_work wf_linalg_work_of(const weft_op *op, const wf_ints *shapes)
{
    const wf_linalg_row *row = row_of(op);
    bool reads_body = row->has_own_body && wf_body(op);
    return (wf_linalg_work){iterations_of(op, shapes), reads_body ? ops_in_body(op) : row->ops,
                            reads_body ? adds_product_to_out(op) : row->is_multiply_add};
}
