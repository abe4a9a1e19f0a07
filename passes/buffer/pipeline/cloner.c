#include "passes/buffer/pipeline/cloner.h"

#include "ir/clone.h"

wf_cloner wf_cloner_at(const wf_loop_body *body, wf_cursor where, const wf_cloner *outer)
{
    return (wf_cloner){body, where, outer, {.arena = body->arena}};
}

void wf_substitute(wf_cloner *cloner, const weft_value *original, weft_value *value)
{
    *wf_map_slot(&cloner->values, WF_KEY(original->id)) = value;
}

static weft_value *substitute_for(const wf_cloner *cloner, const weft_value *original)
{
    weft_value *value = NULL;
    for (; cloner && !value; cloner = cloner->outer)
        value = wf_map_get(&cloner->values, WF_KEY(original->id));
    return value;
}

weft_value *wf_clone_value(wf_cloner *cloner, weft_value *original)
{
    weft_value *known = substitute_for(cloner, original);
    if (known || !wf_value_op(original) || wf_effect_of(wf_value_op(original)) != WF_EFFECT_PURE)
        return known ? known : original;
    /* A view from before the loop has to follow its buffer too. */
    const wf_root *root = wf_root_of(cloner->body->buffers, original);
    bool is_stale =
        wf_is_view(wf_value_op(original)) && root && substitute_for(cloner, root->value);
    if (!is_stale && !wf_ancestor_in(wf_value_op(original), wf_body(cloner->body->loop)))
        return original;
    return wf_result(wf_clone_with_inputs(cloner, wf_value_op(original)), original->index);
}

static bool is_defined_within(const weft_value *value, const weft_op *op)
{
    const weft_op *owner = wf_block_owner(wf_value_block(value));
    while (owner && owner != op)
        owner = wf_parent(owner);
    return owner;
}

weft_op *wf_clone_with_inputs(wf_cloner *cloner, weft_op *original)
{
    wf_value_map map = {.copies.arena = cloner->body->arena};
    WF_WALK (op, original)
        for (size_t i = 0; i < op->operand_count; i++)
            if (!is_defined_within(wf_operand(op, i), original))
                wf_map_value(&map, wf_operand(op, i), wf_clone_value(cloner, wf_operand(op, i)));
    weft_op *clone = wf_clone_at(cloner->where, original, &map);
    for (size_t i = 0; i < original->result_count; i++)
        wf_substitute(cloner, wf_result(original, i), wf_result(clone, i));
    return clone;
}
