/* The rules of access.h that all dialects on tensors share, and the parts that others are made of.
 */
#ifndef WEFT_DIALECT_TENSOR_ACCESS_H
#define WEFT_DIALECT_TENSOR_ACCESS_H

#include "dialect/access.h"

/* Empty for an operand that is no ranked tensor, or that the op does not have. */
wf_ints wf_operand_shape(const weft_op *op, size_t operand);
wf_ints wf_result_shape(const weft_op *op);

/* Operands are lined up with the result by their last dims, and those of size 1 are broadcast. */
wf_access_fn wf_pointwise_access;
/* Of operand 0, wherever a range of the result is a range of it. */
wf_access_fn wf_reshape_access;

/* Result dim i is the operand's dim order[i]. */
bool wf_permuted_access(wf_ints order, size_t dim, wf_axis *axis);

/* How much padding a part needs before and after the operand along its axis. */
wf_interval wf_padding_of_part(const weft_op *op, const wf_axis *axis, wf_interval part);

/* Whether a tensor type is quantised with several scales along the dim. They are part of the type,
 * so such a tensor cannot be cut there. */
bool wf_has_scales_along(const wf_term *type, size_t dim);

/* Gives a literal that is one value throughout the type of its result. */
void wf_retype_splat(weft_op *op, const char *key);

#endif
