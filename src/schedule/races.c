#include "schedule/races.h"

#include "dialect/weft/weft.h"
#include "ir/control.h"
#include "ir/module.h"
#include "ir/names.h"
#include "schedule/in_flight_flow.h"

#include <inttypes.h>

enum {
    MOST_RACES = 20
};

typedef struct checker {
    wf_flow *flow;
    wf_arena *arena;
    size_t races;
} checker;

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
static void report(checker *c, wf_in_flight *queue, const weft_op *op, const char *what,
                   wf_flight flight, const char *where)
{
    if (c->races++ < MOST_RACES) {
        const char *wait =
            wf_is_tagged_dma(flight.copy)
                ? "memref.dma_wait on its tag"
                : wf_format(c->arena, "weft.wait with pending = %" PRId64, flight.age);
        wf_op_error(op, "race: %s", what);
        wf_op_note(flight.copy, "the copy is issued here%s; a %s %s would do",
                   flight.is_from_earlier_trip ? ", on an earlier trip" : "", wait, where);
    }
    wf_await_copies(queue, flight.age);
}

static void check_block(checker *c, const weft_block *block, const wf_in_flight *before)
{
    const weft_op *owner = wf_block_owner(block);
    wf_in_flight queue = wf_flow_into(c->flow, before, block);
    WF_EACH_OP (op, block) {
        if (wf_flow_overflow(c->flow))
            return;
        wf_hazard hazard = wf_lets_copies_pass(op) ? (wf_hazard){0} : wf_hazard_for(&queue, op);
        if (hazard.flight)
            report(c, &queue, op, describe_race(c, op, &hazard), *hazard.flight, "before that op");
        if (wf_has_control_regions(op) && wf_most_runs(op) != 0)
            WF_EACH_CHILD_BLOCK (inner, op)
                check_block(c, inner, &queue);
        wf_flow_past(c->flow, &queue, op);
    }
    if (queue.flights.count && !wf_lets_copies_pass(owner))
        report(c, &queue, block->last, "the block ends here while a copy may be in flight",
               *wf_youngest_flight(&queue), "at the block's end");
}

bool wf_check_no_races(const wf_buffers *buffers, wf_carried *carried, const weft_op *func,
                       int64_t dma_depth)
{
    if (!wf_is_async(func) && !wf_has_tagged_copies(func))
        return true;
    wf_arena *arena = wf_scratch_open(wf_module_heap(wf_module_of(func)));
    checker c = {.flow = wf_flow_of(arena, buffers, carried, func, dma_depth), .arena = arena};
    WF_EACH_CHILD_BLOCK (block, func)
        check_block(&c, block, &(wf_in_flight){0});
    const weft_op *overflow = wf_flow_overflow(c.flow);
    if (c.races > MOST_RACES)
        wf_op_note(func, "this function has %zu races in all", c.races);
    if (overflow)
        wf_op_error(overflow,
                    "cannot check for races: any of over %d copies may be in flight after this "
                    "op; add a weft.wait",
                    WF_MOST_FLIGHTS);
    wf_arena_close(arena);
    return !c.races && !overflow;
}
