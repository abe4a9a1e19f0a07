/* insert-waits: spell out where the instruction stream waits for the DMA queue.
 *
 *     copy(%w0, %a); copy(%w1, %b)          copy(%w0, %a); copy(%w1, %b)
 *     compute(%a)                      =>   wait {pending = 1}; compute(%a)
 *     compute(%b)                           wait {pending = 0}; compute(%b)
 *
 * Each wait stands just before the first op that needs it, and lets as many copies stay in flight
 * as is safe. A loop's waits are chosen for the copies of its own trips. A copy that comes in from
 * outside may need a stronger one on the first trip, which would hold up all later trips too, so it
 * is waited for before the loop. */
#include "passes/buffer/insert_waits.h"

#include "buffer/check.h"
#include "dialect/weft/weft.h"
#include "ir/control.h"
#include "passes/buffer/insert_waits_merge.h"
#include "passes/buffer/retarget.h"
#include "schedule/in_flight_flow.h"
#include "target/device_lookup.h"

enum {
    BASE_STEPS = 1 << 14, /* one for each copy that is followed into a block */
    STEPS_PER_OP = 64
};

typedef struct inserter {
    wf_flow *flow;
    wf_map awaited; /* by the id of a wait: the copy that it is for */
    wf_map planned; /* the loops whose own waits are in place, by id */
    bool drains;    /* at the edges of each loop and choice, where following copies is too much */
    int64_t steps_left;
} inserter;

static bool has_given_up(const inserter *n)
{
    return !n->drains && (wf_flow_overflow(n->flow) || n->steps_left < 0);
}

static void put_wait(inserter *n, wf_cursor where, wf_in_flight *queue, wf_flight flight)
{
    weft_op *wait = where.before ? where.before->previous : where.block->last;
    if (!wait || wf_code(wait) != WF_OP_WAIT) {
        const weft_op *served = where.before ? where.before : wait;
        wait = wf_op_create(where, &(wf_op_parts){.code = WF_OP_WAIT, .origin = served});
        wait->position = served ? served->position : 0; /* the analysis relies on positions */
    }
    wf_set_pending(wait, flight.age);
    *wf_map_slot(&n->awaited, WF_KEY(wait->id)) = (void *)flight.copy;
    wf_flow_forget(n->flow, where.block);
    wf_await_copies(queue, flight.age);
}

/* Whether the copy comes from before a loop around, whose own copies a wait for it would end. */
static bool holds_up_later_trips(const wf_in_flight *queue, const wf_flight *awaited)
{
    WF_EACH (const wf_flight, flight, queue->flights)
        if (flight->loops_entered < awaited->loops_entered && flight->age >= awaited->age)
            return true;
    return false;
}

/* Each guard_ function adds the waits that some code needs, and returns NULL. Or it stops, and
 * returns a copy that must first be waited for before the loop around. */
static const wf_flight *guard_block(inserter *n, weft_block *block, wf_in_flight queue);

static const wf_flight *guard_against(inserter *n, weft_op *op, wf_in_flight *queue,
                                      const wf_flight *flight)
{
    if (flight && holds_up_later_trips(queue, flight))
        return flight->at_entry;
    if (flight)
        put_wait(n, wf_before(op), queue, *flight);
    return NULL;
}

/* A wait may have been for a copy that the waits added after it end on an earlier trip. */
static void drop_idle_waits(inserter *n, weft_block *body)
{
    wf_in_flight queue = wf_flow_into(n->flow, &(wf_in_flight){0}, body);
    WF_EACH_OP_SAFE (op, body) {
        size_t before = queue.flights.count;
        wf_flow_past(n->flow, &queue, op);
        if (wf_code(op) == WF_OP_WAIT && queue.flights.count == before)
            wf_op_erase(op);
    }
    wf_flow_forget(n->flow, body);
}

/* First for the copies of the same trip, and then for those that these waits leave to later ones.
 */
static void plan_loop(inserter *n, const weft_op *loop)
{
    void **planned = wf_map_slot(&n->planned, WF_KEY(loop->id));
    if (*planned)
        return;
    *planned = n;
    weft_block *body = wf_body(loop);
    guard_block(n, body, wf_empty_queue(n->flow));
    guard_block(n, body, wf_flow_into(n->flow, &(wf_in_flight){0}, body));
    drop_idle_waits(n, body);
}

static const wf_flight *guard_loop(inserter *n, weft_op *loop, wf_in_flight *queue)
{
    weft_block *body = wf_body(loop);
    plan_loop(n, loop);
    const wf_flight *unmet = NULL;
    while (!unmet && queue->flights.count && wf_trip_count(loop) != 0) {
        const wf_flight *entering = guard_block(n, body, wf_flow_into(n->flow, queue, body));
        if (!entering)
            break;
        unmet = guard_against(n, loop, queue, entering);
    }
    return unmet;
}

static const wf_flight *guard_op(inserter *n, weft_op *op, wf_in_flight *queue)
{
    bool passes = !n->drains && wf_lets_copies_pass(op);
    const wf_flight *unmet =
        passes ? NULL : guard_against(n, op, queue, wf_hazard_for(queue, op).flight);
    if (!unmet && wf_code(op) == WF_OP_FOR)
        return guard_loop(n, op, queue);
    if (wf_has_control_regions(op))
        WF_EACH_CHILD_BLOCK (block, op)
            if (!unmet)
                unmet = guard_block(n, block, wf_flow_into(n->flow, queue, block));
    return unmet;
}

static const wf_flight *guard_block(inserter *n, weft_block *block, wf_in_flight queue)
{
    n->steps_left -= (int64_t)queue.flights.count;
    for (weft_op *op = block->first; op && !has_given_up(n); op = op->next) {
        const wf_flight *unmet = guard_op(n, op, &queue);
        if (unmet)
            return unmet;
        wf_flow_past(n->flow, &queue, op);
    }
    if (queue.flights.count && (n->drains || !wf_lets_copies_pass(wf_block_owner(block))))
        put_wait(n, wf_at_end(block), &queue, *wf_youngest_flight(&queue));
    return NULL;
}

static void erase_waits(weft_op *func)
{
    for (weft_op *op = func, *next; op; op = next) {
        next = wf_next_in_function(op, func);
        if (wf_code(op) == WF_OP_WAIT)
            wf_op_erase(op);
    }
}

/* Where a prefetch is skipped, the queue is drained. So each later wait can count on its copies. */
static void drain_past_prefetches(weft_op *func)
{
    for (weft_op *op = func; op; op = wf_next_in_function(op, func)) {
        weft_block *skip = wf_is_choice(op) && wf_is_prefetch(op) && wf_region_count(op) > 1
                               ? wf_region(op, 1)->first
                               : NULL;
        if (!skip || !skip->first)
            continue;
        weft_op *wait =
            wf_op_create(wf_before(skip->first), &(wf_op_parts){.code = WF_OP_WAIT, .origin = op});
        wait->position = wait->next->position;
        wf_set_pending(wait, 0);
    }
}

/* False if it has to be tried again with `drains`. */
static bool try_function(const wf_buffers *buffers, wf_carried *carried, const wf_device *device,
                         weft_op *func, bool drains, bool explain)
{
    wf_arena *arena = wf_scratch_open(wf_module_heap(wf_module_of(func)));
    inserter n = {wf_flow_of(arena, buffers, carried, func, device->dma_depth),
                  .awaited = {.arena = arena}, .planned = {.arena = arena}, .drains = drains,
                  .steps_left = BASE_STEPS +
                                STEPS_PER_OP * (int64_t)(wf_end_position(func) - func->position)};
    if (!drains)
        drain_past_prefetches(func);
    WF_EACH_CHILD_BLOCK (block, func)
        guard_block(&n, block, wf_empty_queue(n.flow));
    bool done = !has_given_up(&n);
    if (done)
        wf_merge_waits(arena, buffers, device, func, explain ? &n.awaited : NULL);
    else
        erase_waits(func);
    wf_arena_close(arena);
    return done;
}

static bool redo_functions(const wf_buffers *buffers, wf_op_vec functions, bool explain)
{
    wf_devices devices = {.arena = buffers->arena};
    wf_op_vec scheduled = {0};
    WF_EACH (weft_op *, func, functions) {
        if (wf_is_kernel_body(*func))
            continue;
        if (!wf_device_of(&devices, *func))
            return false;
        if (!wf_is_async(*func))
            wf_mark_async(*func);
        erase_waits(*func);
        WF_PUSH(buffers->arena, scheduled, *func);
    }
    wf_number_ops(buffers->module->root);
    wf_carried *carried = wf_carried_of(buffers);
    bool done = true;
    WF_EACH (weft_op *, func, scheduled) {
        const wf_device *device = wf_device_of(&devices, *func);
        if (!try_function(buffers, carried, device, *func, false, explain))
            try_function(buffers, carried, device, *func, true, explain);
        done &= wf_device_record(&devices, *func);
    }
    return done;
}

bool wf_redo_waits(wf_arena *arena, weft_module *module, wf_op_vec functions)
{
    const wf_buffers *buffers = wf_buffers_of(arena, module);
    return buffers && redo_functions(buffers, functions, false);
}

static bool insert_waits(wf_pass_run *run)
{
    const wf_buffers *buffers = wf_retarget(run) ? wf_kept_buffers(run->module) : NULL;
    if (!buffers || !wf_check_distinct_arguments(buffers, run->functions))
        return false;
    wf_warn_of_unknown_spaces(buffers, run->functions);
    return redo_functions(buffers, run->functions, wf_wants_remarks(run->module));
}

const wf_pass wf_pass_insert_waits = {
    .name = "insert-waits",
    .summary = "Make the waits for copies explicit, each as late and as weak as is safe",
    .run = insert_waits,
};
