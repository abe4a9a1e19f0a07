#include "ir/rewrite.h"

#include "ir/module.h"

typedef struct rewriter {
    wf_arena *arena;
    wf_rewrite_fn *rewrite;
    void *user;
    const wf_term **results; /* by term id */
    bool *retyped;           /* by value id, for the names that opaque ops bind */
} rewriter;

/* The recursion is bounded by WF_MAX_TERM_DEPTH. */
static const wf_term *rewritten(const rewriter *r, const wf_term *term, uint32_t offset)
{
    if (r->results[term->id])
        return r->results[term->id];
    const wf_term **children = NULL;
    for (size_t i = 0; i < term->child_count; i++) {
        const wf_term *child = rewritten(r, term->children[i], offset);
        if (child == term->children[i])
            continue;
        if (!children)
            children =
                wf_duplicate(r->arena, term->children, term->child_count * sizeof(wf_term *));
        children[i] = child;
    }
    const wf_term *rebuilt = children ? wf_term_with_children(term, children) : term;
    r->results[term->id] = r->rewrite(r->user, rebuilt, offset);
    return r->results[term->id];
}

static void update(const rewriter *r, const wf_term **place, uint32_t offset)
{
    if (*place)
        *place = rewritten(r, *place, offset);
}

static void update_arguments(const rewriter *r, const weft_block *block, uint32_t op_offset)
{
    for (size_t i = 0; i < block->arguments.count; i++) {
        weft_value *argument = block->arguments.items[i];
        bool has_place = argument->name && argument->offset != WF_NOWHERE;
        uint32_t offset = has_place ? argument->offset : op_offset;
        update(r, &argument->type, offset);
        update(r, &wf_as_argument(argument)->location, offset);
    }
}

static void update_operand(const rewriter *r, wf_use *use)
{
    if (use->respells_type)
        wf_use_set_type(use, rewritten(r, wf_use_type(use), wf_user(use)->offset));
    weft_value *value = use->value;
    /* A bound name can be reached only through its uses. */
    if (value && value->bound && !r->retyped[value->id]) {
        r->retyped[value->id] = true;
        update(r, &value->type, wf_user(use)->offset);
    }
}

/* Arguments go first, so that a type in a function's signature is met at its argument. */
static void update_op(const rewriter *r, weft_op *op)
{
    for (size_t i = 0; i < wf_region_count(op); i++) {
        if (wf_region(op, i)->declared)
            update_arguments(r, wf_region(op, i)->declared, op->offset);
        WF_EACH_BLOCK (block, wf_region(op, i))
            update_arguments(r, block, op->offset);
    }
    if (wf_syntax(op))
        wf_op_set_syntax(op, rewritten(r, wf_syntax(op), op->offset));
    update(r, &op->properties, op->offset);
    update(r, &op->attributes, op->offset);
    for (size_t i = 0; i < op->operand_count; i++)
        update_operand(r, wf_use_at(op, i));
    for (size_t i = 0; i < op->result_count; i++)
        update(r, &wf_result(op, i)->type, op->offset);
    update(r, &op->location, op->offset);
}

void wf_rewrite_module(weft_module *module, wf_rewrite_fn *rewrite, void *user)
{
    wf_arena *arena = wf_scratch_open(wf_module_heap(module));
    rewriter r = {arena, rewrite, user, WF_NEW_ARRAY(arena, const wf_term *, module->term_count),
                  WF_NEW_ARRAY(arena, bool, module->value_count)};
    WF_WALK (op, module->root)
        update_op(&r, op);
    WF_EACH (wf_alias_definition, definition, module->aliases)
        update(&r, &definition->alias, definition->offset);
    wf_arena_close(arena);
}
