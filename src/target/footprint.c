/* A shard says how a tensor is divided, which is not what the allocator sets aside: interleaved
 * pages are dealt out over all the device's cores, whatever grid the layout names, and every core
 * reserves as much as the fullest. */
#include "target/footprint.h"

#include "dialect/tt/layouts.h"
#include "dialect/weft/weft.h"
#include "ir/type.h"
#include "target/layout.h"

enum {
    ROW_ALIGNMENT = 16
};

wf_storage wf_storage_for(wf_storage_kind kind, wf_ints shape, wf_cell cell)
{
    wf_storage storage = {kind, cell, 1, 1, WF_UNKNOWN, 0};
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

wf_storage wf_storage_of_part(wf_storage whole, wf_ints shape)
{
    return wf_storage_for(whole.kind == WF_STORED_FLAT ? WF_STORED_FLAT : WF_STORED_INTERLEAVED,
                          shape, whole.cell);
}

void wf_set_shard(wf_storage *storage, wf_ints shard)
{
    storage->shard_cells = wf_product(shard.items, shard.count);
    storage->shard_columns = wf_is_tile(storage->cell) ? 0 : shard.count ? WF_LAST(shard) : 1;
}

static int64_t row_bytes(int64_t columns, wf_cell cell)
{
    return wf_round_up(wf_mul(columns, cell.bytes), ROW_ALIGNMENT);
}

static int64_t shard_bytes(wf_storage storage)
{
    if (storage.shard_columns <= 0)
        return wf_mul(storage.shard_cells, storage.cell.bytes);
    return wf_mul(wf_ceil_div(storage.shard_cells, storage.shard_columns),
                  row_bytes(storage.shard_columns, storage.cell));
}

static wf_storage unknown_storage(void)
{
    return wf_storage_for(WF_STORED_FLAT, WF_NO_INTS, (wf_cell){.bytes = WF_UNKNOWN});
}

/* What a layout's shard counts. tt-mlir stores i1 as bf16, in rows as in tiles. */
static wf_cell shard_cell(const wf_term *shard, const wf_device *device)
{
    const wf_term *element = wf_resolve(wf_element_type(shard));
    if (wf_device_has_tiles(device) && wf_str_is(wf_text_of(element), "i1"))
        return (wf_cell){.bytes = 2};
    return wf_cell_of(element);
}

static wf_storage by_layout(wf_ints shape, const wf_layout *layout, const wf_device *device)
{
    bool sharded = layout->sharded || (layout->space == WF_SPACE_L1 && !layout->interleaved);
    wf_shard needed;
    bool fits = !wf_layout_shard(layout, shape, true, &needed);
    wf_storage storage = {.kind = sharded ? WF_STORED_SHARDED : WF_STORED_INTERLEAVED,
                          .cell = shard_cell(layout->shard, device),
                          .rows = fits ? needed.rows : WF_UNKNOWN,
                          .columns = fits ? needed.columns : WF_UNKNOWN,
                          .shard_cells = WF_UNKNOWN};
    if (!sharded)
        return storage;
    wf_set_shard(&storage, wf_shape(layout->shard));
    if (!fits)
        return storage;
    /* A shard written too small for its tensor still needs room for all of it. */
    wf_storage corrected = storage;
    wf_set_shard(&corrected, WF_INTS_OF(needed));
    return shard_bytes(corrected) > shard_bytes(storage) ? corrected : storage;
}

/* An ND layout cuts the tensor into shards of the given shape, and deals them out to its cores. */
static wf_storage by_nd_layout(wf_ints shape, const wf_nd_layout *layout, const wf_device *device)
{
    wf_ints shard = wf_shape(layout->shard);
    if (shard.count > shape.count)
        return unknown_storage();
    wf_cell cell = shard_cell(layout->shard, device);
    int64_t shards = 1;
    for (size_t place = 0; place < shape.count; place++) {
        int64_t part = place < shard.count ? shard.items[shard.count - 1 - place] : 1;
        if (wf_is_tile(cell) && place < 2)
            part = wf_mul(part, place ? cell.height : cell.width);
        shards = wf_mul(shards, wf_ceil_div(shape.items[shape.count - 1 - place], part));
    }
    wf_storage storage = wf_storage_for(WF_STORED_SHARDED, shape, cell);
    wf_set_shard(&storage, shard);
    storage.shard_cells = wf_mul(storage.shard_cells, wf_ceil_div(shards, layout->cores));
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

static wf_storage by_core_layout(const wf_term *memref, wf_ints shape, wf_core_layout layout)
{
    wf_cell cell = wf_cell_of(wf_element_type(memref));
    if (layout.kind == WF_CORE_INTERLEAVED)
        return wf_storage_for(WF_STORED_INTERLEAVED, shape, cell);
    /* The first half of a sharded memref's dims is its grid, and the rest is one core's part. */
    size_t first = layout.kind == WF_CORE_SHARD ? shape.count / 2 : 0;
    const int64_t *sizes = wf_shape(memref).items;
    int64_t dense = wf_product(sizes + first, shape.count - first);
    int64_t strided =
        wf_ceil_div(wf_mul(shape.count ? sizes[first] : 1, layout.stride), cell.bytes);
    wf_storage storage = wf_storage_for(WF_STORED_SHARDED, shape, cell);
    if (dense != WF_UNKNOWN && strided != WF_UNKNOWN)
        storage.shard_cells = wf_mul(wf_max(dense, strided), layout.buffers);
    return storage;
}

/* The values that part of an affine expression can take. Both are WF_UNKNOWN, or neither is. */
typedef struct bounds {
    int64_t least, most;
} bounds;

/* Every operator but mod has its extremes where its operands have theirs. */
static bounds combined(wf_affine_kind kind, bounds left, bounds right)
{
    bounds unknown = {WF_UNKNOWN, WF_UNKNOWN}, result = {INT64_MAX, INT64_MIN};
    if (kind == WF_AFFINE_MOD)
        return right.least > 0 ? (bounds){0, right.most - 1} : unknown;
    for (int corner = 0; corner < 4; corner++) {
        int64_t value = wf_affine_operate(kind, corner & 1 ? left.most : left.least,
                                          corner & 2 ? right.most : right.least);
        if (value == WF_UNKNOWN)
            return unknown;
        result = (bounds){wf_min(result.least, value), wf_max(result.most, value)};
    }
    return result;
}

/* One more than the largest value that it takes over a static shape; unknown if any is negative. */
static int64_t extent_of(wf_affine_expression expression, wf_ints shape)
{
    bounds stack[WF_MAX_NESTING];
    size_t depth = 0;
    WF_EACH (const wf_affine_item, item, expression) {
        if (item->kind > WF_AFFINE_INPUT && depth >= 2) {
            depth--;
            stack[depth - 1] = combined((wf_affine_kind)item->kind, stack[depth - 1], stack[depth]);
        } else if (depth == WF_COUNT_OF(stack)) {
            return WF_UNKNOWN;
        } else if (item->kind == WF_AFFINE_INPUT) {
            stack[depth++] = (bounds){0, wf_max(shape.items[item->value] - 1, 0)};
        } else {
            stack[depth++] = (bounds){item->value, item->value};
        }
    }
    return depth && stack[0].least >= 0 ? wf_add(stack[0].most, 1) : WF_UNKNOWN;
}

/* A map places the elements in a dense buffer with one dim for each of its results. */
static wf_storage by_affine_map(const wf_term *memref, const wf_term *attr, const wf_device *device)
{
    wf_affine_map map = wf_affine_map_of(attr);
    wf_ints shape = wf_shape(memref);
    if (map.symbols || map.dims != shape.count || map.results > WF_MAX_RANK ||
        !wf_has_static_shape(memref))
        return unknown_storage();
    int64_t extents[WF_MAX_RANK];
    for (size_t result = 0; result < map.results; result++)
        extents[result] = extent_of(wf_affine_result(&map, result), shape);
    wf_storage storage = by_default(memref, (wf_ints){extents, map.results}, device);
    if (wf_as(wf_element_type(memref), WF_TILE_TYPE)) {
        storage.rows = wf_product(extents, map.results);
        storage.columns = 1;
    }
    return storage;
}

static wf_storage by_memref_layout(const wf_term *memref, wf_ints shape, const wf_device *device)
{
    const wf_term *attr = wf_memref_layout(memref);
    int64_t strides[WF_MAX_RANK], offset;
    wf_core_layout core;
    if (!attr || wf_memref_strides(memref, strides, &offset))
        return by_default(memref, shape, device);
    if (wf_core_layout_read(attr, &core))
        return by_core_layout(memref, shape, core);
    return wf_as(attr, WF_AFFINE_MAP) ? by_affine_map(memref, attr, device) : unknown_storage();
}

wf_storage wf_storage_of(const wf_term *type, const wf_term *layout, const wf_device *device)
{
    if (!wf_as(type, WF_TENSOR_TYPE) && !wf_as(type, WF_MEMREF_TYPE))
        return unknown_storage();
    if (wf_is_tensor(type) && wf_tensor_encoding(type))
        layout = wf_tensor_encoding(type);
    int64_t sizes[WF_MAX_RANK];
    wf_ints shape = wf_scalar_shape(type, sizes);
    if (!layout)
        return wf_is_memref(type) ? by_memref_layout(type, shape, device)
                                  : by_default(type, shape, device);
    wf_layout read;
    if (wf_layout_read(layout, &read))
        return by_layout(shape, &read, device);
    wf_nd_layout nd;
    return wf_nd_layout_read(layout, &nd) ? by_nd_layout(shape, &nd, device) : unknown_storage();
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
        return shard_bytes(storage);
    if (wf_is_tile(storage.cell))
        return wf_mul(wf_ceil_div(wf_mul(storage.rows, storage.columns), cores),
                      storage.cell.bytes);
    return wf_mul(wf_ceil_div(storage.rows, cores), row_bytes(storage.columns, storage.cell));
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
    if (count <= 0 || !wf_memref_strides(memref, strides, &offset))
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
    if (wf_as(wf_element_type(memref), WF_TILE_TYPE))
        return (wf_storage){.kind = dense.kind, .cell = dense.cell, .rows = 1, .columns = span};
    pitch = dense.kind == WF_STORED_FLAT ? span : wf_min(pitch, span);
    return by_default(memref, WF_INTS(wf_ceil_div(span, pitch), pitch), device);
}

wf_space wf_space_on(const wf_term *memref, const wf_device *device)
{
    bool is_l1 = device->l1_space && wf_int_or(wf_memref_space(memref), 0) == device->l1_space;
    return is_l1 ? WF_SPACE_L1 : wf_space_of(memref);
}

int64_t wf_l1_bytes(const wf_term *type, const wf_term *layout, const wf_device *device)
{
    wf_storage storage = wf_storage_of(type, layout, device);
    int64_t bytes = wf_reserved_bytes(storage, device);
    if (layout || bytes == WF_UNKNOWN || !wf_is_memref(type) || !wf_memref_layout(type) ||
        wf_space_on(type, device) != WF_SPACE_L1)
        return bytes;
    int64_t strided = wf_reserved_bytes(spanned(type, storage, device), device);
    return strided == WF_UNKNOWN ? WF_UNKNOWN : wf_max(bytes, strided);
}

int64_t wf_buffer_l1_bytes(const weft_value *buffer, const wf_device *device)
{
    int64_t needed = wf_l1_bytes(buffer->type, wf_given_layout(buffer), device);
    int64_t declared = wf_given_bytes(buffer, 0);
    return needed == WF_UNKNOWN ? WF_UNKNOWN : wf_max(needed, declared);
}

int64_t wf_dram_bytes(const wf_term *type, const wf_term *layout, const wf_device *device)
{
    return wf_stored_bytes(wf_storage_of(type, layout, device));
}

wf_cell wf_l1_tile(const wf_term *memref, const wf_term *layout, const wf_device *device)
{
    const wf_term *element = wf_element_type(memref);
    wf_layout read;
    if (wf_space_on(memref, device) != WF_SPACE_L1 || wf_as(element, WF_TILE_TYPE))
        return (wf_cell){.bytes = wf_cell_of(element).bytes};
    return wf_layout_read(layout, &read) ? read.cell : default_cell(element, device);
}
