/* How long each function takes on the machine of clock.h, and what happens when.
 *
 * Outside a weft.async function an op waits for the copies that it conflicts with, and the queue
 * drains at each op of unknown effect and at both ends of each region. A call takes its callee's
 * cycles. Any other op that is no copy or compute takes none. Valid until the IR changes. */
#ifndef WEFT_SCHEDULE_TIMELINE_H
#define WEFT_SCHEDULE_TIMELINE_H

#include "schedule/l1_usage.h"
#include "schedule/op_time.h"

/* Why a function's figures are not known. */
typedef enum wf_gap {
    WF_GAP_NONE,
    WF_GAP_TRIPS,  /* a loop's trip count, or how often any other region or block runs */
    WF_GAP_COST,   /* a copy or a compute with no `cycles` and a dynamic size */
    WF_GAP_CALLEE, /* a call that is recursive, or of a function with no body */
    WF_GAP_RANGE   /* too many cycles for 63 bits, or loops that take too many steps to follow */
} wf_gap;

typedef struct wf_totals {
    int64_t cycles;
    int64_t compute_cycles, dma_cycles; /* streams count as DMA */
    int64_t dram_bytes;                 /* read from DRAM plus written to it */
} wf_totals;

typedef struct wf_function_time {
    wf_totals totals; /* each may be WF_UNKNOWN */
    /* Never unknown: as if each region of unknown count ran once and each unknown cost were 0.
     * Events are on this scale. */
    wf_totals counted;
    int64_t setup_cycles;  /* of its cached calls, which the totals leave out; may be WF_UNKNOWN */
    wf_gap gap;            /* the first, if the cycles are unknown */
    const weft_op *gap_op; /* which may be in a callee */
    bool estimated;        /* some cost is the device model's, now or as marked `estimated` */
    size_t untimed_ops;    /* its own ops that weft does not know, which count as no cycles */
} wf_function_time;

typedef struct wf_timeline wf_timeline;

/* Simulates every function. Lasts as long as the buffers' arena, and reports nothing. */
wf_timeline *wf_timeline_of(const wf_l1_usage *usage);
/* These three take any function that has a body. */
const wf_function_time *wf_time_of_function(const wf_timeline *timeline, const weft_op *func);
/* No legal order of its copies within the budget takes fewer cycles. Unknown if its cycles are. */
int64_t wf_lower_bound(wf_timeline *timeline, const weft_op *func);

typedef enum wf_event_kind {
    WF_EVENT_COPY,    /* on the DMA queue */
    WF_EVENT_STREAM,  /* on the DMA queue: a compute's stream_cycles */
    WF_EVENT_COMPUTE, /* on the instruction stream, for its `cycles` */
    WF_EVENT_CALL,    /* holds both; the callee's events are not repeated */
    WF_EVENT_STALL,   /* the instruction stream stands at `op` */
    WF_EVENT_TRIPS,   /* holds both: the rest of a loop, after the few trips that are shown */
    WF_EVENT_BUFFER   /* an L1 buffer from its alloc to its free; `op` is the alloc or function */
} wf_event_kind;

typedef enum wf_stall_cause {
    WF_STALL_DATA,       /* a compute needs a copy to be over */
    WF_STALL_DEALLOC,    /* a copy still uses the buffer */
    WF_STALL_QUEUE_FULL, /* dma_depth copies are in flight */
    WF_STALL_DRAIN,      /* at a return, a region's start or end, or an op of unknown effect */
    WF_STALL_STREAM,     /* a compute has done its cycles, and its stream is not over */
    WF_STALL_WAIT        /* a weft.wait */
} wf_stall_cause;

typedef struct wf_event {
    wf_event_kind kind;
    wf_stall_cause cause; /* of a stall */
    const weft_op *op;
    int64_t start, end;
    int64_t issue;          /* when a copy or a stream joined the queue; else the start */
    int64_t trips;          /* how many a WF_EVENT_TRIPS stands for */
    const weft_op *awaited; /* the copy that ends a stall; the compute itself for its stream */
    const wf_root *root;    /* of a buffer */
} wf_event;
typedef WF_VEC(wf_event) wf_events;

/* In the order that the instruction stream meets them. A loop shows its first trips op by op, so
 * an op may have several events. Stalls are never empty; other events may be. Within the trips
 * that are not shown, only buffers that live through them have events. */
wf_events wf_events_of(const wf_timeline *timeline, const weft_op *func, wf_arena *arena);

#endif
