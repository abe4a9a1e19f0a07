/* Runs a function's ops on the clock.
 *
 * A loop is not run to its end. A trip that starts and ends with an empty queue takes the same time
 * as any other such. A trip with copies in flight maps the machine's times to sums and maxima of
 * them. That is a convex map, so if it moves three states of one line by the same step, it moves
 * all between them by that step too, and those trips can be skipped. */
#include "schedule/timeline_tables.h"

#include "buffer/op_effect.h"
#include "dialect/memref/memref.h"
#include "ir/control.h"
#include "schedule/timeline_trips.h"
#include "solve/order/clock.h"

enum {
    SHOWN_TRIPS = 8,
    PLENTY_OF_EVENTS = 20000 /* past these, a loop shows one trip */
};

/* What the events need to know of a copy in the queue. */
typedef struct queued {
    const weft_op *op;
    int64_t cycles;
} queued;

/* A state is the stream's time, and then the end of each copy by its age, but no earlier. */
typedef struct loop_memory {
    int64_t idle_trip; /* or WF_UNKNOWN */
    int64_t stretches; /* the runner's count when that was found */
    int64_t *state, *step, *next;
} loop_memory;

/* A buffer whose event has not ended. */
typedef struct open_buffer {
    size_t event;
    bool is_open;
    struct open_buffer *next_to_end; /* at the same position */
} open_buffer;

typedef struct runner {
    const wf_timeline *timeline;
    const wf_timed_function *function;
    wf_arena *arena;
    wf_clock clock;
    queued *queue; /* by number, under the clock's mask */
    size_t depth;
    wf_map loops;
    wf_trips trips;
    int64_t stretches; /* how many it has entered; each may change what ops cost */
    wf_map unawaited;  /* by the id of a tag buffer: how many of its copies */

    wf_events *events; /* NULL while none are wanted */
    wf_map buffers;    /* by root index */
    wf_map endings;    /* the first buffer to end at a position */
} runner;

static queued *queued_at(const runner *r, size_t age)
{
    return &r->queue[(r->clock.issued - (int64_t)age) & r->clock.mask];
}

static int64_t end_at(const runner *r, size_t age)
{
    return wf_copy_end(&r->clock, r->clock.issued - (int64_t)age);
}

static bool is_idle(const runner *r)
{
    return r->clock.queue_free <= r->clock.now;
}

static bool is_stuck(const runner *r)
{
    return wf_clock_end(&r->clock) == INT64_MAX;
}

static wf_event *emit(runner *r, wf_event_kind kind, const weft_op *op, int64_t start, int64_t end)
{
    WF_PUSH(r->arena, *r->events,
            (wf_event){.kind = kind, .op = op, .start = start, .end = end, .issue = start});
    return &WF_LAST(*r->events);
}

static void emit_stall(runner *r, const weft_op *op, wf_stall_cause cause, int64_t start,
                       const weft_op *awaited)
{
    if (!r->events || r->clock.now <= start)
        return;
    wf_event *stall = emit(r, WF_EVENT_STALL, op, start, r->clock.now);
    stall->cause = cause;
    stall->awaited = awaited;
}

static void await(runner *r, const weft_op *op, wf_stall_cause cause, int64_t pending)
{
    if (pending == WF_NO_WAIT || pending >= (int64_t)r->depth)
        return;
    int64_t start = r->clock.now;
    wf_clock_await(&r->clock, r->clock.issued - pending);
    emit_stall(r, op, cause, start, queued_at(r, (size_t)pending)->op);
}

static wf_stall_cause cause_of_wait(const weft_op *op)
{
    switch (wf_effect_of(op)) {
    case WF_EFFECT_COMPUTE:
        return WF_STALL_DATA;
    case WF_EFFECT_DEALLOC:
        return WF_STALL_DEALLOC;
    case WF_EFFECT_WAIT:
        return WF_STALL_WAIT;
    default:
        return WF_STALL_DRAIN;
    }
}

static void run_copy(runner *r, const weft_op *copy, int64_t cycles)
{
    await(r, copy, WF_STALL_QUEUE_FULL, (int64_t)r->depth - 1);
    int64_t start = wf_clock_end(&r->clock);
    wf_clock_copy(&r->clock, cycles);
    *queued_at(r, 0) = (queued){copy, cycles};
    if (r->events)
        emit(r, WF_EVENT_COPY, copy, start, end_at(r, 0))->issue = r->clock.now;
}

/* Times a compute or a call. The DMA queue is empty before and after a call. */
static void run_compute(runner *r, const weft_op *op, const wf_op_time *time)
{
    wf_clock before = r->clock;
    wf_clock_compute(&r->clock, time->cycles, time->stream_cycles);
    if (!r->events)
        return;
    int64_t end = wf_add_saturating(before.now, time->cycles);
    emit(r, wf_is_call(op) ? WF_EVENT_CALL : WF_EVENT_COMPUTE, op, before.now, end);
    if (time->stream_cycles)
        emit(r, WF_EVENT_STREAM, op, wf_clock_end(&before), r->clock.queue_free)->issue =
            before.now;
    emit_stall(r, op, WF_STALL_STREAM, end, op);
}

/* An alloc whose last buffer is still live, as in a loop that leaks, adds no event. */
static void begin_buffer(runner *r, const weft_op *op, const wf_root *root)
{
    open_buffer *buffer = wf_map_get(&r->buffers, WF_KEY(root->index));
    if (!buffer || buffer->is_open)
        return;
    buffer->is_open = true;
    buffer->event = r->events->count;
    emit(r, WF_EVENT_BUFFER, op, r->clock.now, WF_UNKNOWN)->root = root;
}

static void end_buffers(runner *r, uint32_t position)
{
    for (open_buffer *b = wf_map_get(&r->endings, WF_KEY(position)); b; b = b->next_to_end) {
        if (b->is_open)
            r->events->items[b->event].end = r->clock.now;
        b->is_open = false;
    }
}

static void run_block(runner *r, const weft_block *block);

/* ---- Skipping trips ---- */

static void save_state(runner *r, int64_t *state)
{
    state[0] = r->clock.now;
    for (size_t age = 0; age < r->depth; age++)
        state[age + 1] = wf_max(end_at(r, age), r->clock.now);
    r->trips.steps_left -= (int64_t)r->depth / 8;
}

/* Goes to the state `count` steps from the saved one. False if the machine can be in no such. */
static bool go_to(runner *r, const loop_memory *m, int64_t count)
{
    int64_t later = INT64_MAX, now = wf_add(m->state[0], wf_mul(m->step[0], count));
    for (size_t age = 0; age < r->depth; age++) {
        int64_t end = wf_add(m->state[age + 1], wf_mul(m->step[age + 1], count));
        if (now == WF_UNKNOWN || end < now || end > later)
            return false;
        wf_set_copy_end(&r->clock, r->clock.issued - (int64_t)age, end);
        later = end;
    }
    r->clock.now = now;
    return true;
}

/* Whether the trip after `count` steps takes one more. */
static bool keeps_step(runner *r, const weft_block *body, const loop_memory *m, int64_t count)
{
    if (!go_to(r, m, count))
        return false;
    run_block(r, body);
    save_state(r, m->next);
    for (size_t i = 0; i <= r->depth; i++)
        if (m->next[i] != wf_add(m->state[i], wf_mul(m->step[i], count + 1)))
            return false;
    return true;
}

/* Runs one trip, and skips as many like it as it can. Returns how many are done in all. */
static int64_t run_stride(runner *r, const weft_block *body, loop_memory *m, int64_t trips)
{
    if (!m->state) {
        m->state = WF_NEW_ARRAY(r->arena, int64_t, 3 * (r->depth + 1));
        m->step = m->state + r->depth + 1;
        m->next = m->step + r->depth + 1;
    }
    save_state(r, m->state);
    run_block(r, body);
    save_state(r, m->step);
    bool uniform = true;
    for (size_t i = 0; i <= r->depth; i++) {
        m->step[i] -= m->state[i];
        uniform &= m->step[i] == m->step[0];
    }
    int64_t done = uniform ? trips : 1;
    while (done < trips && !is_stuck(r)) {
        int64_t more = done + wf_min(done, trips - done);
        if (!keeps_step(r, body, m, more - 1))
            break;
        done = more;
    }
    if (r->trips.steps_left < 0 || !go_to(r, m, done))
        r->clock.now = INT64_MAX;
    return done;
}

static void run_unseen_trips(runner *r, const weft_block *body, int64_t trips)
{
    void **known = wf_map_slot(&r->loops, WF_KEY(body->id));
    if (!*known)
        *known =
            wf_duplicate(r->arena, &(loop_memory){.idle_trip = WF_UNKNOWN}, sizeof(loop_memory));
    loop_memory *m = *known;
    if (m->stretches != r->stretches)
        m->idle_trip = WF_UNKNOWN;
    while (trips > 0 && !is_stuck(r)) {
        int64_t start = r->clock.now;
        if (!is_idle(r)) {
            trips -= run_stride(r, body, m, trips);
        } else if (m->idle_trip == WF_UNKNOWN) {
            run_block(r, body);
            m->idle_trip = is_idle(r) ? r->clock.now - start : WF_UNKNOWN;
            m->stretches = r->stretches;
            trips--;
        } else {
            int64_t all = wf_mul(m->idle_trip, trips);
            r->clock.now = wf_add_saturating(start, all == WF_UNKNOWN ? INT64_MAX : all);
            return;
        }
    }
}

/* Ends trips that ran without events, and shows what is left of the copies that they issued. */
static void resume_events(runner *r, wf_events *events, const weft_op *loop, wf_clock start,
                          int64_t trips)
{
    r->events = events;
    emit(r, WF_EVENT_TRIPS, loop, start.now, r->clock.now)->trips = trips;
    for (size_t age = r->depth; age-- > 0;) {
        const queued *copy = queued_at(r, age);
        int64_t end = end_at(r, age);
        if (copy->op && end > wf_max(r->clock.now, start.queue_free))
            emit(r, WF_EVENT_COPY, copy->op, wf_max(end - copy->cycles, r->clock.now), end)->issue =
                r->clock.now;
    }
}

static void run_trips(runner *r, const weft_op *owner, const weft_block *body, int64_t trips)
{
    wf_events *events = r->events;
    int64_t shown = 0;
    for (; events && shown < wf_min(trips, events->count < PLENTY_OF_EVENTS ? SHOWN_TRIPS : 1);
         shown++)
        run_block(r, body);
    if (shown == trips)
        return;
    wf_clock start = r->clock;
    r->events = NULL;
    run_unseen_trips(r, body, trips - shown);
    if (events)
        resume_events(r, events, owner, start, trips - shown);
}

/* From trip `done` on, and at most `stretches` of them. Returns how many trips are done then. */
static int64_t run_stretches(runner *r, const weft_op *loop, int64_t done, int64_t trips,
                             int64_t stretches)
{
    for (; done < trips && stretches-- > 0 && !is_stuck(r); wf_leave_stretch(&r->trips)) {
        int64_t length = wf_enter_stretch(&r->trips, loop, done, trips);
        r->stretches++;
        run_trips(r, loop, wf_body(loop), length);
        done += length;
        if (r->trips.steps_left < 0)
            r->clock.now = INT64_MAX;
    }
    return done;
}

static void run_regions(runner *r, const weft_op *op)
{
    WF_EACH_CHILD_BLOCK (block, op) {
        int64_t runs = wf_block_runs(&r->trips, block);
        if (runs == WF_UNKNOWN || !wf_trips_differ(&r->trips, op)) {
            run_trips(r, op, block, runs == WF_UNKNOWN ? 1 : runs);
            continue;
        }
        wf_events *events = r->events;
        int64_t shown = run_stretches(r, op, 0, runs,
                                      events && events->count < PLENTY_OF_EVENTS ? SHOWN_TRIPS : 1);
        if (shown == runs)
            continue;
        wf_clock start = r->clock;
        r->events = NULL;
        run_stretches(r, op, shown, runs, runs);
        if (events)
            resume_events(r, events, op, start, runs - shown);
    }
}

/* ---- Ops ---- */

/* Of a memref.dma_start or dma_wait; else NULL. */
static const weft_value *tag_buffer(const weft_op *op)
{
    wf_memref_dma dma;
    return op && wf_is_tagged_dma(op) && wf_read_memref_dma(op, &dma)
               ? wf_operand(op, dma.tag.buffer)
               : NULL;
}

static int64_t *unawaited_copies(runner *r, const weft_value *tags)
{
    void **count = wf_map_slot(&r->unawaited, WF_KEY(tags->id));
    return *count = *count ? *count : WF_NEW(r->arena, int64_t);
}

/* Takes the copies of one buffer of tags to be awaited in the order of their starts. */
static void await_tag(runner *r, const weft_op *wait)
{
    const weft_value *tags = tag_buffer(wait);
    int64_t *count = unawaited_copies(r, tags), left = *count;
    *count -= *count > 0;
    for (size_t age = 0; age < r->depth && left; age++)
        if (tag_buffer(queued_at(r, age)->op) == tags && !--left)
            await(r, wait, WF_STALL_WAIT, (int64_t)age);
}

static void run_op(runner *r, const weft_op *op)
{
    wf_op_time time = r->timeline->ops[op->id];
    if (r->trips.facts.count && (wf_is_copy(op) || wf_is_compute(op)))
        time.cycles =
            wf_max(wf_cost_on_trips(&r->trips.costs, op, wf_current_trips(&r->trips)).cycles, 0);
    if (time.pending != WF_NO_WAIT)
        await(r, op, cause_of_wait(op), time.pending);
    if (time.role == WF_HOLDS_QUEUE)
        run_copy(r, op, time.cycles);
    else if (time.role == WF_HOLDS_STREAM)
        run_compute(r, op, &time);
    else if (time.role == WF_AWAITS_TAG)
        await_tag(r, op);
    else if (time.role == WF_RUNS_BLOCKS)
        run_regions(r, op);
    if (time.role == WF_HOLDS_QUEUE && tag_buffer(op))
        ++*unawaited_copies(r, tag_buffer(op));
    if (r->events && wf_code(op) == WF_OP_ALLOC)
        begin_buffer(r, op, wf_root_of(wf_l1_buffers(r->timeline->usage), wf_result(op, 0)));
    else if (r->events && (wf_code(op) == WF_OP_DEALLOC || wf_runs_regions(op)))
        end_buffers(r, wf_end_position(op));
}

static void run_block(runner *r, const weft_block *block)
{
    WF_EACH_OP (op, block) {
        run_op(r, op);
        r->trips.steps_left--;
    }
    if (block->last &&
        !(r->function->has_explicit_waits && wf_lets_copies_pass(wf_block_owner(block))))
        await(r, block->last, WF_STALL_DRAIN, 0);
}

static runner start_runner(const wf_timeline *timeline, const weft_op *func, wf_arena *arena)
{
    const wf_device *device = wf_l1_of_function(timeline->usage, func)->device;
    wf_clock clock = wf_start_clock(arena, device->dma_depth, 0);
    /* A skip sets the end of each place in the queue, so each starts with a copy that is over. */
    clock.issued = device->dma_depth;
    return (runner){.timeline = timeline,
                    .function = timeline->functions[func->id],
                    .arena = arena,
                    .clock = clock,
                    .queue = WF_NEW_ARRAY(arena, queued, (size_t)clock.mask + 1),
                    .depth = clock.depth,
                    .loops = {.arena = arena},
                    .trips = wf_trips_in(arena, wf_l1_buffers(timeline->usage), device, func),
                    .unawaited = {.arena = arena},
                    .buffers = {.arena = arena},
                    .endings = {.arena = arena}};
}

int64_t wf_run_clock(const wf_timeline *timeline, const weft_op *func, wf_arena *arena)
{
    runner r = start_runner(timeline, func, arena);
    WF_EACH_CHILD_BLOCK (block, func)
        run_block(&r, block);
    return wf_clock_end(&r.clock);
}

wf_events wf_events_of(const wf_timeline *timeline, const weft_op *func, wf_arena *arena)
{
    wf_events events = {0};
    runner r = start_runner(timeline, func, arena);
    r.events = &events;
    /* Showing trips takes steps that the totals did not. */
    r.trips.steps_left *= SHOWN_TRIPS;
    wf_lifetimes lifetimes = wf_l1_lifetimes(timeline->usage, func);
    WF_EACH (const wf_lifetime, lifetime, lifetimes) {
        open_buffer *buffer = WF_NEW(arena, open_buffer);
        void **first = wf_map_slot(&r.endings, WF_KEY(lifetime->end));
        buffer->next_to_end = *first;
        *first = buffer;
        wf_map_add(&r.buffers, WF_KEY(lifetime->root->index), buffer);
        if (lifetime->root->kind == WF_ROOT_ARGUMENT)
            begin_buffer(&r, func, lifetime->root);
    }
    WF_EACH_CHILD_BLOCK (block, func)
        run_block(&r, block);
    WF_EACH (wf_event, event, events)
        if (event->end == WF_UNKNOWN)
            event->end = wf_clock_end(&r.clock);
    return events;
}
