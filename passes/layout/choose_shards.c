#include "passes/layout/choose_shards.h"

#include "dialect/tt/ttnn_config.h"
#include "graph/tensor_check.h"
#include "passes/layout/shard_remarks.h"
#include "shard/check.h"
#include "shard/deallocations.h"
#include "shard/movable.h"
#include "shard/rewrite.h"
#include "shard/rules.h"
#include "target/layout_config.h"

typedef struct chooser {
    weft_module *module;
    wf_arena *arena;
    wf_chips chips;
    wf_preparers preparers;
    wf_layout_aliases aliases;
    wf_map unfreed;           /* see wf_write_shards */
    int64_t *held_by_callers; /* by the index of a function's usage: L1 on each core */
} chooser;

/* A function that wf_write_shards has changed. */
typedef struct rewritten {
    weft_op *func;
    bool forces; /* it had forced deallocations */
} rewritten;

static bool has_forced_deallocation(const wf_graph *graph)
{
    WF_EACH (const wf_node, node, graph->nodes)
        if (node->kind == WF_NODE_DEALLOCATE && wf_ttnn_is_forced(node->op))
            return true;
    return false;
}

static bool overflows(wf_arena *arena, const wf_shard_flow *flow, int64_t budget)
{
    const wf_function_usage *usage = flow->usage;
    WF_EACH (const wf_node, node, usage->lifetimes.graph->nodes) {
        int64_t bytes = wf_add(usage->at[node->index].live_bytes,
                               wf_node_buffer_bytes(arena, node, flow->chip));
        if (bytes == WF_UNKNOWN || bytes > flow->chip->l1_bytes)
            return true;
    }
    return usage->peak > budget;
}

static bool is_worth_writing(wf_arena *arena, const wf_shard_flow *flow, const wf_shard_plan *plan,
                             int64_t budget)
{
    const weft_op *func = flow->usage->lifetimes.graph->func;
    if (!plan->steps) {
        wf_op_warning(plan->stuck->op, "no placement of this op's tensors obeys the rules and fits "
                                       "in L1, so no shards are chosen for its function");
        return false;
    }
    bool must = plan->mends || overflows(arena, flow, budget);
    if (!must && plan->cycles >= flow->cycles) {
        wf_op_remark(func, "the search for shards found nothing faster for this function");
        return false;
    }
    /* Both count a gap before the first kernel, which a report does not. */
    int64_t before = flow->usage->total.cycles;
    wf_op_remark(func,
                 "by weft's estimate, this function now takes %s cycles; it would take %s "
                 "with no new shards",
                 wf_grouped(before + plan->cycles - flow->cycles).text, wf_grouped(before).text);
    return true;
}

/* Returns whether it changed the function. `live` has the L1 of its tensors at each node. */
static bool shard_function(chooser *c, const wf_function_usage *usage, int64_t *live)
{
    weft_op *func = usage->lifetimes.graph->func;
    const wf_chip *chip = wf_chip_of(&c->chips, func);
    const char *obstacle = wf_why_no_flow(usage, chip);
    if (obstacle) {
        wf_op_remark(func, "no shards are chosen for this function: %s", obstacle);
        return false;
    }
    wf_arena *scratch = wf_scratch_open(wf_module_heap(c->module));
    int64_t budget = wf_max(chip->device->l1_bytes - c->held_by_callers[usage->index], 0);
    wf_shard_flow flow = wf_shard_flow_of(scratch, usage, chip, &c->preparers, budget);
    wf_shard_plan plan = wf_search_shards(scratch, &flow);
    bool writes = is_worth_writing(scratch, &flow, &plan, budget);
    if (writes && wf_wants_remarks(c->module))
        wf_explain_shards(scratch, &flow, &plan);
    for (size_t i = 0; writes && i < flow.steps.count; i++) {
        size_t node = flow.steps.items[i].node->index;
        live[node] = flow.fixed_bytes[node] + plan.steps[i].live_bytes;
    }
    if (writes)
        wf_write_shards(scratch, &flow, &plan, &c->preparers, &c->aliases, &c->unfreed);
    wf_arena_close(scratch);
    return writes;
}

static void deallocate(chooser *c, const wf_tensor_lifetimes *l, bool forces)
{
    bool *needs_one = WF_NEW_ARRAY(c->arena, bool, l->graph->tensors.count);
    WF_EACH (wf_tensor *, tensor, l->graph->tensors)
        needs_one[(*tensor)->index] = wf_map_get(&c->unfreed, WF_KEY((*tensor)->value->id));
    wf_delay_deallocations(c->arena, l);
    wf_add_deallocations(c->arena, l, needs_one);
    if (forces)
        wf_force_last_deallocations(c->arena, l, needs_one);
    WF_EACH (const wf_node, node, l->graph->nodes)
        wf_update_config(c->arena, node->op);
}

/* What is printed has passed the checks of --verify-layouts on ops, and of --verify-schedule. */
static bool check_result(chooser *c, wf_op_vec functions)
{
    const wf_tensor_usages *usages = wf_tensor_usages_of(c->arena, c->module);
    bool sound = usages && wf_check_shard_rules(c->arena, &c->chips, usages, functions);
    WF_EACH (weft_op *, func, functions)
        WF_WALK (op, *func)
            sound &= wf_check_memory_config(c->arena, op);
    return sound && wf_check_tensor_usages(c->arena, usages, functions);
}

bool wf_choose_shards(wf_pass_run *run, wf_op_vec functions, wf_map *changed)
{
    wf_arena *arena = run->arena;
    const wf_tensor_usages *usages = wf_tensor_usages_of(arena, run->module);
    if (!usages)
        return false;
    size_t count = usages->callees_first.count;
    chooser c = {run->module,
                 arena,
                 wf_chips_of(arena, run->module),
                 wf_preparers_of(arena, usages),
                 wf_layout_aliases_of(arena, run->module),
                 {.arena = arena},
                 WF_NEW_ARRAY(arena, int64_t, count)};
    bool *is_wanted = WF_NEW_ARRAY(arena, bool, count);
    WF_EACH (weft_op *, func, functions)
        is_wanted[wf_usage_of_function(usages, *func)->index] = true;
    WF_VEC(rewritten) done = {0};
    for (size_t i = count; i-- > 0;) {
        const wf_function_usage *usage = usages->callees_first.items[i];
        const wf_graph *graph = usage->lifetimes.graph;
        rewritten function = {graph->func, has_forced_deallocation(graph)};
        int64_t *live = WF_NEW_ARRAY(arena, int64_t, graph->nodes.count);
        for (size_t node = 0; node < graph->nodes.count; node++)
            live[node] = usage->at[node].live_bytes;
        if (is_wanted[i] && shard_function(&c, usage, live)) {
            WF_PUSH(arena, done, function);
            *wf_map_slot(changed, WF_KEY(graph->func->id)) = graph->func;
        }
        wf_hold_for_callees(usage, live, c.held_by_callers);
    }
    usages = done.count ? wf_tensor_usages_of(arena, run->module) : usages;
    WF_EACH (const rewritten, function, done)
        deallocate(&c, &wf_usage_of_function(usages, function->func)->lifetimes, function->forces);
    wf_drop_spent_aliases(run->module);
    return check_result(&c, functions);
}
