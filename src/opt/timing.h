/* --mlir-timing: wall time by step. Steps nest, and those of one name in one place add up. */
#ifndef WEFT_OPT_TIMING_H
#define WEFT_OPT_TIMING_H

#include "support/text.h"

typedef struct wf_timing {
    wf_arena *arena;
    struct wf_timer *current;
} wf_timing;

/* Starts the clock for the total. */
wf_timing wf_timing_start(wf_arena *arena);
/* The name must last as long as the arena. */
void wf_timing_enter(wf_timing *timing, const char *name);
void wf_timing_leave(wf_timing *timing);
/* Stops the clock, once every step has been left. */
void wf_timing_finish(wf_timing *timing, wf_text *table);

#endif
