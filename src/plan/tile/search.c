#include "plan/tile/search.h"

#include "ir/module.h"
#include "plan/emit.h"
#include "plan/tile/expand.h"

static const struct {
    int64_t first_retreat; /* 1/128 of the budget is left unused if a plan has no addresses */
    int64_t size_steps;    /* the least budget is found to within 1/64 */
    double sweep_step;     /* between two budgets */
    int64_t slowest_swept; /* times the fastest plan; tiles can shrink until they are of no use */
} limits = {.first_retreat = 128, .size_steps = 64, .sweep_step = 1.4, .slowest_swept = 10};

/* ---- Kernels that fit ---- */

/* Returns whether that is news. */
static bool take_apart(const wf_kernel *kernel, bool *stays_alone)
{
    bool is_news = false;
    size_t joined = 0;
    WF_EACH (const wf_kernel_op, op, kernel->ops)
        joined += op->node->kind == WF_NODE_COMPUTE && op->node->inputs.count;
    WF_EACH (const wf_kernel_op, op, kernel->ops) {
        is_news |= joined > 1 && !stays_alone[op->node->index];
        stays_alone[op->node->index] = true;
    }
    return is_news;
}

/* A kernel whose smallest tile does not fit is taken apart, and an op that is cut last is cut only
 * if it must be. Sets `*too_large` to a kernel that cannot fit even so. */
static wf_planner *planner_for(wf_graph *graph, wf_tile_aims aims, const wf_kernel **too_large)
{
    bool *stays_alone = WF_NEW_ARRAY(graph->arena, bool, graph->nodes.count), has_changed = true;
    wf_planner *planner = NULL;
    while (has_changed) {
        wf_kernels *kernels =
            wf_kernels_of(graph, (wf_fusing){aims.fuses, true, .stays_alone = stays_alone});
        if (aims.orders)
            wf_order_kernels(kernels);
        planner = wf_planner_of(kernels, aims.freedom);
        has_changed = false;
        *too_large = NULL;
        WF_EACH (wf_kernel *const, kernel, kernels->all) {
            if (graph->device->streaming ||
                wf_least_kernel_bytes(planner, *kernel) <= aims.l1_bytes)
                continue;
            planner->must_cut[(*kernel)->index] = true;
            if (wf_least_kernel_bytes(planner, *kernel) <= aims.l1_bytes)
                continue;
            has_changed |= take_apart(*kernel, stays_alone);
            *too_large = *too_large ? *too_large : *kernel;
        }
    }
    return planner;
}

static void report_too_large(const wf_planner *planner, const wf_kernel *kernel, int64_t l1_bytes)
{
    const wf_node *main = kernel->main;
    int64_t bytes = wf_least_kernel_bytes(planner, kernel);
    const char *size = bytes >= WF_TOO_MANY_BYTES
                           ? "over 1 TiB"
                           : wf_format(planner->arena, "%s B", wf_grouped(bytes).text);
    const char *why = main->nest && kernel->is_plain ? "even in its smallest tiles"
                      : main->row->known && !main->is_explained
                          ? wf_format(planner->arena, "since it cannot be tiled: %s",
                                      wf_why_unexplained(planner->arena, main->row, main->op))
                          : "since weft cannot tile it";
    wf_op_error(main->op,
                "'%s' needs %s of L1 %s; there are %s B, and this device's kernels cannot stream",
                main->op->name->full, size, why, wf_grouped(l1_bytes).text);
}

/* ---- Plans ---- */

/* With no addresses; or NULL. */
static wf_plan *plan_within(wf_planner *planner, int64_t budget, bool prefetches)
{
    wf_route route;
    if (!wf_find_route(planner->arena, planner, budget, &route))
        return NULL;
    wf_plan *plan = wf_expand_route(planner->arena, planner, route, budget);
    if (prefetches) {
        wf_plan *late = wf_fork_plan(planner->arena, plan);
        wf_score_plan(late);
        wf_prefetch_plan(plan, WF_PREFETCH_KEPT);
        plan->fallback = late;
    }
    wf_score_plan(plan);
    return plan;
}

static bool packs(wf_plan *plan, int64_t l1_bytes, int64_t effort)
{
    return plan && plan->l1_peak <= l1_bytes && wf_pack_plan_within(plan, l1_bytes, effort);
}

static wf_plan *fastest_plan(wf_planner *planner, int64_t l1_bytes, int64_t effort)
{
    for (int64_t unused = 0; unused <= l1_bytes;
         unused = wf_max(4 * unused, l1_bytes / limits.first_retreat + 1)) {
        wf_plan *plan = plan_within(planner, l1_bytes - unused, true);
        if (!plan)
            break;
        if (packs(plan, l1_bytes, effort))
            return plan;
        if (packs(plan->fallback, l1_bytes, effort))
            return plan->fallback;
    }
    if (planner->freedom.holds_all)
        return NULL;
    /* With nothing kept from step to step, buffers whose sum fits have addresses. */
    wf_freedom freedom = planner->freedom;
    planner->freedom.places = false;
    wf_plan *plan = plan_within(planner, l1_bytes, false);
    planner->freedom = freedom;
    return packs(plan, l1_bytes, effort) ? plan : NULL;
}

static bool has_route(const wf_planner *planner, int64_t budget)
{
    wf_arena *arena = wf_scratch_open(wf_arena_heap(planner->arena));
    bool has = wf_find_route(arena, planner, budget, NULL);
    wf_arena_close(arena);
    return has;
}

static int64_t least_budget(const wf_planner *planner)
{
    int64_t high = planner->device->l1_align;
    while (high < WF_TOO_MANY_BYTES && !has_route(planner, high))
        high *= 2;
    for (int64_t low = high / 2;
         high - low > wf_max(high / limits.size_steps, planner->device->l1_align);) {
        int64_t middle = low + (high - low) / 2;
        if (has_route(planner, middle))
            high = middle;
        else
            low = middle;
    }
    return high;
}

static wf_plan *smallest_plan(wf_planner *planner, int64_t effort)
{
    wf_plan *plan = plan_within(planner, least_budget(planner), false);
    if (plan)
        wf_pack_plan_low(plan, effort, INT64_MAX);
    return plan;
}

wf_plan *wf_plan_in_tiles(wf_graph *graph, wf_tile_aims aims)
{
    const wf_kernel *too_large;
    aims.freedom.cuts_all = aims.freedom.holds_all;
    wf_planner *planner = planner_for(graph, aims, &too_large);
    if (too_large) {
        report_too_large(planner, too_large, aims.l1_bytes);
        return NULL;
    }
    if (!graph->device->dram_writable && !wf_check_nothing_is_written_outside(planner))
        return NULL;
    wf_plan *plan = aims.seeks_size ? NULL : fastest_plan(planner, aims.l1_bytes, aims.effort);
    if (plan || graph->device->streaming)
        return plan;
    plan = smallest_plan(planner, aims.effort);
    if (plan && plan->l1_end <= aims.l1_bytes)
        return plan;
    if (plan)
        wf_report_no_fit(plan, aims.l1_bytes);
    else
        wf_op_error(graph->func, "the smallest plan found for @%.*s needs over 1 TiB of L1",
                    WF_STR_ARG(wf_symbol_of(graph->func)));
    return NULL;
}

wf_plan_list wf_sweep_tiled_plans(wf_planner *planner, int64_t effort)
{
    wf_plan_list points = {0};
    const wf_plan *roomy = plan_within(planner, WF_TOO_MANY_BYTES - 1, true);
    for (int64_t budget = least_budget(planner); roomy;
         budget = (int64_t)((double)budget * limits.sweep_step) + 1) {
        wf_plan *plan = fastest_plan(planner, wf_min(budget, 2 * roomy->l1_peak), effort);
        if (plan && plan->cycles / limits.slowest_swept > roomy->cycles && budget < roomy->l1_peak)
            continue;
        while (plan && points.count && WF_LAST(points)->l1_end >= plan->l1_end &&
               WF_LAST(points)->cycles >= plan->cycles)
            points.count--;
        if (plan && (!points.count || (plan->cycles < WF_LAST(points)->cycles &&
                                       plan->l1_end > WF_LAST(points)->l1_end)))
            WF_PUSH(planner->arena, points, plan);
        if (budget >= roomy->l1_peak)
            break;
    }
    return points;
}
