/* Tells apart views whose offsets follow the loops' indices, such as one trip's rows from the
 * next's, or the half of a buffer that even trips use from the other. */
#ifndef WEFT_SCHEDULE_MOVING_VIEWS_H
#define WEFT_SCHEDULE_MOVING_VIEWS_H

#include "buffer/effects.h"
#include "schedule/index_expr.h"

typedef struct wf_op_access {
    const weft_op *op;
    const wf_access *access;
} wf_op_access;

/* Like wf_conflict, for accesses on different trips. One memref.view may lie elsewhere on each. */
static inline bool wf_conflict_across_trips(const wf_access *a, const wf_access *b)
{
    const wf_view_base *base = a->view.base;
    return wf_conflict(a, b) || (base && base == b->view.base && base->shift == WF_UNKNOWN &&
                                 (a->kind != WF_READ || b->kind != WF_READ));
}

/* Whether the root is the result of an arith.select or an scf.if, which picks among others. */
bool wf_is_picked(const wf_root *root);

/* For two accesses that wf_conflict cannot tell apart: whether they surely share no element, and in
 * tiled L1 no tile, when the facts relate their moments. */
bool wf_are_apart(const wf_buffers *buffers, wf_exprs *exprs, wf_trip_facts facts,
                  wf_op_access then, wf_op_access now);

/* Whether a memref.dma_wait, now, surely names the tag that a memref.dma_start did then. */
bool wf_is_same_tag(wf_exprs *exprs, wf_trip_facts facts, const weft_op *start,
                    const weft_op *wait);

/* Whether the facts show that an scf.if does not take one of its sides at that moment. */
bool wf_is_skipped(wf_exprs *exprs, wf_trip_facts facts, const weft_op *choice, bool is_else,
                   wf_moment moment);

#endif
