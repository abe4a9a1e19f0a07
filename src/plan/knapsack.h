/* A knapsack over time: which tensors to hold in L1, on plain numbers. */
#ifndef WEFT_PLAN_KNAPSACK_H
#define WEFT_PLAN_KNAPSACK_H

#include "support/memory.h"

#define WF_NO_ITEM SIZE_MAX

typedef struct wf_knapsack_item {
    size_t begin, end; /* it takes its bytes during the steps [begin, end) */
    int64_t bytes;
    int64_t gain; /* 0 or more */
    /* An item whose last step is this one's first, and whose memory this one then takes over if
     * both are chosen; or WF_NO_ITEM. No item is named twice. */
    size_t overwrites;

    bool chosen;  /* the answer */
    int64_t room; /* the bytes that were free throughout its life when it was considered */
} wf_knapsack_item;

/* Chooses items of much gain that fit in `budget` beside what is `taken` at each of the steps, and
 * adds their bytes to `taken`. Takes near linear time. */
void wf_fill_knapsack(wf_arena *arena, wf_knapsack_item *items, size_t count, int64_t *taken,
                      size_t steps, int64_t budget);

#endif
