/* insert-waits: spell out where the instruction stream waits for the DMA queue.
 *
 *     copy(%w0, %a); copy(%w1, %b)          copy(%w0, %a); copy(%w1, %b)
 *     compute(%a)                      =>   wait {pending = 1}; compute(%a)
 *     compute(%b)                           wait {pending = 0}; compute(%b)
 *
 * Each wait stands just before the first op that needs it, and lets as many copies stay in flight
 * as is safe. It also serves later ops, in place of their own waits, for as long as that delays no
 * compute. Times only choose among safe waits, so a wrong estimate cannot cause a race. */
#include "passes/buffer/insert_waits.h"

#include "buffer/check.h"
#include "buffer/transfer.h"
#include "dialect/weft.h"
#include "ir/attr.h"
#include "ir/func.h"
#include "ir/names.h"
#include "passes/manager/pass.h"
#include "schedule/in_flight.h"
#include "schedule/timeline.h"
#include "solve/order/clock.h"
#include "target/device_lookup.h"

#include <inttypes.h>

typedef struct issued_copy {
    const weft_op *op;
    int64_t end;
} issued_copy;

typedef struct planned_wait {
    weft_op *before; /* NULL at the end of the block */
    size_t issued;   /* how many copies come before it */
    size_t ended;    /* how many of those it waits for */
    size_t merged;   /* how many later waits it stands for */
} planned_wait;

typedef struct planner {
    const wf_buffers *buffers;
    const wf_device *device;
    wf_arena *arena;
    bool explain;

    /* Of one block. */
    WF_VEC(issued_copy) copies;
    WF_VEC(planned_wait) waits;
    wf_clock clock;
    bool has_unknown_cost;
    bool has_computed; /* since the last wait; and if so, when that began */
    int64_t compute_start;
} planner;

/* Copies that follow the last wait start no later for it, as the awaited one is ahead of them. */
static bool last_wait_can_serve(const planner *p, size_t ended)
{
    if (!p->waits.count || WF_LAST(p->waits).issued < ended)
        return false;
    return !p->has_computed ||
           (!p->has_unknown_cost && p->copies.items[ended - 1].end <= p->compute_start);
}

static void plan_wait(planner *p, const wf_needed_wait *needed)
{
    size_t ended = p->copies.count - (size_t)needed->pending;
    if (last_wait_can_serve(p, ended)) {
        WF_LAST(p->waits).ended = ended;
        WF_LAST(p->waits).merged++;
    } else {
        WF_PUSH(p->arena, p->waits, (planned_wait){needed->before, p->copies.count, ended, 0});
        p->has_computed = false;
    }
    wf_clock_await(&p->clock, p->copies.items[ended - 1].end);
}

static int64_t known_cycles(planner *p, int64_t cycles)
{
    p->has_unknown_cost |= cycles == WF_UNKNOWN;
    return wf_max(cycles, 0);
}

static void advance_clock(planner *p, const weft_op *op)
{
    if (wf_has_trait(op, WF_IS_COPY)) {
        size_t depth = (size_t)p->device->dma_depth, count = p->copies.count;
        int64_t cycles = known_cycles(p, wf_copy_cycles(p->buffers, p->device, op));
        int64_t oldest_end = count >= depth ? p->copies.items[count - depth].end : 0;
        WF_PUSH(p->arena, p->copies,
                (issued_copy){op, wf_clock_copy(&p->clock, oldest_end, cycles)});
    } else if (wf_code(op) == WF_OP_COMPUTE) {
        if (!p->has_computed)
            p->compute_start = p->clock.now;
        p->has_computed = true;
        wf_compute_cost cost = wf_compute_cost_of(p->device, op);
        wf_clock_compute(&p->clock, known_cycles(p, cost.cycles), cost.stream_cycles);
    }
}

static void plan_block(planner *p, const weft_block *block)
{
    wf_needed_waits needed = wf_implied_waits(p->buffers, p->device->dma_depth, block, p->arena);
    p->copies.count = p->waits.count = 0;
    p->clock = (wf_clock){0};
    p->has_unknown_cost = false;
    size_t next = 0;
    for (const weft_op *op = block->first; op && next < needed.count; op = op->next) {
        if (needed.items[next].before == op)
            plan_wait(p, &needed.items[next++]);
        advance_clock(p, op);
    }
    if (next < needed.count)
        plan_wait(p, &needed.items[next]);
}

static void remark(const planner *p, const planned_wait *wait, const weft_op *op)
{
    const weft_op *copy = p->copies.items[wait->ended - 1].op;
    wf_text text = {.arena = p->arena};
    wf_putf(&text, "waits with pending = %zu for the copy to ", wait->issued - wait->ended);
    wf_put(&text, wf_spell_value(p->arena, wf_operand(copy, 1)));
    if (wf_op_line(copy))
        wf_putf(&text, " on line %" PRIu32, wf_op_line(copy));
    if (wait->merged)
        wf_putf(&text, "; that saves %zu later wait%s, and costs no cycle", wait->merged,
                wf_plural((int64_t)wait->merged));
    wf_op_remark(op, "%s", wf_text_c(&text));
}

static void build_wait(const planner *p, weft_block *block, const planned_wait *wait)
{
    weft_module *module = block->module;
    const weft_op *served = wait->before ? wait->before : block->last;
    const wf_term *pending = wf_int_attr(module, (int64_t)(wait->issued - wait->ended));
    weft_op *op = wf_op_create(
        (wf_cursor){block, wait->before},
        &(wf_op_parts){.code = WF_OP_WAIT,
                       .attributes = wf_dictionary_with(module, NULL, "pending", pending),
                       .origin = served});
    if (p->explain && wf_wants_remarks(module))
        remark(p, wait, op);
}

static void redo_block(planner *p, weft_block *block)
{
    WF_EACH_OP_SAFE (op, block)
        if (wf_code(op) == WF_OP_WAIT)
            wf_op_erase(op);
    plan_block(p, block);
    WF_EACH (const planned_wait, wait, p->waits)
        build_wait(p, block, wait);
}

static void warn_of_lost_overlap(const planner *p, const weft_op *func)
{
    const weft_op *pipelined = wf_first_pipelined_op(p->buffers, p->device->dma_depth, func);
    if (pipelined)
        wf_op_warning(pipelined, "the old waits kept a copy in flight here, and the new ones do "
                                 "not, so the function may be slower");
}

static bool redo_function(planner *p, wf_devices *devices, weft_op *func)
{
    p->device = wf_device_of(devices, func);
    if (!p->device)
        return false;
    if (!wf_is_async(func))
        wf_mark_async(func);
    else if (p->explain)
        warn_of_lost_overlap(p, func);
    for (weft_op *op = func; op; op = wf_next_in_function(op, func))
        if (op == func || wf_code(op) != WF_OP_FUNC)
            WF_EACH_CHILD_BLOCK (block, op)
                redo_block(p, block);
    return wf_device_record(devices, func);
}

static bool redo_functions(const wf_buffers *buffers, wf_op_vec functions, bool explain)
{
    planner p = {.buffers = buffers, .arena = buffers->arena, .explain = explain};
    wf_devices devices = {.arena = buffers->arena};
    bool done = true;
    WF_EACH (weft_op *, func, functions)
        done &= redo_function(&p, &devices, *func);
    return done;
}

bool wf_redo_waits(wf_arena *arena, weft_module *module, wf_op_vec functions)
{
    const wf_buffers *buffers = wf_buffers_of(arena, module);
    return buffers && redo_functions(buffers, functions, false);
}

static bool insert_waits(wf_pass_run *run)
{
    const wf_buffers *buffers = wf_buffers_of(run->arena, run->module);
    if (!buffers || !wf_check_distinct_arguments(buffers, run->functions))
        return false;
    wf_warn_of_unknown_spaces(buffers, run->functions);
    return redo_functions(buffers, run->functions, true);
}

const wf_pass wf_pass_insert_waits = {
    .name = "insert-waits",
    .summary = "Make the waits for copies explicit, each as late and as weak as is safe",
    .run = insert_waits,
};
