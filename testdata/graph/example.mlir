!x = tensor<32x64xf32>
!w = tensor<64x64xf32>
!row = tensor<1x64xf32>
func.func @layer(%x: !x, %w: !w {weft.constant}, %variance: !row {weft.constant}) -> !x {
  %turned = "ttir.permute"(%w) <{permutation = array<i64: 1, 0>}> : (!w) -> !w
  %product = "ttir.matmul"(%x, %turned) : (!x, !w) -> !x
  %scale = "ttir.rsqrt"(%variance) : (!row) -> !row
  %scales = "ttir.broadcast"(%scale) <{broadcast_dimensions = array<i64: 32, 1>}> : (!row) -> !x
  %y = "ttir.multiply"(%product, %scales) : (!x, !x) -> !x
  return %y : !x
}
