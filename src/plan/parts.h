/* The sizes of boxes of tensors. A NULL box is all of its tensor. */
#ifndef WEFT_PLAN_PARTS_H
#define WEFT_PLAN_PARTS_H

#include "graph/graph.h"
#include "ir/type.h"

/* More than any L1. Sizes stick at this, so that their sums cannot overflow. */
#define WF_TOO_MANY_BYTES ((INT64_C(1) << 40) + 1)

/* Rounded, and small enough to add up. */
static inline int64_t wf_whole_figure(double figure)
{
    return figure < 0 ? 0 : figure < 0x1p56 ? (int64_t)(figure + 0.5) : INT64_C(1) << 56;
}

static inline wf_ints wf_part_shape(const wf_tensor *tensor, const wf_box *part,
                                    int64_t storage[WF_MOST_DIMS])
{
    return part ? wf_box_shape(part, storage) : wf_shape(tensor->type);
}

static inline wf_interval wf_part_along(const wf_tensor *tensor, const wf_box *part, size_t dim)
{
    return part ? part->dims[dim] : (wf_interval){0, wf_shape(tensor->type).items[dim]};
}

/* The part with another interval in one dim. Returns the storage, or NULL if that is all. */
const wf_box *wf_slice_of(const wf_tensor *tensor, const wf_box *part, size_t dim,
                          wf_interval indices, wf_box *storage);
const wf_box *wf_kept_box(wf_arena *arena, const wf_box *part);
int64_t wf_part_elements(const wf_tensor *tensor, const wf_box *part);

/* Of a buffer in L1 that holds the part, on each core. */
int64_t wf_buffer_bytes(const wf_device *device, const wf_tensor *tensor, const wf_box *part);
/* The same for so many indices along one dim. */
int64_t wf_rows_bytes(const wf_device *device, const wf_tensor *tensor, size_t dim, int64_t rows);
/* For wf_add_traffic. */
wf_storage wf_traffic_storage(const wf_tensor *tensor, const wf_box *part);

/* What a copy of the part moves. */
int64_t wf_part_bytes(const wf_tensor *tensor, const wf_box *part);
/* Of a copy between buffers that hold these parts. */
int64_t wf_part_cycles(const wf_device *device, const wf_tensor *tensor, const wf_box *part,
                       const wf_box *from, const wf_box *to);

#endif
