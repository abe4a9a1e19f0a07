/* From an order of tasks back to ops. An L1 alloc comes just before its first user. Views,
 * constants and other allocs keep their place among the computes unless a copy needs them sooner.
 */
#include "passes/buffer/reorder/reorder.h"

typedef struct placer {
    const wf_stretch *stretch;
    bool *is_task, *placed; /* by slot */
    size_t passed;          /* the slots below it have been considered */
    wf_index_vec batch;
} placer;

/* Its place among the stretch's ops; SIZE_MAX if it is outside. */
static size_t slot_of(const placer *p, const weft_op *op)
{
    size_t slot = op ? p->stretch->reorder->op_slots[op->id] : SIZE_MAX;
    return slot < p->stretch->ops.count && p->stretch->ops.items[slot] == op ? slot : SIZE_MAX;
}

static bool is_missing(const placer *p, const weft_op *op)
{
    size_t slot = slot_of(p, op);
    return slot != SIZE_MAX && !p->placed[slot];
}

static void add_to_batch(placer *p, const weft_op *op)
{
    if (!is_missing(p, op))
        return;
    p->placed[slot_of(p, op)] = true;
    WF_PUSH(p->stretch->arena, p->batch, (uint32_t)slot_of(p, op));
}

static void add_what_it_needs(placer *p, const weft_op *op)
{
    /* The body of a linalg op may use scalars from outside. */
    const weft_op *user = op;
    do
        for (size_t i = 0; i < user->operand_count; i++)
            add_to_batch(p, wf_value_op(wf_operand(user, i)));
    while ((user = wf_walk_next(user, op)));
    const wf_stretch_buffer *freed =
        wf_code(op) == WF_OP_DEALLOC ? wf_stretch_buffer_of(p->stretch, wf_operand(op, 0)) : NULL;
    if (freed)
        WF_EACH (weft_op *, view, freed->views)
            add_to_batch(p, *view);
}

/* Whether it can stand at its old place at no cost in L1. */
static bool can_stay(const placer *p, size_t slot)
{
    const wf_reorder *reorder = p->stretch->reorder;
    const weft_op *op = p->stretch->ops.items[slot];
    if (p->is_task[slot] || wf_code(op) == WF_OP_DEALLOC ||
        (wf_code(op) == WF_OP_ALLOC &&
         wf_root_l1_bytes(reorder->usage, wf_root_of(reorder->buffers, wf_result(op, 0)))))
        return false;
    for (size_t i = 0; i < op->operand_count; i++)
        if (is_missing(p, wf_value_op(wf_operand(op, i))))
            return false;
    return true;
}

/* Places the op after what it needs, and after what can stay among the slots below `limit`. */
static void place(placer *p, weft_op *op, size_t limit)
{
    const wf_op_vec *ops = &p->stretch->ops;
    p->batch.count = 0;
    add_what_it_needs(p, op);
    for (size_t i = 0; i < p->batch.count; i++)
        add_what_it_needs(p, ops->items[p->batch.items[i]]);
    for (; p->passed < limit; p->passed++)
        if (can_stay(p, p->passed))
            add_to_batch(p, ops->items[p->passed]);
    wf_sort_indices(&p->batch);
    add_to_batch(p, op);
    WF_EACH (const uint32_t, slot, p->batch)
        wf_op_move(ops->items[*slot], p->stretch->end);
}

/* The deallocs before each position, as lists through `next`, in their old order. */
static uint32_t *list_deallocs(const placer *p, const wf_order *order, uint32_t *next)
{
    const wf_stretch *s = p->stretch;
    uint32_t *first = WF_NEW_ARRAY(s->arena, uint32_t, s->task_ops.count + 1);
    for (size_t position = 0; position <= s->task_ops.count; position++)
        first[position] = WF_NO_TASK;
    for (uint32_t slot = (uint32_t)s->ops.count; slot-- > 0;) {
        const weft_op *op = s->ops.items[slot];
        if (wf_code(op) != WF_OP_DEALLOC || p->is_task[slot])
            continue;
        ptrdiff_t buffer = wf_stretch_buffer_of(s, wf_operand(op, 0)) - s->buffers.items;
        next[slot] = first[order->freed_before[buffer]];
        first[order->freed_before[buffer]] = slot;
    }
    return first;
}

void wf_apply_order(const wf_stretch *s, const wf_order *order)
{
    placer p = {.stretch = s,
                .is_task = WF_NEW_ARRAY(s->arena, bool, s->ops.count),
                .placed = WF_NEW_ARRAY(s->arena, bool, s->ops.count)};
    for (uint32_t slot = 0; slot < s->ops.count; slot++)
        s->reorder->op_slots[s->ops.items[slot]->id] = slot;
    WF_EACH (weft_op *, op, s->task_ops)
        p.is_task[slot_of(&p, *op)] = true;
    uint32_t *next = WF_NEW_ARRAY(s->arena, uint32_t, s->ops.count);
    const uint32_t *first = list_deallocs(&p, order, next);

    size_t count = s->task_ops.count, next_fixed = 0;
    for (size_t position = 0; position <= count; position++) {
        for (uint32_t slot = first[position]; slot != WF_NO_TASK; slot = next[slot])
            place(&p, s->ops.items[slot], 0);
        if (position == count)
            break;
        while (next_fixed < count && (s->problem.tasks.items[next_fixed].kind == WF_TASK_COPY ||
                                      !is_missing(&p, s->task_ops.items[next_fixed])))
            next_fixed++;
        weft_op *op = s->task_ops.items[order->tasks[position]];
        place(&p, op, order->tasks[position] <= next_fixed ? slot_of(&p, op) : 0);
    }
    WF_EACH (weft_op *, op, s->ops)
        if (is_missing(&p, *op))
            place(&p, *op, 0);
}
