/* Filling in one function's report from the analyses of its module. */
#ifndef WEFT_REPORT_GATHER_H
#define WEFT_REPORT_GATHER_H

#include "report/data.h"
#include "schedule/addresses.h"

typedef struct wf_gatherer {
    wf_arena *lasting, *scratch;
    const wf_buffers *buffers;
    const wf_l1_usage *usage;
    wf_timeline *timeline;
    const wf_addresses *addresses;
    bool *loaded; /* by root index: whether a copy writes it */
    wf_text draft;
    struct wf_tensor_gatherer
        *tensors; /* what gather_tensors.c keeps for the module; may be NULL */
} wf_gatherer;

/* These three copy into the lasting arena. */
wf_str wf_keep_text(const wf_gatherer *g, wf_str text);
/* A compute by its kernel, a copy by its sides, and so on; no label for NULL. */
wf_report_label wf_label_of_op(wf_gatherer *g, const weft_op *op);
wf_report_label wf_label_of_value(wf_gatherer *g, const weft_value *value);

/* Adds to what holds L1 at the peak, in any order. */
void wf_add_at_peak(const wf_gatherer *g, wf_function_report *f, wf_report_label label,
                    int64_t bytes);

/* Fills in a function on tensors. False, with nothing changed, if it has no tensors. The caller
 * sorts `at_peak` and `kinds`, merges kinds of one name, and derives times and stall cycles. */
bool wf_gather_tensors(wf_gatherer *g, weft_op *func, wf_function_report *f);
/* The lanes, the holders of L1 and the longest stalls. */
void wf_gather_events(wf_gatherer *g, const weft_op *func, wf_events events, wf_function_report *f);
/* The limits, the cascades and the sweep, if the planner wrote the function. */
void wf_gather_plan(wf_gatherer *g, const weft_op *func, wf_events events, wf_function_report *f);

#endif
