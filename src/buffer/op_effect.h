/* What kind of effect an op has on memory. Which buffers it accesses is in effects.h. */
#ifndef WEFT_BUFFER_OP_EFFECT_H
#define WEFT_BUFFER_OP_EFFECT_H

#include "dialect/tags.h"

/* As its descriptor says, but never WF_EFFECT_SCALAR. On buffers, linalg.copy is a copy and any
 * other linalg op a compute, unless its body does more than arithmetic. memref.dma_start is a copy
 * and memref.dma_wait a wait. */
wf_effect wf_effect_of(const weft_op *op);

static inline bool wf_is_copy(const weft_op *op)
{
    return wf_effect_of(op) == WF_EFFECT_COPY;
}

static inline bool wf_is_compute(const weft_op *op)
{
    return wf_effect_of(op) == WF_EFFECT_COMPUTE;
}

bool wf_is_memref_view(const weft_op *op);

/* Whether its result is some elements of operand 0. */
static inline bool wf_is_view(const weft_op *op)
{
    return wf_has_trait(op, WF_IS_VIEW) || wf_is_memref_view(op);
}

/* A memref.dma_start or a memref.dma_wait. They find each other by a tag, so no pass may move,
 * remove or rewrite one. */
bool wf_is_tagged_dma(const weft_op *op);

/* Whether it has a buffer as its first operand, but only asks for its shape. */
static inline bool wf_reads_shape_only(const weft_op *op)
{
    if (wf_descriptor_of(op)->tag == WF_MEMREF_RANK)
        return op->operand_count == 1 && op->result_count == 1 && !wf_region_count(op);
    return wf_descriptor_of(op)->tag == WF_MEMREF_DIM && wf_tag_of(op);
}

/* Whether its regions may run after it has ended, as those of omp.task do. */
bool wf_may_defer_regions(const weft_op *op);
/* The outermost such op around this one within its function, or NULL. */
const weft_op *wf_deferring_op(const weft_op *op);

#endif
