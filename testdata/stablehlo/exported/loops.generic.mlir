"builtin.module"() <{sym_name = "jit_loops"}> ({
  "func.func"() <{arg_attrs = [{}, {}], function_type = (tensor<4xi32>, tensor<3x4xi32>) -> (tensor<4xi32>, tensor<3xi32>, tensor<4xi32>, tensor<4xi32>, tensor<4xi32>, tensor<4xi32>), res_attrs = [{jax.result_info = "result[0][0]"}, {jax.result_info = "result[0][1]"}, {jax.result_info = "result[1]"}, {jax.result_info = "result[2][0]"}, {jax.result_info = "result[2][1]"}, {jax.result_info = "result[2][2]"}], sym_name = "main", sym_visibility = "public"}> ({
  ^bb0(%arg17: tensor<4xi32>, %arg18: tensor<3x4xi32>):
    %31 = "stablehlo.constant"() <{value = dense<0> : tensor<i32>}> : () -> tensor<i32>
    %32 = "stablehlo.broadcast_in_dim"(%31) <{broadcast_dimensions = array<i64>}> : (tensor<i32>) -> tensor<3xi32>
    %33 = "stablehlo.constant"() <{value = dense<0> : tensor<i32>}> : () -> tensor<i32>
    %34:4 = "stablehlo.while"(%arg18, %33, %arg17, %32) ({
    ^bb0(%arg29: tensor<3x4xi32>, %arg30: tensor<i32>, %arg31: tensor<4xi32>, %arg32: tensor<3xi32>):
      %83 = "stablehlo.constant"() <{value = dense<3> : tensor<i32>}> : () -> tensor<i32>
      %84 = "stablehlo.compare"(%arg30, %83) <{compare_type = #stablehlo<comparison_type SIGNED>, comparison_direction = #stablehlo<comparison_direction LT>}> : (tensor<i32>, tensor<i32>) -> tensor<i1>
      "stablehlo.return"(%84) : (tensor<i1>) -> ()
    }, {
    ^bb0(%arg25: tensor<3x4xi32>, %arg26: tensor<i32>, %arg27: tensor<4xi32>, %arg28: tensor<3xi32>):
      %75 = "stablehlo.constant"() <{value = dense<0> : tensor<i32>}> : () -> tensor<i32>
      %76 = "stablehlo.dynamic_slice"(%arg25, %arg26, %75) <{slice_sizes = array<i64: 1, 4>}> : (tensor<3x4xi32>, tensor<i32>, tensor<i32>) -> tensor<1x4xi32>
      %77 = "stablehlo.reshape"(%76) : (tensor<1x4xi32>) -> tensor<4xi32>
      %78:2 = "func.call"(%arg27, %77) <{callee = @closed_call}> : (tensor<4xi32>, tensor<4xi32>) -> (tensor<4xi32>, tensor<i32>)
      %79 = "stablehlo.broadcast_in_dim"(%78#1) <{broadcast_dimensions = array<i64>}> : (tensor<i32>) -> tensor<1xi32>
      %80 = "stablehlo.dynamic_update_slice"(%arg28, %79, %arg26) : (tensor<3xi32>, tensor<1xi32>, tensor<i32>) -> tensor<3xi32>
      %81 = "stablehlo.constant"() <{value = dense<1> : tensor<i32>}> : () -> tensor<i32>
      %82 = "stablehlo.add"(%arg26, %81) : (tensor<i32>, tensor<i32>) -> tensor<i32>
      "stablehlo.return"(%arg25, %82, %78#0, %80) : (tensor<3x4xi32>, tensor<i32>, tensor<4xi32>, tensor<3xi32>) -> ()
    }) : (tensor<3x4xi32>, tensor<i32>, tensor<4xi32>, tensor<3xi32>) -> (tensor<3x4xi32>, tensor<i32>, tensor<4xi32>, tensor<3xi32>)
    %35 = "stablehlo.constant"() <{value = dense<0> : tensor<i32>}> : () -> tensor<i32>
    %36 = "stablehlo.constant"() <{value = dense<0> : tensor<i32>}> : () -> tensor<i32>
    %37:3 = "stablehlo.while"(%36, %35, %arg17) ({
    ^bb0(%arg22: tensor<i32>, %arg23: tensor<i32>, %arg24: tensor<4xi32>):
      %73 = "stablehlo.constant"() <{value = dense<3> : tensor<i32>}> : () -> tensor<i32>
      %74 = "stablehlo.compare"(%arg22, %73) <{compare_type = #stablehlo<comparison_type SIGNED>, comparison_direction = #stablehlo<comparison_direction LT>}> : (tensor<i32>, tensor<i32>) -> tensor<i1>
      "stablehlo.return"(%74) : (tensor<i1>) -> ()
    }, {
    ^bb0(%arg19: tensor<i32>, %arg20: tensor<i32>, %arg21: tensor<4xi32>):
      %70:2 = "func.call"(%arg20, %arg21) <{callee = @closed_call_5}> : (tensor<i32>, tensor<4xi32>) -> (tensor<i32>, tensor<4xi32>)
      %71 = "stablehlo.constant"() <{value = dense<1> : tensor<i32>}> : () -> tensor<i32>
      %72 = "stablehlo.add"(%arg19, %71) : (tensor<i32>, tensor<i32>) -> tensor<i32>
      "stablehlo.return"(%72, %70#0, %70#1) : (tensor<i32>, tensor<i32>, tensor<4xi32>) -> ()
    }) : (tensor<i32>, tensor<i32>, tensor<4xi32>) -> (tensor<i32>, tensor<i32>, tensor<4xi32>)
    %38 = "stablehlo.slice"(%arg17) <{limit_indices = array<i64: 1>, start_indices = array<i64: 0>, strides = array<i64: 1>}> : (tensor<4xi32>) -> tensor<1xi32>
    %39 = "stablehlo.reshape"(%38) : (tensor<1xi32>) -> tensor<i32>
    %40 = "stablehlo.slice"(%arg17) <{limit_indices = array<i64: 1>, start_indices = array<i64: 0>, strides = array<i64: 1>}> : (tensor<4xi32>) -> tensor<1xi32>
    %41 = "stablehlo.reshape"(%40) : (tensor<1xi32>) -> tensor<i32>
    %42 = "stablehlo.negate"(%41) : (tensor<i32>) -> tensor<i32>
    %43 = "stablehlo.slice"(%arg17) <{limit_indices = array<i64: 1>, start_indices = array<i64: 0>, strides = array<i64: 1>}> : (tensor<4xi32>) -> tensor<1xi32>
    %44 = "stablehlo.reshape"(%43) : (tensor<1xi32>) -> tensor<i32>
    %45 = "stablehlo.constant"() <{value = dense<0> : tensor<i32>}> : () -> tensor<i32>
    %46 = "stablehlo.multiply"(%44, %45) : (tensor<i32>, tensor<i32>) -> tensor<i32>
    %47 = "stablehlo.constant"() <{value = dense<1> : tensor<i32>}> : () -> tensor<i32>
    %48 = "stablehlo.add"(%46, %47) : (tensor<i32>, tensor<i32>) -> tensor<i32>
    %49 = "stablehlo.constant"() <{value = dense<0> : tensor<i32>}> : () -> tensor<i32>
    %50 = "stablehlo.constant"() <{value = dense<2> : tensor<i32>}> : () -> tensor<i32>
    %51 = "stablehlo.clamp"(%49, %39, %50) : (tensor<i32>, tensor<i32>, tensor<i32>) -> tensor<i32>
    %52 = "stablehlo.case"(%51) ({
      %69 = "stablehlo.negate"(%arg17) : (tensor<4xi32>) -> tensor<4xi32>
      "stablehlo.return"(%69) : (tensor<4xi32>) -> ()
    }, {
      %68 = "stablehlo.abs"(%arg17) : (tensor<4xi32>) -> tensor<4xi32>
      "stablehlo.return"(%68) : (tensor<4xi32>) -> ()
    }, {
      %67 = "stablehlo.composite"(%arg17) <{composite_attributes = {}, decomposition = @test.twice_13, name = "test.twice", version = 0 : i32}> : (tensor<4xi32>) -> tensor<4xi32>
      "stablehlo.return"(%67) : (tensor<4xi32>) -> ()
    }) : (tensor<i32>) -> tensor<4xi32>
    %53 = "stablehlo.constant"() <{value = dense<0> : tensor<i32>}> : () -> tensor<i32>
    %54 = "stablehlo.constant"() <{value = dense<2> : tensor<i32>}> : () -> tensor<i32>
    %55 = "stablehlo.clamp"(%53, %42, %54) : (tensor<i32>, tensor<i32>, tensor<i32>) -> tensor<i32>
    %56 = "stablehlo.case"(%55) ({
      %66 = "stablehlo.negate"(%arg17) : (tensor<4xi32>) -> tensor<4xi32>
      "stablehlo.return"(%66) : (tensor<4xi32>) -> ()
    }, {
      %65 = "stablehlo.abs"(%arg17) : (tensor<4xi32>) -> tensor<4xi32>
      "stablehlo.return"(%65) : (tensor<4xi32>) -> ()
    }, {
      %64 = "stablehlo.composite"(%arg17) <{composite_attributes = {}, decomposition = @test.twice_13, name = "test.twice", version = 0 : i32}> : (tensor<4xi32>) -> tensor<4xi32>
      "stablehlo.return"(%64) : (tensor<4xi32>) -> ()
    }) : (tensor<i32>) -> tensor<4xi32>
    %57 = "stablehlo.constant"() <{value = dense<0> : tensor<i32>}> : () -> tensor<i32>
    %58 = "stablehlo.constant"() <{value = dense<2> : tensor<i32>}> : () -> tensor<i32>
    %59 = "stablehlo.clamp"(%57, %48, %58) : (tensor<i32>, tensor<i32>, tensor<i32>) -> tensor<i32>
    %60 = "stablehlo.case"(%59) ({
      %63 = "stablehlo.negate"(%arg17) : (tensor<4xi32>) -> tensor<4xi32>
      "stablehlo.return"(%63) : (tensor<4xi32>) -> ()
    }, {
      %62 = "stablehlo.abs"(%arg17) : (tensor<4xi32>) -> tensor<4xi32>
      "stablehlo.return"(%62) : (tensor<4xi32>) -> ()
    }, {
      %61 = "stablehlo.composite"(%arg17) <{composite_attributes = {}, decomposition = @test.twice_13, name = "test.twice", version = 0 : i32}> : (tensor<4xi32>) -> tensor<4xi32>
      "stablehlo.return"(%61) : (tensor<4xi32>) -> ()
    }) : (tensor<i32>) -> tensor<4xi32>
    "func.return"(%34#2, %34#3, %37#2, %52, %56, %60) : (tensor<4xi32>, tensor<3xi32>, tensor<4xi32>, tensor<4xi32>, tensor<4xi32>, tensor<4xi32>) -> ()
  }) : () -> ()
  "func.func"() <{function_type = (tensor<4xi32>, tensor<4xi32>) -> (tensor<4xi32>, tensor<i32>), res_attrs = [{}, {}], sym_name = "closed_call", sym_visibility = "private"}> ({
  ^bb0(%arg15: tensor<4xi32>, %arg16: tensor<4xi32>):
    %28 = "stablehlo.composite"(%arg15) <{composite_attributes = {}, decomposition = @test.twice, name = "test.twice", version = 0 : i32}> : (tensor<4xi32>) -> tensor<4xi32>
    %29 = "stablehlo.subtract"(%28, %arg16) : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
    %30 = "func.call"(%arg15) <{callee = @argmin}> : (tensor<4xi32>) -> tensor<i32>
    "func.return"(%29, %30) : (tensor<4xi32>, tensor<i32>) -> ()
  }) : () -> ()
  "func.func"() <{function_type = (tensor<4xi32>) -> tensor<4xi32>, res_attrs = [{}], sym_name = "test.twice", sym_visibility = "private"}> ({
  ^bb0(%arg14: tensor<4xi32>):
    %27 = "stablehlo.add"(%arg14, %arg14) : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
    "func.return"(%27) : (tensor<4xi32>) -> ()
  }) : () -> ()
  "func.func"() <{function_type = (tensor<4xi32>) -> tensor<i32>, sym_name = "argmin", sym_visibility = "private"}> ({
  ^bb0(%arg9: tensor<4xi32>):
    %14 = "stablehlo.iota"() <{iota_dimension = 0 : i64}> : () -> tensor<4xi32>
    %15 = "stablehlo.constant"() <{value = dense<2147483647> : tensor<i32>}> : () -> tensor<i32>
    %16 = "stablehlo.constant"() <{value = dense<0> : tensor<i32>}> : () -> tensor<i32>
    %17:2 = "stablehlo.reduce"(%arg9, %14, %15, %16) <{dimensions = array<i64: 0>}> ({
    ^bb0(%arg10: tensor<i32>, %arg11: tensor<i32>, %arg12: tensor<i32>, %arg13: tensor<i32>):
      %18 = "stablehlo.compare"(%arg10, %arg12) <{compare_type = #stablehlo<comparison_type SIGNED>, comparison_direction = #stablehlo<comparison_direction LT>}> : (tensor<i32>, tensor<i32>) -> tensor<i1>
      %19 = "stablehlo.compare"(%arg10, %arg10) <{compare_type = #stablehlo<comparison_type SIGNED>, comparison_direction = #stablehlo<comparison_direction NE>}> : (tensor<i32>, tensor<i32>) -> tensor<i1>
      %20 = "stablehlo.or"(%18, %19) : (tensor<i1>, tensor<i1>) -> tensor<i1>
      %21 = "stablehlo.compare"(%arg10, %arg12) <{compare_type = #stablehlo<comparison_type SIGNED>, comparison_direction = #stablehlo<comparison_direction EQ>}> : (tensor<i32>, tensor<i32>) -> tensor<i1>
      %22 = "stablehlo.compare"(%arg11, %arg13) <{compare_type = #stablehlo<comparison_type SIGNED>, comparison_direction = #stablehlo<comparison_direction LT>}> : (tensor<i32>, tensor<i32>) -> tensor<i1>
      %23 = "stablehlo.and"(%21, %22) : (tensor<i1>, tensor<i1>) -> tensor<i1>
      %24 = "stablehlo.or"(%20, %23) : (tensor<i1>, tensor<i1>) -> tensor<i1>
      %25 = "stablehlo.select"(%20, %arg10, %arg12) : (tensor<i1>, tensor<i32>, tensor<i32>) -> tensor<i32>
      %26 = "stablehlo.select"(%24, %arg11, %arg13) : (tensor<i1>, tensor<i32>, tensor<i32>) -> tensor<i32>
      "stablehlo.return"(%25, %26) : (tensor<i32>, tensor<i32>) -> ()
    }) : (tensor<4xi32>, tensor<4xi32>, tensor<i32>, tensor<i32>) -> (tensor<i32>, tensor<i32>)
    "func.return"(%17#1) : (tensor<i32>) -> ()
  }) : () -> ()
  "func.func"() <{function_type = (tensor<i32>, tensor<4xi32>) -> (tensor<i32>, tensor<4xi32>), res_attrs = [{}, {}], sym_name = "closed_call_5", sym_visibility = "private"}> ({
  ^bb0(%arg1: tensor<i32>, %arg2: tensor<4xi32>):
    %1 = "stablehlo.constant"() <{value = dense<1> : tensor<i32>}> : () -> tensor<i32>
    %2 = "stablehlo.add"(%arg1, %1) : (tensor<i32>, tensor<i32>) -> tensor<i32>
    %3 = "stablehlo.constant"() <{value = dense<0> : tensor<i32>}> : () -> tensor<i32>
    %4:3 = "stablehlo.while"(%3, %arg1, %arg2) ({
    ^bb0(%arg6: tensor<i32>, %arg7: tensor<i32>, %arg8: tensor<4xi32>):
      %13 = "stablehlo.compare"(%arg6, %arg7) <{compare_type = #stablehlo<comparison_type SIGNED>, comparison_direction = #stablehlo<comparison_direction LT>}> : (tensor<i32>, tensor<i32>) -> tensor<i1>
      "stablehlo.return"(%13) : (tensor<i1>) -> ()
    }, {
    ^bb0(%arg3: tensor<i32>, %arg4: tensor<i32>, %arg5: tensor<4xi32>):
      %5 = "stablehlo.constant"() <{value = dense<1> : tensor<i32>}> : () -> tensor<i32>
      %6 = "stablehlo.add"(%arg3, %5) : (tensor<i32>, tensor<i32>) -> tensor<i32>
      %7 = "stablehlo.constant"() <{value = dense<2> : tensor<i32>}> : () -> tensor<i32>
      %8 = "stablehlo.broadcast_in_dim"(%7) <{broadcast_dimensions = array<i64>}> : (tensor<i32>) -> tensor<4xi32>
      %9 = "stablehlo.multiply"(%arg5, %8) : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
      %10 = "stablehlo.convert"(%arg3) : (tensor<i32>) -> tensor<i32>
      %11 = "stablehlo.broadcast_in_dim"(%10) <{broadcast_dimensions = array<i64>}> : (tensor<i32>) -> tensor<4xi32>
      %12 = "stablehlo.add"(%9, %11) : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
      "stablehlo.return"(%6, %arg4, %12) : (tensor<i32>, tensor<i32>, tensor<4xi32>) -> ()
    }) : (tensor<i32>, tensor<i32>, tensor<4xi32>) -> (tensor<i32>, tensor<i32>, tensor<4xi32>)
    "func.return"(%2, %4#2) : (tensor<i32>, tensor<4xi32>) -> ()
  }) : () -> ()
  "func.func"() <{function_type = (tensor<4xi32>) -> tensor<4xi32>, res_attrs = [{}], sym_name = "test.twice_13", sym_visibility = "private"}> ({
  ^bb0(%arg0: tensor<4xi32>):
    %0 = "stablehlo.add"(%arg0, %arg0) : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
    "func.return"(%0) : (tensor<4xi32>) -> ()
  }) : () -> ()
}) {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} : () -> ()
