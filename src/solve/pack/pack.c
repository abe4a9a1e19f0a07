/* The packer's stages, from cheap to dear:
 *
 *   problem.c  cuts time into sections and checks the peak load
 *   greedy.c   tries first fit in a few orders, which settles most problems
 *   windows.c  repairs what is left, one window of time after another
 *   search.c   solves a window exactly, on the tables of model.c */
#include "solve/pack/pack.h"

#include "solve/pack/problem.h"

static bool is_in_range(const wf_pack_item *item, int64_t capacity)
{
    return item->address >= 0 && item->address <= capacity &&
           item->size <= capacity - item->address;
}

/* Leaves out empty items, and the part of a pinned item that is out of range. */
static wf_pack_problem read_problem(wf_arena *arena, const wf_pack_item *items, size_t count,
                                    int64_t capacity)
{
    wf_pack_problem problem = {.capacity = wf_max(capacity, 0)};
    for (size_t i = 0; i < count; i++) {
        const wf_pack_item *item = &items[i];
        wf_pack_block block = {.start = item->start,
                               .end = item->end,
                               .size = item->size,
                               .alignment = item->alignment,
                               .address = WF_PACK_NO_ADDRESS,
                               .origin = i};
        if (item->pinned) {
            block.address = wf_max(item->address, 0);
            block.size =
                wf_min(item->size + wf_min(item->address, 0), problem.capacity - block.address);
            if (block.size > 0)
                WF_PUSH(arena, problem.fixed, block);
        } else if (block.size > 0) {
            WF_PUSH(arena, problem.movable, block);
        }
    }
    wf_pack_cut_sections(wf_arena_heap(arena), &problem);
    return problem;
}

static wf_pack_status solve(wf_heap *heap, wf_pack_problem *problem, int64_t effort)
{
    if (wf_pack_is_overloaded(heap, problem)) {
        wf_pack_greedily(heap, problem, WF_PACK_EARLIEST_FIRST);
        return WF_PACK_IMPOSSIBLE;
    }
    /* The last attempt is the one repaired. It has the long-lived blocks, which a window cannot
     * move, out of the way at the bottom. */
    static const wf_pack_order orders[] = {WF_PACK_LARGEST_FIRST, WF_PACK_EARLIEST_FIRST,
                                           WF_PACK_MOST_ALIGNED_FIRST, WF_PACK_LONGEST_FIRST};
    for (size_t i = 0; i < WF_COUNT_OF(orders); i++) {
        WF_EACH (wf_pack_block, block, problem->movable)
            block->address = WF_PACK_NO_ADDRESS;
        if (wf_pack_greedily(heap, problem, orders[i]))
            return WF_PACK_FITS;
    }
    if (effort <= 0)
        return WF_PACK_GAVE_UP;
    wf_pack_status status = wf_pack_repair(heap, problem, effort);
    /* A repair that stops midway may have evicted blocks for which there is room. */
    if (status != WF_PACK_FITS && wf_pack_greedily(heap, problem, WF_PACK_EARLIEST_FIRST))
        return WF_PACK_FITS;
    return status;
}

static size_t first_without_room(const wf_pack_item *items, size_t count)
{
    size_t first = count;
    for (size_t i = 0; i < count; i++)
        if (items[i].address == WF_PACK_NO_ADDRESS &&
            (first == count || items[i].start < items[first].start))
            first = i;
    return first;
}

wf_pack_status wf_pack(wf_heap *heap, wf_pack_item *items, size_t count, int64_t capacity,
                       int64_t effort, size_t *stuck)
{
    size_t stray_pin = 0;
    while (stray_pin < count &&
           (!items[stray_pin].pinned || is_in_range(&items[stray_pin], capacity)))
        stray_pin++;

    wf_arena *arena = wf_scratch_open(heap);
    wf_pack_problem problem = read_problem(arena, items, count, capacity);
    wf_pack_status status = solve(heap, &problem, stray_pin < count ? 0 : effort);
    for (size_t i = 0; i < count; i++)
        if (!items[i].pinned)
            items[i].address = 0; /* as good as any for an empty item */
    WF_EACH (wf_pack_block, block, problem.movable)
        items[block->origin].address = block->address;
    wf_arena_close(arena);

    if (stray_pin < count) {
        *stuck = stray_pin;
        return WF_PACK_IMPOSSIBLE;
    }
    if (status != WF_PACK_FITS)
        *stuck = first_without_room(items, count);
    return status;
}
