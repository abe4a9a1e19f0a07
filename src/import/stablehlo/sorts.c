/* Sorting, by loop nests whose accesses do not depend on the data. Ties keep their order. */
#include "import/stablehlo/ops.h"

/* The nest's own index, but for one dim, which a new loop runs over. Gives that loop's position. */
static wf_hlo_scalar run_along(wf_hlo_nest *nest, size_t dim, int64_t extent, wf_hlo_index *index)
{
    memcpy(index, nest->loops, sizeof nest->loops);
    index[dim] = wf_hlo_add_reduction(nest, extent);
    return wf_hlo_convert(nest->writer, wf_hlo_position(nest, index[dim]),
                          wf_hlo_type(nest->writer, "i32"));
}

static wf_hlo_scalar own_position(wf_hlo_nest *nest, size_t dim)
{
    return wf_hlo_convert(nest->writer, wf_hlo_position(nest, nest->loops[dim]),
                          wf_hlo_type(nest->writer, "i32"));
}

/* For each element, how many others come before it. */
static weft_value *ranks_of(wf_hlo_writer *w, const wf_hlo_op *op, size_t dim)
{
    wf_ints shape = wf_hlo_result_shape(op);
    size_t count = 2 * op->operands.count;
    weft_value *zeros = wf_hlo_fill(w, shape, wf_hlo_integer(w, wf_hlo_type(w, "i32"), 0));
    wf_hlo_nest *nest = wf_hlo_open(w, shape);
    wf_hlo_index index[WF_MOST_DIMS];
    wf_hlo_scalar other = run_along(nest, dim, shape.items[dim], index), precedes, follows;
    wf_hlo_scalar *pairs = WF_NEW_ARRAY(w->arena, wf_hlo_scalar, 2 * count),
                  *swapped = pairs + count;
    for (size_t i = 0; i < count; i++)
        pairs[i] = swapped[i ^ 1] =
            wf_hlo_read(nest, op->operands.items[i / 2], i % 2 ? nest->loops : index);
    wf_hlo_run_region(w, op, (wf_hlo_scalars){pairs, count}, &precedes, 1);
    wf_hlo_run_region(w, op, (wf_hlo_scalars){swapped, count}, &follows, 1);
    precedes = WF_HLO_FORMULA(w, "select(eq(c, d), lt(a, b), c)", other, own_position(nest, dim),
                              precedes, follows);
    return wf_hlo_close(
        nest, WF_HLO_FORMULA(w, "add(a, select(b, 1, 0))", wf_hlo_carry(nest, zeros), precedes));
}

/* Each place then looks for the element of its rank, so the work is the square of the length. */
void wf_hlo_lower_sort(wf_hlo_writer *w, const wf_hlo_op *op, weft_value **results)
{
    wf_ints shape = wf_hlo_result_shape(op);
    int64_t given = wf_hlo_numbers(op, "dimension", 1, -(int64_t)shape.count, -1).items[0];
    size_t dim = (size_t)(given < 0 ? given + (int64_t)shape.count : given);
    bool agrees = dim < shape.count && op->operands.count == op->result_types.count;
    WF_EACH (weft_value *, operand, op->operands)
        agrees &= wf_ints_equal(wf_hlo_shape(*operand), shape);
    if (!wf_hlo_require(w->fault, agrees))
        return;
    weft_value *ranks = ranks_of(w, op, dim);
    for (size_t i = 0; i < op->operands.count; i++) {
        weft_value *operand = op->operands.items[i];
        weft_value *zeros = wf_hlo_fill(w, shape, wf_hlo_integer(w, wf_hlo_element(operand), 0));
        wf_hlo_nest *nest = wf_hlo_open(w, shape);
        wf_hlo_index index[WF_MOST_DIMS];
        run_along(nest, dim, shape.items[dim], index);
        wf_hlo_scalar rank = wf_hlo_read(nest, ranks, index);
        wf_hlo_scalar element = wf_hlo_read(nest, operand, index), place = own_position(nest, dim);
        results[i] = wf_hlo_close(nest, WF_HLO_FORMULA(w, "select(eq(a, b), c, d)", rank, place,
                                                       element, wf_hlo_carry(nest, zeros)));
    }
}

/* Sets `found` to the greatest element of each row and its position, among those that come after
 * the one in `found` already, if that is not NULL. */
static void find_next(wf_hlo_writer *w, weft_value *x, weft_value *found[2])
{
    wf_hlo_list shape = wf_hlo_list_of(wf_hlo_shape(x));
    size_t dim = shape.count - 1;
    int64_t extent = shape.items[dim];
    shape.items[dim] = 1;
    weft_value *firsts[2];
    firsts[0] = wf_hlo_fill(w, WF_INTS_OF(shape), wf_hlo_integer(w, wf_hlo_element(x), 0));
    firsts[1] = wf_hlo_fill(w, WF_INTS_OF(shape), wf_hlo_integer(w, wf_hlo_type(w, "i32"), -1));
    wf_hlo_nest *nest = wf_hlo_open(w, WF_INTS_OF(shape));
    wf_hlo_index index[WF_MOST_DIMS];
    wf_hlo_scalar own[2], best[2], is_left = wf_hlo_integer(w, wf_hlo_type(w, "i1"), 1);
    own[1] = run_along(nest, dim, extent, index);
    own[0] = wf_hlo_read(nest, x, index);
    wf_hlo_scalar key = WF_HLO_FORMULA(w, "sort_key(a)", own[0]);
    if (found[0]) {
        wf_hlo_scalar last =
            WF_HLO_FORMULA(w, "sort_key(a)", wf_hlo_read(nest, found[0], nest->loops));
        is_left = WF_HLO_FORMULA(w, "select(eq(a, b), gt(c, d), lt(a, b))", key, last, own[1],
                                 wf_hlo_read(nest, found[1], nest->loops));
    }
    for (size_t i = 0; i < 2; i++)
        best[i] = wf_hlo_carry(nest, firsts[i]);
    wf_hlo_scalar is_better = WF_HLO_FORMULA(w, "and(d, or(lt(a, 0), gt(b, sort_key(c))))", best[1],
                                             key, best[0], is_left);
    for (size_t i = 0; i < 2; i++)
        best[i] = WF_HLO_FORMULA(w, "select(a, b, c)", is_better, own[i], best[i]);
    wf_hlo_close_all(nest, best, 2, found);
}

/* One pass over the rows for each of the k. */
void wf_hlo_lower_top_k(wf_hlo_writer *w, const wf_hlo_op *op, weft_value **results)
{
    enum {
        MOST_PASSES = 1024
    };
    wf_ints from = wf_hlo_shape(op->operands.items[0]), to = wf_hlo_result_shape(op);
    if (!wf_hlo_require(w->fault,
                        to.count && to.count == from.count && WF_LAST(to) <= WF_LAST(from)))
        return;
    if (WF_LAST(to) > MOST_PASSES) {
        wf_hlo_fail(w->fault, "k is over %d; sort, and take a slice", MOST_PASSES);
        return;
    }
    weft_value *found[2] = {NULL};
    wf_value_vec parts[2] = {0};
    for (int64_t pass = 0; pass < WF_LAST(to); pass++) {
        find_next(w, op->operands.items[0], found);
        for (size_t i = 0; i < 2; i++)
            WF_PUSH(w->arena, parts[i], found[i]);
    }
    for (size_t i = 0; i < 2; i++)
        results[i] = wf_hlo_concatenate(w, WF_VALUES_OF(parts[i]), to.count - 1);
}
