/* The functions that the rows of TTIR and TTNN name. */
#ifndef WEFT_DIALECT_TT_LOOPS_H
#define WEFT_DIALECT_TT_LOOPS_H

#include "dialect/tensor_build.h"

/* loops.c */
wf_loops_fn wf_tt_arange_loops, wf_tt_permute_loops, wf_tt_slice_loops, wf_tt_index_loops,
    wf_tt_concat_loops, wf_tt_pad_loops, wf_tt_repeat_loops, wf_tt_along_dims_loops,
    wf_tt_embedding_loops, wf_tt_reduction_loops, wf_tt_norm_loops, wf_tt_batch_norm_loops,
    wf_tt_matmul_loops, wf_tt_dot_general_loops, wf_tt_attention_loops, wf_tt_conv_loops,
    wf_tt_pool_loops, wf_tt_upsample_loops;
wf_piece_fn wf_tt_shaped_piece, wf_tt_broadcast_piece, wf_tt_slice_piece, wf_tt_index_piece,
    wf_tt_window_piece;
wf_op_dims wf_tt_matmul_dims(const weft_op *op);
wf_op_dims wf_tt_conv_dims(const weft_op *op);
wf_op_dims wf_tt_transposed_conv_dims(const weft_op *op);
wf_op_dims wf_tt_pool_dims(const weft_op *op);

/* build.c */
bool wf_tt_transpose_operand(weft_op *op, size_t operand, wf_ints order);
bool wf_tt_renumber_dims(weft_op *op, size_t operand, wf_ints order);
bool wf_tt_absorb_pad(weft_op *op, const weft_op *pad, wf_ints padding);
/* [1 : i32, 2 : i32], as TTIR has shapes. */
const wf_term *wf_i32_array_attr(weft_module *module, wf_ints values);

#endif
