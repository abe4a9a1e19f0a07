/* From a stretch of ops to the plain numbers that the search works on. */
#include "buffer/transfer.h"
#include "passes/buffer/reorder/reorder.h"
#include "schedule/timeline.h"

typedef struct poser {
    wf_stretch *stretch;
    const wf_reorder *reorder;
    const wf_device *device;
    int64_t largest; /* of any figure, so that no sum can overflow */
    wf_access_vec accesses;
    wf_index_vec buffers;
} poser;

wf_stretch_buffer *wf_stretch_buffer_of(const wf_stretch *stretch, const weft_value *value)
{
    const wf_root *root = wf_root_of(stretch->reorder->buffers, value);
    size_t slot = root ? stretch->reorder->root_slots[root->index] : SIZE_MAX;
    bool found = slot < stretch->buffers.count && stretch->buffers.items[slot].root == root;
    return found ? &stretch->buffers.items[slot] : NULL;
}

/* Whether all its uses name it, so that its dealloc can go by them. */
static bool can_free_anywhere(const wf_reorder *reorder, const wf_root *root)
{
    return wf_is_distinct(root) && !reorder->anchored[root->index] &&
           wf_group_roots(reorder->buffers, root->group).count == 1;
}

static void add_buffer(poser *p, const wf_root *root, bool live_in)
{
    wf_stretch *s = p->stretch;
    int64_t bytes = wf_min(wf_root_l1_bytes(p->reorder->usage, root), p->largest);
    if (!bytes && !live_in)
        return;
    p->reorder->root_slots[root->index] = (uint32_t)s->buffers.count;
    WF_PUSH(s->arena, s->buffers, (wf_stretch_buffer){.root = root});
    WF_PUSH(s->arena, s->problem.buffers, (wf_task_buffer){bytes, live_in, true});
}

static void find_buffers(poser *p)
{
    WF_EACH (weft_op *, op, p->stretch->ops) {
        if (wf_code(*op) == WF_OP_ALLOC) {
            const wf_root *root = wf_root_of(p->reorder->buffers, wf_result(*op, 0));
            if (!p->reorder->anchored[root->index])
                add_buffer(p, root, false);
        } else if (wf_code(*op) == WF_OP_DEALLOC) {
            const wf_root *root = wf_root_of(p->reorder->buffers, wf_operand(*op, 0));
            if (can_free_anywhere(p->reorder, root) &&
                !wf_stretch_buffer_of(p->stretch, root->value))
                add_buffer(p, root, true);
        }
    }
}

/* What is not known still takes time, and is worth overlapping. */
static int64_t usable_cycles(const poser *p, int64_t cycles)
{
    return wf_min(cycles == WF_UNKNOWN ? p->device->dma_setup_cycles + 1 : cycles, p->largest);
}

static wf_task describe(const poser *p, const weft_op *op)
{
    const wf_op_l1 *l1 = wf_l1_at(p->reorder->usage, op);
    if (wf_is_copy(op))
        return (wf_task){.kind = wf_is_local_copy(op) ? WF_TASK_LOCAL_COPY : WF_TASK_COPY,
                         .cycles =
                             usable_cycles(p, wf_copy_cycles(p->reorder->buffers, p->device, op))};
    if (!wf_is_compute(op))
        return (wf_task){.kind = WF_TASK_MARK,
                         .growth = wf_max(wf_min(l1->after - l1->before, p->largest), -p->largest)};
    wf_compute_cost cost = wf_compute_cost_of(p->device, op);
    return (wf_task){.kind = WF_TASK_COMPUTE,
                     .cycles = usable_cycles(p, cost.cycles),
                     .stream_cycles = usable_cycles(p, cost.stream_cycles),
                     .scratch = wf_min(l1->scratch, p->largest)};
}

static void find_accesses(poser *p, weft_op *op)
{
    const wf_buffers *buffers = p->reorder->buffers;
    p->accesses.count = 0;
    wf_append_accesses(buffers, op, p->stretch->arena, &p->accesses);
    if (wf_code(op) == WF_OP_ALLOC) {
        wf_view all = wf_any_part_of(wf_root_of(buffers, wf_result(op, 0)), wf_result(op, 0));
        WF_PUSH(p->stretch->arena, p->accesses, (wf_access){.view = all, .kind = WF_WRITE});
    }
    /* Even an empty view has to stay between an alloc and a dealloc that do not move. */
    WF_EACH (wf_access, access, p->accesses)
        if (!wf_index_count(&access->view.elements) &&
            !can_free_anywhere(p->reorder, access->view.root))
            *access = (wf_access){.view = wf_any_part_of(access->view.root, NULL)};
}

static void add_task(poser *p, weft_op *op)
{
    wf_stretch *s = p->stretch;
    p->buffers.count = 0;
    for (size_t i = 0; i < op->operand_count; i++) {
        wf_stretch_buffer *buffer = wf_stretch_buffer_of(s, wf_operand(op, i));
        if (buffer) {
            buffer->used = true;
            WF_PUSH(s->arena, p->buffers, (uint32_t)(buffer - s->buffers.items));
        }
    }
    wf_sort_indices(&p->buffers);
    wf_task task = describe(p, op);
    task.buffers = wf_keep_indices(s->arena, p->buffers);
    WF_PUSH(s->arena, s->problem.tasks, task);
    WF_PUSH(s->arena, s->task_ops, op);
    find_accesses(p, op);
    wf_dependences_add(p->reorder->dependences, p->accesses.items, p->accesses.count);
}

static void add_dealloc(poser *p, weft_op *op)
{
    wf_stretch *s = p->stretch;
    wf_stretch_buffer *buffer = wf_stretch_buffer_of(s, wf_operand(op, 0));
    wf_task_buffer *figures = buffer ? &s->problem.buffers.items[buffer - s->buffers.items] : NULL;
    /* With no user to be taken at, a buffer is taken at its own dealloc. */
    if (!buffer || !can_free_anywhere(p->reorder, buffer->root) ||
        !(buffer->used || figures->live_in)) {
        add_task(p, op);
        return;
    }
    figures->live_out = false;
}

static void add_op(poser *p, weft_op *op)
{
    wf_stretch *s = p->stretch;
    switch (wf_effect_of(op)) {
    case WF_EFFECT_ALLOC:
        if (p->reorder->anchored[wf_root_of(p->reorder->buffers, wf_result(op, 0))->index])
            add_task(p, op);
        break;
    case WF_EFFECT_DEALLOC:
        add_dealloc(p, op);
        break;
    case WF_EFFECT_PURE: {
        wf_stretch_buffer *buffer = wf_is_view(op) || wf_reads_shape_only(op)
                                        ? wf_stretch_buffer_of(s, wf_operand(op, 0))
                                        : NULL;
        if (buffer)
            WF_PUSH(s->arena, buffer->views, op);
        break;
    }
    default:
        add_task(p, op);
    }
}

void wf_pose_problem(wf_stretch *stretch, const wf_function_l1 *function)
{
    const wf_reorder *reorder = stretch->reorder;
    poser p = {.stretch = stretch,
               .reorder = reorder,
               .device = function->device,
               .largest = INT64_MAX / 8 / (int64_t)(stretch->ops.count + 1)};
    int64_t held = wf_l1_at(reorder->usage, stretch->ops.items[0])->before;
    stretch->problem = (wf_order_problem){
        .held = wf_min(held, p.largest) + wf_min(function->held_by_callers, p.largest),
        .budget = p.device->l1_bytes,
        .soft_budget = wf_min(reorder->soft_budget, p.device->l1_bytes),
        .dma_depth = (size_t)p.device->dma_depth};
    wf_dependences_restart(reorder->dependences, stretch->arena, &stretch->problem);
    find_buffers(&p);
    WF_EACH (weft_op *, op, stretch->ops)
        add_op(&p, *op);
}
