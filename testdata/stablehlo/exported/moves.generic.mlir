"builtin.module"() <{sym_name = "jit_moves"}> ({
  "func.func"() <{arg_attrs = [{}, {}, {}], function_type = (tensor<3x4x5xf32>, tensor<f32>, tensor<2500xi32>) -> (tensor<6x10xf32>, tensor<2x2x2xf32>, tensor<3x4x5xf32>, tensor<3x5x5xf32>, tensor<3x2x4x5xf32>, tensor<3x9x9xf32>, tensor<2x3xf32>, tensor<2500xi32>), res_attrs = [{jax.result_info = "result[0]"}, {jax.result_info = "result[1]"}, {jax.result_info = "result[2]"}, {jax.result_info = "result[3]"}, {jax.result_info = "result[4]"}, {jax.result_info = "result[5]"}, {jax.result_info = "result[6]"}, {jax.result_info = "result[7]"}], sym_name = "main", sym_visibility = "public"}> ({
  ^bb0(%arg0: tensor<3x4x5xf32>, %arg1: tensor<f32>, %arg2: tensor<2500xi32>):
    %0 = "stablehlo.transpose"(%arg0) <{permutation = array<i64: 2, 0, 1>}> : (tensor<3x4x5xf32>) -> tensor<5x3x4xf32>
    %1 = "stablehlo.reshape"(%0) : (tensor<5x3x4xf32>) -> tensor<6x10xf32>
    %2 = "stablehlo.slice"(%arg0) <{limit_indices = array<i64: 3, 4, 5>, start_indices = array<i64: 1, 0, 1>, strides = array<i64: 1, 2, 3>}> : (tensor<3x4x5xf32>) -> tensor<2x2x2xf32>
    %3 = "stablehlo.reverse"(%arg0) <{dimensions = array<i64: 0, 2>}> : (tensor<3x4x5xf32>) -> tensor<3x4x5xf32>
    %4 = "stablehlo.slice"(%arg0) <{limit_indices = array<i64: 3, 0, 5>, start_indices = array<i64: 0, 0, 0>, strides = array<i64: 1, 1, 1>}> : (tensor<3x4x5xf32>) -> tensor<3x0x5xf32>
    %5 = "stablehlo.slice"(%arg0) <{limit_indices = array<i64: 3, 1, 5>, start_indices = array<i64: 0, 0, 0>, strides = array<i64: 1, 1, 1>}> : (tensor<3x4x5xf32>) -> tensor<3x1x5xf32>
    %6 = "stablehlo.concatenate"(%arg0, %4, %5) <{dimension = 1 : i64}> : (tensor<3x4x5xf32>, tensor<3x0x5xf32>, tensor<3x1x5xf32>) -> tensor<3x5x5xf32>
    %7 = "stablehlo.slice"(%arg0) <{limit_indices = array<i64: 3, 1, 5>, start_indices = array<i64: 0, 0, 0>, strides = array<i64: 1, 1, 1>}> : (tensor<3x4x5xf32>) -> tensor<3x1x5xf32>
    %8 = "stablehlo.broadcast_in_dim"(%7) <{broadcast_dimensions = array<i64: 0, 2, 3>}> : (tensor<3x1x5xf32>) -> tensor<3x2x4x5xf32>
    %9 = "stablehlo.pad"(%arg0, %arg1) <{edge_padding_high = array<i64: -1, 1, 0>, edge_padding_low = array<i64: 1, -2, 0>, interior_padding = array<i64: 0, 2, 1>}> : (tensor<3x4x5xf32>, tensor<f32>) -> tensor<3x9x9xf32>
    %10 = "stablehlo.iota"() <{iota_dimension = 1 : i64}> : () -> tensor<2x3xf32>
    %11 = "stablehlo.reverse"(%arg2) <{dimensions = array<i64: 0>}> : (tensor<2500xi32>) -> tensor<2500xi32>
    "func.return"(%1, %2, %3, %6, %8, %9, %10, %11) : (tensor<6x10xf32>, tensor<2x2x2xf32>, tensor<3x4x5xf32>, tensor<3x5x5xf32>, tensor<3x2x4x5xf32>, tensor<3x9x9xf32>, tensor<2x3xf32>, tensor<2500xi32>) -> ()
  }) : () -> ()
}) {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} : () -> ()
