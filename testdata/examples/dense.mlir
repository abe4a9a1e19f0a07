// Two dense layers in f32, with a ReLU between. Their weights are four times the scratchpad's L1.
!x = tensor<64x256xf32>
!w = tensor<256x256xf32>
func.func @dense(%x: !x, %w1: !w {weft.constant}, %w2: !w {weft.constant}) -> !x {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : !x
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : !x) -> !x
  %h = linalg.matmul ins(%x, %w1 : !x, !w) outs(%zeros : !x) -> !x
  %relu = linalg.max ins(%h, %zeros : !x, !x) outs(%empty : !x) -> !x
  %y = linalg.matmul ins(%relu, %w2 : !x, !w) outs(%zeros : !x) -> !x
  return %y : !x
}
