#include "solve/order/runner.h"

enum {
    /* Looking at so many copies, or operands, costs about as much as the rest of a step. */
    RECENT_COPIES = 16,
    OPERANDS_PER_STEP = 16
};

static void find_followers(wf_runner *runner)
{
    size_t edges = 0;
    for (uint32_t task = 0; task < runner->size; task++)
        WF_EACH (const uint32_t, earlier, wf_task_at(runner, task)->follows) {
            runner->facts[*earlier].followers.count++;
            edges++;
        }
    uint32_t *all = WF_NEW_ARRAY(runner->arena, uint32_t, edges);
    size_t *next = WF_NEW_ARRAY(runner->arena, size_t, runner->size);
    for (size_t task = 0, start = 0; task < runner->size; task++) {
        runner->facts[task].followers.items = all + start;
        next[task] = start;
        start += runner->facts[task].followers.count;
    }
    for (uint32_t task = 0; task < runner->size; task++)
        WF_EACH (const uint32_t, earlier, wf_task_at(runner, task)->follows)
            all[next[*earlier]++] = task;
}

static void find_windows(wf_runner *runner)
{
    wf_task_facts *facts = runner->facts;
    for (uint32_t task = 0; task < runner->size; task++)
        WF_EACH (const uint32_t, earlier, wf_task_at(runner, task)->follows) {
            uint32_t release =
                wf_task_moves(runner, *earlier) ? facts[*earlier].release : *earlier + 1;
            facts[task].release = (uint32_t)wf_max(facts[task].release, release);
        }
    uint32_t next_fixed = WF_NO_TASK;
    for (uint32_t task = (uint32_t)runner->size; task-- > 0;) {
        facts[task].next_fixed = next_fixed;
        facts[task].due = WF_NO_TASK;
        if (!wf_task_moves(runner, task))
            facts[task].due = next_fixed = task;
        WF_EACH (const uint32_t, later, facts[task].followers)
            facts[task].due = (uint32_t)wf_min(facts[task].due, facts[*later].due);
    }
    runner->state.next_fixed = next_fixed;
}

wf_runner *wf_runner_create(wf_arena *arena, const wf_order_problem *problem)
{
    size_t size = problem->tasks.count, buffers = problem->buffers.count, uses = 0;
    wf_runner *runner = WF_NEW(arena, wf_runner);
    *runner =
        (wf_runner){.arena = arena,
                    .problem = problem,
                    .size = size,
                    .facts = WF_NEW_ARRAY(arena, wf_task_facts, size),
                    .user_counts = WF_NEW_ARRAY(arena, uint32_t, buffers),
                    .budget = problem->soft_budget,
                    .state = {.clock = wf_start_clock(arena, (int64_t)problem->dma_depth, size),
                              .held = problem->held},
                    .steps = WF_NEW_ARRAY(arena, wf_runner_step, size),
                    .done = WF_NEW_ARRAY(arena, bool, size),
                    .numbers = WF_NEW_ARRAY(arena, uint32_t, size),
                    .dead_bytes = WF_NEW_ARRAY(arena, int64_t, size + 1),
                    .users_done = WF_NEW_ARRAY(arena, uint32_t, buffers),
                    .last_copy = WF_NEW_ARRAY(arena, uint32_t, buffers)};
    WF_EACH (const wf_task, task, problem->tasks)
        WF_EACH (const uint32_t, buffer, task->buffers) {
            runner->user_counts[*buffer]++;
            uses++;
        }
    runner->trail = WF_NEW_ARRAY(arena, uint32_t, uses);
    for (uint32_t i = 0; i < buffers; i++) {
        const wf_task_buffer *buffer = wf_buffer_at(runner, i);
        if (buffer->live_in && !buffer->live_out && !runner->user_counts[i])
            runner->state.held -= buffer->bytes;
    }
    find_followers(runner);
    find_windows(runner);
    return runner;
}

uint32_t *wf_input_order(const wf_runner *runner)
{
    uint32_t *order = WF_NEW_ARRAY(runner->arena, uint32_t, runner->size);
    for (uint32_t task = 0; task < runner->size; task++)
        order[task] = task;
    return order;
}

bool wf_is_ready(const wf_runner *runner, uint32_t task)
{
    if (wf_task_moves(runner, task) ? runner->done[task] : task != runner->state.next_fixed)
        return false;
    WF_EACH (const uint32_t, earlier, wf_task_at(runner, task)->follows)
        if (!runner->done[*earlier])
            return false;
    return true;
}

int64_t wf_bytes_to_take(const wf_runner *runner, uint32_t task)
{
    int64_t bytes = wf_max(wf_task_at(runner, task)->growth, 0);
    WF_EACH (const uint32_t, buffer, wf_task_at(runner, task)->buffers)
        if (!runner->users_done[*buffer] && !wf_buffer_at(runner, *buffer)->live_in)
            bytes += wf_buffer_at(runner, *buffer)->bytes;
    return bytes;
}

/* The newest copy that has to be over before there is room for `need`, or 0. One that is over
 * already matters only to the local search, where a change may delay it, so only recent ones count.
 */
static uint32_t copy_that_holds_room(wf_runner *runner, int64_t need)
{
    uint32_t newest = wf_copies_issued(runner);
    for (uint32_t copy = newest; copy && newest - copy < runner->problem->dma_depth; copy--) {
        need += runner->dead_bytes[copy];
        if (need > runner->budget && runner->dead_bytes[copy])
            return copy;
        if ((newest - copy + 1) % RECENT_COPIES != 0)
            continue;
        runner->spent++;
        if (!wf_is_in_flight(&runner->state.clock, copy))
            break;
    }
    return 0;
}

/* A copy waits for no other copy that it depends on, since the queue keeps their order. */
static uint32_t copy_to_await(const wf_runner *runner, const wf_task *task)
{
    if (wf_is_copy_task(task))
        return (uint32_t)wf_copy_in_the_way(&runner->state.clock);
    uint32_t newest = 0;
    WF_EACH (const uint32_t, earlier, task->follows)
        newest = (uint32_t)wf_max(newest, runner->numbers[*earlier]);
    return newest;
}

static bool is_dead(const wf_runner *runner, uint32_t buffer)
{
    return runner->users_done[buffer] == runner->user_counts[buffer] &&
           !wf_buffer_at(runner, buffer)->live_out;
}

static void use_buffers(wf_runner *runner, const wf_task *task)
{
    WF_EACH (const uint32_t, buffer, task->buffers) {
        *runner->trail++ = runner->last_copy[*buffer];
        if (wf_is_copy_task(task))
            runner->last_copy[*buffer] = wf_copies_issued(runner);
        runner->users_done[*buffer]++;
        if (is_dead(runner, *buffer)) {
            runner->state.held -= wf_buffer_at(runner, *buffer)->bytes;
            runner->dead_bytes[runner->last_copy[*buffer]] += wf_buffer_at(runner, *buffer)->bytes;
        }
    }
}

void wf_runner_push(wf_runner *runner, uint32_t index)
{
    const wf_task *task = wf_task_at(runner, index);
    wf_runner_state *state = &runner->state;
    int64_t taken = wf_bytes_to_take(runner, index);
    int64_t need = state->held + taken + task->scratch - runner->facts[index].excused;
    uint32_t awaited = copy_to_await(runner, task);
    if (taken || task->scratch)
        awaited = (uint32_t)wf_max(awaited, copy_that_holds_room(runner, need));
    int64_t start = wf_max(state->clock.now, wf_copy_end(&runner->state.clock, awaited));
    runner->steps[runner->count++] = (wf_runner_step){*state, index, awaited, start, need};
    runner->done[index] = true;
    runner->spent += 1 + (int64_t)(wf_task_width(task) / OPERANDS_PER_STEP);

    wf_clock_await(&state->clock, awaited);
    if (wf_is_copy_task(task))
        runner->numbers[index] = (uint32_t)wf_clock_copy(&state->clock, task->cycles);
    else
        wf_clock_compute(&state->clock, task->cycles, task->stream_cycles);
    if (task->kind != WF_TASK_COPY)
        state->next_fixed = runner->facts[index].next_fixed;
    if (need > runner->budget)
        state->excess = wf_add_saturating(state->excess, need - runner->budget);
    state->held += taken + wf_min(task->growth, 0);
    use_buffers(runner, task);
}

void wf_runner_rewind(wf_runner *runner, size_t count)
{
    if (count < runner->count)
        runner->state = runner->steps[count].before;
    while (runner->count > count) {
        uint32_t task = runner->steps[--runner->count].task;
        wf_indices buffers = wf_task_at(runner, task)->buffers;
        for (size_t i = buffers.count; i-- > 0;) {
            uint32_t buffer = buffers.items[i];
            if (is_dead(runner, buffer))
                runner->dead_bytes[runner->last_copy[buffer]] -=
                    wf_buffer_at(runner, buffer)->bytes;
            runner->users_done[buffer]--;
            runner->last_copy[buffer] = *--runner->trail;
        }
        runner->done[task] = false;
        runner->numbers[task] = 0;
    }
}

wf_order_score wf_run_order(wf_runner *runner, const uint32_t *order)
{
    wf_runner_rewind(runner, 0);
    for (size_t position = 0; position < runner->size; position++)
        wf_runner_push(runner, order[position]);
    return wf_runner_score(runner);
}

wf_order_score wf_runner_score(const wf_runner *runner)
{
    return (wf_order_score){runner->state.excess, wf_clock_end(&runner->state.clock)};
}

int64_t wf_runner_peak(const wf_runner *runner)
{
    int64_t peak = 0;
    for (size_t position = 0; position < runner->count; position++)
        peak = wf_max(peak, runner->steps[position].need);
    return peak;
}

void wf_runner_save(const wf_runner *runner, uint32_t *order)
{
    for (size_t position = 0; position < runner->count; position++)
        order[position] = runner->steps[position].task;
}
