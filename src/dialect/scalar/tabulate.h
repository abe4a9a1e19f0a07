/* Evaluates expressions that read only literals, when compiling. */
#ifndef WEFT_DIALECT_SCALAR_TABULATE_H
#define WEFT_DIALECT_SCALAR_TABULATE_H

#include "dialect/scalar/rewrite.h"

/* Both take a node that is no address, and whose `varies` and `carries` are 0. */

/* A literal of the node's values over these loops, in row-major order. They must include each loop
 * that it depends on; one of a single trip is the constant 0. */
const wf_array *wf_evaluate_over(wf_pool *pool, const wf_scalar *node,
                                 const wf_scalar *const *loops, size_t count);
/* The node as a load from a new literal. NULL if that would save no work, or if the literal would
 * be much larger than those that the node reads. */
const wf_scalar *wf_tabulate(wf_pool *pool, const wf_scalar *node);

#endif
