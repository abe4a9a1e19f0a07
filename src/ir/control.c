#include "ir/control.h"

#include "support/checked.h"

bool wf_is_choice(const weft_op *op)
{
    if (!wf_has_trait(op, WF_IS_CHOICE) || wf_region_count(op) == 0 || wf_region_count(op) > 2)
        return false;
    for (size_t i = 0; i < wf_region_count(op); i++)
        if (wf_region(op, i)->first != wf_region(op, i)->last)
            return false;
    return true;
}

bool wf_lets_copies_pass(const weft_op *op)
{
    const weft_op *owner = wf_code(op) == WF_OP_YIELD ? wf_parent(op) : op;
    return wf_code(owner) == WF_OP_FOR || wf_is_choice(owner);
}

int64_t wf_most_runs(const weft_op *op)
{
    if (wf_code(op) == WF_OP_FOR)
        return wf_trip_count(op);
    return wf_is_choice(op) ? 1 : WF_UNKNOWN;
}

uint32_t wf_end_position(const weft_op *op)
{
    for (;;) {
        const weft_op *last = NULL;
        WF_EACH_CHILD_BLOCK (block, op)
            last = block->last ? block->last : last;
        if (!last)
            return op->position + 1;
        op = last;
    }
}

bool wf_mark_repeating_blocks(wf_arena *arena, const weft_region *region, bool *repeats)
{
    if (region->first == region->last)
        return false;
    WF_VEC(const weft_block *) blocks = {0};
    WF_EACH_BLOCK (block, region)
        if (block->last)
            WF_PUSH(arena, blocks, block);
    bool any = false;
    int64_t lowest_target = INT64_MAX;
    for (size_t i = blocks.count; i-- > 0;) {
        const weft_op *last = blocks.items[i]->last;
        for (size_t k = 0; k < wf_successor_count(last); k++)
            if (wf_successors(last)[k]->last)
                lowest_target = wf_min(lowest_target, wf_successors(last)[k]->last->position);
        any |= lowest_target <= last->position;
        if (repeats)
            repeats[blocks.items[i]->id] = lowest_target <= last->position;
    }
    return any;
}

bool wf_has_backward_branch(wf_arena *arena, const weft_op *func)
{
    for (const weft_op *op = func; op; op = wf_next_in_function(op, func))
        for (size_t i = 0; i < wf_region_count(op); i++)
            if (wf_mark_repeating_blocks(arena, wf_region(op, i), NULL))
                return true;
    return false;
}

weft_block *wf_stack_scope(const weft_op *op)
{
    while (wf_parent(op) && !wf_has_trait(wf_parent(op), WF_IS_STACK_SCOPE | WF_IS_ISOLATED))
        op = wf_parent(op);
    return op->block;
}

const weft_op *wf_parallel_owner(const weft_op *op)
{
    for (op = wf_parent(op); op && wf_code(op) != WF_OP_FUNC; op = wf_parent(op))
        if (wf_has_trait(op, WF_IS_PARALLEL))
            return op;
    return NULL;
}
