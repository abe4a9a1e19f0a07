/* weft does not verify TTIR, so each rule gives up on attributes that it does not expect. */
#include "dialect/tt_access.h"

#include "dialect/tensor_access.h"
#include "dialect/tensor_build.h"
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

static bool lists_dim(wf_ints dims, size_t dim, size_t rank)
{
    WF_EACH (const int64_t, listed, dims)
        if (dim_within(*listed, rank) == dim)
            return true;
    return false;
}

static bool follow(wf_axis *axis, size_t dim)
{
    *axis = wf_same_axis(dim);
    return true;
}

/* The list with one item changed, in the form that it had. */
static void set_item(weft_op *op, const char *key, size_t index, int64_t value)
{
    int64_t items[2 * WF_MAX_RANK];
    wf_ints list = wf_op_ints(op, key);
    if (index >= list.count || list.count > WF_COUNT_OF(items))
        return;
    memcpy(items, list.items, list.count * sizeof *items);
    items[index] = value;
    list.items = items;
    const wf_term *dense = wf_as(wf_attr(op, key), WF_DENSE_ARRAY);
    if (dense)
        wf_set_attr(op, key,
                    wf_dense_array_attr(wf_module_of(op),
                                        wf_str_is(wf_text_of(wf_resolve(wf_child(dense, 0))), "i32")
                                            ? "i32"
                                            : "i64",
                                        list));
    else if (list.count <= WF_MAX_RANK)
        wf_set_attr(op, key, wf_i32_array_attr(wf_module_of(op), list));
}

/* ---- Moves ---- */

void wf_tt_shaped_piece(weft_op *piece, const weft_op *whole, size_t dim, wf_interval part)
{
    set_item(piece, "shape", dim, part.end - part.begin);
    if (wf_as(wf_attr(whole, "value"), WF_ELEMENTS))
        wf_retype_splat(piece, "value");
}

bool wf_tt_fill_access(const weft_op *op, size_t dim, size_t operand, wf_axis *axis)
{
    (void)operand, (void)axis;
    const wf_term *data = wf_as(wf_attr(op, "value"), WF_ELEMENTS);
    return (!data || wf_is_splat(data)) &&
           (int64_t)dim != wf_int_or(wf_attr(op, "arange_dimension"), -1);
}

void wf_tt_broadcast_piece(weft_op *piece, const weft_op *whole, size_t dim, wf_interval part)
{
    wf_axis axis = wf_same_axis(WF_NO_DIM);
    if (wf_pointwise_access(whole, dim, 0, &axis) && axis.dim == WF_NO_DIM)
        set_item(piece, "broadcast_dimensions", dim, part.end - part.begin);
}

bool wf_tt_permute_access(const weft_op *op, size_t dim, size_t operand, wf_axis *axis)
{
    (void)operand;
    if (wf_attr(op, "permutation"))
        return wf_permuted_access(wf_op_ints(op, "permutation"), dim, axis);
    size_t rank = wf_result_shape(op).count;
    size_t one = named_dim(op, "dim0", WF_UNKNOWN, rank),
           other = named_dim(op, "dim1", WF_UNKNOWN, rank);
    return one < rank && other < rank &&
           follow(axis, dim == one     ? other
                        : dim == other ? one
                                       : dim);
}

static bool strided_access(size_t dim, int64_t begin, int64_t step, wf_axis *axis)
{
    *axis = wf_window_axis(dim, 1, step, 1, wf_mul(begin, -1));
    return begin >= 0 && step > 0;
}

bool wf_tt_slice_access(const weft_op *op, size_t dim, size_t operand, wf_axis *axis)
{
    (void)operand;
    wf_ints begins = wf_op_ints(op, "begins"), steps = wf_op_ints(op, "step");
    return dim < begins.count && dim < steps.count && dim < wf_op_ints(op, "ends").count &&
           strided_access(dim, begins.items[dim], steps.items[dim], axis);
}

void wf_tt_slice_piece(weft_op *piece, const weft_op *whole, size_t dim, wf_interval part)
{
    (void)whole, (void)part;
    set_item(piece, "begins", dim, 0);
    set_item(piece, "ends", dim, wf_operand_shape(piece, 0).items[dim]);
}

bool wf_tt_index_access(const weft_op *op, size_t dim, size_t operand, wf_axis *axis)
{
    (void)operand;
    size_t rank = wf_result_shape(op).count, indexed = named_dim(op, "dim", WF_UNKNOWN, rank);
    if (dim != indexed)
        return indexed < rank && follow(axis, dim);
    return strided_access(dim, wf_int_or(wf_attr(op, "begin"), -1),
                          wf_int_or(wf_attr(op, "step"), 0), axis);
}

void wf_tt_index_piece(weft_op *piece, const weft_op *whole, size_t dim, wf_interval part)
{
    (void)part;
    if (dim != named_dim(whole, "dim", WF_UNKNOWN, wf_result_shape(whole).count))
        return;
    wf_set_attr(piece, "begin", wf_typed_int_attr(wf_module_of(piece), 0, "i32"));
    wf_set_attr(
        piece, "end",
        wf_typed_int_attr(wf_module_of(piece), wf_operand_shape(piece, 0).items[dim], "i32"));
}

bool wf_tt_concat_access(const weft_op *op, size_t dim, size_t operand, wf_axis *axis)
{
    (void)operand;
    size_t rank = wf_result_shape(op).count, joined = named_dim(op, "dim", WF_UNKNOWN, rank);
    return joined < rank && dim != joined && follow(axis, dim);
}

bool wf_tt_pad_access(const weft_op *op, size_t dim, size_t operand, wf_axis *axis)
{
    (void)operand;
    wf_ints padding = wf_op_ints(op, "padding");
    if (padding.count != 2 * wf_result_shape(op).count)
        return false;
    *axis = wf_window_axis(dim, 1, 1, 1, padding.items[2 * dim]);
    return padding.items[2 * dim] >= 0 && padding.items[2 * dim + 1] >= 0;
}

void wf_tt_pad_piece(weft_op *piece, const weft_op *whole, size_t dim, wf_interval part)
{
    wf_axis axis = wf_same_axis(dim);
    wf_tt_pad_access(whole, dim, 0, &axis);
    wf_interval padding = wf_padding_of_part(whole, &axis, part);
    set_item(piece, "padding", 2 * dim, padding.begin);
    set_item(piece, "padding", 2 * dim + 1, padding.end);
}

/* The table is read in part whatever the cut, so only the indices are cut. */
bool wf_tt_embedding_access(const weft_op *op, size_t dim, size_t operand, wf_axis *axis)
{
    size_t rank = wf_operand_shape(op, 0).count;
    return dim < rank && rank + 1 == wf_result_shape(op).count && (operand || follow(axis, dim));
}

/* ---- Reductions and norms ---- */

bool wf_tt_reduction_access(const weft_op *op, size_t dim, size_t operand, wf_axis *axis)
{
    (void)operand;
    wf_ints reduced = wf_op_ints(op, "dim_arg");
    size_t rank = wf_operand_shape(op, 0).count, kept = 0;
    bool keeps_dims = rank == wf_result_shape(op).count;
    for (size_t i = 0; reduced.count && i < rank; i++) {
        bool is_reduced = lists_dim(reduced, i, rank);
        if ((keeps_dims || !is_reduced) && kept++ == dim)
            return !is_reduced && follow(axis, i);
    }
    return false;
}

bool wf_tt_softmax_access(const weft_op *op, size_t dim, size_t operand, wf_axis *axis)
{
    (void)operand;
    size_t rank = wf_result_shape(op).count, along = named_dim(op, "dimension", WF_UNKNOWN, rank);
    return along < rank && dim != along && follow(axis, dim);
}

bool wf_tt_norm_access(const weft_op *op, size_t dim, size_t operand, wf_axis *axis)
{
    size_t normalized = wf_op_ints(op, "normalized_shape").count;
    return normalized && dim + normalized < wf_result_shape(op).count &&
           (operand ? wf_operand_shape(op, operand).count <= normalized : follow(axis, dim));
}

bool wf_tt_batch_norm_access(const weft_op *op, size_t dim, size_t operand, wf_axis *axis)
{
    size_t rank = wf_result_shape(op).count;
    if (!operand || wf_operand_shape(op, operand).count == rank)
        return wf_pointwise_access(op, dim, operand, axis);
    size_t channels = named_dim(op, "dimension", WF_UNKNOWN, rank);
    return channels < rank && wf_operand_shape(op, operand).count == 1 &&
           (dim != channels || follow(axis, 0));
}

/* ---- Matmuls ---- */

bool wf_tt_matmul_access(const weft_op *op, size_t dim, size_t operand, wf_axis *axis)
{
    size_t rank = wf_operand_shape(op, operand).count, from_end = wf_result_shape(op).count - dim;
    if (wf_operand_shape(op, 0).count < 2 || wf_operand_shape(op, 1).count < 2)
        return false;
    if (operand > 1 || from_end > 2)
        return wf_pointwise_access(op, dim, operand, axis);
    /* The rows come from the first operand, and the columns from the second. */
    bool is_transposed = wf_is_set(wf_attr(op, operand ? "transpose_b" : "transpose_a"));
    return from_end != 2 - operand ||
           follow(axis, rank - (is_transposed ? 3 - from_end : from_end));
}

/* The result has the batch dims, then the other dims of each side that are not summed over. */
bool wf_tt_dot_general_access(const weft_op *op, size_t dim, size_t operand, wf_axis *axis)
{
    static const char *const batch_keys[] = {"batch_dims_lhs", "batch_dims_rhs"};
    static const char *const summed_keys[] = {"contract_dims_lhs", "contract_dims_rhs"};
    size_t next = wf_op_ints(op, batch_keys[0]).count;
    if (operand > 1 || dim < next)
        return operand <= 1 && wf_permuted_access(wf_op_ints(op, batch_keys[operand]), dim, axis);
    for (size_t side = 0; side < 2; side++) {
        size_t rank = wf_operand_shape(op, side).count;
        wf_ints batch = wf_op_ints(op, batch_keys[side]),
                summed = wf_op_ints(op, summed_keys[side]);
        for (size_t i = 0; i < rank; i++)
            if (!lists_dim(batch, i, rank) && !lists_dim(summed, i, rank) && next++ == dim)
                return side != operand || follow(axis, i);
    }
    return false;
}

wf_op_dims wf_tt_matmul_dims(const weft_op *op)
{
    static const int64_t last_two[] = {-1, -2};
    wf_op_dims dims = {0};
    if (!wf_int_list(wf_attr(op, "contract_dims_lhs"), &dims.contracted))
        dims.contracted = (wf_ints){&last_two[wf_is_set(wf_attr(op, "transpose_a"))], 1};
    return dims;
}

/* ---- Windows ---- */

typedef enum image_dim {
    HEIGHT,
    WIDTH,
    BATCH,
    CHANNEL,
    NO_IMAGE_DIM
} image_dim;

static image_dim image_dim_of(const weft_op *op, size_t dim)
{
    static const struct {
        const char *key;
        int64_t usual;
    } dims[] = {[HEIGHT] = {"height_dim", 1},
                [WIDTH] = {"width_dim", 2},
                [BATCH] = {"batch_dim", 0},
                [CHANNEL] = {"channel_dim", 3}};
    if (wf_result_shape(op).count != 4 || wf_operand_shape(op, 0).count != 4 ||
        wf_attr(op, "flattened_compat_info"))
        return NO_IMAGE_DIM;
    image_dim found = HEIGHT;
    while (found < NO_IMAGE_DIM && named_dim(op, dims[found].key, dims[found].usual, 4) != dim)
        found++;
    return found;
}

/* Of an attribute that is one number for all sides, one for each of height and width, or top,
 * left, bottom and right. */
static int64_t side_of(const weft_op *op, const char *key, size_t side, int64_t fallback)
{
    wf_ints sides = wf_op_ints(op, key);
    return sides.count ? sides.items[side % sides.count] : wf_int_or(wf_attr(op, key), fallback);
}

static bool window_access(const weft_op *op, size_t dim, image_dim side, int64_t taps,
                          wf_axis *axis)
{
    *axis = wf_window_axis(dim, taps, side_of(op, "stride", side, 1),
                           side_of(op, "dilation", side, 1), side_of(op, "padding", side, 0));
    return taps > 0 && axis->offset <= 0 && !wf_is_set(wf_attr(op, "ceil_mode"));
}

static void pad_window(weft_op *piece, const weft_op *whole, size_t dim, wf_interval part,
                       wf_access_fn *access)
{
    image_dim side = image_dim_of(whole, dim);
    wf_axis axis = wf_same_axis(dim);
    if (side > WIDTH || !access(whole, dim, 0, &axis))
        return;
    int64_t sides[4];
    for (size_t i = 0; i < WF_COUNT_OF(sides); i++)
        sides[i] = side_of(whole, "padding", i, 0);
    wf_interval padding = wf_padding_of_part(whole, &axis, part);
    sides[side] = padding.begin;
    sides[side + 2] = padding.end;
    wf_set_property(piece, "padding",
                    wf_dense_array_attr(wf_module_of(piece), "i32", (wf_ints){sides, 4}));
}

/* The filter is OIHW, and the bias has one element for each channel. */
bool wf_tt_conv_access(const weft_op *op, size_t dim, size_t operand, wf_axis *axis)
{
    image_dim along = image_dim_of(op, dim);
    wf_ints filter = wf_operand_shape(op, 1), own = wf_operand_shape(op, operand);
    if (along == NO_IMAGE_DIM || filter.count != 4)
        return false;
    if (along != CHANNEL)
        return operand ||
               (along == BATCH ? follow(axis, dim)
                               : window_access(op, dim, along, filter.items[2 + along], axis));
    for (size_t i = 0; operand && i < own.count && axis->dim == WF_NO_DIM; i++)
        if (own.items[i] == filter.items[0])
            follow(axis, i);
    return wf_int_or(wf_attr(op, "groups"), 1) == 1;
}

void wf_tt_conv_piece(weft_op *piece, const weft_op *whole, size_t dim, wf_interval part)
{
    pad_window(piece, whole, dim, part, wf_tt_conv_access);
}

bool wf_tt_pool_access(const weft_op *op, size_t dim, size_t operand, wf_axis *axis)
{
    (void)operand;
    image_dim along = image_dim_of(op, dim);
    if (along > WIDTH)
        return along != NO_IMAGE_DIM && follow(axis, dim);
    return window_access(op, dim, along, side_of(op, "kernel", along, 0), axis);
}

void wf_tt_pool_piece(weft_op *piece, const weft_op *whole, size_t dim, wf_interval part)
{
    pad_window(piece, whole, dim, part, wf_tt_pool_access);
}

bool wf_tt_upsample_access(const weft_op *op, size_t dim, size_t operand, wf_axis *axis)
{
    (void)operand;
    image_dim along = image_dim_of(op, dim);
    if (along == NO_IMAGE_DIM)
        return false;
    follow(axis, dim);
    int64_t from = wf_operand_shape(op, 0).items[dim], to = wf_result_shape(op).items[dim];
    if (along > WIDTH || from == to)
        return true;
    axis->divisor = axis->granule = from ? to / from : 0;
    return from && to % from == 0 && wf_str_is(wf_string_value(wf_attr(op, "mode")), "nearest");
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
