/* Builds arithmetic expressions, and simplifies them as it does. Integers wrap, and no value of an
 * operand makes the emitted C undefined. */
#ifndef WEFT_DIALECT_SCALAR_ARITHMETIC_H
#define WEFT_DIALECT_SCALAR_ARITHMETIC_H

#include "dialect/scalar/linear.h"

/* For the kinds from WF_S_ADD to WF_S_MAX. Both operands are brought to the wider of their types,
 * and to 32 bits at least, which is also the type of any result but a comparison's. */
const wf_scalar *wf_apply(wf_pool *pool, wf_scalar_kind kind, const wf_scalar *a,
                          const wf_scalar *b);
const wf_scalar *wf_apply_int(wf_pool *pool, wf_scalar_kind kind, const wf_scalar *a, int64_t b);
const wf_scalar *wf_negate(wf_pool *pool, const wf_scalar *a);
const wf_scalar *wf_clamp(wf_pool *pool, const wf_scalar *a, int64_t low, int64_t high);
const wf_scalar *wf_select(wf_pool *pool, const wf_scalar *condition, const wf_scalar *a,
                           const wf_scalar *b);
const wf_scalar *wf_convert(wf_pool *pool, const wf_scalar *a, wf_number_type type);
/* Between an f32 and an integer of 32 bits. */
const wf_scalar *wf_bitcast(wf_pool *pool, const wf_scalar *a, wf_number_type type);
/* The same bits, read with a sign or without. A signed boolean is 0 or -1. */
const wf_scalar *wf_with_sign(wf_pool *pool, const wf_scalar *a, bool is_signed);
const wf_scalar *wf_leading_zeros(wf_pool *pool, const wf_scalar *a);
/* value * multiplier / 2^shift, rounded as in tosa.apply_scale. */
const wf_scalar *wf_scale(wf_pool *pool, const wf_scalar *value, const wf_scalar *multiplier,
                          const wf_scalar *shift, bool rounds_twice);
/* A call of a libm function, named without its f; NULL if there is none. `b` is NULL for a function
 * of one number. */
const wf_scalar *wf_call(wf_pool *pool, wf_str function, const wf_scalar *a, const wf_scalar *b);

/* The node's operation, from WF_S_LINEAR to WF_S_SELECT, on other operands. */
const wf_scalar *wf_reapply(wf_pool *pool, const wf_scalar *node, const wf_scalar *const *operands);

#endif
