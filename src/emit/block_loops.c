/* A sum spends most of its time loading its terms. So the sums of neighbouring elements are done
 * together, in registers, and each load serves several of them.
 *
 *     without vectors           with them, where a factor lies along the result
 *     s0 += a0 * b0             for lane < 16:
 *     s1 += a0 * b1                 s0[lane] += a0 * b[lane]
 *     s2 += a1 * b0                 s1[lane] += a1 * b[lane]
 *     s3 += a1 * b1                 ...
 */
#include "emit/loops.h"

static const struct {
    int64_t lanes, least_lanes;
    int64_t long_dot;    /* of integers, which a compiler vectorises by itself */
    int64_t unrolled;    /* trips of an innermost reduction, without vectors */
    size_t largest_body; /* in nodes, once it is unrolled */
} limits = {.lanes = 16, .least_lanes = 4, .long_dot = 16, .unrolled = 4, .largest_body = 200};

/* How the loads within the innermost reductions move with a loop. */
typedef struct movement {
    uint64_t loads; /* a bit for each that does */
    bool is_dense;  /* each of those goes to the next element */
} movement;

typedef struct blocker {
    wf_pool *pool;
    wf_scalar_vec loads;
    const wf_scalar *reduction; /* the deepest */
    struct {
        size_t level;
        int64_t size;
        bool as_lanes;
    } blocks[2];
    size_t block_count;
    bool unrolls;
    wf_store_nests *nests;
} blocker;

static movement movement_of(const blocker *b, const wf_scalar *loop)
{
    movement m = {0, true};
    for (size_t i = 0; i < b->loads.count; i++) {
        const wf_scalar *load = b->loads.items[i], *index = load->operands[1];
        if (!(load->loops & loop->loops))
            continue;
        m.loads |= UINT64_C(1) << i % 64;
        m.is_dense &= !(load->operands[0]->loops & loop->loops) &&
                      !(wf_add_multiple(b->pool, index, loop, -1)->loops & loop->loops);
    }
    return m;
}

static void find_loads(blocker *b, const wf_store_nest *nest)
{
    wf_scalar_vec nodes = wf_nodes_of(b->pool->arena, nest->stores, nest->count);
    WF_EACH (const wf_scalar *, node, nodes)
        if ((*node)->kind == WF_S_REDUCTION &&
            (!b->reduction || (*node)->operands[0]->loops > b->reduction->operands[0]->loops))
            b->reduction = *node;
    WF_EACH (const wf_scalar *, node, nodes)
        if (b->reduction && (*node)->kind == WF_S_LOAD &&
            (*node)->loops & b->reduction->operands[0]->loops)
            WF_PUSH(b->pool->arena, b->loads, *node);
}

/* A size that leaves no rest makes less code. */
static void add_block(blocker *b, const wf_store_nest *nest, size_t level, int64_t size,
                      bool as_lanes)
{
    int64_t trips = wf_trips_of(nest->loops[level]);
    size = wf_min(size, trips);
    if (size > 2 && trips % size && trips % (size * 3 / 4) == 0)
        size = size * 3 / 4;
    b->blocks[b->block_count].level = level;
    b->blocks[b->block_count].size = size;
    b->blocks[b->block_count++].as_lanes = as_lanes;
}

/* The deepest loop but one, along which one of these loads stays the same; or SIZE_MAX. */
static size_t level_that_shares(const blocker *b, const wf_store_nest *nest, uint64_t loads,
                                size_t other)
{
    for (size_t level = nest->depth; level-- > 0;)
        if (level != other && loads & ~movement_of(b, nest->loops[level]).loads)
            return level;
    return SIZE_MAX;
}

static void choose_blocks(blocker *b, const wf_store_nest *nest, bool has_vectors)
{
    wf_reduction sum = wf_reduced(b->reduction);
    bool is_dot = sum.carried[0]->type != WF_F32 && wf_trips_of(sum.loop) >= limits.long_dot &&
                  movement_of(b, sum.loop).is_dense;
    size_t first = nest->depth - 1;
    bool as_lanes = false;
    for (size_t level = nest->depth; has_vectors && !is_dot && !as_lanes && level-- > 0;) {
        as_lanes = wf_trips_of(nest->loops[level]) >= limits.least_lanes &&
                   movement_of(b, nest->loops[level]).is_dense;
        first = as_lanes ? level : first;
    }
    movement along = movement_of(b, nest->loops[first]);
    size_t second = nest->is_edge ? SIZE_MAX : level_that_shares(b, nest, along.loads, first);
    /* Each side of a product must be shared along one of the two. */
    if (second != SIZE_MAX && !as_lanes &&
        !(movement_of(b, nest->loops[second]).loads & ~along.loads))
        second = SIZE_MAX;
    add_block(b, nest, first,
              as_lanes                            ? limits.lanes
              : second == SIZE_MAX || has_vectors ? 4
                                                  : 2,
              as_lanes);
    if (second != SIZE_MAX)
        add_block(b, nest, second, as_lanes ? 4 : 2, false);
}

static void unroll(wf_rewriter *r, wf_reduction whole, const wf_scalar **results)
{
    wf_pool *pool = r->pool;
    int64_t trips = wf_trips_of(whole.loop),
            block = trips <= limits.unrolled + 1 ? trips : limits.unrolled,
            done = trips - trips % block;
    if (wf_has_reduction_in(pool->arena, whole.nexts, whole.count, whole.loop->loops) ||
        wf_nodes_of(pool->arena, whole.nexts, whole.count).count * (size_t)block >
            limits.largest_body) {
        wf_reduce(pool, whole, results);
        return;
    }
    wf_reduction blocked = whole;
    blocked.loop = wf_resized_loop(pool, whole.loop, trips / block);
    const wf_scalar **values = wf_duplicate(
        pool->arena, (const void *)(blocked.loop->loops ? whole.carried : whole.firsts),
        whole.count * sizeof *values);
    for (int64_t trip = 0; trip < block; trip++)
        wf_run_trip(pool, whole, wf_affine(pool, blocked.loop, block, trip), values);
    blocked.nexts = values;
    wf_reduce(pool, blocked, results);
    for (int64_t trip = done; trip < trips; trip++)
        wf_run_trip(pool, whole, wf_index(pool, trip), results);
}

static void apply_blocks(const blocker *b, wf_store_nest nest, size_t next)
{
    if (next == b->block_count) {
        wf_rewriter r = wf_rewriter_of(b->pool, 1);
        r.reduce = unroll;
        WF_PUSH(b->pool->arena, *b->nests, b->unrolls ? wf_rewritten_nest(&r, nest) : nest);
        return;
    }
    size_t level = b->blocks[next].level;
    int64_t size = b->blocks[next].size, trips = wf_trips_of(nest.loops[level]),
            rest = trips % size;
    apply_blocks(b,
                 wf_part_of_nest(b->pool, nest, level, (wf_interval){0, trips - rest}, size,
                                 b->blocks[next].as_lanes),
                 next + 1);
    if (rest)
        apply_blocks(b,
                     wf_part_of_nest(b->pool, nest, level, (wf_interval){trips - rest, trips}, rest,
                                     b->blocks[next].as_lanes),
                     next + 1);
}

void wf_block_nest(wf_pool *pool, wf_store_nest nest, bool has_vectors, wf_store_nests *blocks)
{
    blocker b = {pool, .unrolls = !has_vectors && !nest.is_edge, .nests = blocks};
    find_loads(&b, &nest);
    if (nest.depth && wf_has_reduction_in(pool->arena, nest.stores, nest.count,
                                          nest.loops[nest.depth - 1]->loops))
        choose_blocks(&b, &nest, has_vectors);
    apply_blocks(&b, nest, 0);
}
