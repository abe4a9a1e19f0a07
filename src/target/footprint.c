/* A shard says how a tensor is divided, which is not what the allocator sets aside: interleaved
 * pages are dealt out over all the device's cores, whatever grid the layout names, and every core
 * reserves as much as the fullest. */
#include "target/footprint.h"

#include "ir/attr.h"
#include "ir/module.h"
#include "ir/type.h"
#include "target/layout.h"

enum {
    ROW_ALIGNMENT = 16
};

wf_storage wf_storage_for(wf_storage_kind kind, wf_ints shape, wf_cell cell)
{
    wf_storage storage = {kind, cell, 1, 1, WF_UNKNOWN};
    for (size_t i = 0; i < shape.count; i++) {
        size_t place = shape.count - 1 - i;
        int64_t size = shape.items[i] < 0 ? WF_UNKNOWN : shape.items[i];
        if (wf_is_tile(cell) && place < 2)
            size = wf_ceil_div(size, place ? cell.height : cell.width);
        if (place)
            storage.rows = wf_mul(storage.rows, size);
        else
            storage.columns = size;
    }
    return storage;
}

static wf_storage unknown_storage(void)
{
    return wf_storage_for(WF_STORED_FLAT, WF_NO_INTS, (wf_cell){.bytes = WF_UNKNOWN});
}

/* A shard written too small for its tensor still needs room for all of it. */
static int64_t shard_cells(const wf_term *type, const wf_layout *layout)
{
    wf_arena *scratch = wf_scratch_open(wf_module_heap(type->module));
    wf_layout_fit fit;
    int64_t written = wf_element_count(layout->shard);
    bool unfit = wf_layout_fit_to(scratch, layout->term, type, true, &fit);
    wf_arena_close(scratch);
    return unfit ? written : wf_max(written, wf_product(fit.shard.items, fit.shard.count));
}

static wf_storage laid_out(const wf_term *type, wf_ints shape, const wf_term *attr)
{
    wf_layout layout;
    if (!wf_layout_read(attr, &layout))
        return unknown_storage();
    bool sharded = layout.sharded || (layout.space == WF_SPACE_L1 && !layout.interleaved);
    wf_storage storage =
        wf_storage_for(sharded ? WF_STORED_SHARDED : WF_STORED_INTERLEAVED, shape, layout.cell);
    if (sharded)
        storage.shard_cells = shard_cells(type, &layout);
    return storage;
}

static wf_cell default_cell(const wf_term *element, const wf_device *device)
{
    const char *data = wf_device_has_tiles(device) ? wf_tile_data_type(element) : NULL;
    if (!data)
        return wf_cell_of(element);
    int64_t height = device->tile.items[0], width = device->tile.items[1];
    return (wf_cell){height, width, wf_tile_bytes(height, width, wf_str_of(data))};
}

static wf_storage by_default(const wf_term *type, wf_ints shape, const wf_device *device)
{
    return wf_storage_for(wf_device_has_tiles(device) ? WF_STORED_INTERLEAVED : WF_STORED_FLAT,
                          shape, default_cell(wf_element_type(type), device));
}

wf_storage wf_storage_of(const wf_term *type, const wf_term *layout, const wf_device *device)
{
    if (!wf_as(type, WF_TENSOR_TYPE) && !wf_as(type, WF_MEMREF_TYPE))
        return unknown_storage();
    if (wf_is_tensor(type) && wf_is_layout(wf_tensor_encoding(type)))
        layout = wf_tensor_encoding(type);
    int64_t sizes[WF_MAX_RANK];
    wf_ints shape = wf_scalar_shape(type, sizes);
    if (layout)
        return laid_out(type, shape, layout);
    if (!wf_is_memref(type) || !wf_is_ttcore_attr(wf_memref_layout(type), "shard"))
        return by_default(type, shape, device);
    /* The first half of such a memref's dims is its grid, and the rest is one core's shard. */
    size_t half = shape.count / 2;
    wf_storage storage =
        wf_storage_for(WF_STORED_SHARDED, shape, wf_cell_of(wf_element_type(type)));
    storage.shard_cells = wf_product(wf_shape(type).items + half, shape.count - half);
    return storage;
}

int64_t wf_stored_bytes(wf_storage storage)
{
    return wf_mul(wf_mul(storage.rows, storage.columns), storage.cell.bytes);
}

static int64_t bytes_on_one_core(wf_storage storage, int64_t cores)
{
    if (storage.kind == WF_STORED_FLAT)
        return wf_ceil_div(wf_stored_bytes(storage), cores);
    if (storage.kind == WF_STORED_SHARDED)
        return wf_mul(storage.shard_cells, storage.cell.bytes);
    if (wf_is_tile(storage.cell))
        return wf_mul(wf_ceil_div(wf_mul(storage.rows, storage.columns), cores),
                      storage.cell.bytes);
    int64_t row_bytes = wf_round_up(wf_mul(storage.columns, storage.cell.bytes), ROW_ALIGNMENT);
    return wf_mul(wf_ceil_div(storage.rows, cores), row_bytes);
}

int64_t wf_reserved_bytes(wf_storage storage, const wf_device *device)
{
    return wf_round_up(bytes_on_one_core(storage, wf_device_cores(device)), device->l1_align);
}

/* The dense buffer that a strided memref lies in: rows as long as its least outer stride, and
 * enough of them to hold its last element. Its own shape if that already does. */
static wf_storage spanned(const wf_term *memref, wf_storage dense, const wf_device *device)
{
    int64_t strides[WF_MAX_RANK], offset;
    wf_ints shape = wf_shape(memref);
    int64_t count = wf_element_count(memref);
    if (count <= 0 || wf_as(wf_element_type(memref), WF_TILE_TYPE) ||
        !wf_memref_strides(memref, strides, &offset))
        return dense;
    int64_t span = wf_add(wf_max(offset, 0), 1), pitch = INT64_MAX;
    for (size_t i = 0; i < shape.count; i++) {
        if (shape.items[i] == 1)
            continue;
        int64_t stride = strides[i] == WF_UNKNOWN ? WF_UNKNOWN : wf_max(strides[i], 0);
        span = wf_add(span, wf_mul(shape.items[i] - 1, stride));
        if (i + 1 < shape.count && stride >= shape.items[shape.count - 1])
            pitch = wf_min(pitch, stride);
    }
    if (span == WF_UNKNOWN)
        return unknown_storage();
    if (span <= count)
        return dense;
    pitch = dense.kind == WF_STORED_FLAT ? span : wf_min(pitch, span);
    return by_default(memref, WF_INTS(wf_ceil_div(span, pitch), pitch), device);
}

int64_t wf_l1_bytes(const wf_term *type, const wf_term *layout, const wf_device *device)
{
    wf_storage storage = wf_storage_of(type, layout, device);
    int64_t bytes = wf_reserved_bytes(storage, device);
    if (layout || bytes == WF_UNKNOWN || !wf_is_memref(type) || !wf_memref_layout(type) ||
        wf_space_of(type) != WF_SPACE_L1)
        return bytes;
    int64_t strided = wf_reserved_bytes(spanned(type, storage, device), device);
    return strided == WF_UNKNOWN ? WF_UNKNOWN : wf_max(bytes, strided);
}

int64_t wf_dram_bytes(const wf_term *type, const wf_term *layout, const wf_device *device)
{
    return wf_stored_bytes(wf_storage_of(type, layout, device));
}

wf_cell wf_l1_tile(const wf_term *memref, const wf_term *layout, const wf_device *device)
{
    const wf_term *element = wf_element_type(memref);
    wf_layout read;
    if (wf_space_of(memref) != WF_SPACE_L1 || wf_as(element, WF_TILE_TYPE))
        return (wf_cell){.bytes = wf_cell_of(element).bytes};
    return wf_layout_read(layout, &read) ? read.cell : default_cell(element, device);
}
