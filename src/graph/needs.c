/* Walks back from the results, and keeps for each tensor the share of it that they depend on. */
#include "graph/aliases.h"

#include "ir/elements.h"
#include "ir/type.h"
#include "target/layout.h"

/* Without the padding of tiles, which a better layout might save. */
static int64_t dense_bytes(const wf_tensor *tensor)
{
    wf_cell cell = wf_cell_of(wf_element_type(tensor->type));
    int64_t cells = wf_ceil_div(wf_element_count(tensor->type), wf_cell_elements(cell));
    /* A block-float layout stores less than the elements' type would. */
    return wf_max(wf_min(wf_mul(cells, cell.bytes), wf_stored_bytes(tensor->storage)), 0);
}

static double elements_of(const wf_tensor *tensor)
{
    return tensor ? (double)wf_element_count(tensor->type) : 0;
}

/* Of an input that the op reads or updates in part. */
static double share_touched(const wf_node *node, const wf_tensor *input)
{
    bool updates = node->row->in_place || node->row->patched;
    double touched = node->op->result_count && !updates ? elements_of(node->results[0]) : 0;
    for (size_t i = 0; updates && i < node->operand_count; i++)
        if (!node->inputs.items[i].in_place && elements_of(node->inputs.items[i].tensor) > touched)
            touched = elements_of(node->inputs.items[i].tensor);
    return touched < elements_of(input) ? touched / elements_of(input) : 1;
}

static void pass_back(const wf_node *node, double *shares, wf_graph_needs *needs)
{
    double own = node->op->result_count ? 0 : 1;
    for (size_t i = 0; i < node->op->result_count; i++)
        own = node->results[i] && shares[node->results[i]->index] <= own ? own
              : node->results[i] ? shares[node->results[i]->index]
                                 : 1;
    if (own <= 0)
        return;
    needs->flops = wf_add(needs->flops, node->work.flops);
    for (size_t i = 0; i < node->inputs.count; i++) {
        const wf_tensor *tensor = node->inputs.items[i].tensor;
        if (!tensor)
            continue;
        bool keeps_share =
            node->role != WF_ROLE_MAIN && node->inputs.count == 1 &&
            wf_element_count(tensor->type) == wf_element_count(node->results[0]->type);
        double share = wf_is_read_in_part(node, i) ? share_touched(node, tensor)
                       : keeps_share               ? own
                                                   : 1;
        if (node->inputs.items[i].in_place && !node->inputs.items[i].successor)
            needs->bytes_of[tensor->index] += (int64_t)(share * (double)dense_bytes(tensor));
        else
            shares[tensor->index] += share;
    }
}

wf_graph_needs wf_needs_of(const wf_graph *graph)
{
    wf_graph_needs needs = {.bytes_of = WF_NEW_ARRAY(graph->arena, int64_t, graph->tensors.count)};
    double *shares = WF_NEW_ARRAY(graph->arena, double, graph->tensors.count);
    WF_EACH (wf_tensor *, tensor, graph->tensors)
        shares[(*tensor)->index] = (*tensor)->is_result && (*tensor)->producer;
    for (size_t i = graph->nodes.count; i-- > 0;)
        if (graph->nodes.items[i].kind == WF_NODE_COMPUTE)
            pass_back(&graph->nodes.items[i], shares, &needs);
    WF_EACH (wf_tensor *, each, graph->tensors) {
        const wf_tensor *tensor = *each;
        const wf_node *producer = tensor->producer;
        const wf_term *data = producer ? wf_literal_data(producer->row, producer->op) : NULL;
        bool is_given = !producer || producer->kind == WF_NODE_SET_UP ||
                        (data && !wf_is_splat(data) && tensor->set);
        double share = shares[tensor->index];
        int64_t *bytes = &needs.bytes_of[tensor->index];
        if (!is_given)
            *bytes = tensor->is_result && !(tensor->set && tensor->set->is_given)
                         ? dense_bytes(tensor)
                         : 0;
        else
            *bytes = wf_add(*bytes, share < 1 ? (int64_t)(share * (double)dense_bytes(tensor))
                                              : dense_bytes(tensor));
        needs.dram_bytes = wf_add(needs.dram_bytes, *bytes);
    }
    return needs;
}
