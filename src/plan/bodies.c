#include "plan/bodies.h"

#include "dialect/func_edit.h"
#include "dialect/memref/memref.h"
#include "dialect/slices.h"
#include "dialect/weft/build.h"
#include "ir/module.h"
#include "ir/names.h"
#include "ir/structure.h"

wf_bodies wf_bodies_in(wf_arena *arena, wf_symbols *symbols)
{
    return (wf_bodies){arena, symbols, .by_structure.arena = arena, .by_form.arena = arena};
}

bool wf_needs_body(const wf_step *step)
{
    bool needs = step->kernel->has_body || wf_is_cut_step(step);
    for (size_t i = 0; i < step->operand_count; i++)
        needs |= step->operands[i].span_count > 1;
    return needs && !step->kernel->is_copy && !step->loops;
}

/* Such as conv2d_7. */
static wf_str new_name(wf_bodies *bodies, const weft_op *func, const weft_op *op)
{
    const char *dot = strrchr(op->name->full, '.');
    wf_text stem = {.arena = bodies->arena};
    for (const char *c = dot ? dot + 1 : op->name->full;
         wf_is_letter(*c) || wf_is_digit(*c) || *c == '_'; c++)
        wf_putf(&stem, "%c", *c);
    wf_putf(&stem, "_%zu", bodies->count++);
    return wf_unused_symbol(bodies->arena, bodies->symbols, wf_parent(func),
                            wf_str_of(wf_text_c(&stem)));
}

wf_str wf_global_of_literal(wf_bodies *bodies, weft_op *func, const wf_tensor *literal,
                            const wf_term *type)
{
    const wf_node *node = literal->producer;
    wf_str name = new_name(bodies, func, node->op);
    wf_build_global(wf_before(func), name, type, wf_literal_data(node->row, node->op), 0, node->op);
    return name;
}

weft_value *wf_add_body_argument(weft_block *entry, const wf_term *type, const wf_box *part)
{
    int64_t sizes[WF_MOST_DIMS];
    if (wf_is_tensor(type))
        type = wf_tensor_type(part ? wf_box_shape(part, sizes) : wf_shape(type),
                              wf_element_type(type));
    weft_value *argument = wf_block_add_argument(entry, type);
    wf_name_value(argument, WF_STR(""));
    return argument;
}

weft_value **wf_add_piece_arguments(wf_arena *arena, weft_op *func, const wf_kernel_piece *piece,
                                    const bool *is_literal)
{
    const wf_kernel *kernel = piece->kernel;
    const wf_partial_sums *sums =
        piece->goes_on ? wf_partial_sums_of(kernel) : &(wf_partial_sums){0};
    size_t inputs = kernel->inputs.count;
    weft_value **arguments = WF_NEW_ARRAY(arena, weft_value *, inputs + sums->count);
    wf_box storage;
    for (size_t i = 0; i < inputs; i++) {
        const wf_kernel_input *input = &kernel->inputs.items[i];
        if (piece->is_needed[i] && !(is_literal && is_literal[i]))
            arguments[i] = wf_add_body_argument(
                wf_body(func), input->tensor ? input->tensor->type : input->value->type,
                wf_part_of_value(piece, i, &storage));
    }
    for (size_t i = 0; i < sums->count; i++)
        arguments[inputs + i] =
            wf_add_body_argument(wf_body(func), sums->tensors[i].type,
                                 wf_part_of_value(piece, inputs + sums->place, &storage));
    return arguments;
}

weft_op *wf_start_body(wf_bodies *bodies, weft_op *owner, const wf_kernel *kernel)
{
    if (bodies->owner != owner)
        bodies->owner = bodies->last = owner;
    return wf_build_kernel_body(wf_after(bodies->last), kernel->main->op);
}

wf_str wf_finish_body(wf_bodies *bodies, wf_arena *arena, weft_op *func,
                      const wf_kernel_piece *piece, wf_piece_inputs inputs)
{
    wf_cursor end = wf_at_end(wf_body(func));
    wf_value_vec results = wf_build_piece(arena, end, piece, inputs);
    wf_term_vec types = {0};
    WF_EACH (weft_value *, result, results)
        WF_PUSH(arena, types, (*result)->type);
    wf_op_create(end, &(wf_op_parts){.code = WF_OP_RETURN,
                                     .operands = WF_VALUES_OF(results),
                                     .origin = piece->kernel->root->op});
    wf_func_retype(func, WF_TERMS_OF(types));
    wf_text key = {.arena = arena};
    wf_put_str(&key, WF_KEY(func->block->id));
    wf_put_structure(&key, func);
    void **twin = wf_map_slot(&bodies->by_structure, wf_text_str(&key));
    if (*twin) {
        wf_op_erase(func);
        return wf_symbol_of(*twin);
    }
    *twin = bodies->last = func;
    wf_name_private_symbol(func, new_name(bodies, bodies->owner, piece->kernel->main->op));
    return wf_symbol_of(func);
}

static wf_str build_body(wf_bodies *bodies, const wf_plan *plan, const wf_step *step)
{
    const wf_kernel *kernel = step->kernel;
    weft_op *func = wf_start_body(bodies, plan->planner->kernels->graph->func, kernel);
    weft_block *entry = wf_body(func);
    weft_value **inputs = WF_NEW_ARRAY(plan->arena, weft_value *, kernel->inputs.count + 1);
    for (size_t i = 0; i < kernel->inputs.count; i++) {
        const wf_operand_part *operand = &step->operands[i];
        const wf_term *type = operand->tensor ? operand->tensor->type : operand->input->value->type;
        if (!operand->tensor && (operand->input->tensor || !step->work->piece->is_needed[i]))
            continue;
        inputs[i] = operand->repeats ? inputs[wf_first_alike(step, i)]
                                     : wf_add_body_argument(entry, type, operand->spans[0].part);
        if (operand->repeats || operand->span_count < 2)
            continue;
        weft_value *rest = wf_add_body_argument(entry, type, operand->spans[1].part);
        inputs[i] =
            wf_build_concat((wf_builder){wf_at_end(entry), kernel->main->op}, kernel->main->row,
                            WF_VALUES(inputs[i], rest), wf_joined_dim(operand));
    }
    if (step->work->piece->goes_on)
        inputs[kernel->inputs.count] =
            wf_add_body_argument(entry, wf_partial_sums_of(kernel)->tensors->type, NULL);
    return wf_finish_body(bodies, plan->arena, func, step->work->piece,
                          (wf_piece_inputs){.values = inputs});
}

/* Most stripes are like an earlier one, and need not be built to find that out. */
wf_str wf_body_of_step(wf_bodies *bodies, const wf_plan *plan, const wf_step *step)
{
    if (!wf_is_cut_step(step))
        return build_body(bodies, plan, step);
    wf_text form = {.arena = plan->arena};
    wf_put_str(&form, WF_KEY(step->kernel->root->op->id));
    wf_put_piece_form(&form, step->work->piece->loops, false);
    for (size_t i = 0; i < step->operand_count; i++) {
        const wf_operand_part *operand = &step->operands[i];
        size_t dim = operand->span_count > 1 ? wf_joined_dim(operand) : WF_NO_DIM;
        const int64_t joint[] = {
            (int64_t)dim, dim == WF_NO_DIM ? 0 : wf_length(operand->spans[0].part->dims[dim])};
        wf_put_str(&form, WF_KEY(joint));
    }
    void **known = wf_map_slot(&bodies->by_form, wf_text_str(&form));
    if (!*known) {
        wf_str name = build_body(bodies, plan, step);
        *known = wf_duplicate(bodies->arena, &name, sizeof name);
    }
    return *(const wf_str *)*known;
}
