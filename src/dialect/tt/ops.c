/* TTIR and TTNN, whose namesakes do the same. The attributes and effects are those of tt-mlir's op
 * definitions. */
#include "dialect/dialects.h"
#include "dialect/formats.h"
#include "dialect/tt/config.h"
#include "dialect/tt/loops.h"
#include "dialect/verify.h"

/* Any op may say how its result is stored, and how exact its kernel is. */
#define ROW(own_keys, ...)                             \
    WF_ROW(__VA_ARGS__, .builders = &wf_ttir_builders, \
           .keys = "memory_config dtype output_dtype layout compute_config " own_keys)
#define LOOPS(name) .loops = wf_tt_##name##_loops
#define ELEMENTWISE(inputs) WF_POINTWISE_ROW(inputs, 1), .loops = wf_pointwise_loops
#define POINTWISE(inputs) ELEMENTWISE(inputs), .fold = WF_FOLD_POINTWISE
#define REDUCTION(inputs, passes) WF_VECTOR_ROW(REDUCTION, inputs, passes)
#define NORM(passes) REDUCTION(WF_VARIES, passes), LOOPS(norm), .fold = WF_FOLD_NORM
#define COPYING WF_COPYING_ROW(WF_VARIES)
#define FILL                                                              \
    WF_COPYING_ROW(WF_VARIES), .role = WF_ROLE_LITERAL, .constant = true, \
                               .piece = wf_tt_shaped_piece
#define RATE(code) .rate = WF_RATE_##code
#define SHARDS(code) .shards = WF_SHARDS_##code
#define FIRST_TWO (WF_OPERAND(0) | WF_OPERAND(1))
#define CONVOLVES \
    WF_MATRIX_ROW(CONVOLUTION, WF_VARIES), .row_major = FIRST_TWO, .dims = wf_tt_conv_dims
#define POOLS                                                                          \
    WF_VECTOR_ROW(POOLING, 1, 1), .row_major = WF_OPERAND(0), .dims = wf_tt_pool_dims, \
                                  LOOPS(pool), .piece = wf_tt_window_piece
#define PERMUTES WF_MOVE_ROW(1), RATE(SHUFFLE), LOOPS(permute), .fold = WF_FOLD_PERMUTE
#define MATMUL(inputs)             \
    WF_MATRIX_ROW(MATMUL, inputs), \
        .dims = wf_tt_matmul_dims, \
        .no_l1_result = "an interleaved L1 result would make TTNN take its slowest matmul kernel"
#define PRODUCT(inputs, name, fold) \
    MATMUL(inputs), LOOPS(name), .weights = WF_OPERAND(1), .absorb_permute = (fold)
#define IN_DRAM(reason) .dram_operands = WF_ALL_OPERANDS, .dram_results = true, .why = (reason)
#define KEYS_AND_VALUES (WF_OPERAND(1) | WF_OPERAND(2))
#define ATTENDS \
    WF_MATRIX_ROW(ATTENTION, WF_VARIES), .like_result = WF_OPERAND(0), .twins = KEYS_AND_VALUES
#define PREFILL_ATTENTION \
    ATTENDS, .dram_operands = WF_OPERANDS_FROM(3), .why = "attention reads its mask from DRAM"
#define DECODE_ATTENTION                                                 \
    ATTENDS, .dram_operands = WF_ALL_OPERANDS, SHARDS(DECODE_ATTENTION), \
             .why = "decode attention takes no operand in interleaved L1"
#define CACHE_UPDATE                                               \
    COPYING, .partial = WF_OPERAND(0), .in_place = WF_OPERAND(0),  \
             .dram_operands = WF_OPERAND(0) | WF_OPERANDS_FROM(2), \
             .why = "a cache and the index of its update are in DRAM"
#define COLLECTIVE IN_DRAM("other chips access its tensors, and weft plans the L1 of one")
#define OWN_PLACEMENT IN_DRAM("its kernel wants its tensors where tt-mlir has put them")

#define IMAGE_KEYS                                                                     \
    "channel_last stride padding dilation batch_dim height_dim width_dim channel_dim " \
    "flattened_compat_info batch_size input_height input_width kernel_size "
#define CONVOLUTION_KEYS \
    IMAGE_KEYS "groups in_channels out_channels conv2d_config conv2d_slice_config "
#define POOL_KEYS                                                                  \
    IMAGE_KEYS "kernel ceil_mode count_include_pad channels applied_shard_scheme " \
               "reallocate_halo_output config_tensors_in_dram in_place_halo"
#define MATMUL_KEYS "transpose_a transpose_b matmul_program_config activation"
#define ATTENTION_KEYS "is_causal scale sliding_window_size program_config head_dim_v"
#define NORM_KEYS "normalized_shape epsilon program_config "
#define COLLECTIVE_KEYS "cluster_axis sub_device_id num_links topology reduce_type "
#define HEAD_KEYS "num_heads num_kv_heads transpose_key overlap_qk_coregrid slice_size"
#define EXPERT_KEYS                                                                            \
    COLLECTIVE_KEYS "num_devices num_experts_per_tok output_shard_dim hidden_size batch_size " \
                    "seq_size select_experts_k experts reduction_size k num_experts"

static const wf_descriptor ops[] = {
    /* Where two rows differ only in SHARDS, tt-mlir is known to shard just the first one's ops. */
    {"abs hardsigmoid logical_not neg relu relu6",
     ROW("min max parameter", POINTWISE(1), SHARDS(UNARY))},
    {"bitwise_not ceil clamp_scalar floor frac isfinite leaky_relu sign signbit square trunc",
     ROW("min max parameter", POINTWISE(1))},
    {"typecast",
     ROW("conservative_folding", ELEMENTWISE(1), .fold = WF_FOLD_CAST, SHARDS(TYPECAST))},
    {"bitcast_convert", ROW("", ELEMENTWISE(1))},
    {"cos erf exp gelu log reciprocal rsqrt sigmoid silu sin sqrt tanh",
     ROW("rhs scale alpha", POINTWISE(1), RATE(FUNCTION), SHARDS(UNARY))},
    {"acos asin atan cbrt erfc exp2 expm1 log1p mish pow_scalar selu softsign tan",
     ROW("rhs scale alpha", POINTWISE(1), RATE(FUNCTION))},
    {"add subtract", ROW("", POINTWISE(2), RATE(ADD), SHARDS(BINARY))},
    {"multiply", ROW("", POINTWISE(2), RATE(MULTIPLY), SHARDS(BINARY))},
    {"eq ge gt le logical_and logical_or lt maximum minimum ne",
     ROW("", POINTWISE(2), SHARDS(BINARY))},
    {"bitwise_and bitwise_or bitwise_xor logical_left_shift logical_right_shift logical_xor "
     "right_shift",
     ROW("", POINTWISE(2))},
    {"div divide", ROW("approximate", POINTWISE(2), RATE(FUNCTION), SHARDS(BINARY))},
    {"atan2 gelu_bw pow pow_tensor remainder", ROW("approximate", POINTWISE(2), RATE(FUNCTION))},
    {"where", ROW("", POINTWISE(3), SHARDS(BINARY))},
    /* It needs bounds of one shape, so no broadcast folds into it. */
    {"clamp_tensor", ROW("", ELEMENTWISE(3))},
    {"dequantize quantize requantize", ROW("axis", WF_VECTOR_ROW(ELEMENTWISE, WF_VARIES, 2),
                                           .role = WF_ROLE_POINTWISE, .reusable = WF_OPERAND(0))},
    {"batch_norm batch_norm_inference",
     ROW("epsilon dimension training", WF_VECTOR_ROW(ELEMENTWISE, WF_VARIES, 4),
         .role = WF_ROLE_POINTWISE, .reusable = WF_OPERAND(0), LOOPS(batch_norm))},
    {"rotary_embedding",
     ROW("token_index", WF_VECTOR_ROW(ELEMENTWISE, WF_VARIES, 4), SHARDS(ROTARY))},
    {"dequantize_unrolled quantize_unrolled requantize_unrolled rotary_embedding_llama",
     ROW("axis token_index is_decode_mode", WF_VECTOR_ROW(ELEMENTWISE, WF_VARIES, 4))},
    {"dropout", ROW("prob scale seed use_per_device_seed", WF_VECTOR_ROW(ELEMENTWISE, 1, 4),
                    .has_effects = true)},
    {"adamw", ROW("lr beta1 beta2 beta1_pow beta2_pow epsilon weight_decay stochastic_rounding",
                  WF_VECTOR_ROW(ELEMENTWISE, WF_VARIES, 12), .has_effects = true, OWN_PLACEMENT)},

    {"max mean min sum", ROW("keep_dim dim_arg dim use_multicore", REDUCTION(1, 1),
                             LOOPS(reduction), SHARDS(REDUCTION))},
    {"argmax prod reduce_and reduce_or",
     ROW("keep_dim dim_arg dim use_multicore", REDUCTION(1, 1), LOOPS(reduction))},
    {"cumprod cumsum",
     ROW("dim", REDUCTION(1, 1), .dims = wf_tt_scan_dims, LOOPS(along_dims), .is_cut_last = true)},
    {"global_avg_pool2d", ROW("", REDUCTION(1, 1))},
    {"rms_norm", ROW(NORM_KEYS, NORM(4), SHARDS(NORM))},
    {"layer_norm", ROW(NORM_KEYS, NORM(7), SHARDS(NORM))},
    {"dit_rms_norm_unary_fused rms_norm_pre_all_gather layer_norm_pre_all_gather "
     "layer_norm_post_all_gather",
     ROW(NORM_KEYS "activation use_2d_core_grid", REDUCTION(WF_VARIES, 4), OWN_PLACEMENT)},
    {"group_norm", ROW("num_groups epsilon channel_dim", REDUCTION(WF_VARIES, 24))},
    {"batch_norm_training", ROW("epsilon dimension momentum", REDUCTION(WF_VARIES, 7))},
    {"softmax", ROW("dimension numericStable", REDUCTION(1, 4 + WF_POLYNOMIAL), LOOPS(along_dims),
                    SHARDS(SOFTMAX))},
    {"sort", ROW("dim descending stable", REDUCTION(1, 16), .like_result = WF_OPERAND(0))},
    {"topk", ROW("k dim largest sorted", REDUCTION(1, 16))},
    {"sampling", ROW("seed", REDUCTION(WF_VARIES, 16), .has_effects = true, OWN_PLACEMENT)},
    {"avg_pool2d max_pool2d", ROW(POOL_KEYS, POOLS, SHARDS(POOL))},
    {"max_pool2d_with_indices", ROW(POOL_KEYS, POOLS)},

    {"matmul", ROW(MATMUL_KEYS, PRODUCT(2, matmul, wf_tt_transpose_operand), SHARDS(MATMUL))},
    {"linear",
     ROW(MATMUL_KEYS, PRODUCT(WF_VARIES, matmul, wf_tt_transpose_operand), SHARDS(MATMUL))},
    {"dot_general", ROW("batch_dims_lhs contract_dims_lhs batch_dims_rhs contract_dims_rhs",
                        PRODUCT(2, dot_general, wf_tt_renumber_dims))},
    {"sparse_matmul",
     ROW("is_input_a_sparse is_input_b_sparse nnz program_config", MATMUL(WF_VARIES))},
    {"conv1d conv3d convolution",
     ROW(CONVOLUTION_KEYS
         "length_dim depth_dim input_length input_depth padding_mode conv3d_config "
         "convolution_layout window_strides input_dilation weight_dilation window_reversal "
         "feature_group_count batch_group_count",
         CONVOLVES)},
    {"conv2d", ROW(CONVOLUTION_KEYS, CONVOLVES, LOOPS(conv), .piece = wf_tt_window_piece,
                   .absorb_pad = wf_tt_absorb_pad, SHARDS(CONVOLUTION))},
    {"conv_transpose2d",
     ROW(CONVOLUTION_KEYS "output_padding", WF_MATRIX_ROW(TRANSPOSED_CONVOLUTION, WF_VARIES),
         .row_major = FIRST_TWO, .dims = wf_tt_transposed_conv_dims, SHARDS(CONVOLUTION))},
    {"scaled_dot_product_attention", ROW(ATTENTION_KEYS, PREFILL_ATTENTION, LOOPS(attention),
                                         .is_cut_last = true, SHARDS(ATTENTION))},
    {"chunked_scaled_dot_product_attention", ROW(ATTENTION_KEYS, PREFILL_ATTENTION)},
    {"scaled_dot_product_attention_decode", ROW(ATTENTION_KEYS, DECODE_ATTENTION)},
    {"paged_scaled_dot_product_attention_decode",
     ROW(ATTENTION_KEYS, DECODE_ATTENTION, .partial = KEYS_AND_VALUES,
         .dims = wf_tt_paged_attention_dims)},
    {"flash_mla_prefill paged_flash_multi_latent_attention_decode indexer_score_dsa",
     ROW(ATTENTION_KEYS " chunk_start_idx cluster_axis", WF_MATRIX_ROW(ATTENTION, WF_VARIES),
         OWN_PLACEMENT)},
    /* They may drop out at random. */
    {"sdpa_fw sdpa_bw",
     ROW("mask_type dropout_probability return_intermediates", WF_MATRIX_ROW(ATTENTION, WF_VARIES),
         .has_effects = true, OWN_PLACEMENT)},

    {"concatenate_heads", ROW(HEAD_KEYS, WF_COPYING_ROW(1), SHARDS(INTERLEAVED))},
    {"nlp_concat_heads_decode", ROW(HEAD_KEYS, WF_COPYING_ROW(1), SHARDS(CONCAT_HEADS))},
    {"from_device nlp_concat_heads rearrange", ROW(HEAD_KEYS " pattern", WF_COPYING_ROW(1))},
    {"repeat repeat_interleave", ROW("repeat_dimensions repeat_dims repeats dim", WF_COPYING_ROW(1),
                                     LOOPS(repeat), .is_cut_last = true, SHARDS(INTERLEAVED))},
    {"reverse", ROW("dimensions", WF_COPYING_ROW(1), LOOPS(along_dims), .is_cut_last = true)},
    {"upsample", ROW("scale_factor mode", WF_COPYING_ROW(1), .row_major = WF_OPERAND(0))},
    {"upsample2d", ROW("scale_factor mode channel_last", WF_COPYING_ROW(1),
                       .row_major = WF_OPERAND(0), LOOPS(upsample))},
    {"broadcast", ROW("broadcast_dimensions", WF_MOVE_ROW(1), .loops = wf_pointwise_loops,
                      .piece = wf_tt_broadcast_piece, .fold = WF_FOLD_BROADCAST)},
    {"permute", ROW("permutation pad_value dim0 dim1", PERMUTES, SHARDS(RESHAPE))},
    {"transpose", ROW("permutation pad_value dim0 dim1", PERMUTES)},
    {"pad", ROW("padding value use_multicore", WF_MOVE_ROW(1), LOOPS(pad), .piece = wf_pad_piece,
                .fold = WF_FOLD_PAD, SHARDS(INTERLEAVED))},
    {"concat",
     ROW("dim", WF_MOVE_ROW(WF_VARIES), LOOPS(concat), .fold = WF_FOLD_CONCAT, SHARDS(CONCAT))},
    {"full ones zeros",
     ROW("shape fill_value", FILL, .loops = wf_pointwise_loops, .fold = WF_FOLD_SPLAT)},
    {"constant",
     ROW("value", FILL, .data_keys = "value", .loops = wf_literal_loops, .fold = WF_FOLD_SPLAT)},
    {"arange", ROW("start end step arange_dimension", FILL, LOOPS(arange))},
    {"rand load_tensor", ROW("size low high seed file_path", COPYING, .has_effects = true)},
    {"nlp_create_qkv_heads_decode", ROW(HEAD_KEYS, COPYING, SHARDS(CREATE_HEADS))},
    {"split_query_key_value_and_split_heads", ROW(HEAD_KEYS, COPYING, SHARDS(INTERLEAVED))},
    {"to_memory_config", ROW("", COPYING, SHARDS(RESHARD))},
    {"embedding_backward embedding_bw moe_expert_token_remap scatter to_device",
     ROW("dim scatter_reduce_type reduction_size", COPYING)},
    {"to_layout", ROW("", COPYING, RATE(TILIZE), .like_result = WF_OPERAND(0), SHARDS(TILIZE))},
    {"to_tensor_spec", ROW("", COPYING, RATE(TILIZE), OWN_PLACEMENT)},
    /* Its result is a new tensor, which the program may go on to update. */
    {"assign", ROW("", COPYING, .has_effects = true, OWN_PLACEMENT)},
    {"copy write_tensor", ROW("blocking cq_id", COPYING, .written = WF_OPERAND(1), OWN_PLACEMENT)},
    {"dump_tensor", ROW("file_path", COPYING, .has_effects = true, OWN_PLACEMENT)},
    {"prepare_conv2d_bias prepare_conv2d_weights prepare_conv_transpose2d_bias "
     "prepare_conv_transpose2d_weights prepare_conv3d_weights prepare_moe_compute_w0_w1_weights "
     "prepare_moe_compute_w2_weights",
     ROW(CONVOLUTION_KEYS
         "input_memory_config input_tensor_layout weights_format has_bias input_dtype "
         "output_padding mirror_kernel c_in_block alignment hidden_size intermediate_size",
         COPYING, IN_DRAM("the host prepares the weights"))},
    {"aggregate_tensor distribute_tensor mesh_shard",
     ROW("composer_config mapper_config cq_id shard_type shard_direction shard_shape shard_dims",
         COPYING, IN_DRAM("the host deals a tensor out to the chips"))},
    {"mesh_partition", ROW("dim cluster_axis", COPYING, .partial = WF_OPERAND(0),
                           .no_l1_result = "tt-mlir gives it only a result in DRAM")},
    {"all_gather all_to_all all_to_all_combine all_to_all_dispatch collective_broadcast "
     "collective_permute",
     ROW(EXPERT_KEYS
         " all_gather_dim split_dim concat_dim split_count replica_groups source_target_pairs",
         COPYING, COLLECTIVE)},
    {"point_to_point",
     ROW("sender_coord receiver_coord", COPYING, .written = WF_OPERAND(1), COLLECTIVE)},
    {"all_reduce all_reduce_async reduce_scatter",
     ROW(COLLECTIVE_KEYS "scatter_dim", REDUCTION(WF_VARIES, 1), RATE(ADD), COLLECTIVE)},
    /* These may take buffers and semaphores to work in. */
    {"all_to_all_dispatch_metadata selective_reduce_combine",
     ROW(EXPERT_KEYS, COPYING, .written = WF_OPERANDS_FROM(4), COLLECTIVE)},
    {"distributed_rms_norm distributed_layer_norm",
     ROW(COLLECTIVE_KEYS NORM_KEYS, REDUCTION(WF_VARIES, 4), .has_effects = true, COLLECTIVE)},
    {"moe_compute moe_gpt topk_router_gpt",
     ROW(EXPERT_KEYS " layer_id output_height_shard_dim output_width_shard_dim intermediate_size "
                     "has_bias activation_function mux_core_range_set",
         REDUCTION(WF_VARIES, 1), .has_effects = true, COLLECTIVE)},
    {"slice slice_static",
     ROW("begins ends step", WF_MOVE_ROW(1), .partial = WF_OPERAND(0), LOOPS(slice),
         .piece = wf_tt_slice_piece, .fold = WF_FOLD_SLICE, SHARDS(SLICE))},
    {"index", ROW("dim begin end step", WF_MOVE_ROW(1), .partial = WF_OPERAND(0), LOOPS(index),
                  .piece = wf_tt_index_piece, .fold = WF_FOLD_SLICE)},
    {"slice_dynamic", ROW("step", COPYING, .partial = WF_OPERAND(0), SHARDS(SLICE))},
    {"gather index_select",
     ROW("dim begin length stride step collapsed_slice_dims index_vector_dim indices_are_sorted "
         "offset_dims "
         "operand_batching_dims slice_sizes start_index_map start_indices_batching_dims",
         COPYING, .partial = WF_OPERAND(0))},
    {"embedding", ROW("", WF_COPYING_ROW(2), .partial = WF_OPERAND(1), .row_major = FIRST_TWO,
                      LOOPS(embedding), SHARDS(INTERLEAVED))},
    {"fill_cache paged_fill_cache update_cache",
     ROW("batch_offset share_cache", CACHE_UPDATE, SHARDS(CACHE_WRITE))},
    {"paged_update_cache", ROW("batch_offset share_cache", CACHE_UPDATE, SHARDS(PAGED_UPDATE))},
    {"reshape squeeze unsqueeze",
     ROW("shape dim", WF_RESHAPE_ROW(1), .piece = wf_tt_shaped_piece, SHARDS(RESHAPE))},
    {"get_device get_dimension_size",
     ROW("mesh_shape mesh_offset dimension", WF_KIND_ROW(MOVEMENT, WF_VARIES, 0, 0))},
    {"create_global_semaphore reset_global_semaphore allocate_moe_compute_semaphore",
     ROW("initial_value core_range_set core_range value output_height_shard_dim hidden_size "
         "mux_core_range_set",
         WF_KIND_ROW(MOVEMENT, WF_VARIES, 0, 0), .has_effects = true)},
    {"empty", ROW("shape", WF_EMPTY_ROW)},
    {"dealloc deallocate", ROW("force", WF_KIND_ROW(DEALLOCATE, WF_VARIES, 0, 0))},
};

const wf_dialect wf_dialect_tt = {"ttir ttnn", WF_OPS(ops)};

/* Where the two dialects differ. */
static const wf_descriptor ttir_ops[] = {
    {"empty", WF_OP_EMPTY, .format = WF_EMPTY_FORMAT, .verify = wf_verify_builtin_op,
     ROW("", WF_EMPTY_ROW)},
};

static const wf_descriptor ttnn_ops[] = {
    {"batch_norm_training",
     ROW("epsilon momentum", REDUCTION(WF_VARIES, 7), .written = WF_OPERAND(1) | WF_OPERAND(2))},
    {"adamw",
     ROW("lr beta1 beta2 beta1_pow beta2_pow epsilon weight_decay stochastic_rounding",
         WF_VECTOR_ROW(ELEMENTWISE, WF_VARIES, 12), .written = ~WF_OPERAND(1), OWN_PLACEMENT)},
};

const wf_dialect wf_dialect_ttir = {"ttir", WF_OPS(ttir_ops)};
const wf_dialect wf_dialect_ttnn = {"ttnn", WF_OPS(ttnn_ops)};
