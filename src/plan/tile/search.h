/* Plans made of tiles. */
#ifndef WEFT_PLAN_TILE_SEARCH_H
#define WEFT_PLAN_TILE_SEARCH_H

#include "plan/search.h"

typedef struct wf_tile_aims {
    wf_freedom freedom;
    bool fuses, orders; /* its kernels */
    bool seeks_size;    /* for a plan that holds all */
    int64_t l1_bytes, effort;
} wf_tile_aims;

/* With addresses. It makes the graph's kernels anew. NULL if there is no such plan, which it
 * reports unless the device's kernels could stream instead. */
wf_plan *wf_plan_in_tiles(wf_graph *graph, wf_tile_aims aims);
/* As wf_sweep_plans. */
wf_plan_list wf_sweep_tiled_plans(wf_planner *planner, int64_t effort);

#endif
