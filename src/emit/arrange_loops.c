/* Arranges a nest's loops for speed. Work on literals alone first becomes a table. Then the loops
 * are sorted, cut at their tests, merged where memory is contiguous, and blocked. */
#include "emit/simd.h"

#include "dialect/scalar/tabulate.h"

enum {
    CHEAP_TEST = 16 /* steps of a loop, among which the choice of an address costs little */
};

static const wf_scalar *table_for(wf_rewriter *r, const wf_scalar *node)
{
    bool is_known = !node->varies && !node->carries && !node->is_address && node->count;
    return is_known && node->type != WF_BOOLEAN ? wf_tabulate(r->pool, node) : NULL;
}

static void drop_single_trips(wf_store_nest *nest)
{
    size_t kept = 0;
    for (size_t level = 0; level < nest->depth; level++)
        if (!wf_is_constant(nest->loops[level]))
            nest->loops[kept++] = nest->loops[level];
    nest->depth = kept;
}

/* A loop that a reduction does not depend on goes inside, as that along the row of a softmax.
 * Returns whether there is such a loop. */
static bool sort_loops(wf_pool *pool, wf_store_nest *nest)
{
    wf_scalar_vec nodes = wf_nodes_of(pool->arena, nest->stores, nest->count);
    size_t bystanders[WF_LOOP_SLOTS] = {0}, total = 0;
    for (size_t level = 0; level < nest->depth; level++) {
        const wf_scalar *loop = nest->loops[level];
        size_t count = 0, place = level;
        WF_EACH (const wf_scalar *, node, nodes)
            count += (*node)->kind == WF_S_REDUCTION && !((*node)->loops & loop->loops);
        for (; place && bystanders[nest->loops[place - 1]->value.integer] > count; place--)
            nest->loops[place] = nest->loops[place - 1];
        nest->loops[place] = loop;
        total += bystanders[loop->value.integer] = count;
    }
    return total > 0;
}

/* Whether the two loops appear only as outer * trips + inner. */
static bool can_merge(wf_scalar_vec nodes, const wf_scalar *outer, const wf_scalar *inner)
{
    WF_EACH (const wf_scalar *, each, nodes) {
        const wf_scalar *node = *each;
        if (node->kind == WF_S_LINEAR &&
            wf_factor_of(node, outer) != wf_mul(wf_factor_of(node, inner), wf_trips_of(inner)))
            return false;
        for (size_t i = 0; node->kind != WF_S_LINEAR && i < node->count; i++)
            if (node->operands[i] == outer || node->operands[i] == inner)
                return false;
    }
    return wf_mul(wf_trips_of(outer), wf_trips_of(inner)) <= INT32_MAX;
}

static wf_rewriter merging(wf_pool *pool, const wf_scalar *outer, const wf_scalar **inner)
{
    wf_rewriter r = wf_rewriter_of(pool, 1);
    const wf_scalar *zero = wf_index(pool, 0),
                    *merged =
                        wf_resized_loop(pool, *inner, wf_trips_of(outer) * wf_trips_of(*inner));
    wf_replace_leaf(&r, outer, &zero);
    wf_replace_leaf(&r, *inner, &merged);
    *inner = merged;
    return r;
}

static void merge_reductions(wf_rewriter *r, wf_reduction outer, const wf_scalar **results)
{
    wf_pool *pool = r->pool;
    const wf_scalar *first = outer.nexts[0];
    bool is_nested =
        outer.count == 1 && first->kind == WF_S_RESULT && first->operands[0]->count == 4;
    wf_reduction inner = is_nested ? wf_reduced(first->operands[0]) : outer;
    if (!is_nested || inner.firsts[0] != outer.carried[0] ||
        inner.nexts[0]->carries & outer.loop->loops ||
        !can_merge(wf_nodes_of(pool->arena, inner.nexts, 1), outer.loop, inner.loop)) {
        wf_reduce(pool, outer, results);
        return;
    }
    wf_rewriter merger = merging(pool, outer.loop, &inner.loop);
    inner.firsts = outer.firsts;
    inner.nexts = wf_versions_of(&merger, inner.nexts[0]);
    wf_reduce(pool, inner, results);
}

static wf_store_nest merge_loops(wf_pool *pool, wf_store_nest nest)
{
    wf_rewriter r = wf_rewriter_of(pool, 1);
    r.reduce = merge_reductions;
    nest = wf_rewritten_nest(&r, nest);
    drop_single_trips(&nest);
    for (size_t level = 1; level < nest.depth; level++) {
        if (!can_merge(wf_nodes_of(pool->arena, nest.stores, nest.count), nest.loops[level - 1],
                       nest.loops[level]))
            continue;
        r = merging(pool, nest.loops[level - 1], &nest.loops[level]);
        nest.loops[level - 1] = wf_index(pool, 0);
        nest = wf_rewritten_nest(&r, nest);
    }
    drop_single_trips(&nest);
    return nest;
}

void wf_arrange_loops(wf_pool *pool, wf_store_nest nest, wf_loop_aims aims, wf_store_nests *nests)
{
    wf_rewriter r = wf_rewriter_of(pool, 1);
    r.replace = table_for;
    nest = wf_rewritten_nest(&r, nest);
    drop_single_trips(&nest);
    /* A second part of a row would find its first part overwritten. */
    if (sort_loops(pool, &nest) && aims.is_in_place) {
        WF_PUSH(pool->arena, *nests, nest);
        return;
    }
    wf_store_nests parts = {0};
    bool has_windows = aims.simd_bytes && wf_gather_windows(pool, &nest);
    wf_split_at_tests(pool, nest,
                      CHEAP_TEST * (has_windows || !aims.simd_bytes ? 1 : aims.simd_bytes), &parts);
    WF_EACH (const wf_store_nest, part, parts)
        wf_block_nest(pool, merge_loops(pool, *part), aims, nests);
}
