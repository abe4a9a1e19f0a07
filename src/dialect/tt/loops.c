/* The loops of TTIR's ops, and their pieces. Only tensors without layouts are cut, so TTNN's ops
 * have loops only where they are spelled alike. weft does not verify TTIR, so each function gives
 * up on attributes and types that do not agree. */
#include "dialect/tt/loops.h"

#include "ir/attr.h"
#include "ir/type.h"

/* A dim that may count from the end; the rank if there is no such dim. */
static size_t dim_within(int64_t dim, size_t rank)
{
    dim += dim < 0 && dim != WF_UNKNOWN ? (int64_t)rank : 0;
    return dim < 0 || dim >= (int64_t)rank ? rank : (size_t)dim;
}

static size_t named_dim(const weft_op *op, const char *key, int64_t fallback, size_t rank)
{
    return dim_within(wf_int_or(wf_attr(op, key), fallback), rank);
}

/* A bit for each dim of a list, or for the one dim that is given in place of a list. */
static uint64_t listed_dims(const weft_op *op, const char *key, size_t rank)
{
    int64_t only;
    wf_ints dims =
        wf_int_value(wf_attr(op, key), &only) ? (wf_ints){&only, 1} : wf_op_ints(op, key);
    uint64_t bits = 0;
    WF_EACH (const int64_t, dim, dims)
        bits |= UINT64_C(1) << dim_within(*dim, rank);
    return bits;
}

/* Sets a list that the op has, in the form that it has it. */
static void set_list(weft_op *op, const char *key, wf_ints values)
{
    const wf_term *dense = wf_as(wf_attr(op, key), WF_DENSE_ARRAY);
    if (dense)
        wf_set_attr(op, key,
                    wf_dense_array_attr(wf_module_of(op),
                                        wf_text_of(wf_resolve(wf_child(dense, 0))).data, values));
    else if (wf_as(wf_attr(op, key), WF_ARRAY))
        wf_set_attr(op, key, wf_i32_array_attr(wf_module_of(op), values));
}

/* The first operand is like the result, and the dims whose bits are set stay whole. */
static bool follow_other_dims(wf_nest *nest, uint64_t dims)
{
    bool fits = wf_has_rank(nest, 0, nest->rank) && !(dims >> nest->rank);
    for (size_t dim = 0; fits && dim < nest->rank; dim++) {
        if (dims >> dim & 1)
            nest->loops[dim].granule = 0;
        else
            fits = wf_follow(nest, 0, dim, dim);
    }
    return fits;
}

/* ---- Moves ---- */

void wf_tt_shaped_piece(const wf_piece *piece)
{
    set_list(piece->op, "shape", wf_result_shape(piece->op));
    wf_splat_piece(piece);
}

bool wf_tt_arange_loops(wf_nest *nest)
{
    size_t dim = named_dim(nest->op, "arange_dimension", -1, nest->rank);
    if (dim < nest->rank)
        nest->loops[dim].granule = 0;
    return dim < nest->rank;
}

void wf_tt_broadcast_piece(const wf_piece *piece)
{
    int64_t repeats[WF_MOST_DIMS];
    wf_ints from = wf_operand_shape(piece->op, 0), to = wf_result_shape(piece->op);
    for (size_t dim = 0; dim < to.count; dim++)
        repeats[dim] = from.count == to.count ? to.items[dim] / from.items[dim] : to.items[dim];
    set_list(piece->op, "broadcast_dimensions", (wf_ints){repeats, to.count});
}

bool wf_tt_permute_loops(wf_nest *nest)
{
    if (wf_attr(nest->op, "permutation"))
        return wf_follow_permuted(nest, 0, wf_op_ints(nest->op, "permutation"));
    size_t one = named_dim(nest->op, "dim0", WF_UNKNOWN, nest->rank),
           other = named_dim(nest->op, "dim1", WF_UNKNOWN, nest->rank);
    int64_t order[WF_MOST_DIMS];
    for (size_t dim = 0; dim < nest->rank; dim++)
        order[dim] = (int64_t)(dim == one ? other : dim == other ? one : dim);
    return one < nest->rank && other < nest->rank &&
           wf_follow_permuted(nest, 0, (wf_ints){order, nest->rank});
}

/* A dim that is sliced from its end, or backwards, stays whole. */
static bool follow_range(wf_nest *nest, size_t dim, int64_t begin, int64_t step)
{
    if (begin >= 0 && step > 0)
        return wf_follow_slice(nest, 0, dim, begin, step);
    nest->loops[dim].granule = 0;
    return true;
}

bool wf_tt_slice_loops(wf_nest *nest)
{
    wf_ints begins = wf_op_ints(nest->op, "begins"), steps = wf_op_ints(nest->op, "step");
    bool fits = wf_has_rank(nest, 0, nest->rank) && begins.count == nest->rank &&
                steps.count == nest->rank && wf_op_ints(nest->op, "ends").count == nest->rank;
    for (size_t dim = 0; fits && dim < nest->rank; dim++)
        fits = follow_range(nest, dim, begins.items[dim], steps.items[dim]);
    return fits;
}

void wf_tt_slice_piece(const wf_piece *piece)
{
    int64_t begins[WF_MOST_DIMS], ends[WF_MOST_DIMS];
    wf_ints shape = wf_operand_shape(piece->op, 0);
    for (size_t dim = 0; dim < shape.count; dim++) {
        begins[dim] = wf_is_cut(piece, dim) ? 0 : wf_op_ints(piece->op, "begins").items[dim];
        ends[dim] = (wf_is_cut(piece, dim) ? shape : wf_op_ints(piece->op, "ends")).items[dim];
    }
    set_list(piece->op, "begins", (wf_ints){begins, shape.count});
    set_list(piece->op, "ends", (wf_ints){ends, shape.count});
}

bool wf_tt_index_loops(wf_nest *nest)
{
    const weft_op *op = nest->op;
    size_t dim = named_dim(op, "dim", WF_UNKNOWN, nest->rank);
    if (!follow_other_dims(nest, UINT64_C(1) << dim))
        return false;
    nest->loops[dim].granule = 1;
    return follow_range(nest, dim, wf_int_or(wf_attr(op, "begin"), -1),
                        wf_int_or(wf_attr(op, "step"), 0));
}

void wf_tt_index_piece(const wf_piece *piece)
{
    weft_op *op = piece->op;
    size_t dim = named_dim(op, "dim", WF_UNKNOWN, piece->nest->rank);
    if (!wf_is_cut(piece, dim))
        return;
    wf_set_attr(op, "begin", wf_typed_int_attr(wf_module_of(op), 0, "i32"));
    wf_set_attr(op, "end",
                wf_typed_int_attr(wf_module_of(op), wf_operand_shape(op, 0).items[dim], "i32"));
}

bool wf_tt_concat_loops(wf_nest *nest)
{
    return wf_concatenate(nest, (int64_t)named_dim(nest->op, "dim", WF_UNKNOWN, nest->rank));
}

bool wf_tt_pad_loops(wf_nest *nest)
{
    return wf_follow_all_padded(nest, wf_op_ints(nest->op, "padding"));
}

/* For repeat and repeat_interleave: a dim that grows stays whole. */
bool wf_tt_repeat_loops(wf_nest *nest)
{
    uint64_t dims = 0;
    for (size_t dim = 0; wf_has_rank(nest, 0, nest->rank) && dim < nest->rank; dim++)
        dims |= (uint64_t)(nest->inputs[0].shape.items[dim] != nest->loops[dim].extent) << dim;
    return follow_other_dims(nest, dims);
}

/* For softmax, the scans, sort and reverse, which mix the elements along some dims. */
bool wf_tt_along_dims_loops(wf_nest *nest)
{
    static const char *const keys[] = {"dimension", "dimensions", "dim"};
    uint64_t dims = 0;
    for (size_t i = 0; i < WF_COUNT_OF(keys); i++)
        dims |= listed_dims(nest->op, keys[i], nest->rank);
    return follow_other_dims(nest, dims ? dims : (UINT64_C(1) << nest->rank) - 1);
}

/* table[indices[...], column] */
bool wf_tt_embedding_loops(wf_nest *nest)
{
    bool fits = nest->rank && nest->inputs[1].shape.count >= 2;
    nest->inputs[1].use = WF_IS_LOOKED_UP;
    for (size_t dim = 0; fits && dim + 1 < nest->rank; dim++)
        fits = wf_has_rank(nest, 0, nest->rank - 1) && wf_follow(nest, 0, dim, dim);
    return fits && wf_follow(nest, 1, nest->inputs[1].shape.count - 1, nest->rank - 1);
}

/* ---- Reductions and norms ---- */

bool wf_tt_reduction_loops(wf_nest *nest)
{
    size_t rank = nest->inputs[0].shape.count;
    uint64_t dims = listed_dims(nest->op, "dim_arg", rank) | listed_dims(nest->op, "dim", rank);
    return !(dims >> rank) && wf_reduce_dims(nest, dims ? dims : (UINT64_C(1) << rank) - 1);
}

/* TTNN normalizes the last dim. The weight and the bias are read whole. */
bool wf_tt_norm_loops(wf_nest *nest)
{
    size_t count = (size_t)wf_max((int64_t)wf_op_ints(nest->op, "normalized_shape").count, 1);
    if (count > nest->rank)
        return false;
    for (size_t i = 1; i < nest->input_count; i++) {
        wf_ints shape = nest->inputs[i].shape;
        if (shape.count > count && wf_product(shape.items, shape.count - count) > 1)
            return false;
    }
    return follow_other_dims(nest, ((UINT64_C(1) << count) - 1) << (nest->rank - count));
}

/* In training it takes its statistics over the batch and the image, and is no pointwise op. */
bool wf_tt_batch_norm_loops(wf_nest *nest)
{
    size_t channels = named_dim(nest->op, "dimension", 1, nest->rank);
    bool fits = !wf_is_set(wf_attr(nest->op, "training")) && wf_has_rank(nest, 0, nest->rank);
    for (size_t i = 0; fits && i < nest->input_count; i++)
        fits = wf_has_rank(nest, i, nest->rank)
                   ? wf_follow_result(nest, i)
                   : wf_has_rank(nest, i, 1) && wf_follow(nest, i, 0, channels);
    return fits;
}

/* ---- Matmuls ---- */

/* TTIR leaves the order of a sum open, so its parts may be added up, in f32. */
static size_t add_depth(wf_nest *nest, int64_t extent)
{
    size_t loop = wf_add_reduction(nest, extent);
    if (loop != WF_NO_LOOP && wf_as(wf_element_type(wf_result(nest->op, 0)->type), WF_FLOAT_TYPE) &&
        wf_scalar_bytes(wf_element_type(wf_result(nest->op, 0)->type)) <= 4 &&
        !wf_attr(nest->op, "activation"))
        nest->loops[loop].granule = 1;
    return loop;
}

/* One with a vector for an operand is not cut. */
bool wf_tt_matmul_loops(wf_nest *nest)
{
    size_t rank = nest->rank, depth = WF_NO_LOOP;
    if (nest->input_count < 2 || nest->input_count > 3)
        return false;
    if (nest->inputs[0].shape.count < 2 || nest->inputs[1].shape.count < 2) {
        for (size_t loop = 0; loop < rank; loop++)
            nest->loops[loop].granule = 0;
        return true;
    }
    for (size_t side = 0; side < 2; side++) {
        size_t own = nest->inputs[side].shape.count;
        bool is_transposed = wf_is_set(wf_attr(nest->op, side ? "transpose_b" : "transpose_a"));
        size_t summed = own - 1 - (side != is_transposed), kept = own - 1 - (side == is_transposed);
        depth = side ? depth : add_depth(nest, nest->inputs[0].shape.items[summed]);
        if (own > rank || !wf_follow(nest, side, summed, depth) ||
            !wf_follow_or_repeat(nest, side, kept, rank - 2 + side))
            return false;
        for (size_t dim = 0; dim + 2 < own; dim++)
            if (!wf_follow_or_repeat(nest, side, dim, rank - own + dim))
                return false;
    }
    if (nest->input_count == 3)
        nest->inputs[2].use = WF_IS_ADDEND;
    return nest->input_count == 2 || wf_follow_result(nest, 2);
}

/* The result has the batch dims, then the other dims of each side that are not summed over. */
bool wf_tt_dot_general_loops(wf_nest *nest)
{
    static const char *const batch_keys[] = {"batch_dims_lhs", "batch_dims_rhs"};
    static const char *const summed_keys[] = {"contract_dims_lhs", "contract_dims_rhs"};
    size_t batches = wf_op_ints(nest->op, batch_keys[0]).count, next = batches;
    for (size_t side = 0; side < 2; side++) {
        wf_indexing *in = &nest->inputs[side];
        wf_ints batch = wf_op_ints(nest->op, batch_keys[side]),
                summed = wf_op_ints(nest->op, summed_keys[side]);
        bool fits =
            batch.count == batches && (!side || nest->rank + summed.count == nest->loop_count);
        for (size_t i = 0; fits && i < batches; i++)
            fits = i < nest->rank && wf_follow(nest, side, (size_t)batch.items[i], i);
        for (size_t i = 0; fits && i < summed.count; i++) {
            size_t dim = (size_t)summed.items[i];
            fits = dim < in->shape.count &&
                   wf_follow(nest, side, dim,
                             side ? nest->rank + i : add_depth(nest, in->shape.items[dim]));
        }
        for (size_t dim = 0; fits && dim < in->shape.count; dim++)
            if (in->axes[dim].loop == WF_NO_LOOP)
                fits = next < nest->rank && wf_follow(nest, side, dim, next++);
        if (!fits)
            return false;
    }
    return next == nest->rank;
}

/* Each row of queries meets all the keys of its head. A mask must have a row for each. */
bool wf_tt_attention_loops(wf_nest *nest)
{
    enum {
        BATCH,
        HEAD,
        ROW,
        COLUMN,
        RANK
    };
    if (nest->rank != RANK || nest->input_count < 3 || !follow_other_dims(nest, 1 << COLUMN))
        return false;
    const wf_term *is_causal = wf_attr(nest->op, "is_causal");
    if (!is_causal || wf_is_set(is_causal) || wf_attr(nest->op, "sliding_window_size"))
        nest->loops[ROW].granule = 0;
    for (size_t i = 1; i < nest->input_count; i++) {
        if (!wf_has_rank(nest, i, RANK) || !wf_follow_or_repeat(nest, i, BATCH, BATCH) ||
            nest->loops[HEAD].extent % nest->inputs[i].shape.items[HEAD])
            return false;
        int64_t group = nest->loops[HEAD].extent / nest->inputs[i].shape.items[HEAD];
        if (group < nest->loops[HEAD].extent) {
            nest->inputs[i].axes[HEAD] = (wf_axis){HEAD, WF_NO_LOOP, 1, group, 0, 0, 0};
            nest->loops[HEAD].granule *= group / wf_gcd(group, nest->loops[HEAD].granule);
        }
        if (i > 2 && !wf_follow_or_repeat(nest, i, ROW, ROW))
            return false;
    }
    return true;
}

/* ---- Windows ---- */

/* Which dim is which. */
typedef struct image {
    size_t sides[2], batch, channel;
} image;

/* One that TTNN has flattened to rows of pixels has no such dims. */
static bool read_image(const wf_nest *nest, image *dims)
{
    const weft_op *op = nest->op;
    *dims = (image){{named_dim(op, "height_dim", 1, 4), named_dim(op, "width_dim", 2, 4)},
                    named_dim(op, "batch_dim", 0, 4),
                    named_dim(op, "channel_dim", 3, 4)};
    unsigned seen =
        1U << dims->sides[0] | 1U << dims->sides[1] | 1U << dims->batch | 1U << dims->channel;
    return nest->rank == 4 && wf_has_rank(nest, 0, 4) && seen == 0xF &&
           !wf_attr(op, "flattened_compat_info") && !wf_attr(op, "input_height");
}

static bool keep_whole(wf_nest *nest)
{
    for (size_t loop = 0; loop < nest->rank; loop++)
        nest->loops[loop].granule = 0;
    return true;
}

/* Of an attribute that is one number for all sides, one for each of height and width, or top,
 * left, bottom and right. */
static int64_t side_of(const weft_op *op, const char *key, size_t side, int64_t fallback)
{
    wf_ints sides = wf_op_ints(op, key);
    return sides.count ? sides.items[side % sides.count] : wf_int_or(wf_attr(op, key), fallback);
}

/* With ceil_mode the last window may pass the padding, which a piece cannot say. */
static bool slide(wf_nest *nest, const image *dims, size_t side, int64_t taps)
{
    const weft_op *op = nest->op;
    wf_window window = {taps,
                        side_of(op, "stride", side, 1),
                        side_of(op, "dilation", side, 1),
                        {side_of(op, "padding", side, 0), side_of(op, "padding", side + 2, 0)}};
    if (!wf_is_set(wf_attr(op, "ceil_mode")))
        return wf_slide_window(nest, dims->sides[side], window) != WF_NO_LOOP;
    nest->loops[dims->sides[side]].granule = 0;
    return true;
}

void wf_tt_window_piece(const wf_piece *piece)
{
    image dims;
    int64_t sides[4];
    bool is_changed = false;
    for (size_t i = 0; read_image(piece->nest, &dims) && i < WF_COUNT_OF(sides); i++) {
        size_t dim = dims.sides[i % 2];
        sides[i] = side_of(piece->op, "padding", i, 0);
        if (!wf_is_cut(piece, dim))
            continue;
        wf_interval padding = wf_padding_of_piece(piece, 0, dim);
        sides[i] = i < 2 ? padding.begin : padding.end;
        is_changed = true;
    }
    if (is_changed)
        wf_set_property(piece->op, "padding",
                        wf_dense_array_attr(wf_module_of(piece->op), "i32", (wf_ints){sides, 4}));
}

/* The filter is OIHW, and the bias has one element for each channel. Groups are not cut. */
bool wf_tt_conv_loops(wf_nest *nest)
{
    image dims;
    if (!read_image(nest, &dims))
        return keep_whole(nest);
    if (!wf_has_rank(nest, 1, 4) || nest->input_count > 3)
        return false;
    const int64_t *filter = nest->inputs[1].shape.items;
    int64_t groups = wf_int_or(wf_attr(nest->op, "groups"), 1);
    if (groups != 1)
        nest->loops[dims.channel].granule = 0;
    bool has_bias = nest->input_count < 3;
    for (size_t dim = 0; !has_bias && dim < nest->inputs[2].shape.count; dim++)
        has_bias = wf_follow(nest, 2, dim, dims.channel);
    return has_bias && wf_mul(filter[1], groups) == nest->inputs[0].shape.items[dims.channel] &&
           wf_follow(nest, 0, dims.batch, dims.batch) && wf_follow(nest, 1, 0, dims.channel) &&
           slide(nest, &dims, 0, filter[2]) && slide(nest, &dims, 1, filter[3]);
}

bool wf_tt_pool_loops(wf_nest *nest)
{
    image dims;
    if (!read_image(nest, &dims) || nest->op->result_count > 1)
        return keep_whole(nest);
    return wf_follow(nest, 0, dims.batch, dims.batch) &&
           wf_follow(nest, 0, dims.channel, dims.channel) &&
           slide(nest, &dims, 0, side_of(nest->op, "kernel", 0, 0)) &&
           slide(nest, &dims, 1, side_of(nest->op, "kernel", 1, 0));
}

bool wf_tt_upsample_loops(wf_nest *nest)
{
    image dims;
    if (!read_image(nest, &dims))
        return false;
    bool is_nearest = wf_str_is(wf_string_value(wf_attr(nest->op, "mode")), "nearest");
    for (size_t side = 0; side < 2; side++) {
        size_t dim = dims.sides[side];
        int64_t from = nest->inputs[0].shape.items[dim], factor = nest->loops[dim].extent / from;
        bool repeats = from * factor == nest->loops[dim].extent && (is_nearest || factor == 1);
        nest->loops[dim].granule = repeats ? factor : 0;
        if (repeats)
            nest->inputs[0].axes[dim] = (wf_axis){dim, WF_NO_LOOP, 1, factor, 0, 0, 0};
    }
    return wf_follow(nest, 0, dims.batch, dims.batch) &&
           wf_follow(nest, 0, dims.channel, dims.channel);
}

/* ---- Work ---- */

wf_op_dims wf_tt_matmul_dims(const weft_op *op)
{
    static const int64_t last_two[] = {-1, -2};
    wf_op_dims dims = {0};
    if (!wf_int_list(wf_attr(op, "contract_dims_lhs"), &dims.contracted))
        dims.contracted = (wf_ints){&last_two[wf_is_set(wf_attr(op, "transpose_a"))], 1};
    return dims;
}

static wf_op_dims taps_for_each(const weft_op *op, int64_t channels)
{
    wf_ints filter = wf_operand_shape(op, 1);
    return (wf_op_dims){
        .taps = wf_ceil_div(wf_product(filter.items, filter.count), wf_max(channels, 1))};
}

/* ttir.convolution names its filter's dims, as in "kernel_output_feature = 3". */
static int64_t filter_channels(const weft_op *op)
{
    wf_ints filter = wf_operand_shape(op, 1);
    const wf_term *layout = wf_resolve(wf_attr(op, "convolution_layout"));
    wf_str rest = layout ? wf_text_of(layout) : WF_STR("");
    rest = wf_str_slice(rest, wf_str_find(rest, "kernel_output_feature"), rest.length);
    wf_str_split(&rest, '=');
    int64_t dim = 0;
    if (rest.length && !wf_parse_int(wf_str_trim(wf_str_split(&rest, ',')), &dim))
        dim = 0;
    return dim_within(dim, filter.count) < filter.count
               ? filter.items[dim_within(dim, filter.count)]
               : 1;
}

/* TTNN flattens its filters, and names the number of channels. */
wf_op_dims wf_tt_conv_dims(const weft_op *op)
{
    return taps_for_each(op, wf_int_or(wf_attr(op, "out_channels"), filter_channels(op)));
}

wf_op_dims wf_tt_transposed_conv_dims(const weft_op *op)
{
    return taps_for_each(op, wf_int_or(wf_attr(op, "in_channels"), filter_channels(op)));
}

wf_op_dims wf_tt_pool_dims(const weft_op *op)
{
    const char *key = wf_attr(op, "kernel") ? "kernel" : "kernel_size";
    wf_ints sides = wf_op_ints(op, key);
    int64_t side = wf_int_or(wf_attr(op, key), 1);
    return (wf_op_dims){.taps = sides.count ? wf_product(sides.items, sides.count)
                                            : wf_mul(side, side)};
}
