/* TTIR and TTNN, whose namesakes do the same. Only tensors without layouts are cut, so the rules
 * of access read TTIR's attributes. */
#include "dialect/tt.h"
#include "dialect/dialects.h"
#include "dialect/formats.h"
#include "dialect/tensor_access.h"
#include "dialect/tensor_build.h"
#include "dialect/tt_access.h"
#include "dialect/verify.h"

#define ROW(...) WF_ROW(__VA_ARGS__, .builders = &wf_ttir_builders)
#define POINTWISE(inputs, passes) WF_POINTWISE_ROW(inputs, passes), .access = wf_pointwise_access
#define RATE(code) .rate = WF_RATE_##code
#define FIRST_TWO (WF_OPERAND(0) | WF_OPERAND(1))
#define CONVOLUTION \
    WF_MATRIX_ROW(CONVOLUTION, WF_VARIES), .row_major = FIRST_TWO, .dims = wf_tt_conv_dims
#define MATMUL(inputs)             \
    WF_MATRIX_ROW(MATMUL, inputs), \
        .dims = wf_tt_matmul_dims, \
        .no_l1_result = "an interleaved L1 result would make TTNN take its slowest matmul kernel"
#define IN_DRAM(reason) .dram_operands = WF_ALL_OPERANDS, .dram_results = true, .why = (reason)
#define KEYS_AND_VALUES (WF_OPERAND(1) | WF_OPERAND(2))
#define ATTENTION \
    WF_MATRIX_ROW(ATTENTION, WF_VARIES), .like_result = WF_OPERAND(0), .twins = KEYS_AND_VALUES
#define DECODE_ATTENTION                         \
    ATTENTION, .dram_operands = KEYS_AND_VALUES, \
               .why = "decode attention reads its keys and values from DRAM"
#define COLLECTIVE IN_DRAM("other chips access its tensors, and weft plans the L1 of one")

/* The first row of each kind gives that kind's defaults. */
static const wf_descriptor ops[] = {
    {"abs bitwise_not ceil clamp_scalar floor frac hardsigmoid isfinite leaky_relu "
     "logical_not neg relu relu6 sign signbit square trunc typecast bitcast_convert",
     ROW(POINTWISE(1, 1))},
    {"acos asin atan cbrt cos erf erfc exp exp2 expm1 gelu log log1p mish pow_scalar reciprocal "
     "rsqrt selu sigmoid silu sin softsign sqrt tan tanh",
     ROW(POINTWISE(1, 1), RATE(FUNCTION))},
    {"add subtract", ROW(POINTWISE(2, 1), RATE(ADD))},
    {"multiply", ROW(POINTWISE(2, 1), RATE(MULTIPLY))},
    {"bitwise_and bitwise_or bitwise_xor eq ge gt le logical_and logical_left_shift logical_or "
     "logical_right_shift logical_xor lt maximum minimum ne right_shift",
     ROW(POINTWISE(2, 1))},
    {"atan2 div divide gelu_bw pow pow_tensor remainder", ROW(POINTWISE(2, 1), RATE(FUNCTION))},
    {"clamp_tensor where", ROW(POINTWISE(3, 1))},
    {"dequantize quantize requantize", ROW(WF_POINTWISE_ROW(WF_VARIES, 2))},
    {"batch_norm batch_norm_inference",
     ROW(WF_VECTOR_ROW(ELEMENTWISE, WF_VARIES, 4), .role = WF_ROLE_POINTWISE,
         .reusable = WF_OPERAND(0), .access = wf_tt_batch_norm_access)},
    {"dequantize_unrolled quantize_unrolled requantize_unrolled rotary_embedding "
     "rotary_embedding_llama",
     ROW(WF_VECTOR_ROW(ELEMENTWISE, WF_VARIES, 4))},

    {"argmax max mean min prod reduce_and reduce_or sum",
     ROW(WF_VECTOR_ROW(REDUCTION, 1, 1), .access = wf_tt_reduction_access)},
    {"cumprod cumsum", ROW(WF_VECTOR_ROW(REDUCTION, 1, 1), .dims = wf_tt_scan_dims)},
    {"global_avg_pool2d", ROW(WF_VECTOR_ROW(REDUCTION, 1, 1))},
    {"rms_norm", ROW(WF_VECTOR_ROW(REDUCTION, WF_VARIES, 4), .access = wf_tt_norm_access)},
    {"layer_norm", ROW(WF_VECTOR_ROW(REDUCTION, WF_VARIES, 7), .access = wf_tt_norm_access)},
    {"group_norm", ROW(WF_VECTOR_ROW(REDUCTION, WF_VARIES, 24), .access = wf_tt_norm_access)},
    {"softmax",
     ROW(WF_VECTOR_ROW(REDUCTION, 1, 4 + WF_POLYNOMIAL), .access = wf_tt_softmax_access)},
    {"sort", ROW(WF_VECTOR_ROW(REDUCTION, 1, 16), .like_result = WF_OPERAND(0))},
    {"topk", ROW(WF_VECTOR_ROW(REDUCTION, 1, 16))},
    {"avg_pool2d max_pool2d max_pool2d_with_indices",
     ROW(WF_VECTOR_ROW(POOLING, 1, 1), .row_major = WF_OPERAND(0), .dims = wf_tt_pool_dims,
         .access = wf_tt_pool_access, .piece = wf_tt_pool_piece)},

    {"matmul", ROW(MATMUL(2), .access = wf_tt_matmul_access)},
    {"dot_general", ROW(MATMUL(2), .access = wf_tt_dot_general_access)},
    {"linear", ROW(MATMUL(WF_VARIES), .access = wf_tt_matmul_access)},
    {"sparse_matmul", ROW(MATMUL(WF_VARIES))},
    {"conv1d conv3d convolution", ROW(CONVOLUTION)},
    {"conv2d", ROW(CONVOLUTION, .access = wf_tt_conv_access, .piece = wf_tt_conv_piece)},
    {"conv_transpose2d", ROW(WF_MATRIX_ROW(TRANSPOSED_CONVOLUTION, WF_VARIES),
                             .row_major = FIRST_TWO, .dims = wf_tt_transposed_conv_dims)},
    {"chunked_scaled_dot_product_attention scaled_dot_product_attention", ROW(ATTENTION)},
    {"scaled_dot_product_attention_decode", ROW(DECODE_ATTENTION)},
    {"paged_scaled_dot_product_attention_decode",
     ROW(DECODE_ATTENTION, .partial = KEYS_AND_VALUES, .dims = wf_tt_paged_attention_dims)},

    {"concatenate_heads from_device nlp_concat_heads nlp_concat_heads_decode repeat "
     "repeat_interleave reverse",
     ROW(WF_COPYING_ROW(1))},
    {"upsample", ROW(WF_COPYING_ROW(1), .row_major = WF_OPERAND(0))},
    {"upsample2d",
     ROW(WF_COPYING_ROW(1), .row_major = WF_OPERAND(0), .access = wf_tt_upsample_access)},
    {"broadcast",
     ROW(WF_MOVE_ROW(1), .access = wf_pointwise_access, .piece = wf_tt_broadcast_piece)},
    {"permute transpose", ROW(WF_MOVE_ROW(1), RATE(SHUFFLE), .access = wf_tt_permute_access)},
    {"pad", ROW(WF_MOVE_ROW(1), .access = wf_tt_pad_access, .piece = wf_tt_pad_piece)},
    {"concat", ROW(WF_MOVE_ROW(WF_VARIES), .access = wf_tt_concat_access)},
    {"arange constant full ones zeros",
     ROW(WF_LITERAL_ROW("value"), .access = wf_tt_fill_access, .piece = wf_tt_shaped_piece)},
    {"embedding_backward moe_expert_token_remap nlp_create_qkv_heads_decode rand scatter "
     "split_query_key_value_and_split_heads to_device to_memory_config",
     ROW(WF_COPYING_ROW(WF_VARIES))},
    {"to_layout", ROW(WF_COPYING_ROW(WF_VARIES), RATE(TILIZE))},
    {"prepare_conv2d_bias prepare_conv2d_weights prepare_conv_transpose2d_bias "
     "prepare_conv_transpose2d_weights",
     ROW(WF_COPYING_ROW(WF_VARIES), IN_DRAM("the host prepares a convolution's weights"))},
    {"aggregate_tensor distribute_tensor mesh_shard",
     ROW(WF_COPYING_ROW(WF_VARIES), IN_DRAM("the host deals a tensor out to the chips"))},
    {"mesh_partition", ROW(WF_COPYING_ROW(WF_VARIES), .partial = WF_OPERAND(0))},
    {"all_gather all_to_all all_to_all_combine all_to_all_dispatch all_to_all_dispatch_metadata "
     "collective_broadcast collective_permute point_to_point",
     ROW(WF_COPYING_ROW(WF_VARIES), COLLECTIVE)},
    {"all_reduce reduce_scatter",
     ROW(WF_VECTOR_ROW(REDUCTION, WF_VARIES, 1), RATE(ADD), COLLECTIVE)},
    {"distributed_rms_norm", ROW(WF_VECTOR_ROW(REDUCTION, WF_VARIES, 4), COLLECTIVE)},
    {"slice slice_static", ROW(WF_MOVE_ROW(1), .partial = WF_OPERAND(0),
                               .access = wf_tt_slice_access, .piece = wf_tt_slice_piece)},
    {"index", ROW(WF_MOVE_ROW(1), .partial = WF_OPERAND(0), .access = wf_tt_index_access,
                  .piece = wf_tt_index_piece)},
    {"gather index_select slice_dynamic", ROW(WF_COPYING_ROW(WF_VARIES), .partial = WF_OPERAND(0))},
    {"embedding", ROW(WF_COPYING_ROW(2), .partial = WF_OPERAND(1), .row_major = FIRST_TWO,
                      .access = wf_tt_embedding_access)},
    {"fill_cache paged_fill_cache paged_update_cache update_cache",
     ROW(WF_COPYING_ROW(WF_VARIES), .partial = WF_OPERAND(0), .in_place = WF_OPERAND(0),
         .dram_operands = WF_OPERAND(0), .why = "the kernel updates its cache in DRAM")},
    {"reshape squeeze unsqueeze",
     ROW(WF_RESHAPE_ROW(1), .access = wf_reshape_access, .piece = wf_tt_shaped_piece)},
    {"create_global_semaphore get_device reset_global_semaphore",
     ROW(WF_KIND_ROW(MOVEMENT, WF_VARIES, 0, 0))},
    {"empty", ROW(WF_EMPTY_ROW)},
    {"dealloc deallocate", ROW(WF_KIND_ROW(DEALLOCATE, WF_VARIES, 0, 0))},
};

const wf_dialect wf_dialect_tt = {"ttir ttnn", WF_OPS(ops)};

/* What TTIR has beyond that. */
static const wf_descriptor ttir_ops[] = {
    {"empty", WF_OP_EMPTY, .format = WF_EMPTY_FORMAT, .verify = wf_verify_builtin_op,
     ROW(WF_EMPTY_ROW)},
};

const wf_dialect wf_dialect_ttir = {"ttir", WF_OPS(ttir_ops)};
