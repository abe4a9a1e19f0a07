#include "ir/op.h"

#include "ir/attr.h"
#include "ir/format.h"
#include "ir/module.h"

enum {
    /* What wf_use.distance, weft_op.extras and weft_op.form can hold. */
    MAX_DISTANCE = (1 << 29) - 1,
    MAX_OPS = (1 << 30) - 1,
    MAX_FORM = (1 << 2) - 1,
    CACHE_LINE = 64,
    PREFETCH_DISTANCE = 4096, /* some twenty ops */
    PREFETCH_BYTES = 256      /* a large op, with its operands and results */
};

weft_op *wf_enclosing(const weft_op *op, wf_opcode code)
{
    while (op && wf_code(op) != code)
        op = wf_parent(op);
    return (weft_op *)op;
}

weft_op *wf_ancestor_in(const weft_op *op, const weft_block *block)
{
    while (op && op->block != block)
        op = wf_parent(op);
    return (weft_op *)op;
}

weft_block *wf_next_child_block(const weft_op *op, const weft_block *block)
{
    if (block && block->next)
        return block->next;
    for (size_t i = block ? block->region->index + 1 : 0; i < wf_region_count(op); i++)
        if (wf_region(op, i)->first)
            return wf_region(op, i)->first;
    return NULL;
}

/* The first op in the blocks of `op` that follow `block`. */
static weft_op *first_child_after(const weft_op *op, const weft_block *block)
{
    do
        block = wf_next_child_block(op, block);
    while (block && !block->first);
    return block ? block->first : NULL;
}

weft_op *wf_walk_past(const weft_op *op, const weft_op *root)
{
    for (; op != root; op = wf_parent(op)) {
        weft_op *next = op->next ? op->next : first_child_after(wf_parent(op), op->block);
        if (next)
            return next;
    }
    return NULL;
}

/* Once the IR outgrows the cache, a walk mostly waits for each `next` to load. Ops have an arena to
 * themselves and stay near the order they were made in, so the coming ones lie just ahead. */
static void prefetch_ahead(const weft_op *op)
{
    uintptr_t ahead = (uintptr_t)op + PREFETCH_DISTANCE;
    for (size_t offset = 0; offset < PREFETCH_BYTES; offset += CACHE_LINE)
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): it may be past the chunk, and is never read */
        __builtin_prefetch((const void *)(ahead + offset));
}

weft_op *wf_walk_next(const weft_op *op, const weft_op *root)
{
    prefetch_ahead(op);
    weft_op *child = wf_region_count(op) ? first_child_after(op, NULL) : NULL;
    return child ? child : wf_walk_past(op, root);
}

void wf_number_ops(weft_op *root)
{
    uint32_t position = root->position;
    WF_WALK (op, root)
        op->position = position++;
}

const wf_term *wf_attr(const weft_op *op, const char *key)
{
    const wf_term *value = wf_lookup(op->properties, key);
    return value ? value : wf_lookup(op->attributes, key);
}

wf_ints wf_op_ints(const weft_op *op, const char *key)
{
    wf_ints list = WF_NO_INTS;
    wf_int_list(wf_attr(op, key), &list);
    return list;
}

void wf_set_attr(weft_op *op, const char *key, const wf_term *value)
{
    const wf_term **dictionary = wf_lookup(op->properties, key) ? &op->properties : &op->attributes;
    *dictionary = wf_dictionary_with(wf_module_of(op), *dictionary, key, value);
}

void wf_set_property(weft_op *op, const char *key, const wf_term *value)
{
    const wf_term **dictionary = wf_lookup(op->attributes, key) ? &op->attributes : &op->properties;
    *dictionary = wf_dictionary_with(wf_module_of(op), *dictionary, key, value);
}

static void init_value(weft_module *module, weft_value *value)
{
    value->id = (uint32_t)module->value_count++;
    value->offset = WF_NOWHERE;
}

weft_value *wf_value_create(weft_module *module)
{
    weft_value *value = &WF_NEW(module->arena, wf_argument_value)->value;
    init_value(module, value);
    return value;
}

const wf_str *wf_keep_name(weft_module *module, wf_str name)
{
    if (!name.length)
        return NULL;
    wf_str *kept = wf_alloc(module->arena, sizeof *kept + name.length);
    *kept = (wf_str){memcpy(kept + 1, name.data, name.length), name.length};
    return kept;
}

weft_op *wf_op_allocate(const wf_op_name *name, wf_form form, size_t operand_count,
                        size_t result_count)
{
    weft_module *module = name->module;
    size_t size =
        sizeof(weft_op) + result_count * sizeof(weft_value) + operand_count * sizeof(wf_use);
    if (size / sizeof(void *) > MAX_DISTANCE || module->op_count >= MAX_OPS)
        wf_out_of_memory(wf_module_heap(module));
    weft_op *op = wf_alloc(wf_annex_of(module->arena), size);
    *op = (weft_op){.name = name,
                    .operand_count = (uint32_t)operand_count,
                    .result_count = (uint32_t)result_count,
                    .id = (uint32_t)module->op_count++,
                    .offset = WF_NOWHERE,
                    .form = form & MAX_FORM};
    for (uint32_t i = 0; i < result_count; i++) {
        *wf_result(op, i) = (weft_value){.index = i, .is_result = true};
        init_value(module, wf_result(op, i));
    }
    for (size_t i = 0; i < operand_count; i++) {
        wf_use *use = wf_use_at(op, i);
        *use = (wf_use){.distance = (size_t)((void **)use - (void **)op) & MAX_DISTANCE};
    }
    return op;
}

const wf_op_extras *wf_extras_of(const weft_op *op)
{
    return &wf_module_of(op)->op_extras.items[op->extras - 1];
}

static wf_op_extras *extras_to_change(weft_op *op)
{
    weft_module *module = wf_module_of(op);
    if (!op->extras) {
        WF_PUSH(module->arena, module->op_extras, (wf_op_extras){0});
        op->extras = module->op_extras.count & MAX_OPS;
    }
    return &module->op_extras.items[op->extras - 1];
}

void wf_op_set_regions(weft_op *op, weft_region *const *regions, size_t count)
{
    weft_region **copy =
        wf_duplicate(wf_module_of(op)->arena, regions, count * sizeof(weft_region *));
    wf_op_extras *extras = extras_to_change(op);
    extras->regions = copy;
    extras->region_count = (uint32_t)count;
    for (uint32_t i = 0; i < count; i++) {
        regions[i]->op = op;
        regions[i]->index = i;
    }
}

void wf_op_set_successors(weft_op *op, weft_block *const *blocks, size_t count)
{
    weft_block **copy = wf_duplicate(wf_module_of(op)->arena, blocks, count * sizeof(weft_block *));
    wf_op_extras *extras = extras_to_change(op);
    extras->successors = copy;
    extras->successor_count = (uint32_t)count;
}

void wf_op_set_syntax(weft_op *op, const wf_term *syntax)
{
    if (syntax != wf_syntax(op))
        extras_to_change(op)->syntax = syntax;
}

size_t wf_group_size(const weft_value *first)
{
    size_t size = 1;
    while (first->is_grouped && first->index + size < wf_value_op(first)->result_count &&
           first[size].group_index)
        size++;
    return size;
}

const wf_term *wf_respelled_type(const wf_use *use)
{
    return wf_map_get(&wf_module_of(wf_user(use))->respelled_types, WF_KEY(use));
}

void wf_use_set_type(wf_use *use, const wf_term *type)
{
    bool differs = type && type != use->value->type;
    if (differs)
        *wf_map_slot(&wf_module_of(wf_user(use))->respelled_types, WF_KEY(use)) = (void *)type;
    use->respells_type = differs;
}

/* Where the two forms hold different parts, the parts are in the form of the op that they came
 * from. */
static wf_form form_of_new_op(const wf_op_name *name, const wf_op_parts *parts)
{
    const weft_op *origin = parts->origin;
    if (name->format && name->format->is_custom_only && origin && origin->name == name &&
        origin->form == WF_FORM_GENERIC)
        return WF_FORM_GENERIC;
    return name->format || name->traits & WF_HAS_CUSTOM_FORM ? WF_FORM_CUSTOM : WF_FORM_GENERIC;
}

weft_op *wf_op_create(wf_cursor where, const wf_op_parts *parts)
{
    weft_module *module = where.block->module;
    const wf_op_name *name = parts->name  ? parts->name
                             : parts->tag ? wf_op_name_tagged(module, parts->tag)
                                          : wf_op_name_of(module, parts->code);
    weft_op *op = wf_op_allocate(name, form_of_new_op(name, parts), parts->operands.count,
                                 parts->result_types.count);
    if (parts->region_count) {
        weft_region **regions = WF_NEW_ARRAY(module->arena, weft_region *, parts->region_count);
        for (size_t i = 0; i < parts->region_count; i++)
            regions[i] = wf_region_create(module);
        wf_op_set_regions(op, regions, parts->region_count);
    }
    op->properties = parts->properties;
    op->attributes = parts->attributes;
    if (parts->origin) {
        op->location = parts->origin->location;
        op->offset = parts->origin->offset;
    }
    for (size_t i = 0; i < op->operand_count; i++) {
        wf_use_set(wf_use_at(op, i), parts->operands.items[i]);
        wf_use_at(op, i)->offset = op->offset;
    }
    for (size_t i = 0; i < op->result_count; i++) {
        wf_result(op, i)->type = parts->result_types.items[i];
        wf_result(op, i)->offset = op->offset;
        wf_result(op, i)->name_is_hint = module->names_unsettled = true;
    }
    wf_op_move(op, where);
    return op;
}

static void unlink_op(weft_op *op)
{
    if (!op->block)
        return;
    *(op->previous ? &op->previous->next : &op->block->first) = op->next;
    *(op->next ? &op->next->previous : &op->block->last) = op->previous;
    op->block = NULL;
    op->previous = op->next = NULL;
}

void wf_op_move(weft_op *op, wf_cursor where)
{
    if (where.before == op)
        return;
    unlink_op(op);
    op->block = where.block;
    op->next = where.before;
    op->previous = where.before ? where.before->previous : where.block->last;
    *(op->previous ? &op->previous->next : &op->block->first) = op;
    *(op->next ? &op->next->previous : &op->block->last) = op;
}

static void unlink_use(wf_use *use)
{
    if (!use->link)
        return;
    *use->link = use->next;
    if (use->next)
        use->next->link = use->link;
    use->link = NULL;
}

void wf_op_erase(weft_op *op)
{
    WF_WALK (inner, op)
        for (size_t i = 0; i < inner->operand_count; i++)
            unlink_use(wf_use_at(inner, i));
    unlink_op(op);
}

void wf_use_set(wf_use *use, weft_value *value)
{
    unlink_use(use);
    use->value = value;
    use->respells_type = false;
    use->spells_zero = use->omits_zero = false;
    if (!value)
        return;
    if (!value->name)
        wf_module_of(wf_user(use))->names_unsettled = true;
    use->next = value->uses;
    use->link = &value->uses;
    if (use->next)
        use->next->link = &use->next;
    value->uses = use;
}

void wf_replace_uses(weft_value *old, weft_value *replacement)
{
    while (old != replacement && old->uses)
        wf_use_set(old->uses, replacement);
}

void wf_value_set_type(weft_value *value, const wf_term *type)
{
    value->type = type;
    WF_EACH_USE (use, value)
        use->respells_type = false;
}

weft_region *wf_region_create(weft_module *module)
{
    return WF_NEW(module->arena, weft_region);
}

weft_block *wf_block_create(weft_module *module)
{
    weft_block *block = WF_NEW(module->arena, weft_block);
    block->module = module;
    block->id = (uint32_t)module->block_count++;
    return block;
}

void wf_region_append(weft_region *region, weft_block *block)
{
    block->region = region;
    block->module->names_unsettled = true;
    *(region->last ? &region->last->next : &region->first) = block;
    region->last = block;
}

weft_value *wf_block_add_argument(weft_block *block, const wf_term *type)
{
    weft_value *value = wf_value_create(block->module);
    value->type = type;
    wf_as_argument(value)->block = block;
    block->module->names_unsettled = true;
    value->index = (uint32_t)block->arguments.count;
    WF_PUSH(block->module->arena, block->arguments, value);
    return value;
}

static bool is_defined_within(const weft_value *value, const weft_op *op)
{
    const weft_op *owner = value->is_result ? wf_parent(wf_value_op(value)) : wf_defining_op(value);
    while (owner && owner != op)
        owner = wf_parent(owner);
    return owner != NULL;
}

wf_use_vec wf_captures_of(wf_arena *arena, const weft_op *op)
{
    wf_use_vec uses = {0};
    if (!wf_region_count(op) || wf_has_trait(op, WF_IS_ISOLATED))
        return uses;
    for (const weft_op *inner = wf_walk_next(op, op); inner; inner = wf_walk_next(inner, op))
        for (size_t i = 0; i < inner->operand_count; i++)
            if (!is_defined_within(wf_operand(inner, i), op))
                WF_PUSH(arena, uses, wf_use_at(inner, i));
    return uses;
}
