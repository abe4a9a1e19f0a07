/* The tables that the exact search reads and never changes.
 *
 * Addresses and sizes count grains here, so padding that no block could use counts as load. Fixed
 * blocks appear only as addresses to keep off. */
#ifndef WEFT_SOLVE_PACK_MODEL_H
#define WEFT_SOLVE_PACK_MODEL_H

#include "solve/pack/problem.h"

/* The index of a movable block. */
typedef uint32_t wf_pack_id;
typedef WF_VEC(wf_pack_id) wf_pack_ids;

typedef struct wf_pack_shape {
    size_t start, end; /* sections */
    int64_t size, alignment;
    int64_t highest;         /* the last address at which it ends within the capacity, or less */
    wf_pack_spans forbidden; /* the addresses at which it would hit a fixed block */
    wf_pack_ids neighbours;  /* the blocks live with it */
} wf_pack_shape;

typedef struct wf_pack_section {
    wf_pack_ids live;
    wf_pack_spans taken; /* by fixed blocks */
    int64_t load;        /* of the live blocks */
} wf_pack_section;

typedef struct wf_pack_model {
    wf_pack_shape *shapes;
    wf_pack_section *sections;
    size_t shape_count, section_count;
    int64_t capacity;
} wf_pack_model;

/* False if the tables would cost more than *effort, from which their cost is taken, or more memory
 * than a search could make use of. The movable blocks alone must not overload any section. */
bool wf_pack_build_model(wf_arena *arena, const wf_pack_problem *problem, wf_pack_model *model,
                         int64_t *effort);

#endif
