/* The functions that need no IR: each checks plain numbers, and calls what the passes call. */
#include "api/api.h"
#include "solve/pack/pack.h"
#include "solve/strided/transfer_shape.h"
#include "target/footprint.h"

static bool check_extents(weft_context *context, const char *caller, const int64_t *extents,
                          size_t count, int64_t least, const char *what)
{
    if (!wf_check_shape(context, caller, extents, count))
        return false;
    for (size_t i = 0; i < count; i++)
        if (extents[i] < least)
            return wf_misuse(context, caller, "dim %zu of %s is %s", i, what,
                             extents[i] ? "dynamic" : "0");
    return true;
}

static bool check_tiled_shape(weft_context *context, const char *caller, wf_ints shape,
                              const int64_t *tile)
{
    return context && check_extents(context, caller, shape.items, shape.count, 0, "the shape") &&
           check_extents(context, caller, tile, tile ? 2 : 0, 1, "the tile");
}

static wf_cell cell_of(const int64_t *tile, int64_t bytes)
{
    return (wf_cell){tile ? tile[0] : 0, tile ? tile[1] : 0, bytes};
}

weft_status weft_shard_shape(weft_context *context, const int64_t *shape, size_t rank,
                             const int64_t *tile, const int64_t *grid, size_t grid_rank,
                             unsigned flags, int64_t *shard)
{
    if (!check_tiled_shape(context, __func__, (wf_ints){shape, rank}, tile) ||
        !check_extents(context, __func__, grid, grid_rank, 1, "the grid") ||
        !wf_check_given(context, __func__, shard, "the place for the shard"))
        return WEFT_ERROR_USAGE;
    if (flags & ~(unsigned)(WEFT_SHARD_L1_INTERLEAVED | WEFT_SHARD_NO_TILE_PADDING))
        return wf_refuse(context, __func__, "unknown flags");
    wf_sharding sharding = {.grid = {grid, grid_rank},
                            .cell = cell_of(tile, WF_UNKNOWN),
                            .l1_interleaved = flags & WEFT_SHARD_L1_INTERLEAVED,
                            .unpadded = flags & WEFT_SHARD_NO_TILE_PADDING};
    wf_shard result;
    const char *fault = wf_shard_of((wf_ints){shape, rank}, &sharding, &result);
    if (fault)
        return wf_refuse(context, __func__, fault);
    if (result.count != grid_rank)
        return wf_refuse(context, __func__, "the grid's rank does not fit the shape");
    memcpy(shard, result.items, grid_rank * sizeof *shard);
    return WEFT_OK;
}

int64_t weft_tile_bytes(const int64_t *tile, const char *data_type)
{
    if (!tile || !data_type || tile[0] < 1 || tile[1] < 1)
        return WEFT_UNKNOWN;
    return wf_tile_bytes(tile[0], tile[1], wf_str_of(data_type));
}

/* The text was checked when it was set. */
static bool get_device(weft_context *context, wf_device *device)
{
    WF_GUARD(guard, context, false);
    wf_device_spec spec = {0};
    wf_arena *scratch = wf_scratch_open(&context->heap);
    if (context->device_spec)
        wf_device_spec_parse(scratch, wf_str_of(context->device_spec), &spec);
    *device = wf_device_from_spec(&spec);
    wf_arena_close(scratch);
    wf_guard_leave(&guard);
    return true;
}

weft_status weft_reserved_bytes(weft_context *context, const int64_t *shape, size_t rank,
                                const int64_t *tile, int64_t cell_bytes, const int64_t *shard,
                                size_t shard_rank, int64_t *bytes)
{
    if (!check_tiled_shape(context, __func__, (wf_ints){shape, rank}, tile) ||
        !check_extents(context, __func__, shard, shard_rank, 0, "the shard") ||
        !wf_check_given(context, __func__, bytes, "the place for the result"))
        return WEFT_ERROR_USAGE;
    if (cell_bytes < 1)
        return wf_refuse(context, __func__, "a cell must have at least one byte");
    wf_device device;
    if (!get_device(context, &device))
        return WEFT_ERROR_MEMORY;
    bool paged = tile || wf_device_has_tiles(&device);
    wf_storage_kind unsharded = paged ? WF_STORED_INTERLEAVED : WF_STORED_FLAT;
    wf_storage storage = wf_storage_for(shard ? WF_STORED_SHARDED : unsharded,
                                        (wf_ints){shape, rank}, cell_of(tile, cell_bytes));
    if (shard)
        wf_set_shard(&storage, (wf_ints){shard, shard_rank});
    *bytes = wf_reserved_bytes(storage, &device);
    return *bytes == WF_UNKNOWN ? wf_refuse(context, __func__, "the size does not fit in 64 bits")
                                : WEFT_OK;
}

weft_status weft_simplify_copy(weft_context *context, size_t *rank, int64_t *sizes,
                               int64_t *src_strides, int64_t *dst_strides, int64_t *src_offset,
                               int64_t *dst_offset, weft_copy_kind *kind)
{
    static const weft_copy_kind kinds[] = {[WF_TRANSFER_CONTIGUOUS] = WEFT_COPY_CONTIGUOUS,
                                           [WF_TRANSFER_BURST] = WEFT_COPY_BURST,
                                           [WF_TRANSFER_STRIDED] = WEFT_COPY_STRIDED};
    if (!context)
        return WEFT_ERROR_USAGE;
    if (!rank || !sizes || !src_strides || !dst_strides || !src_offset || !dst_offset || !kind)
        return wf_refuse(context, __func__, "an argument is NULL");
    if (!check_extents(context, __func__, sizes, *rank, 0, "the sizes"))
        return WEFT_ERROR_USAGE;
    wf_transfer_shape shape = {.src_offset = *src_offset, .dst_offset = *dst_offset, .rank = *rank};
    for (size_t i = 0; i < shape.rank; i++) {
        if (src_strides[i] == WEFT_UNKNOWN || dst_strides[i] == WEFT_UNKNOWN)
            return wf_refuse(context, __func__, "a stride is dynamic");
        shape.dims[i] = (wf_transfer_dim){sizes[i], src_strides[i], dst_strides[i]};
    }
    if (!wf_simplify_transfer(&shape))
        return wf_refuse(context, __func__, "a figure does not fit in 64 bits");
    for (size_t i = 0; i < shape.rank; i++) {
        sizes[i] = shape.dims[i].size;
        src_strides[i] = shape.dims[i].src_stride;
        dst_strides[i] = shape.dims[i].dst_stride;
    }
    *rank = shape.rank;
    *src_offset = shape.src_offset;
    *dst_offset = shape.dst_offset;
    *kind = kinds[wf_transfer_kind_of(&shape)];
    return WEFT_OK;
}

static bool check_pack_item(weft_context *context, const char *caller, size_t index,
                            const wf_pack_item *item)
{
    if (item->start >= item->end)
        return wf_misuse(context, caller, "buffer %zu does not start before it ends", index);
    if (item->size < 0)
        return wf_misuse(context, caller, "buffer %zu has a negative size", index);
    return item->alignment >= 1 ||
           wf_misuse(context, caller, "buffer %zu has an alignment below 1", index);
}

weft_status weft_pack(weft_context *context, size_t count, const int64_t *starts,
                      const int64_t *ends, const int64_t *sizes, const int64_t *alignments,
                      int64_t capacity, int64_t effort, int64_t *addresses, weft_packing *outcome)
{
    static const weft_packing outcomes[] = {[WF_PACK_FITS] = WEFT_PACKING_FITS,
                                            [WF_PACK_IMPOSSIBLE] = WEFT_PACKING_IMPOSSIBLE,
                                            [WF_PACK_GAVE_UP] = WEFT_PACKING_GAVE_UP};
    if (!context || !wf_check_array(context, __func__, starts, count, "the list of starts"))
        return WEFT_ERROR_USAGE;
    if (!outcome || (count && (!ends || !sizes || !addresses)))
        return wf_refuse(context, __func__, "an argument is NULL");
    if (capacity < 0 || effort < -1)
        return wf_refuse(context, __func__, "the capacity is negative, or the effort below -1");
    WF_GUARD(guard, context, WEFT_ERROR_MEMORY);
    wf_arena *scratch = wf_scratch_open(&context->heap);
    wf_pack_item *items = WF_NEW_ARRAY(scratch, wf_pack_item, count);
    bool valid = true;
    for (size_t i = 0; valid && i < count; i++) {
        items[i] = (wf_pack_item){.start = starts[i],
                                  .end = ends[i],
                                  .size = sizes[i],
                                  .alignment = alignments ? alignments[i] : 1};
        valid = check_pack_item(context, __func__, i, &items[i]);
    }
    if (valid) {
        size_t stuck;
        *outcome = outcomes[wf_pack(&context->heap, items, count, capacity,
                                    effort < 0 ? WF_PACK_DEFAULT_EFFORT : effort, &stuck)];
        for (size_t i = 0; i < count; i++)
            addresses[i] = items[i].address;
    }
    wf_arena_close(scratch);
    wf_guard_leave(&guard);
    return valid ? WEFT_OK : WEFT_ERROR_USAGE;
}
