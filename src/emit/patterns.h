/* Pieces of C that differ only in some numbers share a pattern, with a variable for each number
 * that varies. Kernels share their code in this way, and repeated calls become the rows of a table.
 * A number that may vary is a hole, shown here in brackets:
 *
 *     for (i = 0; i < [3]; i++) out[[64] * i]
 *     for (i = 0; i < [5]; i++) out[[64] * i]   =>   for (i = 0; i < n0; i++) out[64 * i] */
#ifndef WEFT_EMIT_PATTERNS_H
#define WEFT_EMIT_PATTERNS_H

#include "support/ints.h"
#include "support/map.h"

/* The number as text, marked as a hole. */
const char *wf_hole(wf_arena *arena, int64_t value);

typedef struct wf_pattern {
    const char *text;         /* with a mark for each hole */
    WF_VEC(wf_ints) members;  /* the numbers of each text that has this pattern */
    size_t *variable_of;      /* by hole, once it is settled; SIZE_MAX where all members agree */
    WF_VEC(size_t) variables; /* the first hole of each */
    void *user;
} wf_pattern;

/* Adds a text as the last member of its pattern. */
wf_pattern *wf_add_to_pattern(wf_map *patterns, const char *text);
/* Finds the pattern's variables, once it has all its members. Two holes that are equal in each
 * member share one. */
void wf_settle_pattern(wf_arena *arena, wf_pattern *pattern);
/* Puts the pattern with `names` for its variables or, with NULL, the numbers of its first
 * member. */
void wf_put_pattern(wf_text *out, const wf_pattern *pattern, const char *const *names);
/* Puts a text that is in no pattern, without the marks of its holes. */
void wf_put_filled(wf_text *out, const char *text);

#endif
