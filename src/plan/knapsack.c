/* Items are ranked, and each goes in if it fits. No one ranking is best for all graphs, so a few
 * are tried. */
#include "plan/knapsack.h"

#include <string.h>

#include "support/checked.h"
#include "support/range_max.h"

typedef enum ranking {
    DENSEST_FIRST,      /* by gain for each byte and step, so short-lived results go first */
    BUSIEST_FIRST,      /* by gain for each step, so that small items do not shut out large ones */
    EARLIEST_END_FIRST, /* fits the most where there is room for one at a time */
    RANKINGS
} ranking;

typedef struct ranked_item {
    double priority;
    size_t item;
} ranked_item;

typedef struct knapsack {
    wf_knapsack_item *items;
    size_t count;
    size_t *overwritten_by; /* by item */
    ranked_item *ranked;
    wf_range_max taken;
    int64_t budget;
} knapsack;

static double priority_of(const wf_knapsack_item *item, ranking order)
{
    if (order == EARLIEST_END_FIRST)
        return -(double)item->end;
    double bytes = order == DENSEST_FIRST ? (double)item->bytes + 1 : 1;
    return (double)item->gain / (bytes * (double)(item->end - item->begin));
}

static int by_priority(const void *left, const void *right)
{
    const ranked_item *a = left, *b = right;
    if (a->priority > b->priority || a->priority < b->priority)
        return a->priority > b->priority ? -1 : 1;
    return wf_compare((int64_t)a->item, (int64_t)b->item);
}

static bool is_chosen(const knapsack *k, size_t item)
{
    return item != WF_NO_ITEM && k->items[item].chosen;
}

/* Returns the gain of the items that are left out. */
static int64_t fill_in_order(knapsack *k, ranking order)
{
    for (size_t i = 0; i < k->count; i++) {
        k->items[i].chosen = false;
        k->ranked[i] = (ranked_item){priority_of(&k->items[i], order), i};
    }
    wf_sort(k->ranked, k->count, sizeof(ranked_item), by_priority);
    int64_t lost = 0;
    for (size_t i = 0; i < k->count; i++) {
        wf_knapsack_item *item = &k->items[k->ranked[i].item];
        size_t begin = item->begin + is_chosen(k, item->overwrites);
        size_t end = item->end - is_chosen(k, k->overwritten_by[k->ranked[i].item]);
        int64_t held = begin < end ? wf_range_max_get(&k->taken, begin, end) : 0;
        item->room = wf_max(k->budget - held, 0);
        item->chosen = item->bytes <= item->room;
        if (!item->chosen)
            lost = wf_add_saturating(lost, item->gain);
        else if (begin < end)
            wf_range_max_add(&k->taken, begin, end, item->bytes);
    }
    return lost;
}

static void add_chosen(const knapsack *k, wf_arena *arena, int64_t *taken, size_t steps)
{
    int64_t *changes = WF_NEW_ARRAY(arena, int64_t, steps + 1), held = 0;
    for (size_t i = 0; i < k->count; i++) {
        const wf_knapsack_item *item = &k->items[i];
        if (!item->chosen)
            continue;
        changes[item->begin + is_chosen(k, item->overwrites)] += item->bytes;
        changes[item->end] -= item->bytes;
    }
    for (size_t step = 0; step < steps; step++)
        taken[step] += held += changes[step];
}

void wf_fill_knapsack(wf_arena *arena, wf_knapsack_item *items, size_t count, int64_t *taken,
                      size_t steps, int64_t budget)
{
    knapsack k = {items,
                  count,
                  WF_NEW_ARRAY(arena, size_t, count),
                  WF_NEW_ARRAY(arena, ranked_item, count),
                  wf_range_max_create(arena, steps),
                  budget};
    for (size_t i = 0; i < count; i++)
        k.overwritten_by[i] = WF_NO_ITEM;
    for (size_t i = 0; i < count; i++)
        if (items[i].overwrites != WF_NO_ITEM)
            k.overwritten_by[items[i].overwrites] = i;
    int64_t least = INT64_MAX;
    ranking best = DENSEST_FIRST, last = best;
    for (ranking order = DENSEST_FIRST; least && order < RANKINGS; last = order++) {
        wf_range_max_fill(&k.taken, taken, steps);
        int64_t lost = fill_in_order(&k, order);
        best = lost < least ? order : best;
        least = wf_min(lost, least);
    }
    if (best != last) {
        wf_range_max_fill(&k.taken, taken, steps);
        fill_in_order(&k, best);
    }
    add_chosen(&k, arena, taken, steps);
}
