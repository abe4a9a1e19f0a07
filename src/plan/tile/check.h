/* Follows the data through a tiling's loops. */
#ifndef WEFT_PLAN_TILE_CHECK_H
#define WEFT_PLAN_TILE_CHECK_H

#include "plan/tile/tiling.h"

/* A tensor that some tile would not find, or that would not be made whole; or NULL. */
const wf_tensor *wf_find_tiling_fault(wf_arena *arena, const wf_tiling *tiling);

#endif
