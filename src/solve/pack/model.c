/* Builds the tables of the exact search. They are quadratic in the blocks live at once, so their
 * entries are counted, and paid for, before any is made. */
#include "solve/pack/model.h"

enum {
    MOST_ENTRIES = 1 << 23,
    STEPS_PER_ENTRY = 4,
};

/* How many movable blocks start before each section, and how many have ended by then. */
typedef struct census {
    size_t *started, *ended;
} census;

static census take_census(wf_arena *arena, const wf_pack_problem *problem)
{
    census counts = {WF_NEW_ARRAY(arena, size_t, problem->section_count + 1),
                     WF_NEW_ARRAY(arena, size_t, problem->section_count + 1)};
    WF_EACH (wf_pack_block, block, problem->movable) {
        counts.started[block->start + 1]++;
        counts.ended[block->end]++;
    }
    for (size_t s = 0; s < problem->section_count; s++) {
        counts.started[s + 1] += counts.started[s];
        counts.ended[s + 1] += counts.ended[s];
    }
    return counts;
}

static size_t count_live(census counts, size_t start, size_t end)
{
    return counts.started[end] - counts.ended[start];
}

static int64_t count_entries(census counts, const wf_pack_blocks *blocks)
{
    int64_t entries = 0;
    WF_EACH (wf_pack_block, block, *blocks) {
        size_t live = count_live(counts, (size_t)block->start, (size_t)block->end);
        entries = wf_add_saturating(entries, (int64_t)live + block->end - block->start);
    }
    return entries;
}

static wf_pack_ids reserve_ids(wf_arena *arena, size_t capacity)
{
    return (wf_pack_ids){WF_NEW_ARRAY(arena, wf_pack_id, capacity), 0, capacity};
}

static void add_shape(wf_arena *arena, const wf_pack_problem *problem, wf_pack_model *model,
                      census counts, wf_pack_id id)
{
    const wf_pack_block *block = &problem->movable.items[id];
    wf_pack_shape *shape = &model->shapes[id];
    *shape = (wf_pack_shape){.start = (size_t)block->start,
                             .end = (size_t)block->end,
                             .size = wf_ceil_div(block->size, problem->grain),
                             .alignment = block->alignment / problem->grain,
                             .highest = (problem->capacity - block->size) / problem->grain};
    shape->neighbours = reserve_ids(arena, count_live(counts, shape->start, shape->end));
    /* Blocks come in order of start, so the earlier neighbours are all in the first section. */
    WF_EACH (wf_pack_id, other, model->sections[shape->start].live) {
        WF_PUSH(arena, shape->neighbours, *other);
        WF_PUSH(arena, model->shapes[*other].neighbours, id);
    }
    for (size_t s = shape->start; s < shape->end; s++) {
        WF_PUSH(arena, model->sections[s].live, id);
        model->sections[s].load += shape->size;
    }
}

static void forbid(wf_arena *arena, const wf_pack_problem *problem, wf_pack_model *model, size_t id,
                   const wf_pack_block *fixed)
{
    int64_t low = wf_max(fixed->address - problem->movable.items[id].size + 1, 0);
    wf_pack_span span = {wf_ceil_div(low, problem->grain),
                         wf_ceil_div(fixed->address + fixed->size, problem->grain)};
    if (span.low < span.high)
        wf_pack_spans_add(arena, &model->shapes[id].forbidden, span);
}

static void add_fixed(wf_arena *arena, const wf_pack_problem *problem, wf_pack_model *model,
                      census counts, const wf_pack_block *fixed)
{
    WF_EACH (wf_pack_id, id, model->sections[fixed->start].live)
        forbid(arena, problem, model, *id, fixed);
    for (size_t id = counts.started[fixed->start + 1]; id < counts.started[fixed->end]; id++)
        forbid(arena, problem, model, id, fixed);

    /* Both ends round up: a block below may end inside the first grain. */
    wf_pack_span span = {wf_ceil_div(fixed->address, problem->grain),
                         wf_ceil_div(fixed->address + fixed->size, problem->grain)};
    for (int64_t s = fixed->start; s < fixed->end && span.low < span.high; s++)
        wf_pack_spans_add(arena, &model->sections[s].taken, span);
}

static int compare_addresses(const void *left, const void *right)
{
    const wf_pack_block *a = left, *b = right;
    return wf_compare(a->address, b->address);
}

bool wf_pack_build_model(wf_arena *arena, const wf_pack_problem *problem, wf_pack_model *model,
                         int64_t *effort)
{
    census counts = take_census(arena, problem);
    int64_t entries = wf_add_saturating(count_entries(counts, &problem->movable),
                                        count_entries(counts, &problem->fixed));
    if (entries > MOST_ENTRIES || entries * STEPS_PER_ENTRY > *effort)
        return false;
    *effort -= entries * STEPS_PER_ENTRY;

    *model =
        (wf_pack_model){.shapes = WF_NEW_ARRAY(arena, wf_pack_shape, problem->movable.count),
                        .sections = WF_NEW_ARRAY(arena, wf_pack_section, problem->section_count),
                        .shape_count = problem->movable.count,
                        .section_count = problem->section_count,
                        .capacity = wf_ceil_div(problem->capacity, problem->grain)};
    for (size_t s = 0; s < model->section_count; s++)
        model->sections[s].live = reserve_ids(arena, count_live(counts, s, s + 1));
    for (wf_pack_id id = 0; id < model->shape_count; id++)
        add_shape(arena, problem, model, counts, id);

    /* From the bottom up, so that every set grows at its end. Ties cannot change a union. */
    size_t count = problem->fixed.count;
    wf_pack_block *fixed = wf_duplicate(arena, problem->fixed.items, count * sizeof *fixed);
    wf_sort(fixed, count, sizeof *fixed, compare_addresses);
    for (size_t i = 0; i < count; i++)
        add_fixed(arena, problem, model, counts, &fixed[i]);
    return true;
}
