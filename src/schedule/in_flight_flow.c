/* The state is each copy that may be in flight, under each set of names that its buffers may have
 * by now, with its least age on any path. Ages only grow, so a loop's body is not walked to a fixed
 * point: each block has a summary of what it does to a state, and a trip starts with what came in
 * and what earlier trips issued, passed on from name to name.
 *
 * Where the indices matter, a copy is dated: it also knows how many trips ago it was issued. Only
 * such a copy is walked through a block op by op, since a tag or a condition may decide its fate.
 */
#include "schedule/in_flight_flow.h"

#include "dialect/weft/weft.h"
#include "ir/control.h"

enum {
    MOST_RENAMINGS = 32, /* trips that a copy is followed through; then it may be to any name */
    EXACT_TRIPS = 8,     /* past these, a date says only "at least so many" */
    MOST_DATED = WF_MOST_FLIGHTS / 4,
    LONGEST_DATE = 6,     /* in loops */
    BASE_STEPS = 1 << 15, /* for walking dated copies; after that, summaries do for them too */
    STEPS_PER_OP = 256
};

/* What some code does: of the copies that come in, those younger than `limit` stay in flight and
 * get older by `issued`, and those of `left` join them. Both figures are from 0 to the depth. */
typedef struct summary {
    int64_t limit, issued;
    const wf_flight *left;
    size_t left_count;
} summary;

enum {
    GROUP_IS_COMPUTED_ON = 1,
    GROUP_HAS_MOVING_VIEW = 2
};

struct wf_flow {
    const wf_buffers *buffers;
    wf_carried *carried;
    wf_arena *arena;
    int64_t depth;
    bool is_async;
    wf_exprs exprs;
    wf_map summaries;   /* by block id */
    wf_map group_flags; /* by alias group */
    bool has_guards;    /* an scf.if whose condition changes from trip to trip */
    int64_t steps_left;
    const weft_op *overflow;
};

/* A state on its way through a block, and what the block has done so far to any other. */
typedef struct walk {
    wf_in_flight queue;
    summary so_far;
    bool adds_nothing; /* it follows only the copies that it started with */
} walk;

static void note_operands(wf_flow *flow, const weft_op *op)
{
    for (size_t i = 0; i < op->operand_count; i++) {
        const wf_view *view = wf_view_of(flow->buffers, wf_operand(op, i));
        if (!view)
            continue;
        void **slot = wf_map_slot(&flow->group_flags, WF_KEY(view->root->group));
        unsigned *flags = *slot = *slot ? *slot : WF_NEW(flow->arena, unsigned);
        *flags |= wf_is_compute(op) ? GROUP_IS_COMPUTED_ON : 0;
        if (view->elements.offset == WF_UNKNOWN || wf_is_picked(view->root) ||
            (view->base && view->base->shift == WF_UNKNOWN))
            *flags |= GROUP_HAS_MOVING_VIEW;
    }
}

wf_flow *wf_flow_of(wf_arena *arena, const wf_buffers *buffers, wf_carried *carried,
                    const weft_op *func, int64_t dma_depth)
{
    wf_flow *flow = WF_NEW(arena, wf_flow);
    *flow = (wf_flow){buffers,
                      carried,
                      arena,
                      dma_depth,
                      wf_is_async(func),
                      .exprs = {.arena = arena},
                      .summaries = {.arena = arena},
                      .group_flags = {.arena = arena}};
    flow->steps_left = BASE_STEPS;
    bool has_loops = false;
    for (const weft_op *op = func; op; op = wf_next_in_function(op, func)) {
        has_loops |= wf_code(op) == WF_OP_FOR;
        flow->has_guards |= wf_is_choice(op) && wf_expr_of(&flow->exprs, wf_operand(op, 0))->loop;
        flow->steps_left += STEPS_PER_OP;
    }
    for (const weft_op *op = func; op && has_loops; op = wf_next_in_function(op, func))
        if (wf_is_copy(op) || wf_is_compute(op))
            note_operands(flow, op);
    return flow;
}

static bool needs_date(const wf_flow *flow, const weft_op *copy)
{
    for (size_t i = 0; i < copy->operand_count && flow->group_flags.count; i++) {
        const wf_root *root = wf_root_of(flow->buffers, wf_operand(copy, i));
        const unsigned *flags = root ? wf_map_get(&flow->group_flags, WF_KEY(root->group)) : NULL;
        if (flags && *flags == (GROUP_IS_COMPUTED_ON | GROUP_HAS_MOVING_VIEW))
            return true;
    }
    return flow->has_guards || wf_is_tagged_dma(copy);
}

wf_in_flight wf_empty_queue(wf_flow *flow)
{
    return (wf_in_flight){.buffers = flow->buffers,
                          .arena = flow->arena,
                          .depth = flow->depth,
                          .carried = flow->carried,
                          .exprs = &flow->exprs};
}

const weft_op *wf_flow_overflow(const wf_flow *flow)
{
    return flow->overflow;
}

/* ---- One copy ---- */

static bool is_same_date(const wf_flight *a, const wf_flight *b)
{
    bool same = a->is_dated == b->is_dated && a->date.count == b->date.count;
    for (size_t i = 0; same && i < a->date.count; i++) {
        const wf_trip_fact *x = &a->date.items[i], *y = &b->date.items[i];
        same = x->loop == y->loop && x->relation == y->relation && x->least == y->least;
    }
    return same;
}

/* Returns whether that tells anything new. The flights of one copy come in a row, but for those
 * from an earlier trip of a loop around, so it is enough to look at the last few. */
static bool join(wf_in_flight *queue, wf_flight flight)
{
    if (queue->flights.count >= MOST_DATED || flight.date.count > LONGEST_DATE) {
        flight.is_dated = false;
        flight.date = (wf_trip_facts){0};
    }
    for (size_t i = queue->flights.count; i-- > 0 && queue->flights.items[i].copy == flight.copy;) {
        wf_flight *known = &queue->flights.items[i];
        if (!wf_same_aliases(known->aliases, flight.aliases) || !is_same_date(known, &flight))
            continue;
        if (known->age <= flight.age)
            return false;
        *known = flight;
        return true;
    }
    WF_PUSH(queue->arena, queue->flights, flight);
    return true;
}

/* The fact about the loop that the copy is in now comes last. */
static wf_trip_facts date_after(wf_flow *flow, wf_trip_facts date, wf_edge edge,
                                const weft_op *loop)
{
    wf_trip_fact fact = {loop, edge == WF_INTO_LOOP ? WF_TRIPS_SINCE_START : WF_TRIPS_BETWEEN, 0,
                         0};
    if (edge != WF_INTO_LOOP && date.count && WF_LAST(date).loop == loop)
        fact = date.items[--date.count];
    if (edge == WF_OUT_OF_LOOP && fact.relation == WF_TRIPS_SINCE_START)
        return date;
    if (edge == WF_OUT_OF_LOOP)
        fact.relation = WF_TRIPS_BEFORE_END;
    if (edge == WF_TO_NEXT_TRIP) {
        fact.least = wf_min(fact.least + 1, EXACT_TRIPS + 1);
        fact.most = fact.least > EXACT_TRIPS ? WF_UNKNOWN : fact.least;
    }
    wf_trip_fact *facts = WF_NEW_ARRAY(flow->arena, wf_trip_fact, date.count + 1);
    for (size_t i = 0; i < date.count; i++)
        facts[i] = date.items[i];
    facts[date.count] = fact;
    return (wf_trip_facts){facts, date.count + 1};
}

static wf_flight cross(wf_flow *flow, wf_flight flight, wf_edge edge, const weft_block *block)
{
    flight.aliases = wf_aliases_after(flow->carried, flight.aliases, edge, block);
    if (flight.is_dated && edge != WF_OUT_OF_CHOICE)
        flight.date = date_after(flow, flight.date, edge, wf_block_owner(block));
    return flight;
}

/* A copy that is skipped on a loop's last trip, say, cannot be from that trip. */
static bool was_skipped(wf_flow *flow, const wf_flight *flight)
{
    if (!flight->is_dated || !flow->has_guards)
        return false;
    for (const weft_op *op = flight->copy; wf_code(op) != WF_OP_FUNC; op = wf_parent(op))
        if (wf_is_choice(wf_parent(op)) && wf_is_skipped(&flow->exprs, flight->date, wf_parent(op),
                                                         op->block->region->index, WF_THEN))
            return true;
    return false;
}

static summary summary_of(wf_flow *flow, const weft_block *block);
static void step(wf_flow *flow, walk *w, const weft_op *op);

/* From the start of a block to its end. False if the copy is over by then. */
static bool outlasts(wf_flow *flow, wf_flight *flight, const weft_block *block)
{
    summary all = summary_of(flow, block);
    if (flight->age >= all.limit)
        return false;
    if (!flight->is_dated || flow->steps_left <= 0) {
        flight->age += all.issued;
        return true;
    }
    walk w = {wf_empty_queue(flow), .adds_nothing = true};
    WF_PUSH(flow->arena, w.queue.flights, *flight);
    for (const weft_op *op = block->first; op && w.queue.flights.count; op = op->next) {
        step(flow, &w, op);
        flow->steps_left--;
    }
    flight->age = flow->depth;
    WF_EACH (const wf_flight, left, w.queue.flights)
        flight->age = wf_min(flight->age, left->age);
    return w.queue.flights.count > 0;
}

/* ---- Loops ---- */

/* From the start of a trip to the start of the next. False if the copy is over by then. */
static bool ride_trip(wf_flow *flow, wf_flight *flight, const weft_block *body)
{
    if (!outlasts(flow, flight, body))
        return false;
    *flight = cross(flow, *flight, WF_TO_NEXT_TRIP, body);
    return true;
}

/* Joins it as it is at the start of this trip and of `more` later ones, which may be WF_UNKNOWN. */
static void join_trips(wf_flow *flow, wf_in_flight *queue, wf_flight flight, const weft_block *body,
                       int64_t more)
{
    for (int64_t ridden = 0;
         join(queue, flight) && ridden != more && ride_trip(flow, &flight, body);)
        if (++ridden == MOST_RENAMINGS)
            flight.aliases = NULL;
}

/* What so many trips may have issued, at the start of the next. */
static wf_in_flight left_by_trips(wf_flow *flow, const weft_block *body, int64_t trips)
{
    wf_in_flight left = wf_empty_queue(flow);
    summary trip = trips ? summary_of(flow, body) : (summary){0};
    for (size_t i = 0; i < trip.left_count; i++)
        join_trips(flow, &left, cross(flow, trip.left[i], WF_TO_NEXT_TRIP, body), body,
                   wf_add(trips, -1));
    return left;
}

static wf_in_flight at_start_of_trip(wf_flow *flow, const wf_in_flight *before,
                                     const weft_block *body)
{
    int64_t trips = wf_trip_count(wf_block_owner(body)), earlier = trips ? wf_add(trips, -1) : 0;
    wf_in_flight left = left_by_trips(flow, body, earlier), queue = wf_empty_queue(flow);
    WF_EACH (wf_flight, flight, left.flights) {
        flight->is_from_earlier_trip = true;
        if (!was_skipped(flow, flight))
            WF_PUSH(flow->arena, queue.flights, *flight);
    }
    WF_EACH (const wf_flight, outside, before->flights) {
        wf_flight flight = cross(flow, *outside, WF_INTO_LOOP, body);
        flight.loops_entered++;
        flight.at_entry = outside;
        join_trips(flow, &queue, flight, body, earlier);
    }
    return queue;
}

static void follow_with(summary *first, int64_t limit, int64_t issued)
{
    first->limit = wf_max(wf_min(first->limit, limit - first->issued), 0);
    first->issued = first->limit ? first->issued + issued : 0;
}

static void pass_loop(wf_flow *flow, walk *w, const weft_op *loop)
{
    const weft_block *body = wf_body(loop);
    int64_t trips = wf_trip_count(loop);
    /* More trips than this end no more copies. */
    int64_t sure = trips == WF_UNKNOWN ? 0 : wf_min(trips, flow->depth + 1);
    wf_in_flight last = left_by_trips(flow, body, w->adds_nothing ? 0 : trips);
    WF_EACH (const wf_flight, before, w->queue.flights) {
        wf_flight flight = cross(flow, *before, WF_INTO_LOOP, body);
        int64_t ridden = 0;
        while (ridden < sure && ride_trip(flow, &flight, body))
            ridden++;
        if (ridden == sure)
            join_trips(flow, &last, flight, body, wf_add(trips, -sure));
    }
    w->queue.flights.count = 0;
    WF_EACH (const wf_flight, inside, last.flights) {
        wf_flight flight = cross(flow, *inside, WF_OUT_OF_LOOP, body);
        if (!was_skipped(flow, &flight))
            join(&w->queue, flight);
    }
    summary trip = sure ? summary_of(flow, body) : (summary){0};
    for (int64_t i = 0; i < sure; i++)
        follow_with(&w->so_far, trip.limit, trip.issued);
}

/* ---- Choices ---- */

static bool rules_out(wf_flow *flow, const wf_flight *flight, const weft_op *choice, bool is_else)
{
    return flight->is_dated && wf_is_skipped(&flow->exprs, flight->date, choice, is_else, WF_NOW);
}

static void pass_choice(wf_flow *flow, walk *w, const weft_op *choice)
{
    const weft_block *blocks[2];
    summary sides[2], either = {.issued = flow->depth};
    for (size_t i = 0; i < 2; i++) {
        blocks[i] = i < wf_region_count(choice) ? wf_region(choice, i)->first : NULL;
        sides[i] = blocks[i] ? summary_of(flow, blocks[i]) : (summary){.limit = flow->depth};
        either.limit = wf_max(either.limit, sides[i].limit);
        either.issued = sides[i].limit ? wf_min(either.issued, sides[i].issued) : either.issued;
    }
    follow_with(&w->so_far, either.limit, either.issued);
    WF_EACH (wf_flight, flight, w->queue.flights) {
        int64_t age = flow->depth;
        for (size_t i = 0; i < 2; i++) {
            wf_flight after = *flight;
            if (!rules_out(flow, flight, choice, i) &&
                (!blocks[i] || outlasts(flow, &after, blocks[i])))
                age = wf_min(age, after.age);
        }
        flight->age = age;
    }
    wf_await_copies(&w->queue, flow->depth);
    for (size_t i = 0; i < 2 && !w->adds_nothing; i++)
        for (size_t k = 0; k < sides[i].left_count; k++)
            join(&w->queue, cross(flow, sides[i].left[k], WF_OUT_OF_CHOICE, blocks[i]));
}

wf_in_flight wf_flow_into(wf_flow *flow, const wf_in_flight *before, const weft_block *block)
{
    const weft_op *owner = wf_block_owner(block);
    if (wf_code(owner) == WF_OP_FOR)
        return at_start_of_trip(flow, before, block);
    wf_in_flight queue = wf_empty_queue(flow);
    WF_EACH (const wf_flight, flight, before->flights)
        if (!wf_is_choice(owner) || !rules_out(flow, flight, owner, block->region->index))
            WF_PUSH(flow->arena, queue.flights, *flight);
    return queue;
}

/* ---- Blocks ---- */

static void await(walk *w, int64_t pending)
{
    wf_await_copies(&w->queue, pending);
    follow_with(&w->so_far, pending, 0);
}

static bool is_awaited(wf_flow *flow, const wf_flight *flight, const weft_op *dma_wait)
{
    return flight->is_dated && wf_is_tagged_dma(flight->copy) &&
           wf_is_same_tag(&flow->exprs, flight->date, flight->copy, dma_wait);
}

static void issue(wf_flow *flow, walk *w, const weft_op *copy)
{
    follow_with(&w->so_far, flow->depth - 1, 1);
    if (w->adds_nothing || (!flow->is_async && !wf_is_tagged_dma(copy))) {
        wf_age_copies(&w->queue, flow->depth - 1, 1);
        return;
    }
    wf_issue_copy(&w->queue, copy);
    WF_LAST(w->queue.flights).is_dated = needs_date(flow, copy);
}

static void step(wf_flow *flow, walk *w, const weft_op *op)
{
    if (wf_is_copy(op)) {
        issue(flow, w, op);
    } else if (wf_code(op) == WF_OP_WAIT) {
        await(w, wf_wait_pending(op));
    } else if (wf_is_tagged_dma(op)) {
        WF_EACH (wf_flight, flight, w->queue.flights)
            flight->age = is_awaited(flow, flight, op) ? flow->depth : flight->age;
        wf_await_copies(&w->queue, flow->depth);
    } else if (wf_code(op) == WF_OP_FOR) {
        pass_loop(flow, w, op);
    } else if (wf_is_choice(op)) {
        pass_choice(flow, w, op);
    } else if (wf_streams(op) || wf_drains_when_async(op)) {
        await(w, 0); /* an op of unknown effect finds the queue empty, or is a race */
    }
    if (w->queue.flights.count > WF_MOST_FLIGHTS && wf_lets_copies_pass(op)) {
        flow->overflow = flow->overflow ? flow->overflow : op;
        await(w, 0);
    }
}

void wf_flow_past(wf_flow *flow, wf_in_flight *queue, const weft_op *op)
{
    walk w = {.queue = *queue};
    step(flow, &w, op);
    *queue = w.queue;
}

static summary summary_of(wf_flow *flow, const weft_block *block)
{
    void **known = wf_map_slot(&flow->summaries, WF_KEY(block->id));
    if (!*known) {
        walk w = {wf_empty_queue(flow), .so_far = {.limit = flow->depth}};
        for (const weft_op *op = block->first; op && !flow->overflow; op = op->next)
            step(flow, &w, op);
        w.so_far.left = w.queue.flights.items;
        w.so_far.left_count = w.queue.flights.count;
        *known = wf_duplicate(flow->arena, &w.so_far, sizeof w.so_far);
    }
    return *(const summary *)*known;
}

void wf_flow_forget(wf_flow *flow, const weft_block *block)
{
    for (; wf_lets_copies_pass(wf_block_owner(block)); block = wf_block_owner(block)->block)
        *wf_map_slot(&flow->summaries, WF_KEY(block->id)) = NULL;
}
