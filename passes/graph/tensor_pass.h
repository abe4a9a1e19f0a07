/* What the passes on tensors share. */
#ifndef WEFT_PASSES_GRAPH_TENSOR_PASS_H
#define WEFT_PASSES_GRAPH_TENSOR_PASS_H

#include "graph/tensor_graph.h"
#include "passes/manager/pass.h"
#include "target/device_lookup.h"

typedef struct wf_tensor_pass {
    wf_pass_run *run;
    wf_op_table table;
    wf_devices devices;
    wf_map remarked; /* names of ops with no row */
} wf_tensor_pass;

/* Reads the user's op table. False after reporting what is wrong with it. */
bool wf_tensor_pass_start(wf_tensor_pass *pass, wf_pass_run *run);

typedef bool wf_graph_fn(void *user, wf_tensor_graph *graph);
/* Calls `visit` with the graph of each of these functions that runs on the device.
 * A graph lasts for that call. Goes on after a failure, and then returns false. */
bool wf_each_tensor_graph(wf_tensor_pass *pass, wf_op_vec functions, wf_graph_fn *visit,
                          void *user);

/* The option's value where it is set and lower than the device's l1_bytes, and else that. */
int64_t wf_tensor_budget(const wf_option_value *option, const wf_device *device);
/* Remarks, once for each name, that a compute has no row, and what follows from that. */
void wf_remark_unknown_op(wf_tensor_pass *pass, const wf_node *node, const char *consequence);

#endif
