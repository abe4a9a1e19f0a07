/* From a route to a plan. */
#ifndef WEFT_PLAN_TILE_EXPAND_H
#define WEFT_PLAN_TILE_EXPAND_H

#include "plan/plan.h"
#include "plan/tile/route.h"

/* With its first loads just before each step, and its L1 counted. */
wf_plan *wf_expand_route(wf_arena *arena, wf_planner *planner, wf_route route, int64_t budget);

#endif
