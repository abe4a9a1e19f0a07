/* The state is each copy that may be in flight, with its least age on any path. Ages only grow, so
 * a loop needs no iteration: any trip starts with what came in, or with what the trip before it
 * issued, at ages no less than after one trip. A first walk finds what each block does to a state,
 * and a second checks the ops. */
#include "analysis/races.h"

#include "analysis/control.h"
#include "analysis/in_flight.h"
#include "ir/attr.h"
#include "ir/module.h"
#include "ir/names.h"

#include <inttypes.h>

enum {
    MOST_FLIGHTS = 1024, /* on all paths together; one path has no more than the queue's depth */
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
    return (walk){{.buffers = c->buffers, .arena = c->arena, .depth = c->depth},
                  {.limit = c->depth}};
}

static void join(checker *c, wf_in_flight *queue, const wf_flight *flights, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        wf_flight *same = NULL;
        WF_EACH (wf_flight, flight, queue->flights)
            same = flight->copy == flights[i].copy ? flight : same;
        if (same)
            same->age = wf_min(same->age, flights[i].age);
        else
            WF_PUSH(c->arena, queue->flights, flights[i]);
    }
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

static void apply(checker *c, walk *w, const weft_op *op, summary done)
{
    wf_age_copies(&w->queue, done.limit, done.issued);
    follow_with(&w->so_far, done.limit, done.issued);
    join(c, &w->queue, done.left, done.left_count);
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

static summary summary_of(checker *c, const weft_block *block);

static summary summarize_loop(checker *c, const weft_op *loop)
{
    int64_t trips = wf_trip_count(loop);
    summary all = {.limit = c->depth};
    if (trips == 0)
        return all;
    summary trip = summary_of(c, wf_body(loop));
    for (int64_t i = 0; i < wf_min(trips, c->depth + 1); i++)
        follow_with(&all, trip.limit, trip.issued);
    return (summary){all.limit, all.issued, trip.left, trip.left_count};
}

static summary summarize_choice(checker *c, const weft_op *choice)
{
    wf_in_flight left = {0};
    summary either = {.issued = c->depth};
    for (size_t i = 0; i < 2; i++) {
        const weft_block *block = i < choice->region_count ? choice->regions[i]->first : NULL;
        summary side = block ? summary_of(c, block) : (summary){.limit = c->depth};
        either.limit = wf_max(either.limit, side.limit);
        either.issued = side.limit ? wf_min(either.issued, side.issued) : either.issued;
        join(c, &left, side.left, side.left_count);
    }
    return (summary){either.limit, either.issued, left.flights.items, left.flights.count};
}

static void step(checker *c, walk *w, const weft_op *op)
{
    wf_effect effect = wf_effect_of(op);
    if (effect == WF_EFFECT_COPY) {
        wf_issue_copy(&w->queue, op);
        follow_with(&w->so_far, c->depth - 1, 1);
    } else if (effect == WF_EFFECT_WAIT) {
        await(w, wf_int_or(wf_attr(op, "pending"), 0));
    } else if (wf_code(op) == WF_OP_FOR) {
        apply(c, w, op, summarize_loop(c, op));
    } else if (wf_is_choice(op)) {
        apply(c, w, op, summarize_choice(c, op));
    } else if (wf_streams(op) || (effect == WF_EFFECT_UNKNOWN && !wf_lets_copies_pass(op))) {
        await(w, 0); /* an op of unknown effect finds the queue empty, or is reported */
    }
}

static summary summary_of(checker *c, const weft_block *block)
{
    const summary *known = wf_map_get(&c->summaries, WF_KEY(block->id));
    if (known)
        return *known;
    walk w = start_walk(c);
    WF_EACH_OP (op, block)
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
                   flight.copy->position > op->position ? ", on an earlier trip" : "", flight.age,
                   where);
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
    WF_EACH (const wf_flight, flight, entry->flights)
        WF_PUSH(c->arena, w.queue.flights, *flight);
    if (wf_code(owner) == WF_OP_FOR && wf_trip_count(owner) != 1) {
        summary trip = summary_of(c, block);
        join(c, &w.queue, trip.left, trip.left_count);
    }
    WF_EACH_OP (op, block) {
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

bool wf_check_no_races(const wf_buffers *buffers, const weft_op *func, int64_t dma_depth)
{
    wf_arena *arena = wf_scratch_open(wf_module_heap(func->module));
    checker c = {
        .buffers = buffers, .arena = arena, .depth = dma_depth, .summaries = {.arena = arena}};
    WF_EACH_CHILD_BLOCK (block, func)
        check_block(&c, block, &(wf_in_flight){0});
    if (c.races > MOST_RACES)
        wf_op_note(func, "this function has %zu races in all", c.races);
    wf_arena_close(arena);
    return !c.races && !c.gave_up;
}
