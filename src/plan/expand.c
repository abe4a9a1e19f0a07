/* Turns chains into steps, and gives each operand its buffers. */
#include "plan/plan.h"

typedef struct expander {
    wf_plan *plan;
    wf_chain chain;
    /* By set: the buffer that kernels use, which is the primary, an L1 copy, a ring or the first
     * chunk.
     */
    size_t *buffers;
    size_t *dims;        /* by set: along which it is in chunks or rings, or WF_NO_DIM */
    bool *is_chunked;    /* by set */
    size_t partial_sums; /* the buffer of the sum at hand */
} expander;

size_t wf_add_buffer(wf_plan *plan, const wf_tensor *tensor, const wf_box *part, size_t first)
{
    WF_PUSH(plan->arena, plan->buffers,
            (wf_plan_buffer){tensor, part, wf_buffer_bytes(plan->planner->device, tensor, part),
                             .in_l1 = true, .first = first, .last = first == WF_NONE ? 0 : first,
                             .overwrites = WF_NONE});
    return plan->buffers.count - 1;
}

void wf_add_copy(wf_plan *plan, size_t before, size_t from, size_t to, const wf_tensor *tensor,
                 const wf_box *part)
{
    WF_PUSH(plan->arena, plan->copies,
            (wf_plan_copy){before, plan->copies.count, from, to, tensor, .part = part});
}

static const wf_box *rows_of(const wf_plan *plan, const wf_tensor *tensor, const wf_box *part,
                             size_t dim, wf_interval rows)
{
    wf_box storage;
    return wf_kept_box(plan->arena, wf_slice_of(tensor, part, dim, rows, &storage));
}

void wf_extend_life(wf_plan_buffer *buffer, size_t step)
{
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): each set has a buffer */
    buffer->first = step < buffer->first ? step : buffer->first;
    buffer->last = step > buffer->last ? step : buffer->last;
}

/* ---- Where each set starts ---- */

static bool is_primary_in_l1(const wf_planner *planner, const wf_alias_set *set)
{
    bool is_handed_out = set->is_result && planner->device->dram_writable;
    return set->space == WF_SPACE_L1 ||
           (wf_is_held(planner, set) && !set->is_given && !is_handed_out);
}

static void add_primary(wf_plan *plan, const wf_alias_set *set)
{
    const wf_planner *planner = plan->planner;
    size_t primary = wf_add_buffer(plan, set->first, NULL, WF_NONE);
    wf_plan_buffer *buffer = &plan->buffers.items[primary];
    buffer->is_primary = true;
    buffer->in_l1 = is_primary_in_l1(planner, set);
    if (set->space == WF_SPACE_L1 || set->outer)
        buffer->l1_bytes = planner->ranges[set->index].bytes;
}

static void hold(expander *e, const wf_alias_set *set, bool in_chunks)
{
    wf_plan *plan = e->plan;
    const wf_live_range *range = &plan->planner->ranges[set->index];
    const wf_reader *reader = set->readers.items;
    const wf_tensor *tensor =
        in_chunks ? reader->kernel->inputs.items[reader->input].tensor : set->first;
    int64_t extent = in_chunks ? wf_shape(tensor->type).items[range->chunk_dim] : 1,
            rows = in_chunks ? range->chunk_rows : 1;
    e->buffers[set->index] = plan->buffers.count;
    e->dims[set->index] = in_chunks ? range->chunk_dim : WF_NO_DIM;
    e->is_chunked[set->index] = in_chunks;
    for (int64_t begin = 0; begin < extent; begin += rows) {
        const wf_box *part = in_chunks ? rows_of(plan, tensor, NULL, range->chunk_dim,
                                                 (wf_interval){begin, wf_min(begin + rows, extent)})
                                       : NULL;
        size_t buffer = wf_add_buffer(plan, tensor, part, set->is_given ? 0 : WF_NONE);
        if (set->is_given)
            wf_add_copy(plan, 0, set->index, buffer, tensor, part);
    }
}

static void hand_out(wf_plan *plan, const wf_alias_set *set, size_t buffer)
{
    size_t end = plan->steps.count;
    if (set->is_given && set->space == WF_SPACE_L1)
        wf_extend_life(&plan->buffers.items[set->index], 0);
    else if (set->is_given || !set->is_result)
        return;
    wf_extend_life(&plan->buffers.items[set->index], end);
    wf_extend_life(&plan->buffers.items[buffer], end);
    if (buffer != set->index)
        wf_add_copy(plan, end, buffer, set->index, set->first, NULL);
}

/* ---- Steps ---- */

static int64_t break_after(const wf_plan_buffer *buffer, size_t dim, int64_t index)
{
    wf_interval rows = wf_part_along(buffer->tensor, buffer->part, dim);
    return rows.begin + wf_round_up(index - rows.begin + 1, wf_length(rows));
}

static size_t buffer_at(const expander *e, const wf_alias_set *set, int64_t index)
{
    int64_t chunk =
        e->is_chunked[set->index] ? index / e->plan->planner->ranges[set->index].chunk_rows : 0;
    return e->buffers[set->index] + (size_t)chunk;
}

static wf_operand_part operand_for(const expander *e, const wf_tensor *tensor, const wf_box *part)
{
    wf_plan *plan = e->plan;
    size_t dim = e->dims[tensor->set->index];
    wf_interval rows = dim == WF_NO_DIM ? (wf_interval){0, 0} : wf_part_along(tensor, part, dim);
    wf_operand_part operand = {tensor, 1, .spans = {{buffer_at(e, tensor->set, rows.begin), part}}};
    int64_t end = dim == WF_NO_DIM
                      ? 0
                      : break_after(&plan->buffers.items[operand.spans[0].buffer], dim, rows.begin);
    if (end < rows.end) {
        operand.span_count = 2;
        operand.spans[0].part = rows_of(plan, tensor, part, dim, (wf_interval){rows.begin, end});
        operand.spans[1] =
            (wf_span){buffer_at(e, tensor->set, end),
                      rows_of(plan, tensor, part, dim, (wf_interval){end, rows.end})};
    }
    for (size_t i = 0; i < operand.span_count; i++)
        wf_extend_life(&plan->buffers.items[operand.spans[i].buffer], plan->steps.count);
    return operand;
}

bool wf_repeats_operand(const wf_step *step, size_t index)
{
    /* A body takes each value once. */
    const wf_kernel_input *inputs = step->kernel->inputs.items;
    for (size_t i = 0;
         !step->kernel->has_body && !wf_is_cut_step(step) && inputs[index].tensor && i < index; i++)
        if (inputs[i].tensor == inputs[index].tensor && !inputs[i].why_streams &&
            !inputs[index].why_streams)
            return true;
    return false;
}

static void add_step(expander *e, const wf_member *member, wf_interval trips)
{
    wf_plan *plan = e->plan;
    const wf_kernel *kernel = member->kernel;
    size_t inputs = kernel->inputs.count, count = inputs + kernel->outputs.count;
    wf_step step = {kernel,
                    member->cut ? wf_work_of_stripe(plan->planner, member->cut, trips)
                                : plan->planner->wholes[kernel->index],
                    WF_NEW_ARRAY(plan->arena, wf_operand_part, count), .operand_count = count};
    for (size_t i = 0; i < inputs; i++) {
        const wf_tensor *tensor = kernel->inputs.items[i].tensor;
        if (tensor && step.work->piece->is_needed[i])
            step.operands[i] = operand_for(e, tensor, step.work->parts[i]);
        step.operands[i].input = &kernel->inputs.items[i];
        step.operands[i].repeats = wf_repeats_operand(&step, i);
    }
    const wf_kernel_piece *piece = step.work->piece;
    if (piece->is_unfinished && !piece->goes_on)
        e->partial_sums =
            wf_add_buffer(plan, wf_partial_sums_of(kernel)->tensors, NULL, plan->steps.count);
    step.partial_sums = e->partial_sums;
    if (piece->goes_on)
        wf_extend_life(&plan->buffers.items[e->partial_sums], plan->steps.count);
    if (piece->is_unfinished)
        step.operands[inputs] = (wf_operand_part){wf_partial_sums_of(kernel)->tensors, 1,
                                                  .spans = {{e->partial_sums, NULL}}};
    for (size_t i = inputs; !piece->is_unfinished && i < count; i++)
        step.operands[i] = operand_for(e, kernel->outputs.items[i - inputs], step.work->parts[i]);
    WF_PUSH(plan->arena, plan->steps, step);
}

/* A piece that would wrap around in its ring becomes two, since a kernel writes one view. */
static void add_chain_step(expander *e, const wf_chain_step *step, bool opens_ring)
{
    wf_plan *plan = e->plan;
    const wf_member *member = &e->chain.members[step->member];
    if (step->ring == WF_NONE) {
        add_step(e, member, step->trips);
        return;
    }
    const wf_ring *ring = &e->chain.rings.items[step->ring];
    const wf_tensor *tensor = member->kernel->outputs.items[0];
    size_t *buffer = &e->buffers[tensor->set->index], dim = member->cut->cut->loop;
    e->dims[tensor->set->index] = dim;
    if (opens_ring)
        *buffer = wf_add_buffer(plan, tensor,
                                rows_of(plan, tensor, NULL, dim,
                                        (wf_interval){ring->origin, ring->origin + ring->rows}),
                                WF_NONE);
    int64_t wrap =
        wf_min(break_after(&plan->buffers.items[*buffer], dim, step->trips.begin), step->trips.end);
    add_step(e, member, (wf_interval){step->trips.begin, wrap});
    if (wrap < step->trips.end)
        add_step(e, member, (wf_interval){wrap, step->trips.end});
}

/* A step for each piece of the chain's result, which copies it to the buffer of the whole. */
static void join_pieces(expander *e, const wf_kernel *last, size_t first_step, size_t whole)
{
    wf_plan *plan = e->plan;
    wf_kernel *copy = wf_duplicate(plan->planner->arena, last, sizeof *copy);
    const wf_tensor *tensor = copy->outputs.items[0];
    *copy = (wf_kernel){.index = copy->index,
                        .root = copy->root,
                        .main = copy->main,
                        .outputs = {copy->outputs.items, 1, 1},
                        .is_copy = true};
    WF_PUSH(plan->planner->arena, copy->inputs,
            (wf_kernel_input){.tensor = copy->outputs.items[0],
                              .touched = WF_UNKNOWN,
                              .why_streams = "it is copied"});
    for (size_t i = first_step, end = plan->steps.count; i < end; i++) {
        wf_step step = plan->steps.items[i];
        if (step.kernel->index != copy->index)
            continue;
        wf_operand_part *sides = WF_NEW_ARRAY(plan->arena, wf_operand_part, 2);
        sides[0] = sides[1] = step.operands[step.operand_count - 1];
        wf_piece_work *work = wf_duplicate(plan->planner->arena, step.work, sizeof *work);
        const wf_box *parts[] = {sides[0].spans[0].part, sides[0].spans[0].part};
        work->parts = wf_duplicate(plan->planner->arena, parts, sizeof parts);
        sides[0].input = copy->inputs.items;
        sides[1].spans[0].buffer = whole;
        wf_extend_life(&plan->buffers.items[sides[0].spans[0].buffer], plan->steps.count);
        wf_extend_life(&plan->buffers.items[whole], plan->steps.count);
        WF_PUSH(plan->arena, plan->steps, (wf_step){copy, work, sides, .operand_count = 2});
    }
    e->buffers[tensor->set->index] = whole;
    e->dims[tensor->set->index] = WF_NO_DIM;
}

static void add_chain(expander *e, wf_chain_spec spec)
{
    wf_plan *plan = e->plan;
    size_t first = plan->steps.count;
    wf_kernel *last = plan->planner->kernels->all.items[spec.last];
    size_t whole = spec.joins ? e->buffers[last->outputs.items[0]->set->index] : WF_NONE;
    wf_walk_chain(&e->chain, plan->planner, spec);
    if (spec.overwritten)
        plan->buffers.items[e->buffers[last->outputs.items[0]->set->index]].overwrites =
            e->buffers[spec.overwritten->index];
    if (spec.chunked_out)
        hold(e, spec.chunked_out, true);
    for (size_t i = 0; i < e->chain.steps.count; i++) {
        const wf_chain_step *step = &e->chain.steps.items[i];
        add_chain_step(e, step,
                       step->ring != WF_NONE && e->chain.rings.items[step->ring].first_step == i);
    }
    if (spec.stripes > 1)
        WF_PUSH(plan->arena, plan->chains, (wf_planned_chain){spec, first, plan->steps.count - 1});
    if (spec.joins)
        join_pieces(e, last, first, whole);
}

static expander start_expander(wf_arena *arena, wf_planner *planner, int64_t budget,
                               size_t *buffers, const wf_alias_set *chunked)
{
    const wf_kernels *kernels = planner->kernels;
    wf_plan *plan = WF_NEW(arena, wf_plan);
    *plan = (wf_plan){.planner = planner, .arena = arena, .budget = budget, .l1_end = WF_UNKNOWN};
    expander e = {plan,
                  {.arena = arena},
                  buffers,
                  WF_NEW_ARRAY(arena, size_t, kernels->sets.count),
                  .is_chunked = WF_NEW_ARRAY(arena, bool, kernels->sets.count)};
    WF_EACH (wf_alias_set *const, set, kernels->sets) {
        buffers[(*set)->index] = (*set)->index;
        e.dims[(*set)->index] = WF_NO_DIM;
        add_primary(plan, *set);
    }
    WF_EACH (wf_alias_set *const, set, kernels->sets)
        if (wf_is_held(planner, *set) && !is_primary_in_l1(planner, *set))
            hold(&e, *set, chunked == *set);
    return e;
}

wf_plan *wf_start_plan(wf_arena *arena, wf_planner *planner, int64_t budget, size_t *buffers)
{
    return start_expander(arena, planner, budget, buffers, NULL).plan;
}

void wf_finish_plan(wf_plan *plan, const size_t *buffers)
{
    WF_EACH (wf_alias_set *const, set, plan->planner->kernels->sets) {
        hand_out(plan, *set, buffers[(*set)->index]);
        wf_plan_buffer *own = &plan->buffers.items[(*set)->index];
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): each set has a buffer */
        own->outer = (*set)->outer ? buffers[(*set)->outer->index] : WF_NONE;
        if ((*set)->outer)
            wf_extend_life(&plan->buffers.items[own->outer], own->first);
    }
    plan->taken = WF_NEW_ARRAY(plan->arena, int64_t, plan->steps.count + 1);
}

wf_plan *wf_expand(wf_arena *arena, wf_planner *planner, wf_chain_specs chains, int64_t budget)
{
    expander e = start_expander(arena, planner, budget,
                                WF_NEW_ARRAY(arena, size_t, planner->kernels->sets.count),
                                chains.count ? chains.items[0].chunked_in : NULL);
    WF_EACH (const wf_chain_spec, spec, chains)
        add_chain(&e, *spec);
    wf_finish_plan(e.plan, e.buffers);
    return e.plan;
}

#define COPY_VEC(arena, vec)       \
    ((vec).capacity = (vec).count, \
     (vec).items =                 \
         (vec).count ? wf_duplicate(arena, (vec).items, (vec).count * sizeof *(vec).items) : NULL)

wf_plan *wf_fork_plan(wf_arena *arena, const wf_plan *plan)
{
    wf_plan *fork = wf_duplicate(arena, plan, sizeof *plan);
    fork->arena = arena;
    COPY_VEC(arena, fork->steps);
    COPY_VEC(arena, fork->buffers);
    COPY_VEC(arena, fork->copies);
    COPY_VEC(arena, fork->chains);
    fork->taken = wf_duplicate(arena, plan->taken, (plan->steps.count + 1) * sizeof *plan->taken);
    WF_EACH (wf_step, step, fork->steps)
        if (step->operand_count)
            step->operands =
                wf_duplicate(arena, step->operands, step->operand_count * sizeof *step->operands);
    return fork;
}

wf_plan *wf_keep_plan(wf_arena *arena, const wf_plan *plan)
{
    wf_plan *kept = wf_fork_plan(arena, plan);
    WF_EACH (wf_plan_buffer, buffer, kept->buffers)
        buffer->part = wf_kept_box(arena, buffer->part);
    WF_EACH (wf_plan_copy, copy, kept->copies)
        copy->part = wf_kept_box(arena, copy->part);
    WF_EACH (wf_step, step, kept->steps)
        for (size_t i = 0; i < step->operand_count; i++)
            for (wf_span *span = step->operands[i].spans;
                 span < step->operands[i].spans + step->operands[i].span_count; span++)
                if (span->part != step->work->parts[i])
                    span->part = wf_kept_box(arena, span->part);
    return kept;
}
