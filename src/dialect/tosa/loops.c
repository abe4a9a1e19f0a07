/* The loops of TOSA's ops, and their pieces. weft does not verify TOSA, so each function gives up
 * on attributes and types that do not agree. */
#include "dialect/tosa/tosa.h"

#include "dialect/tosa/image.h"
#include "ir/attr.h"
#include "ir/type.h"

enum {
    IMAGE,
    FILTER,
    BIAS,
    LARGEST_SCALE = 1 << 16
};

static int64_t axis_of(const wf_nest *nest)
{
    return wf_int_or(wf_attr(nest->op, "axis"), -1);
}

/* Zero points and other settings have one element each. */
static bool are_scalars_from(const wf_nest *nest, size_t first)
{
    for (size_t i = first; i < nest->input_count; i++)
        if (wf_product(nest->inputs[i].shape.items, nest->inputs[i].shape.count) != 1)
            return false;
    return true;
}

/* ---- Pointwise ops ---- */

/* The older one has the multipliers of all channels in an attribute. */
bool wf_tosa_rescale_loops(wf_nest *nest)
{
    if (nest->rank && wf_op_ints(nest->op, "multiplier").count > 1)
        nest->loops[nest->rank - 1].granule = 0;
    return wf_pointwise_loops(nest);
}

bool wf_tosa_table_loops(wf_nest *nest)
{
    return nest->input_count == 2 && wf_follow_result(nest, 0);
}

/* ---- Moves ---- */

void wf_tosa_reshape_piece(const wf_piece *piece)
{
    wf_set_tosa_list(piece->op, "new_shape", 1, wf_result_shape(piece->op));
}

bool wf_tosa_transpose_loops(wf_nest *nest)
{
    wf_tosa_list order = wf_tosa_list_of(nest->op, "perms", 1);
    return wf_follow_permuted(nest, 0, WF_INTS_OF(order));
}

bool wf_tosa_concat_loops(wf_nest *nest)
{
    return wf_concatenate(nest, axis_of(nest));
}

bool wf_tosa_reverse_loops(wf_nest *nest)
{
    return nest->input_count == 1 && wf_follow_all_but(nest, (size_t)axis_of(nest));
}

bool wf_tosa_slice_loops(wf_nest *nest)
{
    wf_tosa_list starts = wf_tosa_list_of(nest->op, "start", 1);
    bool fits = starts.count == nest->rank && wf_has_rank(nest, 0, nest->rank);
    for (size_t dim = 0; fits && dim < nest->rank; dim++)
        fits = wf_follow_slice(nest, 0, dim, starts.items[dim], 1);
    return fits;
}

void wf_tosa_slice_piece(const wf_piece *piece)
{
    wf_tosa_list starts = wf_tosa_list_of(piece->nest->op, "start", 1);
    for (size_t dim = 0; dim < starts.count; dim++)
        if (wf_is_cut(piece, dim))
            starts.items[dim] = 0;
    wf_set_tosa_list(piece->op, "start", 1, WF_INTS_OF(starts));
    wf_set_tosa_list(piece->op, "size", 2, wf_result_shape(piece->op));
}

bool wf_tosa_pad_loops(wf_nest *nest)
{
    wf_tosa_list padding = wf_tosa_list_of(nest->op, NULL, 1);
    return wf_follow_all_padded(nest, WF_INTS_OF(padding)) && are_scalars_from(nest, 2);
}

/* A dim that repeats stays whole. */
bool wf_tosa_tile_loops(wf_nest *nest)
{
    bool fits = wf_has_rank(nest, 0, nest->rank);
    for (size_t dim = 0; fits && dim < nest->rank; dim++) {
        fits = nest->loops[dim].extent % nest->inputs[0].shape.items[dim] == 0;
        if (!wf_follow(nest, 0, dim, dim))
            nest->loops[dim].granule = 0;
    }
    return fits;
}

/* Row y lies at (y * scale_d + offset) / scale_n of the input, between two of its rows. */
bool wf_tosa_resize_loops(wf_nest *nest)
{
    wf_tosa_list scale = wf_tosa_list_of(nest->op, "scale", 1),
                 offset = wf_tosa_list_of(nest->op, "offset", 2);
    if (nest->rank != IMAGE_RANK || !wf_has_rank(nest, IMAGE, IMAGE_RANK) || scale.count != 4 ||
        offset.count != 2 || wf_tosa_list_of(nest->op, "border", 3).count != 2)
        return false;
    for (size_t dim = HEIGHT; dim <= WIDTH; dim++) {
        int64_t up = scale.items[2 * (dim - HEIGHT)], down = scale.items[2 * (dim - HEIGHT) + 1],
                first = offset.items[dim - HEIGHT];
        if (up < 1 || down < 1 || up > LARGEST_SCALE || down > LARGEST_SCALE || first < -up ||
            first > LARGEST_SCALE)
            return false;
        nest->inputs[IMAGE].axes[dim] =
            (wf_axis){dim, WF_NO_LOOP, down, up, first, up - down + 1, 0};
    }
    return wf_follow(nest, IMAGE, BATCH, BATCH) && wf_follow(nest, IMAGE, CHANNEL, CHANNEL);
}

void wf_tosa_resize_piece(const wf_piece *piece)
{
    const wf_nest *nest = piece->nest;
    wf_tosa_list offset = wf_tosa_list_of(nest->op, "offset", 2),
                 border = wf_tosa_list_of(nest->op, "border", 3);
    for (size_t dim = HEIGHT; dim <= WIDTH; dim++) {
        const wf_axis *axis = &nest->inputs[IMAGE].axes[dim];
        wf_interval rows = piece->trips.dims[dim];
        if (!wf_is_cut(piece, dim))
            continue;
        int64_t first_row = wf_max(wf_axis_reach(axis, rows).begin, 0);
        int64_t start = rows.begin * axis->step + axis->offset - first_row * axis->divisor;
        offset.items[dim - HEIGHT] = start;
        border.items[dim - HEIGHT] =
            start + (wf_length(rows) - 1) * axis->step -
            (wf_operand_shape(piece->op, IMAGE).items[dim] - 1) * axis->divisor;
    }
    wf_set_tosa_list(piece->op, "offset", 2, WF_INTS_OF(offset));
    wf_set_tosa_list(piece->op, "border", 3, WF_INTS_OF(border));
}

/* values[n, indices[n, w], c] */
bool wf_tosa_gather_loops(wf_nest *nest)
{
    if (nest->rank != 3 || nest->input_count != 2 || !wf_has_rank(nest, 0, 3) ||
        !wf_has_rank(nest, 1, 2))
        return false;
    nest->inputs[0].use = WF_IS_LOOKED_UP;
    return wf_follow(nest, 0, 0, 0) && wf_follow(nest, 0, 2, 2) && wf_follow(nest, 1, 0, 0) &&
           wf_follow(nest, 1, 1, 1);
}

/* ---- Reductions ---- */

bool wf_tosa_reduce_loops(wf_nest *nest)
{
    int64_t axis = axis_of(nest);
    return nest->input_count == 1 && axis >= 0 && axis < (int64_t)nest->inputs[0].shape.count &&
           wf_reduce_dims(nest, UINT64_C(1) << axis);
}

/* Here and below, a float sum stays whole: adding up its parts would change its last bits. */
bool wf_tosa_sum_loops(wf_nest *nest)
{
    if (!wf_tosa_reduce_loops(nest))
        return false;
    wf_allow_partial_sums(nest, nest->rank, WF_INTEGER_TYPE);
    return true;
}

/* ---- Windows ---- */

/* Slides a window over each dim between the batch and the channels. `taps` has their sizes. */
static bool slide_windows(wf_nest *nest, const int64_t *taps)
{
    size_t count = nest->rank - 2;
    wf_ints pad = wf_op_ints(nest->op, "pad"), stride = wf_op_ints(nest->op, "stride"),
            dilation = wf_op_ints(nest->op, "dilation");
    bool fits = wf_has_rank(nest, IMAGE, nest->rank) && pad.count == 2 * count &&
                stride.count == count && (!dilation.count || dilation.count == count) &&
                wf_follow(nest, IMAGE, BATCH, BATCH);
    for (size_t i = 0; fits && i < count; i++) {
        wf_window window = {taps[i],
                            stride.items[i],
                            dilation.count ? dilation.items[i] : 1,
                            {pad.items[2 * i], pad.items[2 * i + 1]}};
        fits = wf_slide_window(nest, HEIGHT + i, window) != WF_NO_LOOP;
    }
    return fits;
}

void wf_tosa_window_piece(const wf_piece *piece)
{
    const wf_nest *nest = piece->nest;
    wf_tosa_list pad = wf_tosa_list_of(nest->op, "pad", SIZE_MAX);
    for (size_t i = 0; i < pad.count / 2; i++) {
        if (!wf_is_cut(piece, HEIGHT + i))
            continue;
        wf_interval padding = wf_padding_of_piece(piece, IMAGE, HEIGHT + i);
        pad.items[2 * i] = padding.begin;
        pad.items[2 * i + 1] = padding.end;
    }
    wf_set_tosa_list(piece->op, "pad", SIZE_MAX, WF_INTS_OF(pad));
}

bool wf_tosa_pool_loops(wf_nest *nest)
{
    wf_ints kernel = wf_op_ints(nest->op, "kernel");
    return nest->rank == IMAGE_RANK && kernel.count == 2 && slide_windows(nest, kernel.items) &&
           wf_follow(nest, IMAGE, CHANNEL, CHANNEL) && are_scalars_from(nest, 1);
}

static bool add_bias(wf_nest *nest)
{
    if (!wf_has_rank(nest, BIAS, 1))
        return false;
    nest->inputs[BIAS].use = WF_IS_ADDEND;
    return wf_follow_result(nest, BIAS) && are_scalars_from(nest, BIAS + 1);
}

/* For a filter whose first dim is the result's channels, and whose last is the image's. */
static bool sum_over_channels(wf_nest *nest)
{
    size_t last = nest->rank - 1,
           channels = wf_add_reduction(nest, nest->inputs[FILTER].shape.items[last]);
    wf_allow_partial_sums(nest, channels, WF_INTEGER_TYPE);
    return wf_follow(nest, FILTER, 0, last) && wf_follow(nest, FILTER, last, channels) &&
           wf_follow(nest, IMAGE, last, channels) && add_bias(nest);
}

/* In two dims or three. The filter is OHWI. */
bool wf_tosa_conv_loops(wf_nest *nest)
{
    bool fits = nest->rank >= IMAGE_RANK && wf_has_rank(nest, FILTER, nest->rank) &&
                slide_windows(nest, nest->inputs[FILTER].shape.items + 1);
    for (size_t dim = HEIGHT; fits && dim + 1 < nest->rank; dim++)
        fits = wf_follow(nest, FILTER, dim, nest->inputs[IMAGE].axes[dim].window);
    return fits && sum_over_channels(nest);
}

/* The filter is HWCM, and each channel of the image gives M of the result. */
bool wf_tosa_depthwise_loops(wf_nest *nest)
{
    if (nest->rank != IMAGE_RANK || !wf_has_rank(nest, FILTER, IMAGE_RANK))
        return false;
    const int64_t *filter = nest->inputs[FILTER].shape.items;
    if (!slide_windows(nest, filter) || nest->inputs[IMAGE].shape.items[CHANNEL] != filter[2] ||
        filter[2] * filter[3] != nest->loops[CHANNEL].extent)
        return false;
    nest->loops[CHANNEL].granule = filter[3];
    nest->inputs[IMAGE].axes[CHANNEL] = nest->inputs[FILTER].axes[2] =
        (wf_axis){CHANNEL, WF_NO_LOOP, 1, filter[3], 0, 0, 0};
    return wf_follow(nest, FILTER, 0, nest->inputs[IMAGE].axes[HEIGHT].window) &&
           wf_follow(nest, FILTER, 1, nest->inputs[IMAGE].axes[WIDTH].window) && add_bias(nest);
}

/* Tap k of the image's row i adds to row i * stride + out_pad + k of the result. */
bool wf_tosa_transposed_conv_loops(wf_nest *nest)
{
    wf_ints pad = wf_op_ints(nest->op, "out_pad"), stride = wf_op_ints(nest->op, "stride");
    if (nest->rank != IMAGE_RANK || !wf_has_rank(nest, IMAGE, IMAGE_RANK) ||
        !wf_has_rank(nest, FILTER, IMAGE_RANK) || pad.count != 4 || stride.count != 2)
        return false;
    for (size_t dim = HEIGHT; dim <= WIDTH; dim++) {
        int64_t taps = nest->inputs[FILTER].shape.items[dim], step = stride.items[dim - HEIGHT],
                before = pad.items[2 * (dim - HEIGHT)], after = pad.items[2 * (dim - HEIGHT) + 1];
        if (step < 1 || step > LARGEST_SCALE || before <= -taps || before > LARGEST_SCALE ||
            wf_add((nest->inputs[IMAGE].shape.items[dim] - 1) * step + before + taps, after) !=
                nest->loops[dim].extent)
            return false;
        /* With fewer taps than the stride, some rows have no input, yet a piece must have one. */
        int64_t halo = wf_max(taps - step, 0);
        size_t window = wf_add_reduction(nest, taps);
        nest->inputs[IMAGE].axes[dim] = (wf_axis){dim, window, 1, step, -before - halo, halo, -1};
        if (!wf_follow(nest, FILTER, dim, window))
            return false;
        if (taps < step)
            nest->loops[dim].granule = before ? 0 : step;
    }
    return wf_follow(nest, IMAGE, BATCH, BATCH) && sum_over_channels(nest);
}

void wf_tosa_transposed_conv_piece(const wf_piece *piece)
{
    const wf_nest *nest = piece->nest;
    wf_tosa_list pad = wf_tosa_list_of(nest->op, "out_pad", SIZE_MAX);
    for (size_t dim = HEIGHT; dim <= WIDTH; dim++) {
        const wf_axis *axis = &nest->inputs[IMAGE].axes[dim];
        wf_interval rows = piece->trips.dims[dim];
        if (!wf_is_cut(piece, dim))
            continue;
        int64_t *sides = &pad.items[2 * (dim - HEIGHT)];
        sides[0] += wf_max(wf_axis_reach(axis, rows).begin, 0) * axis->divisor - rows.begin;
        sides[1] = wf_length(rows) - sides[0] - nest->loops[axis->window].extent -
                   (wf_operand_shape(piece->op, IMAGE).items[dim] - 1) * axis->divisor;
    }
    wf_set_tosa_list(piece->op, "out_pad", SIZE_MAX, WF_INTS_OF(pad));
    wf_set_tosa_list(piece->op, "out_shape", SIZE_MAX, wf_result_shape(piece->op));
}

/* ---- Products ---- */

bool wf_tosa_matmul_loops(wf_nest *nest)
{
    if (nest->rank != 3 || !wf_has_rank(nest, 0, 3) || !wf_has_rank(nest, 1, 3))
        return false;
    size_t depth = wf_add_reduction(nest, nest->inputs[0].shape.items[2]);
    wf_allow_partial_sums(nest, depth, WF_INTEGER_TYPE);
    return wf_follow(nest, 0, 0, 0) && wf_follow(nest, 0, 1, 1) && wf_follow(nest, 0, 2, depth) &&
           wf_follow(nest, 1, 0, 0) && wf_follow(nest, 1, 1, depth) && wf_follow(nest, 1, 2, 2) &&
           are_scalars_from(nest, 2);
}

bool wf_tosa_fully_connected_loops(wf_nest *nest)
{
    return nest->rank == 2 && wf_has_rank(nest, IMAGE, 2) && wf_has_rank(nest, FILTER, 2) &&
           wf_follow(nest, IMAGE, 0, 0) && sum_over_channels(nest);
}
