/* The arithmetic that C has no operator for. weft calls these functions to fold literals, and also
 * copies their text into each emitted file that needs them, so the two give the same bits. */
#ifndef WEFT_DIALECT_SCALAR_HELPERS_H
#define WEFT_DIALECT_SCALAR_HELPERS_H

#include <math.h>
#include <stdint.h>
#include <string.h>

static inline int32_t weft_bits_of(float value)
{
    int32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline float weft_float_of(int32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* A NaN wins, and 0 is above -0. */
static inline float weft_max(float a, float b)
{
    return (a > b) | (a != a) | ((a == b) & (weft_bits_of(b) < 0)) ? a : b;
}

/* A NaN wins, and -0 is below 0. */
static inline float weft_min(float a, float b)
{
    return (a < b) | (a != a) | ((a == b) & (weft_bits_of(b) >= 0)) ? a : b;
}

static inline int32_t weft_clamp(int32_t value, int32_t low, int32_t high)
{
    value = value > low ? value : low;
    return value < high ? value : high;
}

/* Toward zero. It saturates, and a NaN gives 0. */
static inline int32_t weft_to_int32(float value)
{
    if (value > -0x1p31F && value < 0x1p31F)
        return (int32_t)value;
    return value > 0 ? INT32_MAX : value < 0 ? INT32_MIN : 0;
}

/* Toward zero. It saturates, and a NaN gives 0. */
static inline int64_t weft_to_int64(float value)
{
    if (value > -0x1p63F && value < 0x1p63F)
        return (int64_t)value;
    return value > 0 ? INT64_MAX : value < 0 ? INT64_MIN : 0;
}

static inline int32_t weft_leading_zeros(uint64_t value, int32_t bits)
{
    for (; value; value >>= 1)
        bits--;
    return bits;
}

/* value * multiplier / 2^shift, for a shift of 33 to 62. It rounds once (0) or twice (1), as TOSA
 * and TFLite do; or twice as if the value were above 0 (2). */
static inline int32_t weft_scale_down(int32_t value, int32_t multiplier, int32_t shift,
                                      int rounding)
{
    int32_t sign = rounding == 1 ? value >> 31 : 0, high = (1 << (shift - 33)) + sign;
    uint32_t low = rounding ? (uint32_t)sign << 31 | 0x40000000U : 0;
    int64_t sum = (int64_t)value * multiplier + (int64_t)((uint64_t)high << 32 | low);
    return (int32_t)(sum >> 32) >> (shift - 32);
}

/* Likewise for any shift. */
static inline int32_t weft_scale(int32_t value, int32_t multiplier, int32_t shift, int rounding)
{
    if (shift > 32 && shift < 63)
        return weft_scale_down(value, multiplier, shift, rounding);
    shift = shift & 63;
    int64_t half = (int64_t)(UINT64_C(1) << shift >> 1);
    if (rounding && shift > 31)
        half += rounding == 1 && value < 0 ? -0x40000000 : 0x40000000;
    return (int32_t)((int64_t)((uint64_t)((int64_t)value * multiplier) + (uint64_t)half) >> shift);
}

#endif
