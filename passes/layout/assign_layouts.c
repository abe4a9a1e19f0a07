/* assign-layouts: give each tensor that has no layout one, in L1 where that pays and fits.
 *
 *   %0 = "ttir.exp"(%x) : (tensor<64x64xf32>) -> tensor<64x64xf32>
 *   %0 = "ttir.exp"(%x) : (tensor<64x64xf32, #ttnn_layout>) -> tensor<64x64xf32, #ttnn_layout1>
 *
 * All that is not in L1 gets the DRAM layout that follows from its type alone. So types that were
 * equal stay equal across calls, loops and the text of opaque ops, which need not be understood.
 * The one exception, row-major weights, is made only in a module with no calls on tensors. */
#include "dialect/arith.h"
#include "dialect/func_edit.h"
#include "graph/filters.h"
#include "ir/attr.h"
#include "ir/calls.h"
#include "ir/func.h"
#include "ir/names.h"
#include "ir/type.h"
#include "passes/graph/tensor_pass.h"
#include "plan/plan.h"
#include "target/layout.h"
#include "target/layout_alias.h"

enum {
    POLICY,
    BUDGET,
    FOR_LOWERING
};

static const wf_option options[] = {
    [POLICY] = {"policy", WF_OPTION_STRING, "l1", "where tensors may go", "l1|dram"},
    [BUDGET] = {"budget", WF_OPTION_COUNT, NULL, "use at most so many bytes of each core's L1",
                NULL},
    [FOR_LOWERING] = {"for-lowering", WF_OPTION_BOOL, "false",
                      "count on how lower-to-copies reuses buffers", NULL},
};

typedef struct assigner {
    wf_tensor_pass pass;
    wf_layout_aliases aliases;
    bool allows_l1;
    const wf_plan *plan; /* of the function at hand */
    const wf_device *device;
    wf_map in_l1, in_dram; /* by the id of a term, for that device */
} assigner;

static void use_device(assigner *a, const wf_device *device)
{
    if (!a->device || !wf_device_equal(a->device, device))
        a->in_l1 = a->in_dram = (wf_map){.arena = a->pass.run->arena};
    a->device = device;
}

/* The type as it is where it has an encoding, or can have no layout. */
static const wf_term *with_layout(assigner *a, const wf_term *tensor, wf_space space, bool tiled)
{
    weft_module *module = tensor->module;
    const wf_term *buffer_type = wf_layout_buffer_type(module, space);
    if (wf_tensor_encoding(tensor) || !wf_interleaved_layout(tensor, a->device, buffer_type, tiled))
        return tensor;
    buffer_type = wf_layout_alias(&a->aliases, buffer_type);
    const wf_term *layout =
        wf_layout_alias(&a->aliases, wf_interleaved_layout(tensor, a->device, buffer_type, tiled));
    return wf_shaped_type(module, WF_TENSOR_TYPE, wf_shape(tensor),
                          WF_TERMS(wf_element_type(tensor), layout));
}

static const wf_term *in_l1(assigner *a, const wf_term *tensor)
{
    void **slot = wf_map_slot(&a->in_l1, WF_KEY(tensor->id));
    if (!*slot)
        *slot = (void *)with_layout(a, tensor, WF_SPACE_L1, true);
    return *slot;
}

/* The term with a DRAM layout on each tensor type in it, but for those in a dictionary of
 * attributes. The recursion is bounded by WF_MAX_TERM_DEPTH. */
static const wf_term *in_dram(assigner *a, const wf_term *term)
{
    if (!term || !term->child_count || term->kind == WF_DICTIONARY || term->kind == WF_LOCATION)
        return term;
    void **slot = wf_map_slot(&a->in_dram, WF_KEY(term->id));
    if (*slot)
        return *slot;
    const wf_term *changed = term;
    if (term->kind == WF_TENSOR_TYPE) {
        changed = with_layout(a, term, WF_SPACE_DRAM, true);
    } else {
        size_t count = term->child_count;
        const wf_term **children = WF_NEW_ARRAY(a->in_dram.arena, const wf_term *, count);
        for (size_t i = 0; i < count; i++)
            children[i] = in_dram(a, term->children[i]);
        if (memcmp(children, term->children, count * sizeof(wf_term *)) != 0)
            changed = term->kind == WF_ALIAS ? children[0] : wf_term_with_children(term, children);
    }
    *slot = (void *)changed;
    return changed;
}

static const wf_plan_buffer *primary_of(const assigner *a, const wf_tensor *tensor)
{
    return &a->plan->buffers.items[tensor->set->index];
}

/* The result of which an empty tensor is the destination, or NULL. */
static const wf_tensor *result_for(const wf_graph *graph, const wf_tensor *empty)
{
    const wf_use *use = empty->value->uses;
    size_t from_end = use ? wf_user(use)->operand_count - wf_operand_index(use) : 0;
    return use && from_end <= wf_user(use)->result_count
               ? wf_tensor_of(graph, wf_result(wf_user(use), wf_user(use)->result_count - from_end))
               : NULL;
}

static void retype(assigner *a, const wf_graph *graph, weft_value *value)
{
    const wf_tensor *tensor = graph ? wf_tensor_of(graph, value) : NULL;
    const wf_tensor *owner = tensor && !tensor->set ? result_for(graph, tensor) : tensor;
    bool is_l1 = owner && owner->set && primary_of(a, owner)->in_l1;
    const wf_term *type = is_l1 ? in_l1(a, value->type) : in_dram(a, value->type);
    if (type != value->type)
        wf_value_set_type(value, type);
}

/* `graph` is NULL for a function that is only declared. */
static void retype_op(assigner *a, const wf_graph *graph, weft_op *op)
{
    WF_EACH_CHILD_BLOCK (block, op)
        WF_EACH (weft_value *, argument, block->arguments)
            retype(a, graph, *argument);
    for (size_t i = 0; i < op->result_count; i++)
        retype(a, graph, wf_result(op, i));
    for (size_t i = 0; i < op->operand_count; i++)
        if (wf_operand(op, i)->bound &&
            in_dram(a, wf_operand_type(op, i)) != wf_operand_type(op, i))
            retype(a, NULL, wf_operand(op, i));
    if (op->form == WF_FORM_OPAQUE)
        wf_op_set_syntax(op, in_dram(a, wf_syntax(op)));
    if (wf_code(op) == WF_OP_CONSTANT)
        wf_retype_constant(op);
}

static void retype_tree(assigner *a, const wf_graph *graph, weft_op *top)
{
    for (weft_op *op = top; op;
         op = wf_has_trait(op, WF_IS_ISOLATED) ? wf_walk_past(op, top) : wf_walk_next(op, top))
        if (!wf_has_trait(op, WF_IS_ISOLATED))
            retype_op(a, graph, op);
}

static void retype_signature(assigner *a, const wf_graph *graph, weft_op *func)
{
    const weft_block *declared = wf_region(func, 0)->declared;
    for (size_t i = 0; declared && i < declared->arguments.count; i++)
        retype(a, NULL, declared->arguments.items[i]);
    retype_op(a, graph, func);
    const wf_term *old = wf_func_type(func), *type = in_dram(a, old);
    if (type != old)
        wf_set_function_type(func, type);
}

static const char *why_pinned(wf_arena *arena, const wf_tensor *tensor)
{
    if (!tensor->pinned_by)
        return tensor->pin;
    const weft_op *op = tensor->pinned_by->op;
    return wf_format(arena, "for '%s' on line %u, %s", op->name->full, wf_op_line(op), tensor->pin);
}

static const char *why_placed(const assigner *a, wf_arena *arena, const wf_tensor *tensor)
{
    const wf_plan_buffer *primary = primary_of(a, tensor);
    const wf_tensor *settler =
        tensor->set->settled_by ? tensor->set->settled_by : tensor->set->first;
    if (tensor->pin)
        return why_pinned(arena, tensor);
    if (!tensor->producer || tensor->is_result)
        return tensor->producer ? "it is a result of the function" : "it is an argument";
    if (tensor->is_untiled)
        return "its elements have no tile form, so it is row-major";
    if (settler != tensor)
        return wf_format(arena, "it shares the memory of %s",
                         wf_spell_value(arena, settler->value));
    if (!a->allows_l1)
        return "the policy is 'dram'";
    if (!primary->traffic)
        return "L1 would save no traffic";
    if (primary->in_l1)
        return wf_format(arena, "%s B on each core save %s B of DRAM traffic",
                         wf_grouped(primary->l1_bytes).text, wf_grouped(primary->traffic).text);
    return wf_format(arena, "it needs %s B on each core, and %s B are free while it lives",
                     wf_grouped(primary->l1_bytes).text, wf_grouped(primary->room).text);
}

static void remark_on(wf_arena *arena, const weft_value *value, const char *verdict,
                      const char *why)
{
    weft_module *module = wf_value_block(value)->module;
    wf_report(&module->context->reporter, WEFT_SEVERITY_REMARK, module->source,
              wf_definition_offset(value), "%s %s: %s", wf_spell_value(arena, value), verdict, why);
}

static void explain(const assigner *a, const wf_graph *graph, const wf_tensor *tensor)
{
    if (!tensor->set || tensor->is_placed)
        return;
    const char *verdict = tensor->obstacle               ? "gets no layout"
                          : primary_of(a, tensor)->in_l1 ? "goes in L1"
                                                         : "stays in DRAM";
    remark_on(graph->arena, tensor->value, verdict, why_placed(a, graph->arena, tensor));
}

static bool has_placed_any(const wf_plan *plan)
{
    WF_EACH (const wf_plan_buffer, buffer, plan->buffers)
        if (buffer->in_l1 && !buffer->tensor->set->settled_by)
            return true;
    return false;
}

static void pin_for_type(wf_tensor *tensor, const wf_node *node)
{
    if (!tensor || tensor->pin)
        return;
    tensor->pin = "its type must equal that of another tensor, layout included";
    tensor->pinned_by = node;
}

/* Equal types in DRAM get equal layouts. Upstream's ops take their results' types from their
 * operands in too many ways to list, so all their tensors stay there. */
static void pin_equal_types(const wf_graph *graph)
{
    WF_EACH (const wf_node, node, graph->nodes) {
        wf_operand_set bound =
            node->row->needs_body ? WF_ALL_OPERANDS : node->row->like_result | node->row->twins;
        for (size_t i = 0; i < node->inputs.count; i++)
            if (wf_has_operand(bound, i))
                pin_for_type(node->inputs.items[i].tensor, node);
        for (size_t i = 0;
             (node->row->like_result || node->row->needs_body) && i < node->op->result_count; i++)
            pin_for_type(node->results[i], node);
    }
}

/* The plan frees a tensor after the last kernel that reads it, but such an op still follows. */
static void pin_unused_views(const wf_graph *graph)
{
    WF_EACH (const wf_node, node, graph->nodes) {
        wf_tensor *viewed =
            node->kind == WF_NODE_COMPUTE && node->op->result_count == 1 && !node->users.count
                ? wf_reshaped_tensor(node)
                : NULL;
        if (viewed && !viewed->pin) {
            viewed->pin = "whose result nothing uses";
            viewed->pinned_by = node;
        }
    }
}

static bool assign(void *user, wf_graph *graph)
{
    assigner *a = user;
    const wf_option_value *given = a->pass.run->options;
    pin_equal_types(graph);
    pin_unused_views(graph);
    wf_warn_of_unknown_ops(&a->pass, graph);
    wf_freedom freedom = {.places = a->allows_l1, .reuses = given[FOR_LOWERING].number != 0};
    a->plan = wf_plan_that_packs(wf_planner_of(wf_kernels_of(graph, (wf_fusing){0}), freedom),
                                 wf_tensor_budget(&given[BUDGET], graph));
    for (size_t i = 0; wf_wants_remarks(wf_module_of(graph->func)) && i < graph->tensors.count; i++)
        explain(a, graph, graph->tensors.items[i]);
    use_device(a, graph->device);
    retype_signature(a, graph, graph->func);
    WF_EACH_CHILD_BLOCK (block, graph->func)
        WF_EACH_OP (op, block)
            retype_tree(a, graph, op);
    return !has_placed_any(a->plan) || wf_device_record(&a->pass.devices, graph->func);
}

static bool calls_on_tensors(const weft_module *module)
{
    WF_WALK (op, module->root) {
        if (!wf_is_call(op))
            continue;
        for (size_t i = 0; i < op->operand_count; i++)
            if (wf_may_mention_tensor(wf_operand_type(op, i)))
                return true;
        for (size_t i = 0; i < op->result_count; i++)
            if (wf_may_mention_tensor(wf_result(op, i)->type))
                return true;
    }
    return false;
}

/* Both sides of a call must agree, so calls bring in all functions, whatever the anchors say. */
static bool assign_across_calls(assigner *a)
{
    wf_pass_run *run = a->pass.run;
    wf_op_vec defined = {0};
    WF_WALK (op, run->module->root) {
        if (wf_code(op) != WF_OP_FUNC || !wf_is_plannable(op))
            continue;
        const wf_device *device = wf_device_of(&a->pass.devices, op);
        if (!device)
            return false;
        use_device(a, device);
        if (wf_body(op))
            WF_PUSH(run->arena, defined, op);
        else
            retype_signature(a, NULL, op);
    }
    return wf_each_graph(&a->pass, defined, assign, a);
}

static bool is_read_row_major(assigner *a, const weft_value *value)
{
    WF_EACH_USE (use, value)
        if (!wf_is_read_in_rows(&a->pass.table, use) ||
            wf_op_row_of(&a->pass.table, wf_user(use))->needs_body)
            return false;
    return value->uses && wf_is_tensor(value->type);
}

static bool untile_weights(assigner *a, weft_op *func)
{
    const wf_device *device = wf_device_of(&a->pass.devices, func);
    if (!device || !wf_device_has_tiles(device) || !wf_is_plannable(func))
        return device != NULL;
    use_device(a, device);
    bool changed = false;
    WF_EACH (weft_value *, each, wf_body(func)->arguments) {
        weft_value *argument = *each;
        const wf_term *type = is_read_row_major(a, argument)
                                  ? with_layout(a, wf_resolve(argument->type), WF_SPACE_DRAM, false)
                                  : argument->type;
        if (wf_same(type, argument->type))
            continue;
        wf_value_set_type(argument, type);
        changed = true;
        remark_on(a->pass.run->arena, argument, "stays in DRAM",
                  "it is an argument, and row-major since its kernels read it so");
    }
    if (changed)
        wf_func_retype(func, wf_function_results(wf_func_type(func)));
    return true;
}

static bool assign_layouts(wf_pass_run *run)
{
    assigner a = {.aliases = wf_layout_aliases_of(run->arena, run->module),
                  .allows_l1 = strcmp(run->options[POLICY].text, "l1") == 0};
    if (!wf_tensor_pass_start(&a.pass, run))
        return false;
    if (calls_on_tensors(run->module))
        return assign_across_calls(&a);
    WF_EACH (weft_op *, func, run->functions)
        if (!untile_weights(&a, *func))
            return false;
    return wf_each_graph(&a.pass, run->functions, assign, &a);
}

const wf_pass wf_pass_assign_layouts = {
    .name = "assign-layouts",
    .summary = "Give each tensor without a layout one, in L1 where that pays and fits",
    .options = options,
    .option_count = WF_COUNT_OF(options),
    .run = assign_layouts,
};
