#include "schedule/timeline_trips.h"

#include "buffer/op_effect.h"
#include "dialect/affine_loop.h"
#include "ir/control.h"

enum {
    BASE_STEPS = 1 << 22,
    STEPS_PER_OP = 64,
    STEPS_PER_CHOICE = 1 << 16, /* each may split the trips of the loops around it */
    STEPS_PER_EXPR = 64
};

static const wf_expr_vec *inputs_of(const wf_trips *trips, const weft_op *loop)
{
    return wf_map_get(&trips->inputs, WF_KEY(loop->id));
}

static void note_input(wf_trips *trips, const weft_op *user, const wf_expr *expr)
{
    wf_arena *arena = trips->inputs.arena;
    for (const weft_op *op = wf_parent(user); op && expr->loop && !expr->has_opaque;
         op = wf_parent(op)) {
        if (!wf_is_counted_loop(op) || !(expr->loop_depths & wf_depth_bit(op)))
            continue;
        void **slot = wf_map_slot(&trips->inputs, WF_KEY(op->id));
        wf_expr_vec *inputs = *slot = *slot ? *slot : WF_NEW(arena, wf_expr_vec);
        if (!inputs->count || WF_LAST(*inputs) != expr)
            WF_PUSH(arena, *inputs, expr);
    }
}

wf_trips wf_trips_in(wf_arena *arena, const wf_buffers *buffers, const wf_device *device,
                     const weft_op *func)
{
    wf_exprs *exprs = wf_duplicate(arena, &(wf_exprs){.arena = arena}, sizeof(wf_exprs));
    wf_trips trips = {{buffers, device, exprs}, {.arena = arena}, .steps_left = BASE_STEPS};
    wf_expr_vec own = {0};
    for (const weft_op *op = func; op; op = wf_next_in_function(op, func)) {
        trips.steps_left += wf_is_choice(op) ? STEPS_PER_CHOICE : STEPS_PER_OP;
        own.count = 0;
        if (op == func || wf_parent(op) == func)
            continue;
        if (wf_is_copy(op) || wf_is_compute(op))
            wf_append_dynamic_sizes(&trips.costs, op, &own);
        else if (wf_is_choice(op))
            WF_PUSH(arena, own, wf_expr_of(exprs, wf_operand(op, 0)));
        else if (wf_is_counted_loop(op) && wf_trip_count(op) == WF_UNKNOWN)
            WF_PUSH(arena, own, wf_trips_expr(exprs, op));
        WF_EACH (const wf_expr *, expr, own)
            note_input(&trips, op, *expr);
    }
    return trips;
}

static int64_t value_now(wf_trips *trips, const wf_expr *expr)
{
    trips->steps_left -= STEPS_PER_EXPR;
    return wf_expr_value(wf_current_trips(trips), expr, WF_NOW);
}

int64_t wf_block_runs(wf_trips *trips, const weft_block *block)
{
    const weft_op *op = wf_block_owner(block);
    if (wf_is_counted_loop(op))
        return wf_trip_count(op) != WF_UNKNOWN
                   ? wf_trip_count(op)
                   : value_now(trips, wf_trips_expr(trips->costs.exprs, op));
    if (!wf_is_choice(op))
        return WF_UNKNOWN;
    int64_t condition = value_now(trips, wf_expr_of(trips->costs.exprs, wf_operand(op, 0)));
    return condition == WF_UNKNOWN ? WF_UNKNOWN : condition != block->region->index;
}

bool wf_trips_differ(wf_trips *trips, const weft_op *op)
{
    bool differ = inputs_of(trips, op);
    trips->has_varied |= differ;
    return differ;
}

static bool is_uniform(wf_trips *trips, int64_t length)
{
    wf_trip_fact *stretch = &WF_LAST(trips->facts);
    stretch->most = stretch->least + length - 1;
    WF_EACH (const wf_expr *const, expr, *inputs_of(trips, stretch->loop))
        if (value_now(trips, *expr) == WF_UNKNOWN)
            return false;
    return true;
}

int64_t wf_enter_stretch(wf_trips *trips, const weft_op *loop, int64_t first, int64_t count)
{
    WF_PUSH(trips->inputs.arena, trips->facts,
            (wf_trip_fact){loop, WF_TRIPS_SINCE_START, first, first});
    /* Doubles the length until it is too long, and then bisects. */
    int64_t good = 1, longest = count - first;
    while (good < longest) {
        int64_t tried = good + wf_min(good, (longest - good + 1) / 2);
        if (is_uniform(trips, tried))
            good = tried;
        else
            longest = tried - 1;
    }
    WF_LAST(trips->facts).most = first + good - 1;
    return good;
}
