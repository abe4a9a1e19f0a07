#include "plan/planner.h"

#include "target/cost.h"

enum {
    CHUNKS = 32 /* of a tensor that is freed or made bit by bit; more would save under 3% of it */
};

/* ---- Sizes ---- */

static int64_t bounded(int64_t bytes)
{
    return bytes == WF_UNKNOWN ? WF_TOO_MANY_BYTES : wf_min(bytes, WF_TOO_MANY_BYTES);
}

int64_t wf_slab_bytes(const wf_planner *planner, const wf_tensor *tensor, size_t dim, int64_t rows)
{
    wf_storage storage = tensor->storage;
    if (tensor->obstacle)
        return WF_TOO_MANY_BYTES;
    if (dim != WF_NO_DIM || (tensor->is_placed && tensor->space != WF_SPACE_L1)) {
        wf_ints whole = wf_shape(tensor->type);
        int64_t shape[WF_MAX_RANK];
        for (size_t i = 0; i < whole.count; i++)
            shape[i] = i == dim ? rows : whole.items[i];
        bool is_flat = storage.kind == WF_STORED_FLAT && !tensor->layout;
        storage = wf_storage_for(is_flat ? WF_STORED_FLAT : WF_STORED_INTERLEAVED,
                                 (wf_ints){shape, whole.count}, storage.cell);
    }
    return bounded(wf_reserved_bytes(storage, planner->device));
}

wf_storage wf_traffic_storage(const wf_tensor *tensor)
{
    wf_storage storage = tensor->storage;
    /* The short rows of a filter lie end to end, and are read in one go. */
    if (tensor->layout && tensor->is_untiled && !tensor->is_placed)
        storage.kind = WF_STORED_FLAT;
    return storage;
}

int64_t wf_kernel_scratch(const wf_planner *planner, const wf_kernel *kernel, int64_t limit)
{
    int64_t most = 0;
    WF_EACH (const wf_kernel_op, op, kernel->ops)
        most = wf_max(most, bounded(wf_work_scratch(&op->node->work, limit, planner->device)));
    return most;
}

/* ---- The work of pieces ---- */

static void add_op_work(const wf_planner *planner, const wf_kernel *kernel, const wf_node *node,
                        int64_t part, int64_t whole, wf_piece_work *work)
{
    if (node->kind != WF_NODE_COMPUTE)
        return;
    work->busy = wf_add(work->busy, wf_work_cycles(&node->work, part, whole, node != kernel->main,
                                                   planner->device));
    if (node == kernel->main || node->work.units)
        wf_add_work(&work->traffic, &node->work, part, whole);
    if (node == kernel->root)
        work->traffic.dram_bytes = node->work.loaded_bytes;
}

static int64_t estimate(const wf_planner *planner, const wf_kernel *kernel, const wf_cut *cut,
                        wf_interval piece, const wf_piece_work *work, bool streams)
{
    wf_kernel_traffic traffic = work->traffic;
    for (size_t i = 0; i < kernel->inputs.count; i++) {
        const wf_tensor *tensor = kernel->inputs.items[i].tensor;
        const wf_reach *reach = cut && cut->reaches[i].dim != WF_NO_DIM ? &cut->reaches[i] : NULL;
        if (!tensor || tensor->obstacle)
            continue;
        int64_t whole = reach ? reach->extent : 1,
                part = reach ? wf_length(wf_part_for(cut, reach, piece)) : 1;
        wf_add_traffic(&traffic, wf_traffic_storage(tensor), part, whole,
                       !streams || planner->holdings[tensor->set->index].bytes);
    }
    WF_EACH (wf_tensor *const, output, kernel->outputs)
        wf_add_traffic(&traffic, wf_traffic_storage(*output), cut ? wf_length(piece) : 1,
                       cut ? cut->extent : 1, true);
    int64_t cycles = wf_kernel_cycles(work->busy, &traffic, planner->device);
    return cycles == WF_UNKNOWN
               ? INT64_MAX
               : wf_max(cycles, wf_stream_cycles(planner->device, traffic.dram_bytes));
}

static wf_piece_work *measure_piece(const wf_planner *planner, const wf_kernel *kernel,
                                    const wf_cut *cut, wf_interval piece)
{
    wf_piece_work *work = WF_NEW(planner->arena, wf_piece_work);
    for (size_t place = 0; place < kernel->ops.count; place++) {
        const wf_reach *reach =
            cut && cut->axes[place] ? &cut->reaches[kernel->inputs.count + place] : NULL;
        add_op_work(planner, kernel, kernel->ops.items[place].node,
                    reach ? wf_length(wf_part_for(cut, reach, piece)) : 1,
                    reach ? reach->extent : 1, work);
    }
    work->resident_cycles = estimate(planner, kernel, cut, piece, work, false);
    work->streamed_cycles = estimate(planner, kernel, cut, piece, work, true);
    return work;
}

/* Pieces of one height differ only at the edges, so the first stands for all. */
const wf_piece_work *wf_work_of_piece(wf_planner *planner, const wf_kernel *kernel,
                                      const wf_cut *cut, wf_interval piece)
{
    wf_piece_work ****by_dim = &planner->works[kernel->index];
    if (!*by_dim)
        *by_dim = WF_NEW_ARRAY(
            planner->arena, wf_piece_work **,
            1 + (kernel->is_plain ? wf_shape(kernel->root->results[0]->type).count : 0));
    wf_piece_work ***by_height = &(*by_dim)[cut ? cut->dim + 1 : 0];
    if (!*by_height)
        *by_height = WF_NEW_ARRAY(planner->arena, wf_piece_work *,
                                  cut ? (size_t)wf_ceil_div(cut->extent, cut->granule) : 1);
    int64_t granules = cut ? wf_ceil_div(wf_length(piece), cut->granule) : 1;
    wf_piece_work **work = &(*by_height)[granules - 1];
    if (!*work)
        *work =
            measure_piece(planner, kernel, cut,
                          (wf_interval){0, cut ? wf_min(granules * cut->granule, cut->extent) : 0});
    return *work;
}

/* ---- What is held ---- */

bool wf_is_held(const wf_planner *planner, const wf_alias_set *set)
{
    bool stays_outside =
        set->is_pinned || (set->settled_by && set->settled_by->is_placed) ||
        (set->is_given && (set->first->is_constant || set->is_updated || !set->readers.count));
    return planner->freedom.holds_all && !stays_outside;
}

size_t wf_donor_of(const wf_planner *planner, const wf_kernel *kernel)
{
    for (size_t i = 0;
         planner->freedom.reuses && kernel->outputs.count == 1 && i < kernel->inputs.count; i++) {
        const wf_kernel_input *input = &kernel->inputs.items[i];
        const wf_alias_set *from = input->may_overwrite ? input->tensor->set : NULL,
                           *to = kernel->outputs.items[0]->set;
        const wf_holding *holding = from ? &planner->holdings[from->index] : NULL;
        bool is_free = holding && holding->bytes && holding->dies == kernel->index &&
                       !(from->is_given && from->space == WF_SPACE_L1) && !to->is_result &&
                       holding->bytes == planner->holdings[to->index].bytes &&
                       wf_same(from->first->layout, to->first->layout);
        WF_EACH (const wf_kernel_input, other, kernel->inputs)
            is_free = is_free && !(other->tensor && other->tensor->set == from &&
                                   (!other->may_overwrite || other->tensor != input->tensor));
        if (is_free)
            return i;
    }
    return WF_NONE;
}

const wf_cut *wf_allowed_cut(const wf_planner *planner, wf_kernel *kernel, size_t dim)
{
    return kernel->main->row->is_cut_last && !planner->freedom.cuts_all
               ? NULL
               : wf_cut_of(planner->kernels, kernel, dim);
}

const wf_cut *wf_nth_cut(const wf_planner *planner, wf_kernel *kernel, size_t rank)
{
    size_t dims = kernel->is_plain ? wf_shape(kernel->root->results[0]->type).count : 0;
    for (size_t dim = 0; dim < dims; dim++) {
        const wf_cut *cut = wf_allowed_cut(planner, kernel, dim);
        if (cut && !rank--)
            return cut;
    }
    return NULL;
}

/* The most indices of an input that the smallest piece of its reader needs, or 0 if no cut of the
 * reader follows that dim. */
static int64_t tallest_read(const wf_planner *planner, wf_reader reader, size_t dim)
{
    const wf_cut *cut = NULL;
    for (size_t rank = 0; (cut = wf_nth_cut(planner, reader.kernel, rank)); rank++)
        if (cut->reaches[reader.input].dim == dim)
            break;
    int64_t most = 0;
    for (int64_t begin = 0; cut && begin < cut->extent; begin += cut->granule)
        most = wf_max(most, wf_length(wf_part_for(
                                cut, &cut->reaches[reader.input],
                                (wf_interval){begin, wf_min(begin + cut->granule, cut->extent)})));
    return most;
}

/* Chunks are so tall that the smallest piece of a reader touches two at most. */
static void find_chunks(const wf_planner *planner, const wf_alias_set *set, wf_holding *holding)
{
    if (set->is_result || set->is_updated || !set->readers.count ||
        (!set->writer && !set->is_given))
        return;
    wf_reader first = set->readers.items[0];
    const wf_cut *cut = wf_nth_cut(planner, set->writer ? set->writer : first.kernel, 0);
    size_t dim = !cut ? WF_NO_DIM : set->writer ? cut->dim : cut->reaches[first.input].dim;
    if (dim == WF_NO_DIM)
        return;
    const wf_tensor *tensor = first.kernel->inputs.items[first.input].tensor;
    int64_t extent = wf_extent(tensor, set->writer && tensor != set->first ? WF_NO_DIM : dim),
            rows = wf_ceil_div(extent, CHUNKS);
    WF_EACH (const wf_reader, reader, set->readers) {
        int64_t read = reader->kernel->inputs.items[reader->input].tensor == tensor
                           ? tallest_read(planner, *reader, dim)
                           : 0;
        rows = read ? wf_max(rows, read - 1) : extent;
    }
    holding->chunk_rows =
        wf_round_up(rows, set->writer ? cut->granule : wf_storage_granule(tensor, dim));
    holding->chunk_dim = holding->chunk_rows < extent ? dim : WF_NO_DIM;
}

static wf_holding holding_of(const wf_planner *planner, const wf_alias_set *set)
{
    size_t end = planner->kernels->all.count;
    size_t first_read = set->readers.count ? set->readers.items[0].kernel->index : end;
    wf_holding holding = {.born = set->writer     ? set->writer->index
                                  : set->is_given ? 0
                                                  : first_read,
                          .chunk_dim = WF_NO_DIM};
    bool is_held = wf_is_held(planner, set),
         outlives = set->is_given ? set->space == WF_SPACE_L1 : set->is_result;
    holding.dies = outlives             ? end
                   : set->readers.count ? WF_LAST(set->readers).kernel->index
                                        : holding.born;
    if (is_held || (set->settled_by ? set->space == WF_SPACE_L1
                                    : planner->freedom.places || set->first->is_untiled))
        holding.bytes = wf_slab_bytes(
            planner, set->settled_by && set->space == WF_SPACE_L1 ? set->settled_by : set->first,
            WF_NO_DIM, 0);
    if (is_held && planner->freedom.splits)
        find_chunks(planner, set, &holding);
    return holding;
}

wf_planner *wf_planner_of(wf_kernels *kernels, wf_freedom freedom)
{
    wf_arena *arena = kernels->graph->arena;
    size_t count = kernels->all.count;
    wf_planner *planner = WF_NEW(arena, wf_planner);
    *planner = (wf_planner){arena,
                            kernels,
                            kernels->graph->device,
                            freedom,
                            WF_NEW_ARRAY(arena, wf_holding, kernels->sets.count),
                            WF_NEW_ARRAY(arena, int64_t, count + 2),
                            .works = WF_NEW_ARRAY(arena, wf_piece_work ***, count)};
    WF_EACH (wf_alias_set *, set, kernels->sets) {
        wf_holding *holding = &planner->holdings[(*set)->index];
        *holding = holding_of(planner, *set);
        planner->held_before[holding->born + !(*set)->is_given] += holding->bytes;
        planner->held_before[holding->dies + 1] -= holding->bytes;
    }
    for (size_t i = 0; i < count; i++) {
        planner->held_before[i + 1] += planner->held_before[i];
        planner->least_scratch =
            wf_max(planner->least_scratch, wf_kernel_scratch(planner, kernels->all.items[i], 0));
        planner->most_scratch = wf_max(
            planner->most_scratch, wf_kernel_scratch(planner, kernels->all.items[i], INT64_MAX));
    }
    return planner;
}
