/* The C library converts exactly, but spells the decimal point as the locale does. So strtod only
 * ever gets digits and an exponent, and only those are taken from what snprintf writes. */
#include "ir/floats.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct float_format {
    const char *name;
    int exponent_bits, fraction_bits;
} float_format;

static const float_format formats[] = {
    {"f64", 11, 52}, {"f32", 8, 23}, {"f16", 5, 10}, {"bf16", 8, 7}};

enum {
    HUGE_EXPONENT = 1000000000 /* beyond which any decimal is 0 or infinite */
};

static const float_format *format_of(const wf_term *type)
{
    for (size_t i = 0; i < WF_COUNT_OF(formats); i++)
        if (!type || wf_str_is(wf_text_of(wf_resolve(type)), formats[i].name))
            return &formats[i];
    return NULL;
}

bool wf_is_common_float(const wf_term *type)
{
    return format_of(type) != NULL;
}

static uint64_t ones(int count)
{
    return (UINT64_C(1) << count) - 1;
}

double wf_float_from_bits(const wf_term *type, uint64_t bits)
{
    const float_format *f = format_of(type);
    uint64_t fraction = bits & ones(f->fraction_bits);
    uint64_t exponent = bits >> f->fraction_bits & ones(f->exponent_bits);
    int scale = (exponent ? (int)exponent : 1) - (int)ones(f->exponent_bits - 1) - f->fraction_bits;
    double size =
        ldexp((double)(exponent ? fraction + ones(f->fraction_bits) + 1 : fraction), scale);
    if (exponent == ones(f->exponent_bits))
        size = fraction ? NAN : INFINITY;
    return bits >> (f->exponent_bits + f->fraction_bits) & 1 ? -size : size;
}

static bool parse_decimal(wf_arena *arena, wf_str text, double *value)
{
    wf_text plain = {.arena = arena};
    int64_t places = 0, exponent = 0;
    bool past_point = false;
    size_t i = 0;
    for (; i < text.length && text.data[i] != 'e' && text.data[i] != 'E'; i++) {
        char c = text.data[i];
        if (wf_is_digit(c) || (c == '-' && !plain.length))
            wf_put_char(&plain, c);
        else if (c != '.' && !wf_is_space(c))
            return false;
        places += past_point;
        past_point |= c == '.';
    }
    bool negative = i + 1 < text.length && text.data[i + 1] == '-';
    for (; i < text.length; i++)
        if (wf_is_digit(text.data[i]))
            exponent = wf_min(exponent * 10 + text.data[i] - '0', HUGE_EXPONENT);
    wf_putf(&plain, "e%" PRId64, (negative ? -exponent : exponent) - places);
    *value = strtod(wf_text_c(&plain), NULL);
    return true;
}

bool wf_parse_float(wf_arena *arena, wf_str text, const wf_term *type, double *value)
{
    if (!wf_str_starts(text, "0x"))
        return text.length && parse_decimal(arena, text, value);
    uint64_t bits;
    if (!wf_is_common_float(type) || !wf_parse_unsigned(text, &bits))
        return false;
    *value = wf_float_from_bits(type, bits);
    return true;
}

static void put_not_finite(wf_text *text, const float_format *f, double value)
{
    uint64_t bits = (signbit(value) ? ones(1 + f->exponent_bits) : ones(f->exponent_bits))
                    << f->fraction_bits;
    wf_putf(text, "0x%" PRIX64, isnan(value) ? bits | UINT64_C(1) << (f->fraction_bits - 1) : bits);
}

static void put_decimal(wf_text *text, double value, int places)
{
    char printed[64];
    snprintf(printed, sizeof printed, "%.*e", places, fabs(value));
    const char *exponent = strrchr(printed, 'e');
    wf_putf(text, "%s%c.%.*s%s", signbit(value) ? "-" : "", printed[0], places, exponent - places,
            exponent);
}

void wf_put_float(wf_text *text, const wf_term *type, double value)
{
    const float_format *f = format_of(type);
    if (!isfinite(value)) {
        put_not_finite(text, f, value);
        return;
    }
    /* A narrow float needs no more digits than an f32, if that holds the value. */
    bool is_single = f != formats && fabs(value) <= FLT_MAX && (double)(float)value == value;
    wf_text trial = {.arena = text->arena};
    for (int places = 1; places < DBL_DECIMAL_DIG; places++) {
        trial.length = 0;
        put_decimal(&trial, value, places);
        double read = 0;
        parse_decimal(text->arena, wf_text_str(&trial), &read);
        if (read == value || (is_single && fabs(read) <= FLT_MAX && (float)read == (float)value))
            break;
    }
    wf_put_str(text, wf_text_str(&trial));
}
