#include "graph/graph.h"

#include "dialect/stablehlo.h"
#include "dialect/tt/ttnn_config.h"
#include "dialect/weft/build.h"
#include "ir/calls.h"
#include "ir/type.h"
#include "target/cmsis.h"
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

bool wf_has_op_on_tensors(const weft_op *top)
{
    const weft_op *op = top;
    while (op && !works_on_tensors(op))
        op = wf_has_trait(op, WF_IS_ISOLATED) ? wf_walk_past(op, top) : wf_walk_next(op, top);
    return op != NULL;
}

/* The region of an op that has a row is its kernel's arithmetic, and has no nodes. */
static bool has_inner_nodes(const wf_node *node)
{
    return node->kind == WF_NODE_CONTROL && !wf_has_trait(node->op, WF_IS_ISOLATED);
}

static bool gives_only_scalars(const weft_op *op)
{
    for (size_t i = 0; i < op->result_count; i++)
        if (wf_is_tensor(wf_result(op, i)->type) || wf_is_memref(wf_result(op, i)->type))
            return false;
    return op->result_count && !wf_region_count(op);
}

static wf_node_kind kind_of(const wf_node *node, bool has_tensors)
{
    const weft_op *op = node->op;
    const wf_op_row *row = node->row;
    wf_effect effect = wf_descriptor_of(op)->effect;
    wf_trace_role trace = wf_ttnn_trace_role(op);
    if (wf_code(op) == WF_OP_RETURN)
        return WF_NODE_RETURN;
    if (wf_is_call(op) || wf_is_indirect_call(op) || trace == WF_TRACE_CALL)
        return has_tensors && wf_is_cached_call(op) ? WF_NODE_SET_UP : WF_NODE_CALL;
    if (!has_tensors) {
        bool is_pure = effect == WF_EFFECT_PURE || effect == WF_EFFECT_SCALAR || row->constant;
        return is_pure && gives_only_scalars(op) ? WF_NODE_SCALAR : WF_NODE_OTHER;
    }
    if (trace != WF_TRACE_NONE || wf_has_trait(op, WF_IS_TERMINATOR) || wf_successor_count(op) ||
        (!row->known && (wf_region_count(op) || !op->next)))
        return WF_NODE_CONTROL;
    if (row->needs_body && gives_only_scalars(op))
        return WF_NODE_SCALAR;
    if (row->kind == WF_KIND_EMPTY && op->result_count == 1)
        return WF_NODE_EMPTY;
    return row->kind == WF_KIND_DEALLOCATE && !op->result_count ? WF_NODE_DEALLOCATE
                                                                : WF_NODE_COMPUTE;
}

/* For a node that has tensors. */
static const char *why_foreign(const wf_graph *graph, const wf_node *node)
{
    const weft_op *op = node->op;
    if (wf_stablehlo_name(op).length && (op->form == WF_FORM_OPAQUE || wf_region_count(op)))
        return "it is StableHLO; run --flatten-graph first, as --plan does";
    if (op->form == WF_FORM_OPAQUE)
        return "weft does not know its custom form; print it in the generic form";
    if (node->kind == WF_NODE_CALL)
        return "it is a call on tensors; inline it first, as --plan does";
    if (wf_region_count(op) && !(node->row->known && node->row->needs_body))
        return "it is control flow on tensors, or has a region that weft has no rule for; unroll "
               "or bufferize it first";
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): every node's op is in a block */
    if (op->block != wf_body(graph->func) || op->block->next)
        return "it is part of control flow on tensors; unroll or bufferize that first";
    if (node->kind == WF_NODE_RETURN)
        return NULL;
    if (node->kind == WF_NODE_CONTROL || !op->next)
        return op->next ? "it records a trace" : "it ends the function, but is no 'func.return'";
    for (size_t i = 0; i < op->operand_count; i++)
        if (wf_is_memref(wf_operand(op, i)->type))
            return "it mixes tensors and memrefs";
    for (size_t i = 0; i < op->result_count; i++)
        if (!node->results[i] && node->kind != WF_NODE_SCALAR)
            return "it has a result that is no tensor";
    return NULL;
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
    wf_arena *arena = b->graph->arena;
    node->operand_count =
        node->kind == WF_NODE_COMPUTE ? wf_input_count(node->row, op) : op->operand_count;
    for (size_t i = 0; i < node->operand_count; i++) {
        if (node->nest && node->nest->inputs[i].use == WF_IS_DESTINATION && !node->why_foreign)
            WF_PUSH(arena, node->inputs,
                    (wf_input){.value = wf_operand(op, i), .is_destination = true});
        else
            add_input(b, node, wf_operand(op, i));
    }
    wf_use_vec captures = wf_captures_of(arena, op);
    WF_EACH (wf_use *, use, captures)
        add_input(b, node, (*use)->value);
}

static void note_update(wf_graph *graph, const wf_node *node, wf_tensor *tensor)
{
    WF_PUSH(graph->arena, tensor->updates, node->index);
    tensor->is_constant = false;
}

/* Pairs an input that is updated in place with the result that stands for it afterwards. */
static void add_successor(wf_node *node, wf_input *input, size_t place)
{
    wf_tensor *result = place < node->op->result_count ? node->results[place] : NULL;
    const wf_term *type = input->tensor->type;
    if (result && wf_ints_equal(wf_shape(type), wf_shape(result->type)) &&
        wf_same(wf_element_type(type), wf_element_type(result->type)))
        input->successor = result;
    else if (!node->why_foreign)
        node->why_foreign = "an operand that it updates in place has no result of the same type";
}

static void read_row(wf_graph *graph, wf_node *node)
{
    const wf_op_row *row = node->row;
    size_t updated = 0;
    node->work = wf_op_work(row, node->op, graph->device);
    node->work.useful_scratch = wf_cmsis_scratch(node->nest, graph->device);
    for (size_t i = 0; i < node->operand_count; i++) {
        wf_input *input = &node->inputs.items[i];
        if (!input->tensor)
            continue;
        bool has_successor =
            wf_has_operand(row->in_place | row->patched, i) && node->op->result_count;
        input->in_place = has_successor || wf_has_operand(row->in_place | row->written, i);
        if (has_successor)
            add_successor(node, input, updated++);
        else if (input->in_place)
            note_update(graph, node, input->tensor);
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
        node->why_foreign = "it is set-up on tensors, and its function has no body here";
    for (size_t i = 0; !node->why_foreign && i < node->op->result_count; i++) {
        node->results[i]->is_constant = true;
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

static void describe(const wf_graph *graph, wf_node *node)
{
    node->nest = wf_nest_of(graph->arena, node->row, node->op);
    node->is_explained = node->nest || wf_is_explained(graph->arena, node->row, node->op);
    node->role = node->nest           ? node->nest->role
                 : node->is_explained ? node->row->role
                                      : WF_ROLE_MAIN;
}

static void add_node(builder *b, wf_node *node)
{
    wf_graph *graph = b->graph;
    weft_op *op = node->op;
    node->row = wf_op_row_of(b->table, op);
    node->results = WF_NEW_ARRAY(graph->arena, wf_tensor *, op->result_count);
    for (size_t i = 0; i < op->result_count; i++)
        node->results[i] = add_tensor(graph, wf_result(op, i), node);
    wf_map_add(&b->nodes, WF_KEY(op->id), node);
    bool has_tensors = wf_has_op_on_tensors(op);
    node->kind = kind_of(node, has_tensors);
    node->why_foreign = has_tensors ? why_foreign(graph, node) : NULL;
    graph->has_tensors |= has_tensors;
    graph->has_buffers_or_calls |= !has_tensors && (wf_is_call(op) || wf_region_count(op));
    if (node->kind == WF_NODE_COMPUTE || node->kind == WF_NODE_EMPTY)
        describe(graph, node);
    add_inputs(b, node);
    if (op->form == WF_FORM_OPAQUE)
        pin_all(node, "weft cannot see what it does");
    if (node->kind == WF_NODE_COMPUTE)
        read_row(graph, node);
    else if (wf_node_is(node, WF_NODE_SET_UP))
        read_set_up(b, node);
    else if (wf_node_is(node, WF_NODE_RETURN))
        read_return(graph, node);
    if (node->why_foreign)
        pin_all(node, "weft cannot see what it does");
}

static void add_block_arguments(wf_graph *graph, const weft_op *op, wf_node *node)
{
    WF_EACH_CHILD_BLOCK (block, op)
        WF_EACH (weft_value *, argument, block->arguments) {
            wf_tensor *tensor = add_tensor(graph, *argument, node);
            if (tensor && wf_is_func_argument(*argument)) {
                tensor->is_constant = wf_is_marked_constant(*argument);
                store_as(tensor, wf_given_layout(*argument), graph->device);
            } else {
                pin(tensor, "it is within control flow", NULL);
            }
        }
}

/* Also counts the function's own buffers. */
static size_t count_ops(wf_graph *graph)
{
    size_t count = 0;
    WF_EACH (weft_value *, argument, wf_body(graph->func)->arguments)
        count_buffer(graph, *argument);
    for (const weft_op *op = graph->func; (op = wf_next_in_function(op, graph->func));) {
        const weft_op *parent = wf_parent(op);
        count += parent == graph->func || !wf_descriptor_of(parent)->row;
        for (size_t i = 0; i < op->result_count; i++)
            count_buffer(graph, wf_result(op, i));
    }
    return count;
}

wf_graph *wf_graph_of(wf_arena *arena, weft_op *func, wf_op_table *table, wf_symbols *symbols,
                      const wf_device *device)
{
    wf_graph *graph = WF_NEW(arena, wf_graph);
    *graph =
        (wf_graph){.func = func, .device = device, .arena = arena, .by_value = {.arena = arena}};
    builder b = {graph, table, symbols, {.arena = arena}};
    add_block_arguments(graph, func, NULL);
    graph->nodes.items = WF_NEW_ARRAY(arena, wf_node, count_ops(graph));
    for (weft_op *op = wf_walk_next(func, func); op;) {
        wf_node *node = &graph->nodes.items[graph->nodes.count];
        *node = (wf_node){.op = op, .index = graph->nodes.count++};
        add_node(&b, node);
        if (has_inner_nodes(node))
            add_block_arguments(graph, op, node);
        op = has_inner_nodes(node) ? wf_walk_next(op, func) : wf_walk_past(op, func);
    }
    graph->has_tensors |= graph->tensors.count > 0;
    return graph;
}
