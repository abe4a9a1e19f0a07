#include "buffer/transfer.h"

#include "dialect/weft/weft.h"
#include "ir/attr.h"
#include "ir/type.h"
#include "target/cost.h"
#include "target/footprint.h"
#include "target/layout.h"

enum {
    FARTHEST_REPEAT = 64 /* operands to look back for the same one, so that time stays linear */
};

static bool read_shape(const wf_copy_part *part, wf_transfer_shape *shape)
{
    const wf_elements *from = &part->source.elements, *to = &part->target.elements;
    if (wf_index_count(from) == 0 || wf_index_count(to) == 0) {
        *shape = (wf_transfer_shape){from->offset, to->offset, 1, {{0, 1, 1}}};
        return true;
    }
    if (from->rank != to->rank)
        return false;
    wf_transfer_between(from, to, shape);
    return wf_simplify_transfer(shape);
}

/* Whether region `index` starts where the one before it ends, within its operand. */
static bool follows_on(const weft_op *copy, bool is_source, size_t index)
{
    wf_copy_regions regions = wf_copy_regions_of(copy);
    wf_ints offsets = is_source ? regions.src_offsets : regions.dst_offsets,
            counts = regions.counts;
    return offsets.items[index] == offsets.items[index - 1] + counts.items[index - 1];
}

/* A value that holds both `joined` and the next region's target, if that continues it. */
static weft_value *common_target(const weft_op *copy, size_t index, const wf_view *joined,
                                 const wf_view *next)
{
    if (wf_operand(copy, index) == next->value)
        return follows_on(copy, false, index) ? joined->value : NULL;
    const wf_root *root = joined->root;
    bool continues = wf_same_base(joined, next) && !joined->base && wf_is_distinct(root) &&
                     wf_is_static(&joined->elements) && wf_is_static(&next->elements) &&
                     wf_range_of(&joined->elements).last + 1 == next->elements.offset;
    if (!continues || wf_is_dense(&root->elements) != WF_YES)
        return NULL;
    return joined->elements.offset >= root->elements.offset ? root->value : NULL;
}

/* Each region sees the ones before it, so they join only while the sides stay apart. */
static size_t join_regions(const wf_buffers *buffers, const weft_op *copy, size_t first,
                           wf_copy_part *joined, int64_t *count)
{
    *count = joined->source.elements.sizes[0];
    joined->source.elements.sizes = joined->target.elements.sizes = count;
    size_t next = first + 1;
    for (; next < wf_copy_part_count(copy) && follows_on(copy, true, next); next++) {
        wf_copy_part part = wf_copy_part_of(buffers, copy, next);
        weft_value *target = common_target(copy, next, &joined->target, &part.target);
        if (!target)
            break;
        *count += part.source.elements.sizes[0];
        if (wf_views_overlap(&joined->source, &joined->target)) {
            *count -= part.source.elements.sizes[0];
            break;
        }
        joined->target.value = target;
    }
    return next - first;
}

void wf_transfer_at(const wf_buffers *buffers, const weft_op *copy, size_t first,
                    wf_transfer *transfer)
{
    wf_copy_part part = wf_copy_part_of(buffers, copy, first);
    int64_t count;
    bool has_regions = wf_code(copy) == WF_OP_COPY_REGION;
    transfer->parts = has_regions ? join_regions(buffers, copy, first, &part, &count) : 1;
    transfer->source = part.source.value;
    transfer->target = part.target.value;
    transfer->elements =
        wf_max(wf_index_count(&part.source.elements), wf_index_count(&part.target.elements));
    transfer->has_shape = read_shape(&part, &transfer->shape);
}

/* Block-float tiles show only in the buffer's layout, and take a fraction of its scalars' bytes. */
static int64_t element_bytes(const wf_buffers *buffers, const weft_value *side, int64_t elements)
{
    int64_t bytes = wf_mul(elements, wf_cell_of(wf_element_type(side->type)).bytes);
    wf_layout layout;
    if (!wf_layout_read(wf_root_of(buffers, side)->layout, &layout) || !wf_is_tile(layout.cell))
        return bytes;
    int64_t packed = wf_ceil_div(wf_mul(elements, layout.cell.bytes),
                                 wf_mul(layout.cell.height, layout.cell.width));
    return packed == WF_UNKNOWN ? bytes : wf_min(bytes, packed);
}

/* Whether `count` elements of the view are some rows and columns of its root's matrices. */
static bool is_box(const wf_view *view, int64_t count)
{
    const wf_elements *part = &view->elements, *all = &view->root->elements;
    if (view->base || count <= 0 || count != wf_index_count(part) || wf_index_count(all) <= 0 ||
        wf_is_dense(all) != WF_YES)
        return false;
    for (size_t place = 0; count != wf_index_count(all) && place < 2; place++)
        if (place < part->rank &&
            part->strides[part->rank - 1 - place] != (place ? wf_size_from_end(all, 0) : 1))
            return false;
    return true;
}

/* Some elements as they are stored, with the padding of their tiles. */
typedef struct padded {
    int64_t elements, bytes;
} padded;

static padded padded_box(const wf_view *view, int64_t count, const wf_device *device)
{
    const wf_root *root = view->root;
    wf_storage storage = wf_storage_of(root->value->type, root->layout, device);
    bool has_tiles =
        wf_is_tile(storage.cell) && !wf_as(wf_element_type(root->value->type), WF_TILE_TYPE);
    if (count != wf_index_count(&root->elements))
        storage =
            has_tiles
                ? wf_storage_of_part(storage, (wf_ints){view->elements.sizes, view->elements.rank})
                : (wf_storage){.cell = storage.cell, .rows = 1, .columns = count};
    int64_t cells = wf_mul(storage.rows, storage.columns);
    return (padded){has_tiles ? wf_mul(cells, storage.cell.height * storage.cell.width) : count,
                    wf_stored_bytes(storage)};
}

/* False unless the side moves as it is stored. */
static bool read_padding(const wf_view *side, int64_t count, padded *stored)
{
    const wf_root *root = side->root;
    if ((!root->tile_width && !root->layout) || !is_box(side, count))
        return false;
    *stored = padded_box(side, count, root->device);
    return stored->bytes != WF_UNKNOWN;
}

static bool is_in_dram(const wf_root *root)
{
    return root->space == WF_SPACE_DRAM || root->space == WF_SPACE_OTHER;
}

static wf_traffic traffic_of(const wf_buffers *buffers, const weft_op *copy,
                             const wf_transfer *transfer)
{
    const wf_view *sides[] = {buffers->views[transfer->source->id],
                              buffers->views[transfer->target->id]};
    padded stored[2] = {{0, 0}, {0, 0}};
    bool is_padded[2], casts = wf_is_casting_copy(copy);
    for (size_t i = 0; i < 2; i++)
        is_padded[i] = read_padding(sides[i], transfer->elements, &stored[i]);
    /* A side that does not say how it is stored is taken to be stored as the other is. */
    int64_t bytes[2];
    for (size_t i = 0; i < 2; i++) {
        const padded *other = is_padded[!i] ? &stored[!i] : NULL;
        if (is_padded[i])
            bytes[i] = stored[i].bytes;
        else if (other && !casts && !sides[i]->root->layout)
            bytes[i] = other->bytes;
        else
            bytes[i] = element_bytes(buffers, sides[i]->value,
                                     other ? other->elements : transfer->elements);
    }
    wf_traffic traffic = {.bytes = (casts ? wf_max : wf_min)(bytes[0], bytes[1]),
                          .runs = transfer->has_shape ? wf_transfer_runs(&transfer->shape)
                                                      : WF_UNKNOWN};
    for (size_t i = 0; i < 2; i++)
        if (is_in_dram(sides[i]->root))
            traffic.dram_bytes = wf_add(traffic.dram_bytes, casts ? bytes[i] : traffic.bytes);
    return traffic;
}

wf_traffic wf_copy_traffic(const wf_buffers *buffers, const weft_op *copy)
{
    wf_traffic total = {0, 0, 0};
    wf_transfer transfer;
    for (size_t part = 0; part < wf_copy_part_count(copy); part += transfer.parts) {
        wf_transfer_at(buffers, copy, part, &transfer);
        wf_traffic own = traffic_of(buffers, copy, &transfer);
        total = (wf_traffic){wf_add(total.bytes, own.bytes), wf_add(total.runs, own.runs),
                             wf_add(total.dram_bytes, own.dram_bytes)};
    }
    return total;
}

/* Whether an earlier operand, from `first` on, is the same value. */
static bool is_repeated(const weft_op *op, size_t first, size_t index)
{
    for (size_t i = index; i-- > first && index - i <= FARTHEST_REPEAT;)
        if (wf_operand(op, i) == wf_operand(op, index))
            return true;
    return false;
}

int64_t wf_streamed_bytes(const wf_buffers *buffers, const wf_device *device,
                          const weft_op *compute)
{
    if (wf_code(compute) != WF_OP_COMPUTE || !wf_compute_stream_cycles(compute))
        return 0;
    if (wf_compute_stream_bytes(compute) != WF_UNKNOWN)
        return wf_compute_stream_bytes(compute);
    int64_t bytes = 0;
    size_t ins = wf_compute_in_count(compute);
    for (size_t i = 0; i < compute->operand_count; i++) {
        const wf_view *view = wf_view_of(buffers, wf_operand(compute, i));
        if (!view || !is_in_dram(view->root) || is_repeated(compute, i < ins ? 0 : ins, i))
            continue;
        int64_t count = wf_index_count(&view->elements);
        bytes = wf_add(bytes, is_box(view, count) ? padded_box(view, count, device).bytes
                                                  : element_bytes(buffers, view->value, count));
    }
    return bytes;
}

int64_t wf_estimate_transfer(const wf_buffers *buffers, const wf_device *device,
                             const weft_op *copy, const wf_transfer *transfer)
{
    wf_traffic traffic = traffic_of(buffers, copy, transfer);
    return wf_transfer_cycles(device, traffic.bytes, traffic.runs);
}

int64_t wf_estimate_copy(const wf_buffers *buffers, const wf_device *device, const weft_op *copy)
{
    int64_t cycles = 0;
    wf_transfer transfer;
    for (size_t part = 0; part < wf_copy_part_count(copy); part += transfer.parts) {
        wf_transfer_at(buffers, copy, part, &transfer);
        cycles = wf_add(cycles, wf_estimate_transfer(buffers, device, copy, &transfer));
    }
    return cycles;
}

int64_t wf_copy_cycles(const wf_buffers *buffers, const wf_device *device, const weft_op *copy)
{
    int64_t given = wf_given_cycles(copy);
    return given != WF_UNKNOWN ? given : wf_estimate_copy(buffers, device, copy);
}
