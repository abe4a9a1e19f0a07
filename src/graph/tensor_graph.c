#include "graph/tensor_graph.h"

#include "dialect/weft.h"
#include "ir/attr.h"
#include "ir/calls.h"
#include "ir/func.h"
#include "ir/type.h"
#include "target/layout.h"

wf_tensor *wf_tensor_of(const wf_tensor_graph *graph, const weft_value *value)
{
    return wf_is_tensor(value->type) ? wf_map_get(&graph->by_value, WF_KEY(value->id)) : NULL;
}

static void pin(wf_tensor *tensor, const char *why, const wf_node *by)
{
    if (tensor && !tensor->pin) {
        tensor->pin = why;
        tensor->pinned_by = by;
    }
}

static const char *obstacle_of(const wf_term *type, wf_storage storage, const wf_device *device)
{
    if (!wf_has_static_shape(type))
        return "its shape is dynamic";
    if (wf_tensor_encoding(type) && !wf_as(wf_tensor_encoding(type), WF_LAYOUT))
        return "its encoding is no #ttnn.ttnn_layout";
    if (wf_cell_of(wf_element_type(type)).bytes == WF_UNKNOWN || storage.cell.bytes == WF_UNKNOWN)
        return "its elements have no known size";
    if (wf_stored_bytes(storage) == WF_UNKNOWN || wf_reserved_bytes(storage, device) == WF_UNKNOWN)
        return "its size does not fit in 64 bits";
    return NULL;
}

static void count_buffer(wf_tensor_graph *graph, const weft_value *value)
{
    bool is_root = wf_is_func_argument(value) || (value->op && wf_code(value->op) == WF_OP_ALLOC);
    if (!is_root || !wf_is_memref(value->type) || wf_space_of(value->type) != WF_SPACE_L1)
        return;
    int64_t bytes = wf_l1_bytes(value->type, wf_given_layout(value), graph->device);
    graph->buffer_bytes =
        wf_add_saturating(graph->buffer_bytes, bytes == WF_UNKNOWN ? INT64_MAX : bytes);
}

static wf_tensor *add_value(wf_tensor_graph *graph, weft_value *value, size_t time)
{
    count_buffer(graph, value);
    if (!wf_is_tensor(value->type))
        return NULL;
    wf_tensor *tensor = WF_NEW(graph->arena, wf_tensor);
    *tensor = (wf_tensor){.value = value,
                          .type = value->type,
                          .index = graph->tensors.count,
                          .storage = wf_tensor_storage(value->type, graph->device),
                          .begin = time,
                          .last = time};
    wf_layout layout;
    tensor->has_layout = wf_layout_read(wf_tensor_encoding(value->type), &layout);
    if (tensor->has_layout && layout.space != WF_SPACE_OTHER)
        tensor->space = layout.space;
    tensor->obstacle = obstacle_of(value->type, tensor->storage, graph->device);
    pin(tensor, tensor->obstacle, NULL);
    if (wf_is_func_argument(value))
        pin(tensor, "it is an argument", NULL);
    else if (value->block || value->op->block != wf_body(graph->func) || wf_body(graph->func)->next)
        pin(tensor, "it is within control flow", NULL);
    tensor->is_untiled = wf_device_has_tiles(graph->device) && !wf_is_tile(tensor->storage.cell) &&
                         !wf_has_special_layout(value->type, graph->device);
    WF_PUSH(graph->arena, graph->tensors, tensor);
    wf_map_add(&graph->by_value, WF_KEY(value->id), tensor);
    return tensor;
}

static void add_block_arguments(wf_tensor_graph *graph, const weft_op *op, size_t time)
{
    WF_EACH_CHILD_BLOCK (block, op)
        WF_EACH (weft_value *, argument, block->arguments)
            add_value(graph, *argument, time);
}

static void add_nodes(wf_tensor_graph *graph)
{
    add_block_arguments(graph, graph->func, 0);
    weft_op *op = wf_walk_next(graph->func, graph->func);
    while (op) {
        size_t time = graph->nodes.count;
        wf_node node = {.op = op,
                        .results = WF_NEW_ARRAY(graph->arena, wf_tensor *, op->result_count)};
        for (size_t i = 0; i < op->result_count; i++)
            node.results[i] = add_value(graph, &op->results[i], time);
        WF_PUSH(graph->arena, graph->nodes, node);
        bool is_apart = wf_has_trait(op, WF_IS_ISOLATED);
        if (!is_apart)
            add_block_arguments(graph, op, time);
        op = is_apart ? wf_walk_past(op, graph->func) : wf_walk_next(op, graph->func);
    }
}

/* Long terms are shared through aliases, so the search is bounded, and then assumes the worst. */
static bool search_for_tensor(const wf_term *term, size_t *steps)
{
    if (!term || term->kind == WF_LOCATION)
        return false;
    if (wf_is_tensor(term) || !(*steps)--)
        return true;
    for (size_t i = 0; i < term->children.count; i++)
        if (search_for_tensor(term->children.items[i], steps))
            return true;
    return false;
}

bool wf_may_mention_tensor(const wf_term *term)
{
    return search_for_tensor(term, &(size_t){1 << 12});
}

static bool has_tensors(const wf_node *node)
{
    const weft_op *op = node->op;
    for (size_t i = 0; i < op->operand_count; i++)
        if (wf_is_tensor(wf_operand(op, i)->type))
            return true;
    for (size_t i = 0; i < op->result_count; i++)
        if (node->results[i])
            return true;
    return op->form == WF_FORM_OPAQUE && wf_may_mention_tensor(wf_syntax(op));
}

static const char *why_foreign(const wf_tensor_graph *graph, const wf_node *node)
{
    const weft_op *op = node->op;
    if (op->form == WF_FORM_OPAQUE)
        return "weft does not know its custom form; print it in the generic form";
    if (wf_is_call(op))
        return "it is a call on tensors; inline it first";
    if (op->region_count && wf_code(op) != WF_OP_FOR)
        return "it has a region, as control flow on tensors does";
    const weft_block *body = graph->func->regions[0]->first;
    if (op->region_count || op->block != body || body != graph->func->regions[0]->last)
        return "it is part of control flow on tensors";
    if (wf_code(op) == WF_OP_RETURN)
        return NULL;
    if (!op->next)
        return "it ends the function, but is no 'func.return'";
    for (size_t i = 0; i < op->operand_count; i++)
        if (wf_is_memref(wf_operand(op, i)->type))
            return "it mixes tensors and memrefs";
    for (size_t i = 0; i < op->result_count; i++)
        if (!node->results[i])
            return "it has a result that is no tensor";
    return NULL;
}

static wf_node_kind kind_of(const wf_tensor_graph *graph, wf_node *node)
{
    node->why = why_foreign(graph, node);
    if (node->why)
        return WF_NODE_FOREIGN;
    if (wf_code(node->op) == WF_OP_RETURN)
        return WF_NODE_RETURN;
    if (node->row->kind == WF_KIND_EMPTY && node->op->result_count == 1)
        return WF_NODE_EMPTY;
    if (node->row->kind == WF_KIND_DEALLOCATE && !node->op->result_count)
        return WF_NODE_DEALLOCATE;
    return WF_NODE_COMPUTE;
}

/* Pairs an input that is updated in place with the next result, or notes the update. */
static void add_update(wf_tensor_graph *graph, wf_node *node, wf_input *input, size_t place)
{
    if (!node->op->result_count) {
        WF_PUSH(graph->arena, input->tensor->updates, (size_t)(node - graph->nodes.items));
        return;
    }
    wf_tensor *result = place < node->op->result_count ? node->results[place] : NULL;
    const wf_term *type = input->tensor->type;
    if (!result || !wf_ints_equal(wf_shape(type), wf_shape(result->type)) ||
        !wf_same(wf_element_type(type), wf_element_type(result->type))) {
        node->kind = WF_NODE_FOREIGN;
        node->why = "an operand that it updates in place has no result of the same type";
        return;
    }
    input->successor = result;
}

static void read_row(wf_tensor_graph *graph, wf_node *node)
{
    const wf_op_row *row = node->row;
    size_t updated = 0;
    node->cost = wf_op_cost_of(row, node->op, graph->device);
    for (size_t i = 0; i < node->inputs.count; i++) {
        wf_input *input = &node->inputs.items[i];
        if (!input->tensor)
            continue;
        input->traffic = wf_input_traffic(row, &node->cost, i, input->tensor->storage);
        input->partial = wf_has_operand(row->partial, i);
        input->in_place = wf_has_operand(row->in_place, i);
        if (input->in_place)
            add_update(graph, node, input, updated++);
        if (wf_has_operand(row->dram_operands, i)) {
            pin(input->tensor, row->why, node);
            pin(input->successor, row->why, node);
        }
        if (input->successor && row->dram_results)
            pin(input->tensor, row->why, node);
    }
    for (size_t i = 0; row->dram_results && i < node->op->result_count; i++)
        pin(node->results[i], row->why, node);
}

static void pin_all(wf_node *node, const char *why, const wf_node *by)
{
    WF_EACH (wf_input, input, node->inputs)
        pin(input->tensor, why, by);
    for (size_t i = 0; i < node->op->result_count; i++)
        pin(node->results[i], why, by);
}

/* `until` is when the op that holds this one in the function's body ends. */
static void connect(wf_tensor_graph *graph, wf_node *node, size_t until)
{
    const weft_op *op = node->op;
    node->kind = kind_of(graph, node);
    size_t count =
        node->kind == WF_NODE_COMPUTE ? wf_input_count(node->row, op) : op->operand_count;
    node->inputs.items = WF_NEW_ARRAY(graph->arena, wf_input, count);
    node->inputs.count = count;
    for (size_t i = 0; i < op->operand_count; i++) {
        wf_tensor *tensor = wf_tensor_of(graph, wf_operand(op, i));
        if (tensor && i >= count) {
            tensor->result = node->results[i - count];
        } else if (tensor) {
            node->inputs.items[i].tensor = tensor;
            tensor->is_used |= node->kind != WF_NODE_DEALLOCATE;
            tensor->last = until > tensor->last ? until : tensor->last;
            if (node->kind == WF_NODE_DEALLOCATE && !tensor->freed_by)
                tensor->freed_by = node;
        }
    }
    if (node->kind == WF_NODE_COMPUTE)
        read_row(graph, node);
    if (node->kind == WF_NODE_RETURN)
        pin_all(node, "it is a result of the function", NULL);
    if (node->kind == WF_NODE_FOREIGN)
        pin_all(node, "weft cannot see what it does", node);
}

wf_tensor_graph *wf_tensor_graph_of(wf_arena *arena, weft_op *func, wf_op_table *table,
                                    const wf_device *device)
{
    wf_tensor_graph *graph = WF_NEW(arena, wf_tensor_graph);
    *graph = (wf_tensor_graph){
        .func = func, .device = device, .arena = arena, .by_value = {.arena = arena}};
    add_nodes(graph);
    graph->has_tensors = graph->tensors.count > 0;
    wf_node *nodes = graph->nodes.items;
    for (size_t time = 0, until = 0; time < graph->nodes.count; time++) {
        until = time > until ? time : until;
        while (until + 1 < graph->nodes.count && wf_parent(nodes[until + 1].op) != func)
            until++;
        if (has_tensors(&nodes[time])) {
            graph->has_tensors = true;
            nodes[time].row = wf_op_row_of(table, nodes[time].op);
            connect(graph, &nodes[time], until);
        }
    }
    WF_EACH (wf_tensor *, tensor, graph->tensors)
        if (wf_is_func_argument((*tensor)->value))
            (*tensor)->last = graph->nodes.count - 1;
    wf_find_homes(graph);
    return graph;
}

static int64_t at_most_too_much(int64_t bytes, const wf_device *device)
{
    return bytes == WF_UNKNOWN ? device->l1_bytes + 1 : wf_min(bytes, device->l1_bytes + 1);
}

wf_range_max wf_l1_taken(const wf_tensor_graph *graph)
{
    size_t count = graph->nodes.count;
    int64_t *taken = WF_NEW_ARRAY(graph->arena, int64_t, count);
    for (size_t i = 0; i < count; i++)
        taken[i] = at_most_too_much(graph->nodes.items[i].cost.scratch, graph->device) +
                   at_most_too_much(graph->buffer_bytes, graph->device);
    wf_range_max tree = wf_range_max_create(graph->arena, count);
    wf_range_max_fill(&tree, taken, count);
    WF_EACH (wf_home *, each, graph->homes) {
        const wf_home *home = *each;
        bool has_room = wf_range_max_get(&tree, home->begin, home->last + 1) < INT64_MAX / 2;
        if (home->space == WF_SPACE_L1 && has_room)
            wf_range_max_add(&tree, wf_own_begin(graph, home), home->last + 1,
                             at_most_too_much(home->l1_bytes, graph->device));
    }
    return tree;
}
