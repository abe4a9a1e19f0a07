/* What the files on TOSA share. Images are NHWC.
 *
 * TOSA 1.0 has shapes, zero points and multipliers as operands, where LLVM 20 and before have
 * attributes. weft reads both editions, and builds ops in the one that the module has. */
#ifndef WEFT_DIALECT_TOSA_TOSA_H
#define WEFT_DIALECT_TOSA_TOSA_H

#include "dialect/element.h"
#include "dialect/tensor_build.h"

/* A list of an op: a shape, a padding or a permutation. */
typedef struct wf_tosa_list {
    int64_t items[2 * WF_MOST_DIMS];
    size_t count;
} wf_tosa_list;

/* From the attribute `key`, or else from the literal that is this operand. Empty if neither is
 * there. */
wf_tosa_list wf_tosa_list_of(const weft_op *op, const char *key, size_t operand);
/* Changes it where it is. */
void wf_set_tosa_list(weft_op *op, const char *key, size_t operand, wf_ints values);

/* loops.c */
wf_loops_fn wf_tosa_rescale_loops, wf_tosa_table_loops, wf_tosa_transpose_loops,
    wf_tosa_concat_loops, wf_tosa_reverse_loops, wf_tosa_slice_loops, wf_tosa_pad_loops,
    wf_tosa_tile_loops, wf_tosa_resize_loops, wf_tosa_gather_loops, wf_tosa_reduce_loops,
    wf_tosa_sum_loops, wf_tosa_pool_loops, wf_tosa_conv_loops, wf_tosa_depthwise_loops,
    wf_tosa_transposed_conv_loops, wf_tosa_matmul_loops, wf_tosa_fully_connected_loops;
wf_piece_fn wf_tosa_reshape_piece, wf_tosa_slice_piece, wf_tosa_resize_piece, wf_tosa_window_piece,
    wf_tosa_transposed_conv_piece;

/* elements.c */
wf_element_fn wf_tosa_cast_element, wf_tosa_clamp_element, wf_tosa_rescale_element,
    wf_tosa_apply_scale_element, wf_tosa_table_element, wf_tosa_mul_element, wf_tosa_shift_element,
    wf_tosa_negate_element, wf_tosa_pad_element, wf_tosa_reverse_element, wf_tosa_tile_element,
    wf_tosa_gather_element, wf_tosa_scatter_element, wf_tosa_resize_element, wf_tosa_reduce_element,
    wf_tosa_argmax_element, wf_tosa_average_element, wf_tosa_product_element;

/* build.c */
bool wf_tosa_absorb_pad(weft_op *op, const weft_op *pad, wf_ints padding);

#endif
