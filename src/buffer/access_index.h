/* The accesses of a module in source order, indexed to answer "what next accesses these elements?"
 * in about logarithmic time. An access's time is its place in that order. */
#ifndef WEFT_BUFFER_ACCESS_INDEX_H
#define WEFT_BUFFER_ACCESS_INDEX_H

#include "buffer/effects.h"

typedef struct wf_timed_access {
    wf_access access; /* its root is NULL for an op that may access whatever escapes */
    weft_op *op;
    uint32_t time;
    bool removed;
} wf_timed_access;

/* The times [begin, end). */
typedef struct wf_time_span {
    uint32_t begin, end;
} wf_time_span;

typedef struct wf_access_index wf_access_index;

/* Knows only the ops that exist now. It holds only the
 * accesses to the alias groups that are `wanted`, by group. */
wf_access_index *wf_access_index_of(wf_arena *arena, const wf_buffers *buffers, const bool *wanted);

/* Both include what is nested within. The span of a copy between wanted groups starts with the read
 * and then the write of each of its parts. */
wf_time_span wf_times_of_op(const wf_access_index *index, const weft_op *op);
wf_time_span wf_times_of_block(const wf_access_index *index, const weft_block *block);
wf_timed_access *wf_access_at(const wf_access_index *index, uint32_t time);
/* Hides it from later searches. */
void wf_remove_access(wf_access_index *index, wf_timed_access *entry);

/* Searches take their steps from an allowance of their own, and then from one that the index has
 * for all, so that any number of them takes linear time. Start one with its first four fields. */
typedef struct wf_search {
    wf_access_index *index;
    const wf_view *view;
    wf_time_span span; /* what is left to search */
    bool writes_only;  /* deallocs count as writes */
    int64_t steps;
    bool gave_up;
} wf_search;

/* The first or last access in the span that may share an element with the view; the span shrinks
 * past it. NULL when there is none, or the search gave up. */
wf_timed_access *wf_first_access(wf_search *search);
wf_timed_access *wf_last_access(wf_search *search);
/* Counts work that the caller does for the search. False once it has given up. */
bool wf_search_spend(wf_search *search, int64_t steps);

#endif
