/* A convolution of few channels has runs too short for a dot product. So each pixel's window is
 * first copied to a small array, and all channels of the result then read that as one run. */
#include "emit/simd.h"

#include "dialect/scalar/tabulate.h"

static const struct {
    int64_t largest_window; /* in bytes, which lie on the stack */
    int64_t least_readers;
} limits = {.largest_window = 256, .least_readers = 4};

static bool is_byte_load(const wf_scalar *factor)
{
    return factor->kind == WF_S_CONVERT && factor->operands[0]->kind == WF_S_LOAD &&
           factor->operands[0]->type == WF_I8;
}

static const wf_scalar *sum_over_window(wf_rewriter *r, const wf_scalar *node)
{
    wf_pool *pool = r->pool;
    const wf_scalar *reader = r->user, *parts[1 + WF_MOST_DIMS], *next = node,
                    *place = wf_index(pool, 0);
    wf_reduction outer = {0}, inner = {0};
    size_t depth = 0;
    for (; next->kind == WF_S_RESULT && depth < WF_MOST_DIMS; next = inner.nexts[0]) {
        wf_reduction level = wf_reduced(next->operands[0]);
        if (level.count != 1 || (depth && level.firsts[0] != inner.carried[0]) ||
            (!depth && node->carries) ||
            (place->high + 1) * wf_trips_of(level.loop) > limits.largest_window)
            return NULL;
        outer = depth ? outer : level;
        inner = level;
        parts[++depth] = level.loop;
        place = wf_add_multiple(pool, level.loop, place, wf_trips_of(level.loop));
    }
    if (depth < 2 || next->kind != WF_S_ADD || next->operands[0] != inner.carried[0] ||
        next->operands[1]->kind != WF_S_MUL || !is_byte_load(next->operands[1]->operands[0]) ||
        !is_byte_load(next->operands[1]->operands[1]))
        return NULL;
    const wf_scalar *weight = next->operands[1]->operands[1]->operands[0];
    parts[0] = next->operands[1]->operands[0]->operands[0];
    if (parts[0]->loops & reader->loops || !(weight->loops & reader->loops) ||
        weight->operands[0]->loops || !wf_is_small_index(weight->operands[1]))
        return NULL;
    const wf_scalar *filter = wf_add_multiple(pool, weight->operands[1], place, -1);
    const wf_scalar *filters = weight->operands[0];
    /* Literal weights are put in the order of the window. */
    if (filter->loops & place->loops) {
        if (weight->varies || weight->loops & ~(reader->loops | place->loops))
            return NULL;
        const wf_scalar *value = parts[0];
        parts[0] = reader;
        filters = wf_address_of(pool, wf_evaluate_over(pool, weight, parts, 1 + depth));
        filter = wf_affine(pool, reader, place->high + 1, 0);
        parts[0] = value;
    }
    const wf_scalar *loop = wf_resized_loop(pool, inner.loop, place->high + 1), *result;
    const wf_scalar *product =
        wf_apply(pool, WF_S_MUL, wf_load(pool, wf_gather(pool, parts, 1 + depth), loop),
                 wf_load(pool, filters, wf_add_multiple(pool, filter, loop, 1)));
    next = wf_apply(pool, WF_S_ADD, inner.carried[0], product);
    wf_reduce(pool, (wf_reduction){loop, 1, outer.firsts, inner.carried, &next}, &result);
    return result;
}

bool wf_gather_windows(wf_pool *pool, wf_store_nest *nest)
{
    if (!nest->depth || wf_trips_of(nest->loops[nest->depth - 1]) < limits.least_readers)
        return false;
    wf_rewriter r = wf_rewriter_of(pool, 1);
    r.replace = sum_over_window;
    r.user = (void *)nest->loops[nest->depth - 1];
    *nest = wf_rewritten_nest(&r, *nest);
    wf_scalar_vec nodes = wf_nodes_of(pool->arena, nest->stores, nest->count);
    WF_EACH (const wf_scalar *, node, nodes)
        if ((*node)->kind == WF_S_GATHER)
            return true;
    return false;
}
