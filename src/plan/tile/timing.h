/* Times a tiling on the clock, from the first, the second and the last trip of each loop. */
#ifndef WEFT_PLAN_TILE_TIMING_H
#define WEFT_PLAN_TILE_TIMING_H

#include "plan/tile/tiling.h"
#include "solve/order/clock.h"

typedef struct wf_tile_timer {
    wf_clock clock;
    int64_t (*last_copies)[2]; /* by operand and buffer: the newest copy that uses it */
} wf_tile_timer;

wf_tile_timer wf_tile_timer_for(wf_arena *arena, const wf_tile_cascade *cascade);

typedef struct wf_tiling_time {
    double cycles;
    double first_loads; /* the cycles of those before the loops */
    double idle;        /* of the queue at the end, in which the next step's first loads can run */
} wf_tiling_time;

/* For a tiling that has its actions. */
wf_tiling_time wf_time_tiling(wf_tile_timer *timer, const wf_tiling *tiling);

#endif
