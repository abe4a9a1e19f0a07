/* What a plan costs, on the same clock that times the IR it becomes. */
#include "plan/plan.h"

#include "plan/tile/tiling.h"
#include "solve/order/clock.h"
#include "target/cost.h"

#include <math.h>

static int64_t or_most(int64_t figure)
{
    return figure == WF_UNKNOWN ? INT64_MAX : figure;
}

static bool add_span(wf_kernel_traffic *traffic, const wf_step *step,
                     const wf_operand_part *operand, const wf_box *part, bool in_l1)
{
    const wf_kernel_input *input = operand->input;
    wf_storage storage = wf_traffic_storage(operand->tensor, part);
    if (input && input->touched != WF_UNKNOWN &&
        input->touched < wf_element_count(operand->tensor->type)) {
        /* A piece touches its own share of those, and no more than it was handed. */
        wf_share share = wf_share_of_op(step->work->piece, step->kernel->ops.count - 1);
        int64_t cells = wf_mul(storage.rows, storage.columns);
        double touched =
            ceil((double)wf_ceil_div(input->touched, wf_cell_elements(storage.cell)) *
                 (double)share.part / (double)share.whole / (double)operand->span_count);
        if (touched < (double)cells) {
            wf_add_traffic(traffic, storage, (int64_t)touched, cells, in_l1);
            return true;
        }
    }
    for (int way = input && input->in_place ? 2 : 1; way > 0; way--)
        wf_add_traffic(traffic, storage, 1, 1, in_l1);
    return part != NULL;
}

int64_t wf_span_traffic(const wf_step *step, const wf_operand_part *operand, const wf_box *part)
{
    wf_kernel_traffic traffic = {0};
    if (step->loops)
        return step->loops->traffic[operand - step->operands];
    if (!operand->repeats)
        add_span(&traffic, step, operand, part, false);
    return traffic.dram_bytes;
}

/* To the clock, its copies are like those of a kernel that streams. */
static wf_step_cost cost_of_loops(const wf_step *step)
{
    wf_step_cost cost = {.cycles = step->loops->cycles, .stream_cycles = step->loops->queue_cycles};
    for (size_t i = 0; i < step->operand_count; i++)
        cost.stream_bytes = wf_add_saturating(cost.stream_bytes, step->loops->traffic[i]);
    return cost;
}

static wf_step_cost cost_of(const wf_plan *plan, const wf_step *step, bool all_in_l1)
{
    const wf_device *device = plan->planner->device;
    if (step->kernel->is_copy || step->kernel->is_nested)
        return (wf_step_cost){0};
    if (step->loops)
        return cost_of_loops(step);
    int64_t factors[WF_FACTORS] = {0};
    wf_kernel_traffic traffic = step->work->traffic;
    bool in_part = traffic.dram_bytes != 0;
    for (const wf_operand_part *operand = step->operands;
         operand < step->operands + step->operand_count; operand++) {
        for (size_t i = 0; !operand->repeats && i < operand->span_count; i++) {
            bool in_l1 = all_in_l1 || plan->buffers.items[operand->spans[i].buffer].in_l1;
            int64_t before = traffic.dram_bytes;
            in_part |= add_span(&traffic, step, operand, operand->spans[i].part, in_l1) && !in_l1;
            if (operand->input && traffic.dram_bytes != WF_UNKNOWN)
                factors[operand->input->factor] += traffic.dram_bytes - before;
        }
    }
    if (device->direct_reads)
        return (wf_step_cost){.cycles = wf_kernel_cycles(step->work->busy, &traffic, device)};
    int64_t reread = wf_reread_bytes(device, step->work->piece, factors, step->scratch);
    traffic.dram_bytes = wf_add(traffic.dram_bytes, reread);
    return (wf_step_cost){wf_kernel_cycles(step->work->busy, &traffic, device), traffic.dram_bytes,
                          wf_stream_cycles(device, traffic.dram_bytes), in_part || reread, reread};
}

wf_step_cost wf_cost_of_step(const wf_plan *plan, const wf_step *step)
{
    return cost_of(plan, step, false);
}

int64_t wf_plan_copy_cycles(const wf_plan *plan, const wf_plan_copy *copy)
{
    return wf_part_cycles(plan->planner->device, copy->tensor, copy->part,
                          plan->buffers.items[copy->from].part, plan->buffers.items[copy->to].part);
}

wf_least_time wf_least_time_of(const wf_plan *plan)
{
    int64_t busy = 0, queue = 0;
    WF_EACH (const wf_step, step, plan->steps) {
        busy = wf_add_saturating(busy, or_most(cost_of(plan, step, true).cycles));
        /* Each figure is rounded up. */
        queue = wf_add_saturating(queue,
                                  wf_max(or_most(cost_of(plan, step, false).stream_cycles) - 1, 0));
    }
    WF_EACH (const wf_plan_copy, copy, plan->copies)
        queue = wf_add_saturating(queue, or_most(wf_plan_copy_cycles(plan, copy)));
    return (wf_least_time){busy, queue};
}

typedef struct timer {
    wf_plan *plan;
    wf_clock clock;
    wf_plan_copy *issued; /* by number */
    int64_t *freed;       /* by step: the last copy of what it frees */
} timer;

static void run_copy(timer *t, const wf_plan_copy *copy)
{
    wf_plan *plan = t->plan;
    int64_t number = wf_clock_copy(&t->clock, or_most(wf_plan_copy_cycles(plan, copy)));
    t->issued[number] = *copy;
    const size_t sides[] = {copy->from, copy->to};
    for (size_t i = 0; i < 2; i++) {
        const wf_plan_buffer *buffer = &plan->buffers.items[sides[i]];
        if (!buffer->in_l1)
            plan->dram_bytes = wf_add_saturating(plan->dram_bytes,
                                                 or_most(wf_part_bytes(copy->tensor, copy->part)));
        if (!(buffer->is_primary && buffer->tensor->set->is_given))
            t->freed[buffer->last] = number;
    }
}

static bool conflicts(const wf_plan *plan, const wf_plan_copy *copy, const wf_operand_part *operand,
                      wf_span span)
{
    bool writes = !operand->input || operand->input->in_place;
    if (copy->to != span.buffer && !(writes && copy->from == span.buffer))
        return false;
    /* In L1, other rows may share a tile or a place in a rolling buffer. */
    return plan->buffers.items[span.buffer].in_l1 || copy->tensor != operand->tensor ||
           wf_boxes_meet(copy->part, span.part);
}

/* Copies end in the order of issue, so only the last few can be in flight. */
static void await_copies(timer *t, const wf_operand_part *operand, wf_span span)
{
    for (int64_t copy = t->clock.issued; wf_is_in_flight(&t->clock, copy); copy--)
        if (conflicts(t->plan, &t->issued[copy], operand, span))
            wf_clock_await(&t->clock, copy);
}

static void run_step(timer *t, size_t index)
{
    wf_plan *plan = t->plan;
    const wf_step *step = &plan->steps.items[index];
    if (step->kernel->is_copy) {
        wf_plan_copy copy = wf_copy_of_step(step);
        run_copy(t, &copy);
        return;
    }
    for (const wf_operand_part *operand = step->operands;
         operand < step->operands + step->operand_count; operand++)
        for (size_t i = 0; i < operand->span_count && !operand->repeats; i++)
            await_copies(t, operand, operand->spans[i]);
    wf_step_cost cost = cost_of(plan, step, false);
    wf_clock_compute(&t->clock, or_most(cost.cycles), or_most(cost.stream_cycles));
    plan->dram_bytes = wf_add_saturating(plan->dram_bytes, or_most(cost.stream_bytes));
}

static int in_order_of_issue(const void *left, const void *right)
{
    const wf_plan_copy *a = left, *b = right;
    return a->before != b->before ? wf_compare((int64_t)a->before, (int64_t)b->before)
                                  : wf_compare((int64_t)a->order, (int64_t)b->order);
}

void wf_sort_copies(wf_plan *plan)
{
    wf_sort(plan->copies.items, plan->copies.count, sizeof(wf_plan_copy), in_order_of_issue);
}

void wf_score_plan(wf_plan *plan)
{
    wf_arena *arena = plan->arena;
    size_t count = plan->steps.count, next = 0;
    timer t = {plan, wf_start_clock(arena, plan->planner->device->dma_depth, 0),
               wf_alloc(arena, (plan->copies.count + count + 1) * sizeof(wf_plan_copy)),
               WF_NEW_ARRAY(arena, int64_t, count + 1)};
    wf_sort_copies(plan);
    plan->dram_bytes = plan->l1_peak = 0;
    for (size_t i = 0; i <= count; i++) {
        for (; next < plan->copies.count && plan->copies.items[next].before == i; next++) {
            run_copy(&t, &plan->copies.items[next]);
            if (plan->copies.items[next].ends_step)
                wf_clock_await(&t.clock, t.clock.issued);
        }
        if (i < count)
            run_step(&t, i);
        wf_clock_await(&t.clock, t.freed[i]);
        plan->l1_peak = wf_max(plan->l1_peak, plan->taken[i]);
    }
    plan->cycles = wf_clock_end(&t.clock);
}

int64_t wf_serial_cycles(const wf_plan *plan)
{
    int64_t cycles = 0;
    WF_EACH (const wf_step, step, plan->steps) {
        wf_step_cost cost = cost_of(plan, step, false);
        wf_plan_copy copy = step->kernel->is_copy ? wf_copy_of_step(step) : (wf_plan_copy){0};
        if (step->loops && step->loops->tiling)
            cost.cycles = wf_whole_figure(step->loops->tiling->compute_cycles) + cost.stream_cycles;
        cycles = wf_add(cycles, copy.tensor ? wf_plan_copy_cycles(plan, &copy)
                                            : wf_max(cost.cycles, cost.stream_cycles));
    }
    WF_EACH (const wf_plan_copy, copy, plan->copies)
        cycles = wf_add(cycles, wf_plan_copy_cycles(plan, copy));
    return cycles;
}
