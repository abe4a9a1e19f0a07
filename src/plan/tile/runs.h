/* Bodies and copies have static shapes, so each action of a tiling has code for each run: some
 * consecutive tiles that it treats alike. Within a run, each offset grows by a fixed stride. */
#ifndef WEFT_PLAN_TILE_RUNS_H
#define WEFT_PLAN_TILE_RUNS_H

#include "plan/bodies.h"
#include "plan/tile/tiling.h"

/* Start one as {arena, tiling, bodies, {.arena = arena}}. */
typedef struct wf_tile_runs {
    wf_arena *arena;
    const wf_tiling *tiling;
    wf_bodies *bodies;
    wf_map parts; /* by loop and tile */
} wf_tile_runs;

wf_tile_parts wf_parts_of_tile(wf_tile_runs *runs, size_t loop, int64_t tile);

typedef WF_VEC(wf_interval) wf_interval_vec;
/* They cover the loop's tiles, in order. */
wf_interval_vec wf_runs_of_action(wf_tile_runs *runs, wf_tile_action action, size_t loop);

/* Where some of an operand's indices begin in its buffer. */
static inline int64_t wf_offset_in_buffer(const wf_tiling *tiling, size_t operand, size_t loop,
                                          wf_tile_parts parts, wf_interval part)
{
    return part.begin - (wf_follows_loop(tiling, operand, loop) ? parts[operand].begin : 0);
}

#endif
