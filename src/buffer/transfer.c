#include "buffer/transfer.h"

#include "ir/attr.h"
#include "ir/type.h"
#include "target/cost.h"
#include "target/layout.h"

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
static bool follows_on(const weft_op *copy, const char *offsets_key, size_t index)
{
    wf_ints offsets = wf_op_ints(copy, offsets_key);
    wf_ints counts = wf_op_ints(copy, "counts");
    return offsets.items[index] == offsets.items[index - 1] + counts.items[index - 1];
}

/* A value that holds both `joined` and the next region's target, if that continues it. */
static weft_value *common_target(const weft_op *copy, size_t index, const wf_view *joined,
                                 const wf_view *next)
{
    if (wf_operand(copy, index) == next->value)
        return follows_on(copy, "dst_offsets", index) ? joined->value : NULL;
    const wf_root *root = joined->root;
    bool continues = root == next->root && wf_is_distinct(root) &&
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
    for (; next < wf_copy_part_count(copy) && follows_on(copy, "src_offsets", next); next++) {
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
int64_t wf_side_bytes(const wf_buffers *buffers, const weft_value *side, int64_t elements)
{
    int64_t bytes = wf_mul(elements, wf_cell_of(wf_element_type(side->type)).bytes);
    wf_layout layout;
    if (!wf_layout_read(wf_root_of(buffers, side)->layout, &layout) || !wf_is_tile(layout.cell))
        return bytes;
    int64_t packed = wf_ceil_div(wf_mul(elements, layout.cell.bytes),
                                 wf_mul(layout.cell.height, layout.cell.width));
    return packed == WF_UNKNOWN ? bytes : wf_min(bytes, packed);
}

static wf_traffic traffic_of(const wf_buffers *buffers, const weft_op *copy,
                             const wf_transfer *transfer)
{
    int64_t read = wf_side_bytes(buffers, transfer->source, transfer->elements);
    int64_t written = wf_side_bytes(buffers, transfer->target, transfer->elements);
    return (wf_traffic){wf_is_casting_copy(copy) ? wf_max(read, written) : wf_min(read, written),
                        transfer->has_shape ? wf_transfer_runs(&transfer->shape) : WF_UNKNOWN};
}

wf_traffic wf_copy_traffic(const wf_buffers *buffers, const weft_op *copy)
{
    wf_traffic total = {0, 0};
    wf_transfer transfer;
    for (size_t part = 0; part < wf_copy_part_count(copy); part += transfer.parts) {
        wf_transfer_at(buffers, copy, part, &transfer);
        wf_traffic own = traffic_of(buffers, copy, &transfer);
        total = (wf_traffic){wf_add(total.bytes, own.bytes), wf_add(total.runs, own.runs)};
    }
    return total;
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
    int64_t given;
    return wf_int_value(wf_attr(copy, "cycles"), &given) ? given
                                                         : wf_estimate_copy(buffers, device, copy);
}
