/* Small changes to a long order, each judged without running the rest.
 *
 * Once the order is given, so is the copy that each task waits for, and the total is a longest
 * path. One backward pass finds the tail from each point: how much time must follow it. A change
 * is then run only up to where the order is the old one again, and the tails give its total. */
#include "solve/order/search.h"

#include <string.h>

enum {
    MOST_OVERRUN =
        64 /* tasks to run past a change, while the copies that it swapped are in flight */
};

/* The time that must follow the stream's, and the queue's, reaching some point. */
typedef struct tail {
    int64_t stream, queue;
} tail;

/* The clock's rules, backwards. `after_end` is the tail of the tasks that wait for this copy. */
static tail tail_before(const wf_task *task, tail after, int64_t after_end)
{
    if (wf_is_copy_task(task)) {
        int64_t queue = task->cycles + wf_max(after.queue, after_end);
        return (tail){wf_max(after.stream, queue), queue};
    }
    if (!task->stream_cycles)
        return (tail){task->cycles + after.stream, after.queue};
    int64_t queue = task->stream_cycles + wf_max(after.stream, after.queue);
    return (tail){wf_max(task->cycles + after.stream, queue), queue};
}

typedef struct sweep {
    wf_runner *runner;
    uint32_t *order;
    int64_t cycles;
    tail *tails;            /* by position, and for the end */
    uint32_t *first_waiter; /* by copy number: a position, or WF_NO_TASK */
    uint32_t *next_waiter;  /* by position: the next that waits for the same copy */
    /* The tails do not hold before this position, nor while copies up to this one are in flight. */
    size_t changed_end;
    uint32_t last_swapped;
} sweep;

static void find_tails(sweep *s)
{
    const wf_runner *runner = s->runner;
    for (size_t copy = 0; copy <= runner->size; copy++)
        s->first_waiter[copy] = WF_NO_TASK;
    for (uint32_t position = (uint32_t)runner->size; position-- > 0;) {
        const wf_runner_step *step = &runner->steps[position];
        uint32_t waiter = s->first_waiter[runner->numbers[step->task]];
        s->tails[position] = tail_before(wf_task_at(runner, step->task), s->tails[position + 1],
                                         waiter == WF_NO_TASK ? 0 : s->tails[waiter].stream);
        s->next_waiter[position] = s->first_waiter[step->awaited];
        s->first_waiter[step->awaited] = position;
    }
}

/* The total if the old order followed from here. No later call asks about before `start`. */
static int64_t projected_cycles(const sweep *s, size_t start)
{
    const wf_runner *runner = s->runner;
    wf_clock clock = runner->state.clock;
    tail rest = s->tails[runner->count];
    int64_t cycles = wf_max(clock.now + rest.stream, clock.queue_free + rest.queue);
    for (uint32_t copy = wf_copies_issued(runner); wf_is_in_flight(&runner->state.clock, copy);
         copy--) {
        while (s->first_waiter[copy] < start)
            s->first_waiter[copy] = s->next_waiter[s->first_waiter[copy]];
        uint32_t waiter = s->first_waiter[copy];
        while (waiter < runner->count)
            waiter = s->next_waiter[waiter];
        if (waiter != WF_NO_TASK)
            cycles =
                wf_max(cycles, wf_copy_end(&runner->state.clock, copy) + s->tails[waiter].stream);
    }
    return cycles;
}

static bool push_if_legal(wf_runner *runner, uint32_t task)
{
    if (!wf_is_ready(runner, task))
        return false;
    wf_runner_push(runner, task);
    return !runner->state.excess;
}

/* Runs the old order on to where the tails hold. */
static bool run_to_tails(const sweep *s, uint32_t last_swapped)
{
    wf_runner *runner = s->runner;
    size_t most = (size_t)wf_max((int64_t)runner->count, (int64_t)s->changed_end) + MOST_OVERRUN;
    while (runner->count < runner->size &&
           (runner->count < s->changed_end || wf_copies_issued(runner) < last_swapped ||
            wf_is_in_flight(&runner->state.clock, last_swapped)))
        if (runner->count == most || !push_if_legal(runner, s->order[runner->count]))
            return false;
    return true;
}

/* Tries the tasks from here up to `end` with the one at `pivot` first, and those before it last.
 * That brings the last one up, or sends the first one down. */
static bool try_rotation(sweep *s, size_t pivot, size_t end)
{
    wf_runner *runner = s->runner;
    size_t start = runner->count;
    uint32_t copies_before = wf_copies_issued(runner), last_swapped = s->last_swapped;
    bool legal = true;
    for (size_t i = pivot; legal && i < end; i++)
        legal = push_if_legal(runner, s->order[i]);
    uint32_t copies_between = wf_copies_issued(runner);
    for (size_t i = start; legal && i < pivot; i++)
        legal = push_if_legal(runner, s->order[i]);
    if (copies_before < copies_between && copies_between < wf_copies_issued(runner))
        last_swapped = (uint32_t)wf_max(last_swapped, wf_copies_issued(runner));

    int64_t cycles =
        legal && run_to_tails(s, last_swapped) ? projected_cycles(s, start) : INT64_MAX;
    bool better = cycles < s->cycles;
    if (better) {
        for (size_t i = start; i < end; i++)
            s->order[i] = runner->steps[i].task;
        s->cycles = cycles;
        s->changed_end = (size_t)wf_max((int64_t)s->changed_end, (int64_t)end);
        s->last_swapped = last_swapped;
    }
    wf_runner_rewind(runner, start);
    return better;
}

static bool improve_here(sweep *s, size_t reach)
{
    wf_runner *runner = s->runner;
    size_t start = runner->count;
    wf_clock busy = {.now = runner->state.clock.now,
                     .queue_free = wf_clock_end(&runner->state.clock)};
    bool can_sink = wf_task_moves(runner, s->order[start]);
    for (size_t end = start + 1; end <= runner->size && end <= start + reach; end++) {
        const wf_task *last = wf_task_at(runner, s->order[end - 1]);
        busy.now += wf_task_compute(last);
        busy.queue_free += wf_task_dma(last);
        can_sink = can_sink && !wf_follows(last, s->order[start]);
        /* Where one engine's own work is already the longest path, no order of it is shorter. */
        bool hopeless =
            end >= s->changed_end && (busy.now + s->tails[end].stream >= s->cycles ||
                                      busy.queue_free + s->tails[end].queue >= s->cycles);
        if (end == start + 1 || hopeless)
            continue;
        if (try_rotation(s, end - 1, end) ||
            (can_sink && end > start + 2 && try_rotation(s, start + 1, end)))
            return true;
    }
    return false;
}

bool wf_improve_locally(wf_runner *runner, uint32_t *order, size_t reach, int64_t limit)
{
    wf_arena *arena = wf_scratch_open(wf_arena_heap(runner->arena));
    wf_order_score before = wf_run_order(runner, order);
    sweep s = {.runner = runner,
               .order = wf_duplicate(arena, order, runner->size * sizeof *order),
               .cycles = before.cycles,
               .tails = WF_NEW_ARRAY(arena, tail, runner->size + 1),
               .first_waiter = WF_NEW_ARRAY(arena, uint32_t, runner->size + 1),
               .next_waiter = WF_NEW_ARRAY(arena, uint32_t, runner->size)};
    find_tails(&s);
    wf_runner_rewind(runner, 0);
    while (runner->count < runner->size)
        if (runner->spent >= limit || !improve_here(&s, reach))
            wf_runner_push(runner, s.order[runner->count]);
    bool improved = wf_score_beats(wf_runner_score(runner), before);
    if (improved)
        wf_runner_save(runner, order);
    wf_arena_close(arena);
    return improved;
}

/* Sinking builds the new order from its end, keeping the order of the copies. The old run, which
 * the runner still holds, bounds the times of all that is not yet placed. */
typedef struct sinking {
    const wf_runner *runner;
    int64_t cycles;
    tail rest;
    int64_t *after_ends;   /* by copy number */
    uint32_t *first_waits; /* by copy number: the first old position that needs it to be over */
} sinking;

static tail tail_if_placed(const sinking *s, const wf_runner_step *step)
{
    return tail_before(wf_task_at(s->runner, step->task), s->rest,
                       s->after_ends[s->runner->numbers[step->task]]);
}

/* Both are old positions, with the copy's the lower. */
static bool can_sink_past(const sinking *s, size_t copy, size_t fixed)
{
    const wf_runner *runner = s->runner;
    const wf_runner_step *step = &runner->steps[copy];
    uint32_t task = runner->steps[fixed].task;
    int64_t taken = runner->steps[copy + 1].before.held - step->before.held;
    bool should_sink = taken > 0 || (taken == 0 && step->task > task);
    if (!should_sink || wf_is_copy_task(wf_task_at(runner, task)) ||
        s->first_waits[runner->numbers[step->task]] <= fixed)
        return false;
    wf_clock after =
        fixed + 1 < runner->size ? runner->steps[fixed + 1].before.clock : runner->state.clock;
    return after.now + tail_if_placed(s, step).stream <= s->cycles;
}

/* The next position below `end` whose task moves, or is fixed, plus one; 0 if there is none. */
static size_t end_of_kind(const wf_runner *runner, size_t end, bool moves)
{
    while (end && wf_task_moves(runner, runner->steps[end - 1].task) != moves)
        end--;
    return end;
}

static void find_first_waits(const sinking *s)
{
    const wf_runner *runner = s->runner;
    uint32_t over = 0;
    for (uint32_t position = 0; position < runner->size; position++)
        if (!wf_task_moves(runner, runner->steps[position].task))
            while (over < runner->steps[position].awaited)
                s->first_waits[++over] = position;
    while (over < wf_copies_issued(runner))
        s->first_waits[++over] = WF_NO_TASK;
}

void wf_sink_loads(wf_runner *runner, uint32_t *order)
{
    wf_arena *arena = wf_scratch_open(wf_arena_heap(runner->arena));
    wf_order_score before = wf_run_order(runner, order);
    sinking s = {.runner = runner,
                 .cycles = before.cycles,
                 .after_ends = WF_NEW_ARRAY(arena, int64_t, runner->size + 1),
                 .first_waits = WF_NEW_ARRAY(arena, uint32_t, runner->size + 1)};
    find_first_waits(&s);
    uint32_t *sunk = WF_NEW_ARRAY(arena, uint32_t, runner->size);
    size_t copies = runner->size, fixed = runner->size;
    for (size_t position = runner->size; position-- > 0;) {
        copies = end_of_kind(runner, copies, true);
        fixed = end_of_kind(runner, fixed, false);
        bool copy_is_last = copies > fixed || (copies && can_sink_past(&s, copies - 1, fixed - 1));
        const wf_runner_step *step = &runner->steps[copy_is_last ? --copies : --fixed];
        s.rest = tail_if_placed(&s, step);
        s.after_ends[step->awaited] = s.rest.stream;
        sunk[position] = step->task;
    }
    if (!wf_score_beats(before, wf_run_order(runner, sunk)))
        memcpy(order, sunk, runner->size * sizeof *order);
    wf_arena_close(arena);
}
