/* 64-bit arithmetic that cannot wrap. */
#ifndef WEFT_SUPPORT_CHECKED_H
#define WEFT_SUPPORT_CHECKED_H

#include <stdbool.h>
#include <stdint.h>

/* Stands for a dynamic size, stride or offset, as in MLIR, and for any figure that is unknown. */
#define WF_UNKNOWN INT64_MIN

/* wf_add and wf_mul give WF_UNKNOWN for an unknown operand or on overflow, so a long
 * calculation needs one test at its end. */
static inline int64_t wf_add(int64_t a, int64_t b)
{
    int64_t sum;
    bool lost = a == WF_UNKNOWN || b == WF_UNKNOWN || __builtin_add_overflow(a, b, &sum);
    return lost ? WF_UNKNOWN : sum;
}

static inline int64_t wf_mul(int64_t a, int64_t b)
{
    int64_t product;
    bool lost = a == WF_UNKNOWN || b == WF_UNKNOWN || __builtin_mul_overflow(a, b, &product);
    return lost ? WF_UNKNOWN : product;
}

/* For a >= 0 or unknown, and b > 0. */
static inline int64_t wf_ceil_div(int64_t a, int64_t b)
{
    return a == WF_UNKNOWN || b <= 0 ? WF_UNKNOWN : a / b + (a % b != 0);
}

static inline int64_t wf_round_up(int64_t a, int64_t multiple)
{
    return wf_mul(wf_ceil_div(a, multiple), multiple);
}

static inline int64_t wf_product(const int64_t *factors, uint64_t count)
{
    int64_t product = 1;
    for (uint64_t i = 0; i < count; i++)
        product = wf_mul(product, factors[i]);
    return product;
}

/* For a, b >= 0: sticks at INT64_MAX. */
static inline int64_t wf_add_saturating(int64_t a, int64_t b)
{
    return a > INT64_MAX - b ? INT64_MAX : a + b;
}

static inline int64_t wf_min(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t wf_max(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static inline int64_t wf_max_or_unknown(int64_t a, int64_t b)
{
    return a == WF_UNKNOWN || b == WF_UNKNOWN ? WF_UNKNOWN : wf_max(a, b);
}

/* For a, b >= 0. */
static inline int64_t wf_gcd(int64_t a, int64_t b)
{
    while (b) {
        int64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

/* The least power of two that is not below `a`, and 2^62 at most. */
static inline int64_t wf_power_of_two_above(int64_t a)
{
    int64_t power = 1;
    while (power < a && power <= INT64_MAX / 2)
        power *= 2;
    return power;
}

/* -1, 0 or 1, for comparison functions. */
static inline int wf_compare(int64_t a, int64_t b)
{
    return (a > b) - (a < b);
}

#endif
