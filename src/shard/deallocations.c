#include "shard/deallocations.h"

#include "dialect/tt/ttnn_config.h"
#include "dialect/weft/weft.h"

static bool is_returned(const weft_value *value)
{
    WF_EACH_USE (use, value)
        if (wf_code(wf_user(use)) == WF_OP_RETURN)
            return true;
    return false;
}

/* By set: the node after the last use of any of its tensors. */
static const size_t *last_uses(wf_arena *arena, const wf_tensor_lifetimes *l)
{
    size_t *needed_until = WF_NEW_ARRAY(arena, size_t, l->sets.count);
    WF_EACH (wf_tensor *, tensor, l->graph->tensors) {
        size_t *until = &needed_until[(*tensor)->set->index];
        size_t own = l->lives[(*tensor)->index].used_until;
        *until = own > *until ? own : *until;
    }
    return needed_until;
}

void wf_add_deallocations(wf_arena *arena, const wf_tensor_lifetimes *l, const bool *needs_one)
{
    const weft_block *body = wf_body(l->graph->func);
    const size_t *needed_until = last_uses(arena, l);
    for (size_t i = l->graph->tensors.count; i-- > 0;) {
        const wf_tensor *tensor = l->graph->tensors.items[i];
        wf_tensor_life *life = &l->lives[i];
        const weft_op *maker = wf_value_op(tensor->value);
        bool was_implicit = !l->deallocates && tensor->space == WF_SPACE_L1 && maker &&
                            maker->block == body && !wf_is_cached_call(maker);
        if (life->deallocate || !(needs_one[i] || was_implicit) || is_returned(tensor->value))
            continue;
        /* A destination and its result are one tensor to the runtime, so they end together. */
        size_t until = life->is_updated_form ? needed_until[tensor->set->index] : life->used_until;
        weft_op *last = wf_ancestor_in(l->graph->nodes.items[until - 1].op, body);
        if (last->next)
            life->deallocate = wf_ttnn_build_deallocate(wf_after(last), tensor->value, last);
    }
}

void wf_delay_deallocations(wf_arena *arena, const wf_tensor_lifetimes *l)
{
    const size_t *needed_until = last_uses(arena, l);
    WF_EACH (wf_tensor *, tensor, l->graph->tensors) {
        wf_tensor_life *life = &l->lives[(*tensor)->index];
        if (!life->deallocate)
            continue;
        size_t until = wf_ttnn_is_forced(life->deallocate) ? needed_until[(*tensor)->set->index]
                                                           : life->used_until;
        weft_op *last = l->graph->nodes.items[until - 1].op;
        if (life->held_until < until && last->next)
            wf_op_move(life->deallocate, wf_after(last));
    }
}

void wf_force_last_deallocations(wf_arena *arena, const wf_tensor_lifetimes *l,
                                 const bool *needs_one)
{
    typedef struct sharers {
        size_t count;
        weft_op *last;
        bool is_freed_elsewhere; /* by the caller, or by a convolution */
    } sharers;
    sharers *sets = WF_NEW_ARRAY(arena, sharers, l->sets.count);
    wf_number_ops(l->graph->func);
    WF_EACH (wf_tensor *, tensor, l->graph->tensors) {
        sharers *set = &sets[(*tensor)->set->index];
        weft_op *op = l->lives[(*tensor)->index].deallocate;
        set->count++;
        set->is_freed_elsewhere |= !op;
        if (op && (!set->last || op->position > set->last->position))
            set->last = op;
    }
    WF_EACH (const wf_node, node, l->graph->nodes)
        if (node->kind == WF_NODE_COMPUTE && wf_frees_memory(l->graph, node, 0))
            sets[wf_operand_tensor(l->graph, node->op, 0)->set->index].is_freed_elsewhere = true;
    WF_EACH (wf_alias_set *const, set, l->sets) {
        const sharers *s = &sets[(*set)->index];
        if (s->count > 1 && !s->is_freed_elsewhere && needs_one[(*set)->first->index])
            wf_ttnn_force(s->last);
    }
}
