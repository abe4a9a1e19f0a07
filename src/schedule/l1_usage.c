/* Has l1_count.c fill in the tables, completes them, and answers from them. */
#include "schedule/l1_tables.h"

#include "ir/attr.h"
#include "ir/control.h"
#include "target/device_lookup.h"

static int compare_lifetimes(const void *left, const void *right)
{
    const wf_lifetime *a = left, *b = right;
    return a->start != b->start ? wf_compare(a->start, b->start)
                                : wf_compare(a->root->index, b->root->index);
}

static void finish_lifetimes(wf_l1_function *function, const weft_op *func)
{
    uint32_t end = wf_end_position(func), latest_start = 0;
    bool sorted = true;
    WF_EACH (wf_lifetime, lifetime, function->lifetimes) {
        if (lifetime->end == WF_STILL_LIVE)
            lifetime->end = end;
        sorted &= lifetime->start >= latest_start;
        latest_start = lifetime->start;
    }
    if (!sorted)
        wf_sort(function->lifetimes.items, function->lifetimes.count, sizeof(wf_lifetime),
                compare_lifetimes);
}

/* Of an op with regions and the ops within it, the innermost is to blame. */
static const weft_op *first_to_need(const wf_l1_usage *usage, const weft_op *func, int64_t peak)
{
    const weft_op *found = NULL;
    for (const weft_op *op = func; (op = wf_next_in_function(op, found ? found : func));)
        if (usage->ops[op->id].need == peak)
            found = op;
    return found ? found : func;
}

static void tell_callees(wf_l1_usage *usage, const weft_op *func)
{
    int64_t outside = usage->functions[func->id]->figures.held_by_callers;
    for (const weft_op *op = func; op; op = wf_next_in_function(op, func)) {
        const weft_op *callee = wf_earlier_callee(&usage->calls, op);
        if (!callee)
            continue;
        wf_function_l1 *figures = &usage->functions[callee->id]->figures;
        int64_t held = wf_add(usage->ops[op->id].before, wf_mul(figures->arguments, -1));
        figures->held_by_callers = wf_max(figures->held_by_callers, wf_add(held, outside));
    }
}

static bool find_devices(wf_l1_usage *usage)
{
    wf_devices devices = {.arena = usage->buffers->arena};
    WF_EACH (weft_op *, func, usage->calls.callees_first) {
        wf_l1_function *function = WF_NEW(usage->buffers->arena, wf_l1_function);
        usage->functions[(*func)->id] = function;
        function->figures.device = wf_device_of(&devices, *func);
        if (!function->figures.device)
            return false;
    }
    return true;
}

static void finish_function(const wf_l1_usage *usage, const weft_op *func)
{
    wf_function_l1 *figures = &usage->functions[func->id]->figures;
    figures->peak_op =
        figures->peak == figures->arguments ? func : first_to_need(usage, func, figures->peak);
    finish_lifetimes(usage->functions[func->id], func);
}

wf_l1_usage *wf_l1_usage_of(const wf_buffers *buffers)
{
    weft_module *module = buffers->module;
    wf_number_ops(module->root);
    wf_l1_usage *usage = WF_NEW(buffers->arena, wf_l1_usage);
    *usage = (wf_l1_usage){
        .buffers = buffers,
        .calls = wf_calls_of(buffers->arena, module),
        .root_bytes = WF_NEW_ARRAY(buffers->arena, int64_t, buffers->roots.count),
        .ops = WF_NEW_ARRAY(buffers->arena, wf_op_l1, module->op_count),
        .functions = WF_NEW_ARRAY(buffers->arena, wf_l1_function *, module->op_count)};
    if (!find_devices(usage))
        return NULL;
    wf_count_l1(usage);
    wf_op_vec functions = usage->calls.callees_first;
    for (size_t i = functions.count; i-- > 0;) {
        finish_function(usage, functions.items[i]);
        if (functions.count > 1)
            tell_callees(usage, functions.items[i]);
    }
    return usage;
}

const wf_buffers *wf_l1_buffers(const wf_l1_usage *usage)
{
    return usage->buffers;
}

const wf_calls *wf_l1_calls(const wf_l1_usage *usage)
{
    return &usage->calls;
}

int64_t wf_root_l1_bytes(const wf_l1_usage *usage, const wf_root *root)
{
    return usage->root_bytes[root->index];
}

const wf_op_l1 *wf_l1_at(const wf_l1_usage *usage, const weft_op *op)
{
    return &usage->ops[op->id];
}

const wf_function_l1 *wf_l1_of_function(const wf_l1_usage *usage, const weft_op *func)
{
    return &usage->functions[func->id]->figures;
}

wf_lifetimes wf_l1_lifetimes(const wf_l1_usage *usage, const weft_op *func)
{
    const wf_l1_function *function = usage->functions[func->id];
    return (wf_lifetimes){function->lifetimes.items, function->lifetimes.count};
}
