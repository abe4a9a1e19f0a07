/* Convolutions, pools and reductions. */
#include "import/tflite/ops.h"

#include "dialect/tosa/image.h"

#include <math.h>

/* The first fields of the options of every op with a window. Each pair has the width first. */
enum {
    PADDING,
    STRIDES
};

/* Each pair has the height first. */
typedef struct window {
    int64_t taps[2], strides[2], dilations[2], sizes[2], pads[4];
} window;

static bool has_rank(wf_tfl_writer *w, const wf_tfl_tensor *tensor, size_t rank)
{
    return tensor->shape.count == rank ||
           wf_tfl_fail(w, "it needs %zu dims in %s", rank, wf_tfl_type_of(w, tensor));
}

static void read_pair(wf_tfl_writer *w, size_t field, int64_t fallback, int64_t *pair)
{
    for (size_t i = 0; i < 2; i++) {
        pair[i] = wf_tfl_option(w, field + 1 - i, 4, fallback);
        if (pair[i] < 1 || pair[i] > UINT16_MAX) {
            wf_tfl_fail(w, "it has a stride, a dilation or a window of %lld", (long long)pair[i]);
            pair[i] = 1;
        }
    }
}

/* The padding after the image is below 0 if no window reaches its end. */
static void slide(wf_tfl_writer *w, const int64_t *image, window *win)
{
    bool is_same = wf_tfl_option(w, PADDING, 1, 0) == 0;
    read_pair(w, STRIDES, 0, win->strides);
    for (size_t i = 0; i < 2; i++) {
        int64_t span = (win->taps[i] - 1) * win->dilations[i] + 1, stride = win->strides[i];
        win->sizes[i] = (image[i] + stride - (is_same ? 1 : span)) / stride;
        int64_t padding = (win->sizes[i] - 1) * stride + span - image[i];
        win->pads[2 * i] = wf_max(padding, 0) / 2;
        win->pads[2 * i + 1] = padding - win->pads[2 * i];
    }
}

/* TOSA's windows must reach the very end of the padded image. */
static const wf_tfl_tensor *cropped(wf_tfl_writer *w, const wf_tfl_tensor *image, window *win)
{
    slide(w, image->shape.items + HEIGHT, win);
    for (size_t i = 0; i < 2; i++) {
        int64_t *after = &win->pads[2 * i + 1];
        image = wf_tfl_slice(w, image, HEIGHT + i, 0,
                             image->shape.items[HEIGHT + i] + wf_min(*after, 0));
        *after = wf_max(*after, 0);
    }
    return image;
}

static const char *pair_text(wf_tfl_writer *w, const char *key, const int64_t *items, size_t count)
{
    return wf_format(w->arena, "%s = array<i64: %s>", key, wf_tfl_ints(w, (wf_ints){items, count}));
}

/* ---- Products ---- */

typedef struct product {
    const char *name, *attributes;
    const wf_tfl_tensor *image, *filter, *bias;
    int64_t shape[IMAGE_RANK];
} product;

/* One scale of a FULLY_CONNECTED is multiplied in floats, and all others in doubles. */
static wf_tfl_ratio *channel_ratios(wf_tfl_writer *w, const wf_tfl_tensor *image, int64_t channels,
                                    bool is_dense, size_t *count)
{
    const wf_tfl_tensor *filter = w->op->inputs[1];
    *count = filter->scales.count;
    if (*count != 1 && (int64_t)*count != channels)
        wf_tfl_fail(w, "its weights have %zu scales for %lld channels", *count,
                    (long long)channels);
    wf_tfl_ratio *ratios = WF_NEW_ARRAY(w->arena, wf_tfl_ratio, *count);
    for (size_t i = 0; i < *count && !w->fault; i++) {
        float scale = wf_flat_float(w->file, filter->scales.first + 4 * i);
        double both =
            is_dense && *count == 1 ? (double)(image->scale * scale) : (double)image->scale * scale;
        if (scale >= 0 && isfinite(both))
            ratios[i] = wf_tfl_ratio_of(both / w->op->outputs[0]->scale);
        else
            wf_tfl_fail(w, "a scale of its weights is no number, or below 0");
    }
    return ratios;
}

/* For the channels from `first` on, which the product's filter and shape have. */
static const wf_tfl_tensor *write_product(wf_tfl_writer *w, const product *p,
                                          const wf_tfl_ratio *ratios, size_t count, int64_t first)
{
    bool is_float = p->image->type == WF_TFL_F32;
    wf_tfl_type sum_type = is_float ? WF_TFL_F32 : WF_TFL_I32;
    int64_t channels = p->shape[CHANNEL],
            weight_zero = !is_float && strcmp(p->name, "depthwise_conv2d") != 0 && count == 1
                              ? w->op->inputs[1]->zero
                              : 0;
    const wf_tfl_tensor *bias =
        p->bias ? wf_tfl_slice(w, p->bias, 0, first, channels) : wf_tfl_scalar(w, sum_type, 0);
    const wf_tfl_tensor *sums = wf_tfl_tosa(
        w, p->name,
        WF_TFL_TENSORS(p->image, p->filter, bias,
                       wf_tfl_scalar(w, p->image->type, is_float ? 0 : p->image->zero),
                       wf_tfl_scalar(w, p->filter->type, weight_zero)),
        wf_format(w->arena, "acc_type = %s, %s", wf_tfl_element_type(sum_type), p->attributes),
        wf_tfl_like(w, NULL, sum_type, (wf_ints){p->shape, IMAGE_RANK}));
    if (is_float || w->fault)
        return sums;
    return wf_tfl_rescale(w, sums,
                          (wf_tfl_rescaling){count > 1 ? ratios + first : ratios,
                                             count > 1 ? (size_t)channels : 1, .type = WF_TFL_I8,
                                             .output_zero = w->op->outputs[0]->zero});
}

/* Each group of channels is a product of its own. */
static const wf_tfl_tensor *write_groups(wf_tfl_writer *w, product whole, int64_t groups,
                                         size_t bias_input, wf_tfl_bounds bounds, bool is_dense)
{
    const wf_tfl_tensor *bias = bias_input < w->op->input_count ? w->op->inputs[bias_input] : NULL;
    int64_t channels = whole.shape[CHANNEL], depth = whole.image->shape.items[CHANNEL] / groups;
    bool is_float = whole.image->type == WF_TFL_F32;
    if (bias && bias->type != (is_float ? WF_TFL_F32 : WF_TFL_I32))
        wf_tfl_fail(w, "its bias is %s", wf_tfl_type_name(bias->type));
    whole.bias = bias ? wf_tfl_reshape(w, bias, WF_INTS(channels)) : NULL;
    size_t count = 0;
    const wf_tfl_ratio *ratios =
        is_float ? NULL : channel_ratios(w, whole.image, channels, is_dense, &count);
    const wf_tfl_tensor **parts = WF_NEW_ARRAY(w->arena, const wf_tfl_tensor *, (size_t)groups);
    for (int64_t group = 0; group < groups; group++) {
        if (w->fault)
            return whole.image;
        product p = whole;
        p.shape[CHANNEL] = channels / groups;
        p.image = wf_tfl_slice(w, whole.image, CHANNEL, group * depth, depth);
        p.filter = groups > 1 ? wf_tfl_slice(w, whole.filter, 0, group * p.shape[CHANNEL],
                                             p.shape[CHANNEL])
                              : whole.filter;
        parts[group] =
            wf_tfl_clamp(w, write_product(w, &p, ratios, count, group * p.shape[CHANNEL]), bounds);
    }
    return wf_tfl_concat(w, (wf_tfl_tensors){parts, (size_t)groups}, CHANNEL);
}

static const char *window_text(wf_tfl_writer *w, const window *win)
{
    return wf_format(w->arena, "%s, %s, %s", pair_text(w, "dilation", win->dilations, 2),
                     pair_text(w, "pad", win->pads, 4), pair_text(w, "stride", win->strides, 2));
}

/* A depthwise filter is 1HWO here, and HWCM in TOSA. Its options have one more field. */
bool wf_tfl_conv(wf_tfl_writer *w, wf_str name)
{
    bool is_depthwise = wf_str_starts(name, "DEPTHWISE");
    const wf_tfl_tensor *image = w->op->inputs[0], *filter = w->op->inputs[1];
    if (!has_rank(w, image, IMAGE_RANK) || !has_rank(w, filter, IMAGE_RANK))
        return false;
    const int64_t *sizes = filter->shape.items, depth = image->shape.items[CHANNEL],
                  channels = sizes[is_depthwise ? CHANNEL : 0];
    int64_t groups = is_depthwise ? 1 : depth / sizes[CHANNEL];
    if (is_depthwise ? channels % depth != 0 : depth % sizes[CHANNEL] || channels % groups)
        return wf_tfl_fail(w, "its filter does not fit the channels of its input");
    window win = {.taps = {sizes[HEIGHT], sizes[WIDTH]}};
    read_pair(w, 4 + (size_t)is_depthwise, 1, win.dilations);
    image = cropped(w, image, &win);
    if (is_depthwise)
        filter = wf_tfl_reshape(w, filter,
                                WF_INTS(sizes[HEIGHT], sizes[WIDTH], depth, channels / depth));
    product p = {is_depthwise ? "depthwise_conv2d" : "conv2d",
                 window_text(w, &win),
                 image,
                 filter,
                 NULL,
                 {image->shape.items[BATCH], win.sizes[0], win.sizes[1], channels}};
    return wf_tfl_finish(
        w, 0, write_groups(w, p, groups, 2, wf_tfl_activation(w, 3 + (size_t)is_depthwise), false));
}

/* Its padding is that of the convolution that would take its result to its input. */
bool wf_tfl_transpose_conv(wf_tfl_writer *w, wf_str name)
{
    (void)name;
    const wf_tfl_tensor *image = w->op->inputs[2], *filter = w->op->inputs[1];
    product p = {"transpose_conv2d", .image = image, .filter = filter};
    size_t rank;
    if (!has_rank(w, image, IMAGE_RANK) || !has_rank(w, filter, IMAGE_RANK) ||
        !wf_tfl_list(w, 0, p.shape, IMAGE_RANK, &rank))
        return false;
    window win = {{filter->shape.items[HEIGHT], filter->shape.items[WIDTH]}, .dilations = {1, 1}};
    slide(w, p.shape + HEIGHT, &win);
    bool fits = rank == IMAGE_RANK && p.shape[BATCH] == image->shape.items[BATCH] &&
                p.shape[CHANNEL] == filter->shape.items[0] &&
                filter->shape.items[CHANNEL] == image->shape.items[CHANNEL];
    for (size_t i = 0; i < 2; i++) {
        win.pads[2 * i] = -win.pads[2 * i];
        win.pads[2 * i + 1] = p.shape[HEIGHT + i] -
                              (image->shape.items[HEIGHT + i] - 1) * win.strides[i] -
                              win.pads[2 * i] - win.taps[i];
        fits &= win.pads[2 * i] > -win.taps[i] && win.pads[2 * i + 1] > -win.taps[i];
    }
    if (!fits)
        return wf_tfl_fail(w, "the shape of its result does not fit its input and its filter");
    p.attributes = wf_format(w->arena, "%s, %s", pair_text(w, "out_pad", win.pads, 4),
                             pair_text(w, "stride", win.strides, 2));
    return wf_tfl_finish(w, 0, write_groups(w, p, 1, 3, wf_tfl_activation(w, 3), false));
}

/* It is a convolution of one tap over the rows of its input. */
bool wf_tfl_fully_connected(wf_tfl_writer *w, wf_str name)
{
    (void)name;
    const wf_tfl_tensor *input = w->op->inputs[0], *filter = w->op->inputs[1];
    if (!has_rank(w, filter, 2))
        return false;
    if (wf_tfl_option(w, 1, 1, 0))
        return wf_tfl_fail(w, "its weights are shuffled");
    int64_t channels = filter->shape.items[0], depth = filter->shape.items[1],
            rows = wf_max(wf_tfl_count(input) / depth, 1);
    wf_tfl_shape shape =
        wf_tfl_option(w, 2, 1, 0) && input->shape.count ? input->shape : (wf_tfl_shape){{rows}, 2};
    WF_LAST(shape) = channels;
    product p = {"conv2d",
                 window_text(w, &(window){.strides = {1, 1}, .dilations = {1, 1}}),
                 wf_tfl_reshape(w, input, WF_INTS(1, rows, 1, depth)),
                 wf_tfl_reshape(w, filter, WF_INTS(channels, 1, 1, depth)),
                 NULL,
                 {1, rows, 1, channels}};
    return wf_tfl_finish(w, 0,
                         wf_tfl_reshape(w, write_groups(w, p, 1, 2, wf_tfl_activation(w, 0), true),
                                        WF_INTS_OF(shape)));
}

/* ---- Reductions ---- */

/* Over the dims whose bits are set, which keep one element. */
static const wf_tfl_tensor *reduced(wf_tfl_writer *w, const char *op, const wf_tfl_tensor *tensor,
                                    unsigned dims)
{
    for (size_t dim = 0; dim < tensor->shape.count; dim++) {
        wf_tfl_shape shape = tensor->shape;
        shape.items[dim] = 1;
        if (dims >> dim & 1 && tensor->shape.items[dim] > 1)
            tensor = wf_tfl_tosa(w, op, WF_TFL_TENSORS(tensor),
                                 wf_format(w->arena, "axis = %zu : i32", dim),
                                 wf_tfl_like(w, tensor, tensor->type, WF_INTS_OF(shape)));
    }
    return tensor;
}

static const wf_tfl_tensor *summed(wf_tfl_writer *w, const wf_tfl_tensor *tensor, int64_t zero,
                                   unsigned dims)
{
    return reduced(w, "reduce_sum",
                   wf_tfl_rescale(w, tensor,
                                  (wf_tfl_rescaling){&(wf_tfl_ratio){1 << 30, 30}, 1, zero,
                                                     .type = WF_TFL_I32}),
                   dims);
}

/* An average of all of an int8 image is written as sums, which a plan can take row by row. The
 * multiplier is a little over 1 / count, so that a half goes away from 0. */
bool wf_tfl_pool(wf_tfl_writer *w, wf_str name)
{
    const wf_tfl_tensor *image = w->op->inputs[0], *result;
    window win = {.dilations = {1, 1}};
    if (!has_rank(w, image, IMAGE_RANK))
        return false;
    read_pair(w, 3, 0, win.taps);
    image = cropped(w, image, &win);
    bool is_max = wf_str_starts(name, "MAX");
    int64_t count = image->shape.items[HEIGHT] * image->shape.items[WIDTH];
    if (!is_max && image->type == WF_TFL_I8 && win.sizes[0] * win.sizes[1] == 1 && count > 1 &&
        count < 1 << 20) {
        int bits = 0;
        while (INT64_C(1) << bits < count)
            bits++;
        wf_tfl_ratio ratio = {(int32_t)((((INT64_C(1) << 30) + 1) << bits) / count), 30 + bits};
        result =
            wf_tfl_rescale(w, summed(w, image, 0, 1U << HEIGHT | 1U << WIDTH),
                           (wf_tfl_rescaling){&ratio, 1, .type = WF_TFL_I8, .rounds_once = true});
    } else {
        const wf_tfl_tensor *zero = wf_tfl_scalar(w, image->type, 0),
                            *operands[] = {image, zero, zero};
        const char *attributes =
            wf_format(w->arena, "%s%s, %s, %s",
                      is_max                      ? ""
                      : image->type == WF_TFL_F32 ? "acc_type = f32, "
                                                  : "acc_type = i32, ",
                      pair_text(w, "kernel", win.taps, 2), pair_text(w, "pad", win.pads, 4),
                      pair_text(w, "stride", win.strides, 2));
        result = wf_tfl_tosa(w, is_max ? "max_pool2d" : "avg_pool2d",
                             (wf_tfl_tensors){operands, is_max ? 1 : 3}, attributes,
                             wf_tfl_like(w, image, image->type,
                                         WF_INTS(image->shape.items[BATCH], win.sizes[0],
                                                 win.sizes[1], image->shape.items[CHANNEL])));
    }
    return wf_tfl_finish(w, 0, wf_tfl_clamp(w, result, wf_tfl_activation(w, 5)));
}

/* The division goes into the multiplier, which first gets as many more bits as it will lose. */
static wf_tfl_ratio divided_by(wf_tfl_ratio ratio, int64_t count)
{
    int32_t bits = 0;
    while (INT64_C(2) << bits <= count && ratio.shift + bits < 62)
        bits++;
    return (wf_tfl_ratio){(int32_t)(((int64_t)ratio.multiplier << bits) / count),
                          ratio.shift + bits};
}

bool wf_tfl_reduce(wf_tfl_writer *w, wf_str name)
{
    const wf_tfl_tensor *input = w->op->inputs[0], *result;
    int64_t axes[2 * WF_TFL_MOST_DIMS];
    size_t count, axis;
    unsigned dims = 0;
    if (!wf_tfl_list(w, 1, axes, WF_COUNT_OF(axes), &count))
        return false;
    for (size_t i = 0; i < count && wf_tfl_axis(w, axes[i], input->shape.count, &axis); i++)
        dims |= 1U << axis;
    wf_tfl_shape ones = input->shape, rest = {.count = 0};
    for (size_t dim = 0; dim < ones.count; dim++) {
        ones.items[dim] = dims >> dim & 1 ? 1 : ones.items[dim];
        rest.items[rest.count] = ones.items[dim];
        rest.count += !(dims >> dim & 1) || wf_tfl_option(w, 0, 1, 0);
    }
    int64_t terms = wf_tfl_count(input) / wf_product(ones.items, ones.count),
            divisor = wf_str_is(name, "MEAN") ? terms : 1;
    if (wf_str_is(name, "REDUCE_MAX")) {
        result = reduced(w, "reduce_max", input, dims);
    } else if (input->type == WF_TFL_F32) {
        result = terms == 1 ? input
                            : wf_tfl_generic(w, WF_TFL_TENSORS(input),
                                             wf_tfl_like(w, NULL, WF_TFL_F32, WF_INTS_OF(ones)),
                                             "%%x.sum = arith.addf %%o, %%a : f32");
        if (divisor > 1)
            result = wf_tfl_generic(
                w, WF_TFL_TENSORS(result), wf_tfl_like(w, NULL, WF_TFL_F32, WF_INTS_OF(ones)),
                "%%x.count = arith.constant %s : f32\n%%x.mean = arith.divf %%a, %%x.count : f32",
                wf_tfl_float(w, (float)divisor));
    } else {
        result = wf_tfl_requantize(
            w, summed(w, input, input->zero, dims),
            divided_by(wf_tfl_ratio_of((double)input->scale / w->op->outputs[0]->scale), divisor));
    }
    return wf_tfl_finish(w, 0, wf_tfl_reshape(w, result, WF_INTS_OF(rest)));
}

bool wf_tfl_arg_max(wf_tfl_writer *w, wf_str name)
{
    (void)name;
    const wf_tfl_tensor *input = w->op->inputs[0];
    int64_t given = INT32_MAX;
    size_t count, axis;
    if (!wf_tfl_list(w, 1, &given, 1, &count) || !wf_tfl_axis(w, given, input->shape.count, &axis))
        return false;
    wf_tfl_shape shape = input->shape;
    memmove(shape.items + axis, shape.items + axis + 1,
            (--shape.count - axis) * sizeof *shape.items);
    const wf_tfl_tensor *result = wf_tfl_tosa(w, "argmax", WF_TFL_TENSORS(input),
                                              wf_format(w->arena, "axis = %zu : i32", axis),
                                              wf_tfl_like(w, NULL, WF_TFL_I32, WF_INTS_OF(shape)));
    if (w->op->outputs[0]->type == WF_TFL_I64)
        result = wf_tfl_generic(w, WF_TFL_TENSORS(result),
                                wf_tfl_like(w, NULL, WF_TFL_I64, WF_INTS_OF(shape)),
                                "%%x.wide = arith.extsi %%a : i32 to i64");
    return wf_tfl_finish(w, 0, result);
}
