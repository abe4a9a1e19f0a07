/* How each compute reaches its operands outside L1: through a buffer in L1, whose copy can overlap
 * other computes, or by streaming them as it works. */
#ifndef WEFT_PLAN_STAGING_H
#define WEFT_PLAN_STAGING_H

#include "graph/tensor_graph.h"

/* One buffer in L1, loaded before its first reader or stored after its writer, and kept for later
 * readers. */
typedef struct wf_stage {
    const wf_tensor *tensor;
    size_t index;
    size_t reserved_from, reserved_until; /* the nodes at which room is kept for it */
    size_t first, last;                   /* of the nodes that use it */
    bool is_store;
    bool is_reused; /* by a later reader, which then needs no load */
} wf_stage;

typedef struct wf_route {
    const wf_tensor *tensor; /* NULL where nothing is to be decided, as for a tensor in L1 */
    wf_stage *stage;         /* NULL if it is streamed */
    const char *why;         /* it is streamed */
} wf_route;

typedef struct wf_routes {
    wf_route *inputs, *results;
    const wf_input *donor;  /* whose buffer the result takes if both are in L1, or NULL */
    int64_t streamed_bytes; /* WF_UNKNOWN on overflow */
} wf_routes;

typedef struct wf_staging {
    wf_routes *routes; /* by node */
    size_t stage_count;
    int64_t copy_cycles; /* of all copies; WF_UNKNOWN on overflow */
} wf_staging;

/* For a graph with no foreign node and no obstacle. Stages only what keeps the L1 in use within
 * `budget`. Lasts as long as the graph. */
wf_staging wf_staging_of(const wf_tensor_graph *graph, int64_t budget);
/* The most cycles that any graph takes with nothing staged. WF_UNKNOWN if it cannot be lowered, or
 * has other work than that on tensors. */
int64_t wf_streamed_cycles(const wf_tensor_graph *graph);
/* To copy all of it, as it is stored. WF_UNKNOWN on overflow. */
int64_t wf_tensor_copy_cycles(const wf_tensor_graph *graph, const wf_tensor *tensor);

#endif
