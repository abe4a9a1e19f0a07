/* What a graph must be like to become buffers and computes. */
#include "graph/graph.h"

#include "ir/module.h"
#include "ir/names.h"

static bool check_tensor(const wf_graph *graph, const wf_tensor *tensor)
{
    if (!tensor->obstacle)
        return true;
    const weft_value *value = tensor->value;
    const char *of = wf_value_op(value) ? wf_format(graph->arena, ", the result of '%s'",
                                                    wf_value_op(value)->name->full)
                                        : "";
    return wf_error_at(wf_module_of(graph->func), wf_definition_offset(value),
                       "cannot lower %s of type %s%s: %s", wf_spell_value(graph->arena, value),
                       wf_spell(graph->arena, tensor->type), of, tensor->obstacle);
}

/* A scalar that is read from a tensor can be had only inside the body of a kernel. */
static const char *why_no_scalar(const wf_node *node, bool *reads_tensor)
{
    WF_EACH (const wf_input, input, node->inputs)
        reads_tensor[node->index] |=
            input->tensor || (input->source && reads_tensor[input->source->index]);
    WF_EACH (wf_node *const, user, node->users)
        if (reads_tensor[node->index] && (*user)->kind != WF_NODE_SCALAR &&
            !((*user)->kind == WF_NODE_COMPUTE && (*user)->row->needs_body))
            return "it has a result that is no tensor, which is needed outside a kernel";
    return NULL;
}

static const char *why_no_set_up(const wf_node *node)
{
    WF_EACH (const wf_input, input, node->inputs) {
        if (input->source && input->source->kind != WF_NODE_SET_UP)
            return "set-up can take only arguments and the results of other set-up";
        const wf_tensor *tensor = input->tensor;
        if (tensor && tensor->updates.count && tensor->updates.items[0] < node->index)
            return "set-up runs before all else, but one of its operands is updated before it";
    }
    return NULL;
}

static const char *why_refused(const wf_node *node, bool *reads_tensor)
{
    if (wf_node_is(node, WF_NODE_SCALAR))
        return why_no_scalar(node, reads_tensor);
    return wf_node_is(node, WF_NODE_SET_UP) ? why_no_set_up(node) : node->why_foreign;
}

bool wf_check_lowerable(const wf_graph *graph)
{
    bool *reads_tensor = WF_NEW_ARRAY(graph->arena, bool, graph->nodes.count);
    WF_EACH (const wf_node, node, graph->nodes) {
        const char *why = why_refused(node, reads_tensor);
        if (why)
            return wf_op_error(node->op, "cannot lower '%s': %s", node->op->name->full, why);
    }
    if (wf_body(graph->func)->next)
        return wf_op_error(graph->func, "cannot lower a function that has both tensors and "
                                        "branches; bufferize it first");
    WF_EACH (wf_tensor *, tensor, graph->tensors)
        if (!check_tensor(graph, *tensor))
            return false;
    return true;
}
