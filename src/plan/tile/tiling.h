/* A cascade with sizes for its tiles, an order for its loops, and buffers for its operands.
 *
 * Everything stands in the innermost loop that it moves with. Each load is for the next trip of its
 * loop, and is issued as soon as its buffer is free: at the start of a trip if it has two, and else
 * after its last reader. The first tiles are loaded before the loops. For a matmul:
 *
 *     load A, B
 *     for m, for n
 *         for k
 *             load the next A and B into their other buffers
 *             compute
 *         store C
 *
 * The depth of a place is the number of loops around it. */
#ifndef WEFT_PLAN_TILE_TILING_H
#define WEFT_PLAN_TILE_TILING_H

#include "plan/tile/profile.h"

/* What a search chooses. All else follows from this and the room in L1. */
typedef struct wf_tile_choice {
    int64_t sizes[WF_MOST_DIMS];
    size_t lift; /* the last parallel loop goes outside so many of the others that are cut */
    bool doubles_loads, doubles_stores; /* in the innermost loop that has copies */
} wf_tile_choice;

typedef enum wf_tile_role {
    WF_TILE_UNUSED,   /* a literal in a body, or partial sums that are not needed */
    WF_TILE_RESIDENT, /* all of its tensor is in L1 anyway */
    WF_TILE_LOADED,
    WF_TILE_STORED,
    WF_TILE_INTERMEDIATE /* from member to member, in memory that others use at other times */
} wf_tile_role;

typedef struct wf_tile_buffer {
    wf_tile_role role;
    size_t depth; /* it holds all that the loops below need */
    size_t count;
    int64_t bytes;                  /* of each */
    int64_t offset;                 /* of an intermediate: within the memory for all those */
    double copy_cycles, copy_bytes; /* on average */
} wf_tile_buffer;

typedef struct wf_tile_action {
    enum {
        WF_LOAD_NEXT,
        WF_COMPUTE,
        WF_STORE,
        WF_RUN_LOOP
    } kind;
    size_t index; /* of an operand or a member */
} wf_tile_action;

typedef struct wf_tiling {
    const wf_tile_cascade *cascade;
    const bool *is_resident;                       /* by operand */
    const wf_tile_profile *profiles[WF_MOST_DIMS]; /* by loop */

    /* From wf_size_tiles. */
    wf_loop_set cut, tiled;   /* the loops that are cut, and those with more than one trip */
    wf_tile_buffer *own_size; /* by operand: its buffer for one tile */
    double member_cycles[WF_LONGEST_CASCADE];
    bool sums_in_results;
    size_t variants; /* of tile, which each need code */

    /* From wf_arrange_tiles. */
    size_t loop_count, order[WF_MOST_DIMS]; /* the tiled loops, from the outermost */
    size_t depth_of_loop[WF_MOST_DIMS];     /* just within it; 0 if it has one trip */
    size_t member_depths[WF_LONGEST_CASCADE];
    double runs[WF_MOST_DIMS + 1]; /* by depth */
    wf_tile_buffer *buffers;
    size_t copy_depth; /* of the innermost copies */
    int64_t intermediate_bytes, bytes;
    double queue_cycles, compute_cycles;

    /* From wf_list_actions: those at depth d are from starts[d] to starts[d + 1]. */
    wf_tile_action *actions;
    size_t starts[WF_MOST_DIMS + 2];
    /* In the last trip, the next step's first loads go before this action at `copy_depth`. */
    size_t early_action;

    struct wf_member_work *work;       /* by member */
    struct wf_known_size *known_sizes; /* by operand: in its own loop, and further out */
} wf_tiling;

/* With no profiles yet. */
wf_tiling *wf_start_tiling(wf_arena *arena, const wf_tile_cascade *cascade,
                           const bool *is_resident);
/* Once it has its profiles. False if its sum is cut, but would be repeated for each tile. */
bool wf_size_tiles(wf_tiling *tiling);
/* Spends what is left of the room on loading operands less often. False if it does not fit. */
bool wf_arrange_tiles(wf_tiling *tiling, const wf_tile_choice *choice, int64_t room);
void wf_list_actions(wf_tiling *tiling);
/* All of those. */
wf_tiling *wf_tiling_of(wf_arena *arena, const wf_tile_cascade *cascade, const bool *is_resident,
                        const wf_tile_choice *choice, int64_t room);

static inline bool wf_cuts_sum(const wf_tiling *tiling)
{
    size_t loops = tiling->cascade->loop_count;
    return tiling->cascade->sum_member != WF_NONE && loops && tiling->tiled >> (loops - 1) & 1;
}

/* Whether the operand's buffer holds only what one tile of the loop needs. */
static inline bool wf_follows_loop(const wf_tiling *tiling, size_t operand, size_t loop)
{
    return (tiling->cut & tiling->cascade->operands.items[operand].moves) >> loop & 1 &&
           tiling->buffers[operand].role != WF_TILE_RESIDENT &&
           tiling->depth_of_loop[loop] <= tiling->buffers[operand].depth;
}

/* The box of an operand's buffer, from 0 in each dim; NULL if that is all of the tensor. */
const wf_box *wf_tile_buffer_box(const wf_tiling *tiling, size_t index, wf_box *storage);

#endif
