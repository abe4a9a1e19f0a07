/* A kernel's loops, and what a piece of it needs of each of its inputs and ops. The loops are the
 * dims of its result, and then at most one sum of its main op. It all follows from the ops' nests,
 * by going back from the root. For a 3x3 convolution of stride 2, with a rescale after it:
 *
 *     rows [4, 8) of the result   <-   rows [4, 8) of the sum   <-   rows [7, 16) of the image
 *
 * The loops are independent: each moves one dim of a value at most, and no two move the same. */
#ifndef WEFT_GRAPH_CUT_H
#define WEFT_GRAPH_CUT_H

#include "graph/kernel.h"

/* One loop of a kernel. A part's begin depends only on where the trips begin, and its end on where
 * they end. */
typedef struct wf_cut {
    const wf_kernel *kernel;
    size_t loop;
    bool is_sum;
    int64_t extent, granule; /* pieces begin at multiples of the granule */
    /* Away from the edges, pieces that lie a multiple of this apart differ only in their places.
     * 0 if there is no such figure. */
    int64_t period;
    size_t *dims;  /* by value: the dim that moves with the loop, or WF_NO_DIM */
    size_t *loops; /* by op: its own loop that does, or WF_NO_LOOP */
} wf_cut;

/* What the pieces of a cut sum hand on. */
typedef struct wf_partial_sums {
    size_t place; /* of the op whose results they are */
    size_t count;
    wf_tensor *tensors;  /* in the sets of the results, but never in their memory */
    bool may_be_results; /* the kernel's results may be written over them */
} wf_partial_sums;

/* With the one for a sum, whether it can be cut or not. 0 for a kernel that is not plain. */
size_t wf_loop_count(const wf_kernel *kernel);
/* NULL if the loop must run whole. Else it may still be too short for two pieces. */
const wf_cut *wf_cut_of(const wf_kernels *kernels, wf_kernel *kernel, size_t loop);
/* For a kernel that has a cut along a sum. */
const wf_partial_sums *wf_partial_sums_of(const wf_kernel *kernel);

/* Gives each input that has a dim its indices, and each op that has a loop its trips. */
void wf_parts_along(const wf_cut *cut, wf_interval trips, wf_interval *parts);

/* A tensor in memory can be cut only at multiples of this along the dim: whole tiles. */
int64_t wf_storage_granule(const wf_tensor *tensor, size_t dim);

#endif
