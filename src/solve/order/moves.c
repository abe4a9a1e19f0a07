/* The rule of max-moves. Copies keep their own order, so each needs only a slot: slot s is the
 * place before the s-th fixed task. */
#include "solve/order/search.h"
#include "support/range_max.h"

typedef struct lifter {
    wf_runner *runner;
    uint32_t *slots;       /* by task: a fixed task's own number, or the slot that a copy gets */
    wf_index_vec computes; /* the numbers of those passed so far */
    wf_range_max need;     /* at each fixed task */
    /* By buffer: it is live at the fixed tasks [begin, end), going by its users so far. */
    uint32_t *begins, *ends, *users_left;
} lifter;

static bool is_new(const lifter *l, uint32_t buffer)
{
    return l->users_left[buffer] == l->runner->user_counts[buffer];
}

/* The highest slot, from `highest` on, to which the copy's buffers can be stretched. A copy within
 * L1 gets no credit for the source that it frees. */
static size_t limit_by_budget(const lifter *l, const wf_task *copy, size_t highest, size_t slot)
{
    int64_t room = l->runner->budget;
    WF_EACH (const uint32_t, index, copy->buffers) {
        const wf_task_buffer *buffer = wf_buffer_at(l->runner, *index);
        size_t begin = is_new(l, *index) ? slot : l->begins[*index];
        if (buffer->live_in || !buffer->bytes || begin <= highest)
            continue;
        room -= buffer->bytes;
        highest = wf_range_max_reach(&l->need, highest, begin, room);
    }
    return highest;
}

/* The slot just above the highest compute that the copy can pass, or its own. */
static uint32_t lift(const lifter *l, const wf_task *copy, size_t highest, uint32_t slot,
                     int64_t most_moves)
{
    WF_EACH (const uint32_t, earlier, copy->follows)
        if (!wf_task_moves(l->runner, *earlier) && l->slots[*earlier] >= highest)
            highest = l->slots[*earlier] + (size_t)1;
    highest = limit_by_budget(l, copy, highest, slot);
    size_t count = l->computes.count;
    size_t low = count - (size_t)wf_min(most_moves, (int64_t)count), high = count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (l->computes.items[middle] < highest)
            low = middle + 1;
        else
            high = middle;
    }
    return low < count ? l->computes.items[low] : slot;
}

/* The task now spans the fixed tasks [begin, end), and in the input it stood at `slot`. */
static void update_lifetimes(lifter *l, const wf_task *task, uint32_t begin, uint32_t end,
                             uint32_t slot)
{
    WF_EACH (const uint32_t, index, task->buffers) {
        const wf_task_buffer *buffer = wf_buffer_at(l->runner, *index);
        if (is_new(l, *index))
            l->begins[*index] = buffer->live_in ? 0 : slot;
        wf_range_max_add(&l->need, begin, l->begins[*index], buffer->bytes);
        l->begins[*index] = (uint32_t)wf_min(l->begins[*index], begin);
        l->ends[*index] = (uint32_t)wf_max(l->ends[*index], end);
        if (--l->users_left[*index] == 0 && !buffer->live_out)
            wf_range_max_add(&l->need, l->ends[*index], slot, -buffer->bytes);
    }
}

static void find_slots(lifter *l, int64_t most_moves)
{
    uint32_t slot = 0, below_copies = 0;
    for (uint32_t index = 0; index < l->runner->size; index++) {
        const wf_task *task = wf_task_at(l->runner, index);
        if (task->kind == WF_TASK_COPY) {
            below_copies = l->slots[index] = lift(l, task, below_copies, slot, most_moves);
            update_lifetimes(l, task, below_copies, below_copies, slot);
            continue;
        }
        l->slots[index] = slot;
        update_lifetimes(l, task, slot, slot + 1, slot);
        if (task->kind == WF_TASK_COMPUTE)
            WF_PUSH(l->runner->arena, l->computes, slot);
        slot++;
        if (task->kind == WF_TASK_LOCAL_COPY)
            below_copies = slot;
    }
}

void wf_run_by_moves(wf_runner *runner, int64_t most_moves)
{
    wf_arena *arena = runner->arena;
    size_t buffers = runner->problem->buffers.count, fixed_count = 0;
    int64_t *need = WF_NEW_ARRAY(arena, int64_t, runner->size);
    wf_run_order(runner, wf_input_order(runner));
    for (uint32_t task = 0; task < runner->size; task++)
        if (!wf_task_moves(runner, task))
            need[fixed_count++] = runner->steps[task].need;
    lifter l = {.runner = runner,
                .slots = WF_NEW_ARRAY(arena, uint32_t, runner->size),
                .need = wf_range_max_create(arena, fixed_count),
                .begins = WF_NEW_ARRAY(arena, uint32_t, buffers),
                .ends = WF_NEW_ARRAY(arena, uint32_t, buffers),
                .users_left = wf_duplicate(arena, runner->user_counts, buffers * sizeof(uint32_t))};
    wf_range_max_fill(&l.need, need, fixed_count);
    find_slots(&l, most_moves);

    wf_runner_rewind(runner, 0);
    for (uint32_t task = 0; task <= runner->size; task++) {
        if (task < runner->size && !wf_task_moves(runner, task))
            continue;
        const uint32_t *fixed = &runner->state.next_fixed;
        while (*fixed != WF_NO_TASK && (task == runner->size || l.slots[*fixed] < l.slots[task]))
            wf_runner_push(runner, *fixed);
        if (task < runner->size)
            wf_runner_push(runner, task);
    }
}
