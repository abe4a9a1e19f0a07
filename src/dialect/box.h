/* A part of a tensor, or of a nest of loops: one interval in each dim. */
#ifndef WEFT_DIALECT_BOX_H
#define WEFT_DIALECT_BOX_H

#include "support/checked.h"
#include "support/ints.h"

enum {
    WF_MOST_DIMS = 10 /* of a tensor that can be cut, and loops of an op */
};

#define WF_NO_DIM SIZE_MAX

/* The indices [begin, end). */
typedef struct wf_interval {
    int64_t begin, end;
} wf_interval;

static inline int64_t wf_length(wf_interval part)
{
    return part.end - part.begin;
}

static inline bool wf_same_interval(wf_interval a, wf_interval b)
{
    return a.begin == b.begin && a.end == b.end;
}

/* Where a function takes a pointer to one, NULL stands for the whole tensor. */
typedef struct wf_box {
    size_t rank;
    wf_interval dims[WF_MOST_DIMS];
} wf_box;

/* For a rank of at most WF_MOST_DIMS. */
static inline wf_box wf_whole_box(wf_ints shape)
{
    wf_box box = {.rank = shape.count};
    for (size_t dim = 0; dim < shape.count; dim++)
        box.dims[dim].end = shape.items[dim];
    return box;
}

static inline wf_ints wf_box_shape(const wf_box *box, int64_t sizes[WF_MOST_DIMS])
{
    for (size_t dim = 0; dim < box->rank; dim++)
        sizes[dim] = wf_length(box->dims[dim]);
    return (wf_ints){sizes, box->rank};
}

static inline bool wf_same_box(const wf_box *a, const wf_box *b)
{
    for (size_t dim = 0; a && b && dim < a->rank; dim++)
        if (!wf_same_interval(a->dims[dim], b->dims[dim]))
            return false;
    return !a == !b;
}

/* Both take two parts of one tensor. */
static inline bool wf_box_holds(const wf_box *outer, const wf_box *inner)
{
    for (size_t dim = 0; outer && inner && dim < outer->rank; dim++)
        if (inner->dims[dim].begin < outer->dims[dim].begin ||
            inner->dims[dim].end > outer->dims[dim].end)
            return false;
    return !outer || inner;
}

static inline bool wf_boxes_meet(const wf_box *a, const wf_box *b)
{
    for (size_t dim = 0; a && b && dim < a->rank; dim++)
        if (a->dims[dim].end <= b->dims[dim].begin || b->dims[dim].end <= a->dims[dim].begin)
            return false;
    return true;
}

#endif
