#include "buffer/carried.h"

#include "buffer/identity.h"
#include "ir/control.h"

enum {
    FOLLOWED_OPERANDS = 4, /* of a copy; only a weft.copy_region has more */
    BASE_STEPS = 1 << 22,
    STEPS_PER_QUESTION = 64
};

struct wf_aliases {
    const wf_root *then[FOLLOWED_OPERANDS]; /* as the copy named them */
    const wf_root *now[FOLLOWED_OPERANDS];  /* each is in scope, or NULL */
};

struct wf_carried {
    const wf_buffers *buffers;
    bool *is_followed;         /* by group */
    wf_identities *identities; /* made for the first copy that needs them */
    const weft_op *func;       /* the last that they have taken in */
    int64_t steps;
};

/* Only loops and choices show all that a name may stand for. And the buffers that one alloc makes
 * on two trips may lie at one address, so they never count as two. */
static bool can_follow(wf_roots group)
{
    uint32_t carried_until = 0;
    WF_EACH (const wf_root *const, each, group) {
        const weft_value *value = (*each)->value;
        if (!value)
            return false;
        const weft_op *op = wf_defining_op(value);
        if ((*each)->kind == WF_ROOT_ALLOC && op->position < carried_until)
            return false;
        if (wf_code(op) == WF_OP_FOR)
            carried_until = (uint32_t)wf_max(carried_until, wf_end_position(op));
        else if (!wf_is_distinct(*each) &&
                 !(wf_is_choice(op) && wf_value_op(value) && !value->bound))
            return false;
    }
    return group.count > 1;
}

wf_carried *wf_carried_of(const wf_buffers *buffers)
{
    wf_carried *carried = WF_NEW(buffers->arena, wf_carried);
    *carried = (wf_carried){.buffers = buffers,

                            .is_followed = WF_NEW_ARRAY(buffers->arena, bool, buffers->group_count),
                            .steps = BASE_STEPS};
    for (uint32_t group = 0; group < buffers->group_count; group++)
        carried->is_followed[group] = can_follow(wf_group_roots(buffers, group));
    return carried;
}

static void take_in(wf_carried *carried, const weft_op *func)
{
    if (!carried->identities)
        carried->identities = wf_identities_create(carried->buffers->arena, carried->buffers);
    if (carried->func != func)
        wf_add_identities(carried->identities, func,
                          wf_has_backward_branch(carried->buffers->arena, func));
    carried->func = func;
}

const wf_aliases *wf_aliases_of(wf_carried *carried, const weft_op *copy)
{
    wf_aliases aliases = {0};
    size_t count = 0;
    for (size_t i = 0; i < copy->operand_count && count < FOLLOWED_OPERANDS; i++) {
        const wf_root *root = wf_root_of(carried->buffers, wf_operand(copy, i));
        if (root && carried->is_followed[root->group]) {
            aliases.then[count] = aliases.now[count] = root;
            count++;
        }
    }
    if (!count)
        return NULL;
    take_in(carried, wf_enclosing(copy, WF_OP_FUNC));
    return wf_duplicate(carried->buffers->arena, &aliases, sizeof aliases);
}

bool wf_same_aliases(const wf_aliases *a, const wf_aliases *b)
{
    return a == b || (a && b && memcmp(a, b, sizeof *a) == 0);
}

typedef struct passing {
    const weft_value *from, *to;
} passing;

/* For one of the results of the block's op. */
static passing passed_at(wf_edge edge, const weft_block *block, size_t index)
{
    const weft_op *owner = wf_block_owner(block), *yield = block->last;
    const weft_value *result = wf_result(owner, index);
    const weft_value *yielded =
        yield && index < yield->operand_count ? wf_operand(yield, index) : NULL;
    if (edge == WF_OUT_OF_CHOICE)
        return (passing){yielded, result};
    const weft_value *argument = block->arguments.items[index + 1];
    if (edge == WF_INTO_LOOP)
        return (passing){wf_operand(owner, WF_FOR_CONTROL_OPERANDS + index), argument};
    return edge == WF_TO_NEXT_TRIP ? (passing){yielded, argument} : (passing){argument, result};
}

static const wf_root *name_after(const wf_buffers *buffers, const wf_root *name, wf_edge edge,
                                 const weft_block *block)
{
    for (size_t i = 0; i < wf_block_owner(block)->result_count; i++) {
        passing passed = passed_at(edge, block, i);
        if (passed.from && wf_root_of(buffers, passed.from) == name)
            return wf_root_of(buffers, passed.to);
    }
    return wf_value_block(name->value) == block ? NULL : name;
}

const wf_aliases *wf_aliases_after(const wf_carried *carried, const wf_aliases *aliases,
                                   wf_edge edge, const weft_block *block)
{
    if (!aliases)
        return NULL;
    wf_aliases after = *aliases;
    for (size_t i = 0; i < FOLLOWED_OPERANDS; i++)
        if (after.now[i])
            after.now[i] = name_after(carried->buffers, after.now[i], edge, block);
    return wf_same_aliases(aliases, &after)
               ? aliases
               : wf_duplicate(carried->buffers->arena, &after, sizeof after);
}

bool wf_is_other_buffer(wf_carried *carried, const wf_aliases *aliases, const wf_root *then,
                        const wf_root *now)
{
    carried->steps += STEPS_PER_QUESTION;
    for (size_t i = 0; aliases && i < FOLLOWED_OPERANDS; i++)
        if (aliases->now[i] && aliases->then[i] == then)
            return !wf_may_be_same(carried->identities, aliases->now[i], now, &carried->steps);
    return false;
}
