/* Lists of small numbers, such as the neighbours of a node in a graph. */
#ifndef WEFT_SUPPORT_INDICES_H
#define WEFT_SUPPORT_INDICES_H

#include "support/memory.h"

typedef WF_VEC(uint32_t) wf_index_vec;

typedef struct wf_indices {
    const uint32_t *items;
    size_t count;
} wf_indices;

/* Sorts, and drops repeats. */
void wf_sort_indices(wf_index_vec *list);
/* A copy of just the right size, so that the list can be used again. */
wf_indices wf_keep_indices(wf_arena *arena, wf_index_vec list);

#endif
