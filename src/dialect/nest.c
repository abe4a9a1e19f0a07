#include "dialect/nest.h"

#include "ir/type.h"

/* Leaves room to multiply two figures of an axis. */
#define LARGEST_FIGURE (INT64_C(1) << 30)

static wf_ints shape_of(const wf_term *type)
{
    return wf_as(type, WF_TENSOR_TYPE) ? wf_shape(type) : WF_NO_INTS;
}

wf_ints wf_operand_shape(const weft_op *op, size_t operand)
{
    return operand < op->operand_count ? shape_of(wf_operand(op, operand)->type) : WF_NO_INTS;
}

wf_ints wf_result_shape(const weft_op *op)
{
    return op->result_count ? shape_of(wf_result(op, 0)->type) : WF_NO_INTS;
}

bool wf_is_read_in_place(const wf_nest *nest, size_t input)
{
    const wf_indexing *in = &nest->inputs[input];
    if (in->shape.count != nest->rank)
        return false;
    for (size_t dim = 0; dim < nest->rank; dim++)
        if (in->shape.items[dim] != nest->loops[dim].extent ||
            (in->shape.items[dim] > 1 && !wf_is_plain_axis(&in->axes[dim], dim)))
            return false;
    return true;
}

wf_interval wf_padding_of_piece(const wf_piece *piece, size_t input, size_t dim)
{
    const wf_indexing *in = &piece->nest->inputs[input];
    wf_interval reach = wf_axis_reach(&in->axes[dim], piece->trips.dims[in->axes[dim].loop]);
    return (wf_interval){wf_max(-reach.begin, 0), wf_max(reach.end - in->shape.items[dim], 0)};
}

/* ---- Axes ---- */

static bool is_modest(int64_t figure)
{
    return figure >= -LARGEST_FIGURE && figure <= LARGEST_FIGURE;
}

/* 0 if there is no such dim or loop. */
static int64_t extent_of(const wf_nest *nest, size_t input, size_t dim, size_t loop)
{
    bool exists = input < nest->input_count && dim < nest->inputs[input].shape.count &&
                  loop < nest->loop_count;
    return exists ? nest->inputs[input].shape.items[dim] : 0;
}

static wf_axis shifted_axis(size_t loop, int64_t step, int64_t offset)
{
    return (wf_axis){loop, WF_NO_LOOP, step, 1, offset, 1 - step, 0};
}

size_t wf_add_reduction(wf_nest *nest, int64_t extent)
{
    if (nest->loop_count == WF_MOST_DIMS || extent < 1)
        return WF_NO_LOOP;
    nest->loops[nest->loop_count] = (wf_nest_loop){.extent = extent, .own = nest->loop_count};
    return nest->loop_count++;
}

bool wf_follow(wf_nest *nest, size_t input, size_t dim, size_t loop)
{
    int64_t extent = extent_of(nest, input, dim, loop);
    if (!extent || extent != nest->loops[loop].extent)
        return false;
    nest->inputs[input].axes[dim] = shifted_axis(loop, 1, 0);
    return true;
}

bool wf_follow_or_repeat(wf_nest *nest, size_t input, size_t dim, size_t loop)
{
    return extent_of(nest, input, dim, loop) == 1 || wf_follow(nest, input, dim, loop);
}

bool wf_follow_result(wf_nest *nest, size_t input)
{
    size_t rank = nest->inputs[input].shape.count;
    for (size_t dim = 0; dim < rank; dim++)
        if (rank > nest->rank || !wf_follow_or_repeat(nest, input, dim, nest->rank - rank + dim))
            return false;
    return true;
}

bool wf_follow_slice(wf_nest *nest, size_t input, size_t dim, int64_t begin, int64_t step)
{
    int64_t extent = extent_of(nest, input, dim, dim);
    if (!extent || begin < 0 || step < 1 || !is_modest(begin) || !is_modest(step) ||
        begin + (nest->loops[dim].extent - 1) * step >= extent)
        return false;
    nest->inputs[input].axes[dim] = shifted_axis(dim, step, begin);
    return true;
}

bool wf_follow_padded(wf_nest *nest, size_t input, size_t dim, wf_interval padding)
{
    int64_t extent = extent_of(nest, input, dim, dim);
    if (!extent || padding.begin < 0 || padding.end < 0 ||
        wf_add(extent, wf_add(padding.begin, padding.end)) != nest->loops[dim].extent)
        return false;
    nest->inputs[input].axes[dim] = shifted_axis(dim, 1, -padding.begin);
    return true;
}

bool wf_follow_all_padded(wf_nest *nest, wf_ints padding)
{
    bool fits = padding.count == 2 * nest->rank && wf_has_rank(nest, 0, nest->rank);
    for (size_t dim = 0; fits && dim < nest->rank; dim++)
        fits = wf_follow_padded(nest, 0, dim,
                                (wf_interval){padding.items[2 * dim], padding.items[2 * dim + 1]});
    return fits;
}

bool wf_follow_permuted(wf_nest *nest, size_t input, wf_ints order)
{
    if (order.count != nest->rank || !wf_has_rank(nest, input, nest->rank))
        return false;
    for (size_t loop = 0; loop < order.count; loop++) {
        size_t dim = (size_t)order.items[loop];
        if (dim >= nest->rank || nest->inputs[input].axes[dim].loop != WF_NO_LOOP ||
            !wf_follow(nest, input, dim, loop))
            return false;
    }
    return true;
}

size_t wf_slide_window(wf_nest *nest, size_t dim, wf_window window)
{
    const int64_t positive[] = {window.taps, window.stride, window.dilation,
                                wf_add(window.padding.begin, 1), wf_add(window.padding.end, 1)};
    for (size_t i = 0; i < WF_COUNT_OF(positive); i++)
        if (positive[i] < 1 || !is_modest(positive[i]))
            return WF_NO_LOOP;
    int64_t extent = extent_of(nest, 0, dim, dim), span = (window.taps - 1) * window.dilation + 1;
    int64_t slack = window.padding.begin + extent + window.padding.end - span;
    if (!extent || !is_modest(span) || slack < 0 ||
        slack / window.stride + 1 != nest->loops[dim].extent)
        return WF_NO_LOOP;
    size_t taps = wf_add_reduction(nest, window.taps);
    nest->inputs[0].axes[dim] = (wf_axis){
        dim, taps, window.stride, 1, -window.padding.begin, span - window.stride, window.dilation};
    return taps;
}

bool wf_reduce_dims(wf_nest *nest, uint64_t dims)
{
    wf_ints shape = nest->input_count ? nest->inputs[0].shape : WF_NO_INTS;
    bool keeps_dims = shape.count == nest->rank;
    size_t next = 0;
    for (size_t dim = 0; dim < shape.count; dim++) {
        bool is_reduced = dims >> dim & 1;
        if ((keeps_dims || !is_reduced) && next++ >= nest->rank)
            return false;
        size_t loop = is_reduced ? wf_add_reduction(nest, shape.items[dim]) : next - 1;
        if (!wf_follow(nest, 0, dim, loop) ||
            (is_reduced && keeps_dims && nest->loops[dim].extent != 1))
            return false;
    }
    /* TTIR gives a tensor of one element where nothing is left. */
    return next == nest->rank || (!next && nest->rank == 1 && nest->loops[0].extent == 1);
}

bool wf_follow_all_but(wf_nest *nest, size_t dim)
{
    if (dim >= nest->rank)
        return false;
    nest->loops[dim].granule = 0;
    for (size_t i = 0; i < nest->input_count; i++)
        for (size_t other = 0; other < nest->rank; other++)
            if (!wf_has_rank(nest, i, nest->rank) ||
                (other != dim && !wf_follow(nest, i, other, other)))
                return false;
    return true;
}

bool wf_concatenate(wf_nest *nest, int64_t dim)
{
    if (!wf_follow_all_but(nest, (size_t)dim))
        return false;
    int64_t before = 0;
    for (size_t i = 0; i < nest->input_count; i++) {
        nest->inputs[i].axes[dim] = shifted_axis((size_t)dim, 1, -before);
        before += nest->inputs[i].shape.items[dim];
    }
    return before == nest->loops[dim].extent;
}

void wf_allow_partial_sums(wf_nest *nest, size_t loop, wf_kind kind)
{
    const wf_term *element = wf_as(wf_element_type(wf_result(nest->op, 0)->type), kind);
    if (loop < nest->loop_count && element && wf_int_at(element, 0) == 32)
        nest->loops[loop].granule = 1;
}

/* ---- Whole ops ---- */

bool wf_pointwise_loops(wf_nest *nest)
{
    for (size_t i = 0; i < nest->input_count; i++)
        if (!wf_follow_result(nest, i))
            return false;
    return true;
}

/* Two dims that have as many elements before them share their cuts. */
static void follow_reshaped(wf_nest *nest, size_t loop, int64_t outer)
{
    wf_ints shape = nest->inputs[0].shape;
    int64_t extent = nest->loops[loop].extent, passed = 1;
    nest->loops[loop].granule = 0;
    for (size_t dim = 0; dim < shape.count && passed <= outer; passed *= shape.items[dim++]) {
        int64_t shared = wf_gcd(shape.items[dim], extent);
        if (passed != outer || shared < 2)
            continue;
        nest->loops[loop].granule = extent / shared;
        nest->inputs[0].axes[dim] =
            (wf_axis){loop, WF_NO_LOOP, shape.items[dim] / shared, extent / shared, 0, 0, 0};
    }
}

bool wf_reshape_loops(wf_nest *nest)
{
    const wf_term *from = nest->input_count ? nest->inputs[0].value->type : NULL,
                  *to = wf_result(nest->op, 0)->type;
    if (!wf_is_tensor(from) || wf_element_count(from) != wf_element_count(to))
        return false;
    int64_t outer = 1;
    for (size_t loop = 0; loop < nest->rank; outer *= nest->loops[loop++].extent)
        follow_reshaped(nest, loop, outer);
    return true;
}
