#include "dialect/kinds.h"

#include "dialect/tt/loops.h"

/* A kind tells how much work there is, and not which elements it is done on. */
wf_op_row wf_op_row_for_kind(wf_op_kind kind)
{
    static const wf_op_row rows[] = {
        {WF_VECTOR_ROW(ELEMENTWISE, WF_VARIES, 1)},
        {WF_VECTOR_ROW(REDUCTION, WF_VARIES, 1)},
        {WF_VECTOR_ROW(POOLING, WF_VARIES, 1), .dims = wf_tt_pool_dims},
        {WF_MATRIX_ROW(MATMUL, WF_VARIES), .dims = wf_tt_matmul_dims},
        {WF_MATRIX_ROW(CONVOLUTION, WF_VARIES), .row_major = WF_OPERAND(1),
         .dims = wf_tt_conv_dims},
        {WF_MATRIX_ROW(TRANSPOSED_CONVOLUTION, WF_VARIES), .row_major = WF_OPERAND(1),
         .dims = wf_tt_transposed_conv_dims},
        {WF_MATRIX_ROW(ATTENTION, WF_VARIES)},
        {WF_COPYING_ROW(WF_VARIES)},
        {WF_KIND_ROW(RESHAPE, WF_VARIES, 1, WF_TILES_TO_MOVE)},
        {WF_EMPTY_ROW},
        {WF_KIND_ROW(DEALLOCATE, WF_VARIES, 0, 0)}};
    const wf_op_row *row = rows;
    while (row->kind != kind)
        row++;
    return *row;
}
