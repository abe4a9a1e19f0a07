#dram = #ttnn.buffer_type<dram>
#host = #ttnn.buffer_type<system_memory>
#x = #ttnn.ttnn_layout<(d0, d1) -> (d0, d1), <1x1>, memref<64x16x!ttcore.tile<32x32, bf16>, #dram>, <interleaved>>
#w = #ttnn.ttnn_layout<(d0, d1) -> (d0, d1), <1x1>, memref<16x16x!ttcore.tile<32x32, bf16>, #dram>, <interleaved>>
#raw = #ttnn.ttnn_layout<(d0, d1) -> (d0, d1), <1x1>, memref<16x16x!ttcore.tile<32x32, bf16>, #host>>
!x = tensor<2048x512xbf16, #x>
!w = tensor<512x512xbf16, #w>
!raw = tensor<512x512xbf16, #raw>
func.func private @weights(%raw: !raw) -> !w {
  %device = "ttnn.get_device"() : () -> !ttnn.device
  %w = "ttnn.to_device"(%raw, %device) : (!raw, !ttnn.device) -> !w
  return %w : !w
}
func.func @main(%x: !x, %raw: !raw) -> !x {
  %w = ttcore.load_cached(@weights, [%raw]) : (!raw) -> !w
  %h = "ttnn.matmul"(%x, %w) : (!x, !w) -> !x
  %gate = "ttnn.silu"(%h) <{memory_config = #ttnn.memory_config<#dram, <interleaved>>}> : (!x) -> !x
  "ttnn.deallocate"(%h) <{force = false}> : (!x) -> ()
  %gated = "ttnn.multiply"(%gate, %x) : (!x, !x) -> !x
  "ttnn.deallocate"(%gate) <{force = false}> : (!x) -> ()
  %y = "ttnn.add"(%gated, %x) : (!x, !x) -> !x
  "ttnn.deallocate"(%gated) <{force = false}> : (!x) -> ()
  return %y : !x
}
