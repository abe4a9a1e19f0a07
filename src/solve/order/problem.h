/* Ordering copies against computes, on plain numbers. A problem is a stretch of code that starts
 * and ends with an empty DMA queue. Allocs and deallocs are no tasks of their own: a buffer is
 * taken just before its first user, and freed after its last. */
#ifndef WEFT_SOLVE_ORDER_PROBLEM_H
#define WEFT_SOLVE_ORDER_PROBLEM_H

#include "support/indices.h"

#define WF_NO_TASK UINT32_MAX

/* Only global copies move. The other tasks are fixed: they keep their order. */
typedef enum wf_task_kind {
    WF_TASK_COPY,
    WF_TASK_LOCAL_COPY,
    WF_TASK_COMPUTE,
    WF_TASK_MARK /* an alloc or a dealloc that has to stay where it is */
} wf_task_kind;

typedef struct wf_task {
    wf_task_kind kind;
    int64_t cycles, stream_cycles, scratch;
    int64_t growth;     /* the L1 that a mark takes or, below 0, gives back */
    wf_indices follows; /* earlier tasks that it depends on */
    wf_indices buffers; /* each once */
} wf_task;

static inline bool wf_is_copy_task(const wf_task *task)
{
    return task->kind == WF_TASK_COPY || task->kind == WF_TASK_LOCAL_COPY;
}

static inline int64_t wf_task_dma(const wf_task *task)
{
    return wf_is_copy_task(task) ? task->cycles : task->stream_cycles;
}

static inline int64_t wf_task_compute(const wf_task *task)
{
    return wf_is_copy_task(task) ? 0 : task->cycles;
}

/* What the time to run it once grows with. */
static inline size_t wf_task_width(const wf_task *task)
{
    return task->follows.count + task->buffers.count;
}

static inline bool wf_follows(const wf_task *task, uint32_t other)
{
    WF_EACH (const uint32_t, earlier, task->follows)
        if (*earlier == other)
            return true;
    return false;
}

typedef struct wf_task_buffer {
    int64_t bytes; /* of L1 */
    bool live_in, live_out;
} wf_task_buffer;

/* The sums of all cycles, and of all bytes, are below 2^62. */
typedef struct wf_order_problem {
    WF_VEC(wf_task) tasks; /* in the input's order */
    WF_VEC(wf_task_buffer) buffers;
    int64_t held; /* at the start, with the buffers that are live then */
    int64_t budget;
    int64_t soft_budget; /* at most the budget: only a task that cannot do with less passes it */
    size_t dma_depth;
} wf_order_problem;

#endif
