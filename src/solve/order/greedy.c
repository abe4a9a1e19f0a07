/* List scheduling. It follows a base order that fits, and before each compute it issues copies for
 * as long as the queue would otherwise fall idle. A load from further on reserves its room at
 * every task that it crosses, so nothing runs out of memory later. A store is held back until
 * there is idle time for it, or something needs it or its room. */
#include "solve/order/search.h"
#include "support/range_max.h"

enum {
    MOST_BACKFILL = 6, /* loads that are tried before giving up on a gap */
    WIDE = 256,        /* a compute this wide is slow to try, so at most as many copies pass it */
    TREE_STEPS = 2     /* what a walk of the range tree counts as */
};

typedef struct greedy {
    wf_runner *runner;
    const uint32_t *base;
    wf_greedy_rule rule;
    size_t position;     /* in the base */
    uint32_t *positions; /* by task */
    uint32_t *taken_at;  /* by buffer: the position of its first user */
    uint32_t *blockers;  /* by task: how many that it follows are not done */
    wf_range_max need;   /* by position, with the reservations */
    uint32_t *heap;      /* the positions of ready copies, the least first */
    size_t heap_count;
    uint32_t *held_back; /* first in, first out */
    size_t held_begin, held_end;
} greedy;

static void heap_push(greedy *g, uint32_t position)
{
    size_t at = g->heap_count++;
    for (; at && g->heap[(at - 1) / 2] > position; at = (at - 1) / 2)
        g->heap[at] = g->heap[(at - 1) / 2];
    g->heap[at] = position;
}

static uint32_t heap_pop(greedy *g)
{
    uint32_t least = g->heap[0], last = g->heap[--g->heap_count];
    size_t at = 0;
    for (size_t child = 1; child < g->heap_count; at = child, child = 2 * at + 1) {
        child += child + 1 < g->heap_count && g->heap[child + 1] < g->heap[child];
        if (g->heap[child] > last)
            break;
        g->heap[at] = g->heap[child];
    }
    g->heap[at] = last;
    return least;
}

static void commit(greedy *g, uint32_t task)
{
    wf_runner_push(g->runner, task);
    WF_EACH (const uint32_t, later, g->runner->facts[task].followers)
        if (--g->blockers[*later] == 0 && wf_task_moves(g->runner, *later))
            heap_push(g, g->positions[*later]);
}

static bool holds_back(const greedy *g)
{
    return g->held_begin < g->held_end;
}

static bool has_room(const wf_runner *runner, uint32_t task)
{
    int64_t more = wf_bytes_to_take(runner, task) + wf_task_at(runner, task)->scratch;
    return runner->state.held + more <= runner->budget + runner->facts[task].excused;
}

/* The clock if the compute came next, after the copy if there is one. */
static wf_runner_state look_ahead(wf_runner *runner, uint32_t copy, uint32_t compute)
{
    size_t count = runner->count;
    if (copy != WF_NO_TASK)
        wf_runner_push(runner, copy);
    wf_runner_push(runner, compute);
    wf_runner_state state = runner->state;
    wf_runner_rewind(runner, count);
    return state;
}

/* `end` is when the compute would end without the copy ahead of it. */
static bool may_go_ahead(const greedy *g, uint32_t copy, uint32_t compute, int64_t end)
{
    wf_runner *runner = g->runner;
    wf_runner_state with = look_ahead(runner, copy, compute);
    int64_t delay = with.clock.now - end;
    if (with.excess > runner->state.excess)
        return false;
    if (delay <= 0)
        return true;
    bool is_next = runner->facts[copy].due == runner->facts[compute].next_fixed;
    return delay < wf_task_at(runner, copy)->cycles &&
           (g->rule.patience == WF_DELAY_FOR_ANY ||
            (g->rule.patience == WF_DELAY_FOR_NEXT && is_next));
}

static bool issue_store(greedy *g, uint32_t compute, int64_t end)
{
    if (!holds_back(g) || !may_go_ahead(g, g->held_back[g->held_begin], compute, end))
        return false;
    commit(g, g->held_back[g->held_begin++]);
    return true;
}

static bool can_reserve(const greedy *g, uint32_t load)
{
    int64_t bytes = wf_bytes_to_take(g->runner, load);
    g->runner->spent += TREE_STEPS;
    return !bytes ||
           wf_range_max_get(&g->need, g->position, g->positions[load]) + bytes <= g->runner->budget;
}

static void reserve(greedy *g, uint32_t load)
{
    WF_EACH (const uint32_t, index, wf_task_at(g->runner, load)->buffers) {
        const wf_task_buffer *buffer = wf_buffer_at(g->runner, *index);
        if (!buffer->live_in && !g->runner->users_done[*index])
            wf_range_max_add(&g->need, g->position, g->taken_at[*index], buffer->bytes);
    }
}

static bool issue_load(greedy *g, uint32_t compute, int64_t end)
{
    uint32_t passed[MOST_BACKFILL];
    size_t count = 0, most = g->rule.backfill ? MOST_BACKFILL : 1;
    bool issued = false;
    while (!issued && count < most && g->heap_count) {
        uint32_t position = heap_pop(g), load = g->base[position];
        if (position < g->position)
            continue;
        issued = can_reserve(g, load) && may_go_ahead(g, load, compute, end);
        if (issued) {
            reserve(g, load);
            commit(g, load);
        } else {
            passed[count++] = position;
        }
    }
    while (count)
        heap_push(g, passed[--count]);
    return issued;
}

static void fill_queue(greedy *g, uint32_t compute)
{
    size_t tries = wf_task_width(wf_task_at(g->runner, compute)) < WIDE ? SIZE_MAX : WIDE;
    for (bool issued = true; issued && tries; tries--) {
        wf_clock clock = look_ahead(g->runner, WF_NO_TASK, compute).clock;
        if (clock.queue_free >= clock.now)
            return;
        issued = (g->rule.stores_first && issue_store(g, compute, clock.now)) ||
                 issue_load(g, compute, clock.now) ||
                 (!g->rule.stores_first && issue_store(g, compute, clock.now));
    }
}

static void follow_base(greedy *g)
{
    wf_runner *runner = g->runner;
    for (; g->position < runner->size; g->position++) {
        uint32_t task = g->base[g->position];
        if (runner->done[task])
            continue;
        bool is_due = runner->facts[task].due == runner->state.next_fixed;
        if (!is_due && wf_task_moves(runner, task) && !wf_bytes_to_take(runner, task)) {
            g->held_back[g->held_end++] = task;
            continue;
        }
        while (holds_back(g) && (g->blockers[task] || !has_room(runner, task)))
            commit(g, g->held_back[g->held_begin++]);
        if (wf_task_at(runner, task)->kind == WF_TASK_COMPUTE)
            fill_queue(g, task);
        commit(g, task);
    }
    while (holds_back(g))
        commit(g, g->held_back[g->held_begin++]);
}

static void study_base(greedy *g, wf_arena *arena)
{
    wf_runner *runner = g->runner;
    int64_t *need = WF_NEW_ARRAY(arena, int64_t, runner->size);
    wf_run_order(runner, g->base);
    for (uint32_t position = (uint32_t)runner->size; position-- > 0;) {
        uint32_t index = g->base[position];
        const wf_task *task = wf_task_at(runner, index);
        need[position] = runner->steps[position].need;
        g->positions[index] = position;
        g->blockers[index] = (uint32_t)task->follows.count;
        WF_EACH (const uint32_t, buffer, task->buffers)
            g->taken_at[*buffer] = position;
    }
    wf_range_max_fill(&g->need, need, runner->size);
    for (uint32_t position = 0; position < runner->size; position++)
        if (wf_task_moves(runner, g->base[position]) && !g->blockers[g->base[position]])
            heap_push(g, position);
    wf_runner_rewind(runner, 0);
}

wf_order_score wf_run_greedily(wf_runner *runner, const uint32_t *base, wf_greedy_rule rule)
{
    wf_arena *arena = wf_scratch_open(wf_arena_heap(runner->arena));
    greedy g = {.runner = runner,
                .base = base,
                .rule = rule,
                .positions = WF_NEW_ARRAY(arena, uint32_t, runner->size),
                .taken_at = WF_NEW_ARRAY(arena, uint32_t, runner->problem->buffers.count),
                .blockers = WF_NEW_ARRAY(arena, uint32_t, runner->size),
                .need = wf_range_max_create(arena, runner->size),
                .heap = WF_NEW_ARRAY(arena, uint32_t, runner->size),
                .held_back = WF_NEW_ARRAY(arena, uint32_t, runner->size)};
    study_base(&g, arena);
    follow_base(&g);
    wf_arena_close(arena);
    return wf_runner_score(runner);
}
