/* Pointwise ops. Any function of one int8 tensor is a table, filled by TFLite's own steps, and two
 * tables in a row are one. */
#include "import/tflite/ops.h"

#include "dialect/scalar/helpers.h"
#include "ir/floats.h"
#include "ir/type.h"

enum {
    ADD_BITS = 20 /* by which both terms of a sum are shifted left first */
};

typedef int32_t function_fn(const wf_tfl_writer *w, const void *user, int32_t input);

static bool finish_table(wf_tfl_writer *w, const wf_tfl_tensor *input, wf_ints shape,
                         function_fn *function, const void *user)
{
    input = wf_tfl_reshape(w, input, shape);
    wf_tfl_tensor *result = wf_tfl_like(w, NULL, WF_TFL_I8, shape);
    int8_t *table = wf_alloc(w->arena, 256);
    for (int32_t i = 0; i < 256 && !w->fault; i++)
        table[i] = (int8_t)weft_clamp(
            function(w, user, input->table ? input->table[i] : i + INT8_MIN), INT8_MIN, INT8_MAX);
    result->table = table;
    result->looked_up = input->table ? input->looked_up : input;
    return wf_tfl_finish(w, 0, result);
}

static int32_t plus_zero(const wf_tfl_writer *w, int32_t value)
{
    return weft_clamp(value, INT16_MIN, INT16_MAX) + (int32_t)w->op->outputs[0]->zero;
}

static int32_t bounded(const wf_tfl_writer *w, int32_t value, wf_tfl_bounds bounds)
{
    return weft_clamp(plus_zero(w, value), wf_tfl_quantized_bound(w, bounds.low),
                      wf_tfl_quantized_bound(w, bounds.high));
}

/* ---- Of two tensors ---- */

typedef struct binary {
    wf_str name;
    const wf_tfl_tensor *sides[2];
    wf_tfl_shape shape;
    wf_tfl_ratio ratios[2], result; /* of each side, and of their sum or product */
    wf_tfl_bounds bounds;
} binary;

static bool is(const binary *b, const char *names)
{
    return wf_str_in_list(b->name, names);
}

/* Gives both sides the rank of the result. */
static bool broadcast(wf_tfl_writer *w, binary *b)
{
    b->shape.count =
        (size_t)wf_max((int64_t)b->sides[0]->shape.count, (int64_t)b->sides[1]->shape.count);
    for (size_t side = 0; side < 2; side++) {
        wf_tfl_shape own = b->sides[side]->shape, full = {.count = b->shape.count};
        for (size_t dim = 0, missing = full.count - own.count; dim < full.count; dim++) {
            int64_t size = full.items[dim] = dim < missing ? 1 : own.items[dim - missing];
            if (size > 1 && b->shape.items[dim] > 1 && size != b->shape.items[dim])
                return wf_tfl_fail(w, "the shapes of its inputs do not agree");
            b->shape.items[dim] = wf_max(b->shape.items[dim], size);
        }
        b->sides[side] = wf_tfl_reshape(w, b->sides[side], WF_INTS_OF(full));
    }
    return !w->fault;
}

/* TFLite multiplies and divides the scales in floats. */
static void find_ratios(const wf_tfl_writer *w, binary *b)
{
    float left = b->sides[0]->scale, right = b->sides[1]->scale, out = w->op->outputs[0]->scale;
    double unit = 2.0 * fmaxf(left, right);
    if (is(b, "ADD SUB")) {
        b->ratios[0] = wf_tfl_ratio_of(left / unit);
        b->ratios[1] = wf_tfl_ratio_of(right / unit);
        b->result = wf_tfl_ratio_of(ldexp(unit / out, -ADD_BITS));
    } else {
        b->ratios[0] = wf_tfl_ratio_of(left / out);
        b->result = wf_tfl_ratio_of(left * right / out);
    }
}

/* With one side a constant of one element. */
static int32_t combine(const wf_tfl_writer *w, const void *user, int32_t input)
{
    const binary *b = user;
    bool is_first = b->sides[1]->data.length == 1;
    int32_t values[2];
    for (size_t side = 0; side < 2; side++)
        values[side] = (side == !is_first ? input : (int32_t)wf_tfl_item(b->sides[side], 0)) -
                       (is(b, "MAXIMUM MINIMUM") ? 0 : (int32_t)b->sides[side]->zero);
    if (is(b, "MAXIMUM MINIMUM"))
        return values[(values[0] < values[1]) == is(b, "MAXIMUM")];
    if (is(b, "PRELU") && values[0] >= 0)
        return plus_zero(w, wf_tfl_times(values[0], b->ratios[0]));
    if (is(b, "MUL PRELU"))
        return bounded(w, wf_tfl_times(values[0] * values[1], b->result), b->bounds);
    for (size_t side = 0; side < 2; side++)
        values[side] = wf_tfl_times(values[side] * (1 << ADD_BITS), b->ratios[side]);
    return bounded(
        w, wf_tfl_times(is(b, "ADD") ? values[0] + values[1] : values[0] - values[1], b->result),
        b->bounds);
}

/* Shapes are worked out at once. */
static const wf_tfl_tensor *on_constants(wf_tfl_writer *w, const binary *b)
{
    int64_t items[WF_TFL_MOST_DIMS], count = wf_product(b->shape.items, b->shape.count);
    for (int64_t i = 0; i < count; i++) {
        int64_t left = (int32_t)wf_tfl_item(b->sides[0], i % wf_tfl_count(b->sides[0])),
                right = (int32_t)wf_tfl_item(b->sides[1], i % wf_tfl_count(b->sides[1]));
        items[i] = is(b, "ADD")       ? left + right
                   : is(b, "SUB")     ? left - right
                   : is(b, "MUL")     ? left * right
                   : is(b, "MAXIMUM") ? wf_max(left, right)
                                      : wf_min(left, right);
    }
    return wf_tfl_constant(w, WF_TFL_I32, WF_INTS_OF(b->shape), items);
}

static const wf_tfl_tensor *as_it_is(wf_tfl_writer *w, const binary *b,
                                     const wf_tfl_tensor *const *sides)
{
    const wf_tfl_tensor *operands[] = {sides[0], sides[1],
                                       is(b, "MUL") ? wf_tfl_scalar(w, WF_TFL_I8, 0) : NULL};
    const char *name = is(b, "ADD")       ? "add"
                       : is(b, "SUB")     ? "sub"
                       : is(b, "MUL")     ? "mul"
                       : is(b, "MAXIMUM") ? "maximum"
                                          : "minimum";
    return wf_tfl_tosa(w, name, (wf_tfl_tensors){operands, operands[2] ? 3 : 2}, "",
                       wf_tfl_like(w, NULL, sides[0]->type, WF_INTS_OF(b->shape)));
}

static const wf_tfl_tensor *in_int32(wf_tfl_writer *w, const binary *b)
{
    const wf_tfl_tensor *sides[2];
    for (size_t side = 0; side < 2; side++) {
        wf_tfl_ratio shift = {1 << 30, is(b, "ADD SUB") ? 30 - ADD_BITS : 30};
        sides[side] = wf_tfl_rescale(
            w, b->sides[side],
            (wf_tfl_rescaling){&shift, 1, is(b, "MAXIMUM MINIMUM") ? 0 : b->sides[side]->zero,
                               .type = WF_TFL_I32});
        if (is(b, "ADD SUB"))
            sides[side] = wf_tfl_rescale(
                w, sides[side], (wf_tfl_rescaling){&b->ratios[side], 1, .type = WF_TFL_I32});
    }
    const wf_tfl_tensor *result = as_it_is(w, b, sides);
    if (is(b, "MAXIMUM MINIMUM"))
        return wf_tfl_tosa(w, "cast", WF_TFL_TENSORS(result), "",
                           wf_tfl_like(w, NULL, WF_TFL_I8, WF_INTS_OF(b->shape)));
    return wf_tfl_requantize(w, result, b->result);
}

static const wf_tfl_tensor *prelu(wf_tfl_writer *w, const binary *b)
{
    wf_tfl_tensor *result = wf_tfl_like(w, NULL, b->sides[0]->type, WF_INTS_OF(b->shape));
    if (result->type == WF_TFL_F32)
        return wf_tfl_generic(w, (wf_tfl_tensors){b->sides, 2}, result,
                              "%%x.0 = arith.constant 0.0 : f32\n"
                              "%%x.stays = arith.cmpf oge, %%a, %%x.0 : f32\n"
                              "%%x.leak = arith.mulf %%a, %%b : f32\n"
                              "%%x.result = arith.select %%x.stays, %%a, %%x.leak : f32");
    return wf_tfl_generic(
        w, (wf_tfl_tensors){b->sides, 2}, result,
        "%%x.a_zero = arith.constant %d : i32\n%%x.b_zero = arith.constant %d : i32\n%%x.zero = "
        "arith.constant %d : i32\n"
        "%%x.up = arith.constant %d : i32\n%%x.up_shift = arith.constant %d : i8\n"
        "%%x.down = arith.constant %d : i32\n%%x.down_shift = arith.constant %d : i8\n"
        "%%x.low = arith.constant -128 : i32\n%%x.high = arith.constant 127 : i32\n"
        "%%x.a = arith.extsi %%a : i8 to i32\n"
        "%%x.b = arith.extsi %%b : i8 to i32\n"
        "%%x.value = arith.subi %%x.a, %%x.a_zero : i32\n"
        "%%x.slope = arith.subi %%x.b, %%x.b_zero : i32\n"
        "%%x.leak = arith.muli %%x.value, %%x.slope : i32\n"
        "%%x.above = tosa.apply_scale %%x.value, %%x.up, %%x.up_shift {rounding_mode = "
        "DOUBLE_ROUND} : (i32, i32, i8) -> i32\n"
        "%%x.below = tosa.apply_scale %%x.leak, %%x.down, %%x.down_shift {rounding_mode = "
        "DOUBLE_ROUND} : (i32, i32, i8) -> i32\n"
        "%%x.stays = arith.cmpi sge, %%x.a, %%x.a_zero : i32\n"
        "%%x.chosen = arith.select %%x.stays, %%x.above, %%x.below : i32\n"
        "%%x.moved = arith.addi %%x.chosen, %%x.zero : i32\n"
        "%%x.raised = arith.maxsi %%x.moved, %%x.low : i32\n"
        "%%x.bounded = arith.minsi %%x.raised, %%x.high : i32\n"
        "%%x.result = arith.trunci %%x.bounded : i32 to i8",
        (int)b->sides[0]->zero, (int)b->sides[1]->zero, (int)w->op->outputs[0]->zero,
        (int)b->ratios[0].multiplier, (int)b->ratios[0].shift, (int)b->result.multiplier,
        (int)b->result.shift);
}

bool wf_tfl_binary(wf_tfl_writer *w, wf_str name)
{
    binary b = {name, {w->op->inputs[0], w->op->inputs[1]}, .bounds = {-INFINITY, INFINITY}};
    wf_tfl_type type = b.sides[0]->type;
    if (is(&b, "ADD SUB MUL"))
        b.bounds = wf_tfl_activation(w, 0);
    if (!broadcast(w, &b))
        return false;
    if (type == WF_TFL_I32 && !isinf(b.bounds.low))
        return wf_tfl_fail(w, "it has an activation on int32");
    if (type == WF_TFL_I32 && b.sides[0]->data.length && b.sides[1]->data.length &&
        b.shape.count <= 1 && b.shape.items[0] <= WF_TFL_MOST_DIMS)
        return wf_tfl_finish(w, 0, on_constants(w, &b));
    if (type == WF_TFL_I8)
        find_ratios(w, &b);
    if (type == WF_TFL_I8 && (b.sides[0]->data.length == 1 || b.sides[1]->data.length == 1))
        return finish_table(w, b.sides[b.sides[1]->data.length != 1], WF_INTS_OF(b.shape), combine,
                            &b);
    if (is(&b, "PRELU"))
        return wf_tfl_finish(w, 0, prelu(w, &b));
    return wf_tfl_finish(
        w, 0,
        wf_tfl_clamp(w, type == WF_TFL_I8 ? in_int32(w, &b) : as_it_is(w, &b, b.sides), b.bounds));
}

/* ---- Of one ---- */

static wf_tfl_bounds relu_bounds(wf_str name)
{
    return (wf_tfl_bounds){wf_str_is(name, "RELU_N1_TO_1") ? -1.0F : 0.0F,
                           wf_str_is(name, "RELU")    ? INFINITY
                           : wf_str_is(name, "RELU6") ? 6.0F
                                                      : 1.0F};
}

typedef struct activation {
    wf_str name;
    float alpha; /* of a LEAKY_RELU */
} activation;

static int32_t activate(const wf_tfl_writer *w, const void *user, int32_t input)
{
    const activation *function = user;
    wf_str name = function->name;
    float from = w->op->inputs[0]->scale, to = w->op->outputs[0]->scale;
    int32_t value = input - (int32_t)w->op->inputs[0]->zero;
    if (wf_str_is(name, "QUANTIZE"))
        return plus_zero(w, wf_tfl_times(value, wf_tfl_ratio_of((double)from / to)));
    if (wf_str_is(name, "HARD_SWISH"))
        return plus_zero(w, wf_tfl_hard_swish(value, from, to));
    if (wf_str_is(name, "LEAKY_RELU"))
        return plus_zero(
            w, wf_tfl_times(value,
                            wf_tfl_ratio_of(value < 0 ? from * function->alpha / to : from / to)));
    if (wf_str_starts(name, "RELU"))
        return bounded(w, wf_tfl_times(value, wf_tfl_ratio_of(from / to)), relu_bounds(name));
    float real = from * (float)value;
    return plus_zero(
        w, weft_to_int32(
               roundf((wf_str_is(name, "TANH") ? tanhf(real) : 1 / (1 + expf(-real))) * (1 / to))));
}

bool wf_tfl_activate(wf_tfl_writer *w, wf_str name)
{
    const wf_tfl_tensor *input = w->op->inputs[0];
    float alpha = wf_str_is(name, "LEAKY_RELU") ? wf_tfl_float_option(w, 0) : 0;
    if (!(fabsf(alpha) < 1e6F))
        return wf_tfl_fail(w, "its alpha is no number, or too large");
    if (input->type == WF_TFL_I8)
        return finish_table(w, input, WF_INTS_OF(input->shape), activate,
                            &(activation){name, alpha});
    wf_tfl_tensor *result = wf_tfl_like(w, NULL, WF_TFL_F32, WF_INTS_OF(input->shape));
    if (wf_str_starts(name, "RELU"))
        return wf_tfl_finish(w, 0, wf_tfl_clamp(w, input, relu_bounds(name)));
    if (wf_str_in_list(name, "TANH LOGISTIC"))
        return wf_tfl_finish(w, 0,
                             wf_tfl_tosa(w, wf_str_is(name, "TANH") ? "tanh" : "sigmoid",
                                         WF_TFL_TENSORS(input), "", result));
    if (wf_str_is(name, "HARD_SWISH"))
        return wf_tfl_finish(
            w, 0,
            wf_tfl_generic(w, WF_TFL_TENSORS(input), result,
                           "%%x.0 = arith.constant 0.0 : f32\n%%x.3 = arith.constant 3.0 : "
                           "f32\n%%x.6 = arith.constant 6.0 : f32\n"
                           "%%x.moved = arith.addf %%a, %%x.3 : f32\n"
                           "%%x.raised = arith.maximumf %%x.moved, %%x.0 : f32\n"
                           "%%x.gate = arith.minimumf %%x.raised, %%x.6 : f32\n"
                           "%%x.product = arith.mulf %%a, %%x.gate : f32\n"
                           "%%x.result = arith.divf %%x.product, %%x.6 : f32"));
    return wf_tfl_finish(
        w, 0,
        wf_tfl_generic(w, WF_TFL_TENSORS(input), result,
                       "%%x.0 = arith.constant 0.0 : f32\n%%x.alpha = arith.constant %s : f32\n"
                       "%%x.stays = arith.cmpf ogt, %%a, %%x.0 : f32\n"
                       "%%x.leak = arith.mulf %%a, %%x.alpha : f32\n"
                       "%%x.result = arith.select %%x.stays, %%a, %%x.leak : f32",
                       wf_tfl_float(w, alpha)));
}

/* arith knows no unsigned types, so a uint8 goes by way of an int8 that is 128 less. */
static const wf_tfl_tensor *with_other_sign(wf_tfl_writer *w, const wf_tfl_tensor *tensor)
{
    bool is_signed = tensor->type == WF_TFL_I8;
    return wf_tfl_rescale(w, tensor,
                          (wf_tfl_rescaling){&(wf_tfl_ratio){1 << 30, 30}, 1, is_signed ? 0 : 128,
                                             is_signed ? WF_TFL_U8 : WF_TFL_I8,
                                             .output_zero = is_signed ? 128 : 0});
}

/* A float is rounded with a half going away from 0, which tosa.cast does not do. */
bool wf_tfl_quantize(wf_tfl_writer *w, wf_str name)
{
    const wf_tfl_tensor *input = w->op->inputs[0], *output = w->op->outputs[0];
    if (output->type != WF_TFL_I8 && output->type != WF_TFL_U8)
        return wf_tfl_fail(w, "it gives %s", wf_tfl_type_name(output->type));
    if (input->type == WF_TFL_I8 && output->type == WF_TFL_I8)
        return finish_table(w, input, WF_INTS_OF(input->shape), activate, &(activation){name, 0});
    if (input->type != WF_TFL_F32) {
        wf_tfl_ratio ratio = wf_tfl_ratio_of((double)input->scale / output->scale);
        return wf_tfl_finish(w, 0,
                             wf_tfl_rescale(w, input,
                                            (wf_tfl_rescaling){&ratio, 1, input->zero, output->type,
                                                               .output_zero = output->zero}));
    }
    const wf_tfl_tensor *result = wf_tfl_generic(
        w, WF_TFL_TENSORS(input), wf_tfl_like(w, NULL, WF_TFL_I8, WF_INTS_OF(input->shape)),
        "%%x.scale = arith.constant %s : f32\n%%x.zero = arith.constant %s : f32\n"
        "%%x.low = arith.constant -128.0 : f32\n%%x.high = arith.constant 127.0 : f32\n"
        "%%x.steps = arith.divf %%a, %%x.scale : f32\n"
        "%%x.whole = math.round %%x.steps : f32\n"
        "%%x.moved = arith.addf %%x.whole, %%x.zero : f32\n"
        "%%x.raised = arith.maximumf %%x.moved, %%x.low : f32\n"
        "%%x.bounded = arith.minimumf %%x.raised, %%x.high : f32\n"
        "%%x.result = arith.fptosi %%x.bounded : f32 to i8",
        wf_tfl_float(w, output->scale),
        wf_tfl_float(w, (float)(output->zero - (output->type == WF_TFL_U8 ? 128 : 0))));
    return wf_tfl_finish(w, 0, output->type == WF_TFL_U8 ? with_other_sign(w, result) : result);
}

static const wf_tfl_tensor *widened(wf_tfl_writer *w, const wf_tfl_tensor *halves)
{
    const wf_term *type = wf_scalar_type(w->module, WF_STR("f16"));
    int64_t count = wf_tfl_count(halves), *bits = WF_NEW_ARRAY(w->arena, int64_t, (size_t)count);
    for (int64_t i = 0; i < count; i++)
        bits[i] = weft_bits_of((float)wf_float_from_bits(type, (uint16_t)wf_tfl_item(halves, i)));
    return wf_tfl_constant(w, WF_TFL_F32, WF_INTS_OF(halves->shape), bits);
}

bool wf_tfl_dequantize(wf_tfl_writer *w, wf_str name)
{
    (void)name;
    const wf_tfl_tensor *input = w->op->inputs[0];
    if (input->type == WF_TFL_F16)
        return input->data.length ? wf_tfl_finish(w, 0, widened(w, input))
                                  : wf_tfl_fail(w, "its float16 input is no constant");
    if (input->scales.count > 1)
        return wf_tfl_fail(w, "its input has a scale for each channel");
    bool is_unsigned = input->type == WF_TFL_U8;
    return wf_tfl_finish(
        w, 0,
        wf_tfl_generic(w, WF_TFL_TENSORS(is_unsigned ? with_other_sign(w, input) : input),
                       wf_tfl_like(w, NULL, WF_TFL_F32, WF_INTS_OF(input->shape)),
                       "%%x.scale = arith.constant %s : f32\n%%x.zero = arith.constant %s : f32\n"
                       "%%x.real = arith.sitofp %%a : i8 to f32\n"
                       "%%x.steps = arith.subf %%x.real, %%x.zero : f32\n"
                       "%%x.result = arith.mulf %%x.steps, %%x.scale : f32",
                       wf_tfl_float(w, input->scale),
                       wf_tfl_float(w, (float)(input->zero - (is_unsigned ? 128 : 0)))));
}
