/* Which tensors of a TTNN function tt-mlir's rules let move from DRAM to interleaved L1. */
#ifndef WEFT_PASSES_LAYOUT_L1_CANDIDATES_H
#define WEFT_PASSES_LAYOUT_L1_CANDIDATES_H

#include "shard/preparers.h"

/* Tensors that move together or not at all: those that share memory, those whose types must agree,
 * and the results of one op. */
typedef struct wf_tensor_group {
    WF_VEC(wf_tensor *) members;
    const wf_tensor *obstacle; /* the first member that cannot move, or NULL */
} wf_tensor_group;

typedef struct wf_l1_candidates {
    WF_VEC(wf_tensor_group) groups;
    const char **reasons; /* by tensor: why it cannot move, whatever its group does; or NULL */
} wf_l1_candidates;

wf_l1_candidates wf_l1_candidates_of(wf_arena *arena, const wf_function_usage *usage,
                                     const wf_preparers *preparers);

#endif
