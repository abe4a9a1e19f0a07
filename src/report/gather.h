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
} wf_gatherer;

/* These three copy into the lasting arena. */
wf_str wf_keep_text(const wf_gatherer *g, wf_str text);
/* A compute by its kernel, a copy by its sides, and so on; no label for NULL. */
wf_label wf_label_of_op(wf_gatherer *g, const weft_op *op);
wf_label wf_label_of_value(wf_gatherer *g, const weft_value *value);

/* The lanes, the holders of L1 and the longest stalls. */
void wf_gather_events(wf_gatherer *g, const weft_op *func, wf_function_report *f);

#endif
