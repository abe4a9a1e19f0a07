/* What the passes on tensors share. */
#ifndef WEFT_PASSES_GRAPH_TENSOR_PASS_H
#define WEFT_PASSES_GRAPH_TENSOR_PASS_H

#include "graph/graph.h"
#include "passes/manager/pass.h"
#include "target/device_lookup.h"

typedef struct wf_tensor_pass {
    wf_pass_run *run;
    wf_op_table table;
    wf_devices devices;
    wf_symbols symbols;
    wf_map warned; /* names of ops with no row */
} wf_tensor_pass;

/* Reads the user's op table, and makes the module safe for the device that the pass may record.
 * False after reporting an error. */
bool wf_tensor_pass_start(wf_tensor_pass *pass, wf_pass_run *run);

/* Whether the function runs on the device, and is no kernel's body. */
bool wf_is_plannable(const weft_op *func);

typedef bool wf_graph_fn(void *user, wf_graph *graph);
/* Calls `visit` with the graph of each of these functions that is plannable. A graph lasts for that
 * call. Goes on after a failure, and then returns false. */
bool wf_each_graph(wf_tensor_pass *pass, wf_op_vec functions, wf_graph_fn *visit, void *user);

/* What is left for tensors beside the function's own buffers: of the option's value where it is set
 * and lower than the device's l1_bytes, and else of that. `option` may be NULL. */
int64_t wf_tensor_budget(const wf_option_value *option, const wf_graph *graph);
/* For a pass that leaves no tensors. Ops on them outside any func.func are an error, or a warning
 * if the pass had functions to work on. */
bool wf_check_all_tensors_seen(const wf_tensor_pass *pass);
/* Warns, once for each name, of the computes that have no row. */
void wf_warn_of_unknown_ops(wf_tensor_pass *pass, const wf_graph *graph);

struct wf_planner;
/* A plan of whole kernels in the source's order, with no addresses yet. Buffers whose sum fits may
 * have none, so it leaves more of the budget unused if that helps. */
struct wf_plan *wf_plan_that_packs(struct wf_planner *planner, int64_t budget);

#endif
