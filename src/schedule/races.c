/* The state is each copy that may be in flight, under each set of names that its buffers may have
 * by now, with its least age on any path. Ages only grow, so a loop's body is never walked again:
 * a trip starts with what came in and what earlier trips issued, passed on from name to name. A
 * first walk finds what each block does to a state, and a second checks the ops. */
#include "schedule/races.h"

#include "dialect/weft.h"
#include "ir/attr.h"
#include "ir/control.h"
#include "ir/module.h"
#include "ir/names.h"
#include "schedule/in_flight.h"

#include <inttypes.h>

enum {
    MOST_FLIGHTS = 1024, /* on all paths together; one path has no more than the queue's depth */
    MOST_RENAMINGS = 32, /* trips that a copy is followed through; then it may be to any name */
    MOST_RACES = 20
};

/* What some code does: of the copies that come in, those younger than `limit` stay in flight and
 * get older by `issued`, and those of `left` join them. Both figures are from 0 to the depth. */
typedef struct summary {
    int64_t limit, issued;
    const wf_flight *left;
    size_t left_count;
} summary;

typedef struct checker {
    const wf_buffers *buffers;
    wf_carried *carried;
    wf_arena *arena;
    int64_t depth;
    wf_map summaries; /* by block id */
    size_t races;
    bool gave_up;
} checker;

/* A state on its way through a block, and what the block has done so far to any other. */
typedef struct walk {
    wf_in_flight queue;
    summary so_far;
} walk;

static walk start_walk(const checker *c)
{
    return (walk){
        {.buffers = c->buffers, .arena = c->arena, .depth = c->depth, .carried = c->carried},
        {.limit = c->depth}};
}

/* Returns whether that tells anything new. The flights of one copy come in a row, but for those
 * from an earlier trip of a loop around, so it is enough to look at the last few. */
static bool join(checker *c, wf_in_flight *queue, wf_flight flight)
{
    for (size_t i = queue->flights.count; i-- > 0 && queue->flights.items[i].copy == flight.copy;) {
        wf_flight *known = &queue->flights.items[i];
        if (!wf_same_aliases(known->aliases, flight.aliases))
            continue;
        if (known->age <= flight.age)
            return false;
        *known = flight;
        return true;
    }
    WF_PUSH(c->arena, queue->flights, flight);
    return true;
}

static wf_flight cross(const checker *c, wf_flight flight, wf_edge edge, const weft_block *block)
{
    flight.aliases = wf_aliases_after(c->carried, flight.aliases, edge, block);
    return flight;
}

static void follow_with(summary *first, int64_t limit, int64_t issued)
{
    first->limit = wf_max(wf_min(first->limit, limit - first->issued), 0);
    first->issued = first->limit ? first->issued + issued : 0;
}

static void await(walk *w, int64_t pending)
{
    wf_await_copies(&w->queue, pending);
    follow_with(&w->so_far, pending, 0);
}

static summary summary_of(checker *c, const weft_block *block);

/* ---- Loops and choices ---- */

/* From the start of a trip to the start of the next. False if it is over by then. */
static bool ride_trip(checker *c, wf_flight *flight, const weft_block *body, summary trip)
{
    if (flight->age >= trip.limit)
        return false;
    flight->age += trip.issued;
    *flight = cross(c, *flight, WF_TO_NEXT_TRIP, body);
    return true;
}

/* Joins it as it is at the start of this trip, and of every later one. */
static void join_all_trips(checker *c, wf_in_flight *queue, wf_flight flight,
                           const weft_block *body, summary trip)
{
    for (int ridden = 1; join(c, queue, flight) && ride_trip(c, &flight, body, trip); ridden++)
        if (ridden == MOST_RENAMINGS)
            flight.aliases = NULL;
}

/* What the trips so far may have issued, at the start of any trip but the first. */
static wf_in_flight left_by_trips(checker *c, const weft_block *body, summary trip)
{
    wf_in_flight left = start_walk(c).queue;
    for (size_t i = 0; i < trip.left_count; i++)
        join_all_trips(c, &left, cross(c, trip.left[i], WF_TO_NEXT_TRIP, body), body, trip);
    return left;
}

static wf_in_flight at_start_of_trip(checker *c, const wf_in_flight *before, const weft_block *body)
{
    bool repeats = wf_trip_count(wf_block_owner(body)) != 1;
    summary trip = repeats ? summary_of(c, body) : (summary){0};
    wf_in_flight queue = left_by_trips(c, body, trip);
    WF_EACH (wf_flight, flight, queue.flights)
        flight->is_from_earlier_trip = true;
    WF_EACH (const wf_flight, flight, before->flights)
        join_all_trips(c, &queue, cross(c, *flight, WF_INTO_LOOP, body), body, trip);
    return queue;
}

static void pass_loop(checker *c, walk *w, const weft_op *loop)
{
    const weft_block *body = wf_body(loop);
    int64_t trips = wf_trip_count(loop);
    /* More trips than this end no more copies. */
    int64_t sure = trips == WF_UNKNOWN ? 0 : wf_min(trips, c->depth + 1);
    summary trip = trips == 0 ? (summary){0} : summary_of(c, body);
    wf_in_flight last = left_by_trips(c, body, trip);
    WF_EACH (const wf_flight, before, w->queue.flights) {
        wf_flight flight = cross(c, *before, WF_INTO_LOOP, body);
        int64_t ridden = 0;
        while (ridden < sure && ride_trip(c, &flight, body, trip))
            ridden++;
        if (ridden == trips)
            join(c, &last, flight);
        else if (ridden == sure)
            join_all_trips(c, &last, flight, body, trip);
    }
    w->queue.flights.count = 0;
    WF_EACH (const wf_flight, flight, last.flights)
        join(c, &w->queue, cross(c, *flight, WF_OUT_OF_LOOP, body));
    for (int64_t i = 0; i < sure; i++)
        follow_with(&w->so_far, trip.limit, trip.issued);
}

static void pass_choice(checker *c, walk *w, const weft_op *choice)
{
    const weft_block *blocks[2];
    summary sides[2], either = {.issued = c->depth};
    for (size_t i = 0; i < 2; i++) {
        blocks[i] = i < choice->region_count ? choice->regions[i]->first : NULL;
        sides[i] = blocks[i] ? summary_of(c, blocks[i]) : (summary){.limit = c->depth};
        either.limit = wf_max(either.limit, sides[i].limit);
        either.issued = sides[i].limit ? wf_min(either.issued, sides[i].issued) : either.issued;
    }
    wf_age_copies(&w->queue, either.limit, either.issued);
    follow_with(&w->so_far, either.limit, either.issued);
    for (size_t i = 0; i < 2; i++)
        for (size_t k = 0; k < sides[i].left_count; k++)
            join(c, &w->queue, cross(c, sides[i].left[k], WF_OUT_OF_CHOICE, blocks[i]));
}

static void pass_regions(checker *c, walk *w, const weft_op *op)
{
    if (wf_code(op) == WF_OP_FOR)
        pass_loop(c, w, op);
    else
        pass_choice(c, w, op);
    if (w->queue.flights.count <= MOST_FLIGHTS)
        return;
    if (!c->gave_up)
        wf_op_error(op,
                    "cannot check for races: any of over %d copies may be in flight after this "
                    "op; add a weft.wait",
                    MOST_FLIGHTS);
    c->gave_up = true;
    await(w, 0);
}

/* ---- Blocks ---- */

static void step(checker *c, walk *w, const weft_op *op)
{
    wf_effect effect = wf_effect_of(op);
    if (effect == WF_EFFECT_COPY) {
        wf_issue_copy(&w->queue, op);
        follow_with(&w->so_far, c->depth - 1, 1);
    } else if (effect == WF_EFFECT_WAIT) {
        await(w, wf_wait_pending(op));
    } else if (wf_code(op) == WF_OP_FOR || wf_is_choice(op)) {
        pass_regions(c, w, op);
    } else if (wf_streams(op) || wf_drains_when_async(op)) {
        await(w, 0); /* an op of unknown effect finds the queue empty, or is reported */
    }
}

static summary summary_of(checker *c, const weft_block *block)
{
    const summary *known = wf_map_get(&c->summaries, WF_KEY(block->id));
    if (known)
        return *known;
    walk w = start_walk(c);
    for (const weft_op *op = block->first; op && !c->gave_up; op = op->next)
        step(c, &w, op);
    summary made = {w.so_far.limit, w.so_far.issued, w.queue.flights.items, w.queue.flights.count};
    wf_map_add(&c->summaries, WF_KEY(block->id), wf_duplicate(c->arena, &made, sizeof made));
    return made;
}

/* ---- Reports ---- */

static const char *name_of(const checker *c, const wf_access *access)
{
    return access->view.value ? wf_spell_value(c->arena, access->view.value) : "local memory";
}

static const char *verb_of(const wf_access *access)
{
    return access->kind == WF_READ ? "reads" : access->kind == WF_WRITE ? "writes" : "frees";
}

static const char *describe_race(const checker *c, const weft_op *op, const wf_hazard *hazard)
{
    if (wf_code(op) == WF_OP_RETURN)
        return "the function returns while a copy may be in flight";
    if (!hazard->theirs)
        return wf_format(c->arena, "'%s' may touch any buffer, and a copy may be in flight",
                         op->name->full);
    const wf_access *own = &hazard->own, *theirs = hazard->theirs;
    return wf_format(c->arena, "this op %s %s while a copy that %s %s may be in flight",
                     verb_of(own), name_of(c, own), verb_of(theirs),
                     own->view.value == theirs->view.value ? "it" : name_of(c, theirs));
}

/* Goes on as if the missing wait were there, so that each is reported once. */
static void report(checker *c, walk *w, const weft_op *op, const char *what, wf_flight flight,
                   const char *where)
{
    if (c->races++ < MOST_RACES) {
        wf_op_error(op, "race: %s", what);
        wf_op_note(flight.copy,
                   "the copy is issued here%s; a weft.wait with pending = %" PRId64 " %s would do",
                   flight.is_from_earlier_trip ? ", on an earlier trip" : "", flight.age, where);
    }
    await(w, flight.age);
}

static void check_block(checker *c, const weft_block *block, const wf_in_flight *entry);

static void check_regions(checker *c, const walk *w, const weft_op *op)
{
    int64_t runs = wf_most_runs(op);
    WF_EACH_CHILD_BLOCK (block, op)
        if (runs != 0)
            check_block(c, block, &w->queue);
}

static void check_block(checker *c, const weft_block *block, const wf_in_flight *entry)
{
    const weft_op *owner = wf_block_owner(block);
    walk w = start_walk(c);
    if (wf_code(owner) == WF_OP_FOR)
        w.queue = at_start_of_trip(c, entry, block);
    else
        WF_EACH (const wf_flight, flight, entry->flights)
            WF_PUSH(c->arena, w.queue.flights, *flight);
    WF_EACH_OP (op, block) {
        if (c->gave_up)
            return;
        wf_hazard hazard = wf_lets_copies_pass(op) ? (wf_hazard){0} : wf_hazard_for(&w.queue, op);
        if (hazard.flight)
            report(c, &w, op, describe_race(c, op, &hazard), *hazard.flight, "before that op");
        if (wf_runs_regions(op))
            check_regions(c, &w, op);
        step(c, &w, op);
    }
    if (w.queue.flights.count && !wf_lets_copies_pass(owner))
        report(c, &w, block->last, "the block ends here while a copy may be in flight",
               *wf_hazard_for(&w.queue, owner).flight, "at the block's end");
}

bool wf_check_no_races(const wf_buffers *buffers, wf_carried *carried, const weft_op *func,
                       int64_t dma_depth)
{
    wf_arena *arena = wf_scratch_open(wf_module_heap(func->module));
    checker c = {.buffers = buffers,
                 .carried = carried,
                 .arena = arena,
                 .depth = dma_depth,
                 .summaries = {.arena = arena}};
    WF_EACH_CHILD_BLOCK (block, func)
        check_block(&c, block, &(wf_in_flight){0});
    if (c.races > MOST_RACES)
        wf_op_note(func, "this function has %zu races in all", c.races);
    wf_arena_close(arena);
    return !c.races && !c.gave_up;
}
