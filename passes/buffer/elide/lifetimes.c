/* For --elide-copies: a buffer that gains a later reader must live until then, and in L1 there
 * must be room for it all the way. */
#include "passes/buffer/elide/elide.h"

#include "dialect/weft/weft.h"
#include "ir/attr.h"
#include "ir/control.h"
#include "ir/func.h"

/* More than any budget, with room left to add to it. */
#define NO_ROOM (INT64_MAX / 2)

/* Nothing is stretched across a call, since the callee's buffers may be stretching too. */
static int64_t need_at(const wf_elider *e, const weft_op *op)
{
    const weft_op *func = wf_enclosing(op, WF_OP_FUNC);
    if (!func || func == op)
        return 0;
    int64_t need = wf_l1_at(e->usage, op)->need;
    return need == WF_UNKNOWN || wf_is_any_call(op) ? NO_ROOM : wf_min(need, NO_ROOM);
}

static bool measure_l1(wf_elider *e)
{
    e->usage = wf_l1_usage_of(e->buffers);
    if (!e->usage)
        return false;
    size_t count = wf_end_position(e->module->root);
    int64_t *needs = WF_NEW_ARRAY(e->arena, int64_t, count);
    WF_WALK (op, e->module->root)
        needs[op->position] = need_at(e, op);
    e->need = wf_range_max_create(e->arena, count);
    wf_range_max_fill(&e->need, needs, count);
    return true;
}

/* The positions [begin, end) take `bytes` more. */
typedef struct claim {
    size_t begin, end;
    int64_t bytes;
} claim;

static void apply(wf_elider *e, claim c, int64_t sign)
{
    if (c.begin < c.end)
        wf_range_max_add(&e->need, c.begin, c.end, sign * c.bytes);
}

static claim until_dealloc(const wf_elider *e, const wf_root *gone)
{
    const weft_op *dealloc = gone ? e->facts[gone->index].dealloc : NULL;
    int64_t bytes = dealloc ? wf_root_l1_bytes(e->usage, gone) : WF_UNKNOWN;
    if (bytes == WF_UNKNOWN)
        return (claim){0};
    return (claim){wf_value_op(gone->value)->position, (size_t)dealloc->position + 1, -bytes};
}

/* There must be room from the buffer's last use on, not only from its dealloc: --reorder-copies
 * would have freed it there. */
static bool take_room(wf_elider *e, const wf_root *source, const weft_op *until,
                      const wf_root *gone)
{
    if (wf_is_pinned(source->value) || !(e->usage || measure_l1(e)))
        return false;
    const wf_root_facts *facts = &e->facts[source->index];
    size_t end = wf_end_position(until);
    claim longer = {facts->dealloc ? (size_t)facts->dealloc->position + 1 : end, end,
                    wf_root_l1_bytes(e->usage, source)};
    if (longer.bytes == WF_UNKNOWN || longer.bytes > NO_ROOM / 2)
        return false;
    claim saved = until_dealloc(e, gone);
    apply(e, longer, 1);
    apply(e, saved, 1);
    const wf_function_l1 *func = wf_l1_of_function(e->usage, wf_enclosing(until, WF_OP_FUNC));
    size_t begin = (size_t)wf_min(facts->last_use->position + 1, (int64_t)longer.begin);
    if (wf_range_max_get(&e->need, begin, end) <= func->device->l1_bytes - func->held_by_callers)
        return true;
    apply(e, longer, -1);
    apply(e, saved, -1);
    return false;
}

bool wf_keep_alive(wf_elider *e, const wf_root *source, weft_op *until, const wf_root *gone,
                   wf_verdict *why)
{
    wf_root_facts *facts = &e->facts[source->index];
    /* In the buffer's own block, so that one that a loop reads lives through the loop. */
    weft_op *outermost = wf_ancestor_in(until, wf_value_block(source->value));
    weft_op *last = outermost ? outermost : until;
    if (source->kind == WF_ROOT_ARGUMENT || source->is_constant ||
        facts->last_use->position >= last->position)
        return true;
    if (source->space == WF_SPACE_L1 &&
        (source->kind != WF_ROOT_ALLOC || !take_room(e, source, last, gone))) {
        *why = (wf_verdict){WF_FATE_BUDGET, source->value, until};
        return false;
    }
    facts->last_use = last;
    if (facts->dealloc && outermost && facts->dealloc->position < last->position) {
        wf_op_move(facts->dealloc, wf_after(last));
        facts->dealloc->position = wf_end_position(last) - 1;
        if (source->space == WF_SPACE_L1)
            wf_edit_note(e->edit, until, WF_CHANGED_LIFETIMES);
    }
    return true;
}
