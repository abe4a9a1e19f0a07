/* What TOSA's and TTIR's ops do to single elements, written apart from weft's rules of access.
 *
 * Sums and products wrap around, any other function is a hash, and a narrow type keeps fewer bits.
 * So the order of a sum does not matter, but a wrong, stale or missing element does. */
#ifndef WEFT_TESTS_INTERPRETER_TENSOR_OPS_H
#define WEFT_TESTS_INTERPRETER_TENSOR_OPS_H

#include "interpreter/array.h"
#include "ir/op.h"

/* The result of an op on tensors, or of a weft.compute without a body. It is an error if the op is
 * unknown, or if its attributes do not give `type`. An op that updates a cache writes to
 * `inputs[0]`, and has no `type`. */
array apply_tensor_op(wf_arena *arena, const weft_op *op, array_vec inputs, const wf_term *type);

/* Whether each element of the result needs only its own place, or its own row, of an operand. */
bool keeps_elements_in_place(const weft_op *op);

/* Of a dense<...>. */
array literal_array(wf_arena *arena, const wf_term *dense);
/* Drops the bits that the elements of a shaped type lack. For a row-major array. */
array rounded_array(array a, const wf_term *type);

#endif
