#include "plan/planner.h"

#include "plan/stripes.h"
#include "target/cost.h"

enum {
    CHUNKS = 32 /* of a tensor that is freed or made bit by bit; more would save under 3% of it */
};

/* ---- The work of pieces ---- */

int64_t wf_kernel_scratch(const wf_planner *planner, const wf_kernel *kernel, int64_t limit)
{
    int64_t most = 0;
    WF_EACH (const wf_kernel_op, op, kernel->ops) {
        int64_t bytes = wf_work_scratch(&op->node->work, limit, planner->device);
        most = wf_max(most, bytes == WF_UNKNOWN ? INT64_MAX : bytes);
    }
    return wf_min(most, WF_TOO_MANY_BYTES);
}

static void add_op_work(const wf_planner *planner, size_t place, wf_piece_work *work)
{
    const wf_kernel *kernel = work->piece->kernel;
    const wf_node *node = kernel->ops.items[place].node;
    wf_share share = wf_share_of_op(work->piece, place);
    if (node->kind != WF_NODE_COMPUTE || !share.part)
        return;
    work->busy = wf_add(work->busy, wf_work_cycles(&node->work, share.part, share.whole,
                                                   node != kernel->main, planner->device));
    if (node == kernel->main || node->work.units)
        wf_add_work(&work->traffic, &node->work, share.part, share.whole);
    if (node == kernel->root)
        work->traffic.dram_bytes = node->work.loaded_bytes;
}

static int64_t estimate(const wf_planner *planner, const wf_piece_work *work, bool streams)
{
    const wf_kernel *kernel = work->piece->kernel;
    wf_kernel_traffic traffic = work->traffic;
    const wf_box *const *part = work->parts;
    for (size_t i = 0; i < kernel->inputs.count; i++, part++) {
        const wf_tensor *tensor = kernel->inputs.items[i].tensor;
        if (tensor && !tensor->obstacle && work->piece->is_needed[i])
            wf_add_traffic(&traffic, wf_traffic_storage(tensor, *part), 1, 1,
                           !streams || planner->ranges[tensor->set->index].bytes);
    }
    WF_EACH (wf_tensor *const, output, kernel->outputs)
        wf_add_traffic(&traffic, wf_traffic_storage(*output, *part++), 1, 1, true);
    int64_t cycles = wf_kernel_cycles(work->busy, &traffic, planner->device);
    return cycles == WF_UNKNOWN
               ? INT64_MAX
               : wf_max(cycles, wf_stream_cycles(planner->device, traffic.dram_bytes));
}

wf_piece_work *wf_measure_piece(wf_arena *arena, const wf_planner *planner,
                                const wf_kernel_piece *piece)
{
    const wf_kernel *kernel = piece->kernel;
    size_t inputs = kernel->inputs.count, count = inputs + kernel->outputs.count;
    wf_piece_work *work = WF_NEW(arena, wf_piece_work);
    work->piece = piece;
    work->parts = WF_NEW_ARRAY(arena, const wf_box *, count);
    wf_box storage;
    for (size_t i = 0; piece->loop_count && i < count; i++)
        work->parts[i] = wf_kept_box(arena, i < inputs ? wf_part_of_value(piece, i, &storage)
                                                       : wf_part_of_results(piece, &storage));
    for (size_t place = 0; place < kernel->ops.count; place++)
        add_op_work(planner, place, work);
    work->resident_cycles = estimate(planner, work, false);
    work->streamed_cycles = estimate(planner, work, true);
    return work;
}

/* ---- What is held ---- */

bool wf_is_held(const wf_planner *planner, const wf_alias_set *set)
{
    bool stays_outside =
        set->is_pinned || (set->settled_by && set->settled_by->is_placed) ||
        (set->is_given && (set->first->is_constant || set->is_updated || !set->readers.count));
    return planner->freedom.holds_all && !stays_outside;
}

size_t wf_in_place_input(const wf_planner *planner, const wf_kernel *kernel)
{
    for (size_t i = 0;
         planner->freedom.reuses && kernel->outputs.count == 1 && i < kernel->inputs.count; i++) {
        const wf_kernel_input *input = &kernel->inputs.items[i];
        const wf_alias_set *from = input->may_overwrite ? input->tensor->set : NULL,
                           *to = kernel->outputs.items[0]->set;
        const wf_live_range *range = from ? &planner->ranges[from->index] : NULL;
        bool is_free = range && range->bytes && range->dies == kernel->index &&
                       !(from->is_given && from->space == WF_SPACE_L1) && !to->is_result &&
                       range->bytes == planner->ranges[to->index].bytes &&
                       wf_same(from->first->layout, to->first->layout);
        WF_EACH (const wf_kernel_input, other, kernel->inputs)
            is_free = is_free && !(other->tensor && other->tensor->set == from &&
                                   (!other->may_overwrite || other->tensor != input->tensor));
        if (is_free)
            return i;
    }
    return WF_NONE;
}

const wf_cut *wf_allowed_cut(const wf_planner *planner, wf_kernel *kernel, size_t loop)
{
    return kernel->main->row->is_cut_last && !planner->freedom.cuts_all
               ? NULL
               : wf_cut_of(planner->kernels, kernel, loop);
}

/* The most indices of an input that the smallest stripe of its reader needs, or 0 if no cut of the
 * reader follows that dim. */
static int64_t tallest_read(wf_planner *planner, wf_reader reader, size_t dim)
{
    const wf_stripe_cut *cut = NULL;
    for (size_t rank = 0; (cut = wf_nth_stripe_cut(planner, reader.kernel, rank)); rank++)
        if (cut->cut->dims[reader.input] == dim)
            break;
    int64_t most = 0;
    for (int64_t place = 0; cut && place * cut->granule < cut->extent; place++)
        most = wf_max(most, wf_length(cut->needs[reader.input][place]));
    return most;
}

/* Chunks are so tall that the smallest stripe of a reader touches two at most. */
static void find_chunks(wf_planner *planner, const wf_alias_set *set, wf_live_range *range)
{
    if (set->is_result || set->is_updated || !set->readers.count ||
        (!set->writer && !set->is_given))
        return;
    wf_reader first = set->readers.items[0];
    const wf_tensor *tensor = first.kernel->inputs.items[first.input].tensor;
    const wf_stripe_cut *cut =
        wf_nth_stripe_cut(planner, set->writer ? set->writer : first.kernel, 0);
    size_t dim = !cut ? WF_NO_DIM : set->writer ? cut->cut->loop : cut->cut->dims[first.input];
    if (dim == WF_NO_DIM || (set->writer && tensor != set->first))
        return;
    int64_t extent = wf_shape(tensor->type).items[dim], rows = wf_ceil_div(extent, CHUNKS);
    WF_EACH (const wf_reader, reader, set->readers) {
        int64_t read = reader->kernel->inputs.items[reader->input].tensor == tensor
                           ? tallest_read(planner, *reader, dim)
                           : 0;
        rows = read ? wf_max(rows, read - 1) : extent;
    }
    range->chunk_rows =
        wf_round_up(rows, set->writer ? cut->granule : wf_storage_granule(tensor, dim));
    range->chunk_dim = range->chunk_rows < extent ? dim : WF_NO_DIM;
}

static wf_live_range range_of(wf_planner *planner, const wf_alias_set *set)
{
    size_t end = planner->kernels->all.count;
    size_t first_read = set->readers.count ? set->readers.items[0].kernel->index : end;
    wf_live_range range = {.born = set->writer     ? set->writer->index
                                   : set->is_given ? 0
                                                   : first_read,
                           .chunk_dim = WF_NO_DIM};
    bool is_held = wf_is_held(planner, set),
         outlives = set->is_given ? set->space == WF_SPACE_L1 : set->is_result;
    range.dies = outlives             ? end
                 : set->readers.count ? WF_LAST(set->readers).kernel->index
                                      : range.born;
    if (is_held || (set->settled_by ? set->space == WF_SPACE_L1
                                    : planner->freedom.places || set->first->is_untiled))
        range.bytes = wf_buffer_bytes(
            planner, set->settled_by && set->space == WF_SPACE_L1 ? set->settled_by : set->first,
            NULL);
    if (is_held && planner->freedom.splits)
        find_chunks(planner, set, &range);
    return range;
}

wf_planner *wf_planner_of(wf_kernels *kernels, wf_freedom freedom)
{
    wf_arena *arena = kernels->graph->arena;
    size_t count = kernels->all.count;
    wf_planner *planner = WF_NEW(arena, wf_planner);
    *planner =
        (wf_planner){arena,
                     kernels,
                     kernels->graph->device,
                     freedom,
                     WF_NEW_ARRAY(arena, wf_live_range, kernels->sets.count),
                     WF_NEW_ARRAY(arena, int64_t, count + 2),
                     .wholes = WF_NEW_ARRAY(arena, wf_piece_work *, count),
                     .stripes = {.arena = arena},
                     .stripe_cuts = wf_alloc_zeroed(arena, count, sizeof *planner->stripe_cuts)};
    WF_EACH (wf_alias_set *, set, kernels->sets) {
        wf_live_range *range = &planner->ranges[(*set)->index];
        *range = range_of(planner, *set);
        planner->held_before[range->born + !(*set)->is_given] += range->bytes;
        planner->held_before[range->dies + 1] -= range->bytes;
    }
    for (size_t i = 0; i < count; i++) {
        planner->held_before[i + 1] += planner->held_before[i];
        planner->wholes[i] =
            wf_measure_piece(arena, planner, wf_piece_of(arena, kernels->all.items[i], NULL, 0));
        planner->least_scratch =
            wf_max(planner->least_scratch, wf_kernel_scratch(planner, kernels->all.items[i], 0));
        planner->most_scratch = wf_max(
            planner->most_scratch, wf_kernel_scratch(planner, kernels->all.items[i], INT64_MAX));
    }
    return planner;
}
