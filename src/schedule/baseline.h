/* The figures of functions before their copies were reordered, kept in the module for reports. */
#ifndef WEFT_SCHEDULE_BASELINE_H
#define WEFT_SCHEDULE_BASELINE_H

#include "schedule/l1_usage.h"

/* Each may be WF_UNKNOWN. */
typedef struct wf_baseline {
    int64_t cycles, l1_peak;
} wf_baseline;

/* Simulates each function that has no baseline yet. Reports nothing. */
void wf_save_baselines(const wf_l1_usage *usage, wf_op_vec functions);
/* NULL if none was saved. */
const wf_baseline *wf_baseline_of(const weft_op *func);
void wf_forget_baseline(const weft_op *func);

#endif
