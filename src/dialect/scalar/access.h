/* Expressions that read and write memory. */
#ifndef WEFT_DIALECT_SCALAR_ACCESS_H
#define WEFT_DIALECT_SCALAR_ACCESS_H

#include "dialect/scalar/arithmetic.h"

const wf_scalar *wf_address_of(wf_pool *pool, const wf_array *array);
const wf_scalar *wf_offset(wf_pool *pool, const wf_scalar *address, const wf_scalar *index);
const wf_scalar *wf_load(wf_pool *pool, const wf_scalar *address, const wf_scalar *index);
const wf_scalar *wf_store(wf_pool *pool, const wf_scalar *address, const wf_scalar *index,
                          const wf_scalar *value);

/* Whether it is a constant, or a load at a place that no data chooses. */
bool wf_is_plain_read(const wf_scalar *node);
/* A choice between two of those, either of which may be out of bounds where it is not chosen. It
 * becomes one load from a chosen address, so that no inner loop has to make the test:
 *
 *     y < 8 ? image[16y + c] : 0      (y < 8 ? image + 16y : sixteen_zeros)[c]
 */
const wf_scalar *wf_select_place(wf_pool *pool, const wf_scalar *condition, const wf_scalar *a,
                                 const wf_scalar *b);

/* Any node but a reduction, on other operands. */
const wf_scalar *wf_remake(wf_pool *pool, const wf_scalar *node, const wf_scalar *const *operands);

#endif
