/* The search for the best plan. Each candidate is made for a budget from one fixed series, so the
 * candidates for more L1 include those for less, down to where they have fallen clearly behind. */
#ifndef WEFT_PLAN_SEARCH_H
#define WEFT_PLAN_SEARCH_H

#include "plan/plan.h"

typedef struct wf_plan_list {
    wf_plan **items;
    size_t count, capacity;
} wf_plan_list;

/* All of these give plans that last as long as the planner. */

/* With addresses below `l1_bytes`; or NULL if none has them. */
wf_plan *wf_fastest_plan(wf_planner *planner, int64_t l1_bytes, int64_t effort);
/* The lowest `l1_end`, and then the fewest cycles. For a planner that holds all. */
wf_plan *wf_smallest_plan(wf_planner *planner, int64_t effort);
/* Those that no other beats in both, by rising `l1_end`. Only their figures are left. */
wf_plan_list wf_sweep_plans(wf_planner *planner, int64_t effort);

/* With no search, no chains and no addresses. It may be over the budget if the input itself is. */
wf_plan *wf_plain_plan(wf_planner *planner, int64_t budget);

#endif
