/* Runs the tasks of an ordering problem one at a time, with undo, for the searches to share.
 *
 * A dead buffer is freed only when its room is needed, and then the stream waits for the oldest
 * copies whose end makes enough room. No placing of deallocs starts any task earlier, so the
 * searches need only order the tasks. */
#ifndef WEFT_SOLVE_ORDER_RUNNER_H
#define WEFT_SOLVE_ORDER_RUNNER_H

#include "solve/order/clock.h"
#include "solve/order/problem.h"

typedef struct wf_runner_state {
    wf_clock clock;
    int64_t held;        /* by buffers that are not dead */
    int64_t excess;      /* over the budget, summed over the tasks so far */
    uint32_t next_fixed; /* or WF_NO_TASK */
} wf_runner_state;

typedef struct wf_runner_step {
    wf_runner_state before;
    uint32_t task;
    uint32_t awaited; /* the newest copy that has to be over, however long ago it was; or 0 */
    int64_t start;    /* of the stream's part in it, after that wait */
    int64_t need;
} wf_runner_step;

/* What the problem implies for one task. */
typedef struct wf_task_facts {
    wf_indices followers;
    uint32_t next_fixed; /* the fixed task after it in the input */
    uint32_t due;        /* the first fixed task that depends on it, or is it; else WF_NO_TASK */
    uint32_t release;    /* one past the last fixed task that it depends on, or 0 */
    int64_t excused;     /* L1 that it may need beyond the runner's budget */
} wf_task_facts;

typedef struct wf_runner {
    wf_arena *arena;
    const wf_order_problem *problem;
    size_t size; /* in tasks */
    wf_task_facts *facts;
    uint32_t *user_counts; /* by buffer */
    int64_t budget;        /* the soft one, unless changed between runs */
    int64_t spent;         /* counted steps */

    wf_runner_state state;
    wf_runner_step *steps;
    size_t count;
    bool *done;           /* by task */
    uint32_t *numbers;    /* by task; 0 for all but issued copies */
    int64_t *dead_bytes;  /* by copy number: of the dead buffers that it was the last to use */
    uint32_t *users_done; /* by buffer */
    uint32_t *last_copy;  /* by buffer */
    uint32_t *trail;      /* earlier values of last_copy */
} wf_runner;

typedef struct wf_order_score {
    int64_t excess, cycles;
} wf_order_score;

static inline bool wf_score_beats(wf_order_score a, wf_order_score b)
{
    return a.excess != b.excess ? a.excess < b.excess : a.cycles < b.cycles;
}

static inline uint32_t wf_copies_issued(const wf_runner *runner)
{
    return (uint32_t)runner->state.clock.issued;
}

static inline const wf_task *wf_task_at(const wf_runner *runner, uint32_t task)
{
    return &runner->problem->tasks.items[task];
}

static inline bool wf_task_moves(const wf_runner *runner, uint32_t task)
{
    return wf_task_at(runner, task)->kind == WF_TASK_COPY;
}

static inline const wf_task_buffer *wf_buffer_at(const wf_runner *runner, uint32_t buffer)
{
    return &runner->problem->buffers.items[buffer];
}

wf_runner *wf_runner_create(wf_arena *arena, const wf_order_problem *problem);
/* An array with room for an order, which holds the input's. */
uint32_t *wf_input_order(const wf_runner *runner);

/* Whether it is not done, and may come next. */
bool wf_is_ready(const wf_runner *runner, uint32_t task);
/* The L1 that its buffers would newly take, if it came next. */
int64_t wf_bytes_to_take(const wf_runner *runner, uint32_t task);
void wf_runner_push(wf_runner *runner, uint32_t index);
/* Undoes all but the first `count` tasks. */
void wf_runner_rewind(wf_runner *runner, size_t count);

/* Runs a whole order from the start. */
wf_order_score wf_run_order(wf_runner *runner, const uint32_t *order);
wf_order_score wf_runner_score(const wf_runner *runner);
/* The most that any task so far needed, were no copy in flight. */
int64_t wf_runner_peak(const wf_runner *runner);
void wf_runner_save(const wf_runner *runner, uint32_t *order);

#endif
