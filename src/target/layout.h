/* #ttnn.ttnn_layout: reading one, correcting one for a tensor, and making one. */
#ifndef WEFT_TARGET_LAYOUT_H
#define WEFT_TARGET_LAYOUT_H

#include "dialect/buffer_ops.h"
#include "dialect/tt/core_set.h"
#include "dialect/tt/layouts.h"
#include "target/device.h"
#include "target/layout_shard.h"

#define WF_LAYOUT_FORM "#ttnn.ttnn_layout<MAP, <GRID>, memref<SHARD>, ...>"

typedef struct wf_layout {
    const wf_term *term, *map, *shard; /* the layout and two of its parts, behind any aliases */
    const wf_term *element;            /* of the shard: a scalar or a tile */
    wf_ints grid;
    wf_cell cell;
    wf_space space;
    wf_shard_axis axis;
    wf_str memory;    /* such as "interleaved"; may be empty */
    bool sharded;     /* by block, height or width */
    bool interleaved; /* host layouts are neither */
} wf_layout;

/* False for NULL, and for anything but a well-formed layout. */
bool wf_layout_read(const wf_term *attr, wf_layout *layout);

/* Where a tensor's layout or ND layout puts it. WF_SPACE_OTHER if it has neither. */
wf_space wf_tensor_space(const wf_term *type);

/* How a tile spells this scalar type, or NULL if weft makes no tiles of it. */
const char *wf_tile_data_type(const wf_term *scalar);
/* Of a scalar or tile type. */
wf_cell wf_cell_of(const wf_term *element);
/* The scalar type that stands for a tile's data in a memref: bf16 for bfp_bf8, ui8 for u8. Any
 * other type is returned as it is. NULL for a tile of unknown data. */
const wf_term *wf_scalar_of(const wf_term *element);

/* Whether the cells of a layout, if they are scalars or known tiles, can store such elements. */
bool wf_layout_holds(const wf_layout *layout, const wf_term *element);
/* The shape of a ranked type in scalars, which a memref of tiles counts in tiles. */
wf_ints wf_scalar_shape(const wf_term *type, int64_t storage[WF_MAX_RANK]);

/* Which dims of a tensor of this rank collapse together. False, with the default collapse, where
 * the map does not fit the tensor or the grid. */
bool wf_layout_collapse(const wf_layout *layout, size_t rank, wf_collapse *collapse);
/* Whether all dims of a ranked tensor but the last collapse into rows, as without a layout. */
bool wf_has_usual_collapse(const wf_term *tensor);
/* The shard that a shape calls for. Returns NULL, or a static string that says why it has none. */
const char *wf_layout_shard(const wf_layout *layout, wf_ints shape, bool tile_padding,
                            wf_shard *shard);

/* What a layout should be, for one shape and element type. */
typedef struct wf_layout_fit {
    wf_layout found;
    size_t rank;
    const wf_term *map; /* the right one */
    wf_shard shard;
    bool map_fits;    /* it has the right ranks and uses each dim once */
    bool map_right;   /* strides too */
    bool shard_right; /* in shape */
} wf_layout_fit;

/* `type` is a ranked tensor or memref. Returns NULL, or a message in `arena` that says why no
 * shard can make the layout right. */
const char *wf_layout_fit_to(wf_arena *arena, const wf_term *layout, const wf_term *type,
                             bool tile_padding, wf_layout_fit *fit);
/* The layout with its map and shard put right. What was right keeps its spelling. */
const wf_term *wf_layout_corrected(const wf_layout_fit *fit);

/* #ttnn.buffer_type<l1>, <dram> or <system_memory>. */
const wf_term *wf_layout_buffer_type(weft_module *module, wf_space space);
/* A new interleaved layout for a tensor type, spelled as tt-mlir does: over the device's grid if
 * `buffer_type`, which may be an alias, says L1, and else on 1x1. It is tiled if the elements are
 * tiles, or if `tiled` is set and both the device and the element type have tiles. NULL if the
 * shape is dynamic or too large, or the element's size unknown. */
const wf_term *wf_interleaved_layout(const wf_term *type, const wf_device *device,
                                     const wf_term *buffer_type, bool tiled);

/* The cores of a sharded layout: its core_ranges, or those of its grid's map if that is one which
 * tt-mlir writes. Else empty. */
wf_core_set wf_layout_core_set(wf_arena *arena, const wf_layout *layout);

typedef struct wf_layout_place {
    const wf_term *buffer_type;
    const char *memory; /* such as "interleaved" */
    wf_ints grid;
    wf_core_set cores;  /* if it is sharded */
    int64_t chip_width; /* in cores */
    wf_grid_spelling spelling;
} wf_layout_place;

/* The layout of a tensor type on the device, moved to another place and given the shard for that.
 * All its other fields are kept. NULL if no shard fits. */
const wf_term *wf_layout_moved(wf_arena *scratch, const wf_term *type,
                               const wf_layout_place *place);

#endif
