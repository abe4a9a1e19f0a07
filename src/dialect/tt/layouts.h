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

/* <[#ttnn.core_range<(X,Y), (X,Y)>, ...]>: how many cores it names, and the least grid that holds
 * them. */
typedef struct wf_core_set {
    int64_t cores, height, width;
} wf_core_set;

bool wf_core_set_read(wf_field ranges, wf_core_set *set);
/* The core_ranges of a WF_LAYOUT as <[RANGES]>; empty if it has none. */
wf_field wf_layout_cores(wf_arena *scratch, const wf_term *layout);

#endif
