/* Two walks: the first makes all ops, blocks and values, and the second links them, since a use or
 * a branch may come before what it names. */
#include "ir/clone.h"

#include "ir/module.h"
#include "ir/names.h"

typedef struct cloner {
    weft_module *module;
    wf_value_map *map;
    bool keeps_outside; /* values and blocks from outside the op stand for themselves */
} cloner;

static void **copy_of(cloner *c, const void *original)
{
    return wf_map_slot(&c->map->copies, WF_KEY(original));
}

void wf_map_value(wf_value_map *map, const weft_value *original, weft_value *copy)
{
    *wf_map_slot(&map->copies, WF_KEY(original)) = copy;
}

weft_value *wf_mapped(const wf_value_map *map, const weft_value *value)
{
    weft_value *copy = wf_map_get(&map->copies, WF_KEY(value));
    return copy ? copy : (weft_value *)value;
}

static void fill_value(cloner *c, const weft_value *original, weft_value *copy)
{
    uint32_t id = copy->id;
    bool is_result = copy->is_result;
    *copy = *original;
    copy->id = id;
    copy->is_result = is_result;
    copy->uses = NULL;
    if (wf_argument_block(copy))
        wf_as_argument(copy)->location = wf_as_argument(original)->location;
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
    weft_region **regions =
        WF_NEW_ARRAY(c->map->copies.arena, weft_region *, wf_region_count(original));
    for (size_t i = 0; i < wf_region_count(original); i++) {
        regions[i] = wf_region_create(c->module);
        regions[i]->declared = wf_region(original, i)->declared;
        WF_EACH_BLOCK (block, wf_region(original, i))
            wf_region_append(regions[i], clone_block(c, block));
    }
    wf_op_set_regions(op, regions, wf_region_count(original));
}

static weft_op *clone_shell(cloner *c, const weft_op *original)
{
    weft_op *op = wf_op_allocate(original->name, original->form, original->operand_count,
                                 original->result_count);
    op->properties = original->properties;
    op->attributes = original->attributes;
    op->location = original->location;
    wf_op_set_syntax(op, wf_syntax(original));
    op->offset = original->offset;
    for (size_t i = 0; i < op->result_count; i++)
        fill_value(c, wf_result(original, i), wf_result(op, i));
    if (wf_region_count(original))
        clone_regions(c, original, op);
    *copy_of(c, original) = op;
    return op;
}

/* A name that an opaque op binds is met only here, at its uses. */
static weft_value *value_copy(cloner *c, const weft_value *original)
{
    weft_value *copy = wf_mapped(c->map, original);
    weft_op *binder = original->bound ? *copy_of(c, wf_value_op(original)) : NULL;
    if (binder ? wf_value_op(copy) != binder : copy == original && !c->keeps_outside) {
        copy = wf_value_create(c->module);
        wf_as_argument(copy)->binder = binder;
        fill_value(c, original, copy);
    }
    return copy;
}

static void link_op(cloner *c, const weft_op *original)
{
    weft_op *op = *copy_of(c, original);
    for (size_t i = 0; i < op->operand_count; i++) {
        const wf_use *old = wf_use_at(original, i);
        wf_use *use = wf_use_at(op, i);
        wf_use_set(use, value_copy(c, old->value));
        use->offset = old->offset;
        if (!wf_same(old->value->type, use->value->type))
            continue;
        wf_use_set_type(use, wf_use_type(old));
        if (c->keeps_outside)
            continue;
        use->spells_zero = old->spells_zero;
        use->omits_zero = old->omits_zero;
    }
    if (!wf_successor_count(original))
        return;
    wf_op_set_successors(op, wf_successors(original), wf_successor_count(original));
    for (size_t i = 0; i < wf_successor_count(op); i++) {
        weft_block *copy = *copy_of(c, wf_successors(original)[i]);
        wf_successors(op)[i] = copy || !c->keeps_outside ? copy : wf_successors(original)[i];
    }
}

static weft_op *clone_all(cloner *c, weft_op *op)
{
    weft_op *clone = clone_shell(c, op);
    for (const weft_op *inner = wf_walk_next(op, op); inner; inner = wf_walk_next(inner, op))
        wf_op_move(clone_shell(c, inner), wf_at_end(*copy_of(c, inner->block)));
    WF_WALK (inner, op)
        link_op(c, inner);
    return clone;
}

weft_op *wf_clone_at(wf_cursor where, weft_op *op, wf_value_map *map)
{
    weft_op *clone = clone_all(&(cloner){wf_module_of(op), map, true}, op);
    wf_op_move(clone, where);
    wf_unsettle_names(clone);
    return clone;
}

weft_op *wf_op_clone(weft_op *op)
{
    wf_value_map map = {.copies.arena = wf_scratch_open(wf_module_heap(wf_module_of(op)))};
    weft_op *clone = clone_all(&(cloner){wf_module_of(op), &map, false}, op);
    wf_arena_close(map.copies.arena);
    return clone;
}

void wf_op_restore(weft_op *op, weft_op *clone)
{
    if (wf_region_count(clone))
        wf_op_set_regions(op, wf_extras_of(clone)->regions, wf_region_count(clone));
    op->properties = clone->properties;
    op->attributes = clone->attributes;
    wf_module_of(op)->names_unsettled = true;
    wf_module_of(op)->verified = false;
}
