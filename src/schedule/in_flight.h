/* Which copies may still be in flight, by the order of ops alone and never by their times. A copy's
 * age is how many have been issued since: it is over once that reaches the depth of the queue, or
 * the `pending` of a wait. */
#ifndef WEFT_SCHEDULE_IN_FLIGHT_H
#define WEFT_SCHEDULE_IN_FLIGHT_H

#include "buffer/carried.h"
#include "schedule/moving_views.h"

typedef struct wf_flight {
    const weft_op *copy;
    const struct wf_access_set *accesses;
    int64_t age; /* the least, where paths have joined */
    const wf_aliases *aliases;
    bool is_from_earlier_trip;
    bool is_dated; /* then `date` says how many trips ago it was issued */
    wf_trip_facts date;
    int loops_entered; /* how many of the loops that it is in now have started since */
    const struct wf_flight *at_entry; /* itself, in the queue before the innermost of those */
} wf_flight;

/* Start one with its first three fields. */
typedef struct wf_in_flight {
    const wf_buffers *buffers;
    wf_arena *arena;
    int64_t depth;
    wf_carried *carried; /* or NULL: then a name may be any buffer of its alias group */
    wf_exprs *exprs;     /* for dated flights */
    WF_VEC(wf_flight) flights;
    wf_access_vec scratch;
} wf_in_flight;

void wf_issue_copy(wf_in_flight *queue, const weft_op *copy);
/* Ends the copies whose age is `limit` or more, and then makes the others older by `issued`. */
void wf_age_copies(wf_in_flight *queue, int64_t limit, int64_t issued);

static inline void wf_await_copies(wf_in_flight *queue, int64_t pending)
{
    wf_age_copies(queue, pending, 0);
}

/* NULL if there is none. */
const wf_flight *wf_youngest_flight(const wf_in_flight *queue);

typedef struct wf_hazard {
    const wf_flight *flight; /* NULL if there is none */
    wf_access own;           /* these two are set only for a compute or a dealloc */
    const wf_access *theirs;
} wf_hazard;

/* The youngest copy that must be over before the op starts. For a compute or a dealloc that is one
 * that conflicts with it, and for an op of unknown effect any. Valid until the queue changes. */
wf_hazard wf_hazard_for(wf_in_flight *queue, const weft_op *op);
/* Whether it is a compute whose stream follows all the copies in the queue, and so ends them. */
bool wf_streams(const weft_op *op);
/* Whether it needs an empty queue even in a weft.async function, which may keep copies in flight
 * through loops and choices. */
bool wf_drains_when_async(const weft_op *op);

/* Whether the op's regions hold ops of the schedule, unlike the scalar body of a linalg op. */
bool wf_has_control_regions(const weft_op *op);
/* Whether the function has a memref.dma_start. */
bool wf_has_tagged_copies(const weft_op *func);

typedef struct wf_needed_wait {
    weft_op *before; /* NULL at the end of the block */
    int64_t pending;
} wf_needed_wait;
typedef WF_VEC(wf_needed_wait) wf_needed_waits;

/* What the ops of one block wait for outside a weft.async function. Each is the weakest that will
 * do, and none is implied by those before it. Ignores the waits that are there. */
wf_needed_waits wf_implied_waits(const wf_buffers *buffers, int64_t depth, const weft_block *block,
                                 wf_arena *arena);

/* In a weft.async function, the first op whose waits let more overlap than those would: a copy is
 * in flight at the edge of a loop or a choice, or under another name for an operand. Else NULL. */
const weft_op *wf_first_pipelined_op(const wf_buffers *buffers, int64_t depth, const weft_op *func);

#endif
