/* A cascade is some consecutive kernels, its members, that share one nest of tile loops. The loops
 * are the dims of the last one's result, and perhaps the sum of one member. Each earlier member
 * makes just what its readers need of a tile. In an inverted bottleneck:
 *
 *     for rows, for columns              a tile of the block's result
 *         for channels                   the projection's sum
 *             expand; depthwise; project
 *         add
 *
 * This file has what does not depend on the sizes of the tiles. */
#ifndef WEFT_PLAN_TILE_CASCADE_H
#define WEFT_PLAN_TILE_CASCADE_H

#include "plan/planner.h"

enum {
    WF_LONGEST_CASCADE = 12
};

/* A bit for each loop, or for each member. */
typedef unsigned wf_loop_set, wf_member_set;

/* A tensor that the members read or write, a tile at a time. */
typedef struct wf_tile_operand {
    const wf_tensor *tensor;
    size_t dims[WF_MOST_DIMS]; /* by loop: the dim that moves with it, or WF_NO_DIM */
    wf_loop_set moves;
    size_t writer; /* a member, or WF_NONE */
    wf_member_set readers;
    bool is_needed_after;
    bool is_partial_sum;
    bool is_immediate; /* a body that needs all of it holds it as a literal */
} wf_tile_operand;

typedef struct wf_cascade_member {
    const wf_kernel *kernel;
    const wf_cut *cuts[WF_MOST_DIMS]; /* by loop; NULL if the member does not move with it */
    wf_loop_set moves;
    size_t *inputs; /* by input of the kernel: an operand, or WF_NONE for a scalar */
    size_t first_output;
    size_t first_part; /* see wf_tile_parts */
} wf_cascade_member;

typedef struct wf_tile_loop {
    int64_t extent, granule;
} wf_tile_loop;

typedef struct wf_tile_cascade {
    const wf_planner *planner;
    wf_cascade_member members[WF_LONGEST_CASCADE];
    size_t member_count;
    WF_VEC(wf_tile_operand) operands;
    wf_tile_loop loops[WF_MOST_DIMS];
    size_t loop_count;
    size_t sum_member;    /* the member whose sum is the last loop, or WF_NONE */
    size_t first_partial; /* among the operands */
    size_t part_count;
} wf_tile_cascade;

/* Of the kernels `first` to `last`. NULL if they make none. `sum_member` counts from `first`. */
wf_tile_cascade *wf_tile_cascade_of(wf_arena *arena, const wf_planner *planner, size_t first,
                                    size_t last, size_t sum_member);

static inline bool wf_is_sum_loop(const wf_tile_cascade *cascade, size_t loop)
{
    return cascade->sum_member != WF_NONE && loop + 1 == cascade->loop_count;
}

/* Along one loop, what some of its trips need: of each operand, and then for each member its trips
 * and those of wf_parts_along. What does not move with the loop has an empty interval. */
typedef wf_interval *wf_tile_parts;
void wf_find_tile_parts(const wf_tile_cascade *cascade, size_t loop, wf_interval trips,
                        wf_tile_parts parts);

static inline wf_cut_trips wf_member_trips(const wf_cascade_member *member, size_t loop,
                                           wf_tile_parts parts)
{
    return (wf_cut_trips){member->cuts[loop], parts[member->first_part],
                          parts + member->first_part + 1};
}

#endif
