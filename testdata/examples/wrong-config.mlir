// Each core's shard of the result is two tiles wide, but the config gives each core one.
!tile = !ttcore.tile<32x32, bf16>
#dram = #ttnn.buffer_type<dram>
#l1 = #ttnn.buffer_type<l1>
!x = tensor<32x64xbf16, #ttnn.ttnn_layout<(d0, d1) -> (d0, d1), <1x1>, memref<1x2x!tile, #dram>, <interleaved>>>
!w = tensor<64x512xbf16, #ttnn.ttnn_layout<(d0, d1) -> (d0, d1), <1x1>, memref<2x16x!tile, #dram>, <interleaved>>>
!y = tensor<32x512xbf16, #ttnn.ttnn_layout<(d0, d1) -> (d0, d1), <1x8>, memref<1x2x!tile, #l1>, <width_sharded>, core_ranges = <[#ttnn.core_range<(0,0), (7,0)>]>>>
func.func @project(%x: !x, %w: !w) -> !y {
  %y = "ttnn.matmul"(%x, %w) <{matmul_program_config = #ttnn.matmul_multi_core_reuse_multi_cast_1d_program_config<
    compute_with_storage_grid_size = #ttnn.core_coord<8, 8>, in0_block_w = 2, out_subblock_h = 1, out_subblock_w = 1,
    out_block_h = 1, out_block_w = 1, per_core_m = 1, per_core_n = 1, fuse_batch = true, mcast_in0 = true,
    gather_in0 = false, hop_cores = #ttnn.core_range_set<>, num_global_cb_receivers = 0, untilize_out = false>}> : (!x, !w) -> !y
  return %y : !y
}
