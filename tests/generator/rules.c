/* MLIR's syntax, as rules that each choose among templates. The first choice of a rule is the one
 * taken when expansion has gone deep, so it must lead to an end.
 *
 *   'text'           a string, printed in double quotes
 *   `text`           printed as it is, with no change of spacing
 *   space, ~         any gap; a gap that stays on its line
 *   $(name)          a choice of that rule
 *   $(name A|B)      the same, with one expansion each of A and B for every $A and $B in it
 *   $N               a number that is unique to this use of the template
 *   $(use T)         a value of type T, which is defined first if there is none
 *   $(def T)         a new result of type T; $(arg T) is a new argument of the next body
 *   $(body T)        a few ops in a scope of their own, and then T
 *   $(alias !T)      an alias of the type T, or with # of the attribute; $(late T) is an alias of
 *                    the location T that is defined at the end of the file
 *   $(resource T)    the key of a blob with the bytes T
 */
#include "generator.h"

#define CHOICES(...) ((const char *const[]){__VA_ARGS__})
#define RULE(name, ...)                                                  \
    {                                                                    \
        (#name), CHOICES(__VA_ARGS__), WF_COUNT_OF(CHOICES(__VA_ARGS__)) \
    }

/* NOLINTBEGIN(bugprone-suspicious-missing-comma): long templates take several lines */
static const rule rules[] = {
    /* Types */
    RULE(integer_type, "i32", "i1", "i8", "i16", "i64", "i128", "i7", "si32", "si4", "ui8", "ui64"),
    RULE(signless_type, "i32", "i8", "i64", "index"),
    RULE(float_type, "f32", "f16", "bf16", "f64", "$(rare_float_type)"),
    RULE(rare_float_type, "tf32", "f80", "f128", "f8E5M2", "f8E4M3", "f8E4M3FN", "f8E5M2FNUZ",
         "f8E4M3FNUZ", "f8E4M3B11FNUZ", "f8E3M4", "f8E8M0FNU", "f6E2M3FN", "f6E3M2FN", "f4E2M1FN"),
    RULE(scalar_type, "$(float_type)", "$(integer_type)", "index"),
    RULE(element_type, "$(scalar_type)", "$(scalar_type)", "complex<$(float_type)>",
         "$(vector_type)", "$(alias !$(scalar_type))"),
    RULE(extent, "4", "1", "2", "32", "70", "1024"),
    RULE(static_shape, "$(extent)x", "", "0x", "0x4x", "$(extent)x$(static_shape)",
         "$(extent) x $(extent) x "),
    RULE(shape, "$(static_shape)", "$(static_shape)", "?x$(shape)", "$(extent)x?x"),
    RULE(vector_type, "vector<$(extent)x$(scalar_type)>", "vector<$(scalar_type)>",
         "vector<2x[$(extent)]x$(scalar_type)>", "vector<[4]x[8]x$(float_type)>"),
    RULE(tensor_type, "tensor<$(shape)$(element_type)>", "tensor<*x$(element_type)>",
         "tensor<$(shape)$(dialect_type)>", "tensor<$(shape)$(element_type), $(encoding)>"),
    RULE(encoding, "$(dialect_attr)", "$(string)", "$(alias #$(dialect_attr))", "$(dictionary)"),
    /* Buffers in L1 are tiled, and so cannot be reshaped at will. */
    RULE(memory_space, "$(untiled_space)", "$(untiled_space)", ", 'l1'"),
    RULE(untiled_space, "", ", 'dram'", ", 'host'", ", 3", ", 1 : i32", ", $(alias #'dram')"),
    RULE(memref_type, "memref<$(shape)$(element_type)$(memory_space)>",
         "memref<*x$(element_type)$(memory_space)>",
         "memref<4x?x$(element_type), $(strided)$(memory_space)>",
         "memref<8x8x$(element_type), $(square_map)$(memory_space)>",
         "memref<8x8x$(element_type), $(alias #$(square_map))>"),
    RULE(dialect_type, "`!gen.token`", "`!gen.pointer<i32, 1>`", "`!gen<'quoted > text'>`",
         "`!gen.call<(i32, [a, {b}]) -> tensor<4xf32>>`", "`!gen.sizes<0x4xf32, [ 0x0x0]>`",
         "`!ttcore.tile<32x32, bf16>`"),
    RULE(types, "$(type)", "", "$(type), $(type)", "$(function_type), $(type)"),
    RULE(function_type, "($(types)) -> ($(types))", "($(types)) -> $(type)"),
    RULE(type, "$(scalar_type)", "$(element_type)", "$(tensor_type)", "$(tensor_type)",
         "$(memref_type)", "$(dialect_type)", "none", "tuple<$(types)>", "$(alias !$(type))",
         "$(alias !$(function_type))"),

    /* Attributes and locations */
    RULE(integer, "1", "0", "-7", "42", "0x7F", "-0x10", "007"),
    RULE(float, "1.0", "-0.0", "2.", "3.0e-9", "1.5E+3", "-2.500000e-01", "0.1"),
    RULE(number, "$(integer)", "$(integer) : $(signless_type)", "$(float)",
         "$(float) : $(wide_float_type)", "true", "false", "1 : i1", "255 : ui8", "-8 : si4",
         "9223372036854775807", "-9223372036854775808 : i64", "18446744073709551615 : ui64",
         "170141183460469231731687303715884105727 : i128", "0x7FF0000000000000 : f64",
         "0xFF80 : bf16", "0x7FC00000 : f32", "1.0 : $(rare_float_type)"),
    RULE(wide_float_type, "f32", "f16", "bf16", "f64"),
    RULE(string, "'text'", "''", "'a // b'", "'tab\\t line\\n \\' \\\\'", "'\\00\\7F\\ff'",
         "'größe 名前'", "'} ) ] > %0 ^bb #x !y'", "'tensor<4xf32>'"),
    RULE(symbol, "@name", "@'two words'", "@outer::@inner", "@a.b::@'c d'::@_e"),
    RULE(affine, "d0", "d1", "s0", "7", "-d0", "$(affine) + $(affine)", "$(affine) - $(affine)",
         "($(affine)) * 32", "2 * d1", "d0 * s0", "($(affine)) floordiv 4", "($(affine)) mod 3",
         "d1 ceildiv s0", "-($(affine))"),
    RULE(square_map, "affine_map<(d0, d1) -> (d1, d0)>", "affine_map<(i, j) -> (i, j)>",
         "affine_map<(d0, d1)[s0] -> ($(affine), $(affine))>"),
    RULE(affine_attr, "$(square_map)", "affine_map<() -> ()>", "affine_map<()[n] -> (n, 0)>",
         "affine_set<(d0, d1)[s0] : ($(affine) >= 0, $(affine) == 0)>",
         "affine_set<(d0) : (d0 <= 10)>", "affine_set<(d0) : ()>"),
    RULE(stride, "1", "64", "?", "-2"),
    RULE(strided, "strided<[$(stride), $(stride)]>", "strided<[$(stride), 1], offset: $(stride)>"),
    RULE(elements, "dense<$(integer)> : tensor<$(static_shape)i32>",
         "dense<$(float)> : tensor<$(static_shape)$(wide_float_type)>",
         "dense<[[$(integer), 2], [3, $(integer)]]> : tensor<2x2x$(signless_type)>",
         "dense<[$(float), 0x7F800000]> : vector<2xf32>", "dense<[true, false]> : tensor<2xi1>",
         "dense<> : tensor<0xf32>", "dense<'0x0100000002000000'> : tensor<2xi32>",
         "dense<[($(float), 1.0), (2.0, 3.0)]> : tensor<2xcomplex<f32>>",
         "dense<1> : $(alias !tensor<4xi8>)",
         "sparse<[[0, 1], [2, 3]], [$(integer), 5]> : tensor<3x4xi32>",
         "dense_resource<$(resource 0100000002000000)> : tensor<2xi32>"),
    RULE(dense_array, "array<i64: $(integer), $(integer)>", "array<i32>", "array<i8: $(integer)>",
         "array<i1: true, false>", "array<f32: $(float), $(float)>", "array<f64: $(float)>"),
    RULE(dialect_attr, "`#gen.flag`", "`#gen.kind<left>`", "`#gen<mode fast>`",
         "`#gen.mesh<shape = , ids = [ 0x0x0x0], <'a' = 1x1>>`",
         "`#gen.map<(d0, d1) -> (d0 * 2, d1), {k = 'v>'}>`"),
    RULE(location, "'model.py':12:7", "unknown", "'name'", "'name'($(location))", "'a.py':3",
         "'a.py':3:4 to :9", "'a.py':3:4 to 5:6", "callsite($(location) at $(location))",
         "fused[$(location), $(location)]", "fused<$(string)>[$(location)]",
         "$(alias #loc($(location)))"),
    RULE(at, "", "", "", " loc($(location))", " loc($(late loc($(location))))"),
    RULE(attributes, "$(attribute)", "", "$(attribute), $(attributes_more)"),
    RULE(attributes_more, "$(attribute)", "$(attribute), $(attributes_more)"),
    RULE(entry, "gen.key$N = $(attribute)", "gen.unit$N", "'gen.odd key $N' = $(attribute)"),
    RULE(entries, "$(entry)", "$(entry), $(entries)"),
    RULE(dictionary, "{$(entries)}", "{z = $(attribute), a = $(attribute), func, dense = 1}", "{}"),
    RULE(attribute, "$(number)", "$(number)", "$(string)", "$(string) : $(scalar_type)", "unit",
         "$(symbol)", "$(type)", "$(function_type)", "[$(attributes)]", "$(dictionary)",
         "$(affine_attr)", "$(strided)", "$(elements)", "$(elements)", "$(dense_array)",
         "dense<['a', $(string)]> : tensor<2x`!gen.string`>", "$(dialect_attr)",
         "$(dialect_attr) : $(type)", "loc($(location))", "distinct[$N]<$(attribute)>",
         "$(alias #$(attribute))"),
    /* What may follow an op's operands, an argument's type, and a function's signature. */
    RULE(attrs, "", " {$(entries)}"),
    RULE(keyword_attrs, "", " attributes {$(entries)}"),

    /* Ops */
    RULE(generic_op, "$(def $A) = 'gen.source'()$(attrs) : () -> $A",
         "'gen.sink'($(use $A), $(use $B))$(attrs) : ($A, $B) -> ()",
         "$(def $B) = 'gen.unary'($(use $A)) <$(dictionary)>$(attrs) : ($A) -> ($B)",
         "$(def $A), $(def $B) = 'gen.pair'($(use $B)) : ($B) -> ($A, $B)",
         "%group$N:2, $(def $A) = 'gen.three'() : () -> ($A, $B, $A)\n"
         "'gen.sink'(%group$N#1, %group$N#0) : ($B, $A) -> ()",
         "'gen.unnamed'() : () -> ($A, $B)",
         "$(def $A) = 'gen.region'() ({\n^entry($(arg $A): $A$(at), $(arg $B): $B):\n"
         "$(body 'gen.yield'($(use $A)) : ($A) -> ())\n}, {\n})$(attrs) : () -> $A",
         /* Values that are used above their definitions: in a graph, and in a later block. */
         "'gen.graph'() ({\n%first$N = 'gen.node'(%second$N#1) : ($B) -> $A\n"
         "%second$N:2 = 'gen.node'(%first$N) : ($A) -> ($A, $B)\n}) : () -> ()",
         "'gen.blocks'() ({\n'gen.jump'()[^define] : () -> ()\n"
         "^use($(arg $B): $B):\n$(body 'gen.branch'(%late$N)[^use.more, ^7] : ($A) -> ())\n"
         "^define:\n%late$N = 'gen.source'() : () -> $A\n'gen.jump'()[^use] : () -> ()\n"
         "^use.more:\n'gen.stop'() : () -> ()\n^7:\n'gen.stop'() : () -> ()\n}) : () -> ()"),
    RULE(tensor_op, "$(def i32) = arith.constant$(attrs) $(integer) : i32",
         "$(def f32) = arith.constant $(float) : f32", "$(def i1) = arith.constant true",
         "%constant$N = arith.constant dense<$(float)> : tensor<2x3xbf16>",
         "$(def i64) = 'arith.constant'() <{value = $(integer) : i64}> : () -> i64",
         "$(def tensor<4x$A>) = tensor.empty()$(attrs) : tensor<4x$A>",
         "$(def tensor<?x2x$A>) = tensor.empty($(use index)) : tensor<?x2x$A>"),
    RULE(loop_op,
         "scf.for $(arg index) = $(use index) to $(use index) step $(use index) {\n$(body "
         ")}$(attrs)",
         "scf.for $(arg i32) = $(use i32) to $(use i32) step $(use i32) : i32 {\n"
         "$(body scf.yield)\n}",
         "$(def $A), $(def $B) = scf.for $(arg index) = $(use index) to $(use index) step "
         "$(use index) iter_args($(arg $A) = $(use $A), $(arg $B) = $(use $B)) -> ($A, $B) {\n"
         "$(body scf.yield $(use $A), $(use $B) : $A, $B$(at))\n}"),
    /* $A is a scalar type and $B a memory space. */
    RULE(buffer_op,
         "%buffer$N = memref.alloc() {alignment = 64 : i64} : memref<4x8x$A$B>$(at)\n"
         "memref.dealloc %buffer$N$(attrs) : memref<4x8x$A$B>",
         "$(def memref<?x$A$B>) = memref.alloc($(use index))$(attrs) : memref<?x$A$B>",
         "memref.copy $(use memref<4x8x$A>), $(use memref<4x8x$A$B>)$(attrs) : memref<4x8x$A> to "
         "memref<4x8x$A$B>",
         "%view$N = memref.subview $(use memref<4x8x$A$B>)[1, 2] [1, 3] [1, 2]$(attrs) : "
         "memref<4x8x$A$B> to memref<3x$A, strided<[2], offset: 10>$B>",
         "%view$N = memref.subview $(use memref<4x8x$A$B>)[$(use index), 0] [2, $(use index)] "
         "[1, 1] : memref<4x8x$A$B> to memref<2x?x$A, strided<[8, 1], offset: ?>$B>",
         "%view$N = memref.cast $(use memref<4x8x$A$B>) : memref<4x8x$A$B> to memref<?x8x$A$B>",
         "%view$N = memref.reinterpret_cast $(use memref<4x8x$A$B>) to offset: [2], sizes: [3, 2], "
         "strides: [4, 1] : memref<4x8x$A$B> to memref<3x2x$A, strided<[4, 1], offset: 2>$B>",
         "%view$N = memref.collapse_shape $(use memref<4x8x$A$B>) [[0, 1]] : memref<4x8x$A$B> "
         "into memref<32x$A$B>",
         "%view$N = memref.expand_shape $(use memref<32x$A$B>) [[0, 1]] output_shape [4, 8] : "
         "memref<32x$A$B> into memref<4x8x$A$B>",
         "'weft.copy'($(use memref<32xf32$B>), $(use memref<32xbf16>)) {cycles = 40} : "
         "(memref<32xf32$B>, memref<32xbf16>) -> ()",
         "'weft.compute'($(use memref<32xf32$B>), $(use memref<32xbf16>)) {kernel = 'relu', "
         "outs = 1} : (memref<32xf32$B>, memref<32xbf16>) -> ()"),
    /* Custom forms that mlir-opt knows and weft does not. */
    RULE(opaque_op, "$(def i32) = arith.addi~$(use i32), $(use i32)~:~i32",
         "$(def i1) = arith.cmpf~olt,~$(use f32),~$(use f32)~:~f32",
         "$(def f32) = arith.mulf~$(use f32),~$(use f32)~fastmath<nnan, ninf>$(attrs)~:~f32",
         "$(def $A) = arith.select~$(use i1),~$(use $A),~$(use $A)~:~$A",
         "$(def index) = affine.apply~affine_map<(d0) -> (d0 * 2 + 1)>($(use index))",
         "$(def f32) = tensor.extract~$(use tensor<4xf32>)[$(use index)]~:~tensor<4xf32>",
         "cf.assert~$(use i1),~$(string)", "scf.if~$(use i1)~{\n$(body )}",
         "$(def $A) = scf.if~$(use i1)~->~($A)~{\n$(body scf.yield $(use $A) : $A)\n}~else~{\n"
         "$(body scf.yield $(use $A) : $A)\n}",
         "$(def $A) = scf.while~($(arg $A) = $(use $A))~:~($A)~->~($A)~{\n"
         "$(body scf.condition($(use i1))~$(use $A)~:~$A)\n}~do~{\n^again($(arg $A): $A):\n"
         "$(body scf.yield $(use $A) : $A)\n}",
         "affine.for~$(arg index)~=~0~to~8~step~2~{\n$(body )}",
         "$(def tensor<4xf32>) = linalg.generic~{indexing_maps = [affine_map<(d0) -> (d0)>, "
         "$(alias #affine_map<(d0) -> (d0)>)], iterator_types = ['parallel']}\n"
         "ins($(use tensor<4xf32>) : tensor<4xf32>)\nouts($(use tensor<4xf32>) : tensor<4xf32>)~{\n"
         "^bb0($(arg f32): f32, $(arg f32): f32):\n$(body linalg.yield~$(use f32)~:~f32)\n}~->~"
         "tensor<4xf32>"),
    RULE(op, "$(generic_op $(type)|$(type))", "$(generic_op $(type)|$(type))",
         "$(tensor_op $(scalar_type)|)", "$(loop_op $(type)|$(type))",
         "$(buffer_op $(scalar_type)|$(untiled_space))", "$(opaque_op $(type)|)"),
    RULE(function,
         "func.func @f$N($(arg $A): $A$(attrs)$(at), $(arg $B): $B) -> ($A$(attrs), $B)"
         "$(keyword_attrs) {\n$(body return $(use $A), $(use $B) : $A, $B$(at))\n}",
         "func.func private @'f $N'() {\n$(body func.return)\n}",
         "func.func private @callee$N($A$(attrs), $B) -> $A$(keyword_attrs)\n"
         "func.func public @f$N() -> $A {\n$(body %call$N = call @callee$N($(use $A), $(use $B))"
         "$(attrs) : ($A, $B) -> $A\nreturn %call$N : $A)\n}",
         "func.func nested @f$N(%c: i1, %a: $A) -> $A {\n"
         "$(body cf.cond_br~%c,~^left,~^join(%a : $A))\n"
         "^left:\n$(body cf.br~^join($(use $A) : $A))\n^join(%b: $A):\nreturn %b : $A\n}",
         "'func.func'() <{sym_name = 'f$N', function_type = ($A) -> $B}> ({\n^bb0($(arg $A): $A):\n"
         "$(body 'func.return'($(use $B)) : ($B) -> ())\n})$(attrs) : () -> ()"),
    RULE(item, "$(function $(type)|$(type))", "$(function $(type)|$(type))",
         "$(function $(type)|$(type))", "module @m$N$(keyword_attrs) {\n$(items)\n}",
         "builtin.module {\n}", "'builtin.module'() ({\n$(items)\n}) : () -> ()",
         "'gen.global'() {$(entries)} : () -> ()",
         "memref.global~'private'~constant~@g$N~:~memref<2xi32>~=~dense<[1, 2]>"),
    RULE(items, "$(item)$(at)", "$(item)$(at)\n$(items)", "$(item)$(at)\n$(items)"),
};
/* NOLINTEND(bugprone-suspicious-missing-comma) */

const rule *find_rule(wf_str name)
{
    for (size_t i = 0; i < WF_COUNT_OF(rules); i++)
        if (wf_str_is(name, rules[i].name))
            return &rules[i];
    return NULL;
}
