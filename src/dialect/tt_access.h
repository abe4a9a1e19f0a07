/* What TTIR's attributes say about the parts and the work of its ops, for the table in tt.c. */
#ifndef WEFT_DIALECT_TT_ACCESS_H
#define WEFT_DIALECT_TT_ACCESS_H

#include "dialect/row.h"

wf_access_fn wf_tt_batch_norm_access, wf_tt_concat_access, wf_tt_conv_access,
    wf_tt_dot_general_access, wf_tt_embedding_access, wf_tt_fill_access, wf_tt_index_access,
    wf_tt_matmul_access, wf_tt_norm_access, wf_tt_pad_access, wf_tt_permute_access,
    wf_tt_pool_access, wf_tt_reduction_access, wf_tt_slice_access, wf_tt_softmax_access,
    wf_tt_upsample_access;

wf_piece_fn wf_tt_broadcast_piece, wf_tt_conv_piece, wf_tt_index_piece, wf_tt_pad_piece,
    wf_tt_pool_piece, wf_tt_shaped_piece, wf_tt_slice_piece;

wf_op_dims wf_tt_matmul_dims(const weft_op *op);
wf_op_dims wf_tt_conv_dims(const weft_op *op);
wf_op_dims wf_tt_transposed_conv_dims(const weft_op *op);
wf_op_dims wf_tt_pool_dims(const weft_op *op);

#endif
