#include "graph/aliases.h"

static bool is_settled(const wf_tensor *tensor)
{
    return tensor->is_placed || tensor->pin || tensor->is_result || !tensor->producer;
}

void wf_join_alias_set(wf_alias_set *set, wf_tensor *tensor, size_t end)
{
    tensor->set = set;
    set->end = end > set->end ? end : set->end;
    set->is_pinned |= tensor->pin != NULL;
    set->is_result |= tensor->is_result;
    set->is_updated |= tensor->updates.count > 0;
    if (tensor->updates.count)
        set->updated = tensor;
    if (!set->settled_by && is_settled(tensor)) {
        set->settled_by = tensor;
        set->space = tensor->space;
    }
}

wf_alias_set *wf_start_alias_set(const wf_graph *graph, wf_alias_sets *sets, wf_tensor *tensor,
                                 size_t end)
{
    wf_alias_set *set = WF_NEW(graph->arena, wf_alias_set);
    *set = (wf_alias_set){tensor, sets->count,
                          .begin = tensor->producer ? tensor->producer->index : 0};
    WF_PUSH(graph->arena, *sets, set);
    wf_join_alias_set(set, tensor, end);
    return set;
}

const char *wf_why_apart(const wf_graph *graph, const wf_tensor *source, const wf_tensor *tensor)
{
    bool has_own_rows =
        (source->layout && !source->is_placed) || (tensor->layout && !tensor->is_placed);
    if (source->obstacle || tensor->obstacle ||
        (has_own_rows && !wf_same(source->layout, tensor->layout)) ||
        !wf_same_storage(source->type, tensor->type, graph->device))
        return wf_is_tile(source->storage.cell) ? "it changes the tiles" : "it changes the rows";
    wf_space space = source->set->space;
    bool both_settled = source->set->settled_by && is_settled(tensor);
    if (space != tensor->space &&
        (both_settled || space == WF_SPACE_HOST || tensor->space == WF_SPACE_HOST))
        return "its result is in another memory";
    return NULL;
}

wf_tensor *wf_reshaped_tensor(const wf_node *node)
{
    bool reshapes = node->kind == WF_NODE_COMPUTE && node->row->kind == WF_KIND_RESHAPE &&
                    node->op->result_count == 1 && node->results[0] && node->inputs.count &&
                    wf_knows_form(node->row, node->op);
    return reshapes ? node->inputs.items[0].tensor : NULL;
}
