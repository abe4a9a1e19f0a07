/* The order that needs next to the least L1. It is where the search starts, and what saves a
 * program whose own order does not fit. */
#include "solve/order/search.h"

typedef struct builder {
    wf_runner *runner;
    bool *queued; /* by task */
    wf_index_vec wanted, stores;
} builder;

/* Whether running the copy now brings at least as much L1 closer to its end as it takes. */
static bool is_store(const wf_runner *runner, uint32_t task)
{
    if (!wf_task_moves(runner, task))
        return false;
    int64_t released = 0;
    WF_EACH (const uint32_t, index, wf_task_at(runner, task)->buffers) {
        const wf_task_buffer *buffer = wf_buffer_at(runner, *index);
        if (!buffer->live_out && (buffer->live_in || runner->users_done[*index]))
            released += buffer->bytes;
    }
    return released && released >= wf_bytes_to_take(runner, task);
}

/* Runs the task, and then every store that this makes ready. */
static void run_with_stores(builder *b, uint32_t first)
{
    wf_runner *runner = b->runner;
    b->stores.count = 0;
    WF_PUSH(runner->arena, b->stores, first);
    for (size_t i = 0; i < b->stores.count; i++) {
        uint32_t task = b->stores.items[i];
        if (runner->done[task])
            continue;
        wf_runner_push(runner, task);
        WF_EACH (const uint32_t, later, runner->facts[task].followers)
            if (is_store(runner, *later) && wf_is_ready(runner, *later))
                WF_PUSH(runner->arena, b->stores, *later);
    }
}

/* Runs the task after all that it depends on, in the input's order. */
static void demand(builder *b, uint32_t task)
{
    wf_runner *runner = b->runner;
    b->wanted.count = 0;
    WF_PUSH(runner->arena, b->wanted, task);
    for (size_t i = 0; i < b->wanted.count; i++)
        WF_EACH (const uint32_t, earlier, wf_task_at(runner, b->wanted.items[i])->follows)
            if (!runner->done[*earlier] && !b->queued[*earlier]) {
                b->queued[*earlier] = true;
                WF_PUSH(runner->arena, b->wanted, *earlier);
            }
    wf_sort_indices(&b->wanted);
    WF_EACH (const uint32_t, wanted, b->wanted)
        run_with_stores(b, *wanted);
}

uint32_t *wf_frugal_order(wf_runner *runner)
{
    builder b = {.runner = runner, .queued = WF_NEW_ARRAY(runner->arena, bool, runner->size)};
    wf_runner_rewind(runner, 0);
    for (uint32_t task = 0; task < runner->size; task++)
        if (is_store(runner, task) && wf_is_ready(runner, task))
            run_with_stores(&b, task);
    /* A load that only other copies follow is wanted when the first of those is. */
    for (uint32_t task = 0; task < runner->size; task++) {
        bool is_last = !runner->facts[task].followers.count;
        if (!runner->done[task] && (is_last || !wf_task_moves(runner, task)))
            demand(&b, task);
    }
    uint32_t *order = wf_input_order(runner);
    wf_runner_save(runner, order);
    return order;
}
