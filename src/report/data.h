/* What a report holds: plain data with no pointer into any module. Every number may be WF_UNKNOWN
 * unless said otherwise, and a line is 0 where there is none. */
#ifndef WEFT_REPORT_DATA_H
#define WEFT_REPORT_DATA_H

#include "report/report.h"
#include "schedule/baseline.h"
#include "schedule/timeline.h"

/* X(index, JSON key) */
#define WF_FIGURES(X)                     \
    X(CYCLES, "cycles")                   \
    X(CYCLES_BEFORE, "cycles_before")     \
    X(TIME_NS, "time_ns")                 \
    X(TIME_NS_BEFORE, "time_ns_before")   \
    X(LOWER_BOUND, "lower_bound")         \
    X(COMPUTE_CYCLES, "compute_cycles")   \
    X(DMA_CYCLES, "dma_cycles")           \
    X(STALL_CYCLES, "stall_cycles")       \
    X(DRAM_BYTES, "dram_bytes")           \
    X(UNTIMED_OPS, "untimed_ops")         \
    X(L1_BUDGET, "l1_budget")             \
    X(L1_PEAK, "l1_peak")                 \
    X(L1_PEAK_BEFORE, "l1_peak_before")   \
    X(L1_ADDRESS_END, "l1_address_end")   \
    X(L1_END, "l1_end")                   \
    X(SETUP_CYCLES, "setup_cycles")       \
    X(NEEDED_BYTES, "needed_bytes")       \
    X(ROOFLINE_CYCLES, "roofline_cycles") \
    X(FULL_CACHE_OPS, "full_cache_ops")

typedef enum wf_figure_index {
#define X(index, key) WF_FIGURE_##index,
    WF_FIGURES(X)
#undef X
    WF_FIGURE_COUNT
} wf_figure_index;

const char *wf_figure_key(size_t index);

/* An op or a value, as a user knows it. */
typedef struct wf_report_label {
    wf_str name; /* any bytes; `data` is NULL for no label at all */
    uint32_t line;
} wf_report_label;

typedef enum wf_activity_kind {
    WF_ACTIVITY_COMPUTE,
    WF_ACTIVITY_CALL,
    WF_ACTIVITY_STALL,
    WF_ACTIVITY_LOAD,  /* a copy into L1 or local memory */
    WF_ACTIVITY_STORE, /* any other copy */
    WF_ACTIVITY_STREAM,
    WF_ACTIVITY_TRIPS, /* those of a loop that are not shown op by op; it is in both lanes */
    WF_ACTIVITY_KIND_COUNT
} wf_activity_kind;

const char *wf_activity_kind_name(wf_activity_kind kind);

/* A stretch of one engine's time, which is known. */
typedef struct wf_activity {
    wf_activity_kind kind;
    wf_report_label op;
    int64_t start, end;
    int64_t bytes;           /* of a copy; of a stream, 0 if not known */
    int64_t trips;           /* of WF_ACTIVITY_TRIPS */
    wf_stall_cause cause;    /* of a stall */
    wf_report_label awaited; /* the copy that ends a stall, if it is one */
} wf_activity;
typedef WF_VEC(wf_activity) wf_activities;

const char *wf_stall_cause_name(wf_stall_cause cause);

typedef struct wf_stall {
    wf_activity activity;
    wf_str source; /* the start of its op's line */
} wf_stall;

typedef enum wf_holder_kind {
    WF_HOLDS_COMPUTED,
    WF_HOLDS_LOADED,
    WF_HOLDS_ARGUMENT,
    WF_HOLDS_SCRATCH,
    WF_HOLDS_INTERLEAVED, /* from here on, tensors by how their layouts cut them */
    WF_HOLDS_HEIGHT_SHARDS,
    WF_HOLDS_WIDTH_SHARDS,
    WF_HOLDS_BLOCK_SHARDS,
    WF_HOLDS_CALLEE, /* all that a called function adds */
    WF_HOLDER_KIND_COUNT
} wf_holder_kind;

/* A buffer, a tensor or scratch in L1. */
typedef struct wf_holder {
    wf_holder_kind kind;
    wf_report_label label;
    int64_t start, end;
    int64_t address, bytes;
    int64_t cores; /* that hold its shards, or 0 */
} wf_holder;
typedef WF_VEC(wf_holder) wf_holders;

/* The L1 that one op on tensors needs, during [start, end). */
typedef struct wf_op_need {
    wf_report_label op;
    int64_t bytes;
    int64_t start, end;
} wf_op_need;

/* All the ops of one name. Its figures are known. */
typedef struct wf_kind_total {
    wf_str name;
    int64_t count, cycles, dram_bytes;
} wf_kind_total;

/* A tensor, and its DRAM traffic beyond what the graph needs. */
typedef struct wf_excess_row {
    wf_report_label tensor;
    int64_t bytes;
} wf_excess_row;

/* When a chain of ops that runs stripe by stripe has the compute engine. */
typedef struct wf_cascade_bar {
    wf_report_label first, last;
    int64_t start, end;
    int64_t op_count, stripes;
} wf_cascade_bar;

typedef struct wf_function_report {
    wf_report_label label; /* a NUL follows the name */
    wf_str file;           /* `data` is NULL if it was not read from text */
    wf_device device;
    int64_t figures[WF_FIGURE_COUNT];
    wf_report_label peak_op;
    wf_holders at_peak; /* the largest first; a start is only a rank among equals */

    /* Whether `counted` is filled in, and times are cycles. If not, a time is the index of an op.
     */
    bool timed;

    /* Only a function on tensors has these. */
    bool on_tensors;
    bool only_sets_up;  /* it runs once, and its time is in its callers' setup_cycles */
    bool only_captures; /* so, to record a trace */
    size_t tensor_count, placed_count, l1_count;
    WF_VEC(wf_op_need) needs;
    WF_VEC(wf_kind_total) kinds; /* the most cycles first */

    /* Only a function that the planner wrote has these. */
    WF_VEC(wf_excess_row) excess; /* the largest first */
    WF_VEC(wf_cascade_bar) cascades;
    WF_VEC(wf_sweep_point) sweep; /* the least L1 first */

    bool has_loop;
    wf_gap gap;
    wf_report_label gap_op;
    wf_totals counted;
    WF_VEC(wf_stall) longest_stalls;
    /* The picture, on the scale of the counted cycles. Each list is in order of starts. */
    wf_activities compute_lane, dma_lane;
    wf_holders holders;
    int64_t length;
    bool addressed; /* so that the plot shows addresses */
} wf_function_report;

struct wf_report_data {
    wf_arena *arena;
    const wf_device *device; /* of the first module, kept while there is no function; or NULL */
    WF_VEC(wf_function_report) functions;
};

/* The known bytes in L1 from a time on. */
typedef struct wf_level {
    int64_t time, bytes;
} wf_level;
typedef WF_VEC(wf_level) wf_levels;

/* One for each time at which it changes, in order. */
wf_levels wf_l1_levels(wf_arena *arena, const wf_function_report *function);
/* Likewise, of the holders of one kind. */
wf_levels wf_l1_levels_of(wf_arena *arena, const wf_function_report *function, wf_holder_kind kind);

/* Rounded to nearest. */
int64_t wf_nanoseconds(int64_t cycles, const wf_device *device);

#endif
