#include "passes/graph/tensor_pass.h"

#include "dialect/weft/weft.h"
#include "passes/buffer/retarget.h"
#include "plan/search.h"

bool wf_tensor_pass_start(wf_tensor_pass *pass, wf_pass_run *run)
{
    wf_arena *arena = run->arena;
    *pass = (wf_tensor_pass){run, {.arena = arena}, {.arena = arena}, .warned.arena = arena};
    wf_symbols_init(&pass->symbols, arena, run->module);
    return wf_op_table_load(&pass->table, run->module) && wf_retarget(run);
}

bool wf_is_plannable(const weft_op *func)
{
    return !wf_enclosing(func, WF_OP_CPU_MODULE) && !wf_is_kernel_body(func);
}

bool wf_each_graph(wf_tensor_pass *pass, wf_op_vec functions, wf_graph_fn *visit, void *user)
{
    bool succeeded = true;
    WF_EACH (weft_op *, func, functions) {
        if (!wf_is_plannable(*func))
            continue;
        const wf_device *device = wf_device_of(&pass->devices, *func);
        if (!device)
            return false;
        wf_arena *scratch = wf_scratch_open(wf_arena_heap(pass->run->arena));
        succeeded &= visit(user, wf_graph_of(scratch, *func, &pass->table, &pass->symbols, device));
        wf_arena_close(scratch);
    }
    return succeeded;
}

int64_t wf_tensor_budget(const wf_option_value *option, const wf_graph *graph)
{
    int64_t bytes = graph->device->l1_bytes;
    return wf_max(
        (option && option->set ? wf_min(option->number, bytes) : bytes) - graph->buffer_bytes, 0);
}

static bool packs(wf_plan *plan)
{
    int64_t capacity = wf_tensor_budget(NULL, plan->planner->kernels->graph);
    bool fits = plan->l1_peak <= capacity && wf_pack_plan_within(plan, capacity, 0);
    plan->l1_end = WF_UNKNOWN;
    return fits;
}

wf_plan *wf_plan_that_packs(wf_planner *planner, int64_t budget)
{
    wf_plan *first = wf_plain_plan(planner, budget);
    if (packs(first))
        return first;
    wf_plan *least = wf_plain_plan(planner, 0);
    if (!packs(least))
        return first;
    for (int eighths = 7; eighths > 0; eighths--) {
        wf_plan *plan = wf_plain_plan(planner, budget / 8 * eighths);
        if (packs(plan))
            return plan;
    }
    return least;
}

void wf_warn_of_unknown_ops(wf_tensor_pass *pass, const wf_graph *graph)
{
    WF_EACH (const wf_node, node, graph->nodes) {
        if (node->kind != WF_NODE_COMPUTE || node->row->known)
            continue;
        const char *name = node->op->name->full;
        void **slot = wf_map_slot(&pass->warned, wf_str_of(name));
        if (!*slot)
            wf_op_warning(node->op,
                          "the op table has no row for '%s', so %s and it is "
                          "%s; give it one with --op-table",
                          name,
                          graph->device->streaming ? "its tensors stay in DRAM" : "it is not tiled",
                          node->op->result_count ? "costed as one pass over the largest"
                                                 : "taken to update them all in place");
        *slot = pass;
    }
}

bool wf_check_all_tensors_seen(const wf_tensor_pass *pass)
{
    weft_op *root = pass->run->module->root;
    for (weft_op *op = wf_walk_next(root, root); op;) {
        bool is_skipped = wf_code(op) == WF_OP_FUNC || wf_code(op) == WF_OP_CPU_MODULE;
        if (is_skipped || !wf_takes_or_gives_tensor(op)) {
            op = is_skipped ? wf_walk_past(op, root) : wf_walk_next(op, root);
            continue;
        }
        const weft_op *top = op;
        while (wf_parent(top) != root && wf_code(wf_parent(top)) != WF_OP_MODULE)
            top = wf_parent(top);
        const char *message = wf_format(pass->run->arena,
                                        "the tensors of this '%s' are left as they are: weft plans "
                                        "only the ops of a 'func.func'",
                                        top->name->full);
        if (!pass->run->functions.count)
            return wf_op_error(top, "%s", message);
        wf_op_warning(top, "%s", message);
        op = wf_walk_past(top, root);
    }
    return true;
}
