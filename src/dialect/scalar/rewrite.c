#include "dialect/scalar/rewrite.h"

static void collect(wf_map *seen, wf_scalar_vec *nodes, const wf_scalar *node)
{
    void **slot = wf_map_slot(seen, WF_KEY(node->id));
    if (*slot)
        return;
    *slot = (void *)node;
    for (size_t i = 0; i < node->count; i++)
        collect(seen, nodes, node->operands[i]);
    WF_PUSH(seen->arena, *nodes, node);
}

wf_scalar_vec wf_nodes_of(wf_arena *arena, const wf_scalar *const *roots, size_t count)
{
    wf_map seen = {.arena = arena};
    wf_scalar_vec nodes = {0};
    for (size_t i = 0; i < count; i++)
        collect(&seen, &nodes, roots[i]);
    return nodes;
}

wf_rewriter wf_rewriter_of(wf_pool *pool, size_t width)
{
    return (wf_rewriter){pool, width, {.arena = pool->arena}, .loops = 0};
}

static const wf_scalar **new_list(const wf_rewriter *r, size_t count)
{
    return WF_NEW_ARRAY(r->pool->arena, const wf_scalar *, count);
}

void wf_replace_leaf(wf_rewriter *rewriter, const wf_scalar *old,
                     const wf_scalar *const *replacements)
{
    *wf_map_slot(&rewriter->done, WF_KEY(old->id)) = wf_duplicate(
        rewriter->pool->arena, (const void *)replacements, rewriter->width * sizeof *replacements);
    rewriter->loops |= old->kind == WF_S_LOOP ? old->loops : 0;
    rewriter->carries |= old->carries;
}

/* All versions of each of some nodes, node by node. */
static const wf_scalar **versions_of_all(wf_rewriter *r, const wf_scalar *const *nodes,
                                         size_t count)
{
    const wf_scalar **all = new_list(r, count * r->width);
    for (size_t i = 0; i < count; i++)
        memcpy((void *)(all + i * r->width), (const void *)wf_versions_of(r, nodes[i]),
               r->width * sizeof *all);
    return all;
}

/* Likewise, of its results. */
static const wf_scalar **rewrite_reduction(wf_rewriter *r, wf_reduction old)
{
    size_t count = old.count * r->width;
    const wf_scalar **firsts = versions_of_all(r, old.firsts, old.count),
                    **carried = new_list(r, count), **results = new_list(r, count);
    for (size_t i = 0; i < count; i++) {
        const wf_scalar *like = old.carried[i / r->width];
        carried[i] = wf_carried_by(r->pool, old.loop, i, like, like->loops | r->lanes);
    }
    for (size_t i = 0; i < old.count; i++)
        wf_replace_leaf(r, old.carried[i], carried + i * r->width);
    wf_reduction reduction = {old.loop, count, firsts, carried,
                              versions_of_all(r, old.nexts, old.count)};
    if (r->reduce)
        r->reduce(r, reduction, results);
    else
        wf_reduce(r->pool, reduction, results);
    return results;
}

static const wf_scalar *const *rewrite(wf_rewriter *r, const wf_scalar *node)
{
    if (node->kind == WF_S_REDUCTION)
        return rewrite_reduction(r, wf_reduced(node));
    bool changes = node->count && (r->replace || r->reduce || node->loops & r->loops ||
                                   node->carries & r->carries);
    const wf_scalar *replacement = r->replace ? r->replace(r, node) : NULL;
    if (changes && !replacement && node->kind == WF_S_RESULT)
        return wf_versions_of(r, node->operands[0]) + (size_t)node->value.integer * r->width;
    const wf_scalar **versions = new_list(r, r->width);
    for (size_t version = 0; version < r->width; version++) {
        const wf_scalar *operands[WF_MOST_ADDENDS];
        for (size_t i = 0; changes && !replacement && i < node->count; i++)
            operands[i] = wf_versions_of(r, node->operands[i])[version];
        versions[version] = replacement ? replacement
                            : changes   ? wf_remake(r->pool, node, operands)
                                        : node;
    }
    return versions;
}

const wf_scalar *const *wf_versions_of(wf_rewriter *rewriter, const wf_scalar *node)
{
    void **slot = wf_map_slot(&rewriter->done, WF_KEY(node->id));
    if (!*slot)
        *slot = (void *)rewrite(rewriter, node);
    return *slot;
}

void wf_run_trip(wf_pool *pool, wf_reduction reduction, const wf_scalar *trip,
                 const wf_scalar **values)
{
    wf_rewriter r = wf_rewriter_of(pool, 1);
    wf_replace_leaf(&r, reduction.loop, &trip);
    for (size_t i = 0; i < reduction.count; i++)
        wf_replace_leaf(&r, reduction.carried[i], &values[i]);
    for (size_t i = 0; i < reduction.count; i++)
        values[i] = wf_versions_of(&r, reduction.nexts[i])[0];
}
