/* The part of --plan that turns functions on tensors into functions on buffers. */
#ifndef WEFT_PASSES_PLAN_TENSORS_H
#define WEFT_PASSES_PLAN_TENSORS_H

#include "passes/graph/tensor_pass.h"

typedef struct wf_tensor_planning {
    wf_tensor_pass pass;
    bool optimizes, seeks_size, fuses;
    int64_t effort;
    /* The answer: the functions that lack only their waits, and all the others. */
    wf_op_vec addressed, unaddressed;
} wf_tensor_planning;

/* False after reporting an error. */
bool wf_plan_tensors(wf_tensor_planning *planning, wf_op_vec functions);

#endif
