/* Times only choose among safe waits, so a wrong estimate cannot cause a race. */
#include "passes/buffer/insert_waits_merge.h"

#include "buffer/transfer.h"
#include "dialect/weft/weft.h"
#include "ir/control.h"
#include "ir/module.h"
#include "ir/names.h"
#include "schedule/in_flight.h"
#include "schedule/op_time.h"
#include "solve/order/clock.h"

#include <inttypes.h>

typedef struct kept_wait {
    weft_op *op;    /* NULL if there is none that a later wait could be merged into */
    int64_t issued; /* how many of the block's copies come before it */
    int64_t merged; /* how many later waits it stands for */
    const weft_op *copy;
} kept_wait;

typedef struct merger {
    const wf_buffers *buffers;
    const wf_device *device;
    wf_arena *arena;
    const wf_map *awaited;

    /* Of one block. */
    kept_wait last;
    wf_clock clock;
    bool is_clock_true; /* all costs are known since the queue was last empty */
    bool has_computed;  /* since the last wait; and if so, when that began */
    int64_t compute_start;
} merger;

static void close_last_wait(merger *m)
{
    const kept_wait *wait = &m->last;
    if (wait->op && wait->copy) {
        wf_text text = {.arena = m->arena};
        wf_putf(&text, "waits with pending = %" PRId64 " for the copy to %s",
                wf_wait_pending(wait->op),
                wf_spell_value(m->arena, wf_copy_part_of(m->buffers, wait->copy, 0).target.value));
        if (wf_op_line(wait->copy))
            wf_putf(&text, " on line %" PRIu32, wf_op_line(wait->copy));
        if (wait->merged)
            wf_putf(&text, "; that saves %" PRId64 " later wait%s, and costs no cycle",
                    wait->merged, wf_plural(wait->merged));
        wf_op_remark(wait->op, "%s", wf_text_c(&text));
    }
    m->last.op = NULL;
    m->has_computed = false;
}

static void take_wait(merger *m, weft_op *wait)
{
    int64_t issued = m->clock.issued, ended = issued - wf_wait_pending(wait);
    int64_t end = wf_copy_end(&m->clock, ended);
    const weft_op *copy = m->awaited ? wf_map_get(m->awaited, WF_KEY(wait->id)) : NULL;
    /* Copies that follow the last wait start no later for it, as the awaited one is ahead. */
    if (m->last.op && m->last.issued >= ended &&
        (!m->has_computed || (m->is_clock_true && end <= m->compute_start))) {
        wf_set_pending(m->last.op, wf_min(wf_wait_pending(m->last.op), m->last.issued - ended));
        m->last.merged++;
        m->last.copy = copy;
        wf_op_erase(wait);
    } else {
        close_last_wait(m);
        m->last = (kept_wait){wait, issued, .copy = copy};
    }
    wf_clock_await(&m->clock, ended);
    m->is_clock_true |= ended == issued;
}

static int64_t known_cycles(merger *m, int64_t cycles)
{
    m->is_clock_true &= cycles != WF_UNKNOWN;
    return wf_max(cycles, 0);
}

static void take_op(merger *m, weft_op *op)
{
    if (wf_code(op) == WF_OP_WAIT) {
        take_wait(m, op);
    } else if (wf_is_copy(op)) {
        wf_clock_copy(&m->clock, known_cycles(m, wf_copy_cycles(m->buffers, m->device, op)));
    } else if (wf_is_compute(op)) {
        if (!m->has_computed)
            m->compute_start = m->clock.now;
        m->has_computed = true;
        wf_compute_cost cost = wf_compute_cost_of(m->device, op);
        wf_clock_compute(&m->clock, known_cycles(m, cost.cycles), cost.stream_cycles);
    } else if (wf_effect_of(op) == WF_EFFECT_UNKNOWN || wf_effect_of(op) == WF_EFFECT_WAIT) {
        close_last_wait(m);
        m->is_clock_true = wf_drains_when_async(op);
    }
}

static void merge_within(merger *m, const weft_op *owner)
{
    WF_EACH_CHILD_BLOCK (block, owner) {
        m->clock.now = m->clock.queue_free = m->clock.issued = 0;
        m->is_clock_true = !wf_lets_copies_pass(owner);
        WF_EACH_OP_SAFE (op, block)
            take_op(m, op);
        close_last_wait(m);
    }
}

/* The wait before the block's first op that does anything, or NULL. */
static weft_op *leading_wait(const weft_block *block)
{
    weft_op *op = block ? block->first : NULL;
    while (op && op->next && (wf_is_view(op) || wf_effect_of(op) == WF_EFFECT_PURE))
        op = op->next;
    return op && wf_code(op) == WF_OP_WAIT ? op : NULL;
}

/* A wait that both sides of a choice start with stands before the choice. */
static void lift_waits(weft_op *owner)
{
    WF_EACH_CHILD_BLOCK (block, owner)
        WF_EACH_OP (op, block)
            if (wf_has_control_regions(op))
                lift_waits(op);
    if (!wf_is_choice(owner) || wf_region_count(owner) < 2)
        return;
    weft_op *first = leading_wait(wf_region(owner, 0)->first),
            *second = leading_wait(wf_region(owner, 1)->first);
    if (first && second && wf_wait_pending(first) == wf_wait_pending(second)) {
        wf_op_erase(second);
        wf_op_move(first, wf_before(owner));
    }
}

void wf_merge_waits(wf_arena *arena, const wf_buffers *buffers, const wf_device *device,
                    weft_op *func, const wf_map *awaited)
{
    merger m = {buffers, device, arena, .awaited = awaited,
                .clock = wf_start_clock(arena, device->dma_depth, 0)};
    lift_waits(func);
    for (const weft_op *op = func; op; op = wf_next_in_function(op, func))
        if (op == func || wf_has_control_regions(op))
            merge_within(&m, op);
}
