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
        if (!load || !wf_is_dense_along(pool, load, reduction.loop))
            return false;
    }
    return true;
}

const wf_scalar *wf_dot_run(wf_pool *pool, wf_reduction reduction, size_t sum, size_t side)
{
    return wf_place_on_trip(pool, factor_of(reduction, sum, side), reduction.loop,
                            wf_index(pool, 0));
}

static void take_sums(wf_pool *pool, const wf_scalar *sums, const wf_scalar *const *like,
                      size_t count, const wf_scalar **results)
{
    for (size_t i = 0; i < count; i++)
        results[i] =
            wf_helper_like(pool, like[i], "weft_sum",
                           (const wf_scalar *[]){sums, wf_constant(pool, WF_I32, (int64_t)i)}, 2);
}

/* Some sums of a reduction, and the distinct runs on each side of their products. */
typedef struct group {
    const wf_scalar *runs[2][MOST_SUMS];
    size_t counts[2], places[2][MOST_SUMS];
} group;

static group group_of(wf_pool *pool, wf_reduction reduction, size_t first, size_t count)
{
    group g = {.counts = {0, 0}};
    for (size_t i = 0; i < 2 * count; i++) {
        size_t side = i % 2, place = 0;
        const wf_scalar *run = wf_dot_run(pool, reduction, first + i / 2, side);
        while (place < g.counts[side] && g.runs[side][place] != run)
            place++;
        g.runs[side][place] = run;
        g.counts[side] += place == g.counts[side];
        g.places[side][i / 2] = place;
    }
    return g;
}

/* Returns how many sums it has done: as many as form a square, or share one of their runs. */
static size_t call_helper(wf_pool *pool, wf_reduction reduction, size_t first, bool has_squares,
                          const wf_scalar **results)
{
    size_t count = reduction.count - first < MOST_SUMS ? reduction.count - first : MOST_SUMS;
    group g = group_of(pool, reduction, first, count);
    bool is_square = has_squares && count == MOST_SUMS && g.counts[0] == 2 && g.counts[1] == 2;
    for (size_t i = 0; is_square && i < count; i++)
        is_square = g.places[0][i] + g.places[1][i] == (i + 1) / 2 &&
                    (i != 2 || g.places[0][1] != g.places[0][2]);
    while (!is_square && g.counts[0] > 1 && g.counts[1] > 1)
        g = group_of(pool, reduction, first, --count);
    size_t shared = is_square ? g.places[0][1] : g.counts[0] > 1, given = 0;
    const wf_scalar *operands[2 * MOST_SUMS + 3];
    for (size_t i = 0; i < MOST_SUMS; i++)
        operands[given++] = i < count ? reduction.firsts[first + i] : wf_constant(pool, WF_I32, 0);
    for (size_t i = 0; i <= is_square; i++)
        operands[given++] = g.runs[shared][i];
    for (size_t i = 0; i < (is_square ? 2 : MOST_SUMS); i++)
        operands[given++] = g.runs[!shared][i < count ? g.places[!shared][i] : 0];
    if (!is_square)
        operands[given++] = wf_constant(pool, WF_I32, (int64_t)count);
    operands[given++] = wf_constant(pool, WF_I32, wf_trips_of(reduction.loop));
    const wf_scalar *sums =
        wf_helper(pool, WF_SUMS, is_square ? "weft_square_of_dots" : "weft_dots", operands, given);
    take_sums(pool, sums, reduction.carried + first, count, results + first);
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
            load && wf_is_modest(load->operands[1])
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
              reduction->carried, MOST_SUMS, nexts);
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
