#include "passes/graph/lower_checks.h"

#include "ir/func.h"
#include "ir/module.h"
#include "ir/names.h"
#include "target/cost.h"

static bool check_tensor(const wf_tensor_graph *graph, const wf_tensor *tensor)
{
    if (!tensor->obstacle)
        return true;
    const weft_value *value = tensor->value;
    return wf_error_at(graph->func->module, value->op ? value->op->offset : value->offset,
                       "cannot lower %s of type %s: %s", wf_spell_value(graph->arena, value),
                       wf_spell(graph->arena, tensor->type), tensor->obstacle);
}

bool wf_check_lowerable(const wf_tensor_graph *graph)
{
    WF_EACH (const wf_node, node, graph->nodes)
        if (node->kind == WF_NODE_FOREIGN)
            return wf_op_error(node->op, "cannot lower '%s': %s", node->op->name->full, node->why);
    WF_EACH (wf_tensor *, tensor, graph->tensors) {
        const weft_value *value = (*tensor)->value;
        if (value->block && !wf_is_func_argument(value))
            return wf_op_error(wf_block_owner(value->block),
                               "cannot lower the block argument %s: it is part of control flow on "
                               "tensors",
                               wf_spell_value(graph->arena, value));
        if (!check_tensor(graph, *tensor))
            return false;
    }
    return true;
}

bool wf_check_lowered_costs(const wf_tensor_graph *graph, wf_staging staging)
{
    for (size_t time = 0; time < graph->nodes.count; time++) {
        const wf_node *node = &graph->nodes.items[time];
        int64_t sum = wf_add(wf_add(node->cost.cycles, node->cost.scratch),
                             wf_stream_cycles(graph->device, staging.routes[time].streamed_bytes));
        WF_EACH (const wf_input, input, node->inputs)
            sum = wf_add(sum, input->tensor ? wf_tensor_copy_cycles(graph, input->tensor) : 0);
        for (size_t i = 0; i < node->op->result_count; i++)
            sum =
                wf_add(sum, node->results[i] ? wf_tensor_copy_cycles(graph, node->results[i]) : 0);
        if (sum == WF_UNKNOWN)
            return wf_op_error(node->op, "cannot lower '%s': its cost does not fit in 64 bits",
                               node->op->name->full);
    }
    return true;
}
