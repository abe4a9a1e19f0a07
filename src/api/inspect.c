/* Walking and reading ops, blocks and values. The root op, which stands for the file, is never
 * handed out. */
#include "api/api.h"
#include "ir/func.h"
#include "ir/names.h"

enum {
    LONGEST_EXPANDED_LOCATION = 1 << 16
};

/* The root of a walk, or NULL if the op is not within it. */
static const weft_op *walk_root(const weft_op *op, const weft_op *root)
{
    if (op && !root)
        root = wf_module_of(op)->root;
    return wf_is_within(op, root) ? root : NULL;
}

weft_op *weft_op_walk_next(const weft_op *op, const weft_op *root)
{
    root = walk_root(op, root);
    return root ? wf_walk_next(op, root) : NULL;
}

weft_op *weft_op_walk_past(const weft_op *op, const weft_op *root)
{
    root = walk_root(op, root);
    return root ? wf_walk_past(op, root) : NULL;
}

weft_op *weft_op_next(const weft_op *op)
{
    return op ? op->next : NULL;
}

weft_op *weft_op_previous(const weft_op *op)
{
    return op ? op->previous : NULL;
}

weft_op *weft_op_parent(const weft_op *op)
{
    return weft_block_parent(weft_op_block(op));
}

weft_block *weft_op_block(const weft_op *op)
{
    return op ? op->block : NULL;
}

weft_module *weft_op_module(const weft_op *op)
{
    return op ? wf_module_of(op) : NULL;
}

const char *weft_op_name(const weft_op *op)
{
    return op ? op->name->full : NULL;
}

bool weft_op_is_opaque(const weft_op *op)
{
    return op && op->form == WF_FORM_OPAQUE;
}

size_t weft_op_line(const weft_op *op)
{
    if (!op)
        return 0;
    WF_GUARD(guard, wf_module_of(op)->context, 0);
    size_t line = wf_op_line(op);
    wf_guard_leave(&guard);
    return line;
}

const char *weft_op_location(const weft_op *op)
{
    if (!op || !op->location)
        return NULL;
    WF_GUARD(guard, wf_module_of(op)->context, NULL);
    wf_text *text = wf_template(wf_module_of(op));
    if (op->location->expanded_bytes <= LONGEST_EXPANDED_LOCATION)
        wf_put_expanded_place(text, op->location);
    else
        wf_put_term(text, op->location);
    const char *location = wf_lasting_text(wf_module_of(op), wf_text_str(text));
    wf_guard_leave(&guard);
    return location;
}

size_t weft_op_operand_count(const weft_op *op)
{
    return op ? op->operand_count : 0;
}

weft_value *weft_op_operand(const weft_op *op, size_t index)
{
    return index < weft_op_operand_count(op) ? wf_operand(op, index) : NULL;
}

size_t weft_op_result_count(const weft_op *op)
{
    return op ? op->result_count : 0;
}

weft_value *weft_op_result(const weft_op *op, size_t index)
{
    return index < weft_op_result_count(op) ? wf_result(op, index) : NULL;
}

size_t weft_op_region_count(const weft_op *op)
{
    return op ? wf_region_count(op) : 0;
}

weft_region *weft_op_region(const weft_op *op, size_t index)
{
    return index < weft_op_region_count(op) ? wf_region(op, index) : NULL;
}

size_t weft_op_successor_count(const weft_op *op)
{
    return op ? wf_successor_count(op) : 0;
}

weft_block *weft_op_successor(const weft_op *op, size_t index)
{
    return index < weft_op_successor_count(op) ? wf_successors(op)[index] : NULL;
}

weft_block *weft_op_body(const weft_op *op)
{
    return op ? wf_body(op) : NULL;
}

const weft_attr *weft_op_attr(const weft_op *op, const char *key)
{
    const weft_attr *property = weft_attr_lookup(weft_op_properties(op), key);
    return property ? property : weft_attr_lookup(weft_op_attributes(op), key);
}

const weft_attr *weft_op_properties(const weft_op *op)
{
    return op ? (const weft_attr *)op->properties : NULL;
}

const weft_attr *weft_op_attributes(const weft_op *op)
{
    return op ? (const weft_attr *)op->attributes : NULL;
}

weft_block *weft_region_first_block(const weft_region *region)
{
    return region ? region->first : NULL;
}

weft_block *weft_block_next(const weft_block *block)
{
    return block ? block->next : NULL;
}

weft_op *weft_block_parent(const weft_block *block)
{
    weft_op *owner = block ? wf_block_owner(block) : NULL;
    return owner && wf_code(owner) != WF_OP_FILE ? owner : NULL;
}

weft_op *weft_block_first_op(const weft_block *block)
{
    return block ? block->first : NULL;
}

weft_op *weft_block_last_op(const weft_block *block)
{
    return block ? block->last : NULL;
}

size_t weft_block_argument_count(const weft_block *block)
{
    return block ? block->arguments.count : 0;
}

weft_value *weft_block_argument(const weft_block *block, size_t index)
{
    return index < weft_block_argument_count(block) ? block->arguments.items[index] : NULL;
}

const weft_type *weft_value_type(const weft_value *value)
{
    return value ? (const weft_type *)value->type : NULL;
}

const char *weft_value_name(const weft_value *value)
{
    if (!value)
        return NULL;
    weft_module *module = wf_value_module(value);
    WF_GUARD(guard, module->context, NULL);
    wf_settle_names(module);
    wf_text *text = wf_template(module);
    wf_put_value(text, value);
    const char *name = wf_lasting_text(module, wf_text_str(text));
    wf_guard_leave(&guard);
    return name;
}

weft_op *weft_value_op(const weft_value *value)
{
    return value ? wf_value_op(value) : NULL;
}

weft_block *weft_value_block(const weft_value *value)
{
    return value ? wf_value_block(value) : NULL;
}

const weft_attr *weft_value_attr(const weft_value *value, const char *key)
{
    if (!value || !key)
        return NULL;
    WF_GUARD(guard, wf_value_module(value)->context, NULL);
    const wf_term *attr = wf_value_attr(value, key);
    wf_guard_leave(&guard);
    return (const weft_attr *)attr;
}

/* weft_use is wf_use under another name. */
static const wf_use *use_of(const weft_use *use)
{
    return (const wf_use *)use;
}

const weft_use *weft_value_first_use(const weft_value *value)
{
    return value ? (const weft_use *)value->uses : NULL;
}

const weft_use *weft_use_next(const weft_use *use)
{
    return use ? (const weft_use *)use_of(use)->next : NULL;
}

weft_op *weft_use_op(const weft_use *use)
{
    return use ? wf_user(use_of(use)) : NULL;
}

size_t weft_use_index(const weft_use *use)
{
    return use ? wf_operand_index(use_of(use)) : 0;
}
