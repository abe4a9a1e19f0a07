/*   %w_l1 = memref.alloc() {weft.address = 0} : memref<64x64xf32, "l1">
 *   "weft.copy"(%w, %w_l1) {cycles = 557, estimated}
 *   %y = memref.alloc() {weft.address = 4096} : memref<64x64xf32, "l1">
 *   "weft.compute"(%x, %w_l1, %y) {kernel = "ttir.matmul", outs = 1, cycles = 4, estimated}
 *   memref.dealloc %w_l1 : memref<64x64xf32, "l1">
 *
 * A buffer is allocated when it is first mentioned, and freed after its last step. Ops that have no
 * tensors stay where they are, so a step stands where the latest op so far of any kernel stood. */
#include "plan/emit.h"

#include "dialect/memref/memref.h"
#include "dialect/weft/build.h"
#include "ir/attr.h"
#include "ir/module.h"
#include "ir/names.h"
#include "plan/memrefs.h"
#include "plan/tile/emit.h"
#include "plan/tile/tiling.h"

typedef WF_VEC(size_t) buffer_vec;

typedef struct emitter {
    const wf_plan *plan;
    const wf_graph *graph;
    wf_bodies *bodies;
    weft_value **memrefs; /* by buffer */
    weft_value **views;   /* by tensor: the last reshape of a buffer to it */
    bool *is_passed_on;   /* by buffer: another has taken over its buffer */
    buffer_vec *dying;    /* by step */
    weft_op *anchor;      /* new ops go before it */
    const weft_op *origin;
} emitter;

/* ---- Buffers ---- */

static weft_value *allocate(const emitter *e, const wf_plan_buffer *buffer)
{
    const wf_tensor *tensor = buffer->tensor;
    wf_space space = buffer->in_l1 ? WF_SPACE_L1 : tensor->set->space;
    if (buffer->is_primary && !buffer->in_l1 && wf_is_global(tensor)) {
        const wf_term *type = wf_memref_type_for(tensor, wf_shape(tensor->type), space);
        return wf_build_get_global(wf_before(e->anchor),
                                   wf_global_of_literal(e->bodies, e->graph->func, tensor, type),
                                   type, tensor->producer->op);
    }
    bool has_address = buffer->in_l1 && e->plan->l1_end != WF_UNKNOWN;
    return wf_build_buffer((wf_builder){wf_before(e->anchor), e->origin}, e->graph->device, tensor,
                           buffer->part, space,
                           has_address ? &(wf_l1_range){buffer->address, buffer->l1_bytes} : NULL);
}

static weft_value *memref_of(const emitter *e, size_t index)
{
    const wf_plan_buffer *buffer = &e->plan->buffers.items[index];
    if (!e->memrefs[index]) {
        e->memrefs[index] = allocate(e, buffer);
        wf_name_after(e->memrefs[index], buffer->tensor->value, buffer->is_primary ? "" : "_l1");
    }
    return e->memrefs[index];
}

/* Reshapes are made of allocs only, and never of each other. */
static weft_value *storage_of(weft_value *buffer)
{
    bool is_view = wf_is_result_of(buffer, WF_OP_REINTERPRET_CAST);
    return is_view ? wf_operand(wf_value_op(buffer), 0) : buffer;
}

static weft_value *reshaped(const emitter *e, size_t index, const wf_tensor *tensor)
{
    const wf_plan_buffer *buffer = &e->plan->buffers.items[index];
    bool is_nested = buffer->is_primary && buffer->outer != WF_NONE;
    weft_value *memref = memref_of(e, is_nested ? buffer->outer : index),
               **view = &e->views[tensor->index];
    wf_ints shape = wf_shape(tensor->type);
    if (buffer->part || (!is_nested && wf_ints_equal(shape, wf_shape(memref->type))))
        return memref;
    if (*view && storage_of(*view) == storage_of(memref))
        return *view;
    int64_t strides[WF_MAX_RANK];
    wf_row_major_strides(shape, strides);
    const wf_term *type = wf_memref_type_for(tensor, shape, wf_space_of(memref->type));
    int64_t offset = is_nested ? tensor->set->offset : 0;
    if (offset)
        type = wf_shaped_type(
            type->module, WF_MEMREF_TYPE, shape,
            WF_TERMS(wf_element_type(type),
                     wf_strided_attr(type->module, (wf_ints){strides, shape.count}, offset),
                     wf_memref_space(type)));
    *view = wf_result(wf_build_reinterpret_cast(wf_before(e->anchor), storage_of(memref), type,
                                                offset, strides, e->origin),
                      0);
    wf_name_after(*view, tensor->value, buffer->is_primary ? "" : "_l1");
    return *view;
}

static weft_value *view_of(const emitter *e, const wf_tensor *tensor, wf_span span)
{
    const wf_plan_buffer *buffer = &e->plan->buffers.items[span.buffer];
    weft_value *memref = reshaped(e, span.buffer, tensor);
    int64_t sizes[WF_MOST_DIMS];
    wf_ints shape = wf_part_shape(tensor, span.part, sizes);
    if (wf_ints_equal(shape, wf_shape(memref->type)))
        return memref;
    wf_mixed offsets[WF_MOST_DIMS];
    for (size_t dim = 0; dim < shape.count; dim++) {
        wf_interval held = wf_part_along(tensor, buffer->part, dim);
        offsets[dim] = (wf_mixed){
            (wf_part_along(tensor, span.part, dim).begin - held.begin) % wf_length(held), NULL};
    }
    weft_value *view = wf_build_box_view(wf_before(e->anchor), memref, offsets, shape, e->origin);
    wf_name_after(view, tensor->value, "_part");
    return view;
}

static void free_after(const emitter *e, size_t step)
{
    WF_EACH (const size_t, index, e->dying[step])
        if (e->memrefs[*index] && !e->is_passed_on[*index])
            wf_build_dealloc(wf_before(e->anchor), storage_of(e->memrefs[*index]), e->origin);
}

/* ---- Copies and computes ---- */

static void emit_copy(const emitter *e, const wf_plan_copy *copy)
{
    weft_value *from = view_of(e, copy->tensor, (wf_span){copy->from, copy->part});
    weft_value *to = view_of(e, copy->tensor, (wf_span){copy->to, copy->part});
    wf_build_estimated_copy(wf_before(e->anchor), from, to, wf_plan_copy_cycles(e->plan, copy),
                            e->origin);
}

static weft_value *result_view(const emitter *e, const wf_operand_part *result)
{
    size_t buffer = result->spans[0].buffer,
           overwritten = e->plan->buffers.items[buffer].overwrites;
    if (overwritten != WF_NONE && !e->memrefs[buffer]) {
        e->memrefs[buffer] = reshaped(e, overwritten, result->tensor);
        e->is_passed_on[overwritten] = true;
    }
    return view_of(e, result->tensor, result->spans[0]);
}

static void emit_compute(const emitter *e, const wf_step *step)
{
    wf_arena *arena = e->plan->arena;
    wf_str body = wf_needs_body(step) ? wf_body_of_step(e->bodies, e->plan, step) : (wf_str){0};
    size_t inputs = step->kernel->inputs.count;
    wf_value_vec operands = {0};
    for (size_t i = 0; i < inputs; i++) {
        const wf_operand_part *operand =
            &step->operands[step->operands[i].repeats ? wf_first_alike(step, i) : i];
        if (!operand->input->tensor && step->work->piece->is_needed[i])
            WF_PUSH(arena, operands, operand->input->value);
        for (size_t span = 0;
             span < operand->span_count && !(body.data && step->operands[i].repeats); span++)
            WF_PUSH(arena, operands, view_of(e, operand->tensor, operand->spans[span]));
    }
    if (step->work->piece->goes_on)
        WF_PUSH(arena, operands, memref_of(e, step->partial_sums));
    size_t in_count = operands.count;
    for (size_t i = 0; i < step->operand_count; i++) {
        const wf_operand_part *operand = &step->operands[i];
        if (i >= inputs || operand->input->in_place)
            WF_PUSH(arena, operands,
                    i < inputs ? view_of(e, operand->tensor, operand->spans[0])
                               : result_view(e, operand));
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
                              wf_is_cut_step(step) ||
                                  step->kernel->main->work.given_cycles == WF_UNKNOWN};
    wf_build_compute(arena, wf_before(e->anchor), &parts);
}

static wf_loop_memrefs *memrefs_of_tiling(const emitter *e, const wf_step_loops *loops)
{
    const wf_tile_cascade *cascade = loops->tiling->cascade;
    wf_loop_memrefs *memrefs =
        WF_NEW_ARRAY(e->plan->arena, wf_loop_memrefs, cascade->operands.count);
    for (size_t i = 0; i < cascade->operands.count; i++) {
        const wf_tensor *tensor = cascade->operands.items[i].tensor;
        const wf_tile_buffer *buffer = &loops->tiling->buffers[i];
        if (buffer->role == WF_TILE_UNUSED || buffer->role == WF_TILE_INTERMEDIATE)
            continue;
        memrefs[i].storage = reshaped(e, loops->buffers[i].storage, tensor);
        for (size_t side = 0; side < buffer->count; side++)
            memrefs[i].tiles[side] = memref_of(e, loops->buffers[i].tiles[side]);
    }
    return memrefs;
}

static wf_loop_memrefs *memrefs_of_copies(const emitter *e, const wf_step *step)
{
    const wf_kernel *kernel = step->kernel;
    wf_loop_memrefs *memrefs =
        WF_NEW_ARRAY(e->plan->arena, wf_loop_memrefs, kernel->inputs.count + 1);
    for (size_t i = 0; i <= kernel->inputs.count; i++) {
        const wf_tensor *tensor =
            i < kernel->inputs.count ? kernel->inputs.items[i].tensor : kernel->root->results[0];
        memrefs[i].storage = tensor ? reshaped(e, step->loops->buffers[i].storage, tensor) : NULL;
    }
    return memrefs;
}

static bool waits_for_last_trip(const wf_step *step, const wf_plan_copy *copy)
{
    return copy->is_early && step->loops && step->loops->tiling && step->loops->has_copies;
}

/* `copies` are those before the step, of which it issues the early ones. */
static void emit_loops(const emitter *e, const wf_step *step, const wf_plan_copy *copies,
                       size_t count)
{
    weft_value *(*sides)[2] = wf_alloc_zeroed(e->plan->arena, count, sizeof *sides);
    bool has_early = false;
    for (size_t i = 0; i < count; i++) {
        for (size_t side = 0; waits_for_last_trip(step, &copies[i]) && side < 2; side++)
            sides[i][side] =
                view_of(e, copies[i].tensor,
                        (wf_span){side ? copies[i].to : copies[i].from, copies[i].part});
        has_early |= sides[i][0] != NULL;
    }
    wf_loop_site site = {e->plan,
                         step,
                         e->bodies,
                         {wf_before(e->anchor), e->origin},
                         step->loops->tiling ? memrefs_of_tiling(e, step->loops)
                                             : memrefs_of_copies(e, step)};
    if (!step->loops->tiling) {
        wf_emit_copy_form(&site);
        return;
    }
    wf_cursor last_trip = wf_emit_tiles(&site, has_early);
    for (size_t i = 0; i < count; i++)
        if (sides[i][0])
            wf_build_estimated_copy(last_trip, sides[i][0], sides[i][1],
                                    wf_plan_copy_cycles(e->plan, &copies[i]), e->origin);
}

static void emit_steps(emitter *e)
{
    const wf_plan *plan = e->plan;
    const wf_plan_copy *copies = plan->copies.items;
    size_t latest = 0, next = 0;
    for (size_t i = 0; i <= plan->steps.count; i++) {
        const wf_step *step = i < plan->steps.count ? &plan->steps.items[i] : NULL;
        const wf_node *node = step ? step->kernel->root : &WF_LAST(e->graph->nodes);
        latest = node->index > latest ? node->index : latest;
        e->anchor = e->graph->nodes.items[latest].op;
        e->origin = step ? step->kernel->main->op : node->op;
        size_t first = next;
        for (; next < plan->copies.count && copies[next].before == i; next++)
            if (!step || !waits_for_last_trip(step, &copies[next]))
                emit_copy(e, &copies[next]);
        if (step && step->kernel->is_copy) {
            wf_plan_copy copy = wf_copy_of_step(step);
            emit_copy(e, &copy);
        } else if (step && step->loops) {
            emit_loops(e, step, next > first ? copies + first : NULL, next - first);
        } else if (step && !step->kernel->is_nested) {
            emit_compute(e, step);
        }
        for (; next < plan->copies.count && copies[next].before == i + 1 && copies[next].ends_step;
             next++)
            emit_copy(e, &copies[next]);
        free_after(e, i);
    }
}

/* ---- The function around them ---- */

/* Bodies are made from the old ops, so the arguments keep their types until the end. */
static void stand_in_for_arguments(const emitter *e)
{
    WF_EACH (weft_value *, argument, wf_body(e->graph->func)->arguments) {
        const wf_tensor *tensor = wf_tensor_of(e->graph, *argument);
        if (tensor)
            e->memrefs[tensor->set->index] =
                wf_build_buffer((wf_builder){wf_before(e->anchor), NULL}, e->graph->device, tensor,
                                NULL, tensor->space, NULL);
    }
}

static void emit_arguments(const emitter *e)
{
    weft_op *func = e->graph->func;
    wf_term_vec layouts = {0};
    WF_EACH (weft_value *, argument, wf_body(func)->arguments) {
        const wf_tensor *tensor = wf_tensor_of(e->graph, *argument);
        WF_PUSH(e->plan->arena, layouts,
                tensor ? wf_memref_layout_for(e->graph->device, tensor, wf_shape(tensor->type),
                                              tensor->space)
                       : NULL);
        if (!tensor)
            continue;
        weft_value *stand_in = e->memrefs[tensor->set->index];
        wf_value_set_type(*argument, stand_in->type);
        wf_replace_uses(stand_in, *argument);
        wf_op_erase(wf_value_op(stand_in));
        e->memrefs[tensor->set->index] = *argument;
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
                input->tensor ? e->memrefs[input->tensor->set->index] : input->value);
    for (size_t i = 0; i < node->op->result_count; i++)
        WF_PUSH(arena, types,
                wf_memref_type_for(node->results[i], wf_shape(node->results[i]->type),
                                   node->results[i]->space));
    weft_op *call =
        wf_build_like(wf_before(e->anchor), node->op, WF_VALUES_OF(operands), WF_TERMS_OF(types));
    for (size_t i = 0; i < call->result_count; i++) {
        e->memrefs[node->results[i]->set->index] = wf_result(call, i);
        wf_name_after(wf_result(call, i), node->results[i]->value, "");
    }
}

static wf_result_owner owner_of_result(const wf_node *node, size_t index)
{
    const wf_alias_set *set = node->inputs.items[index].tensor->set;
    if (set->is_given)
        return set->first->producer
                   ? (wf_result_owner){WF_RESULT_IS_STATIC, 0}
                   : (wf_result_owner){WF_RESULT_IS_ARGUMENT, set->first->value->index};
    for (size_t i = 0; i < index; i++)
        if (node->inputs.items[i].tensor && node->inputs.items[i].tensor->set == set)
            return (wf_result_owner){WF_RESULT_IS_RESULT, i};
    return (wf_result_owner){WF_RESULT_IS_NEW, 0};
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
    for (size_t i = 0; i < node->inputs.count; i++)
        if (node->inputs.items[i].tensor)
            wf_set_owner_of_result(e->plan->arena, e->graph->func, i, owner_of_result(node, i));
}

/* A scalar goes if only the bodies of kernels, which have their own copy, used it. */
static void erase_old_ops(const wf_graph *graph)
{
    for (size_t i = graph->nodes.count; i-- > 0;) {
        const wf_node *node = &graph->nodes.items[i];
        bool stays = node->kind == WF_NODE_OTHER || node->kind == WF_NODE_CALL ||
                     node->kind == WF_NODE_RETURN;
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
        wf_plan_copy copy = step->kernel->is_copy ? wf_copy_of_step(step) : (wf_plan_copy){0};
        const weft_op *op = step->kernel->main->op;
        if (cost.cycles == WF_UNKNOWN || cost.stream_cycles == WF_UNKNOWN ||
            step->scratch == WF_TOO_MANY_BYTES ||
            (copy.tensor && wf_plan_copy_cycles(plan, &copy) == WF_UNKNOWN))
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
                 WF_NEW_ARRAY(arena, weft_value *, plan->buffers.count),
                 WF_NEW_ARRAY(arena, weft_value *, graph->tensors.count),
                 WF_NEW_ARRAY(arena, bool, plan->buffers.count),
                 WF_NEW_ARRAY(arena, buffer_vec, plan->steps.count + 1),
                 graph->nodes.items[0].op,
                 graph->func};
    for (size_t i = 0; i < plan->buffers.count; i++) {
        const wf_plan_buffer *buffer = &plan->buffers.items[i];
        if (!buffer->is_primary ||
            !(buffer->tensor->set->is_given || buffer->tensor->set->is_result))
            WF_PUSH(arena, e.dying[buffer->last], i);
    }
    stand_in_for_arguments(&e);
    WF_EACH (const wf_node, node, graph->nodes)
        if (node->kind == WF_NODE_SET_UP)
            emit_set_up(&e, node);
    emit_steps(&e);
    emit_arguments(&e);
    emit_return(&e);
    erase_old_ops(graph);
    return true;
}
