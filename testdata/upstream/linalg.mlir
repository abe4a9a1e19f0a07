// Floats, named ops, a constant to transpose, and a function that is called twice.
#same = affine_map<(i, j) -> (i, j)>
#column = affine_map<(i, j) -> (j)>
!x = tensor<12x8xf32>
!w = tensor<8x8xf32>

func.func @main(%x: !x, %w: !w {weft.constant}, %bias: tensor<8xf32> {weft.constant}) -> !x {
  %empty = tensor.empty() : !w
  %turned = linalg.transpose ins(%w : !w) outs(%empty : !w) permutation = [1, 0]
  %hidden = call @layer(%x, %turned, %bias) : (!x, !w, tensor<8xf32>) -> !x
  %y = call @layer(%hidden, %w, %bias) : (!x, !w, tensor<8xf32>) -> !x
  %out = tensor.empty() : !x
  %sum = linalg.add ins(%y, %hidden : !x, !x) outs(%out : !x) -> !x
  return %sum : !x
}

func.func private @layer(%x: !x, %w: !w, %bias: tensor<8xf32>) -> !x {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : !x
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : !x) -> !x
  %product = linalg.matmul ins(%x, %w : !x, !w) outs(%zeros : !x) -> !x
  %y = linalg.generic {indexing_maps = [#same, #column, #same], iterator_types = ["parallel", "parallel"]}
      ins(%product, %bias : !x, tensor<8xf32>) outs(%empty : !x) {
  ^bb0(%p: f32, %b: f32, %unused: f32):
    %biased = arith.addf %p, %b : f32
    %positive = arith.maximumf %biased, %zero : f32
    linalg.yield %positive : f32
  } -> !x
  return %y : !x
}
