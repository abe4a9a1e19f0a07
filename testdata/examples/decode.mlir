// The MLP of a language model for one token of 32 users, as TTNN with every tensor in DRAM.
#dram = #ttnn.buffer_type<dram>
!tile = !ttcore.tile<32x32, bf16>
#x = #ttnn.ttnn_layout<(d0, d1) -> (d0, d1), <1x1>, memref<1x64x!tile, #dram>, <interleaved>>
#h = #ttnn.ttnn_layout<(d0, d1) -> (d0, d1), <1x1>, memref<1x128x!tile, #dram>, <interleaved>>
#up = #ttnn.ttnn_layout<(d0, d1) -> (d0, d1), <1x1>, memref<64x128x!tile, #dram>, <interleaved>>
#down = #ttnn.ttnn_layout<(d0, d1) -> (d0, d1), <1x1>, memref<128x64x!tile, #dram>, <interleaved>>
!x = tensor<32x2048xbf16, #x>
!h = tensor<32x4096xbf16, #h>
!up = tensor<2048x4096xbf16, #up>
!down = tensor<4096x2048xbf16, #down>
func.func @mlp(%x: !x, %up: !up, %down: !down) -> !x {
  %n = "ttnn.rms_norm"(%x) : (!x) -> !x
  %h = "ttnn.matmul"(%n, %up) <{activation = "silu"}> : (!x, !up) -> !h
  %d = "ttnn.matmul"(%h, %down) : (!h, !down) -> !x
  %y = "ttnn.add"(%d, %x) : (!x, !x) -> !x
  return %y : !x
}
