"builtin.module"() <{sym_name = "jit_floats"}> ({
  "func.func"() <{arg_attrs = [{}, {}], function_type = (tensor<12xf32>, tensor<12xf32>) -> (tensor<360xi32>, tensor<12xi1>), res_attrs = [{jax.result_info = "result[0]"}, {jax.result_info = "result[1]"}], sym_name = "main", sym_visibility = "public"}> ({
  ^bb0(%arg4: tensor<12xf32>, %arg5: tensor<12xf32>):
    %7 = "stablehlo.constant"() <{value = dense<1.310000e+02> : tensor<f32>}> : () -> tensor<f32>
    %8 = "stablehlo.broadcast_in_dim"(%7) <{broadcast_dimensions = array<i64>}> : (tensor<f32>) -> tensor<12xf32>
    %9 = "stablehlo.divide"(%arg4, %8) : (tensor<12xf32>, tensor<12xf32>) -> tensor<12xf32>
    %10 = "stablehlo.constant"() <{value = dense<1.600000e+01> : tensor<f32>}> : () -> tensor<f32>
    %11 = "stablehlo.broadcast_in_dim"(%10) <{broadcast_dimensions = array<i64>}> : (tensor<f32>) -> tensor<12xf32>
    %12 = "stablehlo.divide"(%arg5, %11) : (tensor<12xf32>, tensor<12xf32>) -> tensor<12xf32>
    %13 = "chlo.acos"(%9) : (tensor<12xf32>) -> tensor<12xf32>
    %14 = "chlo.asin"(%9) : (tensor<12xf32>) -> tensor<12xf32>
    %15 = "chlo.atanh"(%9) : (tensor<12xf32>) -> tensor<12xf32>
    %16 = "chlo.erf_inv"(%9) : (tensor<12xf32>) -> tensor<12xf32>
    %17 = "stablehlo.log_plus_one"(%9) : (tensor<12xf32>) -> tensor<12xf32>
    %18 = "stablehlo.tan"(%9) : (tensor<12xf32>) -> tensor<12xf32>
    %19 = "stablehlo.exponential_minus_one"(%9) : (tensor<12xf32>) -> tensor<12xf32>
    %20 = "chlo.sinh"(%9) : (tensor<12xf32>) -> tensor<12xf32>
    %21 = "chlo.asinh"(%12) : (tensor<12xf32>) -> tensor<12xf32>
    %22 = "chlo.atan"(%12) : (tensor<12xf32>) -> tensor<12xf32>
    %23 = "stablehlo.cbrt"(%12) : (tensor<12xf32>) -> tensor<12xf32>
    %24 = "stablehlo.cosine"(%12) : (tensor<12xf32>) -> tensor<12xf32>
    %25 = "stablehlo.sine"(%12) : (tensor<12xf32>) -> tensor<12xf32>
    %26 = "chlo.erf"(%12) : (tensor<12xf32>) -> tensor<12xf32>
    %27 = "chlo.erfc"(%12) : (tensor<12xf32>) -> tensor<12xf32>
    %28 = "stablehlo.tanh"(%12) : (tensor<12xf32>) -> tensor<12xf32>
    %29 = "chlo.lgamma"(%12) : (tensor<12xf32>) -> tensor<12xf32>
    %30 = "chlo.digamma"(%12) : (tensor<12xf32>) -> tensor<12xf32>
    %31 = "stablehlo.ceil"(%12) : (tensor<12xf32>) -> tensor<12xf32>
    %32 = "stablehlo.floor"(%12) : (tensor<12xf32>) -> tensor<12xf32>
    %33 = "stablehlo.sign"(%12) : (tensor<12xf32>) -> tensor<12xf32>
    %34 = "chlo.square"(%12) : (tensor<12xf32>) -> tensor<12xf32>
    %35 = "stablehlo.round_nearest_afz"(%12) : (tensor<12xf32>) -> tensor<12xf32>
    %36 = "func.call"(%12) <{callee = @round_0}> : (tensor<12xf32>) -> tensor<12xf32>
    %37 = "stablehlo.atan2"(%9, %12) : (tensor<12xf32>, tensor<12xf32>) -> tensor<12xf32>
    %38 = "stablehlo.remainder"(%12, %9) : (tensor<12xf32>, tensor<12xf32>) -> tensor<12xf32>
    %39 = "stablehlo.abs"(%12) : (tensor<12xf32>) -> tensor<12xf32>
    %40 = "stablehlo.power"(%39, %9) : (tensor<12xf32>, tensor<12xf32>) -> tensor<12xf32>
    %41 = "stablehlo.exponential"(%9) : (tensor<12xf32>) -> tensor<12xf32>
    %42 = "stablehlo.rsqrt"(%41) : (tensor<12xf32>) -> tensor<12xf32>
    %43 = "stablehlo.constant"() <{value = dense<-5.000000e-01> : tensor<f32>}> : () -> tensor<f32>
    %44 = "stablehlo.constant"() <{value = dense<2.500000e-01> : tensor<f32>}> : () -> tensor<f32>
    %45 = "stablehlo.broadcast_in_dim"(%43) <{broadcast_dimensions = array<i64>}> : (tensor<f32>) -> tensor<12xf32>
    %46 = "stablehlo.broadcast_in_dim"(%44) <{broadcast_dimensions = array<i64>}> : (tensor<f32>) -> tensor<12xf32>
    %47 = "stablehlo.clamp"(%45, %9, %46) : (tensor<12xf32>, tensor<12xf32>, tensor<12xf32>) -> tensor<12xf32>
    %48 = "stablehlo.reduce_precision"(%12) <{exponent_bits = 2 : i32, mantissa_bits = 1 : i32}> : (tensor<12xf32>) -> tensor<12xf32>
    %49 = "stablehlo.constant"() <{value = dense<9> : tensor<i32>}> : () -> tensor<i32>
    %50 = "stablehlo.constant"() <{value = dense<-9> : tensor<i32>}> : () -> tensor<i32>
    %51 = "func.call"(%48, %49, %50) <{callee = @clip}> : (tensor<12xf32>, tensor<i32>, tensor<i32>) -> tensor<12xf32>
    %52 = "stablehlo.concatenate"(%13, %14, %15, %16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31, %32, %33, %34, %35, %36, %37, %38, %40, %42, %47, %51) <{dimension = 0 : i64}> : (tensor<12xf32>, tensor<12xf32>, tensor<12xf32>, tensor<12xf32>, tensor<12xf32>, tensor<12xf32>, tensor<12xf32>, tensor<12xf32>, tensor<12xf32>, tensor<12xf32>, tensor<12xf32>, tensor<12xf32>, tensor<12xf32>, tensor<12xf32>, tensor<12xf32>, tensor<12xf32>, tensor<12xf32>, tensor<12xf32>, tensor<12xf32>, tensor<12xf32>, tensor<12xf32>, tensor<12xf32>, tensor<12xf32>, tensor<12xf32>, tensor<12xf32>, tensor<12xf32>, tensor<12xf32>, tensor<12xf32>, tensor<12xf32>, tensor<12xf32>) -> tensor<360xf32>
    %53 = "stablehlo.constant"() <{value = dense<2.560000e+02> : tensor<f32>}> : () -> tensor<f32>
    %54 = "stablehlo.broadcast_in_dim"(%53) <{broadcast_dimensions = array<i64>}> : (tensor<f32>) -> tensor<360xf32>
    %55 = "stablehlo.multiply"(%52, %54) : (tensor<360xf32>, tensor<360xf32>) -> tensor<360xf32>
    %56 = "stablehlo.round_nearest_afz"(%55) : (tensor<360xf32>) -> tensor<360xf32>
    %57 = "stablehlo.convert"(%56) : (tensor<360xf32>) -> tensor<360xi32>
    %58 = "stablehlo.log"(%9) : (tensor<12xf32>) -> tensor<12xf32>
    %59 = "stablehlo.is_finite"(%58) : (tensor<12xf32>) -> tensor<12xi1>
    "func.return"(%57, %59) : (tensor<360xi32>, tensor<12xi1>) -> ()
  }) : () -> ()
  "func.func"() <{arg_attrs = [{}], function_type = (tensor<12xf32>) -> tensor<12xf32>, res_attrs = [{}], sym_name = "round_0", sym_visibility = "private"}> ({
  ^bb0(%arg3: tensor<12xf32>):
    %6 = "stablehlo.round_nearest_even"(%arg3) : (tensor<12xf32>) -> tensor<12xf32>
    "func.return"(%6) : (tensor<12xf32>) -> ()
  }) : () -> ()
  "func.func"() <{arg_attrs = [{}, {}, {}], function_type = (tensor<12xf32>, tensor<i32>, tensor<i32>) -> tensor<12xf32>, res_attrs = [{}], sym_name = "clip", sym_visibility = "private"}> ({
  ^bb0(%arg0: tensor<12xf32>, %arg1: tensor<i32>, %arg2: tensor<i32>):
    %0 = "stablehlo.convert"(%arg2) : (tensor<i32>) -> tensor<f32>
    %1 = "stablehlo.broadcast_in_dim"(%0) <{broadcast_dimensions = array<i64>}> : (tensor<f32>) -> tensor<12xf32>
    %2 = "stablehlo.maximum"(%1, %arg0) : (tensor<12xf32>, tensor<12xf32>) -> tensor<12xf32>
    %3 = "stablehlo.convert"(%arg1) : (tensor<i32>) -> tensor<f32>
    %4 = "stablehlo.broadcast_in_dim"(%3) <{broadcast_dimensions = array<i64>}> : (tensor<f32>) -> tensor<12xf32>
    %5 = "stablehlo.minimum"(%4, %2) : (tensor<12xf32>, tensor<12xf32>) -> tensor<12xf32>
    "func.return"(%5) : (tensor<12xf32>) -> ()
  }) : () -> ()
}) {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} : () -> ()
