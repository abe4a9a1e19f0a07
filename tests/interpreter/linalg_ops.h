/* What linalg.generic, the tensor ops around it and the ops on scalars do to single elements,
 * written apart from weft's loop nests. A scalar is an array of rank 0.
 *
 * Integers and indices are exact. A float sum is a hash, so that its order does matter. */
#ifndef WEFT_TESTS_INTERPRETER_LINALG_OPS_H
#define WEFT_TESTS_INTERPRETER_LINALG_OPS_H

#include "interpreter/array.h"
#include "ir/op.h"

bool is_upstream_op(const weft_op *op);
/* `values` is by id. False if the op is unknown, or reads outside a tensor. */
bool run_upstream_op(wf_arena *arena, const weft_op *op, array *values);
/* Whether a linalg.generic needs only that element of the operand which is in its result's place.
 */
bool is_read_in_its_place(const weft_op *op, size_t operand);

static inline int64_t scalar_of(array scalar)
{
    return (int32_t)*scalar.words;
}

#endif
