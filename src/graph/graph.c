#include "graph/graph.h"

#include "dialect/weft_build.h"
#include "ir/calls.h"
#include "ir/type.h"
#include "target/layout.h"

typedef struct builder {
    wf_graph *graph;
    wf_op_table *table;
    wf_symbols *symbols;
    wf_map nodes; /* by the id of an op */
} builder;

wf_tensor *wf_tensor_of(const wf_graph *graph, const weft_value *value)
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

/* ---- Tensors ---- */

static const char *obstacle_of(const wf_term *type, wf_storage storage, const wf_device *device)
{
    if (!wf_has_static_shape(type))
        return "its shape is dynamic; give it static sizes first";
    if (wf_tensor_encoding(type) && !wf_as(wf_tensor_encoding(type), WF_LAYOUT))
        return "its encoding is no #ttnn.ttnn_layout";
    if (wf_cell_of(wf_element_type(type)).bytes == WF_UNKNOWN || storage.cell.bytes == WF_UNKNOWN)
        return "its elements have no known size";
    if (wf_stored_bytes(storage) == WF_UNKNOWN || wf_reserved_bytes(storage, device) == WF_UNKNOWN)
        return "its size does not fit in 64 bits";
    return NULL;
}

/* For a weft.layout that stands beside a tensor. Its rows lie end to end in DRAM. */
static void store_as(wf_tensor *tensor, const wf_term *layout, const wf_device *device)
{
    if (!layout || tensor->is_placed || tensor->obstacle)
        return;
    tensor->layout = layout;
    tensor->storage = wf_storage_of(tensor->type, layout, device);
    tensor->is_untiled = !wf_is_tile(tensor->storage.cell);
}

static wf_tensor *add_tensor(wf_graph *graph, weft_value *value, wf_node *producer)
{
    const wf_term *type = value->type;
    if (!wf_is_tensor(type))
        return NULL;
    const wf_device *device = graph->device;
    wf_tensor *tensor = WF_NEW(graph->arena, wf_tensor);
    *tensor = (wf_tensor){.value = value,
                          .type = type,
                          .index = graph->tensors.count,
                          .producer = producer,
                          .storage = wf_tensor_storage(type, device)};
    wf_layout layout;
    tensor->is_placed = wf_layout_read(wf_tensor_encoding(type), &layout);
    if (tensor->is_placed && layout.space != WF_SPACE_OTHER)
        tensor->space = layout.space;
    tensor->obstacle = obstacle_of(type, tensor->storage, device);
    pin(tensor, tensor->obstacle, NULL);
    if (wf_body(graph->func)->next)
        pin(tensor, "it is within control flow", NULL);
    if (!tensor->obstacle && wf_has_special_layout(type, device))
        tensor->layout =
            tensor->is_placed
                ? wf_tensor_encoding(type)
                : wf_interleaved_layout(type, device,
                                        wf_layout_buffer_type(type->module, WF_SPACE_DRAM), false);
    tensor->is_untiled =
        wf_device_has_tiles(device) && !wf_is_tile(tensor->storage.cell) && !tensor->layout;
    WF_PUSH(graph->arena, graph->tensors, tensor);
    wf_map_add(&graph->by_value, WF_KEY(value->id), tensor);
    return tensor;
}

static void count_buffer(wf_graph *graph, const weft_value *value)
{
    if (!wf_is_memref(value->type))
        return;
    graph->has_buffers_or_calls = true;
    bool is_root = wf_is_func_argument(value) || wf_is_result_of(value, WF_OP_ALLOC);
    if (!is_root || wf_space_of(value->type) != WF_SPACE_L1)
        return;
    int64_t bytes = wf_buffer_l1_bytes(value, graph->device);
    graph->buffer_bytes =
        wf_add_saturating(graph->buffer_bytes, bytes == WF_UNKNOWN ? INT64_MAX : bytes);
}

/* ---- Kinds of node ---- */

/* Long terms are shared through aliases, so the search is bounded, and then assumes the worst. */
static bool search_for_tensor(const wf_term *term, size_t *steps)
{
    if (!term || term->kind == WF_LOCATION)
        return false;
    if (wf_is_tensor(term) || !(*steps)--)
        return true;
    /* A piece of text with children is a dictionary of attributes. */
    for (size_t i = 0; i < term->child_count; i++)
        if (term->children[i]->kind != WF_TEXT && search_for_tensor(term->children[i], steps))
            return true;
    return false;
}

bool wf_may_mention_tensor(const wf_term *term)
{
    return search_for_tensor(term, &(size_t){1 << 12});
}

bool wf_takes_or_gives_tensor(const weft_op *op)
{
    for (size_t i = 0; i < op->operand_count; i++)
        if (wf_is_tensor(wf_operand(op, i)->type))
            return true;
    for (size_t i = 0; i < op->result_count; i++)
        if (wf_is_tensor(wf_result(op, i)->type))
            return true;
    return false;
}

static bool works_on_tensors(const weft_op *op)
{
    if (wf_takes_or_gives_tensor(op))
        return true;
    if (wf_code(op) != WF_OP_FUNC)
        WF_EACH_CHILD_BLOCK (block, op)
            WF_EACH (weft_value *, argument, block->arguments)
                if (wf_is_tensor((*argument)->type))
                    return true;
    return op->form == WF_FORM_OPAQUE && wf_may_mention_tensor(wf_syntax(op));
}

static const weft_op *first_on_tensors(const weft_op *top)
{
    const weft_op *op = top;
    while (op && !works_on_tensors(op))
        op = wf_has_trait(op, WF_IS_ISOLATED) ? wf_walk_past(op, top) : wf_walk_next(op, top);
    return op;
}

static bool gives_only_scalars(const weft_op *op)
{
    for (size_t i = 0; i < op->result_count; i++)
        if (wf_is_tensor(wf_result(op, i)->type) || wf_is_memref(wf_result(op, i)->type))
            return false;
    return op->result_count && !wf_region_count(op);
}

static const char *why_foreign(const wf_node *node)
{
    const weft_op *op = node->op;
    if (op->form == WF_FORM_OPAQUE)
        return "weft does not know its custom form; print it in the generic form";
    if (wf_is_call(op) && !wf_is_cached_call(op))
        return "it is a call on tensors; inline it first, as --plan does";
    if (wf_region_count(op) && !node->row->needs_body)
        return "it is control flow on tensors, or has a region that weft has no rule for; unroll "
               "or bufferize it first";
    if (op->block->next)
        return "it is part of control flow on tensors; unroll or bufferize that first";
    if (wf_code(op) == WF_OP_RETURN)
        return NULL;
    if (!op->next)
        return "it ends the function, but is no 'func.return'";
    for (size_t i = 0; i < op->operand_count; i++)
        if (wf_is_memref(wf_operand(op, i)->type))
            return "it mixes tensors and memrefs";
    for (size_t i = 0; i < op->result_count; i++)
        if (!node->results[i] && !(node->row->needs_body && gives_only_scalars(op)))
            return "it has a result that is no tensor";
    return NULL;
}

static wf_node_kind kind_of(wf_graph *graph, wf_node *node)
{
    const weft_op *op = node->op;
    wf_effect effect = wf_descriptor_of(op)->effect;
    if (!first_on_tensors(op)) {
        bool is_pure =
            effect == WF_EFFECT_PURE || effect == WF_EFFECT_SCALAR || node->row->constant;
        graph->has_buffers_or_calls |= wf_is_call(op) || wf_region_count(op);
        return is_pure && gives_only_scalars(op) ? WF_NODE_SCALAR : WF_NODE_OTHER;
    }
    graph->has_tensors = true;
    node->why = why_foreign(node);
    if (node->why)
        return WF_NODE_FOREIGN;
    if (wf_code(op) == WF_OP_RETURN)
        return WF_NODE_RETURN;
    if (wf_is_cached_call(op))
        return WF_NODE_SET_UP;
    if (gives_only_scalars(op))
        return WF_NODE_SCALAR;
    if (node->row->kind == WF_KIND_EMPTY && op->result_count == 1)
        return WF_NODE_EMPTY;
    return node->row->kind == WF_KIND_DEALLOCATE && !op->result_count ? WF_NODE_DEALLOCATE
                                                                      : WF_NODE_COMPUTE;
}

/* ---- Edges ---- */

static void add_input(builder *b, wf_node *node, weft_value *value)
{
    wf_graph *graph = b->graph;
    wf_node *source =
        wf_value_op(value) ? wf_map_get(&b->nodes, WF_KEY(wf_value_op(value)->id)) : NULL;
    WF_PUSH(graph->arena, node->inputs,
            (wf_input){.value = value, .tensor = wf_tensor_of(graph, value), .source = source});
    if (source && node->kind != WF_NODE_DEALLOCATE &&
        !(source->users.count && WF_LAST(source->users) == node))
        WF_PUSH(graph->arena, source->users, node);
}

static void add_inputs(builder *b, wf_node *node)
{
    weft_op *op = node->op;
    node->operand_count =
        node->kind == WF_NODE_COMPUTE ? wf_input_count(node->row, op) : op->operand_count;
    for (size_t i = 0; i < node->operand_count; i++)
        add_input(b, node, wf_operand(op, i));
    if (wf_has_trait(op, WF_IS_ISOLATED))
        return;
    for (const weft_op *inner = wf_walk_next(op, op); inner; inner = wf_walk_next(inner, op)) {
        for (size_t i = 0; i < inner->operand_count; i++) {
            weft_value *value = wf_operand(inner, i);
            if (wf_value_block(value) == op->block && wf_value_op(value) != op)
                add_input(b, node, value);
        }
        for (size_t i = 0; i < inner->result_count; i++)
            count_buffer(b->graph, wf_result(inner, i));
    }
}

/* Pairs an input that is updated in place with the next result, or notes the update. */
static void add_update(wf_graph *graph, wf_node *node, wf_input *input, size_t place)
{
    if (!node->op->result_count) {
        WF_PUSH(graph->arena, input->tensor->updates, node->index);
        input->tensor->is_constant = false;
        return;
    }
    wf_tensor *result = place < node->op->result_count ? node->results[place] : NULL;
    const wf_term *type = input->tensor->type;
    if (result && wf_ints_equal(wf_shape(type), wf_shape(result->type)) &&
        wf_same(wf_element_type(type), wf_element_type(result->type))) {
        input->successor = result;
        return;
    }
    node->kind = WF_NODE_FOREIGN;
    node->why = "an operand that it updates in place has no result of the same type";
}

static void read_row(wf_graph *graph, wf_node *node)
{
    const wf_op_row *row = node->row;
    size_t updated = 0;
    node->work = wf_op_work(row, node->op, graph->device);
    for (size_t i = 0; i < node->operand_count; i++) {
        wf_input *input = &node->inputs.items[i];
        if (!input->tensor)
            continue;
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
    if (row->role == WF_ROLE_LITERAL && node->op->result_count == 1)
        node->results[0]->is_constant = true;
}

static void pin_all(wf_node *node, const char *why)
{
    WF_EACH (wf_input, input, node->inputs)
        pin(input->tensor, why, node);
    for (size_t i = 0; i < node->op->result_count; i++)
        pin(node->results[i], why, node);
}

static void read_set_up(builder *b, wf_node *node)
{
    const weft_op *callee = wf_callee(b->symbols, node->op);
    pin_all(node, "set-up works outside L1");
    if (!callee || wf_code(callee) != WF_OP_FUNC || !wf_body(callee))
        node->why = "it is set-up on tensors, and its function has no body here";
    for (size_t i = 0; i < node->op->result_count; i++) {
        node->results[i]->is_constant = true;
        if (!node->why)
            store_as(node->results[i], wf_result_layout(callee, i), b->graph->device);
    }
}

static void read_return(wf_graph *graph, const wf_node *node)
{
    for (size_t i = 0; i < node->inputs.count; i++) {
        wf_tensor *tensor = node->inputs.items[i].tensor;
        if (!tensor)
            continue;
        tensor->is_result = true;
        store_as(tensor, wf_result_layout(graph->func, i), graph->device);
    }
}

static void add_node(builder *b, wf_node *node)
{
    wf_graph *graph = b->graph;
    weft_op *op = node->op;
    node->row = wf_op_row_of(b->table, op);
    node->results = WF_NEW_ARRAY(graph->arena, wf_tensor *, op->result_count);
    for (size_t i = 0; i < op->result_count; i++) {
        node->results[i] = add_tensor(graph, wf_result(op, i), node);
        count_buffer(graph, wf_result(op, i));
    }
    wf_map_add(&b->nodes, WF_KEY(op->id), node);
    node->kind = kind_of(graph, node);
    add_inputs(b, node);
    if (node->kind == WF_NODE_COMPUTE)
        read_row(graph, node);
    if (node->kind == WF_NODE_SET_UP)
        read_set_up(b, node);
    else if (node->kind == WF_NODE_RETURN)
        read_return(graph, node);
    else if (node->kind == WF_NODE_FOREIGN)
        pin_all(node, "weft cannot see what it does");
}

wf_graph *wf_graph_of(wf_arena *arena, weft_op *func, wf_op_table *table, wf_symbols *symbols,
                      const wf_device *device)
{
    wf_graph *graph = WF_NEW(arena, wf_graph);
    *graph =
        (wf_graph){.func = func, .device = device, .arena = arena, .by_value = {.arena = arena}};
    builder b = {graph, table, symbols, {.arena = arena}};
    const weft_block *entry = wf_body(func);
    WF_EACH (weft_value *, argument, entry->arguments) {
        wf_tensor *tensor = add_tensor(graph, *argument, NULL);
        count_buffer(graph, *argument);
        if (!tensor)
            continue;
        tensor->is_constant = wf_is_marked_constant(*argument);
        store_as(tensor, wf_given_layout(*argument), device);
    }
    size_t count = 0;
    WF_EACH_OP (op, entry)
        count++;
    graph->nodes.items = WF_NEW_ARRAY(arena, wf_node, count);
    WF_EACH_OP (op, entry) {
        wf_node *node = &graph->nodes.items[graph->nodes.count];
        *node = (wf_node){.op = op, .index = graph->nodes.count++};
        add_node(&b, node);
    }
    graph->has_tensors |= graph->tensors.count > 0;
    for (const weft_block *block = entry->next; block; block = block->next)
        WF_EACH_OP (op, block)
            graph->has_tensors |= first_on_tensors(op) != NULL;
    return graph;
}
