/* Issues loads while the DMA queue would idle. Say that step 3 would stream 900 cycles of weights,
 * and that the steps before it leave the queue idle for so long:
 *
 *     step      0      1 (streams)   2      3
 *     idle      700    0             400
 *     loads     500                  400          in two slices
 *
 * A load takes the latest idle cycles that are left before its use. A step that streams empties the
 * queue, so no copy can span it, and the load is cut into slices. If L1 has room for only some of
 * them and the kernel may have a body, those are staged and the rest is streamed. */
#include "plan/plan.h"

#include "target/cost.h"

enum {
    MOST_SLICES = 8
};

static const struct {
    size_t farthest;        /* steps by which a load may precede its use */
    size_t loads_per_step;  /* its smaller operands have little to gain */
    int64_t smallest_share; /* less than 1/8 of an operand is not worth a concat */
} limits = {.farthest = 96, .loads_per_step = 3, .smallest_share = 8};

typedef struct prefetcher {
    wf_plan *plan;
    wf_prefetch how;
    int64_t *idle;   /* by step */
    int64_t *issued; /* by step: the copies just before it */
    bool *drains;    /* by step */
    size_t *ready;   /* by set: the first step before which it can be read */
    int64_t owed;    /* cycles of copies that the next steps must pay for */
} prefetcher;

typedef struct slice {
    size_t before, end; /* the steps whose idle time it takes */
    int64_t rows;
} slice;

/* One operand on its way into L1. */
typedef struct load {
    const wf_tensor *tensor;
    const wf_box *part;
    size_t dim; /* along which it can be sliced; or WF_NO_DIM, and then it counts as one row */
    size_t primary, step;
    int64_t first_row, rows, granule, bytes;
    bool has_room; /* placement has counted it from its step on */
    bool may_be_part;
    slice slices[MOST_SLICES];
    size_t slice_count;
    int64_t found; /* rows in those */
} load;

/* `rows` count from the part's first. */
static const wf_box *rows_of(const load *d, wf_interval rows, wf_box *storage)
{
    if (wf_length(rows) == d->rows)
        return d->part;
    return wf_slice_of(d->tensor, d->part, d->dim,
                       (wf_interval){d->first_row + rows.begin, d->first_row + rows.end}, storage);
}

static const wf_box *kept_rows(const prefetcher *p, const load *d, wf_interval rows)
{
    wf_box storage;
    return wf_kept_box(p->plan->arena, rows_of(d, rows, &storage));
}

static int64_t cycles_for(const prefetcher *p, const load *d, int64_t rows)
{
    wf_box storage;
    int64_t cycles =
        rows ? wf_part_cycles(p->plan->planner->device, d->tensor,
                              rows_of(d, (wf_interval){0, rows}, &storage), NULL, d->part)
             : 0;
    return cycles == WF_UNKNOWN ? INT64_MAX : cycles;
}

static int64_t bytes_for(const prefetcher *p, const load *d, int64_t rows)
{
    wf_box storage;
    return wf_buffer_bytes(p->plan->planner->device, d->tensor,
                           rows_of(d, (wf_interval){0, rows}, &storage));
}

/* It is sliced along its outermost dim that has more than one granule. */
static load load_of(const prefetcher *p, const wf_tensor *tensor, wf_span source, size_t step)
{
    load d = {tensor,
              source.part,
              WF_NO_DIM,
              source.buffer,
              step,
              0,
              1,
              1,
              .bytes = wf_buffer_bytes(p->plan->planner->device, tensor, source.part)};
    size_t rank = wf_shape(tensor->type).count;
    for (size_t dim = tensor->layout || rank > WF_MOST_DIMS ? 0 : rank; dim-- > 0;) {
        wf_interval rows = wf_part_along(tensor, source.part, dim);
        if (wf_length(rows) <= wf_storage_granule(tensor, dim))
            continue;
        d.dim = dim;
        d.first_row = rows.begin;
        d.rows = wf_length(rows);
        d.granule = wf_storage_granule(tensor, dim);
    }
    return d;
}

typedef int64_t figure_fn(const prefetcher *p, const load *d, int64_t rows);

/* The most rows, up to `most`, whose figure is within the limit. */
static int64_t most_rows(const prefetcher *p, const load *d, int64_t most, int64_t limit,
                         figure_fn *figure)
{
    int64_t low = 0, high = wf_ceil_div(most, d->granule);
    for (int64_t middle = high; low < high; middle = (low + high + 1) / 2) {
        if (figure(p, d, wf_min(middle * d->granule, most)) <= limit)
            low = middle;
        else
            high = middle - 1;
    }
    return wf_min(low * d->granule, most);
}

static int64_t room_at(const prefetcher *p, size_t step)
{
    return p->plan->budget - p->plan->taken[step];
}

static int64_t rows_within(const prefetcher *p, const load *d, int64_t room)
{
    return room >= d->bytes ? d->rows
           : d->may_be_part ? most_rows(p, d, d->rows, room, bytes_for)
                            : 0;
}

static void add_slice(load *d, slice found)
{
    d->slices[d->slice_count++] = found;
    d->found += found.rows;
}

/* Goes back from the load's step, stretch by stretch. */
static void find_slices(const prefetcher *p, load *d)
{
    const wf_device *device = p->plan->planner->device;
    size_t first = d->step > limits.farthest + p->ready[d->primary] ? d->step - limits.farthest
                                                                    : p->ready[d->primary],
           end = d->step;
    int64_t room = d->has_room ? d->bytes : room_at(p, d->step), wanted = rows_within(p, d, room),
            idle = 0, needed = cycles_for(p, d, wanted);
    slice best = {0};
    for (size_t step = d->step;
         step-- > first && d->found < wanted && d->slice_count < MOST_SLICES;) {
        if (room_at(p, step) < room) {
            room = room_at(p, step);
            wanted = rows_within(p, d, room);
            if (wanted <= d->found + best.rows)
                break;
            needed = cycles_for(p, d, wanted - d->found);
        }
        idle = wf_add_saturating(idle, p->idle[step]);
        bool is_start = step == first || p->drains[step - 1] || !p->idle[step - 1];
        if (p->idle[step] && p->issued[step] < device->dma_depth &&
            idle > device->dma_setup_cycles &&
            (is_start || idle >= needed || room_at(p, step - 1) < room))
            best = (slice){step, end, most_rows(p, d, wanted - d->found, idle, cycles_for)};
        if (!is_start && d->found + best.rows < wanted)
            continue;
        if (best.rows && (d->found + best.rows == wanted ||
                          cycles_for(p, d, best.rows) >= 2 * device->dma_setup_cycles)) {
            add_slice(d, best);
            needed = cycles_for(p, d, wanted - d->found);
        }
        best.rows = idle = 0;
        end = step;
    }
    if (best.rows)
        add_slice(d, best);
}

static void take_bytes(const prefetcher *p, size_t first, size_t end, int64_t bytes)
{
    for (size_t step = first; step < end; step++)
        p->plan->taken[step] += bytes;
}

/* Issues the slices that were found, and then the rest up to `rows` just before the step. Only the
 * slice that was found last may end between two granules, so that one takes the last rows. */
static void issue(prefetcher *p, load *d, size_t stage, int64_t rows)
{
    wf_plan *plan = p->plan;
    wf_plan_buffer *buffer = &plan->buffers.items[stage];
    size_t first = d->slice_count ? d->slices[d->slice_count - 1].before : d->step;
    take_bytes(p, first, d->step + !d->has_room, buffer->l1_bytes);
    buffer->first = first;
    int64_t begin = 0;
    for (const slice *s = d->slices; s < d->slices + d->slice_count; begin += s++->rows) {
        wf_add_copy(plan, s->before, d->primary, stage, d->tensor,
                    kept_rows(p, d, (wf_interval){begin, begin + s->rows}));
        WF_LAST(plan->copies).is_early = true;
        p->issued[s->before]++;
        int64_t cycles = cycles_for(p, d, s->rows);
        for (size_t step = s->end; step-- > s->before;) {
            int64_t paid = wf_min(cycles, p->idle[step]);
            p->idle[step] -= paid;
            cycles -= paid;
        }
    }
    if (begin < rows)
        wf_add_copy(plan, d->step, d->primary, stage, d->tensor,
                    kept_rows(p, d, (wf_interval){begin, rows}));
}

/* A load that placement asked for. */
static void move_up(prefetcher *p, const wf_plan_copy *copy)
{
    load d = load_of(p, copy->tensor, (wf_span){copy->from, copy->part}, copy->before);
    d.has_room = true;
    if (p->how != WF_PREFETCH_AT_USE)
        find_slices(p, &d);
    issue(p, &d, copy->to, d.rows);
}

static void stage_input(prefetcher *p, size_t index, wf_operand_part *operand)
{
    wf_plan *plan = p->plan;
    load d = load_of(p, operand->tensor, operand->spans[0], index);
    d.may_be_part =
        plan->planner->kernels->fusing.joins_ops && plan->steps.items[index].kernel->is_plain;
    if (p->how != WF_PREFETCH_AT_USE)
        find_slices(p, &d);
    size_t first = d.slice_count ? d.slices[d.slice_count - 1].before : index;
    bool is_whole = d.found == d.rows || p->how == WF_PREFETCH_AT_USE ||
                    (p->how == WF_PREFETCH_EAGER && d.found * 2 >= d.rows);
    for (size_t step = first; step <= index; step++)
        is_whole = is_whole && room_at(p, step) >= d.bytes;
    if (!is_whole &&
        (!d.may_be_part || d.found * limits.smallest_share < d.rows || d.found == d.rows))
        return;
    int64_t rows = is_whole ? d.rows : d.found;
    const wf_box *staged = kept_rows(p, &d, (wf_interval){0, rows});
    size_t stage = wf_add_buffer(plan, operand->tensor, staged, index);
    issue(p, &d, stage, rows);
    operand->spans[0] = (wf_span){stage, staged};
    if (!is_whole)
        operand->spans[operand->span_count++] =
            (wf_span){d.primary, kept_rows(p, &d, (wf_interval){rows, d.rows})};
}

/* The result stays in L1 for one more step, beside which it is stored. */
static void stage_result(prefetcher *p, size_t index, wf_operand_part *operand)
{
    wf_plan *plan = p->plan;
    load d = load_of(p, operand->tensor, operand->spans[0], index);
    if (room_at(p, index) < d.bytes || room_at(p, index + 1) < d.bytes)
        return;
    size_t stage = wf_add_buffer(plan, operand->tensor, d.part, index);
    plan->buffers.items[stage].last = index + 1;
    wf_plan_buffer *primary = &plan->buffers.items[d.primary];
    primary->last = primary->last > index ? primary->last : index + 1;
    take_bytes(p, index, index + 2, d.bytes);
    wf_add_copy(plan, index + 1, stage, d.primary, d.tensor, d.part);
    operand->spans[0].buffer = stage;
    p->owed = wf_add_saturating(p->owed, cycles_for(p, &d, d.rows));
}

/* Whether the step would be faster with less to stream. */
static bool waits_for_dram(const prefetcher *p, const wf_step *step)
{
    wf_step_cost cost = wf_cost_of_step(p->plan, step);
    return cost.stream_cycles &&
           (p->how == WF_PREFETCH_AT_USE ||
            wf_max(cost.cycles, cost.stream_cycles) > step->work->resident_cycles);
}

/* The input that streams the most, of those that stream less than `below`; or NULL. */
static wf_operand_part *largest_input(const prefetcher *p, const wf_step *step, int64_t *below)
{
    wf_operand_part *largest = NULL;
    int64_t most = 0, count = (int64_t)step->operand_count;
    for (int64_t i = 0; i < (int64_t)step->kernel->inputs.count; i++) {
        wf_operand_part *operand = &step->operands[i];
        if (!wf_can_stage(p->plan, operand))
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

static void stage_inputs(prefetcher *p, size_t index)
{
    const wf_step *step = &p->plan->steps.items[index];
    int64_t below = INT64_MAX;
    for (size_t i = 0;
         (i < limits.loads_per_step || p->how == WF_PREFETCH_AT_USE) && waits_for_dram(p, step);
         i++) {
        wf_operand_part *operand = largest_input(p, step, &below);
        if (!operand)
            return;
        stage_input(p, index, operand);
    }
}

static void close_step(prefetcher *p, size_t index)
{
    const wf_step *step = &p->plan->steps.items[index];
    int64_t owed = p->owed;
    p->owed = 0;
    for (wf_operand_part *result = step->operands; result < step->operands + step->operand_count;
         result++) {
        if (result->input && !result->input->in_place)
            continue;
        p->ready[result->tensor->set->index] = index + 1;
        if (p->how >= WF_PREFETCH_EAGER && !result->input && wf_can_stage(p->plan, result) &&
            waits_for_dram(p, step))
            stage_result(p, index, result);
    }
    wf_step_cost cost = wf_cost_of_step(p->plan, step);
    int64_t idle = cost.cycles == WF_UNKNOWN || cost.stream_cycles == WF_UNKNOWN
                       ? 0
                       : wf_max(cost.cycles - cost.stream_cycles, 0);
    if (step->loops)
        idle = step->loops->idle_cycles;
    p->drains[index] = cost.stream_cycles != 0;
    p->idle[index] = wf_max(idle - owed, 0);
    p->owed = wf_add_saturating(p->owed, p->drains[index] ? 0 : wf_max(owed - idle, 0));
}

void wf_prefetch_plan(wf_plan *plan, wf_prefetch how)
{
    wf_arena *arena = plan->arena;
    size_t count = plan->steps.count;
    prefetcher p = {plan,
                    how,
                    WF_NEW_ARRAY(arena, int64_t, count + 1),
                    WF_NEW_ARRAY(arena, int64_t, count + 1),
                    WF_NEW_ARRAY(arena, bool, count + 1),
                    WF_NEW_ARRAY(arena, size_t, plan->planner->kernels->sets.count),
                    0};
    wf_sort_copies(plan);
    const wf_plan_copy *asked = plan->copies.items;
    size_t asked_count = plan->copies.count, next = 0;
    plan->copies.items = NULL;
    plan->copies.count = plan->copies.capacity = 0;
    for (size_t i = 0; i <= count; i++) {
        size_t first = next;
        for (; next < asked_count && asked[next].before == i; next++) {
            wf_plan_copy copy = asked[next];
            if (i && plan->buffers.items[copy.to].in_l1)
                continue;
            copy.order = plan->copies.count;
            WF_PUSH(arena, plan->copies, copy);
            p.owed = wf_add_saturating(p.owed, wf_max(wf_plan_copy_cycles(plan, &copy), 0));
        }
        for (; i && first < next; first++)
            if (plan->buffers.items[asked[first].to].in_l1)
                move_up(&p, &asked[first]);
        if (i < count && how != WF_PREFETCH_KEPT)
            stage_inputs(&p, i);
        if (i < count)
            close_step(&p, i);
    }
}
