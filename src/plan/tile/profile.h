/* One loop of a cascade in tiles of one size. It is measured on the tiles at the edges and on two
 * in between, so the time does not grow with the number of tiles. */
#ifndef WEFT_PLAN_TILE_PROFILE_H
#define WEFT_PLAN_TILE_PROFILE_H

#include "plan/tile/cascade.h"

typedef struct wf_tile_profile {
    int64_t size, trips;
    /* False if there is one tile, which needs nearly all of each operand. Then it takes all. */
    bool is_cut;
    wf_interval interior; /* the tiles that differ only in their places; may be empty */
    size_t kinds;         /* of tile: those at the edges, and the interior */
    bool has_wide_sums;   /* a tile's partial sums may be more than its results */
    /* By operand that moves with the loop: the length of its part. */
    int64_t *longest;
    double *mean;
    double shares[WF_LONGEST_CASCADE]; /* by member: of its trips, in a tile on average */
} wf_tile_profile;

/* NULL if too many tiles differ, or they would leave out some of a result that is needed later. */
const wf_tile_profile *wf_profile_tiles(wf_arena *arena, const wf_tile_cascade *cascade,
                                        size_t loop, int64_t size);

static inline wf_interval wf_trips_of_tile(const wf_tile_loop *loop, int64_t size, int64_t tile)
{
    return (wf_interval){tile * size, wf_min(tile * size + size, loop->extent)};
}

#endif
