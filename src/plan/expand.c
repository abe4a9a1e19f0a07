/* Turns chains into steps, and gives each operand its slabs. */
#include "plan/plan.h"

typedef struct expander {
    wf_plan *plan;
    wf_chain chain;
    /* By set: the slab that kernels use, which is the home, an L1 copy, a ring or the first chunk.
     */
    size_t *slabs;
    bool *is_chunked; /* by set */
} expander;

size_t wf_add_slab(wf_plan *plan, const wf_tensor *tensor, size_t dim, wf_interval part,
                   size_t first)
{
    WF_PUSH(plan->arena, plan->slabs,
            (wf_slab){tensor, dim, part.begin, wf_length(part),
                      wf_slab_bytes(plan->planner, tensor, dim, wf_length(part)), .in_l1 = true,
                      .first = first, .last = first == WF_NONE ? 0 : first, .overwrites = WF_NONE});
    return plan->slabs.count - 1;
}

void wf_add_move(wf_plan *plan, size_t before, size_t from, size_t to, const wf_operand_part *what,
                 wf_interval part)
{
    bool is_whole = wf_length(part) == wf_extent(what->tensor, what->dim);
    WF_PUSH(plan->arena, plan->moves,
            (wf_move){before, plan->moves.count, from, to, what->tensor,
                      is_whole ? WF_NO_DIM : what->dim, is_whole ? (wf_interval){0, 1} : part});
}

static void touch(wf_slab *slab, size_t step)
{
    slab->first = step < slab->first ? step : slab->first;
    slab->last = step > slab->last ? step : slab->last;
}

/* ---- Where each set starts ---- */

static bool has_home_in_l1(const wf_planner *planner, const wf_alias_set *set)
{
    bool is_handed_out = set->is_result && planner->device->dram_writable;
    return set->space == WF_SPACE_L1 ||
           (wf_is_held(planner, set) && !set->is_given && !is_handed_out);
}

static void add_home(wf_plan *plan, const wf_alias_set *set)
{
    const wf_planner *planner = plan->planner;
    size_t home = wf_add_slab(plan, set->first, WF_NO_DIM, (wf_interval){0, 1}, WF_NONE);
    wf_slab *slab = &plan->slabs.items[home];
    slab->is_home = true;
    slab->in_l1 = has_home_in_l1(planner, set);
    if (set->space == WF_SPACE_L1)
        slab->l1_bytes = planner->holdings[set->index].bytes;
}

/* An argument is copied in before the first step, and a result out after the last. */
static void hold(expander *e, const wf_alias_set *set, bool in_chunks)
{
    wf_plan *plan = e->plan;
    const wf_holding *holding = &plan->planner->holdings[set->index];
    const wf_reader *reader = set->readers.items;
    wf_operand_part what = {.tensor = in_chunks ? reader->kernel->inputs.items[reader->input].tensor
                                                : set->first,
                            .dim = in_chunks ? holding->chunk_dim : WF_NO_DIM};
    int64_t extent = wf_extent(what.tensor, what.dim), rows = in_chunks ? holding->chunk_rows : 1;
    e->slabs[set->index] = plan->slabs.count;
    e->is_chunked[set->index] = in_chunks;
    for (int64_t begin = 0; begin < extent; begin += rows) {
        wf_interval part = {begin, wf_min(begin + rows, extent)};
        size_t slab = wf_add_slab(plan, what.tensor, what.dim, part, set->is_given ? 0 : WF_NONE);
        if (set->is_given)
            wf_add_move(plan, 0, set->index, slab, &what, part);
    }
}

static void hand_out(expander *e, const wf_alias_set *set)
{
    wf_plan *plan = e->plan;
    size_t end = plan->steps.count, slab = e->slabs[set->index];
    if (set->is_given && set->space == WF_SPACE_L1)
        touch(&plan->slabs.items[set->index], 0);
    else if (set->is_given || !set->is_result)
        return;
    touch(&plan->slabs.items[set->index], end);
    touch(&plan->slabs.items[slab], end);
    if (slab != set->index)
        wf_add_move(plan, end, slab, set->index,
                    &(wf_operand_part){.tensor = set->first, .dim = WF_NO_DIM},
                    (wf_interval){0, 1});
}

/* ---- Steps ---- */

/* Where a part that begins at this index leaves its slab, or wraps around in it. */
static int64_t break_after(const wf_slab *slab, int64_t index)
{
    return slab->dim == WF_NO_DIM
               ? INT64_MAX
               : slab->origin + wf_round_up(index - slab->origin + 1, slab->rows);
}

static size_t slab_at(const expander *e, const wf_alias_set *set, int64_t index)
{
    int64_t chunk =
        e->is_chunked[set->index] ? index / e->plan->planner->holdings[set->index].chunk_rows : 0;
    return e->slabs[set->index] + (size_t)chunk;
}

static wf_operand_part operand_for(const expander *e, const wf_tensor *tensor, size_t dim,
                                   wf_interval part)
{
    wf_plan *plan = e->plan;
    wf_operand_part operand = {.tensor = tensor, .dim = dim};
    do {
        size_t slab = slab_at(e, tensor->set, part.begin);
        int64_t end = wf_min(part.end, break_after(&plan->slabs.items[slab], part.begin));
        operand.spans[operand.span_count++] = (wf_span){slab, {part.begin, end}};
        touch(&plan->slabs.items[slab], plan->steps.count);
        part.begin = end;
    } while (part.begin < part.end);
    const wf_span *span = operand.spans;
    if (plan->slabs.items[span->slab].dim == WF_NO_DIM &&
        wf_length(span->part) == wf_extent(tensor, dim))
        operand = (wf_operand_part){tensor, WF_NO_DIM, 1, {{span->slab, {0, 1}}}, NULL, false};
    return operand;
}

static bool repeats(const wf_step *step, size_t index)
{
    /* A body takes each value once. */
    const wf_kernel_input *inputs = step->kernel->inputs.items;
    for (size_t i = 0; !step->kernel->has_body && !step->cut && inputs[index].tensor && i < index;
         i++)
        if (inputs[i].tensor == inputs[index].tensor && !inputs[i].why_streams &&
            !inputs[index].why_streams)
            return true;
    return false;
}

static void add_step(const expander *e, const wf_member *member, wf_interval piece)
{
    wf_plan *plan = e->plan;
    wf_kernel *kernel = member->kernel;
    const wf_cut *cut = member->cut;
    size_t inputs = kernel->inputs.count, count = inputs + kernel->outputs.count;
    wf_step step = {kernel, cut,
                    piece,  WF_NEW_ARRAY(plan->arena, wf_operand_part, count),
                    count,  .work = wf_work_of_piece(plan->planner, kernel, cut, piece)};
    for (size_t i = 0; i < inputs; i++) {
        const wf_tensor *tensor = kernel->inputs.items[i].tensor;
        size_t dim = cut ? cut->reaches[i].dim : WF_NO_DIM;
        if (tensor)
            step.operands[i] = operand_for(
                e, tensor, dim,
                dim == WF_NO_DIM ? (wf_interval){0, 1} : wf_part_for(cut, &cut->reaches[i], piece));
        step.operands[i].input = &kernel->inputs.items[i];
        step.operands[i].repeats = repeats(&step, i);
    }
    for (size_t i = inputs; i < count; i++)
        step.operands[i] =
            operand_for(e, kernel->outputs.items[i - inputs], cut ? cut->dim : WF_NO_DIM, piece);
    WF_PUSH(plan->arena, plan->steps, step);
}

/* A piece that would wrap around in its ring becomes two, since a kernel writes one view. */
static void add_turn(expander *e, const wf_turn *turn, bool opens_ring)
{
    wf_plan *plan = e->plan;
    const wf_member *member = &e->chain.members[turn->member];
    if (turn->ring == WF_NONE) {
        add_step(e, member, turn->piece);
        return;
    }
    const wf_ring *ring = &e->chain.rings.items[turn->ring];
    const wf_tensor *tensor = member->kernel->outputs.items[0];
    size_t *slab = &e->slabs[tensor->set->index];
    if (opens_ring)
        *slab = wf_add_slab(plan, tensor, member->cut->dim,
                            (wf_interval){ring->origin, ring->origin + ring->rows}, WF_NONE);
    int64_t wrap =
        wf_min(break_after(&plan->slabs.items[*slab], turn->piece.begin), turn->piece.end);
    add_step(e, member, (wf_interval){turn->piece.begin, wrap});
    if (wrap < turn->piece.end)
        add_step(e, member, (wf_interval){wrap, turn->piece.end});
}

/* A step for each piece of the chain's result, which copies it to the buffer of the whole. */
static void join_pieces(expander *e, const wf_kernel *last, size_t first_step, size_t whole)
{
    static const wf_piece_work no_work;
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
        sides[0].input = copy->inputs.items;
        sides[1].spans[0].slab = whole;
        touch(&plan->slabs.items[sides[0].spans[0].slab], plan->steps.count);
        touch(&plan->slabs.items[whole], plan->steps.count);
        WF_PUSH(plan->arena, plan->steps,
                (wf_step){copy, step.cut, step.piece, sides, 2, &no_work, 0});
    }
    e->slabs[tensor->set->index] = whole;
}

static void add_chain(expander *e, wf_chain_spec spec)
{
    wf_plan *plan = e->plan;
    size_t first = plan->steps.count;
    wf_kernel *last = plan->planner->kernels->all.items[spec.last];
    size_t whole = spec.joins ? e->slabs[last->outputs.items[0]->set->index] : WF_NONE;
    wf_walk_chain(&e->chain, plan->planner, spec);
    if (spec.chunked_out)
        hold(e, spec.chunked_out, true);
    for (size_t i = 0; i < e->chain.turns.count; i++) {
        const wf_turn *turn = &e->chain.turns.items[i];
        add_turn(e, turn,
                 turn->ring != WF_NONE && e->chain.rings.items[turn->ring].first_turn == i);
    }
    if (spec.stripes > 1)
        WF_PUSH(plan->arena, plan->chains, (wf_planned_chain){spec, first, plan->steps.count - 1});
    if (spec.joins)
        join_pieces(e, last, first, whole);
}

wf_plan *wf_expand(wf_arena *arena, wf_planner *planner, wf_chain_specs chains, int64_t budget)
{
    const wf_kernels *kernels = planner->kernels;
    wf_plan *plan = WF_NEW(arena, wf_plan);
    *plan = (wf_plan){.planner = planner, .arena = arena, .budget = budget, .l1_end = WF_UNKNOWN};
    expander e = {plan,
                  {.arena = arena},
                  WF_NEW_ARRAY(arena, size_t, kernels->sets.count),
                  WF_NEW_ARRAY(arena, bool, kernels->sets.count)};
    WF_EACH (wf_alias_set *const, set, kernels->sets) {
        e.slabs[(*set)->index] = (*set)->index;
        add_home(plan, *set);
    }
    WF_EACH (wf_alias_set *const, set, kernels->sets)
        if (wf_is_held(planner, *set) && !has_home_in_l1(planner, *set))
            hold(&e, *set, chains.count && chains.items[0].chunked_in == *set);
    WF_EACH (const wf_chain_spec, spec, chains)
        add_chain(&e, *spec);
    WF_EACH (wf_alias_set *const, set, kernels->sets)
        hand_out(&e, *set);
    plan->taken = WF_NEW_ARRAY(arena, int64_t, plan->steps.count + 1);
    return plan;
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
    COPY_VEC(arena, fork->slabs);
    COPY_VEC(arena, fork->moves);
    COPY_VEC(arena, fork->chains);
    fork->taken = wf_duplicate(arena, plan->taken, (plan->steps.count + 1) * sizeof *plan->taken);
    WF_EACH (wf_step, step, fork->steps)
        if (step->operand_count)
            step->operands =
                wf_duplicate(arena, step->operands, step->operand_count * sizeof *step->operands);
    return fork;
}
