/* The machine's rules for time: one instruction stream, and one first-in first-out DMA queue. The
 * timeline and every search run on these, so they cannot disagree. Cycles are 0 or more, and times
 * stick at INT64_MAX. Copies are numbered from 1 as they are issued. */
#ifndef WEFT_SOLVE_ORDER_CLOCK_H
#define WEFT_SOLVE_ORDER_CLOCK_H

#include "support/checked.h"
#include "support/memory.h"

typedef struct wf_clock {
    int64_t now;        /* of the instruction stream */
    int64_t queue_free; /* when all that is in the queue is over */
    int64_t issued;     /* the number of the newest copy */
    int64_t *ends;      /* of the newest copies, at their numbers under the mask */
    uint32_t depth, mask;
} wf_clock;

/* It remembers the copies that the queue holds, and `history` more. Assigning it an earlier value
 * of its own takes it back to that moment, if no more than those were issued since. */
static inline wf_clock wf_start_clock(wf_arena *arena, int64_t depth, size_t history)
{
    size_t capacity = 2;
    while (capacity <= (size_t)depth + history)
        capacity *= 2;
    return (wf_clock){.ends = WF_NEW_ARRAY(arena, int64_t, capacity),
                      .depth = (uint32_t)depth,
                      .mask = (uint32_t)(capacity - 1)};
}

/* 0 for a copy that was never issued, or that left the queue too long ago to matter. */
static inline int64_t wf_copy_end(const wf_clock *clock, int64_t copy)
{
    return copy > 0 && clock->issued - copy <= clock->mask ? clock->ends[copy & clock->mask] : 0;
}

static inline bool wf_is_in_flight(const wf_clock *clock, int64_t copy)
{
    return wf_copy_end(clock, copy) > clock->now;
}

/* Holds the stream until that copy is over. */
static inline void wf_clock_await(wf_clock *clock, int64_t copy)
{
    clock->now = wf_max(clock->now, wf_copy_end(clock, copy));
}

static inline int64_t wf_clock_end(const wf_clock *clock)
{
    return wf_max(clock->now, clock->queue_free);
}

static inline void wf_clock_drain(wf_clock *clock)
{
    clock->now = wf_clock_end(clock);
}

/* The copy that has to leave the queue before another can enter, or 0. */
static inline int64_t wf_copy_in_the_way(const wf_clock *clock)
{
    return wf_max(clock->issued + 1 - clock->depth, 0);
}

/* Issues a copy, and returns its number. */
static inline int64_t wf_clock_copy(wf_clock *clock, int64_t cycles)
{
    wf_clock_await(clock, wf_copy_in_the_way(clock));
    clock->queue_free = wf_add_saturating(wf_clock_end(clock), cycles);
    clock->ends[++clock->issued & clock->mask] = clock->queue_free;
    return clock->issued;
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

/* For skipping trips of a loop: says when a copy that is still in the queue ends. */
static inline void wf_set_copy_end(wf_clock *clock, int64_t copy, int64_t end)
{
    clock->ends[copy & clock->mask] = end;
    if (copy == clock->issued)
        clock->queue_free = end;
}

#endif
