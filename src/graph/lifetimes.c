#include "graph/lifetimes.h"

#include "dialect/tt/ttnn_config.h"
#include "dialect/weft/weft.h"

bool wf_frees_memory(const wf_graph *graph, const wf_node *node, size_t operand)
{
    if (node->kind == WF_NODE_DEALLOCATE)
        return wf_ttnn_is_forced(node->op);
    const wf_tensor *tensor = wf_operand_tensor(graph, node->op, operand);
    return operand == 0 && tensor && tensor->space == WF_SPACE_L1 && wf_ttnn_frees_input(node->op);
}

/* The operand that an op updates or fills to give this result, or NULL. */
static wf_tensor *updated_operand(const wf_tensor_lifetimes *l, const wf_node *node, size_t result)
{
    WF_EACH (const wf_input, input, node->inputs)
        if (input->successor == node->results[result])
            return input->tensor;
    wf_tensor *destination = wf_operand_tensor(l->graph, node->op, node->operand_count + result);
    /* An empty tensor that several ops name as their destination only gives them a shape. */
    return destination && (l->deallocates || !destination->value->uses->next) ? destination : NULL;
}

static void add_to_set(wf_tensor_lifetimes *l, wf_tensor *tensor)
{
    const wf_node *node = tensor->producer;
    bool is_computed = node && node->kind == WF_NODE_COMPUTE && tensor->value->is_result;
    wf_tensor *viewed = is_computed ? wf_reshaped_tensor(node) : NULL;
    wf_tensor *source =
        viewed || !is_computed ? viewed : updated_operand(l, node, tensor->value->index);
    l->lives[tensor->index].used_until = (node ? node->index : 0) + 1;
    if (!source || !source->set || source->is_placed != tensor->is_placed ||
        wf_why_apart(l->graph, source, tensor)) {
        wf_start_alias_set(l->graph, &l->sets, tensor, 0);
        return;
    }
    wf_join_alias_set(source->set, tensor, 0);
    if (!viewed)
        l->lives[source->index].is_updated_form = l->lives[tensor->index].is_updated_form = true;
}

/* `repeats_until` is the node after all those that control flow may run between two runs of this
 * one. */
static void add_uses(wf_tensor_lifetimes *l, const wf_node *node, size_t repeats_until)
{
    size_t count =
        node->op->operand_count > node->inputs.count ? node->op->operand_count : node->inputs.count;
    for (size_t i = 0; i < count; i++) {
        const wf_tensor *tensor = i < node->op->operand_count
                                      ? wf_operand_tensor(l->graph, node->op, i)
                                      : node->inputs.items[i].tensor;
        if (!tensor)
            continue;
        wf_tensor_life *life = &l->lives[tensor->index];
        bool is_local = wf_value_block(tensor->value) == node->op->block;
        size_t until = is_local ? node->index + 1 : repeats_until;
        if (node->kind != WF_NODE_DEALLOCATE && until > life->used_until)
            life->used_until = until;
        if (is_local && node->kind == WF_NODE_DEALLOCATE && !life->deallocate) {
            life->deallocate = node->op;
            life->held_until = node->index + 1;
        }
    }
}

static void find_uses(wf_tensor_lifetimes *l)
{
    const weft_block *body = wf_body(l->graph->func);
    const wf_node *nodes = l->graph->nodes.items;
    for (size_t now = 0, until = 0; now < l->graph->nodes.count; now++) {
        while (until < l->graph->nodes.count &&
               (until == now || body->next || nodes[until].op->block != body))
            until++;
        add_uses(l, &nodes[now], until);
    }
}

static void find_ends(wf_tensor_lifetimes *l)
{
    const wf_graph *graph = l->graph;
    bool *is_deallocated = WF_NEW_ARRAY(graph->arena, bool, l->sets.count);
    WF_EACH (wf_tensor *const, tensor, graph->tensors)
        is_deallocated[(*tensor)->set->index] |= l->lives[(*tensor)->index].deallocate != NULL;
    WF_EACH (wf_tensor *const, tensor, graph->tensors) {
        const wf_tensor_life *life = &l->lives[(*tensor)->index];
        wf_alias_set *set = (*tensor)->set;
        bool is_kept = l->deallocates ? !(life->is_updated_form && is_deallocated[set->index])
                                      : wf_is_func_argument((*tensor)->value);
        size_t end = is_kept && !life->deallocate ? graph->nodes.count : life->used_until;
        end = life->held_until > end ? life->held_until : end;
        set->end = end > set->end ? end : set->end;
    }
    WF_EACH (const wf_node, node, graph->nodes) {
        const wf_tensor *tensor = wf_operand_tensor(graph, node->op, 0);
        if (tensor && node->index < tensor->set->end &&
            wf_value_block(tensor->set->first->value) == node->op->block &&
            wf_frees_memory(graph, node, 0))
            tensor->set->end = node->index + 1;
    }
}

/* Without deallocations, nothing says when an empty tensor gets its memory, so that is when it is
 * first used. One that is only a shape for other ops' results gets none. */
static void delay_empty_tensors(const wf_tensor_lifetimes *l)
{
    WF_EACH (wf_alias_set *const, set, l->sets)
        if ((*set)->first->producer && (*set)->first->producer->kind == WF_NODE_EMPTY)
            (*set)->begin = (*set)->end;
    WF_EACH (const wf_node, node, l->graph->nodes)
        for (size_t i = 0; i < node->op->operand_count; i++) {
            const wf_tensor *tensor = wf_operand_tensor(l->graph, node->op, i);
            if (tensor && (i < node->operand_count || l->lives[tensor->index].is_updated_form) &&
                node->index < tensor->set->begin)
                tensor->set->begin = node->index;
        }
}

/* The cache keeps its tensors from one run to the next, whatever is deallocated. */
static void count_bytes(wf_tensor_lifetimes *l)
{
    bool cache_is_apart = wf_ttnn_reserves_cached_l1(l->graph->func);
    l->l1_bytes = WF_NEW_ARRAY(l->graph->arena, int64_t, l->sets.count);
    WF_EACH (wf_alias_set *, each, l->sets) {
        wf_alias_set *set = *each;
        bool is_cached = set->first->producer && set->first->producer->kind == WF_NODE_SET_UP;
        if (is_cached) {
            set->begin = 0;
            set->end = l->graph->nodes.count;
        }
        if (set->first->space == WF_SPACE_L1 && !(is_cached && cache_is_apart))
            l->l1_bytes[set->index] = wf_l1_bytes(set->first->type, NULL, l->graph->device);
    }
}

wf_tensor_lifetimes wf_tensor_lifetimes_of(wf_graph *graph)
{
    wf_tensor_lifetimes l = {
        graph, .lives = WF_NEW_ARRAY(graph->arena, wf_tensor_life, graph->tensors.count)};
    WF_EACH (const wf_node, node, graph->nodes)
        l.deallocates |= node->kind == WF_NODE_DEALLOCATE;
    WF_EACH (wf_tensor *, tensor, graph->tensors)
        add_to_set(&l, *tensor);
    find_uses(&l);
    find_ends(&l);
    if (!l.deallocates)
        delay_empty_tensors(&l);
    count_bytes(&l);
    return l;
}
