/* Where layouts stand in the IR, and readers of those that the parser keeps as text. Each reader is
 * false for NULL and for anything that it cannot read. */
#ifndef WEFT_DIALECT_TT_LAYOUTS_H
#define WEFT_DIALECT_TT_LAYOUTS_H

#include "dialect/tt/attr_fields.h"
#include "ir/op.h"

/* Whether it is a #ttnn.ttnn_layout, even one that cannot be read. */
bool wf_is_layout(const wf_term *attr);
/* Whether it is a #ttnn.buffer_type. */
bool wf_is_ttnn_buffer_type(const wf_term *attr);

/* A memref's layout is the weft.layout of its op, or of its dictionary in a function's signature.
 * The getters give NULL where there is none. */
bool wf_is_layout_entry(const wf_term *term);
const wf_term *wf_layout_of_op(const weft_op *op);
void wf_set_layout_of_op(weft_op *op, const wf_term *layout);
const wf_term *wf_layout_in(const wf_term *dictionary);
const wf_term *wf_with_layout(const wf_term *dictionary, const wf_term *layout);

/* #ttnn.ttnn_nd_layout<<GRID>, memref<SHARD>, ...>, the encoding of a tensor. */
typedef struct wf_nd_layout {
    int64_t cores;
    const wf_term *shard;
} wf_nd_layout;

bool wf_nd_layout_read(const wf_term *attr, wf_nd_layout *layout);

typedef enum wf_core_layout_kind {
    WF_CORE_SHARD,           /* #ttcore.shard<STRIDES, BUFFERS> */
    WF_CORE_CIRCULAR_BUFFER, /* #ttcore.cb_layout<STRIDES, BUFFERS> */
    WF_CORE_INTERLEAVED      /* #ttcore.interleaved<STRIDES> */
} wf_core_layout_kind;

/* The layout of a memref. */
typedef struct wf_core_layout {
    wf_core_layout_kind kind;
    int64_t stride;  /* in bytes, of the outermost dim on a core */
    int64_t buffers; /* how many times each core holds its part */
} wf_core_layout;

bool wf_core_layout_read(const wf_term *attr, wf_core_layout *layout);

/* Whether a field of a WF_LAYOUT is its core_ranges. */
bool wf_is_core_ranges(const wf_term *field);
/* The core_ranges of a WF_LAYOUT as <[RANGES]>; empty if it has none. */
wf_field wf_layout_cores(wf_arena *scratch, const wf_term *layout);
/* The field that names such <[RANGES]>. */
const wf_term *wf_core_ranges(wf_arena *scratch, weft_module *module, wf_field ranges);

/* How tt-mlir's versions say which cores a layout's grid stands for. */
typedef enum wf_grid_spelling {
    WF_GRID_WITH_RANGES,  /* <32x1>, and core_ranges if it is sharded */
    WF_GRID_WITH_MAP,     /* <32x1, (d0, d1) -> (0, d0 floordiv 8, d0 mod 8)> */
    WF_GRID_WITH_TWO_MAPS /* <32x1, virt_to_physical_map = ..., physical_to_virt_map = ...> */
} wf_grid_spelling;

/* Of the text of a grid. */
wf_grid_spelling wf_grid_spelling_of(wf_str grid);
/* A WF_GRID. In a map, its dim `wrapped` runs along rows of `width` cores; if that is neither 0 nor
 * 1, the grid lies on the cores as it is. */
const wf_term *wf_spelled_grid(weft_module *module, wf_ints extents, wf_grid_spelling spelling,
                               int wrapped, int64_t width);

#endif
