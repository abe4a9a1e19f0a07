/* The exact search. Its frame is that of MiniMalloc (Moffitt, ASPLOS 2023): fill from the bottom
 * up, and go back when the unplaced blocks of a section no longer fit above their lowest floor.
 * A block's floor is the lowest address still open to it. There are two moves:
 *
 *   place  puts a block with the lowest floor on it, and raises its neighbours' floors to its top
 *   lift   raises a block's floor to the top of a neighbour, after placing it has failed
 *
 * Every failure is explained by a nogood: lower bounds on some blocks that no packing meets all at
 * once. Moves that raised no floor past these bounds are undone without trying their alternative,
 * so unrelated parts of the problem are never searched in combination. Nogoods hold whatever led
 * to them, so they are kept, and catch the same dead end early. An empty one proves that nothing
 * fits. Run time is heavy-tailed, so the search restarts often, each time with another ranking.
 *
 * A step is about one pass of the simplest loop here; dearer work counts as several. */
#include "solve/pack/model.h"

enum {
    LIFTS_PER_RESTART = 200, /* times a term of Luby's sequence */
    BOUNDS_KEPT = 1 << 16,   /* across a restart; with more, all nogoods are forgotten */
    MOST_BOUNDS = 1 << 20,   /* forces a restart */
};

/* "The block lies at this address or higher." */
typedef struct bound {
    int64_t address;
    wf_pack_id id;
} bound;

/* Bounds that no packing meets all at once: a slice of search.bounds. */
typedef struct nogood {
    uint32_t first, count;
} nogood;

/* A nogood waits on one bound that is not met yet. */
typedef struct watch {
    int64_t address;
    nogood bounds;
} watch;

typedef struct block_state {
    int64_t ground; /* its floor before any move */
    int64_t blamed; /* its bound in the conflict at hand, or 0 */
    bool listed;    /* in search.conflict */
    int64_t rank;
    int64_t trouble; /* grows with each nogood it is in, and more with later ones */
    WF_VEC(watch) watches;
} block_state;

typedef struct section_state {
    int64_t load;       /* of the unplaced blocks */
    int64_t ceiling;    /* one of them has to start here or lower */
    wf_pack_id witness; /* the one that could, when last checked */
} section_state;

typedef struct move {
    wf_pack_id id;
    size_t trail_count; /* before the move */
    nogood reason;      /* empty for a placement; for a lift, why the placement failed */
    int64_t lifted_to;
} move;

typedef struct search {
    wf_arena *arena;
    wf_pack_model model;
    int64_t effort;
    uint64_t random;
    int64_t *floors;
    bool *placed;
    block_state *blocks;
    section_state *sections;
    WF_VEC(move) moves;
    WF_VEC(bound) trail;  /* the floors that the moves replaced */
    WF_VEC(bound) bounds; /* of all nogoods */
    wf_pack_ids conflict;
    nogood recalled; /* the conflict at hand, if it is one learnt before */
    int64_t lifts;   /* since the last restart */
} search;

static void spend(search *s, size_t steps)
{
    s->effort -= (int64_t)steps;
}

/* The block's first legal address from `address` on, or highest + 1. */
static int64_t next_legal(search *s, const wf_pack_shape *shape, int64_t address)
{
    address = wf_pack_align(address, shape->alignment);
    WF_EACH (wf_pack_span, span, shape->forbidden) {
        spend(s, 1);
        if (span->low > address)
            break;
        if (span->high > address)
            address = wf_pack_align(span->high, shape->alignment);
    }
    return wf_min(address, shape->highest + 1);
}

/* Pours the section's load in from the top, around the fixed blocks. */
static void change_load(search *s, size_t section, int64_t change)
{
    const wf_pack_spans *taken = &s->model.sections[section].taken;
    int64_t left = s->sections[section].load += change, top = s->model.capacity;
    for (size_t i = taken->count; i-- && top - taken->items[i].high < left;) {
        left -= top - taken->items[i].high;
        top = taken->items[i].low;
        spend(s, 1);
    }
    s->sections[section].ceiling = top - left;
}

static void set_placed(search *s, wf_pack_id id, bool placed)
{
    const wf_pack_shape *shape = &s->model.shapes[id];
    s->placed[id] = placed;
    for (size_t section = shape->start; section < shape->end; section++)
        change_load(s, section, placed ? -shape->size : shape->size);
    spend(s, 2 * (shape->end - shape->start));
}

static void raise_floor(search *s, wf_pack_id id, int64_t address)
{
    WF_PUSH(s->arena, s->trail, (bound){s->floors[id], id});
    s->floors[id] = next_legal(s, &s->model.shapes[id], address);
    spend(s, 8);
}

/* Adds a bound to the conflict at hand, unless every packing meets it. */
static void blame(search *s, wf_pack_id id, int64_t address)
{
    block_state *block = &s->blocks[id];
    spend(s, 3);
    if (address <= block->ground)
        return;
    block->blamed = wf_max(block->blamed, address);
    if (!block->listed)
        WF_PUSH(s->arena, s->conflict, id);
    block->listed = true;
}

static void clear_conflict(search *s)
{
    WF_EACH (wf_pack_id, id, s->conflict) {
        s->blocks[*id].blamed = 0;
        s->blocks[*id].listed = false;
    }
    s->conflict.count = 0;
    s->recalled = (nogood){0};
}

/* The checks return false with the conflict set to bounds that hold now and cannot all stay. */

static bool check_section(search *s, size_t section)
{
    section_state *state = &s->sections[section];
    if (!state->load || (!s->placed[state->witness] && s->floors[state->witness] <= state->ceiling))
        return true;
    const wf_pack_ids *live = &s->model.sections[section].live;
    int64_t lowest = INT64_MAX;
    WF_EACH (wf_pack_id, id, *live) {
        if (!s->placed[*id] && s->floors[*id] < lowest) {
            lowest = s->floors[*id];
            state->witness = *id;
        }
    }
    spend(s, 2 * live->count);
    if (lowest <= state->ceiling)
        return true;
    WF_EACH (wf_pack_id, id, *live)
        if (!s->placed[*id])
            blame(s, *id, state->ceiling + 1);
    return false;
}

/* Moves the watch to a bound that is not met. False if there is none. */
static bool move_watch(search *s, nogood bounds)
{
    const bound *first = &s->bounds.items[bounds.first], *end = first + bounds.count;
    for (const bound *b = first; b < end; b++) {
        if (s->floors[b->id] < b->address) {
            WF_PUSH(s->arena, s->blocks[b->id].watches, (watch){b->address, bounds});
            spend(s, 16 + (size_t)(b - first));
            return true;
        }
    }
    for (const bound *b = first; b < end; b++)
        blame(s, b->id, b->address);
    s->recalled = bounds;
    return false;
}

static bool check_block(search *s, wf_pack_id id)
{
    block_state *block = &s->blocks[id];
    if (s->floors[id] > s->model.shapes[id].highest) {
        blame(s, id, s->floors[id]);
        return false;
    }
    spend(s, block->watches.count);
    for (size_t i = block->watches.count; i--;) {
        if (block->watches.items[i].address > s->floors[id])
            continue;
        if (!move_watch(s, block->watches.items[i].bounds))
            return false;
        block->watches.items[i] = block->watches.items[--block->watches.count];
    }
    return true;
}

static bool check_last_move(search *s)
{
    const move *last = &WF_LAST(s->moves);
    size_t start = s->model.shapes[last->id].start, end = s->model.shapes[last->id].end;
    for (size_t i = last->trail_count; i < s->trail.count; i++) {
        const wf_pack_shape *shape = &s->model.shapes[s->trail.items[i].id];
        start = shape->start < start ? shape->start : start;
        end = shape->end > end ? shape->end : end;
    }
    spend(s, end - start);
    for (size_t section = start; section < end; section++)
        if (!check_section(s, section))
            return false;
    for (size_t i = last->trail_count; i < s->trail.count; i++)
        if (!check_block(s, s->trail.items[i].id))
            return false;
    return true;
}

/* Puts a block on its floor, under all its unplaced neighbours. */
static void place(search *s, wf_pack_id id)
{
    const wf_pack_shape *shape = &s->model.shapes[id];
    int64_t top = s->floors[id] + shape->size;
    WF_PUSH(s->arena, s->moves, (move){.id = id, .trail_count = s->trail.count});
    set_placed(s, id, true);
    WF_EACH (wf_pack_id, other, shape->neighbours)
        if (!s->placed[*other] && s->floors[*other] < top)
            raise_floor(s, *other, top);
    spend(s, shape->neighbours.count);
}

/* Takes back the last move, and says whether the conflict at hand went with it. */
static bool undo(search *s, move *last)
{
    *last = s->moves.items[--s->moves.count];
    if (!last->reason.count)
        set_placed(s, last->id, false);
    bool mattered = false;
    while (s->trail.count > last->trail_count) {
        bound old = s->trail.items[--s->trail.count];
        s->floors[old.id] = old.address;
        mattered |= s->blocks[old.id].blamed > old.address;
    }
    return mattered;
}

/* Files the conflict at hand, which must have a bound that is no longer met. */
static nogood learn(search *s)
{
    nogood learnt = s->recalled;
    if (!learnt.count) {
        learnt.first = (uint32_t)s->bounds.count;
        WF_EACH (wf_pack_id, id, s->conflict)
            if (s->blocks[*id].blamed)
                WF_PUSH(s->arena, s->bounds, (bound){s->blocks[*id].blamed, *id});
        learnt.count = (uint32_t)s->bounds.count - learnt.first;
        move_watch(s, learnt);
    }
    spend(s, 4 * s->conflict.count);
    clear_conflict(s);
    return learnt;
}

/* Placing the block pushed some neighbours too high, so one of those has to lie under it. */
static void lift(search *s, wf_pack_id id, nogood reason)
{
    int64_t lowest_top = INT64_MAX;
    s->lifts++;
    const bound *first = &s->bounds.items[reason.first];
    for (const bound *b = first; b < first + reason.count; b++) {
        if (s->floors[b->id] < b->address)
            lowest_top = wf_min(lowest_top, s->floors[b->id] + s->model.shapes[b->id].size);
        s->blocks[b->id].trouble = wf_add_saturating(s->blocks[b->id].trouble, s->lifts);
    }
    spend(s, 2 * (size_t)reason.count);
    WF_PUSH(s->arena, s->moves, (move){id, s->trail.count, reason, lowest_top});
    raise_floor(s, id, lowest_top);
}

/* Replaces the conflict's bound on a block whose lift was undone by the bounds that forced it. */
static void blame_lift(search *s, const move *lifted)
{
    block_state *block = &s->blocks[lifted->id];
    int64_t size = s->model.shapes[lifted->id].size, top = s->floors[lifted->id] + size;
    int64_t height = wf_min(block->blamed, lifted->lifted_to);
    block->blamed = 0;
    s->recalled = (nogood){0};
    const bound *first = &s->bounds.items[lifted->reason.first];
    for (const bound *b = first; b < first + lifted->reason.count; b++) {
        if (s->floors[b->id] >= b->address) {
            blame(s, b->id, b->address);
        } else {
            /* Above the block it would meet its bound, and below it would lift the block. */
            blame(s, lifted->id, wf_min(b->address, top) - size);
            blame(s, b->id, height - s->model.shapes[b->id].size);
        }
    }
}

/* Backs out of the conflict at hand and lifts a block. False if no move was to blame. */
static bool back_up(search *s)
{
    while (s->moves.count) {
        move last;
        if (!undo(s, &last))
            continue;
        if (!last.reason.count) {
            lift(s, last.id, learn(s));
            return true;
        }
        blame_lift(s, &last);
    }
    return false;
}

static bool goes_before(const search *s, wf_pack_id a, wf_pack_id b)
{
    if (s->floors[a] != s->floors[b])
        return s->floors[a] < s->floors[b];
    if (s->blocks[a].trouble != s->blocks[b].trouble)
        return s->blocks[a].trouble > s->blocks[b].trouble;
    return s->blocks[a].rank > s->blocks[b].rank;
}

/* False when all are placed. Only the lowest floor matters for correctness: with nothing able to
 * slip under the block, lifting it is sure to gain height. */
static bool choose(search *s, wf_pack_id *chosen)
{
    bool found = false;
    for (wf_pack_id id = 0; id < s->model.shape_count; id++) {
        if (!s->placed[id] && (!found || goes_before(s, id, *chosen))) {
            *chosen = id;
            found = true;
        }
    }
    spend(s, s->model.shape_count);
    return found;
}

static int64_t next_random(search *s, int64_t limit)
{
    s->random = s->random * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (int64_t)(s->random >> 33) % limit;
}

/* Ranks by lifetime, by area or by the fullest section, in turn, and with a little noise. */
static int64_t rank_of(search *s, const wf_pack_shape *shape, uint64_t round)
{
    int64_t unit = (s->model.capacity >> 16) + 1; /* scales sizes so that nothing overflows */
    int64_t size = shape->size / unit + 1, lowest_ceiling = s->model.capacity;
    int64_t length = (int64_t)(shape->end - shape->start) * (64 + next_random(s, 32));
    for (size_t section = shape->start; section < shape->end; section++)
        lowest_ceiling = wf_min(lowest_ceiling, s->sections[section].ceiling);
    spend(s, 16 + shape->end - shape->start);
    switch (round % 3) {
    case 0:
        return (length << 17) + size;
    case 1:
        return length * size;
    default:
        return ((s->model.capacity - lowest_ceiling) / unit << 32) + length;
    }
}

static void restart(search *s, uint64_t round)
{
    move last;
    while (s->moves.count)
        undo(s, &last);
    s->lifts = 0;
    if (s->bounds.count > BOUNDS_KEPT)
        s->bounds.count = 0;
    for (size_t id = 0; id < s->model.shape_count; id++) {
        s->blocks[id].rank = rank_of(s, &s->model.shapes[id], round);
        s->blocks[id].trouble = 0;
        if (!s->bounds.count)
            s->blocks[id].watches.count = 0;
    }
}

/* False if the problem fails before any move. */
static bool set_up(search *s)
{
    size_t count = s->model.shape_count;
    s->floors = WF_NEW_ARRAY(s->arena, int64_t, count);
    s->placed = WF_NEW_ARRAY(s->arena, bool, count);
    s->blocks = WF_NEW_ARRAY(s->arena, block_state, count);
    s->sections = WF_NEW_ARRAY(s->arena, section_state, s->model.section_count);
    for (wf_pack_id id = 0; id < count; id++) {
        s->floors[id] = s->blocks[id].ground = next_legal(s, &s->model.shapes[id], 0);
        if (!check_block(s, id))
            return false;
    }
    for (size_t i = 0; i < s->model.section_count; i++) {
        const wf_pack_section *section = &s->model.sections[i];
        s->sections[i].witness = section->live.count ? section->live.items[0] : 0;
        change_load(s, i, section->load);
        if (!check_section(s, i))
            return false;
    }
    return true;
}

/* 1 1 2 1 1 2 4 1 1 2 ... from index 1: Luby's sequence. */
static int64_t luby(uint64_t index)
{
    for (;;) {
        uint64_t power = 1;
        while (2 * power <= index)
            power *= 2;
        if (index == 2 * power - 1)
            return (int64_t)power;
        index -= power - 1;
    }
}

static wf_pack_status run(search *s, uint64_t seed)
{
    for (uint64_t round = 0; s->effort > 0; round++) {
        restart(s, seed + round);
        int64_t patience = LIFTS_PER_RESTART * luby(round + 1);
        while (s->effort > 0 && s->lifts < patience && s->bounds.count <= MOST_BOUNDS) {
            wf_pack_id id = 0;
            if (!choose(s, &id))
                return WF_PACK_FITS;
            place(s, id);
            while (!check_last_move(s))
                if (!back_up(s))
                    return WF_PACK_IMPOSSIBLE;
        }
    }
    return WF_PACK_GAVE_UP;
}

wf_pack_status wf_pack_search(wf_heap *heap, wf_pack_problem *problem, uint64_t seed,
                              int64_t *effort)
{
    search s = {.arena = wf_scratch_open(heap), .effort = *effort, .random = seed};
    wf_pack_status status = WF_PACK_GAVE_UP;
    if (wf_pack_build_model(s.arena, problem, &s.model, &s.effort))
        status = set_up(&s) ? run(&s, seed) : WF_PACK_IMPOSSIBLE;
    for (size_t id = 0; status == WF_PACK_FITS && id < problem->movable.count; id++)
        problem->movable.items[id].address = s.floors[id] * problem->grain;
    *effort = s.effort;
    wf_arena_close(s.arena);
    return status;
}
