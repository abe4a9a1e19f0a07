/* What the steps that arrange loops have in common. */
#include "emit/loops.h"

wf_store_nest wf_rewritten_nest(wf_rewriter *rewriter, wf_store_nest nest)
{
    size_t width = rewriter->width;
    const wf_scalar **stores =
        WF_NEW_ARRAY(rewriter->pool->arena, const wf_scalar *, nest.count *width);
    for (size_t i = 0; i < nest.count * width; i++)
        stores[i] = wf_versions_of(rewriter, nest.stores[i % nest.count])[i / nest.count];
    nest.stores = stores;
    nest.count *= width;
    return nest;
}

wf_store_nest wf_part_of_nest(wf_pool *pool, wf_store_nest nest, size_t level, wf_interval trips,
                              int64_t block, bool as_lanes)
{
    const wf_scalar *old = nest.loops[level],
                    *loop = wf_resized_loop(pool, old, wf_length(trips) / block);
    wf_rewriter r = wf_rewriter_of(pool, as_lanes ? 1 : (size_t)block);
    const wf_scalar **indices = WF_NEW_ARRAY(pool->arena, const wf_scalar *, r.width);
    for (size_t i = 0; i < r.width; i++)
        indices[i] = wf_affine(pool, loop, block, trips.begin + (int64_t)i);
    if (as_lanes && block > 1) {
        /* The last slot is the deepest, and no other loop has it. */
        nest.lane = wf_resized_loop(pool, &(wf_scalar){.value = {WF_LOOP_SLOTS - 1}}, block);
        r.lanes = nest.lane->loops;
        indices[0] = wf_add_multiple(pool, indices[0], nest.lane, 1);
    }
    wf_replace_leaf(&r, old, indices);
    nest.loops[level] = loop;
    return wf_rewritten_nest(&r, nest);
}

bool wf_has_reduction_in(wf_arena *arena, const wf_scalar *const *roots, size_t count,
                         uint64_t loops)
{
    wf_scalar_vec nodes = wf_nodes_of(arena, roots, count);
    WF_EACH (const wf_scalar *, node, nodes)
        if ((*node)->kind == WF_S_REDUCTION && (*node)->loops & loops)
            return true;
    return false;
}
