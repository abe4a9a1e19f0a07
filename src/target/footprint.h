/* How much memory a buffer takes. Every figure is WF_UNKNOWN where a size is dynamic or too large,
 * or the element type has no known size. */
#ifndef WEFT_TARGET_FOOTPRINT_H
#define WEFT_TARGET_FOOTPRINT_H

#include "target/device.h"
#include "target/layout_shard.h"

typedef enum wf_storage_kind {
    WF_STORED_FLAT,        /* its bytes, divided among the cores */
    WF_STORED_INTERLEAVED, /* pages dealt out to the cores; a page is a tile or a padded row */
    WF_STORED_SHARDED      /* one shard on each core */
} wf_storage_kind;

/* A buffer as plain numbers. */
typedef struct wf_storage {
    wf_storage_kind kind;
    wf_cell cell;
    int64_t rows, columns; /* in cells, with all dims but the last collapsed */
    int64_t shard_cells;   /* if sharded */
} wf_storage;

/* `shape` counts scalars. For a sharded buffer, set shard_cells afterwards. */
wf_storage wf_storage_for(wf_storage_kind kind, wf_ints shape, wf_cell cell);
/* Of a memref or tensor type. `layout` is the weft.layout of its alloc or argument, or NULL; a
 * tensor's own is used without being passed. With no layout, it is what the buffer would be in L1:
 * flat on a device without tiles, and else interleaved, in tiles if its elements have any. */
wf_storage wf_storage_of(const wf_term *type, const wf_term *layout, const wf_device *device);

/* The bytes it reserves on each core, rounded up to l1_align. */
int64_t wf_reserved_bytes(wf_storage storage, const wf_device *device);
/* All of its cells, tile padding included. */
int64_t wf_stored_bytes(wf_storage storage);

/* The bytes that a buffer reserves on each core if it is in L1, whatever space it names. */
int64_t wf_l1_bytes(const wf_term *type, const wf_term *layout, const wf_device *device);
/* Its total bytes as stored in DRAM, in the same form as in L1. */
int64_t wf_dram_bytes(const wf_term *type, const wf_term *layout, const wf_device *device);
/* The tile that a memref's scalars are stored in. It is none (see wf_is_tile) outside L1. */
wf_cell wf_l1_tile(const wf_term *memref, const wf_term *layout, const wf_device *device);

#endif
