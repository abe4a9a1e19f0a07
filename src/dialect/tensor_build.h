/* Cutting tensors and joining them again, in the dialect of the op that is being cut. */
#ifndef WEFT_DIALECT_TENSOR_BUILD_H
#define WEFT_DIALECT_TENSOR_BUILD_H

#include "dialect/row.h"

/* Both give the result, which has `type`. `origin` lends its location. */
typedef struct wf_tensor_builders {
    weft_value *(*slice)(wf_cursor where, weft_value *whole, const int64_t *begins,
                         const wf_term *type, const weft_op *origin);
    weft_value *(*concat)(wf_cursor where, wf_values parts, size_t dim, const wf_term *type,
                          const weft_op *origin);
} wf_tensor_builders;

extern const wf_tensor_builders wf_ttir_builders, wf_tosa_builders;

/* The ranked tensor type with another extent in one dim. */
const wf_term *wf_resized_type(const wf_term *type, size_t dim, int64_t extent);

/* Both return their operand where there is nothing to do. */
weft_value *wf_build_slice(wf_cursor where, const wf_op_row *row, weft_value *whole, size_t dim,
                           wf_interval part, const weft_op *origin);
weft_value *wf_build_concat(wf_cursor where, const wf_op_row *row, wf_values parts, size_t dim,
                            const weft_op *origin);

/* A tosa.const_shape. */
weft_value *wf_build_tosa_shape(wf_cursor where, wf_ints values, const weft_op *origin);
/* [1 : i32, 2 : i32], as TTIR has shapes. */
const wf_term *wf_i32_array_attr(weft_module *module, wf_ints values);

#endif
