/* Two things must hold. Along each loop, each tile's parts must lie within their buffers, and the
 * tiles of a result must cover it. And the actions must bring each compute the tile that it is for,
 * which is seen on loops of three trips at most. */
#include "plan/tile/check.h"

enum {
    FOLLOWED_TRIPS = 3,
    MOST_FOLLOWED_DEPTHS = 6, /* outer loops have two trips here, so that the time stays bounded */
    SAMPLES = 24              /* of a long loop, from each end */
};

/* ---- Parts ---- */

static bool holds(wf_interval outer, wf_interval inner)
{
    return outer.begin <= inner.begin && inner.begin < inner.end && inner.end <= outer.end;
}

static const wf_tensor *find_misfit(const wf_tiling *t, size_t loop, wf_tile_parts parts)
{
    const wf_tile_cascade *c = t->cascade;
    for (size_t i = 0; i < c->operands.count; i++)
        if (t->buffers[i].role != WF_TILE_UNUSED && wf_follows_loop(t, i, loop) &&
            wf_length(parts[i]) > t->profiles[loop]->longest[i])
            return c->operands.items[i].tensor;
    for (const wf_cascade_member *member = c->members; member < c->members + c->member_count;
         member++) {
        for (size_t i = 0; i < member->kernel->inputs.count; i++) {
            size_t index = member->inputs[i];
            const wf_tile_operand *operand = index == WF_NONE ? NULL : &c->operands.items[index];
            if (!operand || !(operand->moves >> loop & 1))
                continue;
            const wf_cut *cut = member->cuts[loop];
            if (!cut || cut->dims[i] != operand->dims[loop] ||
                !holds(parts[index], wf_member_trips(member, loop, parts).parts[i]))
                return operand->tensor;
        }
    }
    return NULL;
}

static const wf_tensor *check_loop(wf_arena *arena, const wf_tiling *t, size_t loop)
{
    const wf_tile_cascade *c = t->cascade;
    const wf_tile_profile *profile = t->profiles[loop];
    wf_tile_parts parts = WF_NEW_ARRAY(arena, wf_interval, c->part_count);
    int64_t *covered = WF_NEW_ARRAY(arena, int64_t, c->operands.count);
    for (int64_t tile = 0; tile < profile->trips; tile++) {
        bool has_skipped = tile == SAMPLES && profile->trips > 2 * SAMPLES;
        tile = has_skipped ? profile->trips - SAMPLES : tile;
        wf_find_tile_parts(c, loop, wf_trips_of_tile(&c->loops[loop], profile->size, tile), parts);
        if (find_misfit(t, loop, parts))
            return find_misfit(t, loop, parts);
        for (size_t i = 0; i < c->operands.count; i++) {
            const wf_tile_operand *operand = &c->operands.items[i];
            if (!operand->is_needed_after || !(operand->moves >> loop & 1))
                continue;
            bool is_last = tile + 1 == profile->trips;
            if ((!has_skipped && parts[i].begin > covered[i]) ||
                (is_last &&
                 parts[i].end != wf_shape(operand->tensor->type).items[operand->dims[loop]]))
                return operand->tensor;
            covered[i] = parts[i].end;
        }
    }
    return NULL;
}

/* ---- Order ---- */

enum {
    NOTHING = -1
};

typedef struct follower {
    const wf_tiling *tiling;
    int64_t trips[WF_MOST_DIMS + 1], now[WF_MOST_DIMS + 1]; /* by depth, from 1 */
    int64_t (*held)[2]; /* by operand: the tile in this trip's buffer, and in the other */
    bool *is_unstored;  /* by operand */
    const wf_tensor *fault;
} follower;

/* A number for the tile of an operand that these trips need. */
static int64_t tile_of(const follower *f, size_t operand, const int64_t *trips)
{
    int64_t tile = 0;
    for (size_t depth = 1; depth <= f->tiling->loop_count; depth++)
        tile =
            tile * FOLLOWED_TRIPS +
            (wf_follows_loop(f->tiling, operand, f->tiling->order[depth - 1]) ? trips[depth] : 0);
    return tile;
}

static void expect(follower *f, size_t operand, bool is_right)
{
    if (!is_right && !f->fault)
        f->fault = f->tiling->cascade->operands.items[operand].tensor;
}

static void load_next(follower *f, size_t operand, size_t depth)
{
    int64_t next[WF_MOST_DIMS + 1] = {0};
    while (depth && f->now[depth] + 1 == f->trips[depth])
        depth--;
    memcpy(next, f->now, (depth + 1) * sizeof *next);
    next[depth]++;
    if (depth)
        f->held[operand][f->tiling->buffers[operand].count > 1] = tile_of(f, operand, next);
}

static void compute(follower *f, size_t index)
{
    const wf_tiling *t = f->tiling;
    const wf_tile_cascade *c = t->cascade;
    const wf_cascade_member *member = &c->members[index];
    bool is_summing = index == c->sum_member && wf_cuts_sum(t);
    for (size_t i = 0; i < member->kernel->inputs.count; i++) {
        size_t operand = member->inputs[i];
        bool is_given = operand == WF_NONE || t->buffers[operand].role == WF_TILE_UNUSED ||
                        (t->buffers[operand].role == WF_TILE_RESIDENT &&
                         c->operands.items[operand].writer == WF_NONE);
        if (!is_given)
            expect(f, operand, f->held[operand][0] == tile_of(f, operand, f->now));
    }
    /* An intermediate spoils any other that shares its memory. */
    for (size_t i = 0; i < c->operands.count; i++) {
        const wf_tile_buffer *own = &t->buffers[i];
        for (size_t j = 0; own->role == WF_TILE_INTERMEDIATE &&
                           c->operands.items[i].writer == index && j < c->operands.count;
             j++) {
            const wf_tile_buffer *other = &t->buffers[j];
            bool meet = j != i && other->role == WF_TILE_INTERMEDIATE &&
                        own->offset < other->offset + other->bytes &&
                        other->offset < own->offset + own->bytes;
            expect(f, j,
                   !meet || !((c->operands.items[j].readers | 1U << c->operands.items[j].writer) >>
                                  index &
                              1));
            f->held[j][0] = meet ? NOTHING : f->held[j][0];
        }
    }
    for (size_t i = c->first_partial; is_summing && i < c->operands.count; i++) {
        expect(f, i, !f->now[t->loop_count] || f->held[i][0] == tile_of(f, i, f->now));
        f->held[i][0] = tile_of(f, i, f->now);
    }
    for (size_t i = member->first_output; i < member->first_output + member->kernel->outputs.count;
         i++) {
        bool is_done = !is_summing || f->now[t->loop_count] + 1 == f->trips[t->loop_count];
        expect(f, i, !f->is_unstored[i]);
        f->held[i][0] = is_done ? tile_of(f, i, f->now) : NOTHING;
        f->is_unstored[i] = is_done && t->buffers[i].role == WF_TILE_STORED;
    }
}

static void follow_trip(follower *f, size_t depth)
{
    const wf_tiling *t = f->tiling;
    for (const wf_tile_action *action = t->actions + t->starts[depth];
         action < t->actions + t->starts[depth + 1]; action++) {
        if (action->kind == WF_LOAD_NEXT) {
            load_next(f, action->index, depth);
        } else if (action->kind == WF_COMPUTE) {
            compute(f, action->index);
        } else if (action->kind == WF_STORE) {
            expect(f, action->index,
                   f->held[action->index][0] == tile_of(f, action->index, f->now));
            f->is_unstored[action->index] = false;
        } else {
            for (f->now[depth + 1] = 0; f->now[depth + 1] < f->trips[depth + 1];
                 f->now[depth + 1]++)
                follow_trip(f, depth + 1);
            f->now[depth + 1] = 0;
        }
    }
    for (size_t i = 0; depth == t->copy_depth && i < t->cascade->operands.count; i++) {
        int64_t spent = f->held[i][0];
        f->held[i][0] = f->held[i][t->buffers[i].count > 1];
        f->held[i][1] = spent;
    }
}

const wf_tensor *wf_find_tiling_fault(wf_arena *arena, const wf_tiling *t)
{
    size_t count = t->cascade->operands.count;
    follower f = {t, .held = wf_alloc(arena, count * sizeof *f.held),
                  .is_unstored = WF_NEW_ARRAY(arena, bool, count)};
    for (size_t loop = 0; !f.fault && loop < t->cascade->loop_count; loop++)
        f.fault = t->cut >> loop & 1 ? check_loop(arena, t, loop) : NULL;
    for (size_t depth = 1; depth <= t->loop_count; depth++)
        f.trips[depth] = wf_min(t->profiles[t->order[depth - 1]]->trips,
                                depth + MOST_FOLLOWED_DEPTHS > t->loop_count ? FOLLOWED_TRIPS : 2);
    for (size_t i = 0; i < count; i++) {
        f.held[i][0] = t->buffers[i].role == WF_TILE_LOADED ? 0 : NOTHING;
        f.held[i][1] = NOTHING;
    }
    follow_trip(&f, 0);
    for (size_t i = 0; i < count; i++)
        expect(&f, i, !f.is_unstored[i]);
    return f.fault;
}
