/* The first step of --plan, which is also a pass. */
#ifndef WEFT_PASSES_PLAN_FLATTEN_GRAPH_H
#define WEFT_PASSES_PLAN_FLATTEN_GRAPH_H

#include "passes/manager/pass.h"
#include "target/op_table.h"

/* Makes one graph of each function. The callees that this erases leave `functions`. False after
 * reporting an error. */
bool wf_flatten_graphs(const wf_pass_run *run, wf_op_vec *functions, wf_op_table *table);

#endif
