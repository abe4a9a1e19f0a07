/* How much L1 is in use at each op of a module: what is allocated and not yet freed, the L1
 * arguments, and the op's scratch. A call's scratch is its callee's peak, less the callee's own L1
 * arguments; a cached call has none, as it runs before its caller. Figures are bytes on each core,
 * and WF_UNKNOWN where they depend on a dynamic size, an unknown callee, or a leak in a loop of
 * unknown length. Valid until the IR changes. */
#ifndef WEFT_SCHEDULE_L1_USAGE_H
#define WEFT_SCHEDULE_L1_USAGE_H

#include "buffer/buffers.h"
#include "ir/calls.h"
#include "target/device.h"

typedef struct wf_l1_usage wf_l1_usage;

/* In a loop, these are for the trip that needs most. */
typedef struct wf_op_l1 {
    int64_t before, after; /* allocated; they differ at an alloc or a dealloc, or around one */
    int64_t scratch;       /* of a compute or a call */
    int64_t need;          /* the most in use while it runs, within its regions too */
} wf_op_l1;

typedef struct wf_function_l1 {
    const wf_device *device;
    int64_t arguments;      /* the bytes of its L1 arguments */
    int64_t peak;           /* without what its callers hold */
    const weft_op *peak_op; /* the first op that needs the peak, or the function itself */
    /* The most that is in use outside it at any call of it, through all callers, not counting
     * what they pass as its L1 arguments. 0 if nothing calls it; never unknown. */
    int64_t held_by_callers;
} wf_function_l1;

/* Lasts as long as the buffers' arena. NULL after reporting that a device is wrong; it reports
 * nothing else. It numbers the module's ops. */
wf_l1_usage *wf_l1_usage_of(const wf_buffers *buffers);
/* What it was made from. */
const wf_buffers *wf_l1_buffers(const wf_l1_usage *usage);
const wf_calls *wf_l1_calls(const wf_l1_usage *usage);

/* The wf_buffer_l1_bytes of an L1 alloc or argument. 0 for any other root. */
int64_t wf_root_l1_bytes(const wf_l1_usage *usage, const wf_root *root);
/* For any op within a function's body. */
const wf_op_l1 *wf_l1_at(const wf_l1_usage *usage, const weft_op *op);
/* For any function that has a body. */
const wf_function_l1 *wf_l1_of_function(const wf_l1_usage *usage, const weft_op *func);

/* When an L1 alloc or argument holds its memory, in positions of ops (see wf_number_ops), as
 * [start, end). A buffer that a loop uses or carries lives through the whole loop. */
typedef struct wf_lifetime {
    const wf_root *root;
    int64_t bytes;
    uint32_t start, end;
} wf_lifetime;

typedef struct wf_lifetimes {
    const wf_lifetime *items;
    size_t count;
} wf_lifetimes;

/* In order of their starts. */
wf_lifetimes wf_l1_lifetimes(const wf_l1_usage *usage, const weft_op *func);

/* Reports the first op whose need is unknown, and why. */
bool wf_check_l1_known(const wf_l1_usage *usage, const weft_op *func);
/* That, and then the first op that passes the budget: the need, the budget, the live buffers. */
bool wf_check_l1_budget(const wf_l1_usage *usage, const weft_op *func);
/* Warns at each op that may make an L1 buffer of its own, such as bufferization.clone, and at each
 * whose regions take L1 and may run after it has ended. */
void wf_warn_of_uncounted_l1(const wf_l1_usage *usage, const weft_op *func);

#endif
