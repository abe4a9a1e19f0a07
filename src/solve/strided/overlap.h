/* Strided sets of elements, and how they meet. Plain arithmetic, with no IR. */
#ifndef WEFT_SOLVE_STRIDED_OVERLAP_H
#define WEFT_SOLVE_STRIDED_OVERLAP_H

#include "support/checked.h"
#include "support/ints.h"
#include "support/memory.h"

/* The elements offset + index[0] * strides[0] + ..., counted from the start of their storage.
 * Strides may be negative or zero. Any figure may be WF_UNKNOWN; if not even the rank is known,
 * there is one dim of unknown size and stride. */
typedef struct wf_elements {
    int64_t offset;
    size_t rank;
    const int64_t *sizes, *strides;
} wf_elements;

/* Searches count their steps, and answer WF_MAYBE when they run out or meet an unknown figure. */
typedef enum wf_answer {
    WF_NO,
    WF_MAYBE,
    WF_YES
} wf_answer;

/* Both ends are included. */
typedef struct wf_range {
    int64_t first, last;
} wf_range;

#define WF_ALL_POSITIONS ((wf_range){INT64_MIN, INT64_MAX})
#define WF_NO_POSITIONS ((wf_range){INT64_MAX, INT64_MIN})

static inline bool wf_ranges_meet(wf_range a, wf_range b)
{
    return wf_max(a.first, b.first) <= wf_min(a.last, b.last);
}

static inline wf_range wf_range_join(wf_range a, wf_range b)
{
    return (wf_range){wf_min(a.first, b.first), wf_max(a.last, b.last)};
}

wf_elements wf_unknown_elements(void);
/* `*count` consecutive elements. */
wf_elements wf_flat_elements(int64_t offset, const int64_t *count);

/* The size of a dim, counted from the last, which is 0. It is 1 past the rank. */
static inline int64_t wf_size_from_end(const wf_elements *elements, size_t place)
{
    return place < elements->rank ? elements->sizes[elements->rank - 1 - place] : 1;
}

/* How many indices there are: 0 if any size is, else perhaps WF_UNKNOWN. */
int64_t wf_index_count(const wf_elements *elements);
/* Whether every figure that matters is known, and every position is within 2^60 of 0. */
bool wf_is_static(const wf_elements *elements);
/* The lowest and highest position: all there are if it is not static, and none if it is empty. */
wf_range wf_range_of(const wf_elements *elements);
/* Whether it is row-major with no gaps, at whatever offset. */
wf_answer wf_is_dense(const wf_elements *elements);
/* Whether both are static, and each index gives the same position in both. */
bool wf_same_elements(const wf_elements *a, const wf_elements *b);

wf_answer wf_overlap(const wf_elements *a, const wf_elements *b);
/* Whether two indices give one position. */
wf_answer wf_overlaps_itself(const wf_elements *elements);

/* Whether each element of `whole` is in one of the parts. */
wf_answer wf_covered(wf_heap *heap, const wf_elements *whole, const wf_elements *parts,
                     size_t count);

static inline wf_answer wf_inside(wf_heap *heap, const wf_elements *inner, const wf_elements *outer)
{
    return wf_covered(heap, inner, outer, 1);
}

#endif
