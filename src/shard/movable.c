#include "shard/movable.h"

#include "dialect/tt/ttnn_config.h"
#include "dialect/weft/weft.h"
#include "ir/type.h"
#include "target/layout_config.h"

const char *wf_why_layout_stays(wf_arena *arena, const wf_graph *graph, const weft_value *value)
{
    const weft_block *body = wf_body(graph->func);
    wf_layout layout;
    if (!wf_as(value->type, WF_TENSOR_TYPE) ||
        !wf_layout_read(wf_tensor_encoding(value->type), &layout))
        return "it has no #ttnn.ttnn_layout";
    if (layout.space != WF_SPACE_DRAM && layout.space != WF_SPACE_L1)
        return "it is in neither DRAM nor L1";
    if (!layout.interleaved && !layout.sharded)
        return "its layout is neither interleaved nor sharded";
    if (layout.grid.count != 2 || !wf_has_usual_collapse(value->type))
        return "its map or its grid is not the usual one";
    if (wf_value_block(value) != body || body->next)
        return "it is within control flow";
    if (wf_l1_bytes(value->type, NULL, graph->device) == WF_UNKNOWN)
        return "its size is not known";
    const wf_term *config =
        value->is_result ? wf_ttnn_memory_config(wf_value_op(value), WF_CONFIG_OF_RESULTS) : NULL;
    if (config && !wf_config_for_layout(arena, config, &layout))
        return "weft cannot read its op's memory_config";
    return NULL;
}

const char *wf_why_tensors_stay(wf_arena *arena, const wf_graph *graph, const wf_node *node)
{
    const weft_op *op = node->op;
    if (wf_code(op) == WF_OP_RETURN)
        return "it is a result of the function";
    if (wf_is_cached_call(op))
        return "it belongs to the cache of ttcore.load_cached";
    if (wf_is_call_node(node))
        return "its type is part of a callee's interface";
    if (node->kind == WF_NODE_CONTROL || op->block != wf_body(graph->func))
        return "control flow uses it";
    if (op->form == WF_FORM_OPAQUE)
        return wf_format(arena, "'%s' is not in the generic form", op->name->full);
    if (!wf_is_ttnn_op(op))
        return wf_format(arena, "'%s' is no TTNN op", op->name->full);
    if (wf_ttnn_slices_in_dram(op))
        return "the convolution's slice config works in DRAM";
    return NULL;
}

static bool works_on_host(const weft_op *call)
{
    for (size_t i = 0; i < call->operand_count; i++)
        if (wf_tensor_space(wf_operand(call, i)->type) != WF_SPACE_HOST)
            return false;
    for (size_t i = 0; i < call->result_count; i++)
        if (wf_tensor_space(wf_result(call, i)->type) != WF_SPACE_HOST)
            return false;
    return call->operand_count + call->result_count > 0;
}

bool wf_hides_its_l1(const wf_node *node, const wf_node_usage *at)
{
    return wf_is_call_node(node) && !at->callee && !works_on_host(node->op);
}

void wf_hold_for_callees(const wf_function_usage *usage, const int64_t *live_bytes,
                         int64_t *held_by_callers)
{
    for (size_t i = 0; i < usage->lifetimes.graph->nodes.count; i++) {
        if (!usage->at[i].callee)
            continue;
        int64_t held = wf_add(held_by_callers[usage->index], live_bytes[i]);
        int64_t *most = &held_by_callers[usage->at[i].callee->index];
        *most = held == WF_UNKNOWN ? INT64_MAX : wf_max(*most, held);
    }
}
