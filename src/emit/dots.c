/* Dot products of int8, as calls of the helpers in runtime/simd.h. A helper computes up to four
 * sums at once, and loads only once what they have in common. A run is the contiguous elements that
 * one factor of a sum reads. */
#include "emit/simd.h"

enum {
    MOST_SUMS = 4 /* of one helper */
};

/* If a trip only adds a product to the sum: the load of a factor that is an int8. Else NULL. */
static const wf_scalar *factor_of(wf_reduction reduction, size_t sum, size_t side)
{
    const wf_scalar *next = reduction.nexts[sum];
    if (next->kind != WF_S_ADD || next->type != WF_I32 ||
        next->operands[0] != reduction.carried[sum] || next->operands[1]->kind != WF_S_MUL)
        return NULL;
    const wf_scalar *factor = next->operands[1]->operands[side],
                    *load = factor->kind == WF_S_CONVERT ? factor->operands[0] : factor;
    return load->kind == WF_S_LOAD && load->type == WF_I8 ? load : NULL;
}

bool wf_is_byte_dot(wf_pool *pool, wf_reduction reduction)
{
    for (size_t i = 0; i < 2 * reduction.count; i++) {
        const wf_scalar *load = factor_of(reduction, i / 2, i % 2);
        if (!load || reduction.carried[i / 2]->high != reduction.carried[0]->high ||
            !wf_is_dense_along(pool, load, reduction.loop))
            return false;
    }
    return true;
}

static const wf_scalar *run_of(wf_pool *pool, wf_reduction reduction, size_t sum, size_t side)
{
    return wf_place_on_trip(pool, factor_of(reduction, sum, side), reduction.loop,
                            wf_index(pool, 0));
}

/* From one address to another; WF_UNKNOWN unless that is a constant. */
static int64_t distance(wf_pool *pool, const wf_scalar *from, const wf_scalar *to)
{
    int64_t step = wf_constant_offset(pool, to) - wf_constant_offset(pool, from);
    return wf_offset(pool, from, wf_index(pool, step)) == to ? step : WF_UNKNOWN;
}

/* The sums of a block are versions of one, and so have the range of `like`. */
static void take_sums(wf_pool *pool, const wf_scalar *sums, const wf_scalar *like, size_t count,
                      const wf_scalar **results)
{
    for (size_t i = 0; i < count; i++)
        results[i] =
            wf_helper_like(pool, like, "weft_sum",
                           (const wf_scalar *[]){sums, wf_constant(pool, WF_I32, (int64_t)i)}, 2);
}

/* The runs of some sums, by sum and by side. */
typedef const wf_scalar *runs[MOST_SUMS][2];

/* How many of the first sums share their run on one side, and step evenly on the other. */
static size_t length_of_row(wf_pool *pool, runs r, size_t count, size_t shared)
{
    int64_t step = count > 1 ? distance(pool, r[0][!shared], r[1][!shared]) : WF_UNKNOWN;
    size_t length = 1;
    while (step != WF_UNKNOWN && length < count && r[length][shared] == r[0][shared] &&
           distance(pool, r[length - 1][!shared], r[length][!shared]) == step)
        length++;
    return length;
}

/* Whether the sums are two such rows of two, with the same runs on the side that steps. A sum's
 * neighbour in its row comes `gap` after it. */
static bool is_square(wf_pool *pool, runs r, size_t shared, size_t gap)
{
    size_t below = 3 - gap;
    return r[0][shared] == r[gap][shared] && r[below][shared] == r[3][shared] &&
           r[0][!shared] == r[below][!shared] && r[gap][!shared] == r[3][!shared] &&
           distance(pool, r[0][!shared], r[gap][!shared]) != WF_UNKNOWN;
}

/* Returns how many sums it has done. A filter is on side 1, and its runs step evenly. */
static size_t call_helper(wf_pool *pool, wf_reduction reduction, size_t first, bool has_squares,
                          const wf_scalar **results)
{
    size_t count = reduction.count - first < MOST_SUMS ? reduction.count - first : MOST_SUMS,
           order[] = {0, 1, 2, 3}, gap = 0, shared = 0, given = 0;
    runs r;
    /* The last sum stands in for those that are missing. */
    for (size_t sum = 0; sum < MOST_SUMS; sum++)
        for (size_t side = 0; side < 2; side++)
            r[sum][side] = run_of(pool, reduction, first + (sum < count ? sum : count - 1), side);
    if (has_squares && count == MOST_SUMS)
        gap = is_square(pool, r, shared, 1) ? 1 : is_square(pool, r, shared, 2) ? 2 : 0;
    if (gap) {
        order[1] = gap;
        order[2] = 3 - gap;
    } else {
        shared = length_of_row(pool, r, count, 1) > 1;
        count = length_of_row(pool, r, count, shared);
    }
    const wf_scalar *operands[MOST_SUMS + 5], *sums[MOST_SUMS];
    for (size_t i = 0; i < MOST_SUMS; i++)
        operands[given++] =
            i < count ? reduction.firsts[first + order[i]] : wf_constant(pool, WF_I32, 0);
    operands[given++] = r[0][shared];
    if (gap)
        operands[given++] = r[3][shared];
    operands[given++] = r[0][!shared];
    operands[given++] = wf_constant(
        pool, WF_I32, count > 1 ? distance(pool, r[0][!shared], r[order[1]][!shared]) : 0);
    if (!gap)
        operands[given++] = wf_constant(pool, WF_I32, (int64_t)count);
    operands[given++] = wf_constant(pool, WF_I32, wf_trips_of(reduction.loop));
    take_sums(pool,
              wf_helper(pool, WF_SUMS, gap ? "weft_square_of_dots" : "weft_dots", operands, given),
              reduction.carried[first], count, sums);
    for (size_t i = 0; i < count; i++)
        results[first + order[i]] = sums[i];
    return count;
}

void wf_call_dots(wf_pool *pool, wf_reduction reduction, int64_t simd_bytes,
                  const wf_scalar **results)
{
    for (size_t done = 0; done < reduction.count;)
        done += call_helper(pool, reduction, done, simd_bytes == WF_WORD_BYTES, results);
}

void wf_multiply_words(wf_pool *pool, wf_reduction *reduction)
{
    const wf_scalar *operands[MOST_SUMS + 2];
    if (reduction->count != MOST_SUMS)
        return;
    for (size_t i = 0; i < 2 * MOST_SUMS; i++) {
        size_t sum = i / 2, side = i % 2;
        const wf_scalar *load = factor_of(*reduction, sum, side);
        const wf_scalar *word =
            load && wf_is_small_index(load->operands[1])
                ? wf_offset(pool, load->operands[0],
                            wf_affine(pool, load->operands[1], 1, -(int64_t)sum))
                : NULL;
        if (!word || (sum && word != operands[MOST_SUMS + side]))
            return;
        operands[sum] = reduction->carried[sum];
        operands[MOST_SUMS + side] = word;
    }
    const wf_scalar **nexts = WF_NEW_ARRAY(pool->arena, const wf_scalar *, MOST_SUMS);
    take_sums(pool, wf_helper(pool, WF_SUMS, "weft_products", operands, WF_COUNT_OF(operands)),
              reduction->carried[0], MOST_SUMS, nexts);
    reduction->nexts = nexts;
}

const wf_scalar *wf_dsp_form(wf_rewriter *r, const wf_scalar *node)
{
    const wf_scalar *const *in = node->operands;
    if (node->kind == WF_S_MIN && node->type == WF_I32 && wf_is_integer(in[1], INT8_MAX) &&
        in[0]->kind == WF_S_MAX && wf_is_integer(in[0]->operands[1], INT8_MIN))
        return wf_helper_like(r->pool, node, "weft_saturate", wf_versions_of(r, in[0]->operands[0]),
                              1);
    if (node->kind != WF_S_SCALE || node->value.integer == WF_ROUND_ONCE ||
        in[0]->low < INT32_MIN / 2 || in[0]->high > INT32_MAX / 2 || in[2]->low < 32 ||
        in[2]->high > 62)
        return NULL;
    const wf_scalar *operands[] = {*wf_versions_of(r, in[0]), *wf_versions_of(r, in[1]),
                                   *wf_versions_of(r, in[2]),
                                   wf_constant(r->pool, WF_I32, node->value.integer)};
    return wf_helper_like(r->pool, node, "weft_scale_twice", operands, WF_COUNT_OF(operands));
}
