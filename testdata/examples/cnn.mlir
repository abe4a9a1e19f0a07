// An int8 classifier of 32x32 images: a stem, one inverted bottleneck with a residual, and a head.
// The weights are arguments that are marked as constant.
!i8 = tensor<1xi8>
!i32 = tensor<1xi32>
!narrow = tensor<1x16x16x8xi8>
!narrow_sums = tensor<1x16x16x8xi32>
!wide = tensor<1x16x16x48xi8>
!wide_sums = tensor<1x16x16x48xi32>

func.func @main(%image: tensor<1x32x32x3xi8>,
                %stem_w: tensor<8x3x3x3xi8> {weft.constant}, %stem_b: tensor<8xi32> {weft.constant},
                %expand_w: tensor<48x1x1x8xi8> {weft.constant}, %expand_b: tensor<48xi32> {weft.constant},
                %filter_w: tensor<3x3x48x1xi8> {weft.constant}, %filter_b: tensor<48xi32> {weft.constant},
                %project_w: tensor<8x1x1x48xi8> {weft.constant}, %project_b: tensor<8xi32> {weft.constant},
                %head_w: tensor<10x4x4x8xi8> {weft.constant}, %head_b: tensor<10xi32> {weft.constant})
    -> tensor<1x1x1x10xi8> {
  %zero = "tosa.const"() <{values = dense<0> : !i8}> : () -> !i8
  %zero32 = "tosa.const"() <{values = dense<0> : !i32}> : () -> !i32
  %one = "tosa.const"() <{values = dense<1073741824> : !i32}> : () -> !i32
  %by1 = "tosa.const"() <{values = dense<30> : !i8}> : () -> !i8
  %by2 = "tosa.const"() <{values = dense<31> : !i8}> : () -> !i8
  %by256 = "tosa.const"() <{values = dense<38> : !i8}> : () -> !i8
  %by512 = "tosa.const"() <{values = dense<39> : !i8}> : () -> !i8

  %0 = tosa.conv2d %image, %stem_w, %stem_b, %zero, %zero {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 1, 0, 1>, stride = array<i64: 2, 2>} : (tensor<1x32x32x3xi8>, tensor<8x3x3x3xi8>, tensor<8xi32>, !i8, !i8) -> !narrow_sums
  %stem = tosa.rescale %0, %one, %by512, %zero32, %zero {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = DOUBLE_ROUND, scale32 = true} : (!narrow_sums, !i32, !i8, !i32, !i8) -> !narrow

  %1 = tosa.conv2d %stem, %expand_w, %expand_b, %zero, %zero {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (!narrow, tensor<48x1x1x8xi8>, tensor<48xi32>, !i8, !i8) -> !wide_sums
  %2 = tosa.rescale %1, %one, %by256, %zero32, %zero {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = DOUBLE_ROUND, scale32 = true} : (!wide_sums, !i32, !i8, !i32, !i8) -> !wide
  %expanded = tosa.clamp %2 {max_val = 127 : i8, min_val = 0 : i8} : (!wide) -> !wide
  %3 = tosa.depthwise_conv2d %expanded, %filter_w, %filter_b, %zero, %zero {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 1, 1, 1, 1>, stride = array<i64: 1, 1>} : (!wide, tensor<3x3x48x1xi8>, tensor<48xi32>, !i8, !i8) -> !wide_sums
  %4 = tosa.rescale %3, %one, %by256, %zero32, %zero {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = DOUBLE_ROUND, scale32 = true} : (!wide_sums, !i32, !i8, !i32, !i8) -> !wide
  %filtered = tosa.clamp %4 {max_val = 127 : i8, min_val = 0 : i8} : (!wide) -> !wide
  %5 = tosa.conv2d %filtered, %project_w, %project_b, %zero, %zero {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (!wide, tensor<8x1x1x48xi8>, tensor<8xi32>, !i8, !i8) -> !narrow_sums
  %projected = tosa.rescale %5, %one, %by512, %zero32, %zero {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = DOUBLE_ROUND, scale32 = true} : (!narrow_sums, !i32, !i8, !i32, !i8) -> !narrow

  %6 = tosa.rescale %stem, %one, %by1, %zero, %zero32 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = DOUBLE_ROUND, scale32 = true} : (!narrow, !i32, !i8, !i8, !i32) -> !narrow_sums
  %7 = tosa.rescale %projected, %one, %by1, %zero, %zero32 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = DOUBLE_ROUND, scale32 = true} : (!narrow, !i32, !i8, !i8, !i32) -> !narrow_sums
  %8 = tosa.add %6, %7 : (!narrow_sums, !narrow_sums) -> !narrow_sums
  %residual = tosa.rescale %8, %one, %by2, %zero32, %zero {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = DOUBLE_ROUND, scale32 = true} : (!narrow_sums, !i32, !i8, !i32, !i8) -> !narrow

  %pooled = tosa.avg_pool2d %residual, %zero, %zero {acc_type = i32, kernel = array<i64: 4, 4>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 4, 4>} : (!narrow, !i8, !i8) -> tensor<1x4x4x8xi8>
  %9 = tosa.conv2d %pooled, %head_w, %head_b, %zero, %zero {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x4x4x8xi8>, tensor<10x4x4x8xi8>, tensor<10xi32>, !i8, !i8) -> tensor<1x1x1x10xi32>
  %scores = tosa.rescale %9, %one, %by512, %zero32, %zero {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = DOUBLE_ROUND, scale32 = true} : (tensor<1x1x1x10xi32>, !i32, !i8, !i32, !i8) -> tensor<1x1x1x10xi8>
  return %scores : tensor<1x1x1x10xi8>
}
