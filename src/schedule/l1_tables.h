/* The inside of wf_l1_usage, for the files that fill it in and explain it. */
#ifndef WEFT_SCHEDULE_L1_TABLES_H
#define WEFT_SCHEDULE_L1_TABLES_H

#include "schedule/l1_usage.h"

#define WF_STILL_LIVE UINT32_MAX /* the end of a lifetime, while it is being counted */

typedef enum wf_l1_gap {
    WF_L1_KNOWN,
    WF_L1_SIZE,   /* of a buffer */
    WF_L1_CALLEE, /* that is unknown, while L1 is in use */
    WF_L1_CACHED, /* a cached call while L1 is in use, or with a result there */
    WF_L1_LEAK,   /* of a buffer, in a block that runs an unknown number of times */
    WF_L1_RANGE
} wf_l1_gap;

typedef struct wf_l1_function {
    wf_function_l1 figures;
    WF_VEC(wf_lifetime) lifetimes;

    wf_l1_gap gap; /* the first */
    const weft_op *gap_op;
    const wf_root *gap_root;

    /* For its callers. */
    const weft_op *unknown_call; /* of an unknown callee, here or in a callee; or NULL */
    int64_t left;                /* allocated when it returns, without its arguments */
    int64_t least_returned;      /* the smallest L1 buffer that a result may be; 0 if unknown */
} wf_l1_function;

struct wf_l1_usage {
    const wf_buffers *buffers;
    wf_calls calls;
    int64_t *root_bytes;        /* by root index */
    wf_op_l1 *ops;              /* by op id */
    wf_l1_function **functions; /* by op id */
};

/* Walks each function, whose device is set. Leaves out `peak_op` and `held_by_callers`, and the
 * lifetimes are in no order yet. */
void wf_count_l1(wf_l1_usage *usage);

#endif
