/* How much memory a buffer takes. Every figure is WF_UNKNOWN where a size is dynamic or too large,
 * the element type has no known size, or weft does not understand the layout. */
#ifndef WEFT_TARGET_FOOTPRINT_H
#define WEFT_TARGET_FOOTPRINT_H

#include "dialect/buffer_ops.h"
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
    int64_t rows,
        columns;         /* in cells, collapsed as its layout says, or else all dims but the last */
    int64_t shard_cells; /* if sharded: all that one core holds */
    int64_t shard_columns; /* the cells in each of the shard's rows, if those are pages; else 0 */
} wf_storage;

/* `shape` counts scalars. For a sharded buffer, call wf_set_shard afterwards. */
wf_storage wf_storage_for(wf_storage_kind kind, wf_ints shape, wf_cell cell);
/* How a box of this shape is stored on its own, or moves: in whole tiles, if the whole has any. */
wf_storage wf_storage_of_part(wf_storage whole, wf_ints shape);
/* `shard` counts cells. */
void wf_set_shard(wf_storage *storage, wf_ints shard);
/* Of a memref or tensor type. `layout` is the weft.layout of its alloc or argument, or NULL; a
 * tensor's own is used without being passed. With no layout, it is what the buffer would be in L1:
 * flat on a device without tiles, and else interleaved, in tiles if its elements have any. */
wf_storage wf_storage_of(const wf_term *type, const wf_term *layout, const wf_device *device);

/* The bytes it reserves on each core, rounded up to l1_align. */
int64_t wf_reserved_bytes(wf_storage storage, const wf_device *device);
/* All of its cells, tile padding included. */
int64_t wf_stored_bytes(wf_storage storage);

/* A memref's memory space, where the device may say which integer stands for L1. */
wf_space wf_space_on(const wf_term *memref, const wf_device *device);
/* The bytes that a buffer reserves on each core if it is in L1, whatever space it names. */
int64_t wf_l1_bytes(const wf_term *type, const wf_term *layout, const wf_device *device);
/* The same for an alloc's result or an argument, by its weft.layout, or its weft.bytes if that is
 * more. */
int64_t wf_buffer_l1_bytes(const weft_value *buffer, const wf_device *device);
/* Its total bytes as stored in DRAM, in the same form as in L1. */
int64_t wf_dram_bytes(const wf_term *type, const wf_term *layout, const wf_device *device);
/* The tile that a memref's scalars are stored in. It is none (see wf_is_tile) outside L1. */
wf_cell wf_l1_tile(const wf_term *memref, const wf_term *layout, const wf_device *device);

/* Whether two shapes with equally many elements are padded alike in these tiles. */
bool wf_keeps_tile_padding(wf_ints from, wf_ints to, wf_cell tile);
/* Whether two tensor types store each element, counted in row-major order, in the same place, so
 * that a reshape between them is a view. Which memory each names is not compared. */
bool wf_same_storage(const wf_term *from, const wf_term *to, const wf_device *device);

#endif
