#include "dialect/scalar/linear.h"

#include <stdlib.h>

#define LARGEST_SMALL_INDEX (INT64_C(1) << 40)

bool wf_is_small_index(const wf_scalar *index)
{
    return index->type == WF_INDEX && index->low >= -LARGEST_SMALL_INDEX &&
           index->high <= LARGEST_SMALL_INDEX;
}

/* Figures wrap if they are absurd, which only an index far outside every tensor can be. */
static int64_t plus_product(int64_t base, int64_t a, int64_t b)
{
    return (int64_t)((uint64_t)base + (uint64_t)a * (uint64_t)b);
}

static void add_atom(wf_pool *pool, wf_sum *sum, const wf_scalar *atom, int64_t factor)
{
    size_t place = 0;
    while (place < sum->count && sum->atoms[place] != atom)
        place++;
    if (place == WF_MOST_ADDENDS) {
        *sum = (wf_sum){{wf_total(pool, sum)}, {1}, .count = 1};
        place = 1;
    }
    if (place == sum->count) {
        sum->atoms[sum->count++] = atom;
        sum->factors[place] = 0;
    }
    sum->factors[place] = plus_product(sum->factors[place], factor, 1);
    if (!sum->factors[place]) {
        sum->count--;
        sum->atoms[place] = sum->atoms[sum->count];
        sum->factors[place] = sum->factors[sum->count];
    }
}

void wf_sum_add(wf_pool *pool, wf_sum *sum, const wf_scalar *index, int64_t factor)
{
    if (index->kind != WF_S_LINEAR && !wf_is_constant(index)) {
        add_atom(pool, sum, index, factor);
        return;
    }
    sum->constant = plus_product(sum->constant, index->value.integer, factor);
    for (size_t i = 0; i < index->count; i++)
        add_atom(pool, sum, index->operands[i], plus_product(0, index->factors[i], factor));
}

wf_sum wf_sum_of(wf_pool *pool, const wf_scalar *index)
{
    wf_sum sum;
    sum.constant = 0;
    sum.count = 0;
    wf_sum_add(pool, &sum, index, 1);
    return sum;
}

/* The largest factors come first, as the dims of a tensor do. */
static bool goes_before(const wf_scalar *a, int64_t a_factor, const wf_scalar *b, int64_t b_factor)
{
    uint64_t a_size = a_factor < 0 ? 0 - (uint64_t)a_factor : (uint64_t)a_factor;
    uint64_t b_size = b_factor < 0 ? 0 - (uint64_t)b_factor : (uint64_t)b_factor;
    if (a_size != b_size)
        return a_size > b_size;
    return a->loops != b->loops ? a->loops < b->loops : a->id < b->id;
}

const wf_scalar *wf_total(wf_pool *pool, const wf_sum *sum)
{
    if (!sum->count)
        return wf_index(pool, sum->constant);
    if (sum->count == 1 && sum->factors[0] == 1 && !sum->constant)
        return sum->atoms[0];
    const wf_scalar *atoms[WF_MOST_ADDENDS];
    int64_t factors[WF_MOST_ADDENDS], low = sum->constant, high = sum->constant;
    for (size_t i = 0; i < sum->count; i++) {
        const wf_scalar *atom = sum->atoms[i];
        int64_t factor = sum->factors[i];
        size_t place = i;
        for (; place && goes_before(atom, factor, atoms[place - 1], factors[place - 1]); place--) {
            atoms[place] = atoms[place - 1];
            factors[place] = factors[place - 1];
        }
        atoms[place] = atom;
        factors[place] = factor;
        low = wf_add(low, wf_mul(factor, factor > 0 ? atom->low : atom->high));
        high = wf_add(high, wf_mul(factor, factor > 0 ? atom->high : atom->low));
    }
    return wf_intern(pool, (wf_scalar){WF_S_LINEAR,
                                       WF_INDEX,
                                       sum->count,
                                       atoms,
                                       factors,
                                       {sum->constant},
                                       .low = low,
                                       .high = high == WF_UNKNOWN ? INT64_MAX : high});
}

int64_t wf_factor_of(const wf_scalar *index, const wf_scalar *atom)
{
    for (size_t i = 0; index->kind == WF_S_LINEAR && i < index->count; i++)
        if (index->operands[i] == atom)
            return index->factors[i];
    return index == atom;
}

const wf_scalar *wf_add_multiple(wf_pool *pool, const wf_scalar *base, const wf_scalar *index,
                                 int64_t factor)
{
    wf_sum sum = wf_sum_of(pool, base);
    wf_sum_add(pool, &sum, index, factor);
    return wf_total(pool, &sum);
}

const wf_scalar *wf_affine(wf_pool *pool, const wf_scalar *index, int64_t factor, int64_t constant)
{
    return wf_add_multiple(pool, wf_index(pool, constant), index, factor);
}

static int64_t floor_div(int64_t a, int64_t b)
{
    return a / b - (a % b < 0);
}

/* The index as unit * multiples + rest, where the rest's least value is in [0, unit). */
static const wf_scalar *take_multiples(wf_pool *pool, const wf_scalar *index, int64_t unit,
                                       const wf_scalar **rest)
{
    wf_sum all = wf_sum_of(pool, index), multiples = wf_sum_of(pool, wf_index(pool, 0));
    for (size_t i = 0; i < all.count; i++)
        if (all.factors[i] % unit == 0)
            wf_sum_add(pool, &multiples, all.atoms[i], all.factors[i] / unit);
    multiples.constant +=
        floor_div(wf_add_multiple(pool, index, wf_total(pool, &multiples), -unit)->low, unit);
    *rest = wf_add_multiple(pool, index, wf_total(pool, &multiples), -unit);
    return wf_total(pool, &multiples);
}

/* For an index that is not negative. (4x + y) / 8 is x / 2 if y is below 4. */
static const wf_scalar *plain_quotient(wf_pool *pool, const wf_scalar *index, int64_t divisor)
{
    if (index->kind == WF_S_QUOTIENT && wf_mul(index->value.integer, divisor) != WF_UNKNOWN)
        return wf_quotient(pool, index->operands[0], index->value.integer * divisor);
    int64_t unit = divisor;
    for (size_t i = 0; index->kind == WF_S_LINEAR && i < index->count; i++) {
        unit = wf_gcd(unit, llabs(index->factors[i]));
        const wf_scalar *rest, *multiples = take_multiples(pool, index, unit, &rest);
        if (unit > 1 && unit < divisor && rest->high < unit)
            return wf_quotient(pool, multiples, divisor / unit);
    }
    return wf_intern(pool, (wf_scalar){WF_S_QUOTIENT, WF_INDEX, 1, &index, .value = {divisor},
                                       .low = index->low / divisor, .high = index->high / divisor});
}

const wf_scalar *wf_quotient(wf_pool *pool, const wf_scalar *index, int64_t divisor)
{
    if (floor_div(index->low, divisor) == floor_div(index->high, divisor))
        return wf_index(pool, floor_div(index->low, divisor));
    const wf_scalar *rest, *multiples = take_multiples(pool, index, divisor, &rest);
    return rest->high < divisor
               ? multiples
               : wf_add_multiple(pool, multiples, plain_quotient(pool, rest, divisor), 1);
}

const wf_scalar *wf_modulo(wf_pool *pool, const wf_scalar *index, int64_t divisor)
{
    /* Its addends do not show how small it is. */
    wf_scalar *rest =
        (wf_scalar *)wf_add_multiple(pool, index, wf_quotient(pool, index, divisor), -divisor);
    if (rest->kind == WF_S_LINEAR && wf_max(rest->low, 0) < wf_min(rest->high, divisor - 1)) {
        rest->low = wf_max(rest->low, 0);
        rest->high = wf_min(rest->high, divisor - 1);
    }
    return rest;
}
