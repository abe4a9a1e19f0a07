#include "dialect/dialects.h"
#include "dialect/linalg/linalg.h"

#define INS "$[ ins($values : $types<0>)$]"
#define OUTS "$[ outs($values : $types<1>)$]"
#define OUT " outs($value : $type<1>)"
#define IN_AND_OUT " ins($value : $type<0>)" OUT "$tensors<1>"
#define BODY " ($arguments) $region"

#define NAMED_FORMAT                                                                            \
    "$custom_only$[ kind=$attr<kind>$]$[ indexing_maps = $attr<indexing_maps>$]$attrs" INS OUTS \
    "$segments$[ -> $results$]"
#define GENERIC_FORMAT \
    "$custom_only $properties" INS OUTS "$segments$[ attrs =$attrs$] $region$[ -> $results$]"
/* These two may name their one scalar op, in place of a body. */
#define WITH_PAYLOAD(rest) "$custom_only $braces" rest "$attrs$|" rest "$attrs" BODY
#define MAP_FORMAT WITH_PAYLOAD(INS OUT "$tensors<1>")
#define REDUCE_FORMAT WITH_PAYLOAD(INS OUTS "$tensors<1> dimensions = $ints<dimensions>")

#define OP(format_, ...)                              \
    .regions = WF_RUNS_IN_ORDER, .format = (format_), \
    .linalg = (&(const wf_linalg_row){__VA_ARGS__})
#define ROW(...)                                                                                   \
    WF_ROW(__VA_ARGS__, .needs_body = true, .reusable = WF_ALL_OPERANDS, .loops = wf_linalg_loops, \
           .piece = wf_linalg_piece,                                                               \
           .keys = "indexing_maps iterator_types doc library_call strides dilations permutation "  \
                   "dimensions dimension cast kind fun")
#define COMPUTES(formula_)                                                      \
    ROW(WF_VECTOR_ROW(ELEMENTWISE, WF_VARIES, 1), .element = wf_linalg_element, \
        .formula = (formula_))
#define MOVE_ROW WF_COPYING_ROW(WF_VARIES), .element = wf_linalg_element, .formula = "a"
#define MOVES ROW(MOVE_ROW)
#define POINTWISE(formula) OP(NAMED_FORMAT, .ops = 1), COMPUTES(formula)
#define FUNCTION(formula) OP(NAMED_FORMAT, .ops = WF_POLYNOMIAL), COMPUTES(formula)

#define PRODUCT(loops_)                                                                          \
    OP(NAMED_FORMAT, .loops = (loops_), .ops = 2, .accumulates = true, .is_multiply_add = true), \
        ROW(WF_MATRIX_ROW(ELEMENTWISE, WF_VARIES), .element = wf_linalg_element,                 \
            .formula = "add(o, mul(a, b))")
#define POOL(loops_, formula) \
    OP(NAMED_FORMAT, .loops = (loops_), .ops = 1, .accumulates = true), COMPUTES(formula)
#define POOLS(layout, loops)                                                 \
    {"pooling_" layout "_sum", POOL(loops, "add(o, a)")},                    \
        {"pooling_" layout "_max", POOL(loops, "max(o, a)")},                \
        {"pooling_" layout "_min", POOL(loops, "min(o, a)")},                \
        {"pooling_" layout "_max_unsigned", POOL(loops, "max(u(o), u(a))")}, \
    {                                                                        \
        "pooling_" layout "_min_unsigned", POOL(loops, "min(u(o), u(a))")    \
    }

/* The destination is the last operand here, and the second in the generic form. */

static const wf_descriptor ops[] = {
    {"generic", .tag = WF_LINALG_GENERIC, OP(GENERIC_FORMAT, .has_own_body = true), COMPUTES(NULL)},
    {"map", OP(MAP_FORMAT, .ops = 1, .has_own_body = true), COMPUTES(NULL)},
    {"reduce",
     OP(REDUCE_FORMAT, .ops = 1, .has_own_body = true, .accumulates = true, .pairs_operands = true),
     COMPUTES(NULL)},
    {"yield", .traits = WF_IS_TERMINATOR, .tag = WF_LINALG_YIELD,
     .format = "$attrs$| $values$attrs : $types<0>"},
    {"index", .effect = WF_EFFECT_SCALAR, .tag = WF_LINALG_INDEX,
     .format = " $int<dim>$attrs : $type<r>"},

    {"copy", .tag = WF_LINALG_COPY, OP(NAMED_FORMAT, .ops = 0), MOVES},
    {"fill", .tag = WF_LINALG_FILL, OP(NAMED_FORMAT, .ops = 0), MOVES},
    {"transpose", OP("$custom_only" IN_AND_OUT " permutation = $ints<permutation>$attrs", .ops = 0),
     ROW(MOVE_ROW, .fold = WF_FOLD_PERMUTE)},
    {"broadcast", OP("$custom_only" IN_AND_OUT " dimensions = $ints<dimensions>$attrs", .ops = 0),
     MOVES},
    {"pack", WF_PACKING(pack)},
    {"unpack", WF_PACKING(unpack)},

    {"abs ceil floor round", POINTWISE("$(a)")},
    {"add sub mul div max min", POINTWISE("$(a, b)")},
    {"div_unsigned", POINTWISE("div(u(a), u(b))")},
    {"negf", POINTWISE("neg(a)")},
    {"square", POINTWISE("mul(a, a)")},
    {"select", POINTWISE("select(a, b, c)")},
    {"elementwise elemwise_unary elemwise_binary", POINTWISE(NULL)},
    {"fill_rng_2d", OP(NAMED_FORMAT, .ops = WF_POLYNOMIAL),
     WF_ROW(WF_VECTOR_ROW(ELEMENTWISE, WF_VARIES, 1), .needs_body = true, .keys = "")},
    {"erf exp log sqrt tanh", FUNCTION("$(a)")},
    {"powf", FUNCTION("pow(a, b)")},
    {"reciprocal", FUNCTION("div(1, a)")},
    {"rsqrt", FUNCTION("div(1, sqrt(a))")},
    /* A maximum, a subtraction, an exponential, a sum and a division. */
    {"softmax",
     OP("$attrs dimension($int<dimension>) ins($value : $type<0>)" OUT "$[ -> $results$]",
        .ops = 4 + WF_POLYNOMIAL),
     ROW(WF_VECTOR_ROW(ELEMENTWISE, WF_VARIES, 1), .element = wf_linalg_softmax_element)},

    {"dot", PRODUCT("k k -")},
    {"matvec", PRODUCT("mk k m")},
    {"vecmat", PRODUCT("k kn n")},
    {"matmul quantized_matmul", PRODUCT("mk kn mn")},
    {"batch_matmul quantized_batch_matmul", PRODUCT("bmk bkn bmn")},
    {"matmul_transpose_a", PRODUCT("km kn mn")},
    {"matmul_transpose_b", PRODUCT("mk nk mn")},
    {"batch_matmul_transpose_a", PRODUCT("bkm bkn bmn")},
    {"batch_matmul_transpose_b", PRODUCT("bmk bnk bmn")},
    {"batch_matvec", PRODUCT("bmk bk bm")},
    {"batch_vecmat", PRODUCT("bk bkn bn")},
    {"batch_reduce_matmul", PRODUCT("bmk bkn mn")},
    {"mmt4d", PRODUCT("mkxz nkyz mnxy")},
    {"batch_mmt4d", PRODUCT("bmkxz bnkyz bmnxy")},
    {"contract", PRODUCT(NULL)},

    {"conv_1d", PRODUCT("* w x")},
    {"conv_2d", PRODUCT("** hw yx")},
    {"conv_3d", PRODUCT("*** dhw zyx")},
    {"conv_1d_nwc_wcf", PRODUCT("n*c wcf nxf")},
    {"conv_1d_ncw_fcw", PRODUCT("nc* fcw nfx")},
    {"conv_2d_nhwc_hwcf conv_2d_nhwc_hwcf_q", PRODUCT("n**c hwcf nyxf")},
    {"conv_2d_nhwc_fhwc conv_2d_nhwc_fhwc_q", PRODUCT("n**c fhwc nyxf")},
    {"conv_2d_nchw_fchw conv_2d_nchw_fchw_q", PRODUCT("nc** fchw nfyx")},
    {"conv_2d_ngchw_fgchw", PRODUCT("ngc** fgchw ngfyx")},
    {"conv_2d_ngchw_gfchw conv_2d_ngchw_gfchw_q", PRODUCT("ngc** gfchw ngfyx")},
    {"conv_2d_nhwgc_gfhwc conv_2d_nhwgc_gfhwc_q", PRODUCT("n**gc gfhwc nyxgf")},
    {"conv_3d_ndhwc_dhwcf conv_3d_ndhwc_dhwcf_q", PRODUCT("n***c dhwcf nzyxf")},
    {"conv_3d_ncdhw_fcdhw", PRODUCT("nc*** fcdhw nfzyx")},
    {"depthwise_conv_1d_nwc_wc", PRODUCT("n*c wc nxc")},
    {"depthwise_conv_1d_ncw_cw", PRODUCT("nc* cw ncx")},
    {"depthwise_conv_1d_nwc_wcm", PRODUCT("n*c wcm nxcm")},
    {"depthwise_conv_2d_nhwc_hwc depthwise_conv_2d_nhwc_hwc_q", PRODUCT("n**c hwc nyxc")},
    {"depthwise_conv_2d_nchw_chw", PRODUCT("nc** chw ncyx")},
    {"depthwise_conv_2d_nhwc_hwcm depthwise_conv_2d_nhwc_hwcm_q", PRODUCT("n**c hwcm nyxcm")},
    {"depthwise_conv_3d_ndhwc_dhwc", PRODUCT("n***c dhwc nzyxc")},
    {"depthwise_conv_3d_ncdhw_cdhw", PRODUCT("nc*** cdhw nczyx")},
    {"depthwise_conv_3d_ndhwc_dhwcm", PRODUCT("n***c dhwcm nzyxcm")},

    POOLS("nwc", "n*c w nxc"),
    POOLS("ncw", "nc* w ncx"),
    POOLS("nhwc", "n**c hw nyxc"),
    POOLS("nchw", "nc** hw ncyx"),
    POOLS("ndhwc", "n***c dhw nzyxc"),
};

static const wf_descriptor other = {.regions = WF_RUNS_IN_ORDER};

const wf_dialect wf_dialect_linalg = {"linalg", WF_OPS(ops), .other = &other};
