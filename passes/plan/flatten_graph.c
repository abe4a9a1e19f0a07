/* flatten-graph: inline calls and unroll loops on tensors, and turn StableHLO into loop nests.
 *
 *   %y = stablehlo.tanh %x    =>    %y = linalg.generic ins(%x) { math.tanh } */
#include "passes/plan/flatten_graph.h"

#include "graph/inline.h"
#include "graph/unroll_loops.h"
#include "import/stablehlo/stablehlo.h"
#include "passes/graph/tensor_pass.h"

static bool has_row(void *table, const weft_op *op)
{
    return wf_op_row_of(table, op)->known;
}

bool wf_flatten_graphs(const wf_pass_run *run, wf_op_vec *functions, wf_op_table *table)
{
    wf_hlo_keeper keeper = {has_row, table};
    if (!wf_call_decompositions(run->arena, run->module, keeper) ||
        !wf_inline_tensor_calls(run->arena, functions))
        return false;
    WF_EACH (weft_op *, func, *functions)
        if (!wf_unroll_tensor_loops(*func) || !wf_lower_stablehlo(*func, keeper))
            return false;
    return true;
}

static bool flatten_graph(wf_pass_run *run)
{
    wf_op_table table = {.arena = run->arena};
    wf_op_vec functions = {0};
    WF_EACH (weft_op *, func, run->functions)
        if (wf_is_plannable(*func))
            WF_PUSH(run->arena, functions, *func);
    return wf_op_table_load(&table, run->module) && wf_flatten_graphs(run, &functions, &table);
}

const wf_pass wf_pass_flatten_graph = {
    .name = "flatten-graph",
    .summary = "Inline calls and unroll loops on tensors, and turn StableHLO into linalg",
    .run = flatten_graph,
};
