"builtin.module"() <{sym_name = "jit_integers"}> ({
  "func.func"() <{arg_attrs = [{}, {}, {}, {}], function_type = (tensor<16xi32>, tensor<16xi32>, tensor<16xui8>, tensor<16xui8>) -> (tensor<160xi32>, tensor<160xui8>, tensor<64xi1>, tensor<16xui8>, tensor<16xf32>, tensor<16xui8>, tensor<16x4xui8>, tensor<4xi32>), res_attrs = [{jax.result_info = "result[0][0]"}, {jax.result_info = "result[0][1]"}, {jax.result_info = "result[1]"}, {jax.result_info = "result[2]"}, {jax.result_info = "result[3]"}, {jax.result_info = "result[4]"}, {jax.result_info = "result[5]"}, {jax.result_info = "result[6]"}], sym_name = "main", sym_visibility = "public"}> ({
  ^bb0(%arg0: tensor<16xi32>, %arg1: tensor<16xi32>, %arg2: tensor<16xui8>, %arg3: tensor<16xui8>):
    %0 = "stablehlo.constant"() <{value = dense<[240, 241, 242, 243, 244, 245, 246, 247, 248, 249, 250, 251, 252, 253, 254, 255]> : tensor<16xui8>}> : () -> tensor<16xui8>
    %1 = "stablehlo.constant"() <{value = dense<5> : tensor<i32>}> : () -> tensor<i32>
    %2 = "stablehlo.broadcast_in_dim"(%1) <{broadcast_dimensions = array<i64>}> : (tensor<i32>) -> tensor<16xi32>
    %3 = "stablehlo.shift_right_arithmetic"(%arg1, %2) : (tensor<16xi32>, tensor<16xi32>) -> tensor<16xi32>
    %4 = "stablehlo.constant"() <{value = dense<5> : tensor<ui8>}> : () -> tensor<ui8>
    %5 = "stablehlo.broadcast_in_dim"(%4) <{broadcast_dimensions = array<i64>}> : (tensor<ui8>) -> tensor<16xui8>
    %6 = "stablehlo.shift_right_logical"(%arg3, %5) : (tensor<16xui8>, tensor<16xui8>) -> tensor<16xui8>
    %7 = "stablehlo.compare"(%arg0, %arg1) <{compare_type = #stablehlo<comparison_type SIGNED>, comparison_direction = #stablehlo<comparison_direction LT>}> : (tensor<16xi32>, tensor<16xi32>) -> tensor<16xi1>
    %8 = "stablehlo.compare"(%arg2, %arg3) <{compare_type = #stablehlo<comparison_type UNSIGNED>, comparison_direction = #stablehlo<comparison_direction GT>}> : (tensor<16xui8>, tensor<16xui8>) -> tensor<16xi1>
    %9 = "stablehlo.divide"(%arg0, %3) : (tensor<16xi32>, tensor<16xi32>) -> tensor<16xi32>
    %10 = "stablehlo.remainder"(%arg0, %3) : (tensor<16xi32>, tensor<16xi32>) -> tensor<16xi32>
    %11 = "stablehlo.maximum"(%arg0, %3) : (tensor<16xi32>, tensor<16xi32>) -> tensor<16xi32>
    %12 = "stablehlo.shift_left"(%arg0, %3) : (tensor<16xi32>, tensor<16xi32>) -> tensor<16xi32>
    %13 = "stablehlo.shift_right_logical"(%arg0, %3) : (tensor<16xi32>, tensor<16xi32>) -> tensor<16xi32>
    %14 = "stablehlo.shift_right_arithmetic"(%arg0, %3) : (tensor<16xi32>, tensor<16xi32>) -> tensor<16xi32>
    %15 = "stablehlo.xor"(%arg0, %3) : (tensor<16xi32>, tensor<16xi32>) -> tensor<16xi32>
    %16 = "stablehlo.sign"(%arg0) : (tensor<16xi32>) -> tensor<16xi32>
    %17 = "stablehlo.popcnt"(%arg0) : (tensor<16xi32>) -> tensor<16xi32>
    %18 = "stablehlo.count_leading_zeros"(%arg0) : (tensor<16xi32>) -> tensor<16xi32>
    %19 = "stablehlo.concatenate"(%9, %10, %11, %12, %13, %14, %15, %16, %17, %18) <{dimension = 0 : i64}> : (tensor<16xi32>, tensor<16xi32>, tensor<16xi32>, tensor<16xi32>, tensor<16xi32>, tensor<16xi32>, tensor<16xi32>, tensor<16xi32>, tensor<16xi32>, tensor<16xi32>) -> tensor<160xi32>
    %20 = "stablehlo.divide"(%arg2, %6) : (tensor<16xui8>, tensor<16xui8>) -> tensor<16xui8>
    %21 = "stablehlo.remainder"(%arg2, %6) : (tensor<16xui8>, tensor<16xui8>) -> tensor<16xui8>
    %22 = "stablehlo.maximum"(%arg2, %6) : (tensor<16xui8>, tensor<16xui8>) -> tensor<16xui8>
    %23 = "stablehlo.shift_left"(%arg2, %6) : (tensor<16xui8>, tensor<16xui8>) -> tensor<16xui8>
    %24 = "stablehlo.shift_right_logical"(%arg2, %6) : (tensor<16xui8>, tensor<16xui8>) -> tensor<16xui8>
    %25 = "stablehlo.shift_right_arithmetic"(%arg2, %6) : (tensor<16xui8>, tensor<16xui8>) -> tensor<16xui8>
    %26 = "stablehlo.xor"(%arg2, %6) : (tensor<16xui8>, tensor<16xui8>) -> tensor<16xui8>
    %27 = "stablehlo.constant"() <{value = dense<0> : tensor<ui8>}> : () -> tensor<ui8>
    %28 = "stablehlo.broadcast_in_dim"(%27) <{broadcast_dimensions = array<i64>}> : (tensor<ui8>) -> tensor<16xui8>
    %29 = "stablehlo.compare"(%arg2, %28) <{compare_type = #stablehlo<comparison_type UNSIGNED>, comparison_direction = #stablehlo<comparison_direction EQ>}> : (tensor<16xui8>, tensor<16xui8>) -> tensor<16xi1>
    %30 = "stablehlo.constant"() <{value = dense<0> : tensor<ui8>}> : () -> tensor<ui8>
    %31 = "stablehlo.broadcast_in_dim"(%30) <{broadcast_dimensions = array<i64>}> : (tensor<ui8>) -> tensor<16xui8>
    %32 = "stablehlo.constant"() <{value = dense<1> : tensor<ui8>}> : () -> tensor<ui8>
    %33 = "stablehlo.broadcast_in_dim"(%32) <{broadcast_dimensions = array<i64>}> : (tensor<ui8>) -> tensor<16xui8>
    %34 = "stablehlo.select"(%29, %31, %33) : (tensor<16xi1>, tensor<16xui8>, tensor<16xui8>) -> tensor<16xui8>
    %35 = "stablehlo.popcnt"(%arg2) : (tensor<16xui8>) -> tensor<16xui8>
    %36 = "stablehlo.count_leading_zeros"(%arg2) : (tensor<16xui8>) -> tensor<16xui8>
    %37 = "stablehlo.concatenate"(%20, %21, %22, %23, %24, %25, %26, %34, %35, %36) <{dimension = 0 : i64}> : (tensor<16xui8>, tensor<16xui8>, tensor<16xui8>, tensor<16xui8>, tensor<16xui8>, tensor<16xui8>, tensor<16xui8>, tensor<16xui8>, tensor<16xui8>, tensor<16xui8>) -> tensor<160xui8>
    %38 = "stablehlo.or"(%7, %8) : (tensor<16xi1>, tensor<16xi1>) -> tensor<16xi1>
    %39 = "stablehlo.minimum"(%7, %8) : (tensor<16xi1>, tensor<16xi1>) -> tensor<16xi1>
    %40 = "stablehlo.compare"(%7, %8) <{compare_type = #stablehlo<comparison_type UNSIGNED>, comparison_direction = #stablehlo<comparison_direction LT>}> : (tensor<16xi1>, tensor<16xi1>) -> tensor<16xi1>
    %41 = "stablehlo.not"(%7) : (tensor<16xi1>) -> tensor<16xi1>
    %42 = "stablehlo.concatenate"(%38, %39, %40, %41) <{dimension = 0 : i64}> : (tensor<16xi1>, tensor<16xi1>, tensor<16xi1>, tensor<16xi1>) -> tensor<64xi1>
    %43 = "stablehlo.select"(%7, %arg2, %0) : (tensor<16xi1>, tensor<16xui8>, tensor<16xui8>) -> tensor<16xui8>
    %44 = "stablehlo.convert"(%arg2) : (tensor<16xui8>) -> tensor<16xf32>
    %45 = "stablehlo.convert"(%arg0) : (tensor<16xi32>) -> tensor<16xf32>
    %46 = "stablehlo.constant"() <{value = dense<3.000000e+00> : tensor<f32>}> : () -> tensor<f32>
    %47 = "stablehlo.broadcast_in_dim"(%46) <{broadcast_dimensions = array<i64>}> : (tensor<f32>) -> tensor<16xf32>
    %48 = "stablehlo.multiply"(%45, %47) : (tensor<16xf32>, tensor<16xf32>) -> tensor<16xf32>
    %49 = "stablehlo.convert"(%48) : (tensor<16xf32>) -> tensor<16xui8>
    %50 = "stablehlo.bitcast_convert"(%arg0) : (tensor<16xi32>) -> tensor<16x4xui8>
    %51 = "stablehlo.reshape"(%arg2) : (tensor<16xui8>) -> tensor<4x4xui8>
    %52 = "stablehlo.bitcast_convert"(%51) : (tensor<4x4xui8>) -> tensor<4xi32>
    "func.return"(%19, %37, %42, %43, %44, %49, %50, %52) : (tensor<160xi32>, tensor<160xui8>, tensor<64xi1>, tensor<16xui8>, tensor<16xf32>, tensor<16xui8>, tensor<16x4xui8>, tensor<4xi32>) -> ()
  }) : () -> ()
}) {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} : () -> ()
