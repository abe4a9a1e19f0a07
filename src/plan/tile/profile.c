#include "plan/tile/profile.h"

static const struct {
    int64_t most_edge_tiles; /* at each end of a loop; each needs code of its own */
    int64_t least_gain;      /* a single tile is cut only to leave out 1/8 of an operand */
} limits = {.most_edge_tiles = 8, .least_gain = 8};

typedef struct profiler {
    const wf_tile_cascade *cascade;
    size_t loop;
    wf_tile_profile *profile;
    wf_tile_parts parts, neighbour;
    bool has_gap;
} profiler;

static int64_t extent_of(const profiler *p, const wf_tile_operand *operand)
{
    return wf_shape(operand->tensor->type).items[operand->dims[p->loop]];
}

static void find_parts(const profiler *p, int64_t tile, wf_tile_parts parts)
{
    wf_find_tile_parts(p->cascade, p->loop,
                       wf_trips_of_tile(&p->cascade->loops[p->loop], p->profile->size, tile),
                       parts);
}

/* Counts `p->parts` for so many tiles. */
static void count_tiles(const profiler *p, int64_t count)
{
    const wf_tile_cascade *c = p->cascade;
    wf_tile_profile *profile = p->profile;
    double weight = (double)count / (double)profile->trips;
    profile->kinds++;
    for (size_t i = 0; i < c->operands.count; i++) {
        profile->longest[i] = wf_max(profile->longest[i], wf_length(p->parts[i]));
        profile->mean[i] += weight * (double)wf_length(p->parts[i]);
        profile->has_wide_sums |=
            i >= c->first_partial &&
            !wf_same_interval(p->parts[i], p->parts[c->members[c->sum_member].first_output]);
    }
    for (size_t i = 0; i < c->member_count; i++) {
        const wf_cut *cut = c->members[i].cuts[p->loop];
        profile->shares[i] += cut ? weight * (double)wf_length(p->parts[c->members[i].first_part]) /
                                        (double)cut->extent
                                  : weight;
    }
}

/* Either may be NULL, for the tensor's edge. */
static void look_for_gaps(profiler *p, wf_tile_parts earlier, wf_tile_parts later)
{
    for (size_t i = 0; i < p->cascade->operands.count; i++) {
        const wf_tile_operand *operand = &p->cascade->operands.items[i];
        if (operand->is_needed_after && operand->moves >> p->loop & 1)
            p->has_gap |=
                (earlier ? earlier[i].end : 0) < (later ? later[i].begin : extent_of(p, operand));
    }
}

/* Whether all that moves has just moved on, and by whole periods, so that it will go on doing so.
 */
static bool is_shifted(const profiler *p, wf_tile_parts earlier, wf_tile_parts later)
{
    for (size_t i = 0; i < p->cascade->part_count; i++) {
        bool moves = earlier[i].begin < earlier[i].end;
        if (moves &&
            (later[i].begin <= earlier[i].begin || wf_length(later[i]) != wf_length(earlier[i])))
            return false;
    }
    for (size_t i = 0; i < p->cascade->member_count; i++) {
        const wf_cascade_member *member = &p->cascade->members[i];
        const wf_cut *cut = member->cuts[p->loop];
        if (cut &&
            (!cut->period ||
             (later[member->first_part].begin - earlier[member->first_part].begin) % cut->period))
            return false;
    }
    return true;
}

/* Counts the tiles from `tile` on in this direction, up to `end` or to the first that is like its
 * neighbour. Returns that one, whose parts it leaves. */
static int64_t count_edge(profiler *p, int64_t tile, int64_t end, int64_t direction)
{
    find_parts(p, tile, p->parts);
    look_for_gaps(p, direction > 0 ? NULL : p->parts, direction > 0 ? p->parts : NULL);
    for (int64_t left = limits.most_edge_tiles; tile != end && left > 0;
         tile += direction, left--) {
        find_parts(p, tile + direction, p->neighbour);
        wf_tile_parts earlier = direction > 0 ? p->parts : p->neighbour,
                      later = direction > 0 ? p->neighbour : p->parts;
        look_for_gaps(p, earlier, later);
        if (is_shifted(p, earlier, later))
            break;
        count_tiles(p, 1);
        wf_tile_parts spent = p->parts;
        p->parts = p->neighbour;
        p->neighbour = spent;
    }
    return tile;
}

/* For tiles that lie so many apart, of which `p->parts` is the later. */
static bool is_in_line(const profiler *p, int64_t first, int64_t apart, wf_tile_parts start)
{
    find_parts(p, first, start);
    find_parts(p, first + 1, p->neighbour);
    for (size_t i = 0; i < p->cascade->part_count; i++)
        if (start[i].begin < start[i].end &&
            p->parts[i].begin != start[i].begin + apart * (p->neighbour[i].begin - start[i].begin))
            return false;
    return is_shifted(p, start, p->neighbour) && is_shifted(p, start, p->parts);
}

static bool leaves_out_much(const profiler *p)
{
    for (size_t i = 0; i < p->cascade->operands.count; i++) {
        const wf_tile_operand *operand = &p->cascade->operands.items[i];
        if (operand->moves >> p->loop & 1 &&
            (extent_of(p, operand) - p->profile->longest[i]) * limits.least_gain >=
                extent_of(p, operand))
            return true;
    }
    return false;
}

const wf_tile_profile *wf_profile_tiles(wf_arena *arena, const wf_tile_cascade *cascade,
                                        size_t loop, int64_t size)
{
    wf_tile_profile *profile = WF_NEW(arena, wf_tile_profile);
    profile->size = size;
    profile->trips = wf_ceil_div(cascade->loops[loop].extent, size);
    profile->longest = WF_NEW_ARRAY(arena, int64_t, cascade->operands.count);
    profile->mean = WF_NEW_ARRAY(arena, double, cascade->operands.count);
    wf_tile_parts storage = wf_alloc(arena, 3 * cascade->part_count * sizeof *storage);
    profiler p = {cascade, loop, profile, storage, storage + cascade->part_count, false};
    int64_t first = count_edge(&p, 0, profile->trips - 1, 1),
            last = count_edge(&p, profile->trips - 1, first, -1);
    if (first < last && !is_in_line(&p, first, last - first, storage + 2 * cascade->part_count))
        return NULL;
    count_tiles(&p, last - first + 1);
    profile->interior = (wf_interval){first, last + 1};
    profile->is_cut = profile->trips > 1 || (!p.has_gap && leaves_out_much(&p));
    return p.has_gap && profile->is_cut ? NULL : profile;
}
