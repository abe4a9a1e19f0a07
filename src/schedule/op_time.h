/* What one copy or compute costs, also where its sizes follow the loops' indices. */
#ifndef WEFT_SCHEDULE_OP_TIME_H
#define WEFT_SCHEDULE_OP_TIME_H

#include "buffer/buffers.h"
#include "schedule/index_expr.h"

typedef struct wf_compute_cost {
    int64_t cycles;        /* as given, else the device's estimate, or WF_UNKNOWN */
    int64_t stream_cycles; /* as given, else 0: races depend on it, so it is never estimated */
} wf_compute_cost;

/* From the shapes in its operands' types. */
wf_compute_cost wf_compute_cost_of(const wf_device *device, const weft_op *compute);

typedef struct wf_costs {
    const wf_buffers *buffers;
    const wf_device *device;
    wf_exprs *exprs;
} wf_costs;

/* The cycles and the bytes may be WF_UNKNOWN. */
typedef struct wf_work_cost {
    int64_t cycles, stream_cycles, dram_bytes;
} wf_work_cost;

/* On the trips that the facts describe. */
wf_work_cost wf_cost_on_trips(const wf_costs *costs, const weft_op *op, wf_trip_facts facts);
/* With each size as large as it may be on any trip. */
wf_work_cost wf_largest_cost(const wf_costs *costs, const weft_op *op);

typedef WF_VEC(const wf_expr *) wf_expr_vec;
/* Appends the dynamic sizes that its cost depends on. */
void wf_append_dynamic_sizes(const wf_costs *costs, const weft_op *op, wf_expr_vec *sizes);

#endif
