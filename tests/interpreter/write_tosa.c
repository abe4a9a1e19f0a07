/* The layers of int8 networks, on NHWC images. */
#include "interpreter/graph_writer.h"

#include <inttypes.h>

enum {
    ZERO_POINT = -3,
    LARGEST_LITERAL = 64
};

static graph_value *constant(graph_writer *w, const char *data, dims shape, const char *element)
{
    return write_op(w, "tosa.const", OPERANDS(NULL),
                    FORMAT("values = dense<%s> : %s", data, tensor_type(shape, element)), shape,
                    element);
}

static graph_value *scalar(graph_writer *w, int64_t value, const char *element)
{
    return constant(w, spelled(&value, 1, ""), DIMS(1), element);
}

static void put_numbers(wf_text *text, const int64_t *shape, size_t rank)
{
    if (!rank) {
        wf_put_int(text, between(-99, 99));
        return;
    }
    for (int64_t i = 0; i < shape[0]; i++) {
        wf_put(text, i ? ", " : "[");
        put_numbers(text, shape + 1, rank - 1);
    }
    wf_put(text, "]");
}

static graph_value *weights(graph_writer *w, dims shape, const char *element)
{
    int64_t form = fixture_random(16);
    if (form == 0)
        return constant(w, "5", shape, element);
    if (form > 4 || wf_product(shape.at, shape.rank) > LARGEST_LITERAL)
        return write_argument(w, shape, element, form != 5);
    wf_text text = {.arena = fixture_arena()};
    put_numbers(&text, shape.at, shape.rank);
    return constant(w, wf_text_c(&text), shape, element);
}

static graph_value *shape_value(graph_writer *w, const int64_t *items, size_t count)
{
    return write_op(
        w, "tosa.const_shape", OPERANDS(NULL),
        FORMAT("values = dense<[%s]> : tensor<%zuxindex>", spelled(items, count, ""), count),
        (dims){0}, FORMAT("!tosa.shape<%zu>", count));
}

static graph_value *rescale(graph_writer *w, graph_value *x, const char *element)
{
    bool per_channel = fixture_random(2);
    dims each = DIMS(per_channel ? x->shape.at[x->shape.rank - 1] : 1);
    graph_value *multiplier = weights(w, each, "i32"), *shift = weights(w, each, "i8");
    graph_value *from = scalar(w, 0, x->element), *to = scalar(w, 0, element);
    return write_op(w, "tosa.rescale", OPERANDS(x, multiplier, shift, from, to),
                    FORMAT("input_unsigned = false, output_unsigned = false, per_channel = %s, "
                           "rounding_mode = #tosa.rounding_mode<SINGLE_ROUND>, scale32 = true",
                           per_channel ? "true" : "false"),
                    x->shape, element);
}

/* ---- Windows ---- */

typedef struct window {
    int64_t taps[2];
    dims result;
    const char *properties;
} window;

static window draw_window(const graph_value *x, bool is_pool, bool keeps_size)
{
    window drawn = {.result = x->shape};
    int64_t stride[2], dilation[2], pad[4];
    for (size_t side = 0; side < 2;) {
        int64_t taps = drawn.taps[side] = x->shape.at[side + 1] > 1 ? ONE_OF(1, 2, 3, 3, 5) : 1;
        stride[side] = keeps_size ? 1 : ONE_OF(1, 1, 2, 3);
        dilation[side] = is_pool ? 1 : ONE_OF(1, 1, 1, 2, 3);
        int64_t halo = (taps - 1) * dilation[side];
        int64_t before = pad[2 * side] = between(0, halo + !(is_pool || keeps_size));
        int64_t after = pad[2 * side + 1] = keeps_size ? halo - before : between(0, halo);
        int64_t travel = before + x->shape.at[side + 1] + after - halo - 1;
        drawn.result.at[side + 1] = travel / stride[side] + 1;
        side += travel >= 0 && travel % stride[side] == 0;
    }
    drawn.properties =
        FORMAT("pad = array<i64: %s>, stride = array<i64: %s>, %s = array<i64: %s>",
               spelled(pad, 4, ""), spelled(stride, 2, ""), is_pool ? "kernel" : "dilation",
               spelled(is_pool ? drawn.taps : dilation, 2, ""));
    return drawn;
}

/* `channels` is the multiplier of a depthwise one. */
static graph_value *convolve(graph_writer *w, graph_value *x, bool is_depthwise, bool keeps_size,
                             int64_t channels)
{
    window drawn = draw_window(x, false, keeps_size);
    int64_t depth = x->shape.at[3], height = drawn.taps[0], width = drawn.taps[1];
    drawn.result.at[3] = is_depthwise ? depth * channels : channels;
    graph_value *filter = weights(w,
                                  is_depthwise ? DIMS(height, width, depth, channels)
                                               : DIMS(channels, height, width, depth),
                                  "i8");
    graph_value *bias = weights(w, DIMS(fixture_random(4) ? drawn.result.at[3] : 1), "i32");
    graph_value *image_zero = scalar(w, ZERO_POINT, "i8"), *filter_zero = scalar(w, 0, "i8");
    return rescale(w,
                   write_op(w, is_depthwise ? "tosa.depthwise_conv2d" : "tosa.conv2d",
                            OPERANDS(x, filter, bias, image_zero, filter_zero),
                            FORMAT("acc_type = i32, %s", drawn.properties), drawn.result, "i32"),
                   "i8");
}

static graph_value *conv(graph_writer *w, graph_value *x)
{
    return convolve(w, x, false, false, ONE_OF(1, 2, 3, 8, 12));
}

static graph_value *depthwise(graph_writer *w, graph_value *x)
{
    return convolve(w, x, true, false, ONE_OF(1, 1, 2, 3));
}

static graph_value *pool(graph_writer *w, graph_value *x)
{
    window drawn = draw_window(x, true, !fixture_random(3));
    if (fixture_random(2))
        return write_op(w, "tosa.max_pool2d", OPERANDS(x), drawn.properties, drawn.result, "i8");
    graph_value *zero = scalar(w, 0, "i8");
    return write_op(w, "tosa.avg_pool2d", OPERANDS(x, zero, zero),
                    FORMAT("acc_type = i32, %s", drawn.properties), drawn.result, "i8");
}

/* ---- Pointwise ops and sums ---- */

static graph_value *combine(graph_writer *w, graph_value *x, graph_value *y)
{
    int64_t kind = fixture_random(4);
    if (kind == 0)
        return write_op(w, "tosa.maximum", OPERANDS(y, x), "", x->shape, "i8");
    if (kind == 1)
        return rescale(
            w, write_op(w, "tosa.mul", OPERANDS(x, y, scalar(w, 0, "i8")), "", x->shape, "i32"),
            "i8");
    x = rescale(w, x, "i32");
    y = rescale(w, y, "i32");
    return rescale(w, write_op(w, "tosa.add", OPERANDS(x, y), "", x->shape, "i32"), "i8");
}

static graph_value *binary(graph_writer *w, graph_value *x)
{
    return combine(w, x, partner_of(w, x, MOST_DIMS));
}

static graph_value *residual(graph_writer *w, graph_value *x)
{
    graph_value *wide = convolve(w, convolve(w, x, false, true, between(2, 12)), true, true, 1);
    WF_PUSH(fixture_arena(), w->layers, wide);
    return combine(w, x, convolve(w, wide, false, true, x->shape.at[3]));
}

static graph_value *table(graph_writer *w, graph_value *x)
{
    return write_op(w, "tosa.table", OPERANDS(x, weights(w, DIMS(256), "i8")), "", x->shape, "i8");
}

/* Half of them then scale the image, as a squeeze and excitation does. */
static graph_value *sums(graph_writer *w, graph_value *x)
{
    graph_value *y = rescale(w, x, "i32");
    for (int64_t left = between(1, 3); left > 0; left--) {
        int64_t axis = ONE_OF(0, 1, 1, 2, 2, 3);
        dims shape = y->shape;
        shape.at[axis] = 1;
        y = write_op(w, "tosa.reduce_sum", OPERANDS(y), FORMAT("axis = %" PRId64 " : i32", axis),
                     shape, "i32");
    }
    y = rescale(w, y, "i8");
    return fixture_random(2) ? y : combine(w, x, y);
}

/* ---- Moves ---- */

static graph_value *reshape_to(graph_writer *w, graph_value *x, dims shape)
{
    return write_op(w, "tosa.reshape", OPERANDS(x, shape_value(w, shape.at, shape.rank)), "", shape,
                    "i8");
}

static graph_value *reshape(graph_writer *w, graph_value *x)
{
    return reshape_to(w, x, regrouped(x->shape, 4));
}

static graph_value *matmul(graph_writer *w, graph_value *x)
{
    dims shape = x->shape;
    int64_t rows = shape.at[1] * shape.at[2], depth = shape.at[3];
    shape.at[3] = between(1, 12);
    graph_value *a = reshape_to(w, x, DIMS(shape.at[0], rows, depth));
    graph_value *b = weights(w, DIMS(shape.at[0], depth, shape.at[3]), "i8");
    graph_value *zero = scalar(w, 1, "i8");
    graph_value *product = write_op(w, "tosa.matmul", OPERANDS(a, b, zero, zero), "",
                                    DIMS(shape.at[0], rows, shape.at[3]), "i32");
    return reshape_to(w, rescale(w, product, "i8"), shape);
}

static graph_value *transpose(graph_writer *w, graph_value *x)
{
    int64_t order[MOST_DIMS];
    dims shape = shuffled(x->shape, order);
    return write_op(w, "tosa.transpose", OPERANDS(x),
                    FORMAT("perms = array<i32: %s>", spelled(order, 4, "")), shape, "i8");
}

static graph_value *pad(graph_writer *w, graph_value *x)
{
    int64_t padding[8];
    dims shape = x->shape;
    for (size_t i = 0; i < WF_COUNT_OF(padding); i++) {
        padding[i] = (i >= 2 && i < 6) || !fixture_random(8) ? ONE_OF(0, 0, 1, 2, 4) : 0;
        shape.at[i / 2] += padding[i];
    }
    graph_value *value = scalar(w, ONE_OF(ZERO_POINT, 9), "i8");
    return write_op(w, "tosa.pad", OPERANDS(x, shape_value(w, padding, 8), value), "", shape, "i8");
}

static graph_value *slice(graph_writer *w, graph_value *x)
{
    int64_t begins[4];
    dims shape = x->shape;
    for (size_t dim = 0; dim < 4; dim++) {
        shape.at[dim] -= fixture_random(2) ? between(0, shape.at[dim] * 2 / 3) : 0;
        begins[dim] = between(0, x->shape.at[dim] - shape.at[dim]);
    }
    graph_value *start = shape_value(w, begins, 4);
    return write_op(w, "tosa.slice", OPERANDS(x, start, shape_value(w, shape.at, 4)), "", shape,
                    "i8");
}

static graph_value *concat(graph_writer *w, graph_value *x)
{
    size_t axis = (size_t)ONE_OF(0, 1, 2, 3, 3, 3);
    graph_value *parts[4] = {x};
    dims shape = x->shape;
    for (int64_t i = between(1, 2); i > 0; i--) {
        int64_t kind = fixture_random(6);
        parts[i] = kind == 0  ? weights(w, x->shape, "i8")
                   : kind < 3 ? convolve(w, x, true, true, 1)
                              : partner_of(w, x, axis);
        shape.at[axis] += parts[i]->shape.at[axis];
    }
    return write_op(w, "tosa.concat", parts, FORMAT("axis = %zu : i32", axis), shape, "i8");
}

static graph_value *resize(graph_writer *w, graph_value *x)
{
    int64_t scale[4], offset[2], border[2];
    dims shape = x->shape;
    for (size_t side = 0; side < 2;) {
        int64_t up = scale[2 * side] = between(1, 4), down = scale[2 * side + 1] = between(1, 3);
        offset[side] = between(-up, up);
        border[side] = between(-up, up - 1);
        int64_t travel = (x->shape.at[side + 1] - 1) * up - offset[side] + border[side];
        shape.at[side + 1] = travel / down + 1;
        side += travel >= 0 && travel % down == 0 && up <= 2 * down;
    }
    graph_value *scales = shape_value(w, scale, 4), *offsets = shape_value(w, offset, 2);
    return write_op(w, "tosa.resize", OPERANDS(x, scales, offsets, shape_value(w, border, 2)),
                    "mode = #tosa.resize_mode<NEAREST_NEIGHBOR>", shape, "i8");
}

const char *random_tosa_graph(void)
{
    static layer_fn *const kinds[] = {
        conv, conv,    conv, depthwise, depthwise, pool,      binary, table,  residual, residual,
        sums, reshape, pad,  slice,     matmul,    transpose, concat, concat, resize};
    dims input = DIMS(ONE_OF(1, 1, 1, 2), 1, 1, 1);
    input.at[3] = ONE_OF(1, 3, 4, 8);
    if (fixture_random(3)) {
        input.at[1] = between(4, 16);
        input.at[2] = between(3, 8);
    } else {
        int64_t length = between(12, 48);
        input.at[between(1, 2)] = length;
    }
    return write_layers(&(graph_writer){0}, input, "i8", kinds, WF_COUNT_OF(kinds));
}
