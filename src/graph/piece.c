#include "graph/piece.h"

#include "ir/type.h"

static size_t input_count(const wf_kernel_piece *piece)
{
    return piece->kernel->inputs.count;
}

/* Goes back from what the piece gives. Only the first piece of a sum takes its first value. */
static void find_needed(wf_kernel_piece *piece)
{
    const wf_kernel *kernel = piece->kernel;
    bool *is_needed = piece->is_needed;
    size_t last = piece->is_unfinished ? wf_partial_sums_of(kernel)->place + 1 : kernel->ops.count;
    for (size_t i = 0; !piece->loop_count && i < input_count(piece); i++)
        is_needed[i] = true;
    for (size_t place = last; place-- > 0;) {
        const wf_kernel_op *op = &kernel->ops.items[place];
        is_needed[input_count(piece) + place] |= place + 1 == last;
        for (size_t i = 0; is_needed[input_count(piece) + place] && i < op->node->inputs.count;
             i++) {
            bool is_spent = piece->goes_on && op->node == kernel->main &&
                            op->node->nest->inputs[i].use >= WF_IS_ACCUMULATOR;
            if (op->sources[i] != WF_NO_SOURCE && !is_spent)
                is_needed[op->sources[i]] = true;
        }
    }
}

wf_kernel_piece *wf_piece_of(wf_arena *arena, const wf_kernel *kernel, const wf_cut_trips *loops,
                             size_t loop_count)
{
    wf_kernel_piece *piece = WF_NEW(arena, wf_kernel_piece);
    *piece = (wf_kernel_piece){kernel, wf_duplicate(arena, loops, loop_count * sizeof *loops),
                               loop_count,
                               .is_needed = WF_NEW_ARRAY(arena, bool, wf_value_count(kernel))};
    for (wf_cut_trips *loop = piece->loops; loop < piece->loops + loop_count; loop++) {
        loop->parts = wf_alloc(arena, wf_value_count(kernel) * sizeof *loop->parts);
        wf_parts_along(loop->cut, loop->trips, loop->parts);
        piece->goes_on |= loop->cut->is_sum && loop->trips.begin > 0;
        piece->is_unfinished |= loop->cut->is_sum && loop->trips.end < loop->cut->extent;
    }
    find_needed(piece);
    return piece;
}

static wf_ints shape_of_value(const wf_kernel *kernel, size_t value)
{
    return value < kernel->inputs.count
               ? wf_shape(kernel->inputs.items[value].tensor->type)
               : wf_shape(kernel->ops.items[value - kernel->inputs.count].node->results[0]->type);
}

/* `value` is the root's, with `are_results`. */
static const wf_box *part_of(const wf_kernel_piece *piece, size_t value, bool are_results,
                             wf_box *storage)
{
    const wf_box *part = NULL;
    for (const wf_cut_trips *loop = piece->loops; loop < piece->loops + piece->loop_count; loop++) {
        size_t dim = loop->cut->dims[value];
        wf_interval own = are_results ? loop->trips : loop->parts[value];
        if (dim == WF_NO_DIM || wf_length(own) == shape_of_value(piece->kernel, value).items[dim])
            continue;
        if (!part)
            *storage = wf_whole_box(shape_of_value(piece->kernel, value));
        storage->dims[dim] = own;
        part = storage;
    }
    return part;
}

const wf_box *wf_part_of_value(const wf_kernel_piece *piece, size_t value, wf_box *storage)
{
    return part_of(piece, value, false, storage);
}

const wf_box *wf_part_of_results(const wf_kernel_piece *piece, wf_box *storage)
{
    return part_of(piece, wf_value_count(piece->kernel) - 1, true, storage);
}

wf_share wf_share_of_op(const wf_kernel_piece *piece, size_t place)
{
    size_t value = input_count(piece) + place;
    wf_share share = {piece->is_needed[value], 1};
    for (const wf_cut_trips *loop = piece->loops; loop < piece->loops + piece->loop_count; loop++) {
        size_t own = loop->cut->loops[place];
        if (own == WF_NO_LOOP)
            continue;
        share.part = wf_mul(share.part, wf_length(loop->parts[value]));
        share.whole =
            wf_mul(share.whole, piece->kernel->ops.items[place].node->nest->loops[own].extent);
    }
    return share.whole == WF_UNKNOWN ? (wf_share){1, 1} : share;
}

/* ---- Forms ---- */

static void put_figures(wf_text *key, int64_t first, int64_t second)
{
    const int64_t figures[] = {first, second};
    wf_put_str(key, WF_KEY(figures));
}

/* What the op reads, padding included, counted from the start of what is there of each input. */
static void put_reaches(wf_text *key, const wf_cut_trips *loop, const wf_kernel_op *op, size_t own,
                        wf_interval trips)
{
    for (size_t i = 0; i < op->node->inputs.count; i++) {
        const wf_indexing *in = &op->node->nest->inputs[i];
        size_t source = op->sources[i];
        for (size_t dim = 0; source != WF_NO_SOURCE && dim < in->shape.count; dim++) {
            const wf_axis *axis = &in->axes[dim];
            if (axis->loop != own)
                continue;
            int64_t first = loop->cut->dims[source] == WF_NO_DIM ? 0 : loop->parts[source].begin;
            wf_interval reach = wf_axis_reach(axis, trips);
            put_figures(key, trips.begin * axis->step + axis->offset - first * axis->divisor,
                        wf_min(reach.end, in->shape.items[dim]) - wf_max(reach.begin, 0));
        }
    }
}

void wf_put_piece_form(wf_text *key, const wf_cut_trips *loop, bool has_origins)
{
    const wf_cut *cut = loop->cut;
    const wf_kernel *kernel = cut->kernel;
    size_t inputs = kernel->inputs.count, root = wf_value_count(kernel) - 1;
    put_figures(key, (int64_t)cut->loop, wf_length(loop->trips));
    if (cut->is_sum)
        put_figures(key, loop->trips.begin > 0, loop->trips.end < cut->extent);
    else
        put_figures(key, loop->trips.begin - loop->parts[root].begin, 0);
    for (size_t i = 0; i < inputs; i++)
        if (cut->dims[i] != WF_NO_DIM)
            put_figures(key, wf_length(loop->parts[i]), 0);
    for (size_t place = 0; place < kernel->ops.count; place++) {
        const wf_kernel_op *op = &kernel->ops.items[place];
        size_t own = cut->loops[place];
        if (own == WF_NO_LOOP)
            continue;
        wf_interval trips = loop->parts[inputs + place];
        bool has_place = op->node->row->has_own_pieces ||
                         (op->node->nest->loops[own].is_counted && !has_origins);
        put_figures(key, wf_length(trips), has_place ? trips.begin : 0);
        put_reaches(key, loop, op, own, trips);
    }
}
