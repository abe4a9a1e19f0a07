/* The shape of a strided copy, and its simplest form. Plain arithmetic, with no IR. */
#ifndef WEFT_SOLVE_STRIDED_TRANSFER_SHAPE_H
#define WEFT_SOLVE_STRIDED_TRANSFER_SHAPE_H

#include "solve/strided/overlap.h"

typedef struct wf_transfer_dim {
    int64_t size, src_stride, dst_stride;
} wf_transfer_dim;

/* Figures count elements. Sizes and strides are known; an offset may be WF_UNKNOWN. */
typedef struct wf_transfer_shape {
    int64_t src_offset, dst_offset;
    size_t rank;
    wf_transfer_dim dims[WF_MAX_RANK]; /* outermost first */
} wf_transfer_shape;

typedef enum wf_transfer_kind {
    WF_TRANSFER_CONTIGUOUS,
    WF_TRANSFER_BURST, /* both innermost strides are 1 */
    WF_TRANSFER_STRIDED
} wf_transfer_kind;

/* Rewrites it to the least rank, which is at least 1, that pairs the same elements. An empty copy
 * becomes one dim of size 0. The order in which elements move changes, which matters only if the
 * sides overlap or the destination overlaps itself. False, with the shape spoilt, if a size is
 * negative or a figure does not fit in 64 bits. */
bool wf_simplify_transfer(wf_transfer_shape *shape);

/* The shape of a copy between two sets of one rank, either of which may supply a size. */
void wf_transfer_between(const wf_elements *from, const wf_elements *to, wf_transfer_shape *shape);

/* The next three expect a simplified shape. */
wf_transfer_kind wf_transfer_kind_of(const wf_transfer_shape *shape);
/* How many stretches there are that are consecutive on both sides. */
int64_t wf_transfer_runs(const wf_transfer_shape *shape);
/* Where a part of the destination comes from, index by index; `strides` receives the strides of
 * the result. False if no strided set says so. The shape's offsets must be known, and its
 * destination must not overlap itself. */
bool wf_transfer_origin(const wf_transfer_shape *shape, const wf_elements *part, int64_t *strides,
                        wf_elements *origin);

/* As the `kind` of a weft.dma spells it. */
const char *wf_transfer_kind_name(wf_transfer_kind kind);

#endif
