/* Two walks: the first makes all ops, blocks and values, and the second links them, since a use or
 * a branch may come before what it names. */
#include "ir/clone.h"

#include "ir/module.h"

typedef struct cloner {
    weft_module *module;
    wf_map copies; /* by the address of an op, a block or a value */
} cloner;

static void **copy_of(cloner *c, const void *original)
{
    return wf_map_slot(&c->copies, WF_KEY(original));
}

static void fill_value(cloner *c, const weft_value *original, weft_value *copy)
{
    weft_value made = *copy;
    *copy = *original;
    copy->id = made.id;
    copy->op = made.op;
    copy->block = made.block;
    copy->uses = NULL;
    *copy_of(c, original) = copy;
}

static weft_block *clone_block(cloner *c, const weft_block *original)
{
    weft_block *block = wf_block_create(c->module);
    block->label = original->label;
    WF_EACH (weft_value *const, argument, original->arguments)
        fill_value(c, *argument, wf_block_add_argument(block, NULL));
    *copy_of(c, original) = block;
    return block;
}

static void clone_regions(cloner *c, const weft_op *original, weft_op *op)
{
    weft_region **regions = WF_NEW_ARRAY(c->copies.arena, weft_region *, original->region_count);
    for (size_t i = 0; i < original->region_count; i++) {
        regions[i] = wf_region_create(c->module);
        regions[i]->declared = original->regions[i]->declared;
        WF_EACH_BLOCK (block, original->regions[i])
            wf_region_append(regions[i], clone_block(c, block));
    }
    wf_op_set_regions(op, regions, original->region_count);
}

static weft_op *clone_shell(cloner *c, const weft_op *original)
{
    weft_op *op =
        wf_op_allocate(c->module, original->name, original->operand_count, original->result_count);
    op->properties = original->properties;
    op->attributes = original->attributes;
    op->location = original->location;
    op->syntax = original->syntax;
    op->offset = original->offset;
    op->form = original->form;
    for (size_t i = 0; i < op->result_count; i++)
        fill_value(c, &original->results[i], &op->results[i]);
    if (original->region_count)
        clone_regions(c, original, op);
    *copy_of(c, original) = op;
    return op;
}

/* A name that an opaque op binds is met only here, at its uses. */
static weft_value *value_copy(cloner *c, const weft_value *original)
{
    if (!*copy_of(c, original)) {
        weft_value *bound = wf_value_create(c->module);
        bound->op = *copy_of(c, original->op);
        fill_value(c, original, bound);
    }
    return *copy_of(c, original);
}

static void link_op(cloner *c, const weft_op *original)
{
    weft_op *op = *copy_of(c, original);
    for (size_t i = 0; i < op->operand_count; i++) {
        const wf_use *old = &original->operands[i];
        wf_use *use = &op->operands[i];
        wf_use_set(use, value_copy(c, old->value));
        use->type = old->type;
        use->offset = old->offset;
        use->spells_zero = old->spells_zero;
        use->omits_zero = old->omits_zero;
    }
    if (!original->successor_count)
        return;
    op->successors = WF_NEW_ARRAY(c->module->arena, weft_block *, original->successor_count);
    op->successor_count = original->successor_count;
    for (size_t i = 0; i < op->successor_count; i++)
        op->successors[i] = *copy_of(c, original->successors[i]);
}

weft_op *wf_op_clone(weft_op *op)
{
    cloner c = {op->module, {.arena = wf_scratch_open(wf_module_heap(op->module))}};
    weft_op *clone = clone_shell(&c, op);
    for (const weft_op *inner = wf_walk_next(op, op); inner; inner = wf_walk_next(inner, op))
        wf_op_move(clone_shell(&c, inner), wf_at_end(*copy_of(&c, inner->block)));
    WF_WALK (inner, op)
        link_op(&c, inner);
    wf_arena_close(c.copies.arena);
    return clone;
}

void wf_op_restore(weft_op *op, weft_op *clone)
{
    wf_op_set_regions(op, clone->regions, clone->region_count);
    op->properties = clone->properties;
    op->attributes = clone->attributes;
    op->module->names_unsettled = true;
    op->module->verified = false;
}
