/* What all the plans of one function share: its kernels, what is asked for, and what each piece of
 * a kernel costs. */
#ifndef WEFT_PLAN_PLANNER_H
#define WEFT_PLAN_PLANNER_H

#include "graph/cut.h"
#include "ir/type.h"

#define WF_NONE SIZE_MAX
/* More than any L1. Sizes stick at this, so that their sums cannot overflow. */
#define WF_TOO_MANY_BYTES ((INT64_C(1) << 40) + 1)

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

/* An alias set as the choice of chains sees it, in kernels that are run whole. */
typedef struct wf_holding {
    int64_t bytes;     /* of L1, if it is meant to be there; else 0 */
    size_t born, dies; /* the first and the last kernel that need it; past the last for a result */
    /* If it can be kept in chunks, each of which is a buffer: along which dim, and how tall. */
    size_t chunk_dim;
    int64_t chunk_rows;
} wf_holding;

/* What does not depend on where a piece's operands are. */
typedef struct wf_piece_work {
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
    wf_holding *holdings; /* by set */
    int64_t *held_before; /* by kernel, and at the end: the bytes that live on from earlier */
    int64_t least_scratch, most_scratch; /* that serves every kernel, and that any would like */
    wf_piece_work ****works;             /* by kernel, by dim, and by the granules of the piece */
    struct wf_chooser *chooser;
} wf_planner;

wf_planner *wf_planner_of(wf_kernels *kernels, wf_freedom freedom);

/* `cut` is NULL for the whole kernel. */
const wf_piece_work *wf_work_of_piece(wf_planner *planner, const wf_kernel *kernel,
                                      const wf_cut *cut, wf_interval piece);
/* The most that one of its ops takes; see wf_work_scratch. */
int64_t wf_kernel_scratch(const wf_planner *planner, const wf_kernel *kernel, int64_t limit);
/* On each core, for so many indices along the dim, or for all of the tensor with WF_NO_DIM. */
int64_t wf_slab_bytes(const wf_planner *planner, const wf_tensor *tensor, size_t dim, int64_t rows);
/* Its storage, for wf_add_traffic. */
wf_storage wf_traffic_storage(const wf_tensor *tensor);

/* Whether the plan must keep the set in L1, although its home may be outside. */
bool wf_is_held(const wf_planner *planner, const wf_alias_set *set);
/* The input of a whole kernel whose memory its result can take over, or WF_NONE. */
size_t wf_donor_of(const wf_planner *planner, const wf_kernel *kernel);
/* As wf_cut_of, if the planner may cut the kernel at all. */
const wf_cut *wf_allowed_cut(const wf_planner *planner, wf_kernel *kernel, size_t dim);
/* The kernel's cut along the dim that is the `rank`th, from 0, that it can be cut along; or NULL.
 */
const wf_cut *wf_nth_cut(const wf_planner *planner, wf_kernel *kernel, size_t rank);

static inline int64_t wf_extent(const wf_tensor *tensor, size_t dim)
{
    return dim == WF_NO_DIM ? 1 : wf_shape(tensor->type).items[dim];
}

#endif
