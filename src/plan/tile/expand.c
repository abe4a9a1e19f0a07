#include "plan/tile/expand.h"

#include "plan/tile/ways.h"

#include <math.h>

typedef struct expander {
    wf_plan *plan;
    size_t *buffers;                  /* by set: where kernels find it */
    WF_VEC(wf_operand_part) operands; /* of the step at hand */
    WF_VEC(int64_t) traffic;
} expander;

static size_t now(const expander *e)
{
    return e->plan->steps.count;
}

static size_t buffer_of(const expander *e, const wf_tensor *tensor)
{
    size_t buffer = e->buffers[tensor->set->index];
    wf_extend_life(&e->plan->buffers.items[buffer], now(e));
    return buffer;
}

static bool is_in_l1(const expander *e, const wf_tensor *tensor)
{
    return e->plan->buffers.items[e->buffers[tensor->set->index]].in_l1;
}

/* Returns a new buffer, to which the part is loaded before the step. */
static size_t load(const expander *e, const wf_tensor *tensor, const wf_box *held,
                   const wf_box *part)
{
    size_t buffer = wf_add_buffer(e->plan, tensor, held, now(e));
    wf_add_copy(e->plan, now(e), buffer_of(e, tensor), buffer, tensor, part);
    return buffer;
}

static void keep(const expander *e, const wf_route_step *step, const wf_alias_set *set)
{
    if (set->writer && set->writer->index >= step->first)
        e->plan->buffers.items[set->index].in_l1 = true;
    else
        e->buffers[set->index] = load(e, set->first, NULL, NULL);
}

/* ---- Whole kernels ---- */

static void add_whole(const expander *e, const wf_kernel *kernel, bool stages)
{
    wf_plan *plan = e->plan;
    size_t inputs = kernel->inputs.count, count = inputs + kernel->outputs.count;
    wf_step step = {kernel, plan->planner->wholes[kernel->index],
                    WF_NEW_ARRAY(plan->arena, wf_operand_part, count), .operand_count = count};
    size_t *stored = WF_NEW_ARRAY(plan->arena, size_t, count);
    for (size_t i = 0; i < count; i++) {
        wf_operand_part *operand = &step.operands[i];
        const wf_kernel_input *input = i < inputs ? &kernel->inputs.items[i] : NULL;
        const wf_tensor *tensor = !input                ? kernel->outputs.items[i - inputs]
                                  : input->is_immediate ? NULL
                                                        : input->tensor;
        *operand = (wf_operand_part){tensor, tensor != NULL, .input = input};
        stored[i] = WF_NONE;
        if (!tensor)
            continue;
        size_t twin = 0;
        while (step.operands[twin].tensor != tensor)
            twin++;
        operand->repeats = input && wf_repeats_operand(&step, i);
        operand->spans[0].buffer =
            twin < i ? step.operands[twin].spans[0].buffer : buffer_of(e, tensor);
        if (!stages || is_in_l1(e, tensor))
            continue;
        if (twin == i)
            operand->spans[0].buffer =
                input ? load(e, tensor, NULL, NULL) : wf_add_buffer(plan, tensor, NULL, now(e));
        stored[i] = !input || input->in_place ? e->buffers[tensor->set->index] : WF_NONE;
    }
    WF_PUSH(plan->arena, plan->steps, step);
    for (size_t i = 0; i < count; i++)
        if (stored[i] != WF_NONE)
            WF_PUSH(plan->arena, plan->copies,
                    (wf_plan_copy){now(e), plan->copies.count, step.operands[i].spans[0].buffer,
                                   stored[i], step.operands[i].tensor, .ends_step = true});
}

/* ---- Steps with loops ---- */

/* Stands for the reads of a step that has no one kernel. */
static const wf_kernel_input any_input = {.touched = WF_UNKNOWN,
                                          .why_streams = "it is copied in tiles"};

static void add_operand(expander *e, const wf_tensor *tensor, wf_span span, bool is_read,
                        double traffic)
{
    WF_PUSH(e->plan->arena, e->operands,
            (wf_operand_part){tensor, 1, {span}, .input = is_read ? &any_input : NULL});
    WF_PUSH(e->plan->arena, e->traffic,
            e->plan->buffers.items[span.buffer].in_l1 ? 0 : wf_whole_figure(traffic));
}

static void add_loop_step(expander *e, const wf_kernel *kernel, wf_step_loops loops)
{
    wf_plan *plan = e->plan;
    loops.traffic = e->traffic.items;
    WF_PUSH(plan->arena, plan->steps,
            (wf_step){kernel, plan->planner->wholes[kernel->index], e->operands.items,
                      e->operands.count, .loops = wf_duplicate(plan->arena, &loops, sizeof loops)});
    *e = (expander){plan, .buffers = e->buffers};
}

static void add_copies(expander *e, const wf_kernel *kernel)
{
    wf_plan *plan = e->plan;
    const wf_copy_form *form = wf_copies_of_kernel(plan->arena, kernel);
    wf_step_loops loops = {
        .form = form,
        .buffers = wf_alloc_zeroed(plan->arena, kernel->inputs.count + 1, sizeof *loops.buffers),
        .has_copies = true};
    double rows = (double)wf_row_count(form), written = 0, cycles = 0;
    for (size_t i = 0; i < kernel->inputs.count; i++) {
        const wf_tensor *tensor = kernel->inputs.items[i].tensor;
        if (!tensor)
            continue;
        double read = 0;
        WF_EACH (const wf_box_copy, copy, form->copies) {
            bool is_source = wf_source_of_copy(kernel, copy) == i;
            read += is_source ? rows * (double)wf_box_copy_bytes(kernel, copy) : 0;
            cycles += is_source
                          ? rows * (double)wf_box_copy_cycles(plan->planner->device, kernel, copy)
                          : 0;
        }
        bool is_staged = wf_gives_offsets(kernel, form, i) && !is_in_l1(e, tensor);
        size_t first = 0;
        while (kernel->inputs.items[first].tensor != tensor)
            first++;
        loops.buffers[i].storage = !is_staged ? buffer_of(e, tensor)
                                   : first < i && wf_gives_offsets(kernel, form, first)
                                       ? loops.buffers[first].storage
                                       : load(e, tensor, NULL, NULL);
        add_operand(e, tensor, (wf_span){loops.buffers[i].storage, NULL}, true, read);
        written += read;
    }
    const wf_tensor *result = kernel->root->results[0];
    loops.buffers[kernel->inputs.count].storage = buffer_of(e, result);
    add_operand(e, result, (wf_span){buffer_of(e, result), NULL}, false, written);
    loops.cycles = loops.queue_cycles = wf_whole_figure(cycles);
    add_loop_step(e, kernel, loops);
}

/* Of the first tile, for a buffer of this shape; and where that buffer then begins. */
static const wf_box *first_part(wf_arena *arena, const wf_tiling *t, size_t index, wf_box *held)
{
    const wf_tile_cascade *c = t->cascade;
    const wf_tile_operand *operand = &c->operands.items[index];
    wf_tile_parts parts = WF_NEW_ARRAY(arena, wf_interval, c->part_count);
    const wf_box *part = NULL;
    wf_box storage;
    for (size_t loop = 0; loop < c->loop_count; loop++) {
        if (!wf_follows_loop(t, index, loop))
            continue;
        size_t dim = operand->dims[loop];
        wf_find_tile_parts(c, loop, wf_trips_of_tile(&c->loops[loop], t->profiles[loop]->size, 0),
                           parts);
        part = wf_slice_of(operand->tensor, part, dim, parts[index], &storage);
        if (held)
            held->dims[dim] =
                (wf_interval){parts[index].begin, parts[index].begin + wf_length(held->dims[dim])};
    }
    return wf_kept_box(arena, part);
}

static void add_tile_buffers(expander *e, const wf_tiling *t, size_t index, wf_loop_buffers *own)
{
    wf_plan *plan = e->plan;
    const wf_tile_operand *operand = &t->cascade->operands.items[index];
    const wf_tile_buffer *buffer = &t->buffers[index];
    if (buffer->role == WF_TILE_UNUSED || buffer->role == WF_TILE_INTERMEDIATE)
        return;
    bool is_loaded = buffer->role == WF_TILE_LOADED;
    own->storage = buffer_of(e, operand->tensor);
    wf_box storage, *held = wf_tile_buffer_box(t, index, &storage)
                                ? wf_duplicate(plan->arena, &storage, sizeof storage)
                                : NULL;
    const wf_box *part = is_loaded ? first_part(plan->arena, t, index, held) : NULL;
    add_operand(e, operand->tensor, (wf_span){own->storage, NULL}, operand->writer == WF_NONE,
                round(buffer->copy_bytes * t->runs[buffer->depth]) -
                    (is_loaded ? (double)wf_part_bytes(operand->tensor, part) : 0));
    for (size_t i = 0; i < buffer->count; i++)
        own->tiles[i] = is_loaded && !i ? load(e, operand->tensor, held, part)
                                        : wf_add_buffer(plan, operand->tensor, held, now(e));
    if (is_loaded)
        add_operand(e, operand->tensor, (wf_span){own->tiles[0], part}, true, 0);
}

static void add_tiles(expander *e, const wf_route_step *step)
{
    wf_plan *plan = e->plan;
    const wf_tile_cascade *c =
        wf_tile_cascade_of(plan->arena, plan->planner, step->first, step->last, step->sum_member);
    bool *is_resident = WF_NEW_ARRAY(plan->arena, bool, c->operands.count);
    for (size_t i = 0; i < c->first_partial; i++) {
        const wf_tile_operand *operand = &c->operands.items[i];
        is_resident[i] = (operand->writer == WF_NONE || operand->is_needed_after) &&
                         is_in_l1(e, operand->tensor);
    }
    const wf_tiling *t = wf_tiling_of(plan->arena, c, is_resident, &step->choice, step->room);
    wf_tile_timer timer = wf_tile_timer_for(plan->arena, c);
    wf_tiling_time time = wf_time_tiling(&timer, t);
    wf_step_loops loops = {
        t,
        .buffers = wf_alloc_zeroed(plan->arena, c->operands.count, sizeof *loops.buffers),
        .cycles = wf_whole_figure(time.cycles - time.first_loads),
        .queue_cycles = wf_whole_figure(t->queue_cycles - time.first_loads),
        .idle_cycles = wf_whole_figure(time.idle),
        .has_copies = t->copy_depth > 0,
        .room = step->room};
    for (size_t i = 0; i < c->operands.count; i++)
        add_tile_buffers(e, t, i, &loops.buffers[i]);
    if (t->intermediate_bytes) {
        loops.intermediates =
            wf_add_buffer(plan, c->members[0].kernel->outputs.items[0], NULL, now(e));
        plan->buffers.items[loops.intermediates].l1_bytes = t->intermediate_bytes;
    }
    add_loop_step(e, c->members[c->member_count - 1].kernel, loops);
}

wf_plan *wf_expand_route(wf_arena *arena, wf_planner *planner, wf_route route, int64_t budget)
{
    expander e = {.buffers = WF_NEW_ARRAY(arena, size_t, planner->kernels->sets.count)};
    e.plan = wf_start_plan(arena, planner, budget, e.buffers);
    WF_EACH (const wf_route_step, step, route) {
        const wf_kernel *kernel = planner->kernels->all.items[step->first];
        for (size_t i = 0; i < step->kept_count; i++)
            keep(&e, step, step->kept[i]);
        if (step->way == WF_RUNS_TILED)
            add_tiles(&e, step);
        else if (step->way == WF_RUNS_AS_COPIES)
            add_copies(&e, kernel);
        else
            add_whole(&e, kernel, step->way == WF_RUNS_WHOLE && !kernel->is_copy);
        for (size_t i = step->first; i <= step->last; i++)
            WF_LAST(e.plan->steps).scratch =
                wf_max(WF_LAST(e.plan->steps).scratch,
                       wf_kernel_scratch(planner, planner->kernels->all.items[i], 0));
    }
    wf_finish_plan(e.plan, e.buffers);
    wf_reserve(e.plan, false);
    return e.plan;
}
