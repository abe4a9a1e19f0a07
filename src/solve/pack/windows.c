/* Repairs a greedy attempt from left to right. The exact search is at least quadratic, so it gets
 * only a window: the blocks that start near the first one without an address.
 *
 * A window is tried with all other blocks fixed, and then with its right edge open, which evicts
 * the later blocks that are in the way and leaves them to the next window. When both fail, the
 * window doubles. A search that ran out of steps may only have been unlucky, so each round also
 * comes back to the narrower windows with more steps. Widening stops at the ends of the stretch,
 * which are points in time that no movable block crosses.
 *
 * A failure proves something only where no guess was held fixed: in a whole stretch, or in a window
 * with both edges open. */
#include "solve/pack/problem.h"

enum {
    FIRST_LOOK_BACK = 16,     /* blocks; a window looks half as far ahead */
    FIRST_ALLOWANCE = 200000, /* steps; doubles with each round and each widening */
    LAST_ROUND = 20,          /* has the whole stretch as a window, and repeats */
    FIRST_PROOF_ROUND = 2,    /* most repairs are over before a proof is worth looking for */
    STEPS_PER_BLOCK = 300,    /* to cut a window out */
};

/* Finds the blocks live in a range of sections. It is a tree over a list sorted by start, in which
 * node n has the children 2n and 2n + 1. */
typedef struct timeline {
    const wf_pack_blocks *blocks;
    int64_t *last_end;
    size_t leaf_count;
} timeline;

static timeline build_timeline(wf_arena *arena, const wf_pack_blocks *blocks)
{
    timeline line = {blocks, .leaf_count = 1};
    while (line.leaf_count < blocks->count)
        line.leaf_count *= 2;
    line.last_end = WF_NEW_ARRAY(arena, int64_t, 2 * line.leaf_count);
    for (size_t i = 0; i < blocks->count; i++)
        line.last_end[line.leaf_count + i] = blocks->items[i].end;
    for (size_t n = line.leaf_count; n-- > 1;)
        line.last_end[n] = wf_max(line.last_end[2 * n], line.last_end[2 * n + 1]);
    return line;
}

/* Advances *index to the first block from there on that is live in [start, end), if any. */
static bool find_live(const timeline *line, int64_t start, int64_t end, size_t *index)
{
    if (*index >= line->blocks->count)
        return false;
    size_t n = line->leaf_count + *index;
    while (line->last_end[n] <= start) {
        while (n % 2)
            n /= 2;
        if (!n)
            return false;
        n++;
    }
    while (n < line->leaf_count)
        n = 2 * n + (line->last_end[2 * n] <= start);
    *index = n - line->leaf_count;
    return line->blocks->items[*index].start < end;
}

/* The movable blocks [first, after). */
typedef struct range {
    size_t first, after;
} range;

typedef struct repair {
    wf_heap *heap;
    wf_pack_problem *problem;
    timeline movable, fixed;
    range stretch;
    int64_t effort;
    uint64_t searches;
} repair;

typedef enum edges {
    BOTH_CLOSED,
    RIGHT_OPEN,
    BOTH_OPEN, /* all that crosses is cut off and may move: only a failure means anything */
} edges;

typedef struct window {
    range blocks;
    edges edges;
    int64_t long_life; /* a block that lives longer has a past or future the window cannot see */
    int64_t start, end;
} window;

typedef enum role {
    MOVES,
    STAYS,
    YIELDS, /* is ignored, and evicted if need be */
} role;

static role role_of(const repair *r, const window *w, size_t index)
{
    const wf_pack_block *block = &r->problem->movable.items[index];
    if (w->edges == BOTH_OPEN)
        return MOVES;
    if (index < w->blocks.first)
        return STAYS;
    if (block->address == WF_PACK_NO_ADDRESS)
        return index < w->blocks.after ? MOVES : YIELDS;
    if (block->end - block->start > w->long_life)
        return STAYS;
    if (index < w->blocks.after)
        return MOVES;
    return w->edges == RIGHT_OPEN ? YIELDS : STAYS;
}

static bool is_whole_stretch(const repair *r, range blocks)
{
    return blocks.first == r->stretch.first && blocks.after == r->stretch.after;
}

static window frame_window(const repair *r, range blocks, edges kind)
{
    const wf_pack_block *all = r->problem->movable.items;
    window w = {blocks, kind, .start = all[blocks.first].start,
                .end = all[blocks.after - 1].start + 1};
    w.long_life = is_whole_stretch(r, blocks) ? INT64_MAX : 4 * (w.end - w.start);
    for (size_t i = blocks.first; i < blocks.after && kind != BOTH_OPEN; i++)
        if (role_of(r, &w, i) == MOVES)
            w.end = wf_max(w.end, all[i].end);
    return w;
}

static void add_clipped(wf_arena *arena, wf_pack_blocks *list, const window *w, wf_pack_block block,
                        size_t origin)
{
    block.start = wf_max(block.start, w->start);
    block.end = wf_min(block.end, w->end);
    block.origin = origin;
    WF_PUSH(arena, *list, block);
}

static wf_pack_problem cut_out(wf_arena *arena, repair *r, const window *w)
{
    wf_pack_problem part = {.capacity = r->problem->capacity};
    for (size_t i = 0; find_live(&r->movable, w->start, w->end, &i); i++) {
        role part_played = role_of(r, w, i);
        if (part_played != YIELDS)
            add_clipped(arena, part_played == MOVES ? &part.movable : &part.fixed, w,
                        r->problem->movable.items[i], i);
        r->effort -= STEPS_PER_BLOCK;
    }
    for (size_t i = 0; find_live(&r->fixed, w->start, w->end, &i); i++) {
        add_clipped(arena, &part.fixed, w, r->problem->fixed.items[i], i);
        r->effort -= STEPS_PER_BLOCK;
    }
    wf_pack_cut_sections(r->heap, &part);
    return part;
}

static void paste_back(repair *r, const window *w, const wf_pack_problem *part)
{
    wf_pack_block *all = r->problem->movable.items;
    WF_EACH (wf_pack_block, solved, part->movable) {
        wf_pack_block *block = &all[solved->origin];
        block->address = solved->address;
        for (size_t i = w->blocks.after;
             i < r->stretch.after && all[i].start < block->end && w->edges == RIGHT_OPEN; i++) {
            if (all[i].address < block->address + block->size &&
                block->address < all[i].address + all[i].size)
                all[i].address = WF_PACK_NO_ADDRESS;
            r->effort -= 2;
        }
    }
}

static wf_pack_status search_window(repair *r, range blocks, edges kind, int64_t allowance)
{
    if (r->effort <= 0)
        return WF_PACK_GAVE_UP;
    wf_arena *arena = wf_scratch_open(r->heap);
    window w = frame_window(r, blocks, kind);
    wf_pack_problem part = cut_out(arena, r, &w);
    int64_t granted = wf_min(allowance, r->effort), left = granted;
    wf_pack_status status = wf_pack_search(r->heap, &part, r->searches++, &left);
    r->effort -= granted - left;
    if (status == WF_PACK_FITS && kind != BOTH_OPEN)
        paste_back(r, &w, &part);
    wf_arena_close(arena);
    return status;
}

static range range_around(const repair *r, size_t index, unsigned level)
{
    size_t back = level < LAST_ROUND ? (size_t)FIRST_LOOK_BACK << level : SIZE_MAX;
    return (range){index - r->stretch.first > back ? index - back : r->stretch.first,
                   r->stretch.after - index > back / 2 ? index + back / 2 : r->stretch.after};
}

/* Finds an address for the block, and keeps one for every block before it. */
static wf_pack_status repair_around(repair *r, size_t index)
{
    unsigned narrowest = 0; /* the levels below are known to fail */
    for (unsigned round = 0; r->effort > 0; round += round < LAST_ROUND) {
        for (unsigned level = narrowest; level <= round; level++) {
            range blocks = range_around(r, index, level);
            if (is_whole_stretch(r, blocks)) {
                int64_t allowance = (int64_t)FIRST_ALLOWANCE << 2 * round;
                wf_pack_status status = search_window(r, blocks, BOTH_CLOSED, allowance);
                if (status != WF_PACK_GAVE_UP)
                    return status;
                break;
            }
            /* Closed edges seldom work out, but when they do, no more windows need follow. */
            int64_t allowance = (int64_t)FIRST_ALLOWANCE << (level + round);
            if (level == round && blocks.after < r->stretch.after &&
                search_window(r, blocks, BOTH_CLOSED, allowance / 4) == WF_PACK_FITS)
                return WF_PACK_FITS;
            wf_pack_status status = search_window(r, blocks, RIGHT_OPEN, allowance);
            if (status == WF_PACK_FITS)
                return status;
            if (status == WF_PACK_IMPOSSIBLE)
                narrowest = level + 1;
            if (round >= FIRST_PROOF_ROUND &&
                search_window(r, blocks, BOTH_OPEN, allowance / 2) == WF_PACK_IMPOSSIBLE)
                return WF_PACK_IMPOSSIBLE;
        }
    }
    return WF_PACK_GAVE_UP;
}

static range stretch_from(const wf_pack_blocks *blocks, size_t first)
{
    size_t after = first + 1;
    for (int64_t end = blocks->items[first].end;
         after < blocks->count && blocks->items[after].start < end; after++)
        end = wf_max(end, blocks->items[after].end);
    return (range){first, after};
}

wf_pack_status wf_pack_repair(wf_heap *heap, wf_pack_problem *problem, int64_t effort)
{
    wf_arena *arena = wf_scratch_open(heap);
    repair r = {heap, problem, build_timeline(arena, &problem->movable),
                build_timeline(arena, &problem->fixed), .effort = effort};
    wf_pack_status status = WF_PACK_FITS;
    for (size_t i = 0; i < problem->movable.count && status == WF_PACK_FITS; i++) {
        if (i == r.stretch.after)
            r.stretch = stretch_from(&problem->movable, i);
        if (problem->movable.items[i].address == WF_PACK_NO_ADDRESS)
            status = repair_around(&r, i);
    }
    wf_arena_close(arena);
    return status;
}
