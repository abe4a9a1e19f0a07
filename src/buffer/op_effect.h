/* What kind of effect an op has on memory. Which buffers it accesses is in effects.h. */
#ifndef WEFT_BUFFER_OP_EFFECT_H
#define WEFT_BUFFER_OP_EFFECT_H

#include "ir/op.h"

/* As its descriptor says, but never WF_EFFECT_SCALAR. On buffers, linalg.copy is a copy and any
 * other linalg op a compute. */
wf_effect wf_effect_of(const weft_op *op);

static inline bool wf_is_copy(const weft_op *op)
{
    return wf_effect_of(op) == WF_EFFECT_COPY;
}

static inline bool wf_is_compute(const weft_op *op)
{
    return wf_effect_of(op) == WF_EFFECT_COMPUTE;
}

/* Whether its regions may run after it has ended, as those of omp.task do. */
bool wf_may_defer_regions(const weft_op *op);
/* The outermost such op around this one within its function, or NULL. */
const weft_op *wf_deferring_op(const weft_op *op);

#endif
