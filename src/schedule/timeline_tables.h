/* The inside of wf_timeline, for the files that fill it in and run on it. */
#ifndef WEFT_SCHEDULE_TIMELINE_TABLES_H
#define WEFT_SCHEDULE_TIMELINE_TABLES_H

#include "schedule/timeline.h"

enum {
    WF_NO_WAIT = -1
};

typedef enum wf_clock_role {
    WF_TAKES_NO_TIME,
    WF_HOLDS_QUEUE,  /* a copy */
    WF_HOLDS_STREAM, /* a compute or a call */
    WF_AWAITS_TAG,
    WF_RUNS_BLOCKS
} wf_clock_role;

/* All that the clock needs of an op. What is unknown counts as 0 cycles, or as one run. In a loop
 * whose trips differ, the cycles and the runs are only those of some trip. */
typedef struct wf_op_time {
    wf_clock_role role;
    int64_t cycles; /* of a copy, a compute or a call */
    int64_t stream_cycles;
    int64_t runs;    /* of each of its blocks */
    int64_t pending; /* of the wait that it is or that it starts with; or WF_NO_WAIT */
} wf_op_time;

typedef struct wf_timed_function {
    wf_function_time time;
    bool has_explicit_waits, trips_differ;
    int64_t lower_bound;
} wf_timed_function;

struct wf_timeline {
    const wf_l1_usage *usage;
    wf_op_time *ops;               /* by op id */
    wf_timed_function **functions; /* by op id */
    bool has_bounds;
};

/* The function's cycles on the clock, from `ops`. They stick at INT64_MAX, also when they would
 * take too many steps to find. */
int64_t wf_run_clock(const wf_timeline *timeline, const weft_op *func, wf_arena *arena);

#endif
