/* A kernel cut along one dim of its result: which part of each input and of each op a piece needs.
 * It all follows from the ops' rules of access, by going back from the root. */
#ifndef WEFT_GRAPH_CUT_H
#define WEFT_GRAPH_CUT_H

#include "graph/kernel.h"

/* The part of one value, for each place at which the result can be cut. A part's begin depends only
 * on where the piece begins, and its end on where the piece ends. */
typedef struct wf_reach {
    size_t dim; /* WF_NO_DIM if every piece needs all of it */
    int64_t extent;
    int32_t *begins, *ends;
} wf_reach;

typedef struct wf_cut {
    const wf_kernel *kernel;
    size_t dim;
    int64_t extent, granule; /* pieces begin at multiples of the granule */
    wf_reach *reaches;       /* of the kernel's inputs, and then of its ops */
    wf_axis **axes;          /* by op, and then by its input; NULL for an op that is not cut */
} wf_cut;

/* NULL if the kernel cannot be cut along that dim into two pieces or more. */
const wf_cut *wf_cut_of(const wf_kernels *kernels, wf_kernel *kernel, size_t dim);

/* Of a kernel's input or op, for a piece of the result. For a reach that has a dim. */
static inline wf_interval wf_part_for(const wf_cut *cut, const wf_reach *reach, wf_interval piece)
{
    int64_t granule = cut->granule;
    if (granule == 1)
        return (wf_interval){reach->begins[piece.begin], reach->ends[piece.end]};
    return (wf_interval){reach->begins[piece.begin / granule],
                         reach->ends[(piece.end + granule - 1) / granule]};
}

static inline int64_t wf_length(wf_interval part)
{
    return part.end - part.begin;
}

/* A tensor in memory can be cut only at multiples of this along the dim: whole tiles. */
int64_t wf_storage_granule(const wf_tensor *tensor, size_t dim);

/* Builds the ops of one piece, or of the whole kernel if `cut` is NULL, and returns the copy of its
 * root. `inputs` are the needed parts. */
weft_op *wf_build_piece(wf_arena *arena, wf_cursor where, const wf_kernel *kernel,
                        const wf_cut *cut, wf_interval piece, weft_value *const *inputs,
                        weft_value **result);

#endif
