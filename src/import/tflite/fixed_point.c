#include "import/tflite/fixed_point.h"

#include "dialect/scalar/helpers.h"

wf_tfl_ratio wf_tfl_ratio_of(double real)
{
    /* Only an op that is refused for its types gives that. */
    if (!isfinite(real))
        return (wf_tfl_ratio){0, 62};
    int exponent;
    int64_t multiplier = (int64_t)round(ldexp(frexp(real, &exponent), 31));
    if (multiplier > INT32_MAX) {
        multiplier /= 2;
        exponent++;
    }
    if (!multiplier || exponent < -31)
        return (wf_tfl_ratio){0, 62};
    return exponent > 29 ? (wf_tfl_ratio){INT32_MAX, 2}
                         : (wf_tfl_ratio){(int32_t)multiplier, 31 - exponent};
}

int32_t wf_tfl_times(int32_t value, wf_tfl_ratio ratio)
{
    return weft_scale(value, ratio.multiplier, ratio.shift, 1);
}

/* A half goes away from 0. */
static int32_t divided(int64_t value, int32_t bits)
{
    return (int32_t)(bits > 0 ? (value + (INT64_C(1) << (bits - 1)) - (value < 0)) >> bits : value);
}

/* ---- In 16 bits ---- */

static int32_t saturated(int64_t value)
{
    return (int32_t)(value < INT16_MIN ? INT16_MIN : value > INT16_MAX ? INT16_MAX : value);
}

static int32_t times_short(int32_t value, wf_tfl_ratio ratio)
{
    return saturated(
        (value * saturated(((int64_t)ratio.multiplier + (1 << 15)) >> 16) + (1 << 14)) >> 15);
}

/* x * relu6(x + 3) / 6, where the second factor is taken from x / 3 as it saturates at -1 and 1. */
int32_t wf_tfl_hard_swish(int32_t value, float input_scale, float output_scale)
{
    float fine_scale = input_scale / 128;
    wf_tfl_ratio to_output = wf_tfl_ratio_of(fine_scale / output_scale),
                 to_thirds = wf_tfl_ratio_of(fine_scale / (3.0F / 32768));
    int32_t fine = value * 128, exponent = 31 - to_thirds.shift, gate;
    if (exponent > 0)
        gate = saturated(
            2 * (int64_t)times_short(saturated(fine * (INT64_C(1) << (exponent - 1))), to_thirds));
    else
        gate = divided(times_short(fine, to_thirds), -exponent);
    gate = (gate + (1 << 15)) >> 1;
    return divided(gate * times_short(fine, to_output) / (1 << 15), to_output.shift - 31);
}

/* ---- In 32 bits ---- */

static int32_t product(int32_t a, int32_t b)
{
    return weft_scale(a, b, 31, 0);
}

/* On [-1/4, 0), by four terms of its series around -1/8. */
static int32_t exp_near_zero(int32_t argument)
{
    const int32_t at_centre = 1895147668, third = 715827883;
    int32_t x = argument + (1 << 28), square = product(x, x), cube = product(square, x);
    int32_t higher =
        divided(product(divided(product(square, square), 2) + cube, third) + square, 1);
    return (int32_t)((int64_t)at_centre + product(at_centre, x + higher));
}

/* The argument has 26 bits after the point. Each bit of its whole quarters is one more factor. */
int32_t wf_tfl_exp(int32_t difference, double scale)
{
    static const int32_t factors[] = {1672461947, 1302514674, 790015084, 290630308,
                                      39332535,   720401,     242};
    const int32_t quarter = 1 << 24;
    int exponent;
    int64_t multiplier =
        (int64_t)round(ldexp(frexp(fmin(ldexp(scale, 26), INT32_MAX), &exponent), 31));
    if (multiplier > INT32_MAX) {
        multiplier /= 2;
        exponent++;
    }
    if (difference > floor(ldexp(31, 26 - exponent)))
        return 0;
    int32_t argument = product((int32_t)ldexp(-difference, exponent), (int32_t)multiplier);
    if (!argument)
        return INT32_MAX;
    int32_t rest = (argument & (quarter - 1)) - quarter, result = exp_near_zero(rest * 32);
    for (int bit = 0; bit < (int)(sizeof factors / sizeof *factors); bit++)
        if ((rest - argument) & quarter << bit)
            result = product(result, factors[bit]);
    return result;
}
