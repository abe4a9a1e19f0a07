/* The choice of cascades, and of the tensors that stay in L1 between them. */
#ifndef WEFT_PLAN_TILE_ROUTE_H
#define WEFT_PLAN_TILE_ROUTE_H

#include "plan/tile/sizes.h"

enum {
    WF_MOST_KEPT = 3 /* tensors that one step may choose to keep in L1 */
};

typedef enum wf_step_kind {
    WF_RUNS_WHOLE,    /* one kernel, with each operand copied to L1 or from it */
    WF_RUNS_STREAMED, /* one kernel, with each operand where it is */
    WF_RUNS_AS_COPIES,
    WF_RUNS_TILED
} wf_step_kind;

typedef struct wf_route_step {
    wf_step_kind way;
    size_t first, last;                     /* kernels */
    const wf_alias_set *kept[WF_MOST_KEPT]; /* in L1 from here to their last readers */
    size_t kept_count;
    /* If it is tiled. */
    size_t sum_member;
    wf_tile_choice choice;
    int64_t room;
} wf_route_step;
typedef WF_VEC(wf_route_step) wf_route;

/* False if no steps fit, which happens only if all must be held or a kernel is too large. `route`
 * may be NULL. */
bool wf_find_route(wf_arena *arena, const wf_planner *planner, int64_t budget, wf_route *route);

/* The L1 that a kernel needs at the least, with nothing kept. */
int64_t wf_least_kernel_bytes(const wf_planner *planner, const wf_kernel *kernel);

#endif
