/* What all stages of the packer share: sets of addresses, the cut of time into sections, and the
 * peak load, which is the cheapest proof that nothing fits. */
#include "solve/pack/problem.h"

#include <string.h>

size_t wf_pack_spans_find(const wf_pack_spans *spans, int64_t address)
{
    size_t low = 0, high = spans->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (spans->items[middle].high > address)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

void wf_pack_spans_add(wf_arena *arena, wf_pack_spans *spans, wf_pack_span span)
{
    size_t first = wf_pack_spans_find(spans, span.low - 1), after = first, count = spans->count;
    for (; after < count && spans->items[after].low <= span.high; after++) {
        span.low = wf_min(span.low, spans->items[after].low);
        span.high = wf_max(span.high, spans->items[after].high);
    }
    if (after == first)
        WF_PUSH(arena, *spans, span);
    if (after != first + 1 && after < count)
        memmove(&spans->items[first + 1], &spans->items[after], (count - after) * sizeof span);
    spans->items[first] = span;
    spans->count = first + 1 + (count - after);
}

/* A block starts or ends. */
typedef struct event {
    int64_t time;
    wf_pack_block *block;
    bool starts, fixed;
} event;

static int compare_events(const void *left, const void *right)
{
    const event *a = left, *b = right;
    if (a->time != b->time)
        return wf_compare(a->time, b->time);
    if (a->starts != b->starts)
        return a->starts - b->starts;
    if (a->fixed != b->fixed)
        return a->fixed - b->fixed;
    return (a->block > b->block) - (a->block < b->block);
}

/* In order of time, with ends before starts. */
static event *list_events(wf_arena *arena, const wf_pack_problem *problem, size_t *count)
{
    *count = 2 * (problem->movable.count + problem->fixed.count);
    event *events = WF_NEW_ARRAY(arena, event, *count), *next = events;
    WF_EACH (wf_pack_block, block, problem->movable) {
        *next++ = (event){block->start, block, .starts = true};
        *next++ = (event){block->end, block, .starts = false};
    }
    WF_EACH (wf_pack_block, block, problem->fixed) {
        *next++ = (event){block->start, block, .starts = true, .fixed = true};
        *next++ = (event){block->end, block, .starts = false, .fixed = true};
    }
    wf_sort(events, *count, sizeof *events, compare_events);
    return events;
}

/* Ties go by shape first, so that the order of the caller's list hardly matters. */
static int compare_starts(const void *left, const void *right)
{
    const wf_pack_block *a = left, *b = right;
    if (a->start != b->start)
        return wf_compare(a->start, b->start);
    if (a->end != b->end)
        return wf_compare(b->end, a->end);
    if (a->size != b->size)
        return wf_compare(b->size, a->size);
    if (a->alignment != b->alignment)
        return wf_compare(b->alignment, a->alignment);
    return (a->origin > b->origin) - (a->origin < b->origin);
}

void wf_pack_cut_sections(wf_heap *heap, wf_pack_problem *problem)
{
    wf_arena *arena = wf_scratch_open(heap);
    size_t count;
    event *events = list_events(arena, problem, &count);
    int64_t section = 0;
    for (size_t i = 0; i < count; i++) {
        if (events[i].starts) {
            events[i].block->start = section;
        } else {
            section += events[i - 1].starts; /* the live set has just peaked */
            events[i].block->end = section;
        }
    }
    wf_arena_close(arena);
    problem->section_count = (size_t)section;
    wf_sort(problem->movable.items, problem->movable.count, sizeof(wf_pack_block), compare_starts);
    wf_sort(problem->fixed.items, problem->fixed.count, sizeof(wf_pack_block), compare_starts);

    int64_t grain = 0;
    WF_EACH (wf_pack_block, block, problem->movable)
        grain = wf_gcd(block->alignment, grain);
    problem->grain = wf_max(grain, 1);
}

/* Fixed blocks may overlap, so their load is the size of their union. It is kept in a segment tree
 * whose leaves are the stretches between their edges; node n has the children 2n and 2n + 1. */
typedef struct cover_node {
    int64_t width, covered;
    int64_t blocks; /* how many cover the whole node, but not its parent */
} cover_node;

typedef struct cover {
    wf_pack_spans leaves; /* these do touch */
    cover_node *nodes;
} cover;

static int compare_addresses(const void *left, const void *right)
{
    return wf_compare(*(const int64_t *)left, *(const int64_t *)right);
}

static cover build_cover(wf_arena *arena, const wf_pack_blocks *fixed)
{
    int64_t *edges = WF_NEW_ARRAY(arena, int64_t, 2 * fixed->count);
    for (size_t i = 0; i < fixed->count; i++) {
        edges[2 * i] = fixed->items[i].address;
        edges[2 * i + 1] = fixed->items[i].address + fixed->items[i].size;
    }
    wf_sort(edges, 2 * fixed->count, sizeof *edges, compare_addresses);

    cover tree = {0};
    for (size_t i = 1; i < 2 * fixed->count; i++)
        if (edges[i - 1] < edges[i])
            WF_PUSH(arena, tree.leaves, (wf_pack_span){edges[i - 1], edges[i]});
    size_t count = tree.leaves.count;
    tree.nodes = WF_NEW_ARRAY(arena, cover_node, 2 * count + 2);
    for (size_t i = 0; i < count; i++)
        tree.nodes[count + i].width = tree.leaves.items[i].high - tree.leaves.items[i].low;
    for (size_t n = count; n-- > 1;)
        tree.nodes[n].width = tree.nodes[2 * n].width + tree.nodes[2 * n + 1].width;
    return tree;
}

static void change_node(cover *tree, size_t n, int change)
{
    cover_node *nodes = tree->nodes;
    nodes[n].blocks += change;
    if (nodes[n].blocks)
        nodes[n].covered = nodes[n].width;
    else if (n < tree->leaves.count)
        nodes[n].covered = nodes[2 * n].covered + nodes[2 * n + 1].covered;
    else
        nodes[n].covered = 0;
}

static void change_cover(cover *tree, const wf_pack_block *block, int change)
{
    const wf_pack_spans *leaves = &tree->leaves;
    size_t first = leaves->count + wf_pack_spans_find(leaves, block->address);
    size_t after = leaves->count + wf_pack_spans_find(leaves, block->address + block->size);
    for (size_t left = first, right = after; left < right; left /= 2, right /= 2) {
        if (left % 2)
            change_node(tree, left++, change);
        if (right % 2)
            change_node(tree, --right, change);
    }
    for (size_t n = first / 2; n; n /= 2)
        change_node(tree, n, 0);
    for (size_t n = (after - 1) / 2; n; n /= 2)
        change_node(tree, n, 0);
}

bool wf_pack_is_overloaded(wf_heap *heap, const wf_pack_problem *problem)
{
    wf_arena *arena = wf_scratch_open(heap);
    size_t count;
    event *events = list_events(arena, problem, &count);
    cover fixed = build_cover(arena, &problem->fixed);
    int64_t room = problem->capacity;
    bool overloaded = false;
    for (const event *e = events; e < events + count && !overloaded; e++) {
        if (e->fixed)
            change_cover(&fixed, e->block, e->starts ? 1 : -1);
        else
            room += e->starts ? -e->block->size : e->block->size;
        overloaded = room < fixed.nodes[1].covered;
    }
    wf_arena_close(arena);
    return overloaded;
}
