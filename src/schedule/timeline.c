/* Gives each op its cost and its wait, and adds up what does not depend on their order. */
#include "schedule/timeline_tables.h"

#include "dialect/affine_loop.h"
#include "dialect/weft/weft.h"
#include "ir/control.h"
#include "schedule/in_flight.h"
#include "schedule/timeline_trips.h"

typedef struct timer {
    wf_timeline *timeline;
    const wf_buffers *buffers;
    wf_arena *arena;
    const wf_device *device;
    wf_timed_function *function;
    wf_trips trips;
    bool *has_waits;  /* by block id: the waits that its ops imply are known */
    size_t timed_ops; /* so far: those that may move the clock */
} timer;

/* The `cycles` of these are not used: only the clock can tell them. */
typedef struct sums {
    wf_totals exact, counted;
} sums;

static void note_gap(timer *t, wf_gap gap, const weft_op *op)
{
    if (t->function->time.gap != WF_GAP_NONE)
        return;
    t->function->time.gap = gap;
    t->function->time.gap_op = op;
}

static void add_figure(int64_t *exact, int64_t *counted, int64_t own_exact, int64_t own_counted,
                       int64_t runs)
{
    *exact = wf_add(*exact, own_exact == 0 ? 0 : wf_mul(own_exact, runs));
    int64_t all = wf_mul(wf_max(own_counted, 0), runs == WF_UNKNOWN ? 1 : runs);
    *counted = wf_add_saturating(*counted, all == WF_UNKNOWN ? INT64_MAX : all);
}

static void add_sums(sums *total, const sums *part, int64_t runs)
{
    add_figure(&total->exact.compute_cycles, &total->counted.compute_cycles,
               part->exact.compute_cycles, part->counted.compute_cycles, runs);
    add_figure(&total->exact.dma_cycles, &total->counted.dma_cycles, part->exact.dma_cycles,
               part->counted.dma_cycles, runs);
    add_figure(&total->exact.dram_bytes, &total->counted.dram_bytes, part->exact.dram_bytes,
               part->counted.dram_bytes, runs);
}

static sums time_work(timer *t, const weft_op *op, wf_op_time *time)
{
    wf_work_cost cost = wf_cost_on_trips(&t->trips.costs, op, wf_current_trips(&t->trips));
    bool is_copy = wf_is_copy(op);
    wf_totals own = {cost.cycles, is_copy ? 0 : cost.cycles,
                     is_copy ? cost.cycles : cost.stream_cycles, cost.dram_bytes};
    time->stream_cycles = cost.stream_cycles;
    if (own.cycles == WF_UNKNOWN)
        note_gap(t, WF_GAP_COST, op);
    time->cycles = wf_max(own.cycles, 0);
    if (!t->function->time.estimated)
        t->function->time.estimated = wf_given_cycles(op) == WF_UNKNOWN || wf_is_estimated(op);
    return (sums){own, own};
}

static sums time_call(timer *t, const weft_op *call, wf_op_time *time)
{
    const weft_op *func = wf_earlier_callee(wf_l1_calls(t->timeline->usage), call);
    if (!func) {
        note_gap(t, WF_GAP_CALLEE, call);
        return (sums){.exact = {WF_UNKNOWN, WF_UNKNOWN, WF_UNKNOWN, WF_UNKNOWN}};
    }
    const wf_function_time *callee = wf_time_of_function(t->timeline, func);
    note_gap(t, callee->gap, callee->gap_op);
    t->function->time.estimated |= callee->estimated;
    t->function->time.setup_cycles = wf_add(t->function->time.setup_cycles, callee->setup_cycles);
    time->cycles = callee->counted.cycles;
    return (sums){callee->totals, callee->counted};
}

static void time_setup(timer *t, const weft_op *call)
{
    const weft_op *func = wf_earlier_callee(wf_l1_calls(t->timeline->usage), call);
    const wf_function_time *callee = func ? wf_time_of_function(t->timeline, func) : NULL;
    int64_t cycles = callee ? wf_add(callee->totals.cycles, callee->setup_cycles) : WF_UNKNOWN;
    t->function->time.setup_cycles = wf_add(t->function->time.setup_cycles, cycles);
}

static void time_block(timer *t, const weft_op *owner, const weft_block *block, int64_t runs,
                       sums *total);

static void time_regions(timer *t, const weft_op *op, wf_op_time *time, sums *total)
{
    time->role = WF_RUNS_BLOCKS;
    WF_EACH_CHILD_BLOCK (block, op) {
        int64_t runs = wf_block_runs(&t->trips, block);
        time->runs = runs == WF_UNKNOWN ? 1 : runs;
        if (runs != 0 && (runs == WF_UNKNOWN || !wf_trips_differ(&t->trips, op))) {
            time_block(t, op, block, runs, total);
            continue;
        }
        int64_t done = 0;
        while (done < runs && t->trips.steps_left > 0) {
            int64_t length = wf_enter_stretch(&t->trips, op, done, runs);
            time_block(t, op, block, length, total);
            wf_leave_stretch(&t->trips);
            done += length;
        }
        if (done < runs) {
            note_gap(t, WF_GAP_RANGE, op);
            total->exact = (wf_totals){WF_UNKNOWN, WF_UNKNOWN, WF_UNKNOWN, WF_UNKNOWN};
        }
    }
}

static void time_op(timer *t, const weft_op *op, sums *total)
{
    wf_op_time *time = &t->timeline->ops[op->id];
    wf_effect effect = wf_effect_of(op);
    if (!t->has_waits[op->block->id])
        time->pending =
            t->function->has_explicit_waits && wf_drains_when_async(op) ? 0 : WF_NO_WAIT;
    t->trips.steps_left -= t->trips.facts.count > 0;
    if (wf_is_cached_call(op)) {
        time_setup(t, op);
    } else if (effect == WF_EFFECT_COPY || effect == WF_EFFECT_COMPUTE || wf_is_call(op)) {
        sums own = wf_is_call(op) ? time_call(t, op, time) : time_work(t, op, time);
        add_sums(total, &own, 1);
        time->role = effect == WF_EFFECT_COPY ? WF_HOLDS_QUEUE : WF_HOLDS_STREAM;
        t->timed_ops++;
    } else if (effect == WF_EFFECT_WAIT) {
        if (wf_is_tagged_dma(op))
            time->role = WF_AWAITS_TAG;
        else
            time->pending = wf_wait_pending(op);
        t->timed_ops++;
    } else if (wf_runs_regions(op)) {
        time_regions(t, op, time, total);
    }
    if (!t->has_waits[op->block->id] && effect == WF_EFFECT_UNKNOWN && wf_code(op) == WF_OP_OTHER &&
        !wf_successor_count(op) && !wf_is_choice(op) && !wf_is_affine_loop(op) &&
        wf_descriptor_of(op)->tag != WF_AFFINE_YIELD && wf_tag_of(op) != WF_MEMREF_LOAD)
        t->function->time.untimed_ops++;
}

static void time_block(timer *t, const weft_op *owner, const weft_block *block, int64_t runs,
                       sums *total)
{
    size_t timed_before = t->timed_ops;
    bool had_gap = t->function->time.gap != WF_GAP_NONE;
    sums own = {0};
    WF_EACH_OP (op, block)
        time_op(t, op, &own);
    add_sums(total, &own, runs);
    bool had_waits = t->has_waits[block->id];
    t->has_waits[block->id] = true;
    if (runs == WF_UNKNOWN && !had_gap && t->timed_ops > timed_before) {
        t->function->time.gap = WF_GAP_NONE; /* the owner comes before all that is within it */
        note_gap(t, WF_GAP_TRIPS, owner);
    }
    if (t->function->has_explicit_waits || had_waits || !block->first)
        return;
    wf_needed_waits waits = wf_implied_waits(t->buffers, t->device->dma_depth, block, t->arena);
    WF_EACH (const wf_needed_wait, wait, waits)
        if (wait->before)
            t->timeline->ops[wait->before->id].pending = wait->pending;
}

static bool has_only_tagged_copies(const weft_op *func)
{
    for (const weft_op *op = func; op; op = wf_next_in_function(op, func))
        if (wf_is_copy(op) && !wf_is_tagged_dma(op))
            return false;
    return true;
}

static void time_function(timer *t, const weft_op *func)
{
    wf_function_time *time = &t->function->time;
    const weft_block *entry = wf_body(func);
    sums total = {0};
    t->function->has_explicit_waits = wf_is_async(func) || has_only_tagged_copies(func);
    t->trips = wf_trips_in(t->arena, t->buffers, t->device, func);
    WF_EACH_BLOCK (block, entry->region)
        time_block(t, block == entry || !entry->last ? func : entry->last, block,
                   block == entry ? 1 : WF_UNKNOWN, &total);
    t->function->trips_differ = t->trips.has_varied;
    time->totals = total.exact;
    time->counted = total.counted;
    time->counted.cycles = wf_run_clock(t->timeline, func, t->arena);
    if (time->counted.cycles == INT64_MAX)
        note_gap(t, WF_GAP_RANGE, func);
    time->totals.cycles = time->gap == WF_GAP_NONE ? time->counted.cycles : WF_UNKNOWN;
}

wf_timeline *wf_timeline_of(const wf_l1_usage *usage)
{
    const wf_buffers *buffers = wf_l1_buffers(usage);
    size_t op_count = buffers->module->op_count;
    wf_timeline *timeline = WF_NEW(buffers->arena, wf_timeline);
    timeline->usage = usage;
    timeline->ops = WF_NEW_ARRAY(buffers->arena, wf_op_time, op_count);
    timeline->functions = WF_NEW_ARRAY(buffers->arena, wf_timed_function *, op_count);
    wf_arena *scratch = wf_scratch_open(wf_module_heap(buffers->module));
    bool *has_waits = WF_NEW_ARRAY(scratch, bool, buffers->module->block_count);
    WF_EACH (weft_op *, func, wf_l1_calls(usage)->callees_first) {
        timer t = {.timeline = timeline,
                   .buffers = buffers,
                   .arena = scratch,
                   .has_waits = has_waits,
                   .device = wf_l1_of_function(usage, *func)->device,
                   .function = WF_NEW(buffers->arena, wf_timed_function)};
        timeline->functions[(*func)->id] = t.function;
        time_function(&t, *func);
    }
    wf_arena_close(scratch);
    return timeline;
}

const wf_function_time *wf_time_of_function(const wf_timeline *timeline, const weft_op *func)
{
    return &timeline->functions[func->id]->time;
}
