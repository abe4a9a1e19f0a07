/* Sets of a chip's cores, which tt-mlir writes as <[#ttnn.core_range<(X,Y), (X,Y)>, ...]>. */
#ifndef WEFT_DIALECT_TT_CORE_SET_H
#define WEFT_DIALECT_TT_CORE_SET_H

#include "dialect/tt/attr_fields.h"

/* A rectangle, with both of its corners. */
typedef struct wf_core_range {
    int64_t left, top, right, bottom;
} wf_core_range;

/* All zeros is the empty set. */
typedef struct wf_core_set {
    const wf_core_range *items;
    size_t count;
    int64_t cores;
    wf_core_range box; /* the least rectangle around them */
} wf_core_set;

static inline int64_t wf_range_width(wf_core_range range)
{
    return range.right - range.left + 1;
}

static inline int64_t wf_range_height(wf_core_range range)
{
    return range.bottom - range.top + 1;
}

/* Empty if the text is anything but a list of ranges. */
wf_core_set wf_core_set_read(wf_arena *arena, wf_field ranges);
/* Of its box, or 0, without keeping the ranges. */
int64_t wf_core_set_width(wf_field ranges);
/* So many cores from (0,0) on: whole rows of `width`, and then part of one. */
wf_core_set wf_first_cores(wf_arena *arena, int64_t cores, int64_t width);
/* As <[RANGES]>. */
wf_field wf_core_set_field(wf_arena *arena, weft_module *module, const wf_core_set *set);

/* Whether two of its ranges share a core. */
bool wf_ranges_overlap(const wf_core_set *set);
/* Whether two sets have the same cores, however those are divided into ranges. */
bool wf_same_cores(const wf_core_set *a, const wf_core_set *b);

#endif
