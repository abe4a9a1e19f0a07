#include "plan/planner.h"

#include "target/cost.h"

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
    return cycles == WF_UNKNOWN ? INT64_MAX
           : planner->device->direct_reads
               ? cycles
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
    if (kernel->is_nested)
        return work;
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
                       !(from->is_given && from->space == WF_SPACE_L1) &&
                       (!to->is_result || wf_is_held(planner, to)) &&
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
    return kernel->main->row->is_cut_last && !planner->freedom.cuts_all &&
                   !planner->must_cut[kernel->index]
               ? NULL
               : wf_cut_of(planner->kernels, kernel, loop);
}
