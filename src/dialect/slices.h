/* Cutting a box out of a tensor and joining boxes, in the dialect of the op that needs them. */
#ifndef WEFT_DIALECT_SLICES_H
#define WEFT_DIALECT_SLICES_H

#include "dialect/tensor_build.h"

/* Whether the row's dialect can slice and join such tensors. Else upstream's ops do. */
bool wf_can_slice(const wf_op_row *row, const wf_term *type);
/* Both return their operand where there is nothing to do. A part of a literal list is a literal
 * too, as the multipliers of a tosa.rescale must be. */
weft_value *wf_build_slice(wf_builder b, const wf_op_row *row, weft_value *whole,
                           const wf_box *part);
weft_value *wf_build_concat(wf_builder b, const wf_op_row *row, wf_values parts, size_t dim);
/* Whether wf_build_slice gives a literal for a part of this value. */
bool wf_can_slice_literal(const weft_value *whole);

#endif
