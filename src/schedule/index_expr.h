/* Index values and conditions as expressions over constants, loop indices and opaque values. */
#ifndef WEFT_SCHEDULE_INDEX_EXPR_H
#define WEFT_SCHEDULE_INDEX_EXPR_H

#include "schedule/linear.h"
#include "support/map.h"

/* Start one as {.arena = arena}. It remembers each value, so it is valid until one changes. */
typedef struct wf_exprs {
    wf_arena *arena;
    wf_map of_value;
    int depth;
    size_t tried_values; /* in following carried values, which has a limit */
} wf_exprs;

/* Never NULL: what weft cannot follow is opaque. A condition is 0 or 1, and any other
 * integer is its value as a signed number. */
const wf_expr *wf_expr_of(wf_exprs *exprs, const weft_value *value);
const wf_expr *wf_constant_expr(wf_exprs *exprs, int64_t number);
const wf_expr *wf_binary_expr(wf_exprs *exprs, wf_expr_kind kind, const wf_expr *left,
                              const wf_expr *right);
/* Tells a loop from those around it and within it. */
uint64_t wf_depth_bit(const weft_op *loop);
/* How many trips an scf.for or an affine.for makes. */
const wf_expr *wf_trips_expr(wf_exprs *exprs, const weft_op *loop);

/* One dim of a memref.subview. */
typedef struct wf_slice_dim {
    const wf_expr *offset, *size, *stride;
    bool is_dropped; /* from the result's type */
} wf_slice_dim;

/* Fills in one for each dim of the source. False if it cannot tell which dims are dropped. */
bool wf_slice_dims(wf_exprs *exprs, const weft_op *subview, wf_slice_dim *dims);
/* Of a memref.reinterpret_cast. */
const wf_expr *wf_offset_expr(wf_exprs *exprs, const weft_op *cast);
/* Of a ranked memref. */
const wf_expr *wf_size_expr(wf_exprs *exprs, const weft_value *buffer, size_t dim);

#endif
