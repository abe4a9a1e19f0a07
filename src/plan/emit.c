/*   %w_l1 = memref.alloc() {weft.address = 0} : memref<64x64xf32, "l1">
 *   "weft.copy"(%w, %w_l1) {cycles = 557, estimated}
 *   %y = memref.alloc() {weft.address = 4096} : memref<64x64xf32, "l1">
 *   "weft.compute"(%x, %w_l1, %y) {kernel = "ttir.matmul", outs = 1, cycles = 4, estimated}
 *   memref.dealloc %w_l1 : memref<64x64xf32, "l1">
 *
 * A slab is allocated when it is first mentioned, and freed after its last step. Ops that have no
 * tensors stay where they are, so a step stands where the latest op so far of any kernel stood. */
#include "plan/emit.h"

#include "dialect/memref.h"
#include "dialect/weft_build.h"
#include "ir/module.h"
#include "ir/names.h"
#include "target/layout.h"

typedef WF_VEC(size_t) slab_vec;

typedef struct emitter {
    const wf_plan *plan;
    const wf_graph *graph;
    wf_bodies *bodies;
    weft_module *module;
    weft_value **buffers; /* by slab */
    weft_value **views;   /* by tensor: the last reshape of a slab to it */
    bool *is_passed_on;   /* by slab: another has taken over its buffer */
    wf_str *body_names;   /* by step; `data` is NULL for none */
    slab_vec *dying;      /* by step */
    weft_op *anchor;      /* new ops go before it */
    const weft_op *origin;
} emitter;

/* ---- Buffers ---- */

static const wf_term *buffer_type(const wf_tensor *tensor, wf_ints shape, wf_space space)
{
    return wf_buffer_type(tensor->type->module, shape, wf_scalar_of(wf_element_type(tensor->type)),
                          space);
}

static wf_ints shape_of(const wf_tensor *tensor, size_t dim, int64_t rows,
                        int64_t storage[WF_MAX_RANK])
{
    wf_ints whole = wf_shape(tensor->type);
    for (size_t i = 0; i < whole.count; i++)
        storage[i] = i == dim ? rows : whole.items[i];
    return (wf_ints){storage, whole.count};
}

/* The weft.layout of a buffer for the tensor, or NULL if it is stored in the usual way. */
static const wf_term *buffer_layout(const emitter *e, const wf_tensor *tensor, wf_ints shape,
                                    wf_space space)
{
    if (!tensor->layout && !(tensor->is_untiled && space == WF_SPACE_L1))
        return NULL;
    if (tensor->layout && space == tensor->space)
        return tensor->layout;
    wf_layout own;
    const wf_term *element =
        wf_layout_read(tensor->layout, &own) ? own.element : wf_element_type(tensor->type);
    return wf_interleaved_layout(
        wf_shaped_type(e->module, WF_TENSOR_TYPE, shape, WF_TERMS(element)), e->graph->device,
        wf_layout_buffer_type(e->module, space), false);
}

static weft_value *allocate(const emitter *e, const wf_slab *slab)
{
    const wf_tensor *tensor = slab->tensor;
    int64_t storage[WF_MAX_RANK];
    wf_ints shape = shape_of(tensor, slab->dim, slab->rows, storage);
    wf_space space = slab->in_l1 ? WF_SPACE_L1 : tensor->set->space;
    if (slab->is_home && !slab->in_l1 && wf_is_global(tensor)) {
        const wf_term *type = buffer_type(tensor, shape, space);
        return wf_build_get_global(wf_before(e->anchor),
                                   wf_global_of_literal(e->bodies, e->graph->func, tensor, type),
                                   type, tensor->producer->op);
    }
    const wf_term *attributes =
        wf_layout_attributes(e->module, buffer_layout(e, tensor, shape, space));
    weft_op *alloc = wf_build_alloc(wf_before(e->anchor), buffer_type(tensor, shape, space),
                                    attributes, e->origin);
    if (slab->in_l1 && e->plan->l1_end != WF_UNKNOWN)
        wf_set_alloc_range(alloc, (wf_l1_range){slab->address, slab->l1_bytes});
    return wf_result(alloc, 0);
}

static weft_value *buffer_of(const emitter *e, size_t index)
{
    const wf_slab *slab = &e->plan->slabs.items[index];
    if (!e->buffers[index]) {
        e->buffers[index] = allocate(e, slab);
        wf_name_after(e->buffers[index], slab->tensor->value, slab->is_home ? "" : "_l1");
    }
    return e->buffers[index];
}

/* Reshapes are made of allocs only, and never of each other. */
static weft_value *storage_of(weft_value *buffer)
{
    bool is_view = wf_is_result_of(buffer, WF_OP_REINTERPRET_CAST);
    return is_view ? wf_operand(wf_value_op(buffer), 0) : buffer;
}

/* The slab in the shape of a tensor of its set. */
static weft_value *reshaped(const emitter *e, size_t index, const wf_tensor *tensor)
{
    const wf_slab *slab = &e->plan->slabs.items[index];
    weft_value *buffer = buffer_of(e, index), **view = &e->views[tensor->index];
    wf_ints shape = wf_shape(tensor->type);
    if (slab->dim != WF_NO_DIM || wf_ints_equal(shape, wf_shape(buffer->type)))
        return buffer;
    if (*view && storage_of(*view) == storage_of(buffer))
        return *view;
    int64_t strides[WF_MAX_RANK];
    wf_row_major_strides(shape, strides);
    const wf_term *type = buffer_type(tensor, shape, wf_space_of(buffer->type));
    *view = wf_result(wf_build_reinterpret_cast(wf_before(e->anchor), storage_of(buffer), type, 0,
                                                strides, e->origin),
                      0);
    wf_name_after(*view, tensor->value, slab->is_home ? "" : "_l1");
    return *view;
}

static weft_value *view_of(const emitter *e, const wf_tensor *tensor, size_t dim, wf_span span)
{
    const wf_slab *slab = &e->plan->slabs.items[span.slab];
    weft_value *buffer = reshaped(e, span.slab, tensor);
    wf_ints whole = wf_shape(buffer->type);
    if (dim == WF_NO_DIM || wf_length(span.part) == whole.items[dim])
        return buffer;
    int64_t first =
        slab->dim == WF_NO_DIM ? span.part.begin : (span.part.begin - slab->origin) % slab->rows;
    int64_t storage[WF_MAX_RANK], strides[WF_MAX_RANK];
    wf_ints shape = shape_of(tensor, dim, wf_length(span.part), storage);
    wf_mixed offsets[WF_MAX_RANK], sizes[WF_MAX_RANK], steps[WF_MAX_RANK];
    for (size_t i = 0; i < shape.count; i++) {
        offsets[i] = (wf_mixed){i == dim ? first : 0, NULL};
        sizes[i] = (wf_mixed){shape.items[i], NULL};
        steps[i] = (wf_mixed){1, NULL};
    }
    wf_row_major_strides(whole, strides);
    const wf_term *type = wf_shaped_type(
        e->module, WF_MEMREF_TYPE, shape,
        WF_TERMS(wf_element_type(buffer->type),
                 wf_strided_attr(e->module, (wf_ints){strides, shape.count}, first * strides[dim]),
                 wf_memref_space(buffer->type)));
    weft_value *view =
        wf_build_subview(wf_before(e->anchor), buffer, offsets, sizes, steps, type, e->origin);
    wf_name_after(view, tensor->value, "_part");
    return view;
}

static void free_after(const emitter *e, size_t step)
{
    WF_EACH (const size_t, index, e->dying[step])
        if (e->buffers[*index] && !e->is_passed_on[*index])
            wf_build_dealloc(wf_before(e->anchor), storage_of(e->buffers[*index]), e->origin);
}

/* ---- Copies and computes ---- */

static void emit_move(const emitter *e, const wf_move *move)
{
    weft_value *from = view_of(e, move->tensor, move->dim, (wf_span){move->from, move->part});
    weft_value *to = view_of(e, move->tensor, move->dim, (wf_span){move->to, move->part});
    wf_build_estimated_copy(wf_before(e->anchor), from, to, wf_move_cycles(e->plan, move),
                            e->origin);
}

static weft_value *result_view(const emitter *e, const wf_step *step, const wf_operand_part *result)
{
    size_t slab = result->spans[0].slab, donor = e->plan->slabs.items[slab].overwrites;
    if (donor != WF_NONE) {
        e->buffers[slab] =
            reshaped(e, donor, step->operands[wf_donor_of(e->plan->planner, step->kernel)].tensor);
        e->is_passed_on[donor] = true;
    }
    return view_of(e, result->tensor, result->dim, result->spans[0]);
}

static void emit_compute(const emitter *e, const wf_step *step)
{
    wf_arena *arena = e->plan->arena;
    wf_str body = e->body_names[step - e->plan->steps.items];
    size_t inputs = step->kernel->inputs.count;
    wf_value_vec operands = {0};
    for (size_t i = 0; i < inputs; i++) {
        const wf_operand_part *operand =
            &step->operands[step->operands[i].repeats ? wf_first_alike(step, i) : i];
        if (!operand->tensor)
            WF_PUSH(arena, operands, operand->input->value);
        for (size_t span = 0;
             span < operand->span_count && !(body.data && step->operands[i].repeats); span++)
            WF_PUSH(arena, operands,
                    view_of(e, operand->tensor, operand->dim, operand->spans[span]));
    }
    size_t in_count = operands.count;
    for (size_t i = 0; i < step->operand_count; i++) {
        const wf_operand_part *operand = &step->operands[i];
        if (i >= inputs || operand->input->in_place)
            WF_PUSH(arena, operands,
                    i < inputs ? view_of(e, operand->tensor, operand->dim, operand->spans[0])
                               : result_view(e, step, operand));
    }
    wf_step_cost cost = wf_cost_of_step(e->plan, step);
    wf_compute_parts parts = {step->kernel->main->op,
                              body,
                              WF_VALUES_OF(operands),
                              operands.count - in_count,
                              cost.cycles,
                              cost.stream_cycles,
                              cost.streams_in_part ? cost.stream_bytes : 0,
                              step->scratch,
                              step->cut || step->kernel->main->work.given_cycles == WF_UNKNOWN};
    wf_build_compute(arena, wf_before(e->anchor), &parts);
}

static void emit_steps(emitter *e)
{
    const wf_plan *plan = e->plan;
    size_t latest = 0, next = 0;
    for (size_t i = 0; i <= plan->steps.count; i++) {
        const wf_step *step = i < plan->steps.count ? &plan->steps.items[i] : NULL;
        const wf_node *node = step ? step->kernel->root : &WF_LAST(e->graph->nodes);
        latest = node->index > latest ? node->index : latest;
        e->anchor = e->graph->nodes.items[latest].op;
        e->origin = step ? step->kernel->main->op : node->op;
        for (; next < plan->moves.count && plan->moves.items[next].before == i; next++)
            emit_move(e, &plan->moves.items[next]);
        if (step && step->kernel->is_copy) {
            wf_move copy = wf_move_of_copy(step);
            emit_move(e, &copy);
        } else if (step) {
            emit_compute(e, step);
        }
        free_after(e, i);
    }
}

/* ---- The function around them ---- */

static void emit_arguments(const emitter *e)
{
    weft_op *func = e->graph->func;
    wf_term_vec layouts = {0};
    WF_EACH (weft_value *, argument, wf_body(func)->arguments) {
        const wf_tensor *tensor = wf_tensor_of(e->graph, *argument);
        WF_PUSH(e->plan->arena, layouts,
                tensor ? buffer_layout(e, tensor, wf_shape(tensor->type), tensor->space) : NULL);
        if (!tensor)
            continue;
        wf_value_set_type(*argument, buffer_type(tensor, wf_shape(tensor->type), tensor->space));
        e->buffers[tensor->set->index] = *argument;
    }
    wf_set_argument_layouts(e->plan->arena, func, WF_TERMS_OF(layouts));
}

static void emit_set_up(const emitter *e, const wf_node *node)
{
    wf_arena *arena = e->plan->arena;
    wf_value_vec operands = {0};
    wf_term_vec types = {0};
    WF_EACH (const wf_input, input, node->inputs)
        WF_PUSH(arena, operands,
                input->tensor ? e->buffers[input->tensor->set->index] : input->value);
    for (size_t i = 0; i < node->op->result_count; i++)
        WF_PUSH(arena, types,
                buffer_type(node->results[i], wf_shape(node->results[i]->type),
                            node->results[i]->space));
    weft_op *call =
        wf_build_like(wf_before(e->anchor), node->op, WF_VALUES_OF(operands), WF_TERMS_OF(types));
    for (size_t i = 0; i < call->result_count; i++) {
        e->buffers[node->results[i]->set->index] = wf_result(call, i);
        wf_name_after(wf_result(call, i), node->results[i]->value, "");
    }
}

static void emit_return(const emitter *e)
{
    const wf_node *node = &WF_LAST(e->graph->nodes);
    wf_term_vec types = {0};
    for (size_t i = 0; i < node->inputs.count; i++) {
        const wf_tensor *tensor = node->inputs.items[i].tensor;
        if (tensor)
            wf_use_set(wf_use_at(node->op, i), reshaped(e, tensor->set->index, tensor));
        WF_PUSH(e->plan->arena, types, wf_operand_type(node->op, i));
    }
    wf_func_retype(e->graph->func, WF_TERMS_OF(types));
}

/* A scalar goes if only the bodies of kernels, which have their own copy, used it. */
static void erase_old_ops(const wf_graph *graph)
{
    for (size_t i = graph->nodes.count; i-- > 0;) {
        const wf_node *node = &graph->nodes.items[i];
        bool stays = node->kind == WF_NODE_OTHER || node->kind == WF_NODE_RETURN;
        bool had_use = node->users.count;
        WF_EACH (const wf_input, input, node->inputs)
            had_use |= input->tensor != NULL;
        for (size_t j = 0; node->kind == WF_NODE_SCALAR && j < node->op->result_count; j++)
            stays |= wf_result(node->op, j)->uses || !had_use;
        if (!stays)
            wf_op_erase(node->op);
    }
}

static bool check_costs(const wf_plan *plan)
{
    WF_EACH (const wf_step, step, plan->steps) {
        wf_step_cost cost = wf_cost_of_step(plan, step);
        wf_move copy = step->kernel->is_copy ? wf_move_of_copy(step) : (wf_move){0};
        const weft_op *op = step->kernel->main->op;
        if (cost.cycles == WF_UNKNOWN || cost.stream_cycles == WF_UNKNOWN ||
            step->scratch == WF_TOO_MANY_BYTES ||
            (copy.tensor && wf_move_cycles(plan, &copy) == WF_UNKNOWN))
            return wf_op_error(op, "cannot lower '%s': its cost does not fit in 64 bits",
                               op->name->full);
    }
    return true;
}

bool wf_emit_plan(const wf_plan *plan, wf_bodies *bodies)
{
    const wf_graph *graph = plan->planner->kernels->graph;
    wf_arena *arena = plan->arena;
    if (!check_costs(plan) || !wf_check_plan(plan))
        return false;
    emitter e = {plan,
                 graph,
                 bodies,
                 wf_module_of(graph->func),
                 WF_NEW_ARRAY(arena, weft_value *, plan->slabs.count),
                 WF_NEW_ARRAY(arena, weft_value *, graph->tensors.count),
                 WF_NEW_ARRAY(arena, bool, plan->slabs.count),
                 WF_NEW_ARRAY(arena, wf_str, plan->steps.count),
                 WF_NEW_ARRAY(arena, slab_vec, plan->steps.count + 1),
                 graph->nodes.items[0].op,
                 graph->func};
    for (size_t i = 0; i < plan->slabs.count; i++) {
        const wf_slab *slab = &plan->slabs.items[i];
        if (!slab->is_home || !(slab->tensor->set->is_given || slab->tensor->set->is_result))
            WF_PUSH(arena, e.dying[slab->last], i);
    }
    /* Bodies are made from the old ops, so they come before the arguments change their types. */
    for (size_t i = 0; i < plan->steps.count; i++)
        if (wf_needs_body(&plan->steps.items[i]))
            e.body_names[i] = wf_body_of_step(bodies, plan, &plan->steps.items[i]);
    emit_arguments(&e);
    WF_EACH (const wf_node, node, graph->nodes)
        if (node->kind == WF_NODE_SET_UP)
            emit_set_up(&e, node);
    emit_steps(&e);
    emit_return(&e);
    erase_old_ops(graph);
    return true;
}
