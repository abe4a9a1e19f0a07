/* simplify-graph: make a graph of tensors do less, without changing any result.
 *
 *   %t = "ttir.permute"(%w)
 *   %y = "ttir.matmul"(%x, %t)    =>    %y = "ttir.matmul"(%x, %w) <{transpose_b = true}> */
#include "graph/simplify.h"
#include "passes/manager/pass.h"

static bool simplify_graph(wf_pass_run *run)
{
    wf_op_table table = {.arena = run->arena};
    if (!wf_op_table_load(&table, run->module))
        return false;
    WF_EACH (weft_op *, func, run->functions)
        wf_simplify_graph(*func, &table);
    return true;
}

const wf_pass wf_pass_simplify_graph = {
    .name = "simplify-graph",
    .summary = "Drop needless ops on tensors, and fold moves into their users",
    .run = simplify_graph,
};
