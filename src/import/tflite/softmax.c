/* A softmax is a maximum, a sum of exponentials, and a division. In int8 the exponentials come from
 * a table, and the division is by a reciprocal that three of Newton's steps find. */
#include "import/tflite/ops.h"

#include <math.h>

/* The bodies of the linalg.generic ops. wf_tfl_generic says how they name their values. */

/* Looks up exp(a - b) in the table that is the format's argument. */
#define EXPONENTIAL                                           \
    "%%x.own = arith.extsi %%a : i8 to i32\n"                 \
    "%%x.max = arith.extsi %%b : i8 to i32\n"                 \
    "%%x.below = arith.subi %%x.max, %%x.own : i32\n"         \
    "%%x.entry = arith.index_cast %%x.below : i32 to index\n" \
    "%%x.exp = tensor.extract %s[%%x.entry] : tensor<256xi32>\n"

/* The sum has 19 bits after the point. */
#define SUM                                                     \
    EXPONENTIAL                                                 \
    "%%x.unit = arith.constant 1073741824 : i32\n"              \
    "%%x.shift = arith.constant 42 : i8\n"                      \
    "%%x.term = tosa.apply_scale %%x.exp, %%x.unit, %%x.shift " \
    "{rounding_mode = SINGLE_ROUND} : (i32, i32, i8) -> i32\n"  \
    "%%x.sum = arith.addi %%o, %%x.term : i32"

/* The sum is %c and its reciprocal %d. A shift past 62 bits leaves nothing. */
#define QUOTIENT                                                   \
    EXPONENTIAL                                                    \
    "%%x.0 = arith.constant 0 : i32\n"                             \
    "%%x.62 = arith.constant 62 : i32\n"                           \
    "%%x.66 = arith.constant 66 : i32\n"                           \
    "%%x.128 = arith.constant 128 : i32\n"                         \
    "%%x.255 = arith.constant 255 : i32\n"                         \
    "%%x.zeros = math.ctlz %%c : i32\n"                            \
    "%%x.bits = arith.subi %%x.66, %%x.zeros : i32\n"              \
    "%%x.fits = arith.cmpi sle, %%x.bits, %%x.62 : i32\n"          \
    "%%x.factor = arith.select %%x.fits, %%d, %%x.0 : i32\n"       \
    "%%x.fewer = arith.minsi %%x.bits, %%x.62 : i32\n"             \
    "%%x.shift = arith.trunci %%x.fewer : i32 to i8\n"             \
    "%%x.share = tosa.apply_scale %%x.exp, %%x.factor, %%x.shift " \
    "{rounding_mode = DOUBLE_ROUND} : (i32, i32, i8) -> i32\n"     \
    "%%x.bounded = arith.minsi %%x.share, %%x.255 : i32\n"         \
    "%%x.signed = arith.subi %%x.bounded, %%x.128 : i32\n"         \
    "%%x.result = arith.trunci %%x.signed : i32 to i8"

#define FLOAT_EXPONENTIAL                                \
    "%%x.beta = arith.constant %s : f32\n"               \
    "%%x.below = arith.subf %%a, %%b : f32\n"            \
    "%%x.power = arith.mulf %%x.below, %%x.beta : f32\n" \
    "%%x.exp = math.exp %%x.power : f32"

/* The product of two fixed-point numbers, rounded to its upper 32 bits. */
#define PRODUCT                                                                 \
    "tosa.apply_scale %%x.%s, %%x.%s, %%x.31 {rounding_mode = SINGLE_ROUND} : " \
    "(i32, i32, i8) -> i32\n"

/* The body that gives the reciprocal of a sum, once that is shifted into [1, 2). Each guess has 29
 * bits after the point. */
static const char *reciprocal_body(wf_arena *arena)
{
    wf_text body = {.arena = arena};
    wf_put(&body, "%x.1 = arith.constant 1 : i32\n"
                  "%x.2 = arith.constant 2 : i32\n"
                  "%x.31 = arith.constant 31 : i8\n"
                  "%x.one = arith.constant 536870912 : i32\n"
                  "%x.start = arith.constant 1515870810 : i32\n"
                  "%x.slope = arith.constant -1010580540 : i32\n"
                  "%x.most = arith.constant 1073741823 : i32\n"
                  "%x.full = arith.constant 2147483647 : i32\n"
                  "%x.zeros = math.ctlz %a : i32\n"
                  "%x.top = arith.shli %a, %x.zeros : i32\n"
                  "%x.half = arith.shrui %x.top, %x.1 : i32\n");
    wf_putf(&body, "%%x.fall = " PRODUCT, "slope", "half");
    wf_put(&body, "%x.guess0 = arith.addi %x.start, %x.fall : i32\n");
    for (int step = 1; step <= 3; step++) {
        const char *guess = wf_format(arena, "guess%d", step - 1);
        const char *error = wf_format(arena, "error%d", step);
        wf_putf(&body, "%%x.near%d = " PRODUCT, step, guess, "half");
        wf_putf(&body, "%%x.%s = arith.subi %%x.one, %%x.near%d : i32\n", error, step);
        wf_putf(&body, "%%x.fix%d = " PRODUCT, step, error, guess);
        wf_putf(&body, "%%x.step%d = arith.shli %%x.fix%d, %%x.2 : i32\n", step, step);
        wf_putf(&body, "%%x.guess%d = arith.addi %%x.%s, %%x.step%d : i32\n", step, guess, step);
    }
    wf_put(&body, "%x.twice = arith.shli %x.guess3, %x.1 : i32\n"
                  "%x.fits = arith.cmpi sle, %x.guess3, %x.most : i32\n"
                  "%x.result = arith.select %x.fits, %x.twice, %x.full : i32");
    return wf_text_c(&body);
}

static const wf_tfl_tensor *in_floats(wf_tfl_writer *w, const wf_tfl_tensor *input,
                                      const wf_tfl_tensor *most, float beta)
{
    wf_ints all = WF_INTS_OF(input->shape);
    const wf_tfl_tensor *powers =
        wf_tfl_generic(w, WF_TFL_TENSORS(input, most), wf_tfl_like(w, NULL, WF_TFL_F32, all),
                       FLOAT_EXPONENTIAL, wf_tfl_float(w, beta));
    const wf_tfl_tensor *sums =
        wf_tfl_tosa(w, "reduce_sum", WF_TFL_TENSORS(powers),
                    wf_format(w->arena, "axis = %zu : i32", all.count - 1),
                    wf_tfl_like(w, NULL, WF_TFL_F32, WF_INTS_OF(most->shape)));
    return wf_tfl_generic(w, WF_TFL_TENSORS(powers, sums), wf_tfl_like(w, NULL, WF_TFL_F32, all),
                          "%%x.share = arith.divf %%a, %%b : f32");
}

static const wf_tfl_tensor *in_integers(wf_tfl_writer *w, const wf_tfl_tensor *input,
                                        const wf_tfl_tensor *most, float beta)
{
    int64_t entries[256];
    for (int32_t i = 0; i < 256; i++)
        entries[i] = wf_tfl_exp(i, (double)beta * input->scale);
    wf_tfl_tensor *exponentials = wf_tfl_constant(w, WF_TFL_I32, WF_INTS(256), entries);
    exponentials->name = WF_STR("exponentials");
    const char *table = wf_tfl_value(w, exponentials);
    wf_ints rows = WF_INTS_OF(most->shape);
    const wf_tfl_tensor *sums = wf_tfl_generic(w, WF_TFL_TENSORS(input, most),
                                               wf_tfl_like(w, NULL, WF_TFL_I32, rows), SUM, table);
    const wf_tfl_tensor *reciprocals =
        wf_tfl_generic(w, WF_TFL_TENSORS(sums), wf_tfl_like(w, NULL, WF_TFL_I32, rows), "%s",
                       reciprocal_body(w->arena));
    return wf_tfl_generic(w, WF_TFL_TENSORS(input, most, sums, reciprocals),
                          wf_tfl_like(w, NULL, WF_TFL_I8, WF_INTS_OF(input->shape)), QUOTIENT,
                          table);
}

bool wf_tfl_softmax(wf_tfl_writer *w, wf_str name)
{
    (void)name;
    const wf_tfl_tensor *input = w->op->inputs[0], *output = w->op->outputs[0];
    float beta = wf_tfl_float_option(w, 0);
    bool is_float = input->type == WF_TFL_F32;
    if (!input->shape.count || !isfinite(beta) ||
        (!is_float && (ldexp((double)beta * input->scale, 26) <= 1 || output->zero != INT8_MIN)))
        return wf_tfl_fail(w, "its beta, its scale or its zero point is none that TFLite takes");
    wf_tfl_shape rows = input->shape;
    /* The one element of a row has all of it. */
    if (!is_float && WF_LAST(rows) == 1)
        return wf_tfl_finish(w, 0,
                             wf_tfl_generic(w, (wf_tfl_tensors){NULL, 0},
                                            wf_tfl_like(w, NULL, WF_TFL_I8, WF_INTS_OF(rows)),
                                            "%%x.all = arith.constant 127 : i8"));
    WF_LAST(rows) = 1;
    const wf_tfl_tensor *most = wf_tfl_tosa(w, "reduce_max", WF_TFL_TENSORS(input),
                                            wf_format(w->arena, "axis = %zu : i32", rows.count - 1),
                                            wf_tfl_like(w, input, input->type, WF_INTS_OF(rows)));
    return wf_tfl_finish(
        w, 0, is_float ? in_floats(w, input, most, beta) : in_integers(w, input, most, beta));
}
