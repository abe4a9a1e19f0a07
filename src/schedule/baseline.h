/* What passes leave in the module for reports: each function's figures before its copies were
 * reordered, and what the planner knows that the planned IR does not show. */
#ifndef WEFT_SCHEDULE_BASELINE_H
#define WEFT_SCHEDULE_BASELINE_H

#include "schedule/l1_usage.h"

/* Each may be WF_UNKNOWN. */
typedef struct wf_baseline {
    int64_t cycles, l1_peak;
} wf_baseline;

/* Simulates each function that has no baseline yet. Reports nothing. */
void wf_save_baselines(const wf_l1_usage *usage, wf_op_vec functions);
void wf_set_baseline(const weft_op *func, wf_baseline baseline);
/* NULL if none was saved. */
const wf_baseline *wf_baseline_of(const weft_op *func);
void wf_forget_baseline(const weft_op *func);

/* DRAM traffic of one tensor beyond what the graph needs. */
typedef struct wf_excess_traffic {
    wf_str name; /* with its % */
    uint32_t line;
    int64_t bytes;
} wf_excess_traffic;

/* Kernels that run piece by piece, in turns. */
typedef struct wf_cascade {
    size_t first_compute, last_compute; /* counted among the function's weft.compute ops */
    size_t op_count;                    /* of kernels */
    int64_t stripes;                    /* the most pieces that one of them has */
} wf_cascade;

typedef struct wf_sweep_point {
    int64_t l1_bytes, cycles, dram_bytes;
} wf_sweep_point;

typedef struct wf_plan_summary {
    int64_t needed_bytes, roofline_cycles;
    /* By the search, which the timeline of the IR should bear out. WF_UNKNOWN for a plan in tiles,
     * whose cycles the search knows only roughly. */
    int64_t scored_cycles;
    WF_VEC(wf_excess_traffic) excess; /* the largest first */
    WF_VEC(wf_cascade) cascades;
    WF_VEC(wf_sweep_point) sweep; /* by rising L1 and falling cycles; empty unless asked for */
} wf_plan_summary;

/* An empty summary for the planner to fill in, from the module's arena. */
wf_plan_summary *wf_new_plan_summary(const weft_op *func);
/* NULL unless the function was planned from tensors. */
const wf_plan_summary *wf_plan_summary_of(const weft_op *func);

/* Makes --plan find the plans for all sizes of L1, beside the one that it writes. */
void wf_request_sweep(weft_module *module);
bool wf_wants_sweep(const weft_module *module);

#endif
