/* Expressions that read and write memory. */
#ifndef WEFT_DIALECT_SCALAR_ACCESS_H
#define WEFT_DIALECT_SCALAR_ACCESS_H

#include "dialect/scalar/arithmetic.h"

const wf_scalar *wf_address_of(wf_pool *pool, const wf_array *array);
/* In these, an index counts elements. */
const wf_scalar *wf_offset(wf_pool *pool, const wf_scalar *address, const wf_scalar *index);
/* The constant term of an address, in elements from the start of its array. */
int64_t wf_constant_offset(wf_pool *pool, const wf_scalar *address);
const wf_scalar *wf_load(wf_pool *pool, const wf_scalar *address, const wf_scalar *index);
const wf_scalar *wf_store(wf_pool *pool, const wf_scalar *address, const wf_scalar *index,
                          const wf_scalar *value);

/* Whether the node is a constant, or a load whose address and index depend on no other load. */
bool wf_is_plain_read(const wf_scalar *node);
/* A choice between two such nodes, either of which may be out of bounds where it is not chosen. It
 * becomes one load from a chosen address, so that no inner loop has to make the test:
 *
 *     y < 8 ? image[16y + c] : 0   =>   (y < 8 ? image + 16y : sixteen_zeros)[c] */
const wf_scalar *wf_select_place(wf_pool *pool, const wf_scalar *condition, const wf_scalar *a,
                                 const wf_scalar *b);

/* For a load or a store: whether each trip of the loop goes to the next element. */
bool wf_is_dense_along(wf_pool *pool, const wf_scalar *access, const wf_scalar *loop);
/* For an access that is dense along the loop: its address on this trip. */
const wf_scalar *wf_place_on_trip(wf_pool *pool, const wf_scalar *access, const wf_scalar *loop,
                                  const wf_scalar *trip);

/* The address of a local array that holds operands[0] for each trip of the loops that follow it. */
const wf_scalar *wf_gather(wf_pool *pool, const wf_scalar *const *operands, size_t count);
/* A call of the C function with this name, from src/emit/runtime. */
const wf_scalar *wf_helper(wf_pool *pool, wf_number_type type, const char *name,
                           const wf_scalar *const *operands, size_t count);
/* The same, with the type and the range of `like`. */
const wf_scalar *wf_helper_like(wf_pool *pool, const wf_scalar *like, const char *name,
                                const wf_scalar *const *operands, size_t count);

/* The node's operation on other operands. It takes any node but a reduction. */
const wf_scalar *wf_remake(wf_pool *pool, const wf_scalar *node, const wf_scalar *const *operands);

#endif
