/* TOSA's ops on tensors. As on an Ethos-U, a kernel has one op, and only a rescale, a clamp, a
 * table, a cast or a move goes along with it. */
#include "dialect/tosa/tosa.h"

#include "dialect/dialects.h"
#include "dialect/formats.h"
#include "dialect/tags.h"

static wf_op_dims filter_dims(const weft_op *op, size_t first, size_t end)
{
    wf_ints filter = wf_operand_shape(op, 1);
    end = end < filter.count ? end : filter.count;
    return (wf_op_dims){.taps = first < end ? wf_product(filter.items + first, end - first) : 1};
}

static wf_op_dims conv_dims(const weft_op *op)
{
    return filter_dims(op, 1, WF_MAX_RANK);
}

static wf_op_dims depthwise_dims(const weft_op *op)
{
    wf_op_dims dims = filter_dims(op, 0, 2);
    dims.is_depthwise = true;
    return dims;
}

static wf_op_dims transposed_conv_dims(const weft_op *op)
{
    return filter_dims(op, 0, 3);
}

static wf_op_dims pool_dims(const weft_op *op)
{
    wf_ints kernel = wf_op_ints(op, "kernel");
    return (wf_op_dims){.taps = wf_product(kernel.items, kernel.count)};
}

static wf_op_dims matmul_dims(const weft_op *op)
{
    static const int64_t last = -1;
    (void)op;
    return (wf_op_dims){.contracted = {&last, 1}};
}

#define ROW(known_keys, ...) \
    WF_ROW(__VA_ARGS__, .keys = (known_keys), .needs_body = true, .builders = &wf_tosa_builders)
#define OP(...) .format = WF_TOSA_FORMAT, ROW(__VA_ARGS__)
#define LITERAL                                                                         \
    WF_LITERAL_ROW("values value"), .loops = wf_literal_loops, .piece = wf_splat_piece, \
                                    .fold = WF_FOLD_SPLAT
#define ELEMENTWISE WF_POINTWISE_ROW(WF_VARIES, 1)
#define POINTWISE ELEMENTWISE, .loops = wf_pointwise_loops, .fold = WF_FOLD_POINTWISE
#define SETTINGS(first) .immediate = WF_OPERANDS_FROM(first)
#define ELEMENT(name) .element = wf_tosa_##name##_element
#define LEADING(formula_, ...) POINTWISE, .leads = true, .formula = (formula_), __VA_ARGS__
#define PLAIN(formula) OP("nan_mode", LEADING(formula, .rate = WF_RATE_USUAL))
#define FUNCTION(formula) OP("", LEADING(formula, .rate = WF_RATE_FUNCTION))
#define REDUCE(formula_) \
    OP("axis nan_mode", REDUCTION(reduce), ELEMENT(reduce), .formula = (formula_))
#define MOVE(name) WF_MOVE_ROW(WF_VARIES), .loops = wf_tosa_##name##_loops
#define REDUCTION(name) WF_VECTOR_ROW(REDUCTION, WF_VARIES, 1), .loops = wf_tosa_##name##_loops
#define ZERO_POINTS "quantization_info input_zp weight_zp output_zp"
#define WINDOW_KEYS "pad stride dilation kernel acc_type local_bound nan_mode " ZERO_POINTS
#define FILTERED(kind, name, sizes)                                                   \
    WF_MATRIX_ROW(kind, WF_VARIES), .row_major = WF_OPERAND(1), SETTINGS(3),          \
                                    .loops = wf_tosa_##name##_loops, .dims = (sizes), \
                                    ELEMENT(product)
#define CONVOLUTION(name, sizes)                                       \
    FILTERED(CONVOLUTION, name, sizes), .piece = wf_tosa_window_piece, \
                                        .absorb_pad = wf_tosa_absorb_pad
#define POOL                                           \
    WF_VECTOR_ROW(POOLING, WF_VARIES, 1), SETTINGS(1), \
        .loops = wf_tosa_pool_loops, .piece = wf_tosa_window_piece, .dims = pool_dims

static const wf_descriptor ops[] = {
    /* It has only the generic form. */
    {"const", ROW("values value", LITERAL)},
    {"const_shape", OP("values value", LITERAL)},
    {"cast", OP("", ELEMENTWISE, .loops = wf_pointwise_loops, .fold = WF_FOLD_CAST, ELEMENT(cast))},
    {"clamp", OP("min_val max_val nan_mode min_int max_int min_fp max_fp", POINTWISE,
                 ELEMENT(clamp), .formula = "min(max(a, b), c)")},
    {"rescale", OP("scale32 rounding_mode per_channel input_unsigned output_unsigned double_round "
                   "multiplier shift " ZERO_POINTS,
                   ELEMENTWISE, SETTINGS(1), .loops = wf_tosa_rescale_loops, ELEMENT(rescale),
                   .fold = WF_FOLD_POINTWISE)},
    {"table", OP("", ELEMENTWISE, SETTINGS(1), .loops = wf_tosa_table_loops, ELEMENT(table))},
    {"abs ceil clz floor", PLAIN("$(a)")},
    {"bitwise_and logical_and", PLAIN("and(a, b)")},
    {"bitwise_or logical_or", PLAIN("or(a, b)")},
    {"bitwise_xor logical_xor", PLAIN("xor(a, b)")},
    {"bitwise_not logical_not", PLAIN("not(a)")},
    {"logical_left_shift", PLAIN("shl(a, b)")},
    {"logical_right_shift", PLAIN("shr(u(a), u(b))")},
    {"equal", PLAIN("eq(a, b)")},
    {"greater", PLAIN("lt(b, a)")},
    {"greater_equal", PLAIN("le(b, a)")},
    {"maximum", PLAIN("max(a, b)")},
    {"minimum", PLAIN("min(a, b)")},
    {"select", PLAIN("select(a, b, c)")},
    {"arithmetic_right_shift", OP("round", LEADING(NULL, ELEMENT(shift)))},
    {"add sub", OP("", LEADING("$(a, b)", .rate = WF_RATE_ADD))},
    {"mul", OP("shift", LEADING(NULL, ELEMENT(mul), .rate = WF_RATE_MULTIPLY, SETTINGS(2)))},
    {"negate", OP("input1_zp " ZERO_POINTS, LEADING(NULL, ELEMENT(negate), SETTINGS(1)))},
    {"cos erf exp log sin tanh", FUNCTION("$(a)")},
    {"intdiv int_div", FUNCTION("div(a, b)")},
    {"pow", FUNCTION("pow(a, b)")},
    {"reciprocal", FUNCTION("div(1, a)")},
    {"rsqrt", FUNCTION("div(1, sqrt(a))")},
    {"sigmoid", FUNCTION("div(1, add(1, exp(neg(a))))")},

    {"conv2d conv3d", OP(WINDOW_KEYS, CONVOLUTION(conv, conv_dims))},
    {"depthwise_conv2d", OP(WINDOW_KEYS, CONVOLUTION(depthwise, depthwise_dims))},
    {"transpose_conv2d", OP("out_pad out_shape stride acc_type local_bound " ZERO_POINTS,
                            FILTERED(TRANSPOSED_CONVOLUTION, transposed_conv, transposed_conv_dims),
                            .piece = wf_tosa_transposed_conv_piece)},
    {"avg_pool2d", OP(WINDOW_KEYS, POOL, ELEMENT(average))},
    {"max_pool2d", OP(WINDOW_KEYS, POOL, ELEMENT(reduce), .formula = "max(o, a)")},
    {"matmul", OP("a_zp b_zp quantization_info", WF_MATRIX_ROW(MATMUL, WF_VARIES), SETTINGS(2),
                  .dims = matmul_dims, .loops = wf_tosa_matmul_loops, ELEMENT(product))},
    {"fully_connected", OP(ZERO_POINTS, WF_MATRIX_ROW(MATMUL, WF_VARIES), .dims = matmul_dims,
                           .loops = wf_tosa_fully_connected_loops, ELEMENT(product))},
    {"reduce_sum",
     OP("axis", REDUCTION(sum), .chains = true, ELEMENT(reduce), .formula = "add(o, a)")},
    {"reduce_all", REDUCE("and(o, a)")},
    {"reduce_any", REDUCE("or(o, a)")},
    {"reduce_max", REDUCE("max(o, a)")},
    {"reduce_min", REDUCE("min(o, a)")},
    {"reduce_product reduce_prod", REDUCE("mul(o, a)")},
    {"argmax", OP("axis nan_mode", REDUCTION(reduce), ELEMENT(argmax))},
    {"fft2d rfft2d", OP("inverse local_bound", WF_VECTOR_ROW(REDUCTION, WF_VARIES, 16))},

    {"reshape identity", OP("new_shape", WF_RESHAPE_ROW(WF_VARIES), .piece = wf_tosa_reshape_piece,
                            .element = wf_reshaped_element)},
    {"concat", OP("axis", MOVE(concat), .element = wf_joined_element, .fold = WF_FOLD_CONCAT)},
    {"slice", OP("start size", MOVE(slice), .element = wf_moved_element, .partial = WF_OPERAND(0),
                 .piece = wf_tosa_slice_piece, .fold = WF_FOLD_SLICE)},
    {"pad", OP(ZERO_POINTS, MOVE(pad), ELEMENT(pad), SETTINGS(1), .piece = wf_pad_piece,
               .fold = WF_FOLD_PAD)},
    {"transpose", OP("perms", MOVE(transpose), .element = wf_moved_element, SETTINGS(1),
                     .rate = WF_RATE_SHUFFLE, .leads = true, .fold = WF_FOLD_PERMUTE)},
    {"reverse", OP("axis", MOVE(reverse), ELEMENT(reverse), .leads = true)},
    /* It counts as a broadcast, which its user checks: it is one if it repeats only dims of 1. */
    {"tile", OP("multiples", MOVE(tile), ELEMENT(tile), .leads = true, .is_cut_last = true,
                .fold = WF_FOLD_BROADCAST)},
    {"resize",
     OP("mode scale offset border", WF_COPYING_ROW(WF_VARIES), .loops = wf_tosa_resize_loops,
        ELEMENT(resize), .piece = wf_tosa_resize_piece, .is_cut_last = true)},
    {"gather", OP("", WF_COPYING_ROW(WF_VARIES), .partial = WF_OPERAND(0),
                  .loops = wf_tosa_gather_loops, ELEMENT(gather), .is_cut_last = true)},
    {"scatter", OP("", WF_COPYING_ROW(WF_VARIES), ELEMENT(scatter))},
    {"apply_scale", .effect = WF_EFFECT_SCALAR,
     OP("rounding_mode double_round", POINTWISE, ELEMENT(apply_scale))},

    {"variable", .tag = WF_TOSA_VARIABLE,
     .format = "$custom_only $name<sym_name> = $attr<initial_value>$|"
               "$custom_only $name<sym_name> : $attr<type>"},
    {"variable_read variable.read", .tag = WF_TOSA_VARIABLE_READ,
     .format = " $name<name>$attrs : $type<r>"},
    {"variable_write variable.write", .tag = WF_TOSA_VARIABLE_WRITE,
     .format = " $name<name>$attrs, $value : $type<0>"},
};

const wf_dialect wf_dialect_tosa = {"tosa", WF_OPS(ops)};
