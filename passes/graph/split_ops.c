/* split-ops: run chains of ops piece by piece, where that keeps what is between them in L1.
 *
 *   %e = exp(%x)            %e0 = exp(slice(%x, 0:512))      %y0 = matmul(%e0, %w)
 *   %y = matmul(%e, %w)     %e1 = exp(slice(%x, 512:1024))   %y1 = matmul(%e1, %w)
 *                           %y = concat(%y0, %y1)
 *
 * The chains are those that --plan would choose if it did not fuse. */
#include "dialect/slices.h"
#include "passes/graph/tensor_pass.h"
#include "plan/emit.h"

static const wf_option options[] = {
    {"budget", WF_OPTION_COUNT, NULL, "cut until so many bytes of each core's L1 are enough", NULL},
};

/* A chain runs where its last op stood. So it cannot reach across an op that is no kernel and yet
 * reads or frees a tensor, such as a call. */
static void keep_chains_apart(const wf_kernels *kernels)
{
    const wf_node *node = kernels->graph->nodes.items;
    WF_EACH (wf_kernel *const, kernel, kernels->all)
        for (; node < (*kernel)->root; node++)
            WF_EACH (const wf_input, input, node->inputs)
                (*kernel)->starts_chain |= input->tensor && node->kind != WF_NODE_COMPUTE;
}

/* Pieces are sliced and joined in the op's own dialect, which may refuse some elements. */
static void keep_unsliceable_whole(const wf_kernels *kernels)
{
    WF_EACH (wf_kernel *const, each, kernels->all) {
        wf_kernel *kernel = *each;
        WF_EACH (const wf_kernel_input, input, kernel->inputs)
            kernel->is_plain &=
                !input->tensor || wf_can_slice(kernel->main->row, input->tensor->type);
        WF_EACH (wf_tensor *const, output, kernel->outputs)
            kernel->is_plain &= wf_can_slice(kernel->main->row, (*output)->type);
    }
}

static bool split_function(void *user, wf_graph *graph)
{
    const wf_pass_run *run = user;
    int64_t budget = wf_tensor_budget(run->options, graph);
    wf_freedom freedom = {.places = true, .stages = true, .reuses = true, .splits = true};
    if (wf_body(graph->func)->next)
        return true;
    wf_planner *planner = wf_planner_of(wf_kernels_of(graph, (wf_fusing){0}), freedom);
    keep_chains_apart(planner->kernels);
    keep_unsliceable_whole(planner->kernels);
    wf_chain_specs chains;
    if (!wf_choose_chains(graph->arena, planner, budget, &chains))
        return true;
    const wf_plan *plan = wf_expand(graph->arena, planner, chains, budget);
    if (!wf_check_plan(plan))
        return false;
    wf_explain_chains(plan);
    return wf_emit_pieces(plan);
}

static bool split_ops(wf_pass_run *run)
{
    wf_tensor_pass pass;
    return wf_tensor_pass_start(&pass, run) &&
           wf_each_graph(&pass, run->functions, split_function, run);
}

const wf_pass wf_pass_split_ops = {
    .name = "split-ops",
    .summary = "Run chains of ops piece by piece, so that what is between them fits in L1",
    .options = options,
    .option_count = WF_COUNT_OF(options),
    .run = split_ops,
};
