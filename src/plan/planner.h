/* What all the plans of one function share: its kernels, what is asked for, and what each piece of
 * a kernel costs. */
#ifndef WEFT_PLAN_PLANNER_H
#define WEFT_PLAN_PLANNER_H

#include "graph/piece.h"
#include "plan/parts.h"
#include "plan/rereads.h"

#define WF_NONE SIZE_MAX

enum {
    WF_SCRATCH_SHARE = 4 /* a kernel takes more scratch than it must only up to 1/4 of the budget */
};

/* What a plan may do. */
typedef struct wf_freedom {
    bool places;    /* choose the memory of a tensor that nothing settles */
    bool stages;    /* copy between L1 and DRAM */
    bool reuses;    /* write a result over an operand */
    bool splits;    /* run chains of kernels piece by piece */
    bool cuts_all;  /* even the ops that are cut last */
    bool holds_all; /* it must keep all but constants in L1 */
} wf_freedom;

/* The L1 size and live range of one alias set, before any kernel is cut. */
typedef struct wf_live_range {
    int64_t bytes;     /* of L1, if it is meant to be there; else 0 */
    size_t born, dies; /* the first and the last kernel that need it; past the last for a result */
    /* If it can be kept in chunks, each of which is a buffer: along which dim, and how tall. */
    size_t chunk_dim;
    int64_t chunk_rows;
} wf_live_range;

/* A piece of a kernel, with all that does not depend on where its operands are. */
typedef struct wf_piece_work {
    const wf_kernel_piece *piece;
    const wf_box **parts; /* of the kernel's inputs, and then of its outputs */
    int64_t busy;
    wf_kernel_traffic traffic;
    /* Estimates, for the choice of chains: with all operands in L1, and with constants streamed. */
    int64_t resident_cycles, streamed_cycles;
} wf_piece_work;

typedef struct wf_planner {
    wf_arena *arena;
    wf_kernels *kernels;
    const wf_device *device;
    wf_freedom freedom;
    wf_live_range *ranges; /* by set */
    int64_t *held_before;  /* by kernel, and at the end: the bytes that live on from earlier */
    int64_t least_scratch, most_scratch; /* that serves every kernel, and that any would like */
    bool *must_cut;                      /* by kernel: even if it is cut last */
    wf_piece_work **wholes;              /* by kernel */
    wf_map stripes;                      /* the work of each, by its cut and its trips */
    struct wf_stripe_cut *(*stripe_cuts)[WF_MOST_DIMS]; /* by kernel and loop */
    struct wf_chooser *chooser;
} wf_planner;

wf_piece_work *wf_measure_piece(wf_arena *arena, const wf_planner *planner,
                                const wf_kernel_piece *piece);
/* The most that one of its ops takes; see wf_work_scratch. */
int64_t wf_kernel_scratch(const wf_planner *planner, const wf_kernel *kernel, int64_t limit);
/* As wf_cut_of, if the planner may cut the kernel at all. */
const wf_cut *wf_allowed_cut(const wf_planner *planner, wf_kernel *kernel, size_t loop);

/* Whether the plan must keep the set in L1, although its primary buffer may be outside. */
bool wf_is_held(const wf_planner *planner, const wf_alias_set *set);
/* The input of a whole kernel whose memory its result can take over, or WF_NONE. */
size_t wf_in_place_input(const wf_planner *planner, const wf_kernel *kernel);

#endif
