/* A sum spends most of its time loading its terms. So the sums of neighbouring elements are done
 * together, in registers, and each load serves several of them.
 *
 *     without vectors           with them, where a factor lies along the result
 *     s0 += a0 * b0             for lane < 16:
 *     s1 += a0 * b1                 s0[lane] += a0 * b[lane]
 *     s2 += a1 * b0                 s1[lane] += a1 * b[lane]
 *     s3 += a1 * b1                 ...
 */
#include "emit/simd.h"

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
    wf_loop_aims aims;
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
        const wf_scalar *load = b->loads.items[i];
        if (!(load->loops & loop->loops))
            continue;
        m.loads |= UINT64_C(1) << i % 64;
        m.is_dense &= wf_is_dense_along(b->pool, load, loop);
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
    if (size > 2 && !(as_lanes && b->aims.simd_bytes) && trips % size &&
        trips % (size * 3 / 4) == 0)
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

static void choose_blocks(blocker *b, const wf_store_nest *nest)
{
    bool has_vectors = b->aims.has_vectors;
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

/* Helium's lanes lie along the result. A sum that is no dot product takes several vectors of them,
 * which share the work on its addresses. */
static void choose_vector_blocks(blocker *b, const wf_store_nest *nest)
{
    size_t level = nest->depth - 1;
    int64_t vectors = wf_trips_of(nest->loops[level]) / WF_VECTOR_LANES;
    add_block(b, nest, level - (level && !vectors && b->reduction), WF_VECTOR_LANES, vectors > 0);
    if (b->reduction && vectors > 1 && !wf_is_byte_dot(b->pool, wf_reduced(b->reduction)))
        add_block(b, nest, level,
                  vectors % 4 && vectors % 3 == 0 ? 3
                  : vectors % 4 == 2              ? 2
                                                  : 4,
                  false);
}

static void unroll(wf_rewriter *r, wf_reduction whole, const wf_scalar **results)
{
    const blocker *b = r->user;
    wf_pool *pool = r->pool;
    int64_t trips = wf_trips_of(whole.loop),
            block = trips <= limits.unrolled + 1 ? trips : limits.unrolled,
            done = trips - trips % block;
    if (b->aims.simd_bytes && trips >= (b->aims.simd_bytes == WF_WORD_BYTES ? 4 : 3) &&
        wf_is_byte_dot(pool, whole)) {
        wf_call_dots(pool, whole, b->aims.simd_bytes, results);
        return;
    }
    if (b->aims.simd_bytes)
        wf_multiply_words(pool, &whole);
    if (!b->unrolls ||
        wf_has_reduction_in(pool->arena, whole.nexts, whole.count, whole.loop->loops) ||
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

/* Where lanes are no use to Helium, a sum has copies instead. */
static wf_store_nest blocked_part(const blocker *b, wf_store_nest nest, size_t which,
                                  wf_interval trips, int64_t size)
{
    size_t level = b->blocks[which].level;
    bool as_lanes = b->blocks[which].as_lanes;
    if (!as_lanes || !b->aims.simd_bytes)
        return wf_part_of_nest(b->pool, nest, level, trips, size, as_lanes);
    wf_store_nest part = wf_part_of_nest(b->pool, nest, level, trips, size, true);
    if (size == WF_VECTOR_LANES && wf_use_vectors(b->pool, &part))
        return part;
    bool shares =
        wf_has_reduction_in(b->pool->arena, nest.stores, nest.count, nest.loops[level]->loops);
    return wf_part_of_nest(b->pool, nest, level, trips, shares ? size : 1, false);
}

static void apply_blocks(blocker *b, wf_store_nest nest, size_t next)
{
    if (next == b->block_count) {
        wf_rewriter r = wf_rewriter_of(b->pool, 1);
        r.reduce = unroll;
        r.replace = b->aims.simd_bytes ? wf_dsp_form : NULL;
        r.user = b;
        WF_PUSH(b->pool->arena, *b->nests,
                b->aims.has_vectors ? nest : wf_rewritten_nest(&r, nest));
        return;
    }
    int64_t trips = wf_trips_of(nest.loops[b->blocks[next].level]),
            size = wf_min(b->blocks[next].size, trips), rest = trips % size;
    if (trips == 1) {
        apply_blocks(b, nest, next + 1);
        return;
    }
    apply_blocks(b, blocked_part(b, nest, next, (wf_interval){0, trips - rest}, size), next + 1);
    if (rest)
        apply_blocks(b, blocked_part(b, nest, next, (wf_interval){trips - rest, trips}, rest),
                     next + 1);
}

void wf_block_nest(wf_pool *pool, wf_store_nest nest, wf_loop_aims aims, wf_store_nests *blocks)
{
    blocker b = {pool, aims, .unrolls = !nest.is_edge, .nests = blocks};
    find_loads(&b, &nest);
    if (nest.depth && aims.simd_bytes == WF_VECTOR_BYTES)
        choose_vector_blocks(&b, &nest);
    else if (nest.depth && b.reduction &&
             wf_has_reduction_in(pool->arena, nest.stores, nest.count,
                                 nest.loops[nest.depth - 1]->loops))
        choose_blocks(&b, &nest);
    apply_blocks(&b, nest, 0);
}
