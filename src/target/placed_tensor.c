#include "target/placed_tensor.h"

#include "ir/type.h"
#include "target/layout.h"

#include <math.h>

static int64_t cores_across(const wf_layout *layout)
{
    WF_EACH (const wf_term *const, child, wf_children(layout->term)) {
        wf_field field = {wf_text_of(*child), wf_children(*child)};
        if (wf_take_key(&field, "core_ranges"))
            return wf_core_set_width(field);
    }
    return 0;
}

wf_placed_tensor wf_placed_tensor_of(const wf_term *type, const wf_device *device)
{
    wf_layout layout;
    bool has_layout =
        wf_as(type, WF_TENSOR_TYPE) && wf_layout_read(wf_tensor_encoding(type), &layout);
    if (!wf_is_tensor(type) || (has_layout && layout.space == WF_SPACE_HOST))
        return (wf_placed_tensor){.placement.space = WF_SPACE_HOST};
    wf_storage storage = wf_tensor_storage(type, device);
    wf_placement at = {.space = WF_SPACE_DRAM};
    if (has_layout && layout.space == WF_SPACE_L1)
        at.space = WF_SPACE_L1;
    if (has_layout && storage.kind == WF_STORED_SHARDED) {
        wf_ints shard = wf_shape(layout.shard);
        wf_shard needed;
        at.shard_columns = wf_max(shard.count ? WF_LAST(shard) : 1, 1);
        /* As for its bytes, a shard written too small counts as the one that the grid calls for. */
        if (storage.shard_cells != wf_product(shard.items, shard.count) &&
            !wf_layout_shard(&layout, wf_shape(type), true, &needed))
            at.shard_columns = wf_max(WF_LAST(needed), 1);
        at.shard_rows = wf_max(wf_ceil_div(storage.shard_cells, at.shard_columns), 1);
        at.cores_across = cores_across(&layout);
    }
    return (wf_placed_tensor){storage.cell, storage.rows, storage.columns, at, has_layout};
}

int64_t wf_shards_down(const wf_placed_tensor *tensor)
{
    int64_t rows = tensor->placement.shard_rows;
    return rows > 0 ? wf_max(wf_ceil_div(tensor->rows, rows), 1) : 1;
}

int64_t wf_shards_across(const wf_placed_tensor *tensor)
{
    int64_t columns = tensor->placement.shard_columns;
    return columns > 0 ? wf_max(wf_ceil_div(tensor->columns, columns), 1) : 1;
}

int64_t wf_shard_count(const wf_placed_tensor *tensor)
{
    return wf_max(wf_mul(wf_shards_down(tensor), wf_shards_across(tensor)), 1);
}

int64_t wf_placed_bytes(const wf_placed_tensor *tensor)
{
    return wf_mul(wf_mul(tensor->rows, tensor->columns), tensor->cell.bytes);
}

void wf_add_placed_traffic(wf_kernel_traffic *traffic, const wf_placed_tensor *tensor,
                           int64_t cells, bool is_local)
{
    if (is_local && wf_is_in_l1_shards(tensor))
        return;
    /* Each shard's part of a row is a transfer of its own. */
    bool is_sharded = tensor->placement.shard_rows > 0;
    wf_storage pages = {.kind = WF_STORED_INTERLEAVED,
                        .cell = tensor->cell,
                        .columns = is_sharded ? tensor->placement.shard_columns : tensor->columns};
    wf_add_cells(traffic, pages, cells, tensor->placement.space == WF_SPACE_L1);
}

double wf_core_bytes_per_cycle(int64_t cores, const wf_device *device)
{
    double crowded = (double)device->noc_bytes_per_cycle;
    double share = crowded * (double)wf_device_cores(device) / (double)wf_max(cores, 1);
    return fmax(crowded, fmin(share, (double)device->link_bytes_per_cycle)) / 1e3;
}

wf_tensor_cost wf_placed_kernel_cost(double work_cycles, wf_kernel_traffic traffic,
                                     const wf_device *device)
{
    traffic.core_bytes_per_cycle = wf_core_bytes_per_cycle(traffic.cores, device);
    int64_t cycles = wf_kernel_cycles(wf_whole_cycles(work_cycles), &traffic, device);
    return (wf_tensor_cost){wf_add(cycles, -device->gap_cycles), traffic.dram_bytes};
}

/* The cores that hold shards do the moving. Between two sets of shards nothing is unpacked, and the
 * smaller set has the most to send or receive. */
wf_tensor_cost wf_reshard_cost(wf_placed_tensor from, wf_placement to, const wf_device *device)
{
    wf_placed_tensor moved = from;
    moved.placement = to;
    int64_t cells = wf_mul(from.rows, from.columns), all = wf_device_cores(device);
    int64_t tile = wf_device_has_tiles(device) ? wf_product(device->tile.items, 2) : 1;
    int64_t units = wf_ceil_div(wf_mul(cells, wf_cell_elements(from.cell)), tile);
    if (units == WF_UNKNOWN)
        return (wf_tensor_cost){WF_UNKNOWN, WF_UNKNOWN};
    bool is_between_shards = wf_is_in_l1_shards(&from) && wf_is_in_l1_shards(&moved);
    const wf_placed_tensor *ends[] = {&from, &moved};
    wf_kernel_traffic traffic = {.cores = wf_max(wf_min(all, units), 1)};
    for (size_t i = 0; i < WF_COUNT_OF(ends); i++)
        if (wf_is_in_l1_shards(ends[i]))
            traffic.cores = wf_min(traffic.cores, wf_shard_count(ends[i]));
    /* Rows move in pieces as narrow as the narrower shards. */
    int64_t piece = wf_shards_across(&from) > wf_shards_across(&moved)
                        ? from.placement.shard_columns
                        : to.shard_columns;
    for (size_t i = 0; i < WF_COUNT_OF(ends); i++) {
        wf_placed_tensor end = *ends[i];
        if (wf_is_in_l1_shards(&end) && !(is_between_shards && i == 0))
            continue;
        if (piece > 0)
            end.placement = (wf_placement){end.placement.space, 1, piece, 0};
        wf_add_placed_traffic(&traffic, &end, cells, false);
    }
    double unit_cycles = (double)tile * wf_element_cycles(device, device->move_cost);
    double work = is_between_shards ? 0 : (double)wf_ceil_div(units, traffic.cores) * unit_cycles;
    return wf_placed_kernel_cost(work, traffic, device);
}
