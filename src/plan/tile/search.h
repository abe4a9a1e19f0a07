/* Plans made of tiles. */
#ifndef WEFT_PLAN_TILE_SEARCH_H
#define WEFT_PLAN_TILE_SEARCH_H

#include "plan/search.h"

/* Makes the graph's kernels anew. One whose smallest tile does not fit is taken apart, and an op that
 * is cut last is cut only if it must be. Sets `*too_large` to a kernel that cannot fit even so. */
wf_planner *wf_tile_planner_of(wf_graph *graph, wf_freedom freedom, bool fuses, bool orders,
                               int64_t l1_bytes, const wf_kernel **too_large);
void wf_report_too_large(const wf_planner *planner, const wf_kernel *kernel, int64_t l1_bytes);

/* These are like those of plan/search.h. */
wf_plan *wf_fastest_tiled_plan(wf_planner *planner, int64_t l1_bytes, int64_t effort);
wf_plan *wf_smallest_tiled_plan(wf_planner *planner, int64_t effort);
wf_plan_list wf_sweep_tiled_plans(wf_planner *planner, int64_t effort);

#endif
