/* The search for the tiles of one cascade. */
#ifndef WEFT_PLAN_TILE_SIZES_H
#define WEFT_PLAN_TILE_SIZES_H

#include "plan/tile/timing.h"

/* What one step leaves to the next one's first loads. */
typedef struct wf_slack {
    double idle; /* cycles of the queue */
    int64_t room;
} wf_slack;

typedef struct wf_tile_request {
    const bool *is_resident; /* by operand */
    int64_t room;            /* for its own buffers */
    wf_slack slack;
    size_t ready_before; /* the results of kernels before this one can be loaded in that slack */
    double bound;        /* on a score that is of any use */
    bool is_thorough;
    bool is_last; /* no later step could use its slack */
} wf_tile_request;

typedef struct wf_tile_answer {
    bool fits; /* some tiling does, if only above the bound */
    bool is_found;
    wf_tile_choice choice;
    double cycles;
    double score; /* those, less what its slack may be worth, and more for much code */
    wf_slack slack;
} wf_tile_answer;

/* It remembers the profiles from one request to the next. */
typedef struct wf_tile_search wf_tile_search;
wf_tile_search *wf_start_tile_search(wf_arena *arena, const wf_tile_cascade *cascade);
wf_tile_answer wf_find_tiles(wf_tile_search *search, const wf_tile_request *request);
/* The room that the smallest tiles take. */
int64_t wf_least_tile_bytes(wf_tile_search *search, const bool *is_resident);

/* The cycles that slack is expected to save. */
double wf_worth_of_slack(const wf_device *device, wf_slack slack);

#endif
