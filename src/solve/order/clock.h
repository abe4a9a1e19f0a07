/* The machine's rules for time: one instruction stream, and one first-in first-out DMA queue. The
 * timeline and the search for an order both run on these, so they cannot disagree. Cycles are 0
 * or more, and times stick at INT64_MAX. */
#ifndef WEFT_SOLVE_ORDER_CLOCK_H
#define WEFT_SOLVE_ORDER_CLOCK_H

#include "support/checked.h"

#include <stddef.h>

typedef struct wf_clock {
    int64_t now;        /* of the instruction stream */
    int64_t queue_free; /* when all that is in the queue is over */
} wf_clock;

/* Holds the stream until a copy that ends at that time is over. */
static inline void wf_clock_await(wf_clock *clock, int64_t end)
{
    clock->now = wf_max(clock->now, end);
}

static inline int64_t wf_clock_end(const wf_clock *clock)
{
    return wf_max(clock->now, clock->queue_free);
}

static inline void wf_clock_drain(wf_clock *clock)
{
    clock->now = wf_clock_end(clock);
}

/* Issues a copy, and returns when it ends. `oldest_end` is the end of the copy that was issued
 * dma_depth copies earlier, or 0: the stream waits for that one, as the queue is full till then. */
static inline int64_t wf_clock_copy(wf_clock *clock, int64_t oldest_end, int64_t cycles)
{
    wf_clock_await(clock, oldest_end);
    return clock->queue_free = wf_add_saturating(wf_clock_end(clock), cycles);
}

/* Runs a compute, after the caller has awaited the copies that it conflicts with. */
static inline void wf_clock_compute(wf_clock *clock, int64_t cycles, int64_t stream_cycles)
{
    if (stream_cycles)
        clock->queue_free = wf_add_saturating(wf_clock_end(clock), stream_cycles);
    clock->now = wf_add_saturating(clock->now, cycles);
    if (stream_cycles)
        wf_clock_drain(clock);
}

#endif
