/* A pad, a concat or a window tests its indices. Where such a test would run in an inner loop, the
 * loop is cut at the trips where the answer changes, and the ranges of the parts then decide it.
 *
 *     for x < 8: x < 5 ? a[x] : b[x - 5]      for x < 5: a[x];  for x < 3: b[x]
 */
#include "emit/loops.h"

static const struct {
    int64_t widest_edge; /* in trips */
    size_t most_parts;
} limits = {.widest_edge = 3, .most_parts = 64};

enum {
    MOST_CUTS = 8
};

typedef struct cuts {
    const wf_scalar *loop;
    int64_t trips[WF_LOOP_SLOTS]; /* by slot */
    int64_t cheap_test;
    int64_t places[MOST_CUTS + 1]; /* rising */
    size_t count;
    bool has_window; /* some test also depends on another loop */
} cuts;

static void add_place(cuts *c, int64_t place)
{
    size_t at = 0;
    while (at < c->count && c->places[at] < place)
        at++;
    if (place <= 0 || place > c->loop->high || at == MOST_CUTS ||
        (at < c->count && c->places[at] == place))
        return;
    memmove(c->places + at + 1, c->places + at, (c->count - at) * sizeof place);
    c->places[at] = place;
    c->count += c->count < MOST_CUTS;
}

/* `sharers` are the loops among whose trips one answer may serve. */
static void add_tests(cuts *c, const wf_scalar *test, uint64_t sharers)
{
    if (test->kind == WF_S_AND || test->kind == WF_S_OR) {
        add_tests(c, test->operands[0], sharers);
        add_tests(c, test->operands[1], sharers);
    }
    if ((test->kind != WF_S_LT && test->kind != WF_S_LE) || test->loads ||
        !(test->loops & c->loop->loops))
        return;
    const wf_scalar *sum = test->operands[test->kind == WF_S_LE],
                    *bound = test->operands[test->kind == WF_S_LT];
    int64_t factor = wf_factor_of(sum, c->loop), shared = 1;
    for (size_t slot = wf_last_slot(test->loops) + 1;
         slot < WF_LOOP_SLOTS && shared < c->cheap_test; slot++)
        shared *= sharers >> slot & 1 ? c->trips[slot] : 1;
    if (factor <= 0 || !wf_is_constant(bound) || !wf_is_small_index(sum) || shared >= c->cheap_test)
        return;
    int64_t rest_high = sum->high - factor * c->loop->high;
    add_place(c, wf_ceil_div(wf_max(bound->low - rest_high, 0), factor));
    add_place(c, wf_ceil_div(wf_max(bound->low - sum->low, 0), factor));
    c->has_window |= rest_high != sum->low;
}

static void add_tests_of_address(cuts *c, const wf_scalar *address, uint64_t sharers)
{
    if (address->kind == WF_S_SELECT)
        add_tests(c, address->operands[0], sharers);
    for (size_t i = 0; i < address->count; i++)
        if (address->operands[i]->is_address)
            add_tests_of_address(c, address->operands[i], sharers);
}

static cuts cuts_of(wf_scalar_vec nodes, const wf_scalar *loop, int64_t cheap_test)
{
    cuts c = {loop, .cheap_test = cheap_test};
    WF_EACH (const wf_scalar *, node, nodes)
        if ((*node)->kind == WF_S_LOOP)
            c.trips[(*node)->value.integer] = wf_trips_of(*node);
    WF_EACH (const wf_scalar *, node, nodes) {
        if ((*node)->kind == WF_S_LOAD)
            add_tests_of_address(&c, (*node)->operands[0], (*node)->loops);
        else if ((*node)->kind == WF_S_SELECT && !(*node)->is_address)
            add_tests(&c, (*node)->operands[0], 0);
    }
    c.places[c.count] = wf_trips_of(loop);
    return c;
}

/* The parts run one after the other, each going on from the last. */
static void split_reduction(wf_rewriter *r, wf_reduction whole, const wf_scalar **results)
{
    wf_pool *pool = r->pool;
    cuts c = cuts_of(wf_nodes_of(pool->arena, whole.nexts, whole.count), whole.loop, 2);
    if (!c.count || c.has_window) {
        wf_reduce(pool, whole, results);
        return;
    }
    size_t size = whole.count * sizeof *results;
    memcpy((void *)results, (const void *)whole.firsts, size);
    for (size_t i = 0; i <= c.count; i++) {
        int64_t begin = i ? c.places[i - 1] : 0;
        wf_reduction part = whole;
        part.loop = wf_resized_loop(pool, whole.loop, c.places[i] - begin);
        part.firsts = results;
        const wf_scalar **values = wf_duplicate(
            pool->arena, (const void *)(part.loop->loops ? whole.carried : results), size);
        wf_run_trip(pool, whole, wf_affine(pool, part.loop, 1, begin), values);
        part.nexts = values;
        wf_reduce(pool, part, results);
    }
}

static void split_from(wf_pool *pool, wf_store_nest nest, size_t level, size_t most,
                       int64_t cheap_test, wf_store_nests *parts)
{
    wf_scalar_vec nodes = wf_nodes_of(pool->arena, nest.stores, nest.count);
    for (; level < nest.depth && parts->count < most; level++) {
        if (wf_is_constant(nest.loops[level]))
            continue;
        cuts c = cuts_of(nodes, nest.loops[level], cheap_test);
        bool is_all_edge = wf_trips_of(c.loop) <= limits.widest_edge + (int64_t)c.count;
        if (!c.count || (c.has_window && (nest.is_edge || is_all_edge)))
            continue;
        for (size_t i = 0; i <= c.count; i++) {
            wf_interval trips = {i ? c.places[i - 1] : 0, c.places[i]};
            wf_store_nest part = wf_part_of_nest(pool, nest, level, trips, 1, false);
            part.is_edge |= c.has_window && wf_length(trips) <= limits.widest_edge;
            split_from(pool, part, level + (c.count < MOST_CUTS), most, cheap_test, parts);
        }
        return;
    }
    wf_rewriter r = wf_rewriter_of(pool, 1);
    r.reduce = split_reduction;
    WF_PUSH(pool->arena, *parts, nest.is_edge ? nest : wf_rewritten_nest(&r, nest));
}

void wf_split_at_tests(wf_pool *pool, wf_store_nest nest, int64_t cheap_test, wf_store_nests *parts)
{
    split_from(pool, nest, 0, parts->count + limits.most_parts, cheap_test, parts);
}
