/* What tt-metal calls a tensor's spec: its shape, its cells and where it lies, as plain numbers.
 * One is read from a type, or supposed by a search and written as a type once it is chosen. */
#ifndef WEFT_TARGET_TENSOR_SPEC_H
#define WEFT_TARGET_TENSOR_SPEC_H

#include "target/layout.h"

typedef enum wf_memory_layout {
    WF_INTERLEAVED, /* and whatever else is not sharded */
    WF_HEIGHT_SHARDED,
    WF_WIDTH_SHARDED,
    WF_BLOCK_SHARDED
} wf_memory_layout;

/* As tt-mlir spells it: "height_sharded". */
const char *wf_memory_layout_name(wf_memory_layout layout);

typedef struct wf_tensor_spec {
    wf_ints shape;
    const wf_term *element; /* of its shard: a scalar or a tile */
    wf_cell cell;
    int64_t rows, columns; /* in cells, collapsed */
    wf_space space;        /* WF_SPACE_OTHER, with all else zero, for what has no layout */
    wf_memory_layout layout;
    /* If it is sharded: */
    int64_t grid_rows, grid_columns;
    int64_t shard_rows, shard_columns; /* in cells */
    wf_core_set cores;                 /* the usual ones, if its layout does not say */
} wf_tensor_spec;

wf_tensor_spec wf_tensor_spec_of(wf_arena *arena, const wf_term *type, const wf_device *device);
/* The same tensor, interleaved in a memory. */
wf_tensor_spec wf_interleaved_spec(const wf_tensor_spec *tensor, wf_space space);
/* The same tensor in L1, on a grid of the usual cores. */
wf_tensor_spec wf_sharded_spec(wf_arena *arena, const wf_tensor_spec *tensor,
                               wf_memory_layout layout, int64_t grid_rows, int64_t grid_columns,
                               const wf_device *device);

/* Whether both are in one memory, and sharded in one way over the same cores. */
bool wf_same_grid(const wf_tensor_spec *a, const wf_tensor_spec *b);
/* That, and into shards of one shape. */
bool wf_lie_alike(const wf_tensor_spec *a, const wf_tensor_spec *b);
/* What it reserves on each core: 0 outside L1, and perhaps WF_UNKNOWN. */
int64_t wf_spec_l1_bytes(const wf_tensor_spec *tensor, const wf_device *device);
/* "interleaved in DRAM", or "width-sharded on 1x28 cores". */
const char *wf_describe_spec(wf_arena *arena, const wf_tensor_spec *tensor);

/* A tensor type whose layout has two dims, laid out as the spec says. The layout keeps its map and
 * its mesh. `buffer_type`, which may be an alias, names the spec's space. */
const wf_term *wf_type_with_spec(wf_arena *scratch, const wf_term *type, const wf_tensor_spec *spec,
                                 const wf_term *buffer_type, wf_grid_spelling spelling,
                                 const wf_device *device);

#endif
