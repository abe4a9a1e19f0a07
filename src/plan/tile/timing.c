#include "plan/tile/timing.h"

typedef struct runner {
    const wf_tiling *tiling;
    wf_clock clock;
    int64_t (*last_copies)[2];
    double skipped; /* the cycles of the trips that were not run */
    size_t parity;  /* of the trips at the depth that has two buffers */
    double idle;
    bool is_idle;
} runner;

static int64_t *last_copy(const runner *r, size_t operand, size_t trips_ahead)
{
    return &r->last_copies[operand]
                          [r->tiling->buffers[operand].count > 1 && (r->parity + trips_ahead) % 2];
}

static void copy(runner *r, size_t operand, size_t trips_ahead)
{
    *last_copy(r, operand, trips_ahead) =
        wf_clock_copy(&r->clock, wf_whole_figure(r->tiling->buffers[operand].copy_cycles));
}

static void compute(runner *r, size_t index, double repeats)
{
    const wf_cascade_member *member = &r->tiling->cascade->members[index];
    for (size_t i = 0; i < member->kernel->inputs.count; i++)
        if (member->inputs[i] != WF_NONE &&
            r->tiling->buffers[member->inputs[i]].role == WF_TILE_LOADED)
            wf_clock_await(&r->clock, *last_copy(r, member->inputs[i], 0));
    for (size_t i = 0; i < member->kernel->outputs.count; i++)
        wf_clock_await(&r->clock, *last_copy(r, member->first_output + i, 0));
    double cycles = r->tiling->member_cycles[index] * repeats;
    wf_clock_compute(&r->clock, wf_whole_figure(cycles), 0);
    r->idle += r->is_idle ? cycles : 0;
}

static double time_of(const runner *r)
{
    return (double)wf_clock_end(&r->clock) + r->skipped;
}

static void run_trip(runner *r, size_t depth, bool is_last, double repeats);

/* A loop with no copies in it takes its trips' time, whatever the queue does. */
static void run_loop(runner *r, size_t depth, bool is_last, double repeats)
{
    const wf_tiling *t = r->tiling;
    int64_t trips = t->profiles[t->order[depth - 1]]->trips;
    if (depth > t->copy_depth) {
        run_trip(r, depth, false, repeats * (double)trips);
        return;
    }
    wf_clock_drain(&r->clock);
    run_trip(r, depth, false, 1);
    if (trips > 2) {
        double start = time_of(r);
        run_trip(r, depth, false, 1);
        r->skipped += (time_of(r) - start) * (double)(trips - 3);
    }
    run_trip(r, depth, is_last, 1);
}

static void run_trip(runner *r, size_t depth, bool is_last, double repeats)
{
    const wf_tiling *t = r->tiling;
    for (size_t i = t->starts[depth]; i < t->starts[depth + 1]; i++) {
        wf_tile_action action = t->actions[i];
        r->is_idle |= is_last && depth == t->copy_depth && i >= t->early_action;
        if (action.kind == WF_COMPUTE)
            compute(r, action.index, repeats);
        else if (action.kind == WF_RUN_LOOP)
            run_loop(r, depth + 1, is_last, repeats);
        else if (action.kind == WF_LOAD_NEXT && is_last)
            wf_clock_drain(&r->clock);
        else
            copy(r, action.index, action.kind == WF_LOAD_NEXT);
    }
    r->parity += depth == t->copy_depth;
}

wf_tile_timer wf_tile_timer_for(wf_arena *arena, const wf_tile_cascade *cascade)
{
    return (wf_tile_timer){wf_start_clock(arena, cascade->planner->device->dma_depth, 0),
                           wf_alloc_zeroed(arena, cascade->operands.count, sizeof(int64_t[2]))};
}

wf_tiling_time wf_time_tiling(wf_tile_timer *timer, const wf_tiling *tiling)
{
    runner r = {.tiling = tiling, .clock = timer->clock, .last_copies = timer->last_copies};
    memset(r.last_copies, 0, tiling->cascade->operands.count * sizeof *r.last_copies);
    for (size_t i = 0; i < tiling->cascade->operands.count; i++)
        if (tiling->buffers[i].role == WF_TILE_LOADED)
            copy(&r, i, 0);
    double first_loads = time_of(&r);
    run_trip(&r, 0, true, 1);
    return (wf_tiling_time){time_of(&r), first_loads, r.idle};
}
