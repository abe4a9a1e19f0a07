#include "plan/ranges.h"

#include "plan/stripes.h"

enum {
    CHUNKS = 32 /* of a tensor that is freed or made bit by bit; more would save under 3% of it */
};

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

/* The caller writes an input as one range, so its chunks must lie end to end at aligned addresses.
 */
static int64_t input_granule(const wf_device *device, const wf_tensor *tensor, size_t dim)
{
    wf_ints shape = wf_shape(tensor->type);
    if (!wf_has_flat_l1(device))
        return wf_storage_granule(tensor, dim);
    if (wf_product(shape.items, dim) > 1)
        return shape.items[dim];
    return device->l1_align /
           wf_gcd(wf_stored_bytes(tensor->storage) / shape.items[dim], device->l1_align);
}

/* Chunks are so tall that the smallest stripe of a reader touches two at most. */
static void find_chunks(wf_planner *planner, const wf_alias_set *set, wf_live_range *range)
{
    if (set->is_result || set->is_updated || set->outer || !set->readers.count ||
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
        wf_round_up(rows, set->writer ? cut->granule : input_granule(planner->device, tensor, dim));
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
    if (set->writer && set->writer->is_nested)
        WF_EACH (const wf_kernel_input, input, set->writer->inputs)
            range.born =
                (size_t)wf_min((int64_t)range.born, (int64_t)input->tensor->set->writer->index);
    bool is_held = wf_is_held(planner, set),
         outlives = set->is_given ? set->space == WF_SPACE_L1 : set->is_result;
    range.dies = outlives             ? end
                 : set->readers.count ? WF_LAST(set->readers).kernel->index
                                      : range.born;
    if (is_held || (set->settled_by ? set->space == WF_SPACE_L1
                                    : planner->freedom.places || set->first->is_untiled))
        range.bytes = wf_buffer_bytes(
            planner->device,
            set->settled_by && set->space == WF_SPACE_L1 ? set->settled_by : set->first, NULL);
    range.bytes = set->outer ? 0 : range.bytes;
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
                     .must_cut = WF_NEW_ARRAY(arena, bool, count),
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
