/* Readers of tt-mlir's layouts other than #ttnn.ttnn_layout, and of sets of cores. Each is false
 * for NULL and for anything that it cannot read. */
#ifndef WEFT_DIALECT_TT_LAYOUTS_H
#define WEFT_DIALECT_TT_LAYOUTS_H

#include "dialect/attr_fields.h"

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
