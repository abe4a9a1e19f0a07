/* Shard arithmetic, on plain numbers: which part of a tensor each core of a grid holds.
 *
 *   2x3x20x40 --pad--> 2x3x32x64 --collapse--> 192x64 --tile--> 6x2 --over a 2x2 grid--> 3x1 */
#ifndef WEFT_TARGET_LAYOUT_SHARD_H
#define WEFT_TARGET_LAYOUT_SHARD_H

#include "ir/term.h"

/* What a shard counts: tiles, or scalars, for which the height and width are 0. */
typedef struct wf_cell {
    int64_t height, width;
    int64_t bytes; /* of one tile or scalar; may be WF_UNKNOWN */
} wf_cell;

static inline bool wf_is_tile(wf_cell cell)
{
    return cell.width > 0;
}

/* `data_type` is as a tile spells it: bf16, u8, bfp_bf8. WF_UNKNOWN for any other word. */
int64_t wf_tile_bytes(int64_t height, int64_t width, wf_str data_type);
bool wf_is_block_float(wf_str data_type);

/* For each result of a layout's map, a bit for each dim that collapses into it. */
typedef struct wf_collapse {
    uint64_t items[WF_MAX_RANK];
    size_t count;
} wf_collapse;

/* All dims but the last, and the last. */
wf_collapse wf_default_collapse(size_t rank);

typedef enum wf_shard_axis {
    WF_SHARD_BLOCKS, /* each extent over its dim of the grid */
    WF_SHARD_ROWS,   /* the rows over all cores: height sharding */
    WF_SHARD_COLUMNS /* the columns over all cores: width sharding */
} wf_shard_axis;

typedef struct wf_sharding {
    wf_ints grid;
    wf_cell cell;                /* its bytes only serve to refuse a size past 2^63 */
    const wf_collapse *collapse; /* NULL for the default */
    bool l1_interleaved;
    wf_shard_axis axis; /* unless it is interleaved in L1 */
    bool unpadded; /* collapse first and round up to tiles afterwards, as tt-mlir did in 2024 */
} wf_sharding;

typedef struct wf_shard {
    int64_t items[WF_MAX_RANK]; /* in cells */
    size_t count;
    int64_t strides[WF_MAX_RANK]; /* of each of the tensor's dims, within its result */
    int64_t rows, columns;        /* of the whole tensor, collapsed, in cells */
    int64_t used_cores;           /* those that hold any of the tensor */
} wf_shard;

/* Returns NULL, or why there is no such shard, as a static string. `shape` counts scalars. */
const char *wf_shard_of(wf_ints shape, const wf_sharding *sharding, wf_shard *shard);

#endif
