/* Expressions that read and write memory. */
#ifndef WEFT_DIALECT_SCALAR_ACCESS_H
#define WEFT_DIALECT_SCALAR_ACCESS_H

#include "dialect/scalar/arithmetic.h"

const wf_scalar *wf_address_of(wf_pool *pool, const wf_array *array);
const wf_scalar *wf_offset(wf_pool *pool, const wf_scalar *address, const wf_scalar *index);
/* The constant term of an address, in elements from the start of its array. */
int64_t wf_constant_offset(wf_pool *pool, const wf_scalar *address);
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

/* For a load or a store: whether each trip of the loop goes to the next element. */
bool wf_is_dense_along(wf_pool *pool, const wf_scalar *access, const wf_scalar *loop);
/* If so: its address on one trip. */
const wf_scalar *wf_place_on_trip(wf_pool *pool, const wf_scalar *access, const wf_scalar *loop,
                                  const wf_scalar *trip);

const wf_scalar *wf_gather(wf_pool *pool, const wf_scalar *const *operands, size_t count);
const wf_scalar *wf_helper(wf_pool *pool, wf_number_type type, const char *name,
                           const wf_scalar *const *operands, size_t count);
/* One that has the type and the range of `like`. */
const wf_scalar *wf_helper_like(wf_pool *pool, const wf_scalar *like, const char *name,
                                const wf_scalar *const *operands, size_t count);

/* Any node but a reduction, on other operands. */
const wf_scalar *wf_remake(wf_pool *pool, const wf_scalar *node, const wf_scalar *const *operands);

#endif
