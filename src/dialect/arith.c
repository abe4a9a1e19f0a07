/* Arithmetic on scalars, and on each element of tensors: the arith dialect, and beside it math and
 * index. */
#include "dialect/arith.h"

#include "dialect/dialects.h"
#include "dialect/formats.h"
#include "dialect/row.h"
#include "dialect/verify.h"
#include "ir/attr.h"
#include "ir/type.h"

#define OVERFLOW "$[ overflow$body<overflowFlags,#arith.overflow>$]"
#define FASTMATH "$[ fastmath$body<fastmath,#arith.fastmath>$]"
#define EXACT "$[ $flag<isExact,exact>$]"
#define ROUNDING \
    "$[ $enum<roundingmode,i32,to_nearest_even,downward,upward,toward_zero,to_nearest_away>$]"

#define UNARY(flags) " $value" flags "$attrs : $type<0,r>"
#define BINARY(flags) " $value, $value" flags "$attrs : $type<0,1,r>"
#define CAST(flags) " $value" flags "$attrs : $type<0> to $type<r>"
#define COMPARE(words, flags) \
    " $enum<predicate,i64," words ">, $value, $value" flags "$attrs : $type<0,1,br>"
/* On tensors, each is pointwise. */
#define ROW(passes, formula_)                                                                    \
    WF_ROW(WF_POINTWISE_ROW(WF_VARIES, passes), .needs_body = true, .loops = wf_pointwise_loops, \
           .keys = "overflowFlags fastmath isExact roundingmode predicate", .formula = (formula_))
#define SCALAR(tag_, format_, formula)                              \
    .effect = WF_EFFECT_SCALAR, .tag = (tag_), .format = (format_), \
    ROW((tag_) == WF_MATH_FUNCTION ? WF_POLYNOMIAL : 1, formula)
/* Whether C's quotient of signed integers is a step short of one that rounds up, or down. */
#define FALLS_SHORT(test) "and(ne(rem(a, b), 0), " test "(lt(a, 0), lt(b, 0)))"

static const wf_descriptor ops[] = {
    {"constant", WF_OP_CONSTANT, .effect = WF_EFFECT_PURE, .format = "$attrs $constant<value>",
     .verify = wf_verify_builtin_op,
     WF_ROW(WF_LITERAL_ROW("value"), .keys = "value", .needs_body = true, .loops = wf_literal_loops,
            .piece = wf_splat_piece, .fold = WF_FOLD_SPLAT)},
    {"addi", SCALAR(WF_ARITH_ADDI, BINARY(OVERFLOW), "add(a, b)")},
    {"subi", SCALAR(WF_ARITH_SUBI, BINARY(OVERFLOW), "sub(a, b)")},
    {"muli", SCALAR(WF_ARITH_MULI, BINARY(OVERFLOW), "mul(a, b)")},
    {"divsi", SCALAR(WF_ARITH_DIVSI, BINARY(EXACT), "div(a, b)")},
    {"divui", SCALAR(WF_ARITH_DIVUI, BINARY(EXACT), "div(u(a), u(b))")},
    {"ceildivsi", SCALAR(WF_ARITH_CEILDIVSI, BINARY(""), "add(div(a, b), " FALLS_SHORT("eq") ")")},
    {"ceildivui",
     SCALAR(WF_ARITH_CEILDIVUI, BINARY(""), "add(div(u(a), u(b)), ne(rem(u(a), u(b)), 0))")},
    {"floordivsi",
     SCALAR(WF_ARITH_FLOORDIVSI, BINARY(""), "sub(div(a, b), " FALLS_SHORT("ne") ")")},
    {"remsi", SCALAR(WF_ARITH_REMSI, BINARY(""), "rem(a, b)")},
    {"remui", SCALAR(WF_ARITH_REMUI, BINARY(""), "rem(u(a), u(b))")},
    {"minsi", SCALAR(WF_ARITH_MINSI, BINARY(""), "min(s(a), s(b))")},
    {"minui", SCALAR(WF_ARITH_MINUI, BINARY(""), "min(u(a), u(b))")},
    {"maxsi", SCALAR(WF_ARITH_MAXSI, BINARY(""), "max(s(a), s(b))")},
    {"maxui", SCALAR(WF_ARITH_MAXUI, BINARY(""), "max(u(a), u(b))")},
    {"andi", SCALAR(WF_ARITH_ANDI, BINARY(""), "and(a, b)")},
    {"ori", SCALAR(WF_ARITH_ORI, BINARY(""), "or(a, b)")},
    {"xori", SCALAR(WF_ARITH_XORI, BINARY(""), "xor(a, b)")},
    {"shli", SCALAR(WF_ARITH_SHLI, BINARY(OVERFLOW), "shl(a, b)")},
    {"shrsi", SCALAR(WF_ARITH_SHRSI, BINARY(EXACT), "shr(a, b)")},
    {"shrui", SCALAR(WF_ARITH_SHRUI, BINARY(EXACT), "shr(u(a), u(b))")},
    {"cmpi", SCALAR(WF_ARITH_CMPI, COMPARE("eq,ne,slt,sle,sgt,sge,ult,ule,ugt,uge", ""),
                    "eq(a, b)|ne(a, b)|lt(s(a), s(b))|le(s(a), s(b))|lt(s(b), s(a))|le(s(b), s(a))|"
                    "lt(u(a), u(b))|le(u(a), u(b))|lt(u(b), u(a))|le(u(b), u(a))")},
    {"cmpf",
     SCALAR(WF_TAG_NONE,
            COMPARE("false,oeq,ogt,oge,olt,ole,one,ord,ueq,ugt,uge,ult,ule,une,uno,true", FASTMATH),
            "0|eq(a, b)|lt(b, a)|le(b, a)|lt(a, b)|le(a, b)|or(lt(a, b), lt(b, a))|"
            "and(eq(a, a), eq(b, b))|not(or(lt(a, b), lt(b, a)))|not(le(a, b))|not(lt(a, b))|"
            "not(le(b, a))|not(lt(b, a))|ne(a, b)|or(ne(a, a), ne(b, b))|1")},
    {"select", .traits = WF_IS_SELECT,
     SCALAR(WF_ARITH_SELECT,
            " $bool, $value, $value$attrs : $type<1,2,r>$|"
            " $value, $value, $value$attrs : $type<0>, $type<1,2,r>",
            "select(a, b, c)")},
    {"addf", SCALAR(WF_ARITH_ADDF, BINARY(FASTMATH), "add(a, b)")},
    {"mulf", SCALAR(WF_ARITH_MULF, BINARY(FASTMATH), "mul(a, b)")},
    {"subf", SCALAR(WF_TAG_NONE, BINARY(FASTMATH), "sub(a, b)")},
    {"divf", SCALAR(WF_TAG_NONE, BINARY(FASTMATH), "div(a, b)")},
    {"remf", SCALAR(WF_TAG_NONE, BINARY(FASTMATH), "rem(a, b)")},
    {"maximumf", SCALAR(WF_TAG_NONE, BINARY(FASTMATH), "max(a, b)")},
    {"minimumf", SCALAR(WF_TAG_NONE, BINARY(FASTMATH), "min(a, b)")},
    {"maxnumf", SCALAR(WF_TAG_NONE, BINARY(FASTMATH), "fmax(a, b)")},
    {"minnumf", SCALAR(WF_TAG_NONE, BINARY(FASTMATH), "fmin(a, b)")},
    {"negf", SCALAR(WF_TAG_NONE, UNARY(FASTMATH), "neg(a)")},
    {"index_cast", SCALAR(WF_ARITH_INDEX_CAST, CAST(""), "s(a)")},
    {"extsi sitofp", SCALAR(WF_ARITH_CAST, CAST(""), "s(a)")},
    {"index_castui extui uitofp", SCALAR(WF_ARITH_UNSIGNED_CAST, CAST(""), "u(a)")},
    {"fptosi", SCALAR(WF_ARITH_CAST, CAST(""), "a")},
    /* From 2^62 on, a float is even, and its half fits an int64. */
    {"fptoui",
     SCALAR(WF_ARITH_CAST, CAST(""),
            "select(lt(a, 4611686018427387904), wide(a), add(wide(div(a, 2)), wide(div(a, 2))))")},
    {"bitcast", SCALAR(WF_ARITH_CAST, CAST(""), "bits(a)")},
    {"trunci", SCALAR(WF_ARITH_CAST, CAST(OVERFLOW), "a")},
    {"extf", SCALAR(WF_ARITH_CAST, CAST(FASTMATH), "a")},
    {"truncf", SCALAR(WF_ARITH_CAST, CAST(ROUNDING FASTMATH), "a")},
};

static const wf_descriptor math_ops[] = {
    {"acos acosh asin asinh atan atanh cbrt cos cosh erf erfc exp exp2 expm1 log log10 log1p log2 "
     "sin sinh sqrt tan tanh",
     SCALAR(WF_MATH_FUNCTION, UNARY(FASTMATH), "$(a)")},
    {"rsqrt", SCALAR(WF_MATH_FUNCTION, UNARY(FASTMATH), "div(1, sqrt(a))")},
    {"atan2", SCALAR(WF_MATH_FUNCTION, BINARY(FASTMATH), "$(a, b)")},
    {"powf", SCALAR(WF_MATH_FUNCTION, BINARY(FASTMATH), "pow(a, b)")},
    {"fpowi", SCALAR(WF_MATH_FUNCTION, " $value, $value" FASTMATH "$attrs : $type<0,r>, $type<1>",
                     "pow(a, b)")},
    {"copysign", SCALAR(WF_TAG_NONE, BINARY(FASTMATH), "$(a, b)")},
    {"ceil floor round trunc", SCALAR(WF_TAG_NONE, UNARY(FASTMATH), "$(a)")},
    {"absf", SCALAR(WF_TAG_NONE, UNARY(FASTMATH), "abs(a)")},
    {"roundeven", SCALAR(WF_TAG_NONE, UNARY(FASTMATH), "rint(a)")},
    {"absi", SCALAR(WF_TAG_NONE, UNARY(""), "abs(a)")},
    {"ctlz", SCALAR(WF_TAG_NONE, UNARY(""), "clz(a)")},
};

static const wf_descriptor scalar = {.effect = WF_EFFECT_SCALAR};

const wf_dialect wf_dialect_arith = {"arith", WF_OPS(ops), .other = &scalar};
const wf_dialect wf_dialect_math = {"math index", WF_OPS(math_ops), .other = &scalar};

wf_predicate wf_cmpi_predicate(const weft_op *op)
{
    return (wf_predicate)wf_int_or(wf_attr(op, "predicate"), 0);
}

void wf_retype_constant(weft_op *constant)
{
    const wf_term *value = wf_as(wf_attr(constant, "value"), WF_ELEMENTS),
                  *type = wf_result(constant, 0)->type;
    if (value && !wf_same(wf_child(value, 0), type))
        wf_set_property(constant, "value", wf_term_with_child(value, 0, type));
}

weft_value *wf_build_constant(wf_cursor where, const wf_term *typed_value, const weft_op *origin)
{
    const wf_term *properties = wf_dictionary_with(typed_value->module, NULL, "value", typed_value);
    return wf_result(
        wf_op_create(where, &(wf_op_parts){.code = WF_OP_CONSTANT,
                                           .result_types = WF_TERMS(wf_type_of_attr(typed_value)),
                                           .properties = properties,
                                           .origin = origin}),
        0);
}

weft_value *wf_build_index(wf_cursor where, int64_t value, const weft_op *origin)
{
    return wf_build_constant(where, wf_typed_int_attr(where.block->module, value, "index"), origin);
}

weft_value *wf_build_integer(wf_cursor where, int64_t value, const wf_term *type,
                             const weft_op *origin)
{
    return wf_build_constant(
        where, wf_typed_int_attr(type->module, value, wf_text_of(wf_resolve(type)).data), origin);
}

weft_value *wf_build_binary(wf_cursor where, wf_tag tag, weft_value *left, weft_value *right,
                            const weft_op *origin)
{
    return wf_result(wf_op_create(where, &(wf_op_parts){.tag = tag,
                                                        .operands = WF_VALUES(left, right),
                                                        .result_types = WF_TERMS(left->type),
                                                        .origin = origin}),
                     0);
}

weft_value *wf_build_index_cast(wf_cursor where, weft_value *value, const wf_term *type,
                                bool is_unsigned, const weft_op *origin)
{
    wf_tag tag = is_unsigned ? WF_ARITH_UNSIGNED_CAST : WF_ARITH_INDEX_CAST;
    return wf_result(wf_op_create(where, &(wf_op_parts){.tag = tag,
                                                        .operands = WF_VALUES(value),
                                                        .result_types = WF_TERMS(type),
                                                        .origin = origin}),
                     0);
}

weft_value *wf_build_cmpi(wf_cursor where, wf_predicate predicate, weft_value *left,
                          weft_value *right, const weft_op *origin)
{
    weft_module *module = where.block->module;
    const wf_term *properties =
        wf_dictionary_with(module, NULL, "predicate", wf_typed_int_attr(module, predicate, "i64"));
    return wf_result(wf_op_create(where, &(wf_op_parts){.tag = WF_ARITH_CMPI,
                                                        .operands = WF_VALUES(left, right),
                                                        .result_types = WF_TERMS(
                                                            wf_scalar_type(module, WF_STR("i1"))),
                                                        .properties = properties,
                                                        .origin = origin}),
                     0);
}
