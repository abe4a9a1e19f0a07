#include "passes/plan/tensors.h"

#include "dialect/weft/weft.h"
#include "graph/filters.h"
#include "ir/names.h"
#include "passes/buffer/insert_waits.h"
#include "plan/emit.h"
#include "plan/tile/search.h"
#include "schedule/baseline.h"

static const struct {
    /* Where kernels could stream, tiles are tried if over 1/16 of the traffic is read again, or it
     * is over 3 times what the graph needs. They must save 1/32, since their cycles are estimates.
     */
    int64_t reread_share, most_excess, least_gain;
    int64_t large_concat; /* its result takes over 1/3 of the least L1 */
} limits = {.reread_share = 16, .most_excess = 3, .least_gain = 32, .large_concat = 3};

typedef struct driver {
    wf_tensor_planning *planning;
    wf_bodies bodies;
    bool is_frugal;
    wf_op_vec asynchronous; /* planned functions whose new copies need waits */
} driver;

static bool is_set_up(const driver *d, const weft_op *func)
{
    return wf_map_get(&d->planning->set_ups, WF_KEY(func->id)) != NULL;
}

/* ---- One function ---- */

/* The most L1 that the tensors of one op take that has been spared from cutting. */
static int64_t spared_bytes(const wf_planner *planner)
{
    int64_t most = 0;
    WF_EACH (wf_kernel *const, kernel, planner->kernels->all) {
        if (!(*kernel)->is_plain || !(*kernel)->main->row->is_cut_last)
            continue;
        int64_t bytes = planner->ranges[(*kernel)->outputs.items[0]->set->index].bytes;
        WF_EACH (const wf_kernel_input, input, (*kernel)->inputs)
            bytes += input->tensor ? planner->ranges[input->tensor->set->index].bytes : 0;
        most = wf_max(most, bytes);
    }
    return most;
}

static wf_planner *planner_for(const wf_tensor_planning *p, wf_graph *graph, wf_fusing fusing,
                               wf_freedom freedom)
{
    fusing.joins_ops = p->fuses;
    wf_kernels *kernels = wf_kernels_of(graph, fusing);
    if (p->optimizes)
        wf_order_kernels(kernels);
    return wf_planner_of(kernels, freedom);
}

/* A concat holds its inputs and its result at once, unless they are made within it. That holds the
 * result for longer, so it is tried only for one that comes near the peak. */
static wf_plan *smaller_with_nested_concats(const wf_tensor_planning *p, wf_plan *plan)
{
    wf_graph *graph = plan->planner->kernels->graph;
    bool *is_large = WF_NEW_ARRAY(graph->arena, bool, graph->nodes.count), has_any = false;
    WF_EACH (const wf_node, node, graph->nodes) {
        is_large[node->index] = wf_can_nest(node) && wf_stored_bytes(node->results[0]->storage) >
                                                         plan->l1_end / limits.large_concat;
        has_any |= is_large[node->index];
    }
    if (!has_any)
        return plan;
    wf_fusing fusing = {.stays_alone = is_large, .nests_concats = true};
    wf_plan *nested =
        wf_smallest_plan(planner_for(p, graph, fusing, plan->planner->freedom), p->effort);
    if (nested->l1_end < plan->l1_end)
        return nested;
    wf_return_to_kernels(plan->planner->kernels);
    return plan;
}

/* The ops that are cut last are cut if the plan does not fit otherwise, or to save a quarter. */
static wf_plan *smallest_plan(const wf_tensor_planning *p, wf_planner *planner, int64_t l1_bytes)
{
    wf_plan *plan = wf_smallest_plan(planner, p->effort);
    plan = p->optimizes ? smaller_with_nested_concats(p, plan) : plan;
    planner = plan->planner;
    if (spared_bytes(planner) <= (plan->l1_end > l1_bytes ? 0 : plan->l1_end / 2))
        return plan;
    wf_freedom freedom = planner->freedom;
    freedom.cuts_all = true;
    wf_plan *cut = wf_smallest_plan(wf_planner_of(planner->kernels, freedom), p->effort);
    return cut->l1_end < (plan->l1_end > l1_bytes ? plan->l1_end : plan->l1_end / 4 * 3) ? cut
                                                                                         : plan;
}

/* NULL after reporting that what must be held does not fit. */
static wf_plan *find_plan(const driver *d, wf_planner *planner)
{
    const wf_tensor_planning *p = d->planning;
    int64_t l1_bytes = wf_tensor_budget(NULL, planner->kernels->graph);
    bool holds_all = planner->freedom.holds_all;
    wf_plan *plan = d->is_frugal || (holds_all && p->seeks_size)
                        ? NULL
                        : wf_fastest_plan(planner, l1_bytes, p->effort);
    if (plan)
        return plan;
    /* What is left is the input's own choice, of which --allocate-l1 gives the best account. */
    if (!holds_all)
        return wf_plain_plan(planner, 0);
    plan = smallest_plan(p, planner, l1_bytes);
    if (plan->l1_end > l1_bytes) {
        wf_report_no_fit(plan, l1_bytes);
        return NULL;
    }
    wf_plan *faster = p->seeks_size ? NULL : wf_fastest_plan(plan->planner, l1_bytes, p->effort);
    return faster ? faster : plan;
}

static wf_plan *find_tiled_plan(const driver *d, wf_graph *graph, wf_freedom freedom)
{
    const wf_tensor_planning *p = d->planning;
    freedom.places = !d->is_frugal;
    return wf_plan_in_tiles(graph, (wf_tile_aims){freedom, p->fuses, p->optimizes,
                                                  freedom.holds_all && p->seeks_size,
                                                  wf_tensor_budget(NULL, graph), p->effort});
}

/* Tiles can save only traffic, and take longer to find than chains do. */
static bool may_gain_from_tiles(const wf_plan *plan)
{
    int64_t reread = 0, needed = wf_needs_of(plan->planner->kernels->graph).dram_bytes;
    WF_EACH (const wf_step, step, plan->steps)
        reread = wf_add_saturating(reread, wf_cost_of_step(plan, step).reread_bytes);
    return needed != WF_UNKNOWN && (reread > plan->dram_bytes / limits.reread_share ||
                                    plan->dram_bytes / limits.most_excess > needed);
}

/* For a device that streams. The graph is left with the kernels of the plan that it returns. */
static wf_plan *faster_with_tiles(const driver *d, wf_plan *plan)
{
    wf_plan *tiled = find_tiled_plan(d, plan->planner->kernels->graph, plan->planner->freedom);
    if (tiled && tiled->cycles < plan->cycles - plan->cycles / limits.least_gain)
        return tiled;
    wf_return_to_kernels(plan->planner->kernels);
    return plan;
}

static wf_plan *find_any_plan(const driver *d, wf_graph *graph, wf_freedom freedom)
{
    const wf_tensor_planning *p = d->planning;
    if (!graph->device->streaming)
        return find_tiled_plan(d, graph, freedom);
    wf_planner *planner = planner_for(p, graph, (wf_fusing){0}, freedom);
    if (!graph->device->dram_writable && !wf_check_nothing_is_written_outside(planner))
        return NULL;
    wf_plan *plan = find_plan(d, planner);
    bool may_tile = plan && p->fuses && !freedom.holds_all && plan->l1_end != WF_UNKNOWN;
    return may_tile && may_gain_from_tiles(plan) ? faster_with_tiles(d, plan) : plan;
}

static void leave_figures(const driver *d, const wf_plan *plan)
{
    const weft_op *func = plan->planner->kernels->graph->func;
    wf_plan_summary *summary = wf_summarize_plan(plan);
    wf_plan_list points = {0};
    if (wf_wants_sweep(wf_module_of(func)) && !is_set_up(d, func))
        points = plan->planner->kernels->fusing.is_for_tiles
                     ? wf_sweep_tiled_plans(plan->planner, d->planning->effort)
                     : wf_sweep_plans(plan->planner, d->planning->effort);
    WF_EACH (wf_plan *, point, points)
        WF_PUSH(wf_module_of(func)->arena, summary->sweep,
                (wf_sweep_point){(*point)->l1_end, (*point)->cycles, (*point)->dram_bytes});
    if (plan->l1_end != WF_UNKNOWN)
        wf_set_baseline(func, (wf_baseline){wf_serial_cycles(plan), WF_UNKNOWN});
}

/* Whether something that the planner does not see also has a say in the addresses. */
static bool shares_l1(const wf_graph *graph)
{
    WF_EACH (wf_tensor *const, each, graph->tensors) {
        const wf_tensor *tensor = *each;
        bool is_given = !tensor->producer || tensor->producer->kind == WF_NODE_SET_UP;
        if (tensor->space == WF_SPACE_L1 && (is_given || tensor->is_constant))
            return true;
    }
    return graph->has_buffers_or_calls;
}

/* Its callers expect each result where the result's type says. */
static bool check_set_up_on_flash(const wf_graph *graph)
{
    WF_EACH (wf_tensor *const, tensor, graph->tensors)
        if ((*tensor)->is_result && (*tensor)->producer && (*tensor)->space != WF_SPACE_L1)
            return wf_op_error(
                graph->func,
                "set-up would write %s outside L1, which this device cannot do; pass "
                "it as a constant argument, or set dram_writable",
                wf_spell_value(graph->arena, (*tensor)->value));
    return true;
}

static bool plan_graph(driver *d, wf_graph *graph, wf_op_vec **list)
{
    wf_tensor_planning *p = d->planning;
    bool is_flash = !graph->device->dram_writable;
    bool holds_all = is_flash || (p->seeks_size && !is_set_up(d, graph->func));
    if (is_flash && is_set_up(d, graph->func) && !check_set_up_on_flash(graph))
        return false;
    wf_plan *plan = find_any_plan(d, graph,
                                  (wf_freedom){.places = true,
                                               .stages = true,
                                               .reuses = true,
                                               .splits = p->fuses || (holds_all && p->optimizes),
                                               .holds_all = holds_all});
    if (!plan)
        return false;
    if (shares_l1(graph))
        plan->l1_end = WF_UNKNOWN;
    if (plan->l1_end != WF_UNKNOWN)
        *list = plan->planner->kernels->fusing.is_for_tiles ? &p->tiled : &p->addressed;
    if (holds_all && !is_flash)
        wf_mark_holding_activations(graph->func);
    wf_explain_plan(plan);
    leave_figures(d, plan);
    if (wf_is_async(graph->func))
        WF_PUSH(p->pass.run->arena, d->asynchronous, graph->func);
    return wf_emit_plan(plan, &d->bodies) && wf_device_record(&p->pass.devices, graph->func);
}

static bool plan_function(void *user, wf_graph *graph)
{
    driver *d = user;
    bool is_mixed = graph->has_tensors && shares_l1(graph);
    wf_tensor_planning *p = d->planning;
    wf_op_vec *list = is_mixed ? &p->mixed : &p->on_buffers;
    if (graph->has_tensors && !wf_check_lowerable(graph))
        return false;
    wf_warn_of_unknown_ops(&p->pass, graph);
    if (graph->has_tensors && !is_mixed && !plan_graph(d, graph, &list))
        return false;
    WF_PUSH(p->pass.run->arena, *list, graph->func);
    return true;
}

static bool plan_mixed_function(void *user, wf_graph *graph)
{
    return plan_graph(user, graph, &(wf_op_vec *){NULL});
}

/* Notes the functions that are set-up, and how the filters of convolutions are stored. */
static bool prepare(driver *d, wf_op_vec functions)
{
    wf_tensor_pass *pass = &d->planning->pass;
    wf_map only_calls = {.arena = pass->run->arena};
    WF_EACH (weft_op *, func, functions) {
        WF_EACH_OP (op, wf_body(*func)) {
            weft_op *callee = wf_is_cached_call(op) ? wf_callee(&pass->symbols, op) : NULL;
            if (!callee)
                continue;
            void **only_call = wf_map_slot(&only_calls, WF_KEY(callee->id));
            *only_call = is_set_up(d, callee) ? NULL : op;
            *wf_map_slot(&d->planning->set_ups, WF_KEY(callee->id)) = callee;
        }
    }
    WF_EACH (weft_op *, func, functions) {
        const wf_device *device = wf_device_of(&pass->devices, *func);
        if (!device)
            return false;
        if (wf_device_has_tiles(device) && !is_set_up(d, *func))
            wf_untile_filters(pass->run->arena, *func, &pass->table, &pass->symbols, device,
                              &only_calls);
    }
    return true;
}

static driver driver_of(wf_tensor_planning *planning, bool is_frugal)
{
    wf_arena *arena = planning->pass.run->arena;
    return (driver){planning, wf_bodies_in(arena, &planning->pass.symbols), .is_frugal = is_frugal};
}

static bool redo_waits(const driver *d)
{
    const wf_pass_run *run = d->planning->pass.run;
    return !d->asynchronous.count || wf_redo_waits(run->arena, run->module, d->asynchronous);
}

bool wf_plan_mixed(wf_tensor_planning *planning, bool is_frugal)
{
    wf_tensor_pass *pass = &planning->pass;
    wf_symbols_init(&pass->symbols, pass->run->arena, pass->run->module);
    driver d = driver_of(planning, is_frugal);
    return wf_each_graph(pass, planning->mixed, plan_mixed_function, &d) && redo_waits(&d);
}

bool wf_plan_tensors(wf_tensor_planning *planning, wf_op_vec functions)
{
    driver d = driver_of(planning, false);
    planning->set_ups = (wf_map){.arena = planning->pass.run->arena};
    return prepare(&d, functions) && wf_each_graph(&planning->pass, functions, plan_function, &d) &&
           redo_waits(&d);
}
