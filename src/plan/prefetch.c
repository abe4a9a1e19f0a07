/* Copies that run while the queue would idle. A ledger has each step's idle cycles, and a load
 * takes the latest that are left before its use. A step that streams empties the queue, so no copy
 * can span it; a load that needs more than one stretch is cut into slices. Where a kernel may have
 * a body, some of the slices can be staged and the rest streamed. */
#include "plan/plan.h"

#include "target/cost.h"

enum {
    FARTHEST = 96, /* steps by which a load may precede its use */
    MOST_SLICES = 8,
    LOADS_PER_STEP = 3,
    SMALLEST_SHARE = 8 /* less than 1/8 of an operand is not worth a concat */
};

typedef struct ledger {
    wf_plan *plan;
    wf_prefetch how;
    int64_t *idle;   /* by step */
    int64_t *issued; /* by step: the copies just before it */
    bool *drains;    /* by step */
    size_t *ready;   /* by home: the first step before which it can be read */
    int64_t owed;    /* cycles of copies that the next steps must pay for */
} ledger;

typedef struct slice {
    size_t before, end; /* the steps whose idle time it takes */
    int64_t rows;
} slice;

/* One operand on its way into L1. */
typedef struct load {
    wf_operand_part what; /* with the dim along which it is sliced */
    size_t home, step;
    int64_t rows, granule, bytes;
    bool has_room; /* placement has counted it from its step on */
    bool may_be_part;
    slice slices[MOST_SLICES];
    size_t slice_count;
    int64_t found; /* rows in those */
} load;

static int64_t cycles_for(const ledger *l, const load *d, int64_t rows)
{
    bool is_whole = rows == wf_extent(d->what.tensor, d->what.dim);
    int64_t cycles = wf_move_cycles(l->plan, &(wf_move){.tensor = d->what.tensor,
                                                        .dim = is_whole ? WF_NO_DIM : d->what.dim,
                                                        .part = {0, rows}});
    return cycles == WF_UNKNOWN ? INT64_MAX : cycles;
}

/* A slice within a matrix is costed without tile padding, so slicing a padded one would seem to
 * save bytes. */
static bool can_slice(const wf_tensor *tensor, size_t dim)
{
    int64_t extent = wf_extent(tensor, dim);
    wf_move all_slices = {.tensor = tensor, .dim = dim, .part = {0, extent}};
    return !tensor->layout && extent > wf_storage_granule(tensor, dim) &&
           wf_move_bytes(&all_slices) >= wf_stored_bytes(tensor->storage);
}

static load load_of(const ledger *l, const wf_operand_part *operand, size_t home, size_t step)
{
    load d = {.what = *operand, .home = home, .step = step};
    const wf_tensor *tensor = operand->tensor;
    wf_ints shape = wf_shape(tensor->type);
    for (size_t dim = 0; d.what.dim == WF_NO_DIM && dim < shape.count; dim++) {
        if (can_slice(tensor, dim)) {
            d.what.dim = dim;
            d.what.spans[0].part = (wf_interval){0, shape.items[dim]};
        }
    }
    d.rows = wf_length(d.what.spans[0].part);
    d.granule = d.what.dim == WF_NO_DIM ? 1 : wf_storage_granule(tensor, d.what.dim);
    d.bytes = wf_slab_bytes(l->plan->planner, tensor, operand->dim, d.rows);
    return d;
}

/* The most rows, up to `most`, whose figure is within the limit. */
static int64_t most_rows(const ledger *l, const load *d, int64_t most, int64_t limit, bool by_bytes)
{
    int64_t low = 0, high = wf_ceil_div(most, d->granule);
    for (int64_t middle = high; low < high; middle = (low + high + 1) / 2) {
        int64_t rows = wf_min(middle * d->granule, most);
        int64_t figure = by_bytes
                             ? wf_slab_bytes(l->plan->planner, d->what.tensor, d->what.dim, rows)
                             : cycles_for(l, d, rows);
        *(figure <= limit ? &low : &high) = figure <= limit ? middle : middle - 1;
    }
    return wf_min(low * d->granule, most);
}

static int64_t room_at(const ledger *l, size_t step)
{
    return l->plan->budget - l->plan->taken[step];
}

static int64_t rows_within(const ledger *l, const load *d, int64_t room)
{
    return room >= d->bytes ? d->rows : d->may_be_part ? most_rows(l, d, d->rows, room, true) : 0;
}

/* Goes back from the load's step, stretch by stretch. */
static void find_slices(const ledger *l, load *d)
{
    const wf_device *device = l->plan->planner->device;
    size_t first = d->step > FARTHEST + l->ready[d->home] ? d->step - FARTHEST : l->ready[d->home],
           end = d->step;
    int64_t room = d->has_room ? d->bytes : room_at(l, d->step), wanted = rows_within(l, d, room),
            idle = 0, needed = cycles_for(l, d, wanted);
    slice best = {0};
    for (size_t step = d->step;
         step-- > first && d->found < wanted && d->slice_count < MOST_SLICES;) {
        if (room_at(l, step) < room) {
            wanted = rows_within(l, d, room = room_at(l, step));
            if (wanted <= d->found + best.rows)
                break;
            needed = cycles_for(l, d, wanted - d->found);
        }
        idle = wf_add_saturating(idle, l->idle[step]);
        bool is_start = step == first || l->drains[step - 1] || !l->idle[step - 1];
        if (l->idle[step] && l->issued[step] < device->dma_depth &&
            idle > device->dma_setup_cycles &&
            (is_start || idle >= needed || room_at(l, step - 1) < room))
            best = (slice){step, end, most_rows(l, d, wanted - d->found, idle, false)};
        if (!is_start && d->found + best.rows < wanted)
            continue;
        if (best.rows && (d->found + best.rows == wanted ||
                          cycles_for(l, d, best.rows) >= 2 * device->dma_setup_cycles)) {
            d->found += (d->slices[d->slice_count++] = best).rows;
            needed = cycles_for(l, d, wanted - d->found);
        }
        best.rows = idle = 0;
        end = step;
    }
    if (best.rows)
        d->found += (d->slices[d->slice_count++] = best).rows;
}

static void take_bytes(const ledger *l, size_t first, size_t end, int64_t bytes)
{
    for (size_t step = first; step < end; step++)
        l->plan->taken[step] += bytes;
}

/* Issues the slices that were found, and then the rest up to `rows` just before the step. Only the
 * slice that was found last may end between two granules, so that one takes the last rows. */
static void issue(ledger *l, load *d, size_t stage, int64_t rows)
{
    wf_plan *plan = l->plan;
    wf_slab *slab = &plan->slabs.items[stage];
    size_t first = d->slice_count ? d->slices[d->slice_count - 1].before : d->step;
    take_bytes(l, first, d->step + !d->has_room, slab->l1_bytes);
    slab->first = first;
    int64_t begin = d->what.spans[0].part.begin, end = begin + rows;
    for (const slice *s = d->slices; s < d->slices + d->slice_count; begin += s++->rows) {
        wf_add_move(plan, s->before, d->home, stage, &d->what,
                    (wf_interval){begin, begin + s->rows});
        l->issued[s->before]++;
        int64_t cycles = cycles_for(l, d, s->rows);
        for (size_t step = s->end; step-- > s->before;) {
            int64_t paid = wf_min(cycles, l->idle[step]);
            l->idle[step] -= paid;
            cycles -= paid;
        }
    }
    if (begin < end)
        wf_add_move(plan, d->step, d->home, stage, &d->what, (wf_interval){begin, end});
}

/* A load that placement asked for. */
static void move_up(ledger *l, const wf_move *move)
{
    wf_operand_part what = {move->tensor, move->dim, 1, {{move->from, move->part}}, NULL, false};
    load d = load_of(l, &what, move->from, move->before);
    d.has_room = true;
    if (l->how != WF_PREFETCH_AT_USE)
        find_slices(l, &d);
    issue(l, &d, move->to, d.rows);
}

static void stage_input(ledger *l, size_t index, wf_operand_part *operand)
{
    wf_plan *plan = l->plan;
    load d = load_of(l, operand, operand->spans[0].slab, index);
    d.may_be_part = plan->planner->kernels->is_fused && plan->steps.items[index].kernel->is_plain;
    if (l->how != WF_PREFETCH_AT_USE)
        find_slices(l, &d);
    size_t first = d.slice_count ? d.slices[d.slice_count - 1].before : index;
    bool is_whole = d.found == d.rows || l->how == WF_PREFETCH_AT_USE ||
                    (l->how == WF_PREFETCH_EAGER && d.found * 2 >= d.rows);
    for (size_t step = first; step <= index; step++)
        is_whole = is_whole && room_at(l, step) >= d.bytes;
    if (!is_whole && (!d.may_be_part || d.found * SMALLEST_SHARE < d.rows || d.found == d.rows))
        return;
    wf_interval part = d.what.spans[0].part, staged = {part.begin, part.begin + d.found};
    size_t stage =
        is_whole ? wf_add_slab(plan, operand->tensor, operand->dim, operand->spans[0].part, index)
                 : wf_add_slab(plan, operand->tensor, d.what.dim, staged, index);
    issue(l, &d, stage, is_whole ? d.rows : d.found);
    operand->spans[0].slab = stage;
    if (!is_whole)
        *operand = (wf_operand_part){
            operand->tensor, d.what.dim, 2, {{stage, staged}, {d.home, {staged.end, part.end}}},
            operand->input,  false};
}

/* The result stays in L1 for one more step, beside which it is stored. */
static void stage_result(ledger *l, size_t index, wf_operand_part *operand)
{
    wf_plan *plan = l->plan;
    load d = load_of(l, operand, operand->spans[0].slab, index);
    if (room_at(l, index) < d.bytes || room_at(l, index + 1) < d.bytes)
        return;
    size_t stage = wf_add_slab(plan, operand->tensor, operand->dim, operand->spans[0].part, index);
    plan->slabs.items[stage].last = index + 1;
    wf_slab *home = &plan->slabs.items[d.home];
    home->last = home->last > index ? home->last : index + 1;
    take_bytes(l, index, index + 2, d.bytes);
    wf_add_move(plan, index + 1, stage, d.home, operand, operand->spans[0].part);
    operand->spans[0].slab = stage;
    l->owed = wf_add_saturating(l->owed, cycles_for(l, &d, d.rows));
}

/* Whether the step would be faster with less to stream. */
static bool waits_for_dram(const ledger *l, const wf_step *step)
{
    wf_step_cost cost = wf_cost_of_step(l->plan, step);
    return cost.stream_cycles &&
           (l->how == WF_PREFETCH_AT_USE ||
            wf_max(cost.cycles, cost.stream_cycles) > step->work->resident_cycles);
}

/* The input that streams the most, of those that stream less than `below`; or NULL. */
static wf_operand_part *largest_input(const ledger *l, const wf_step *step, int64_t *below)
{
    wf_operand_part *largest = NULL;
    int64_t most = 0, count = (int64_t)step->operand_count;
    for (int64_t i = 0; i < (int64_t)step->kernel->inputs.count; i++) {
        wf_operand_part *operand = &step->operands[i];
        if (!wf_can_stage(l->plan, operand))
            continue;
        int64_t rank = wf_add(wf_mul(wf_span_traffic(step, operand, operand->spans[0].part), count),
                              count - i);
        if (rank > most && rank < *below) {
            most = rank;
            largest = operand;
        }
    }
    *below = most;
    return largest;
}

static void stage_inputs(ledger *l, size_t index)
{
    const wf_step *step = &l->plan->steps.items[index];
    int64_t below = INT64_MAX;
    for (size_t i = 0;
         (i < LOADS_PER_STEP || l->how == WF_PREFETCH_AT_USE) && waits_for_dram(l, step); i++) {
        wf_operand_part *operand = largest_input(l, step, &below);
        if (!operand)
            return;
        stage_input(l, index, operand);
    }
}

static void close_step(ledger *l, size_t index)
{
    const wf_step *step = &l->plan->steps.items[index];
    int64_t owed = l->owed;
    l->owed = 0;
    for (wf_operand_part *result = step->operands + step->kernel->inputs.count;
         result < step->operands + step->operand_count; result++) {
        l->ready[result->tensor->set->index] = index + 1;
        if (l->how >= WF_PREFETCH_EAGER && wf_can_stage(l->plan, result) && waits_for_dram(l, step))
            stage_result(l, index, result);
    }
    wf_step_cost cost = wf_cost_of_step(l->plan, step);
    int64_t idle = cost.cycles == WF_UNKNOWN || cost.stream_cycles == WF_UNKNOWN
                       ? 0
                       : wf_max(cost.cycles - cost.stream_cycles, 0);
    l->drains[index] = cost.stream_cycles != 0;
    l->idle[index] = wf_max(idle - owed, 0);
    l->owed = wf_add_saturating(l->owed, l->drains[index] ? 0 : wf_max(owed - idle, 0));
}

void wf_prefetch_plan(wf_plan *plan, wf_prefetch how)
{
    wf_arena *arena = plan->arena;
    size_t count = plan->steps.count;
    ledger l = {plan,
                how,
                WF_NEW_ARRAY(arena, int64_t, count + 1),
                WF_NEW_ARRAY(arena, int64_t, count + 1),
                WF_NEW_ARRAY(arena, bool, count + 1),
                WF_NEW_ARRAY(arena, size_t, plan->planner->kernels->sets.count),
                0};
    wf_sort_moves(plan);
    const wf_move *asked = plan->moves.items;
    size_t asked_count = plan->moves.count, next = 0;
    plan->moves.items = NULL;
    plan->moves.count = plan->moves.capacity = 0;
    for (size_t i = 0; i <= count; i++) {
        size_t first = next;
        for (; next < asked_count && asked[next].before == i; next++) {
            wf_move move = asked[next];
            if (i && plan->slabs.items[move.to].in_l1)
                continue;
            move.order = plan->moves.count;
            WF_PUSH(arena, plan->moves, move);
            l.owed = wf_add_saturating(l.owed, wf_max(wf_move_cycles(plan, &move), 0));
        }
        for (; i && first < next; first++)
            if (plan->slabs.items[asked[first].to].in_l1)
                move_up(&l, &asked[first]);
        if (i < count && how != WF_PREFETCH_KEPT)
            stage_inputs(&l, i);
        if (i < count)
            close_step(&l, i);
    }
}
