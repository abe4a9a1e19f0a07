/* First fit: each block in turn takes the lowest address that is free throughout its life.
 *
 * The addresses in use are kept in a segment tree over the sections, as merged spans, so blocks
 * that lie side by side cost as much as one. A lifetime meets O(log n) of these sets, and a
 * candidate address hops over their spans until all of them leave it alone.
 *
 * With thousands of scattered blocks live at once, hopping up from 0 every time is quadratic. So
 * probes are rationed, and a block whose ration runs out settles for next fit, or for the top.
 * If neither has room, its first fit goes on from a second ration. */
#include "solve/pack/problem.h"

#include <limits.h>
#include <string.h>

enum {
    PROBES_AT_FIRST = 1 << 24,
    PROBES_PER_BLOCK = 256,
    TREE_LEVELS = sizeof(size_t) * CHAR_BIT,
};

/* Node n has the children 2n and 2n + 1. A lifetime is split into a few whole nodes, its pieces. */
typedef struct node {
    wf_pack_spans throughout; /* of the blocks that have this node as a piece */
    wf_pack_spans sometime;   /* of those, and of the blocks with a piece below it */
} node;

typedef struct occupancy {
    wf_arena *arena;
    const wf_pack_problem *problem;
    node *nodes;
    size_t leaf_count;
    int64_t probes;  /* saved up for first fit */
    int64_t reserve; /* probes for blocks that would otherwise go without */
    int64_t rover;   /* where next fit goes on */
} occupancy;

/* The nodes that a lifetime meets. */
typedef struct path {
    node *pieces[2 * TREE_LEVELS], *ancestors[2 * TREE_LEVELS];
    size_t piece_count, ancestor_count;
} path;

static void find_path(const occupancy *used, const wf_pack_block *block, path *found)
{
    size_t first = used->leaf_count + (size_t)block->start;
    size_t after = used->leaf_count + (size_t)block->end;
    found->piece_count = found->ancestor_count = 0;
    for (size_t left = first, right = after; left < right; left /= 2, right /= 2) {
        if (left % 2)
            found->pieces[found->piece_count++] = &used->nodes[left++];
        if (right % 2)
            found->pieces[found->piece_count++] = &used->nodes[--right];
    }
    for (unsigned level = 1; first >> level; level++) {
        size_t left = first >> level, right = (after - 1) >> level;
        bool cuts_left = left << level != first, cuts_right = (right + 1) << level != after;
        if (cuts_left)
            found->ancestors[found->ancestor_count++] = &used->nodes[left];
        if (cuts_right && !(cuts_left && left == right))
            found->ancestors[found->ancestor_count++] = &used->nodes[right];
    }
}

static void occupy(occupancy *used, const path *nodes, const wf_pack_block *block)
{
    /* Nothing can start before the next grain, and claiming that padding lets spans merge. */
    wf_pack_span span = {block->address,
                         wf_pack_align(block->address + block->size, used->problem->grain)};
    for (size_t i = 0; i < nodes->piece_count; i++) {
        node *piece = nodes->pieces[i];
        wf_pack_spans_add(used->arena, &piece->sometime, span);
        if (piece < used->nodes + used->leaf_count) /* a leaf is nobody's ancestor */
            wf_pack_spans_add(used->arena, &piece->throughout, span);
    }
    for (size_t i = 0; i < nodes->ancestor_count; i++)
        wf_pack_spans_add(used->arena, &nodes->ancestors[i]->sometime, span);
}

/* All that is in the way of one block. */
typedef struct obstacles {
    const wf_pack_spans *sets[4 * TREE_LEVELS];
    size_t count;
    int64_t top;
} obstacles;

static void add_obstacles(obstacles *found, const wf_pack_spans *set)
{
    if (set->count) {
        found->sets[found->count++] = set;
        found->top = wf_max(found->top, WF_LAST(*set).high);
    }
}

/* wf_pack_spans_find for an answer at or after `from`, and most likely close to it. */
static size_t find_onward(const wf_pack_spans *set, size_t from, int64_t address)
{
    size_t near = set->count - from > 4 ? from + 4 : set->count;
    while (from < near && set->items[from].high <= address)
        from++;
    return from < near || from == set->count ? from : wf_pack_spans_find(set, address);
}

/* Raises *address to the next free one and returns true, unless it passes `highest` or the probes
 * run out first. */
static bool hop(const obstacles *around, const wf_pack_block *block, int64_t highest,
                int64_t *address, int64_t *probes)
{
    size_t cursors[WF_COUNT_OF(around->sets)];
    memset(cursors, 0, around->count * sizeof *cursors);
    *address = wf_pack_align(*address, block->alignment);
    for (size_t i = 0, clear = 0; *address <= highest; --*probes) {
        if (clear == around->count)
            return true;
        if (*probes <= 0)
            break;
        const wf_pack_spans *set = around->sets[i];
        size_t next = cursors[i] = find_onward(set, cursors[i], *address);
        if (next < set->count && set->items[next].low < *address + block->size) {
            *address = wf_pack_align(set->items[next].high, block->alignment);
            clear = 0;
        } else {
            clear++;
            i = i + 1 < around->count ? i + 1 : 0;
        }
    }
    return false;
}

static int64_t find_room(occupancy *used, const path *nodes, const wf_pack_block *block)
{
    obstacles around;
    around.count = 0;
    around.top = 0;
    for (size_t i = 0; i < nodes->piece_count; i++)
        add_obstacles(&around, &nodes->pieces[i]->sometime);
    for (size_t i = 0; i < nodes->ancestor_count; i++)
        add_obstacles(&around, &nodes->ancestors[i]->throughout);

    int64_t highest = used->problem->capacity - block->size, address = 0;
    used->probes += PROBES_PER_BLOCK;
    used->reserve += 2 * PROBES_PER_BLOCK;
    if (hop(&around, block, highest, &address, &used->probes))
        return address;
    if (address > highest)
        return WF_PACK_NO_ADDRESS;

    int64_t probes = 2 * PROBES_PER_BLOCK;
    if (hop(&around, block, highest, &used->rover, &probes))
        return used->rover;
    if (used->rover > highest) {
        used->rover = address;
        if (hop(&around, block, highest, &used->rover, &probes))
            return used->rover;
    }
    int64_t top = wf_pack_align(around.top, block->alignment);
    if (top <= highest)
        return top;
    return hop(&around, block, highest, &address, &used->reserve) ? address : WF_PACK_NO_ADDRESS;
}

/* A block's place in the queue: the greater keys go first, and then the earlier block. */
typedef struct ranked {
    int64_t key, second_key;
    wf_pack_block *block;
} ranked;

static ranked ranked_of(wf_pack_block *block, wf_pack_order order)
{
    int64_t length = block->end - block->start;
    switch (order) {
    case WF_PACK_LARGEST_FIRST:
        return (ranked){block->size, length, block};
    case WF_PACK_MOST_ALIGNED_FIRST:
        /* Among equals, those that leave the least padding behind them. */
        return (ranked){block->alignment,
                        block->size - wf_pack_align(block->size, block->alignment), block};
    case WF_PACK_LONGEST_FIRST:
        return (ranked){length, block->size, block};
    case WF_PACK_EARLIEST_FIRST:
        break;
    }
    return (ranked){0, 0, block};
}

static int compare_turns(const void *left, const void *right)
{
    const ranked *a = left, *b = right;
    if (a->key != b->key)
        return wf_compare(b->key, a->key);
    if (a->second_key != b->second_key)
        return wf_compare(b->second_key, a->second_key);
    return (a->block > b->block) - (a->block < b->block);
}

static int compare_addresses(const void *left, const void *right)
{
    const wf_pack_block *a = *(wf_pack_block *const *)left, *b = *(wf_pack_block *const *)right;
    return wf_compare(a->address, b->address);
}

/* From the bottom up, so that every set grows at its end. Ties cannot change a union. */
static void occupy_placed(occupancy *used)
{
    WF_VEC(wf_pack_block *) placed = {0};
    WF_EACH (wf_pack_block, block, used->problem->fixed)
        WF_PUSH(used->arena, placed, block);
    WF_EACH (wf_pack_block, block, used->problem->movable)
        if (block->address != WF_PACK_NO_ADDRESS)
            WF_PUSH(used->arena, placed, block);
    wf_sort(placed.items, placed.count, sizeof *placed.items, compare_addresses);
    for (size_t i = 0; i < placed.count; i++) {
        path nodes;
        find_path(used, placed.items[i], &nodes);
        occupy(used, &nodes, placed.items[i]);
    }
}

bool wf_pack_greedily(wf_heap *heap, wf_pack_problem *problem, wf_pack_order order)
{
    wf_arena *arena = wf_scratch_open(heap);
    occupancy used = {arena, problem, .leaf_count = 1, .probes = PROBES_AT_FIRST,
                      .reserve = PROBES_AT_FIRST};
    while (used.leaf_count < problem->section_count)
        used.leaf_count *= 2;
    used.nodes = WF_NEW_ARRAY(arena, node, used.leaf_count + problem->section_count);
    occupy_placed(&used);

    ranked *queue = WF_NEW_ARRAY(arena, ranked, problem->movable.count);
    size_t count = 0;
    WF_EACH (wf_pack_block, block, problem->movable)
        if (block->address == WF_PACK_NO_ADDRESS)
            queue[count++] = ranked_of(block, order);
    wf_sort(queue, count, sizeof *queue, compare_turns);

    bool all_fit = true;
    for (size_t i = 0; i < count; i++) {
        wf_pack_block *block = queue[i].block;
        path nodes;
        find_path(&used, block, &nodes);
        block->address = find_room(&used, &nodes, block);
        if (block->address == WF_PACK_NO_ADDRESS)
            all_fit = false;
        else
            occupy(&used, &nodes, block);
    }
    wf_arena_close(arena);
    return all_fit;
}
