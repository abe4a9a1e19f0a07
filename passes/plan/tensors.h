/* The part of --plan that turns functions on tensors into functions on buffers. */
#ifndef WEFT_PASSES_PLAN_TENSORS_H
#define WEFT_PASSES_PLAN_TENSORS_H

#include "passes/graph/tensor_pass.h"

typedef struct wf_tensor_planning {
    wf_tensor_pass pass;
    bool optimizes, seeks_size, fuses;
    int64_t effort;
    wf_map set_ups; /* by the id of a function */
    /* The answer: the functions that lack only their waits, those that have no tensors, and those
     * that are still on tensors, as they share L1 with buffers or calls of their own. */
    wf_op_vec addressed, on_buffers, mixed;
    wf_op_vec tiled; /* likewise, in loops */
} wf_tensor_planning;

/* False after reporting an error. */
bool wf_plan_tensors(wf_tensor_planning *planning, wf_op_vec functions);
/* Lowers the mixed functions, and leaves their addresses to --allocate-l1. With `is_frugal`, they
 * take as little L1 as they can. */
bool wf_plan_mixed(wf_tensor_planning *planning, bool is_frugal);

#endif
