/* An array of numbers, with "add to a range" and "largest in a range" in logarithmic time: how
 * much memory is taken at each point of a program. Ranges are [begin, end). The caller keeps
 * sums within 64 bits. */
#ifndef WEFT_SUPPORT_RANGE_MAX_H
#define WEFT_SUPPORT_RANGE_MAX_H

#include "support/memory.h"

typedef struct wf_range_max {
    size_t leaves;
    int64_t *largest; /* under each node, counting what was added at it and below */
    int64_t *added;   /* to all under each node */
} wf_range_max;

/* It starts as zeros. */
wf_range_max wf_range_max_create(wf_arena *arena, size_t count);
/* Starts afresh from these values, which are as many as it was created for. */
void wf_range_max_fill(wf_range_max *tree, const int64_t *values, size_t count);
void wf_range_max_add(wf_range_max *tree, size_t begin, size_t end, int64_t amount);
/* INT64_MIN for an empty range. */
int64_t wf_range_max_get(const wf_range_max *tree, size_t begin, size_t end);
/* The least start, no lower than `begin`, such that nothing in [start, end) is above `limit`. */
size_t wf_range_max_reach(const wf_range_max *tree, size_t begin, size_t end, int64_t limit);

#endif
