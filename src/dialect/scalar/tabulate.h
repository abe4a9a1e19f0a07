/* Working out expressions that read only literals. */
#ifndef WEFT_DIALECT_SCALAR_TABULATE_H
#define WEFT_DIALECT_SCALAR_TABULATE_H

#include "dialect/scalar/rewrite.h"

/* Both take a number that does not vary, and depends on no carried value. */

/* A literal of its values over these loops, in row-major order. They are all that it depends on,
 * or constants. */
const wf_array *wf_work_out(wf_pool *pool, const wf_scalar *node, const wf_scalar *const *loops,
                            size_t count);
/* The same number as a load from a new literal; or NULL if that would save nothing, or be larger
 * than what it replaces. */
const wf_scalar *wf_tabulate(wf_pool *pool, const wf_scalar *node);

#endif
