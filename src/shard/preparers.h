/* A convolution's weights and bias are laid out for one placement of its input, by ops that mostly
 * stand in another function: in set-up, and beyond the calls that record a trace. */
#ifndef WEFT_SHARD_PREPARERS_H
#define WEFT_SHARD_PREPARERS_H

#include "graph/usage.h"

typedef struct wf_preparers {
    wf_map calls;   /* by the id of a function: the ops that call it */
    wf_map callees; /* by the id of such an op */
} wf_preparers;

wf_preparers wf_preparers_of(wf_arena *arena, const wf_tensor_usages *usages);

/* The op that prepares a convolution's operand, or NULL if none is known. *is_shared says whether
 * its result may serve anything else. */
weft_op *wf_preparer_of(const wf_preparers *preparers, const weft_op *convolution, size_t operand,
                        bool *is_shared);
/* Whether the convolution's input may lie elsewhere: each other operand is on the host, or has a
 * preparer of its own whose config weft can write. */
bool wf_can_prepare_anew(wf_arena *scratch, const wf_preparers *preparers,
                         const weft_op *convolution);
/* Tells them where the input lies now. */
void wf_prepare_anew(wf_arena *scratch, const wf_preparers *preparers, const weft_op *convolution);

static inline bool wf_is_convolution(const wf_op_row *row)
{
    return row->kind == WF_KIND_CONVOLUTION || row->kind == WF_KIND_TRANSPOSED_CONVOLUTION;
}

#endif
