/* For each copy: how far it moved, and what keeps it from going higher. */
#include "dialect/weft/weft.h"
#include "ir/attr.h"
#include "ir/module.h"
#include "passes/buffer/reorder/reorder.h"

typedef struct explainer {
    const wf_stretch *stretch;
    const wf_order *order;
    uint32_t *positions;     /* by task */
    int64_t *computes_above; /* by task, in the input */
    uint32_t *taken_at;      /* by buffer: the position of its first user */
    /* Of what stands above the current copy: */
    int64_t computes;
    uint32_t last_compute, last_copy; /* positions, or WF_NO_TASK */
} explainer;

static const wf_task *task_at(const explainer *e, uint32_t position)
{
    return &e->stretch->problem.tasks.items[e->order->tasks[position]];
}

static const char *name_at(const explainer *e, uint32_t position)
{
    wf_arena *arena = e->stretch->arena;
    const weft_op *op = e->stretch->task_ops.items[e->order->tasks[position]];
    const char *name = op->name->full;
    if (wf_is_copy(op))
        name = "the copy";
    else if (wf_code(op) == WF_OP_COMPUTE)
        name = wf_format(arena, "compute %s", wf_spell(arena, wf_compute_kernel(op)));
    return wf_op_line(op) ? wf_format(arena, "%s on line %u", name, wf_op_line(op)) : name;
}

/* The lowest position of a task that it depends on, if that is not above the last compute. */
static uint32_t blocking_dependence(const explainer *e, uint32_t position)
{
    uint32_t lowest = WF_NO_TASK;
    WF_EACH (const uint32_t, earlier, task_at(e, position)->follows) {
        uint32_t at = e->positions[*earlier];
        if (at >= e->last_compute && (lowest == WF_NO_TASK || at > lowest))
            lowest = at;
    }
    return lowest;
}

static int64_t bytes_taken_since_compute(const explainer *e, uint32_t position)
{
    int64_t bytes = 0;
    WF_EACH (const uint32_t, index, task_at(e, position)->buffers) {
        const wf_task_buffer *buffer = &e->stretch->problem.buffers.items[*index];
        if (!buffer->live_in && e->taken_at[*index] > e->last_compute)
            bytes += buffer->bytes;
    }
    return bytes;
}

static const char *what_stops(const explainer *e, uint32_t position, int64_t rise)
{
    const wf_stretch *s = e->stretch;
    int64_t most_moves = s->reorder->most_moves;
    if (e->last_compute == WF_NO_TASK)
        return s->start
                   ? wf_format(s->arena, "no copy crosses the '%s' above it", s->start->name->full)
                   : "no compute is above it in its block";
    uint32_t dependence = blocking_dependence(e, position);
    if (dependence != WF_NO_TASK)
        return wf_format(s->arena, "it depends on %s", name_at(e, dependence));
    if (most_moves != WF_UNKNOWN && rise >= most_moves)
        return wf_format(s->arena, "max-moves is %s", wf_grouped(most_moves).text);
    if (most_moves != WF_UNKNOWN && e->last_copy != WF_NO_TASK && e->last_copy > e->last_compute)
        return wf_format(s->arena, "it stops at %s", name_at(e, e->last_copy));
    int64_t bytes = bytes_taken_since_compute(e, position), room = e->order->room[e->last_compute];
    if (bytes > room || most_moves != WF_UNKNOWN)
        return wf_format(s->arena, "it needs %s B of L1, and %s leaves %s B",
                         wf_grouped(bytes).text, name_at(e, e->last_compute),
                         wf_grouped(wf_max(room, 0)).text);
    return rise < 0 ? "it is not needed sooner" : "no faster order was found with it higher";
}

static void explain_copy(const explainer *e, uint32_t position)
{
    uint32_t task = e->order->tasks[position];
    const weft_op *op = e->stretch->task_ops.items[task];
    int64_t rise = e->computes_above[task] - e->computes, distance = rise < 0 ? -rise : rise;
    if (task_at(e, position)->kind == WF_TASK_LOCAL_COPY)
        wf_op_remark(op, "copy stays: it writes local memory, which every compute reads");
    else if (rise)
        wf_op_remark(op, "copy moved %s past %s compute%s: %s", rise > 0 ? "up" : "down",
                     wf_grouped(distance).text, wf_plural(distance), what_stops(e, position, rise));
    else
        wf_op_remark(op, "copy stays: %s", what_stops(e, position, rise));
}

void wf_explain_order(const wf_stretch *stretch, const wf_order *order)
{
    uint32_t count = (uint32_t)stretch->task_ops.count;
    explainer e = {.stretch = stretch,
                   .order = order,
                   .positions = WF_NEW_ARRAY(stretch->arena, uint32_t, count),
                   .computes_above = WF_NEW_ARRAY(stretch->arena, int64_t, count + (size_t)1),
                   .taken_at = WF_NEW_ARRAY(stretch->arena, uint32_t, stretch->buffers.count),
                   .last_compute = WF_NO_TASK,
                   .last_copy = WF_NO_TASK};
    for (uint32_t task = 0; task < count; task++)
        e.computes_above[task + 1] =
            e.computes_above[task] + (stretch->problem.tasks.items[task].kind == WF_TASK_COMPUTE);
    for (uint32_t position = count; position-- > 0;) {
        e.positions[order->tasks[position]] = position;
        WF_EACH (const uint32_t, buffer, task_at(&e, position)->buffers)
            e.taken_at[*buffer] = position;
    }
    for (uint32_t position = 0; position < count; position++) {
        if (wf_is_copy_task(task_at(&e, position))) {
            explain_copy(&e, position);
            e.last_copy = position;
        } else if (task_at(&e, position)->kind == WF_TASK_COMPUTE) {
            e.computes++;
            e.last_compute = position;
        }
    }
}
