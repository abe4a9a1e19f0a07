/* What a plan costs, on the same clock that times the IR it becomes. */
#include "plan/plan.h"

#include "solve/order/clock.h"
#include "target/cost.h"
#include "target/layout.h"

static int64_t or_most(int64_t figure)
{
    return figure == WF_UNKNOWN ? INT64_MAX : figure;
}

/* Returns whether it is other than all of the tensor, once. */
static bool add_span(wf_kernel_traffic *traffic, const wf_step *step,
                     const wf_operand_part *operand, wf_interval part, bool in_l1)
{
    const wf_kernel_input *input = operand->input;
    wf_storage storage = wf_traffic_storage(operand->tensor);
    int64_t share = wf_length(part), whole = wf_extent(operand->tensor, operand->dim);
    if (input && input->touched != WF_UNKNOWN &&
        input->touched < wf_element_count(operand->tensor->type)) {
        int64_t cells = wf_mul(storage.rows, storage.columns),
                touched = wf_ceil_div(input->touched, wf_cell_elements(storage.cell));
        /* A piece touches its own share of those, and no more than it was handed. */
        double piece = step->cut ? (double)wf_length(step->piece) / (double)step->cut->extent : 1;
        double handed = (double)cells * (double)wf_length(wf_whole_span(operand)) / (double)whole;
        if ((double)touched * piece < handed) {
            wf_add_traffic(traffic, storage,
                           (int64_t)((double)touched * piece * (double)share /
                                         (double)wf_length(wf_whole_span(operand)) +
                                     0.999),
                           cells, in_l1);
            return true;
        }
    }
    for (int way = input && input->in_place ? 2 : 1; way > 0; way--)
        wf_add_traffic(traffic, storage, share, whole, in_l1);
    return share != whole;
}

int64_t wf_span_traffic(const wf_step *step, const wf_operand_part *operand, wf_interval part)
{
    wf_kernel_traffic traffic = {0};
    if (!operand->repeats)
        add_span(&traffic, step, operand, part, false);
    return traffic.dram_bytes;
}

static wf_step_cost cost_of(const wf_plan *plan, const wf_step *step, bool all_in_l1)
{
    const wf_device *device = plan->planner->device;
    if (step->kernel->is_copy)
        return (wf_step_cost){0};
    wf_kernel_traffic traffic = step->work->traffic;
    bool in_part = traffic.dram_bytes != 0;
    for (const wf_operand_part *operand = step->operands;
         operand < step->operands + step->operand_count; operand++) {
        for (size_t i = 0; !operand->repeats && i < operand->span_count; i++) {
            bool in_l1 = all_in_l1 || plan->slabs.items[operand->spans[i].slab].in_l1;
            in_part |= add_span(&traffic, step, operand, operand->spans[i].part, in_l1) && !in_l1;
        }
    }
    return (wf_step_cost){wf_kernel_cycles(step->work->busy, &traffic, device), traffic.dram_bytes,
                          wf_stream_cycles(device, traffic.dram_bytes), in_part};
}

wf_step_cost wf_cost_of_step(const wf_plan *plan, const wf_step *step)
{
    return cost_of(plan, step, false);
}

/* As wf_copy_traffic counts them: whole matrices move with their tile padding. */
int64_t wf_move_bytes(const wf_move *move)
{
    const wf_tensor *tensor = move->tensor;
    if (move->dim == WF_NO_DIM)
        return wf_stored_bytes(tensor->storage);
    bool has_matrices = move->dim + 2 < wf_shape(tensor->type).count;
    int64_t all = has_matrices ? wf_stored_bytes(tensor->storage)
                               : wf_mul(wf_element_count(tensor->type),
                                        wf_cell_of(wf_element_type(tensor->type)).bytes);
    return all == WF_UNKNOWN ? all : all / wf_extent(tensor, move->dim) * wf_length(move->part);
}

int64_t wf_move_cycles(const wf_plan *plan, const wf_move *move)
{
    int64_t runs =
        move->dim == WF_NO_DIM ? 1 : wf_product(wf_shape(move->tensor->type).items, move->dim);
    return wf_transfer_cycles(plan->planner->device, wf_move_bytes(move), runs);
}

int64_t wf_least_cycles(const wf_plan *plan)
{
    int64_t busy = 0, queue = 0;
    WF_EACH (const wf_step, step, plan->steps) {
        busy = wf_add_saturating(busy, or_most(cost_of(plan, step, true).cycles));
        /* A copy of a slice moves no padding, and each figure is rounded up. */
        queue = wf_add_saturating(
            queue,
            step->cut ? 0 : wf_max(or_most(cost_of(plan, step, false).stream_cycles) - 1, 0));
    }
    WF_EACH (const wf_move, move, plan->moves)
        queue = wf_add_saturating(queue, or_most(wf_move_cycles(plan, move)));
    return wf_max(busy, queue);
}

typedef struct issued_copy {
    wf_move move;
    int64_t end;
} issued_copy;

typedef struct timer {
    wf_plan *plan;
    wf_clock clock;
    issued_copy *copies;
    size_t issued;
    int64_t *freed; /* by step: when the last copy of what it frees ends */
} timer;

static void run_move(timer *t, const wf_move *move)
{
    wf_plan *plan = t->plan;
    size_t depth = (size_t)plan->planner->device->dma_depth, count = t->issued++;
    int64_t end = wf_clock_copy(&t->clock, count >= depth ? t->copies[count - depth].end : 0,
                                or_most(wf_move_cycles(plan, move)));
    t->copies[count] = (issued_copy){*move, end};
    const size_t sides[] = {move->from, move->to};
    for (size_t i = 0; i < 2; i++) {
        const wf_slab *slab = &plan->slabs.items[sides[i]];
        if (!slab->in_l1)
            plan->dram_bytes = wf_add_saturating(plan->dram_bytes, or_most(wf_move_bytes(move)));
        if (!(slab->is_home && slab->tensor->set->is_given))
            t->freed[slab->last] = end;
    }
}

static bool conflicts(const wf_plan *plan, const wf_move *move, const wf_operand_part *operand,
                      wf_span span)
{
    bool writes = !operand->input || operand->input->in_place;
    if (move->to != span.slab && !(writes && move->from == span.slab))
        return false;
    /* In L1, other rows may share a tile or a place in a rolling buffer. */
    bool are_slices = !plan->slabs.items[span.slab].in_l1 && move->tensor == operand->tensor &&
                      move->dim == operand->dim && move->dim != WF_NO_DIM;
    return !are_slices || (move->part.begin < span.part.end && span.part.begin < move->part.end);
}

/* Copies end in the order of issue, so only the last few can be in flight. */
static void await_copies(timer *t, const wf_operand_part *operand, wf_span span)
{
    for (size_t i = t->issued; i-- > 0 && t->copies[i].end > t->clock.now;)
        if (conflicts(t->plan, &t->copies[i].move, operand, span))
            wf_clock_await(&t->clock, t->copies[i].end);
}

static void run_step(timer *t, size_t index)
{
    wf_plan *plan = t->plan;
    const wf_step *step = &plan->steps.items[index];
    if (step->kernel->is_copy) {
        wf_move copy = wf_move_of_copy(step);
        run_move(t, &copy);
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
    const wf_move *a = left, *b = right;
    return a->before != b->before ? wf_compare((int64_t)a->before, (int64_t)b->before)
                                  : wf_compare((int64_t)a->order, (int64_t)b->order);
}

void wf_sort_moves(wf_plan *plan)
{
    wf_sort(plan->moves.items, plan->moves.count, sizeof(wf_move), in_order_of_issue);
}

void wf_score(wf_plan *plan)
{
    wf_arena *arena = plan->arena;
    size_t count = plan->steps.count, next = 0;
    timer t = {plan, .copies = WF_NEW_ARRAY(arena, issued_copy, plan->moves.count + count),
               .freed = WF_NEW_ARRAY(arena, int64_t, count + 1)};
    wf_sort_moves(plan);
    plan->dram_bytes = plan->l1_peak = 0;
    for (size_t i = 0; i <= count; i++) {
        for (; next < plan->moves.count && plan->moves.items[next].before == i; next++)
            run_move(&t, &plan->moves.items[next]);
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
        wf_move copy = step->kernel->is_copy ? wf_move_of_copy(step) : (wf_move){0};
        cycles = wf_add(cycles, copy.tensor ? wf_move_cycles(plan, &copy)
                                            : wf_max(cost.cycles, cost.stream_cycles));
    }
    WF_EACH (const wf_move, move, plan->moves)
        cycles = wf_add(cycles, wf_move_cycles(plan, move));
    return cycles;
}
