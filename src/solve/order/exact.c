/* Branch and bound over all orders of a few tasks. */
#include "solve/order/search.h"

typedef struct search {
    wf_runner *runner;
    uint32_t *best;
    int64_t cycles; /* to beat */
    int64_t limit;
    bool found;
    uint32_t by_urgency[WF_MOST_EXACT_TASKS];
} search;

/* The DMA cycles of the tasks that are not done. */
typedef struct work_left {
    int64_t total;
    int64_t due[WF_MOST_EXACT_TASKS];  /* by fixed task: of the global copies that it needs first */
    int64_t held[WF_MOST_EXACT_TASKS]; /* by fixed task: of those that it is the last to hold up */
} work_left;

static work_left find_work_left(const wf_runner *runner)
{
    work_left left = {0};
    for (uint32_t index = 0; index < runner->size; index++) {
        const wf_task *task = wf_task_at(runner, index);
        const wf_task_facts *facts = &runner->facts[index];
        if (runner->done[index])
            continue;
        left.total += wf_task_dma(task);
        if (task->kind == WF_TASK_COPY && facts->due != WF_NO_TASK)
            left.due[facts->due] += task->cycles;
        if (task->kind == WF_TASK_COPY && facts->release)
            left.held[facts->release - 1] += task->cycles;
    }
    return left;
}

/* Each compute starts after the copies that are due by then. It is followed by the rest of the
 * computes, and also by all the copies that cannot start before it ends. */
static int64_t lower_bound(const wf_runner *runner)
{
    work_left left = find_work_left(runner);
    int64_t now = runner->state.clock.now, queue = wf_clock_end(&runner->state.clock);
    int64_t bound = queue + left.total, held = 0, local_cycles = 0;
    uint32_t first = runner->state.next_fixed, last_local = WF_NO_TASK;
    for (uint32_t index = first; index != WF_NO_TASK; index = runner->facts[index].next_fixed)
        held += left.held[index];
    for (uint32_t index = first; index != WF_NO_TASK; index = runner->facts[index].next_fixed) {
        const wf_task *task = wf_task_at(runner, index);
        int64_t due = left.due[index];
        if (wf_is_copy_task(task)) {
            local_cycles += due + task->cycles;
            last_local = index;
        } else {
            WF_EACH (const uint32_t, earlier, task->follows)
                now = wf_max(now, wf_copy_end(&runner->state.clock, runner->numbers[*earlier]));
            if (wf_follows(task, last_local)) {
                due += local_cycles;
                local_cycles = 0;
            }
            queue += due;
            now = wf_max(now, due ? queue : 0) + task->cycles;
            queue += task->stream_cycles;
            now = wf_max(now, task->stream_cycles ? queue : 0);
        }
        bound = wf_max(bound, now + held);
        held -= left.held[index];
    }
    return bound;
}

static void explore(search *s)
{
    wf_runner *runner = s->runner;
    size_t count = runner->count;
    runner->spent += (int64_t)runner->size / 4; /* for the bound */
    if (runner->state.excess || lower_bound(runner) >= s->cycles)
        return;
    if (count == runner->size) {
        s->cycles = wf_runner_score(runner).cycles;
        s->found = true;
        wf_runner_save(runner, s->best);
    }
    for (size_t i = 0; i < runner->size && runner->spent < s->limit; i++) {
        if (!wf_is_ready(runner, s->by_urgency[i]))
            continue;
        wf_runner_push(runner, s->by_urgency[i]);
        explore(s);
        wf_runner_rewind(runner, count);
    }
}

bool wf_search_exactly(wf_runner *runner, uint32_t *order, int64_t cycles, int64_t limit)
{
    search s = {.runner = runner, .cycles = cycles, .limit = limit};
    /* The best order so far is a good guide to what should come early. */
    for (size_t i = 0; i < runner->size; i++)
        s.by_urgency[i] = order[i];
    s.best = order;
    wf_runner_rewind(runner, 0);
    explore(&s);
    return s.found;
}
