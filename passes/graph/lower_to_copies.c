/* lower-to-copies: turn a graph of tensors into buffers, copies and computes, in the source's order
 * and with each tensor where its layout says. Each copy stands right by its compute, for
 * --reorder-copies to move. A function is checked whole before any of it changes. */
#include "dialect/weft/weft.h"
#include "passes/buffer/insert_waits.h"
#include "passes/graph/tensor_pass.h"
#include "plan/emit.h"
#include "plan/tile/search.h"
#include "target/layout_alias.h"

static const wf_option options[] = {
    {"budget", WF_OPTION_COUNT, NULL,
     "stage operands only within so many bytes of each core's L1; 0 streams all", NULL},
};

typedef struct lowering {
    wf_tensor_pass pass;
    wf_bodies bodies;
    wf_op_vec asynchronous; /* lowered functions whose new copies need waits */
} lowering;

/* NULL after reporting an error. */
static wf_plan *plan_of(wf_graph *graph, int64_t budget)
{
    bool is_flash = !graph->device->dram_writable;
    wf_freedom freedom = {.stages = true, .reuses = true, .holds_all = is_flash};
    if (!graph->device->streaming)
        return wf_plan_in_tiles(graph, (wf_tile_aims){freedom, .l1_bytes = budget});
    wf_planner *planner = wf_planner_of(wf_kernels_of(graph, (wf_fusing){0}), freedom);
    if (is_flash && !wf_check_nothing_is_written_outside(planner))
        return NULL;
    wf_plan *plan = wf_plan_that_packs(planner, budget);
    if (!is_flash || plan->l1_peak <= wf_tensor_budget(NULL, graph))
        return plan;
    plan->l1_end = plan->l1_peak;
    wf_report_no_fit(plan, wf_tensor_budget(NULL, graph));
    return NULL;
}

static bool lower_function(void *user, wf_graph *graph)
{
    lowering *l = user;
    if (!graph->has_tensors)
        return true;
    if (!wf_check_lowerable(graph))
        return false;
    wf_warn_of_unknown_ops(&l->pass, graph);
    wf_plan *plan = plan_of(graph, wf_tensor_budget(l->pass.run->options, graph));
    if (!plan)
        return false;
    plan->l1_end = WF_UNKNOWN;
    if (wf_is_async(graph->func))
        WF_PUSH(l->pass.run->arena, l->asynchronous, graph->func);
    wf_explain_plan(plan);
    return wf_emit_plan(plan, &l->bodies) && wf_device_record(&l->pass.devices, graph->func);
}

static bool lower_to_copies(wf_pass_run *run)
{
    lowering l = {.bodies = wf_bodies_in(run->arena, &l.pass.symbols)};
    if (!wf_tensor_pass_start(&l.pass, run) ||
        !wf_each_graph(&l.pass, run->functions, lower_function, &l))
        return false;
    wf_drop_spent_aliases(run->module);
    return wf_check_all_tensors_seen(&l.pass) &&
           (!l.asynchronous.count || wf_redo_waits(run->arena, run->module, l.asynchronous));
}

const wf_pass wf_pass_lower_to_copies = {
    .name = "lower-to-copies",
    .summary = "Turn a graph of tensors into buffers, copies and computes",
    .options = options,
    .option_count = WF_COUNT_OF(options),
    .run = lower_to_copies,
};
