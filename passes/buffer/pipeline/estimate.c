/* Runs the ops on the timeline's clock in the order that emit.c gives them. */
#include "passes/buffer/pipeline/estimate.h"

#include "solve/order/clock.h"

/* Of one buffer: the numbers of copies, or 0 for none. */
typedef struct storage {
    int64_t last_writer, last_user;
} storage;

typedef struct machine {
    const wf_for_nest *nest;
    const wf_loop_pipeline *pipeline;
    wf_clock clock;
    int64_t trips_done[WF_MOST_LEVELS]; /* the trips so far, by which each level's buffers rotate */
    storage storages[WF_MOST_LOOP_BUFFERS][WF_MOST_STAGES];
    /* A wait in the innermost loop has one `pending` for all trips. By op, this is 1 more than the
     * least that any has needed for a copy of that loop; or 0. */
    int64_t pendings[WF_MOST_LOOP_OPS];
    int64_t issued_before_loop;
} machine;

int64_t wf_sampled_trips(const wf_for_nest *nest, int level)
{
    static const int64_t from_innermost[WF_DEEPEST_NEST] = {16, 6, 3};
    int64_t most = from_innermost[nest->levels[level].height], trips = nest->levels[level].trips;
    return trips == WF_UNKNOWN ? most : wf_min(trips, most);
}

/* Takes the lowest buffer out of the set. */
static storage *next_storage(machine *m, uint64_t *buffers, int64_t trips_ahead)
{
    size_t buffer = (size_t)__builtin_ctzll(*buffers);
    int64_t copies = m->pipeline->copies[buffer];
    *buffers &= *buffers - 1;
    if (copies < 2)
        return m->storages[buffer];
    return &m->storages[buffer]
                       [(m->trips_done[m->nest->buffers[buffer].level] + trips_ahead) % copies];
}

static void run_copy(machine *m, size_t index, int64_t trips_ahead)
{
    const wf_loop_op *op = &m->nest->body->ops.items[index];
    wf_clock_copy(&m->clock, m->nest->ops[index].cycles);
    for (uint64_t left = op->reads; left;)
        next_storage(m, &left, trips_ahead)->last_user = m->clock.issued;
    for (uint64_t left = op->writes; left;)
        *next_storage(m, &left, trips_ahead) = (storage){m->clock.issued, m->clock.issued};
}

static void await_buffers(machine *m, size_t index, bool shares_waits)
{
    const wf_loop_op *op = &m->nest->body->ops.items[index];
    int64_t needed = 0, *pending = &m->pendings[index];
    for (uint64_t left = op->reads; left;)
        needed = wf_max(needed, next_storage(m, &left, 0)->last_writer);
    for (uint64_t left = op->writes; left;)
        needed = wf_max(needed, next_storage(m, &left, 0)->last_user);
    if (shares_waits && needed > m->issued_before_loop &&
        (!*pending || m->clock.issued - needed < *pending))
        *pending = m->clock.issued - needed + 1;
    if (shares_waits && *pending)
        needed = wf_max(needed, m->clock.issued + 1 - *pending);
    wf_clock_await(&m->clock, needed);
}

static void prefetch(machine *m, int level, int64_t trips_ahead)
{
    for (size_t i = 0; i < m->nest->body->ops.count; i++)
        if (m->nest->ops[i].level == level && wf_is_prefetched(m->pipeline, &m->nest->ops[i]))
            run_copy(m, i, trips_ahead);
}

static void prefetch_first_trips(machine *m, int level)
{
    for (int64_t trip = 0; trip < m->pipeline->distances[level]; trip++)
        prefetch(m, level, trip);
}

static void run_level(machine *m, int level, bool runs_again);

static void run_trip(machine *m, int level, bool has_next, bool shares_waits)
{
    const wf_for_nest *nest = m->nest;
    bool must_prefetch = has_next;
    for (size_t i = 0; i < nest->body->ops.count; i++) {
        const wf_loop_op *op = &nest->body->ops.items[i];
        const wf_nest_op *own = &nest->ops[i];
        if (own->level != level || wf_is_prefetched(m->pipeline, own))
            continue;
        if (must_prefetch && op->op->position >= nest->levels[level].prefetch_before->position) {
            prefetch(m, level, m->pipeline->distances[level]);
            must_prefetch = false;
        }
        if (wf_code(op->op) == WF_OP_FOR) {
            run_level(m, wf_level_of_loop(nest, op->op), has_next);
        } else if (own->is_copy) {
            run_copy(m, i, 0);
        } else if (wf_code(op->op) != WF_OP_DEALLOC ||
                   !m->pipeline->copies[__builtin_ctzll(op->writes)]) {
            await_buffers(m, i, shares_waits);
            wf_clock_compute(&m->clock, own->cycles, own->stream_cycles);
        }
    }
    if (must_prefetch)
        prefetch(m, level, m->pipeline->distances[level]);
    m->trips_done[level]++;
}

static void run_level(machine *m, int level, bool runs_again)
{
    int64_t trips = wf_sampled_trips(m->nest, level);
    const wf_nest_level *own = &m->nest->levels[level];
    if (own->restarts) {
        prefetch_first_trips(m, level);
        runs_again = false;
    }
    m->issued_before_loop = m->clock.issued;
    for (int64_t trip = 0; trip < trips; trip++) {
        bool is_in_loop = trip < trips - m->pipeline->distances[level];
        run_trip(m, level, is_in_loop || runs_again, is_in_loop && !own->height);
    }
}

int64_t wf_estimate_pipeline(const wf_for_nest *nest, const wf_loop_pipeline *pipeline)
{
    machine m = {.nest = nest,
                 .pipeline = pipeline,
                 .clock = wf_start_clock(nest->body->arena, nest->body->device->dma_depth, 0)};
    for (int level = 0; level < nest->count; level++)
        if (!nest->levels[level].restarts)
            prefetch_first_trips(&m, level);
    run_level(&m, 0, false);
    return wf_clock_end(&m.clock);
}
