/* TOSA's ops on tensors. As on an Ethos-U, a kernel has one op, and only a rescale, a clamp, a
 * table, a cast or a move goes along with it. Images are NHWC. weft does not verify TOSA, so each
 * rule gives up on attributes that it does not expect. */
#include "dialect/tosa.h"

#include "dialect/dialects.h"
#include "dialect/formats.h"
#include "dialect/tensor_access.h"
#include "dialect/tensor_build.h"
#include "ir/attr.h"
#include "ir/type.h"

enum {
    BATCH,
    HEIGHT,
    WIDTH,
    CHANNEL,
    IMAGE_RANK
};

wf_ints wf_tosa_shape(const weft_op *op, size_t operand, int64_t storage[WF_LONGEST_TOSA_SHAPE])
{
    const weft_op *source =
        operand < op->operand_count ? wf_value_op(wf_operand(op, operand)) : NULL;
    const wf_op_row *row = source ? source->name->descriptor->row : NULL;
    const wf_term *data = row ? wf_literal_data(row, source) : NULL;
    int64_t count = data ? wf_element_count(wf_child(data, 0)) : 0;
    if (count <= 0 || count > WF_LONGEST_TOSA_SHAPE)
        return WF_NO_INTS;
    wf_str rest = wf_text_of(data);
    wf_str_split(&rest, wf_is_splat(data) ? '<' : '[');
    rest = wf_str_split(&rest, wf_is_splat(data) ? '>' : ']');
    for (int64_t i = 0; i < count; i++)
        if (!wf_parse_int(wf_str_trim(wf_is_splat(data) ? rest : wf_str_split(&rest, ',')),
                          &storage[i]))
            return WF_NO_INTS;
    return (wf_ints){storage, (size_t)count};
}

static void set_shape(weft_op *op, size_t operand, wf_ints values)
{
    wf_use_set(wf_use_at(op, operand), wf_build_tosa_shape(wf_before(op), values, op));
}

static bool follow(wf_axis *axis, size_t dim)
{
    *axis = wf_same_axis(dim);
    return true;
}

/* ---- Moves ---- */

static bool splat_access(const weft_op *op, size_t dim, size_t operand, wf_axis *axis)
{
    (void)dim, (void)operand, (void)axis;
    const wf_term *data = wf_as(wf_attr(op, "values"), WF_ELEMENTS);
    return data && wf_is_splat(data);
}

static void splat_piece(weft_op *piece, const weft_op *whole, size_t dim, wf_interval part)
{
    (void)whole, (void)dim, (void)part;
    wf_retype_splat(piece, "values");
}

/* The other operands are tables or settings. */
static bool first_operand_access(const weft_op *op, size_t dim, size_t operand, wf_axis *axis)
{
    return operand || wf_pointwise_access(op, dim, 0, axis);
}

static void reshape_piece(weft_op *piece, const weft_op *whole, size_t dim, wf_interval part)
{
    (void)whole, (void)dim, (void)part;
    if (piece->operand_count > 1)
        set_shape(piece, 1, wf_result_shape(piece));
    else if (wf_attr(piece, "new_shape"))
        wf_set_attr(piece, "new_shape",
                    wf_dense_array_attr(wf_module_of(piece), "i64", wf_result_shape(piece)));
}

static bool transpose_access(const weft_op *op, size_t dim, size_t operand, wf_axis *axis)
{
    return !operand && wf_permuted_access(wf_op_ints(op, "perms"), dim, axis);
}

/* For a concat, a reverse or a reduction that keeps its dim. */
static bool other_dims_access(const weft_op *op, size_t dim, size_t operand, wf_axis *axis)
{
    (void)operand;
    int64_t along = wf_int_or(wf_attr(op, "axis"), -1);
    return along >= 0 && along != (int64_t)dim && follow(axis, dim);
}

static bool argmax_access(const weft_op *op, size_t dim, size_t operand, wf_axis *axis)
{
    (void)operand;
    int64_t along = wf_int_or(wf_attr(op, "axis"), -1);
    return along >= 0 && follow(axis, dim + (along <= (int64_t)dim));
}

static bool slice_access(const weft_op *op, size_t dim, size_t operand, wf_axis *axis)
{
    int64_t storage[WF_LONGEST_TOSA_SHAPE];
    wf_ints starts = wf_tosa_shape(op, 1, storage);
    if (!operand && dim < starts.count)
        *axis = wf_window_axis(dim, 1, 1, 1, wf_mul(starts.items[dim], -1));
    return op->operand_count == 3 && dim < starts.count && starts.items[dim] >= 0;
}

static void slice_piece(weft_op *piece, const weft_op *whole, size_t dim, wf_interval part)
{
    (void)part;
    int64_t storage[WF_LONGEST_TOSA_SHAPE];
    wf_ints starts = wf_tosa_shape(whole, 1, storage);
    storage[dim] = 0;
    set_shape(piece, 1, starts);
    set_shape(piece, 2, wf_result_shape(piece));
}

static bool pad_access(const weft_op *op, size_t dim, size_t operand, wf_axis *axis)
{
    int64_t storage[WF_LONGEST_TOSA_SHAPE];
    wf_ints padding = wf_tosa_shape(op, 1, storage);
    if (padding.count != 2 * wf_result_shape(op).count)
        return false;
    if (!operand)
        *axis = wf_window_axis(dim, 1, 1, 1, padding.items[2 * dim]);
    return padding.items[2 * dim] >= 0 && padding.items[2 * dim + 1] >= 0;
}

static void pad_piece(weft_op *piece, const weft_op *whole, size_t dim, wf_interval part)
{
    int64_t storage[WF_LONGEST_TOSA_SHAPE];
    wf_ints all = wf_tosa_shape(whole, 1, storage);
    wf_axis axis = wf_same_axis(dim);
    pad_access(whole, dim, 0, &axis);
    wf_interval padding = wf_padding_of_part(whole, &axis, part);
    storage[2 * dim] = padding.begin;
    storage[2 * dim + 1] = padding.end;
    set_shape(piece, 1, all);
}

/* Output y lies at (y * scale_d + offset) / scale_n of the input, between two of its rows. */
static bool resize_access(const weft_op *op, size_t dim, size_t operand, wf_axis *axis)
{
    int64_t scale[WF_LONGEST_TOSA_SHAPE], offset[WF_LONGEST_TOSA_SHAPE];
    if (wf_result_shape(op).count != IMAGE_RANK || wf_tosa_shape(op, 1, scale).count != 4 ||
        wf_tosa_shape(op, 2, offset).count != 2 ||
        wf_tosa_shape(op, 3, (int64_t[WF_LONGEST_TOSA_SHAPE]){0}).count != 2)
        return false;
    if (operand || dim == BATCH || dim == CHANNEL)
        return operand || follow(axis, dim);
    int64_t up = scale[2 * (dim - HEIGHT)], down = scale[2 * (dim - HEIGHT) + 1];
    *axis =
        (wf_axis){dim, down, up, offset[dim - HEIGHT], wf_add(up, wf_add(wf_mul(down, -1), 1)), 1};
    return true;
}

static void resize_piece(weft_op *piece, const weft_op *whole, size_t dim, wf_interval part)
{
    int64_t offset[WF_LONGEST_TOSA_SHAPE], border[WF_LONGEST_TOSA_SHAPE];
    wf_axis axis = wf_same_axis(dim);
    if (dim == BATCH || dim == CHANNEL || !resize_access(whole, dim, 0, &axis))
        return;
    wf_ints offsets = wf_tosa_shape(whole, 2, offset), borders = wf_tosa_shape(whole, 3, border);
    int64_t first_row = wf_max(wf_axis_reach(&axis, part).begin, 0);
    int64_t start = part.begin * axis.step + axis.offset - first_row * axis.divisor;
    offset[dim - HEIGHT] = start;
    border[dim - HEIGHT] = start + (part.end - part.begin - 1) * axis.step -
                           (wf_operand_shape(piece, 0).items[dim] - 1) * axis.divisor;
    set_shape(piece, 2, offsets);
    set_shape(piece, 3, borders);
}

/* ---- Windows ---- */

/* `taps` holds the window's height and width. */
static bool window_access(const weft_op *op, size_t dim, const int64_t *taps, wf_axis *axis)
{
    wf_ints pad = wf_op_ints(op, "pad"), stride = wf_op_ints(op, "stride"),
            dilation = wf_op_ints(op, "dilation");
    if (wf_result_shape(op).count != IMAGE_RANK || pad.count != 4 || stride.count != 2)
        return false;
    if (dim == BATCH || dim == CHANNEL)
        return follow(axis, dim);
    size_t side = dim - HEIGHT;
    *axis = wf_window_axis(dim, taps[side], stride.items[side],
                           dilation.count == 2 ? dilation.items[side] : 1, pad.items[2 * side]);
    return taps[side] > 0 && pad.items[2 * side] >= 0;
}

static void window_piece(weft_op *piece, const weft_op *whole, size_t dim, wf_interval part)
{
    wf_axis axis = wf_same_axis(dim);
    if (dim == BATCH || dim == CHANNEL ||
        !whole->name->descriptor->row->access(whole, dim, 0, &axis))
        return;
    int64_t pad[4];
    memcpy(pad, wf_op_ints(whole, "pad").items, sizeof pad);
    wf_interval padding = wf_padding_of_part(whole, &axis, part);
    pad[2 * (dim - HEIGHT)] = padding.begin;
    pad[2 * (dim - HEIGHT) + 1] = padding.end;
    wf_set_attr(piece, "pad", wf_dense_array_attr(wf_module_of(piece), "i64", (wf_ints){pad, 4}));
}

static bool pool_access(const weft_op *op, size_t dim, size_t operand, wf_axis *axis)
{
    wf_ints kernel = wf_op_ints(op, "kernel");
    return kernel.count == 2 && (operand || window_access(op, dim, kernel.items, axis));
}

/* The operands are the image, an OHWI filter, the bias and two zero points. */
static bool conv_access(const weft_op *op, size_t dim, size_t operand, wf_axis *axis)
{
    wf_ints filter = wf_operand_shape(op, 1);
    if (filter.count != IMAGE_RANK)
        return false;
    if (dim != CHANNEL)
        return operand || window_access(op, dim, filter.items + 1, axis);
    return !operand ||
           (operand == 1 ? follow(axis, 0) : wf_pointwise_access(op, dim, operand, axis));
}

/* The filter is HWCM, and each channel of the image gives M of the result. */
static bool depthwise_access(const weft_op *op, size_t dim, size_t operand, wf_axis *axis)
{
    wf_ints filter = wf_operand_shape(op, 1);
    if (filter.count != IMAGE_RANK)
        return false;
    if (dim != CHANNEL)
        return operand || window_access(op, dim, filter.items, axis);
    if (operand > 1)
        return wf_pointwise_access(op, dim, operand, axis);
    follow(axis, operand ? 2 : CHANNEL);
    axis->divisor = axis->granule = filter.items[3];
    return true;
}

static bool matmul_access(const weft_op *op, size_t dim, size_t operand, wf_axis *axis)
{
    return wf_result_shape(op).count == 3 &&
           (operand > 1 || (dim && dim != operand + 1) || follow(axis, dim));
}

/* ---- Work ---- */

static wf_op_dims filter_dims(const weft_op *op, size_t first, size_t end)
{
    wf_ints filter = wf_operand_shape(op, 1);
    end = end < filter.count ? end : filter.count;
    return (wf_op_dims){.taps = first < end ? wf_product(filter.items + first, end - first) : 1};
}

static wf_op_dims conv_dims(const weft_op *op)
{
    return filter_dims(op, 1, WF_MAX_RANK);
}

static wf_op_dims depthwise_dims(const weft_op *op)
{
    return filter_dims(op, 0, 2);
}

static wf_op_dims transposed_conv_dims(const weft_op *op)
{
    return filter_dims(op, 0, 3);
}

static wf_op_dims pool_dims(const weft_op *op)
{
    wf_ints kernel = wf_op_ints(op, "kernel");
    return (wf_op_dims){.taps = wf_product(kernel.items, kernel.count)};
}

static wf_op_dims matmul_dims(const weft_op *op)
{
    static const int64_t last = -1;
    (void)op;
    return (wf_op_dims){.contracted = {&last, 1}};
}

#define OP(...) \
    .format = WF_TOSA_FORMAT, WF_ROW(__VA_ARGS__, .needs_body = true, .builders = &wf_tosa_builders)
#define POINTWISE(passes) WF_POINTWISE_ROW(WF_VARIES, passes), .access = wf_pointwise_access
#define SETTINGS(first) .immediate = WF_OPERANDS_FROM(first)
#define MOVE WF_MOVE_ROW(WF_VARIES)
#define WINDOW(rule, sizes) .access = (rule), .piece = window_piece, .dims = (sizes)

static const wf_descriptor ops[] = {
    /* It has only the generic form. */
    {"const", WF_ROW(WF_LITERAL_ROW("values"), .access = splat_access, .piece = splat_piece,
                     .needs_body = true, .builders = &wf_tosa_builders)},
    {"const_shape", OP(WF_LITERAL_ROW("values"), .access = splat_access, .piece = splat_piece)},
    {"cast clamp", OP(POINTWISE(1))},
    {"rescale", OP(POINTWISE(1), SETTINGS(1))},
    {"table", OP(WF_POINTWISE_ROW(WF_VARIES, 1), .access = first_operand_access, SETTINGS(1))},
    {"abs arithmetic_right_shift bitwise_and bitwise_not bitwise_or bitwise_xor ceil clz equal "
     "floor greater greater_equal logical_and logical_left_shift logical_not logical_or "
     "logical_right_shift logical_xor maximum minimum select",
     OP(POINTWISE(1), .leads = true)},
    {"add sub", OP(POINTWISE(1), .rate = WF_RATE_ADD, .leads = true)},
    {"mul", OP(POINTWISE(1), .rate = WF_RATE_MULTIPLY, SETTINGS(2), .leads = true)},
    {"negate", OP(POINTWISE(1), SETTINGS(1), .leads = true)},
    {"cos erf exp intdiv log pow reciprocal rsqrt sigmoid sin tanh",
     OP(POINTWISE(1), .rate = WF_RATE_FUNCTION, .leads = true)},

    {"conv2d", OP(WF_MATRIX_ROW(CONVOLUTION, WF_VARIES), .row_major = WF_OPERAND(1), SETTINGS(3),
                  WINDOW(conv_access, conv_dims))},
    {"depthwise_conv2d", OP(WF_MATRIX_ROW(CONVOLUTION, WF_VARIES), .row_major = WF_OPERAND(1),
                            SETTINGS(3), WINDOW(depthwise_access, depthwise_dims))},
    {"conv3d", OP(WF_MATRIX_ROW(CONVOLUTION, WF_VARIES), .row_major = WF_OPERAND(1), SETTINGS(3),
                  .dims = conv_dims)},
    {"transpose_conv2d", OP(WF_MATRIX_ROW(TRANSPOSED_CONVOLUTION, WF_VARIES),
                            .row_major = WF_OPERAND(1), SETTINGS(3), .dims = transposed_conv_dims)},
    {"avg_pool2d max_pool2d",
     OP(WF_VECTOR_ROW(POOLING, WF_VARIES, 1), SETTINGS(1), WINDOW(pool_access, pool_dims))},
    {"matmul", OP(WF_MATRIX_ROW(MATMUL, WF_VARIES), SETTINGS(2), .dims = matmul_dims,
                  .access = matmul_access)},
    {"reduce_sum",
     OP(WF_VECTOR_ROW(REDUCTION, WF_VARIES, 1), .chains = true, .access = other_dims_access)},
    {"reduce_all reduce_any reduce_max reduce_min reduce_product",
     OP(WF_VECTOR_ROW(REDUCTION, WF_VARIES, 1), .access = other_dims_access)},
    {"argmax", OP(WF_VECTOR_ROW(REDUCTION, WF_VARIES, 1), .access = argmax_access)},
    {"fft2d rfft2d", OP(WF_VECTOR_ROW(REDUCTION, WF_VARIES, 16))},

    {"reshape identity",
     OP(WF_RESHAPE_ROW(WF_VARIES), .access = wf_reshape_access, .piece = reshape_piece)},
    {"concat", OP(MOVE, .access = other_dims_access)},
    {"slice", OP(MOVE, .partial = WF_OPERAND(0), .access = slice_access, .piece = slice_piece)},
    {"pad", OP(MOVE, SETTINGS(1), .access = pad_access, .piece = pad_piece)},
    {"transpose", OP(MOVE, .rate = WF_RATE_SHUFFLE, .leads = true, .access = transpose_access)},
    {"reverse", OP(MOVE, .leads = true, .access = other_dims_access)},
    {"tile", OP(MOVE, .leads = true)},
    {"resize", OP(WF_COPYING_ROW(WF_VARIES), .access = resize_access, .piece = resize_piece,
                  .is_cut_last = true)},
    {"gather", OP(WF_COPYING_ROW(WF_VARIES), .partial = WF_OPERAND(0))},
    {"scatter", OP(WF_COPYING_ROW(WF_VARIES))},
    {"apply_scale", .effect = WF_EFFECT_SCALAR, .format = WF_TOSA_FORMAT},
};

const wf_dialect wf_dialect_tosa = {"tosa", WF_OPS(ops)};
