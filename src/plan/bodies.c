#include "plan/bodies.h"

#include "dialect/func_edit.h"
#include "dialect/memref.h"
#include "dialect/tensor_build.h"
#include "dialect/weft_build.h"
#include "ir/module.h"
#include "ir/names.h"

bool wf_needs_body(const wf_step *step)
{
    bool needs = step->kernel->has_body || step->cut;
    for (size_t i = 0; i < step->operand_count; i++)
        needs |= step->operands[i].span_count > 1;
    return needs && !step->kernel->is_copy;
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

static weft_value *add_argument(weft_block *entry, const wf_operand_part *operand, size_t span)
{
    const wf_term *type = operand->input->value->type;
    if (operand->tensor) {
        type = operand->tensor->type;
        type = wf_shaped_type(entry->module, WF_TENSOR_TYPE, wf_shape(type),
                              WF_TERMS(wf_element_type(type)));
    }
    if (operand->tensor && operand->dim != WF_NO_DIM)
        type = wf_resized_type(type, operand->dim, wf_length(operand->spans[span].part));
    weft_value *argument = wf_block_add_argument(entry, type);
    wf_name_value(argument, WF_STR(""));
    return argument;
}

static void fill_body(wf_arena *arena, weft_op *func, const wf_step *step)
{
    const wf_kernel *kernel = step->kernel;
    weft_block *entry = wf_body(func);
    weft_value **inputs = WF_NEW_ARRAY(arena, weft_value *, kernel->inputs.count), *result;
    for (size_t i = 0; i < kernel->inputs.count; i++) {
        const wf_operand_part *operand = &step->operands[i];
        inputs[i] =
            operand->repeats ? inputs[wf_first_alike(step, i)] : add_argument(entry, operand, 0);
        if (!operand->repeats && operand->span_count > 1)
            inputs[i] = wf_build_concat(wf_at_end(entry), kernel->main->row,
                                        WF_VALUES(inputs[i], add_argument(entry, operand, 1)),
                                        operand->dim, kernel->main->op);
    }
    weft_op *root =
        wf_build_piece(arena, wf_at_end(entry), kernel, step->cut, step->piece, inputs, &result);
    wf_value_vec results = {0};
    wf_term_vec types = {0};
    for (size_t i = 0; i < root->result_count; i++) {
        WF_PUSH(arena, results, i ? wf_result(root, i) : result);
        WF_PUSH(arena, types, WF_LAST(results)->type);
    }
    wf_op_create(wf_at_end(entry), &(wf_op_parts){.code = WF_OP_RETURN,
                                                  .operands = WF_VALUES_OF(results),
                                                  .origin = kernel->root->op});
    wf_func_retype(func, WF_TERMS_OF(types));
}

typedef struct structure {
    wf_arena *arena;
    WF_VEC(uintptr_t) words;
    uintptr_t first_value; /* ids are given out in order, so equal bodies agree from here on */
} structure;

static void note_value(structure *s, const weft_value *value)
{
    WF_PUSH(s->arena, s->words, value->id - s->first_value);
    WF_PUSH(s->arena, s->words, (uintptr_t)value->type);
}

/* Equal only for functions that say the same. Terms are unique, so their addresses stand for them.
 */
static wf_str structure_of(wf_arena *arena, weft_op *func, uintptr_t first_value)
{
    structure s = {arena, .first_value = first_value};
    WF_PUSH(arena, s.words, (uintptr_t)func->block);
    WF_WALK (op, func) {
        const uintptr_t facts[] = {(uintptr_t)op->name,
                                   (uintptr_t)op->properties,
                                   (uintptr_t)op->attributes,
                                   op == func ? 0 : (uintptr_t)wf_syntax(op),
                                   op->operand_count,
                                   op->result_count,
                                   op == func ? 0 : wf_parent(op)->id - func->id};
        for (size_t i = 0; i < WF_COUNT_OF(facts); i++)
            WF_PUSH(arena, s.words, facts[i]);
        for (size_t i = 0; i < op->operand_count; i++)
            note_value(&s, wf_operand(op, i));
        for (size_t i = 0; i < op->result_count; i++)
            note_value(&s, wf_result(op, i));
        WF_EACH_CHILD_BLOCK (block, op)
            WF_EACH (weft_value *, argument, block->arguments)
                note_value(&s, *argument);
    }
    return (wf_str){(const char *)s.words.items, s.words.count * sizeof(uintptr_t)};
}

wf_str wf_body_of_step(wf_bodies *bodies, const wf_plan *plan, const wf_step *step)
{
    weft_op *owner = plan->planner->kernels->graph->func;
    if (bodies->owner != owner)
        bodies->owner = bodies->last = owner;
    uintptr_t first_value = wf_module_of(owner)->value_count;
    weft_op *func = wf_build_kernel_body(wf_after(bodies->last), step->kernel->main->op);
    fill_body(plan->arena, func, step);
    void **twin = wf_map_slot(&bodies->by_structure, structure_of(plan->arena, func, first_value));
    if (*twin) {
        wf_op_erase(func);
        return wf_symbol_of(*twin);
    }
    *twin = bodies->last = func;
    wf_name_private_symbol(func, new_name(bodies, owner, step->kernel->main->op));
    return wf_symbol_of(func);
}
