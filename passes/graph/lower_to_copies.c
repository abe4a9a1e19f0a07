/* lower-to-copies: turn a graph of tensors into buffers, copies and computes.
 *
 *   %y = "ttir.matmul"(%x, %w)        with %x and %y in L1, and %w in DRAM
 *
 *   %w_l1 = memref.alloc() : memref<64x64xf32, "l1">
 *   "weft.copy"(%w, %w_l1) {cycles = 557, estimated}
 *   %y = memref.alloc() : memref<64x64xf32, "l1">
 *   "weft.compute"(%x, %w_l1, %y) {kernel = "ttir.matmul", outs = 1, cycles = 4, estimated}
 *   memref.dealloc %w_l1 : memref<64x64xf32, "l1">
 *
 * The graph says which tensors share a buffer, and the staging which operands pass through L1 and
 * which are overwritten by a result.
 * A function is checked whole before any of it changes. */
#include "ir/attr.h"
#include "ir/func.h"
#include "ir/names.h"
#include "ir/type.h"
#include "passes/graph/lower_checks.h"
#include "passes/graph/tensor_pass.h"
#include "plan/placement.h"
#include "plan/staging.h"
#include "target/cost.h"
#include "target/layout.h"
#include "target/layout_alias.h"

static const wf_option options[] = {
    {"budget", WF_OPTION_COUNT, NULL,
     "stage operands only within so many bytes of each core's L1; 0 streams all", NULL},
};

typedef struct lowering {
    weft_module *module;
    const wf_tensor_graph *graph;
    wf_staging staging;
    weft_value **buffers; /* by tensor */
    weft_value **staged;  /* by stage */
    wf_value_vec *dying;  /* by the node after which they are freed */
    weft_op *op;          /* the one being replaced; new ops go before it */
} lowering;

static const wf_term *buffer_type(const wf_tensor *tensor, wf_space space)
{
    return wf_buffer_type(tensor->type->module, wf_shape(tensor->type),
                          wf_scalar_of(wf_element_type(tensor->type)), space);
}

/* The weft.layout of a buffer for the tensor, or NULL if it is stored in the usual way. */
static const wf_term *buffer_layout(const lowering *l, const wf_tensor *tensor, wf_space space)
{
    const wf_term *type = tensor->type;
    wf_layout own;
    bool has_rows_in_l1 = tensor->is_untiled && space == WF_SPACE_L1;
    if (!has_rows_in_l1 && !wf_has_special_layout(type, l->graph->device))
        return NULL;
    if (wf_layout_read(wf_tensor_encoding(type), &own)) {
        if (space == tensor->space)
            return wf_tensor_encoding(type);
        type = wf_shaped_type(l->module, WF_TENSOR_TYPE, wf_shape(type), WF_TERMS(own.element));
    }
    return wf_interleaved_layout(type, l->graph->device, wf_layout_buffer_type(l->module, space),
                                 false);
}

static weft_value *allocate(const lowering *l, const wf_tensor *tensor, wf_space space,
                            const char *suffix)
{
    const wf_term *layout = buffer_layout(l, tensor, space);
    const wf_term *attributes = wf_dictionary_with(l->module, NULL, "weft.layout", layout);
    weft_op *alloc =
        wf_build_alloc(wf_before(l->op), buffer_type(tensor, space), attributes, l->op);
    wf_name_after(&alloc->results[0], tensor->value, suffix);
    return &alloc->results[0];
}

static weft_value *allocate_home(const lowering *l, const wf_tensor *tensor)
{
    weft_value *buffer = allocate(l, tensor, tensor->home->space, "");
    WF_PUSH(l->graph->arena, l->dying[tensor->home->last], buffer);
    return l->buffers[tensor->index] = buffer;
}

static weft_value *allocate_stage(const lowering *l, const wf_stage *stage)
{
    weft_value *buffer = allocate(l, stage->tensor, WF_SPACE_L1, "_l1");
    WF_PUSH(l->graph->arena, l->dying[stage->last], buffer);
    return l->staged[stage->index] = buffer;
}

/* Views are made of allocs only, and never of each other. */
static weft_value *storage_of(weft_value *buffer)
{
    bool is_view = buffer->op && wf_code(buffer->op) == WF_OP_REINTERPRET_CAST;
    return is_view ? wf_operand(buffer->op, 0) : buffer;
}

/* The buffer in the tensor's shape. */
static weft_value *reshaped(const lowering *l, weft_value *buffer, const wf_tensor *tensor,
                            const char *suffix)
{
    wf_ints shape = wf_shape(tensor->type);
    if (wf_ints_equal(shape, wf_shape(buffer->type)))
        return buffer;
    int64_t strides[WF_MAX_RANK];
    wf_row_major_strides(shape, strides);
    const wf_term *type = buffer_type(tensor, wf_space_of(buffer->type));
    weft_op *view =
        wf_build_reinterpret_cast(wf_before(l->op), storage_of(buffer), type, 0, strides, l->op);
    wf_name_after(&view->results[0], tensor->value, suffix);
    return &view->results[0];
}

static const wf_term *count_entry(const lowering *l, const char *key, int64_t count)
{
    return wf_entry(l->module, key, wf_int_attr(l->module, count));
}

static void copy(const lowering *l, const wf_tensor *tensor, weft_value *from, weft_value *to)
{
    const wf_term *attributes = wf_dictionary(
        l->module, WF_TERMS(count_entry(l, "cycles", wf_tensor_copy_cycles(l->graph, tensor)),
                            wf_entry(l->module, "estimated", NULL)));
    wf_op_create(wf_before(l->op), &(wf_op_parts){.code = WF_OP_COPY,
                                                  .operands = WF_VALUES(from, to),
                                                  .attributes = attributes,
                                                  .origin = l->op});
}

/* The op's properties and then its attributes; NULL if it has neither. */
static const wf_term *params_of(const lowering *l)
{
    const weft_op *op = l->op;
    wf_term_vec entries = {0};
    wf_map keys = {.arena = l->graph->arena};
    if (op->properties && !wf_as(op->properties, WF_DICTIONARY))
        WF_PUSH(keys.arena, entries, wf_entry(l->module, "properties", op->properties));
    const wf_terms lists[] = {wf_entries(op->properties), wf_entries(op->attributes)};
    for (size_t list = 0; list < WF_COUNT_OF(lists); list++)
        WF_EACH (const wf_term *const, entry, lists[list])
            WF_PUSH(keys.arena, entries, *entry);
    if (!op->properties || !op->attributes)
        return entries.count ? wf_dictionary(l->module, WF_TERMS_OF(entries)) : NULL;
    size_t kept = 0;
    WF_EACH (const wf_term *, entry, entries) {
        void **seen = wf_map_slot(&keys, wf_entry_key(*entry));
        if (!*seen)
            entries.items[kept++] = *entry;
        *seen = &keys;
    }
    return kept ? wf_dictionary(l->module, (wf_terms){entries.items, kept}) : NULL;
}

static const wf_term *compute_attributes(const lowering *l, const wf_node *node,
                                         const wf_routes *routes, size_t outs)
{
    weft_module *module = l->module;
    const wf_term *entries[7], *params = params_of(l);
    size_t count = 0;
    wf_str name =
        wf_unquote(module, wf_str_of(wf_format(l->graph->arena, "\"%s\"", l->op->name->full)));
    entries[count++] = wf_entry(module, "kernel", wf_string_attr(module, name));
    entries[count++] = count_entry(l, "outs", (int64_t)outs);
    entries[count++] = count_entry(l, "cycles", node->cost.cycles);
    if (routes->streamed_bytes)
        entries[count++] = count_entry(l, "stream_cycles",
                                       wf_stream_cycles(l->graph->device, routes->streamed_bytes));
    entries[count++] = wf_entry(module, "estimated", NULL);
    if (node->cost.scratch)
        entries[count++] = count_entry(l, "scratch", node->cost.scratch);
    if (params)
        entries[count++] = wf_entry(module, "params", params);
    return wf_dictionary(module, (wf_terms){entries, count});
}

/* The buffer in which an input becomes a result: its own if it is not needed again. */
static weft_value *buffer_to_update(const lowering *l, const wf_input *input)
{
    weft_value *buffer = l->buffers[input->tensor->index];
    if (input->successor->home == input->tensor->home)
        return l->buffers[input->successor->index] = buffer;
    wf_op_remark(l->op, "%s is copied before its update, since %s",
                 wf_spell_value(l->graph->arena, input->tensor->value),
                 input->successor->home->space == input->tensor->home->space
                     ? "its old value is still needed"
                     : "the result is in another memory");
    copy(l, input->tensor, buffer, allocate_home(l, input->successor));
    return l->buffers[input->successor->index];
}

static weft_value *input_buffer(const lowering *l, const wf_input *input, const wf_stage *stage)
{
    if (input->successor)
        return buffer_to_update(l, input);
    weft_value *buffer = l->buffers[input->tensor->index];
    if (!stage)
        return buffer;
    if (!l->staged[stage->index])
        copy(l, input->tensor, buffer, allocate_stage(l, stage));
    return reshaped(l, l->staged[stage->index], input->tensor, "_l1");
}

static void explain_route(const lowering *l, const wf_route *route, const char *if_staged)
{
    if (!route->tensor || !wf_wants_remarks(l->module))
        return;
    const char *name = wf_spell_value(l->graph->arena, route->tensor->value);
    if (route->stage)
        wf_op_remark(l->op, "%s is %s", name, if_staged);
    else
        wf_op_remark(l->op, "%s is streamed: %s", name, route->why);
}

/* Gives the result the buffer of its donor, which then lives on. NULL unless both are in L1. */
static weft_value *inherit(const lowering *l, const wf_node *node, const wf_routes *routes,
                           weft_value *buffer)
{
    const wf_tensor *result = node->results[0];
    const wf_stage *stage = routes->results[0].stage;
    if (wf_space_of(buffer->type) != WF_SPACE_L1 || (!stage && result->home->space != WF_SPACE_L1))
        return NULL;
    wf_op_remark(l->op, "%s overwrites %s in L1", wf_spell_value(l->graph->arena, result->value),
                 wf_spell_value(l->graph->arena, routes->donor->tensor->value));
    wf_value_vec *dying = &l->dying[result->begin];
    size_t kept = 0;
    WF_EACH (weft_value *, other, *dying)
        if (*other != storage_of(buffer))
            dying->items[kept++] = *other;
    dying->count = kept;
    WF_PUSH(l->graph->arena, l->dying[stage ? stage->last : result->home->last],
            storage_of(buffer));
    return *(stage ? &l->staged[stage->index] : &l->buffers[result->index]) = buffer;
}

static weft_value *result_buffer(const lowering *l, const wf_node *node, const wf_routes *routes,
                                 weft_value *donated, size_t index)
{
    const wf_tensor *result = node->results[index];
    const wf_stage *stage = routes->results[index].stage;
    if (result->home->space != result->space && result->is_untiled)
        wf_op_remark(l->op, "%s is staged for as long as it lives, and so never stored",
                     wf_spell_value(l->graph->arena, result->value));
    weft_value *buffer = donated ? inherit(l, node, routes, donated) : NULL;
    return buffer ? buffer : stage ? allocate_stage(l, stage) : allocate_home(l, result);
}

static void lower_compute(const lowering *l, const wf_node *node, const wf_routes *routes)
{
    wf_arena *arena = l->graph->arena;
    wf_value_vec operands = {0};
    weft_value *donated = NULL;
    if (node->why)
        wf_op_remark(l->op, "'%s' is no view: %s", l->op->name->full, node->why);
    for (size_t i = 0; i < node->inputs.count; i++) {
        const wf_input *input = &node->inputs.items[i];
        const wf_stage *stage = routes->inputs[i].stage;
        explain_route(l, &routes->inputs[i],
                      stage && l->staged[stage->index] ? "still in L1" : "loaded into L1");
        weft_value *operand = input->tensor ? input_buffer(l, input, stage) : wf_operand(l->op, i);
        WF_PUSH(arena, operands, operand);
        if (input == routes->donor)
            donated = operand;
    }
    for (size_t i = 0; i < node->inputs.count; i++)
        if (node->inputs.items[i].in_place)
            WF_PUSH(arena, operands, l->buffers[wf_input_tensor(&node->inputs.items[i])->index]);
    for (size_t i = 0; i < l->op->result_count; i++) {
        explain_route(l, &routes->results[i], "made in L1 and then stored");
        if (l->buffers[node->results[i]->index])
            continue;
        weft_value *buffer = result_buffer(l, node, routes, donated, i);
        WF_PUSH(arena, operands, buffer);
    }
    const wf_term *attributes =
        compute_attributes(l, node, routes, operands.count - node->inputs.count);
    wf_op_create(wf_before(l->op), &(wf_op_parts){.code = WF_OP_COMPUTE,
                                                  .operands = WF_VALUES_OF(operands),
                                                  .attributes = attributes,
                                                  .origin = l->op});
    for (size_t i = 0; i < l->op->result_count; i++) {
        const wf_stage *stage = routes->results[i].stage;
        if (stage)
            copy(l, stage->tensor, l->staged[stage->index], allocate_home(l, stage->tensor));
    }
}

static void lower_node(lowering *l, size_t time)
{
    const wf_node *node = &l->graph->nodes.items[time];
    l->op = node->op;
    if (node->kind == WF_NODE_COMPUTE) {
        lower_compute(l, node, &l->staging.routes[time]);
    } else if (node->kind == WF_NODE_VIEW) {
        const wf_tensor *view = node->results[0];
        l->buffers[view->index] = reshaped(l, l->buffers[view->home->first->index], view, "");
    } else if (node->kind == WF_NODE_EMPTY && node->results[0]->home) {
        allocate_home(l, node->results[0]);
    } else if (node->kind == WF_NODE_RETURN) {
        for (size_t i = 0; i < node->inputs.count; i++)
            if (node->inputs.items[i].tensor)
                wf_use_set(&l->op->operands[i], l->buffers[node->inputs.items[i].tensor->index]);
        return;
    }
    WF_EACH (weft_value *, buffer, l->dying[time])
        wf_build_dealloc(wf_before(l->op), *buffer, l->op);
}

static void lower_arguments(const lowering *l)
{
    weft_op *func = l->graph->func;
    size_t count = wf_body(func)->arguments.count;
    const wf_term **attributes = WF_NEW_ARRAY(l->graph->arena, const wf_term *, count);
    for (size_t i = 0; i < count; i++) {
        weft_value *argument = wf_body(func)->arguments.items[i];
        const wf_tensor *tensor = wf_tensor_of(l->graph, argument);
        attributes[i] = wf_func_attrs(func, "arg_attrs", i);
        if (!tensor)
            continue;
        const wf_term *layout = buffer_layout(l, tensor, tensor->space);
        if (layout)
            attributes[i] = wf_dictionary_with(l->module, attributes[i], "weft.layout", layout);
        wf_value_set_type(argument, buffer_type(tensor, tensor->space));
        l->buffers[tensor->index] = argument;
    }
    wf_func_set_attrs(func, "arg_attrs", (wf_terms){attributes, count});
}

static void finish_function(const lowering *l)
{
    const wf_tensor_graph *graph = l->graph;
    wf_terms results = wf_function_results(wf_func_type(graph->func));
    wf_term_vec returned = {0};
    WF_EACH (const wf_node, node, graph->nodes) {
        if (node->kind != WF_NODE_OTHER && node->kind != WF_NODE_RETURN)
            wf_op_erase(node->op);
        for (size_t i = 0; node->kind == WF_NODE_RETURN && i < node->inputs.count; i++)
            WF_PUSH(graph->arena, returned, wf_operand_type(node->op, i));
    }
    wf_func_retype(graph->func, returned.count ? WF_TERMS_OF(returned) : results);
}

static bool lower_function(void *user, wf_tensor_graph *graph)
{
    wf_tensor_pass *pass = user;
    if (!graph->has_tensors)
        return true;
    if (!wf_check_lowerable(graph))
        return false;
    int64_t budget = wf_tensor_budget(pass->run->options, graph->device);
    wf_allow_reuse(graph);
    wf_keep_untiled_homes(graph, budget);
    wf_staging staging = wf_staging_of(graph, budget);
    if (!wf_check_lowered_costs(graph, staging))
        return false;
    lowering l = {.module = graph->func->module,
                  .graph = graph,
                  .staging = staging,
                  .buffers = WF_NEW_ARRAY(graph->arena, weft_value *, graph->tensors.count),
                  .staged = WF_NEW_ARRAY(graph->arena, weft_value *, staging.stage_count),
                  .dying = WF_NEW_ARRAY(graph->arena, wf_value_vec, graph->nodes.count)};
    lower_arguments(&l);
    for (size_t time = 0; time < graph->nodes.count; time++) {
        const wf_node *node = &graph->nodes.items[time];
        wf_remark_unknown_op(pass, node,
                             node->op->result_count
                                 ? "it is costed as one pass over its largest tensor"
                                 : "it is taken to update all its operands in place");
        lower_node(&l, time);
    }
    finish_function(&l);
    return wf_device_record(&pass->devices, graph->func);
}

static bool lower_to_copies(wf_pass_run *run)
{
    wf_tensor_pass pass;
    if (!wf_tensor_pass_start(&pass, run) ||
        !wf_each_tensor_graph(&pass, run->functions, lower_function, &pass))
        return false;
    wf_drop_spent_aliases(run->module);
    return true;
}

const wf_pass wf_pass_lower_to_copies = {
    .name = "lower-to-copies",
    .summary = "Turn a graph of tensors into buffers, copies and computes",
    .options = options,
    .option_count = WF_COUNT_OF(options),
    .run = lower_to_copies,
};
