#include "target/layout_shard.h"

enum {
    BLOCK_FLOAT_GROUP = 16, /* so many elements share one byte of exponent */
    EXPONENT_ALIGNMENT = 16 /* a tile's exponents are padded to a multiple of so many bytes */
};

/* tt-mlir stores i1 as bf16. */
static const struct {
    const char *name;
    int64_t bits;
} tile_data_types[] = {
    {"f32", 32},   {"f16", 16},    {"bf16", 16},  {"u32", 32},    {"u16", 16},
    {"u8", 8},     {"si32", 32},   {"i1", 16},    {"bfp_f8", 8},  {"bfp_bf8", 8},
    {"bfp_f4", 4}, {"bfp_bf4", 4}, {"bfp_f2", 2}, {"bfp_bf2", 2},
};

bool wf_is_block_float(wf_str data_type)
{
    return wf_str_starts(data_type, "bfp_");
}

int64_t wf_tile_bytes(int64_t height, int64_t width, wf_str data_type)
{
    int64_t elements = height > 0 && width > 0 ? wf_mul(height, width) : WF_UNKNOWN;
    int64_t exponents = wf_is_block_float(data_type) ? wf_ceil_div(elements, BLOCK_FLOAT_GROUP) : 0;
    exponents = wf_round_up(exponents, EXPONENT_ALIGNMENT);
    for (size_t i = 0; i < WF_COUNT_OF(tile_data_types); i++)
        if (wf_str_is(data_type, tile_data_types[i].name))
            return wf_add(wf_ceil_div(wf_mul(elements, tile_data_types[i].bits), 8), exponents);
    return WF_UNKNOWN;
}

wf_collapse wf_default_collapse(size_t rank)
{
    uint64_t last = rank ? UINT64_C(1) << (rank - 1) : 0;
    return (wf_collapse){{rank ? last - 1 : 0, last}, 2};
}

/* The extent so many places from the end; 1 where the list is too short. */
static int64_t from_end(wf_ints extents, size_t place)
{
    return place < extents.count ? extents.items[extents.count - 1 - place] : 1;
}

static const char *input_fault(wf_ints shape, wf_ints grid)
{
    if (shape.count > WF_MAX_RANK || grid.count > WF_MAX_RANK)
        return "a rank is above 64";
    WF_EACH (const int64_t, size, shape)
        if (*size < 0)
            return *size == WF_UNKNOWN ? "a dim is dynamic" : "a dim is negative";
    WF_EACH (const int64_t, extent, grid)
        if (*extent < 1)
            return "the grid has no cores";
    if (!grid.count)
        return "the grid has no dims";
    return wf_product(grid.items, grid.count) == WF_UNKNOWN ? "the grid has over 2^63 cores" : NULL;
}

static int64_t padded_size(wf_ints shape, size_t dim, const wf_sharding *sharding)
{
    if (!wf_is_tile(sharding->cell) || sharding->unpadded || dim + 2 < shape.count)
        return shape.items[dim];
    bool last = dim + 1 == shape.count;
    return wf_round_up(shape.items[dim], last ? sharding->cell.width : sharding->cell.height);
}

/* The extent of one result, in scalars. An empty dim counts as 1 in the strides, so that the map
 * still names every dim. */
static int64_t collapse_dims(wf_ints shape, uint64_t dims, const wf_sharding *sharding,
                             int64_t *strides)
{
    int64_t stride = 1;
    bool empty = false;
    for (size_t dim = shape.count; dim-- > 0;) {
        if (dims >> dim & 1) {
            int64_t size = padded_size(shape, dim, sharding);
            strides[dim] = stride;
            empty |= size == 0;
            stride = wf_mul(stride, size ? size : 1);
        }
    }
    return empty && stride != WF_UNKNOWN ? 0 : stride;
}

static void count_in_tiles(int64_t *extents, size_t count, size_t rank, wf_cell tile)
{
    extents[count - 1] = wf_ceil_div(extents[count - 1], tile.width);
    /* A lone result holds the rows too, if there are any. */
    size_t rows = count > 1 ? count - 2 : 0;
    if (count > 1 || rank > 1)
        extents[rows] = wf_ceil_div(extents[rows], tile.height);
}

static void interleave(int64_t cells, wf_ints grid, wf_shard *shard)
{
    int64_t cores = wf_product(grid.items, grid.count);
    shard->count = grid.count;
    for (size_t i = 0; i < grid.count; i++)
        shard->items[i] = i + 1 < grid.count ? 1 : wf_ceil_div(cells, cores);
    shard->used_cores = wf_min(cells, cores);
}

static void divide(wf_ints extents, wf_ints grid, wf_shard *shard)
{
    shard->count = extents.count > grid.count ? extents.count : grid.count;
    shard->used_cores = 1;
    for (size_t place = 0; place < shard->count; place++) {
        int64_t extent = from_end(extents, place);
        int64_t part = wf_ceil_div(extent, from_end(grid, place));
        shard->items[shard->count - 1 - place] = part;
        shard->used_cores *= part ? wf_ceil_div(extent, part) : 0;
    }
}

static void divide_one_axis(size_t rank, const wf_sharding *sharding, wf_shard *shard)
{
    int64_t cores = wf_product(sharding->grid.items, sharding->grid.count);
    bool by_rows = sharding->axis == WF_SHARD_ROWS;
    int64_t extent = by_rows ? shard->rows : shard->columns, part = wf_ceil_div(extent, cores);
    shard->count = rank > sharding->grid.count ? rank : sharding->grid.count;
    for (size_t i = 0; i + 2 < shard->count; i++)
        shard->items[i] = 1;
    shard->items[shard->count - 2] = by_rows ? part : shard->rows;
    shard->items[shard->count - 1] = by_rows ? shard->columns : part;
    shard->used_cores = part ? wf_ceil_div(extent, part) : 0;
}

const char *wf_shard_of(wf_ints shape, const wf_sharding *sharding, wf_shard *shard)
{
    const char *fault = input_fault(shape, sharding->grid);
    if (fault)
        return fault;
    wf_collapse collapse =
        sharding->collapse ? *sharding->collapse : wf_default_collapse(shape.count);
    int64_t extents[WF_MAX_RANK] = {0};
    for (size_t i = 0; i < collapse.count; i++)
        extents[i] = collapse_dims(shape, collapse.items[i], sharding, shard->strides);
    if (wf_is_tile(sharding->cell))
        count_in_tiles(extents, collapse.count, shape.count, sharding->cell);
    int64_t cells = wf_product(extents, collapse.count);
    if (wf_mul(cells, wf_max(sharding->cell.bytes, 1)) == WF_UNKNOWN)
        return "the size is over 2^63 bytes";
    shard->rows = wf_product(extents, collapse.count - 1);
    shard->columns = extents[collapse.count - 1];
    if (sharding->l1_interleaved)
        interleave(cells, sharding->grid, shard);
    else if (sharding->axis != WF_SHARD_BLOCKS && collapse.count > 1)
        divide_one_axis(collapse.count, sharding, shard);
    else
        divide((wf_ints){extents, collapse.count}, sharding->grid, shard);
    return NULL;
}
