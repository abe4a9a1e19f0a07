/* The time, DRAM traffic and L1 of functions on tensors, straight from their layouts, with no
 * lowering. Ops run one after another. A call counts as its callee does; ttcore.load_cached and the
 * recording of a trace happen once, so they count as set-up. */
#ifndef WEFT_GRAPH_USAGE_H
#define WEFT_GRAPH_USAGE_H

#include "graph/lifetimes.h"
#include "target/placed_cost.h"

/* Every figure here may be WF_UNKNOWN. Bytes of L1 are those reserved on each core. */
typedef struct wf_node_usage {
    int64_t start;        /* in cycles */
    wf_tensor_cost cost;  /* on each run after the first, less the gap before it */
    int64_t live_bytes;   /* of this function's tensors */
    int64_t l1_bytes;     /* that, and what a callee's tensors add */
    int64_t needed_bytes; /* that, and kernels' scratch */
    const struct wf_function_usage *callee; /* NULL unless it calls a function on tensors */
} wf_node_usage;

typedef struct wf_function_usage {
    wf_tensor_lifetimes lifetimes; /* with no tensors for a function on buffers */
    size_t index;                  /* in callees_first */
    size_t placed_count;           /* of the tensors, those with a layout */
    size_t l1_count;               /* of those, the ones in L1 */
    wf_node_usage *at;             /* by node */

    wf_tensor_cost total, recorded; /* of a run, and of its part that a trace records */
    int64_t setup_cycles;
    size_t untimed_ops; /* calls of functions that are not there to be timed */
    /* The ops that are timed as if their caches were full: all, and those that a trace records. */
    size_t full_cache_ops, recorded_full_cache_ops;
    const weft_op *unknown_since; /* the first op that leaves the time unknown, or NULL */
    size_t call_count;            /* of the ops that call it */
    bool is_called_each_run;      /* by one that is not cached */
    size_t capture_count;         /* of those ops, the ones that record a trace through it */

    int64_t peak, needed_peak; /* of l1_bytes and of needed_bytes */
    size_t peak_node;          /* the first at the peak, if that is above 0 */
    int64_t argument_bytes;
} wf_function_usage;

typedef struct wf_tensor_usages {
    /* Every function with a body. Recursion breaks the order, and leaves the time unknown. */
    WF_VEC(wf_function_usage *) callees_first;
    wf_map by_function;
} wf_tensor_usages;

/* For a verified module, with the user's op table. NULL after reporting what is wrong with that
 * table or with a device. */
const wf_tensor_usages *wf_tensor_usages_of(wf_arena *arena, weft_module *module);
const wf_function_usage *wf_usage_of_function(const wf_tensor_usages *usages, const weft_op *func);

/* Whether only cached calls run it. */
static inline bool wf_only_sets_up(const wf_function_usage *usage)
{
    return usage->call_count && !usage->is_called_each_run;
}

/* Whether it runs only to record a trace, which is then replayed without it. */
static inline bool wf_only_captures(const wf_function_usage *usage)
{
    return usage->call_count && usage->capture_count == usage->call_count;
}

/* What a node that runs a kernel costs with the types that its op has now, and the scratch that it
 * wants. */
wf_tensor_cost wf_node_cost(const wf_node *node, const wf_device *device, int64_t *scratch);

/* Warns of what the figures of a function with layouts leave out: tensors whose encoding weft does
 * not know and, if `of_time`, ops with no row. `warned` keeps it to one warning for each name. */
void wf_warn_of_uncounted_tensors(const wf_function_usage *usage, bool of_time, wf_map *warned);

#endif
