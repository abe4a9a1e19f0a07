#include "dialect/dialects.h"
#include "dialect/formats.h"
#include "dialect/row.h"
#include "dialect/tags.h"
#include "dialect/tensor_access.h"
#include "dialect/verify.h"

#define MOVE WF_ROW(WF_MOVE_ROW(WF_VARIES), .needs_body = true)
#define RESHAPE WF_ROW(WF_RESHAPE_ROW(1), .needs_body = true)
#define READ_PART WF_ROW(WF_MOVE_ROW(WF_VARIES), .needs_body = true, .partial = WF_OPERAND(0))

static const wf_descriptor ops[] = {
    {"empty", WF_OP_EMPTY, .format = WF_EMPTY_FORMAT, .verify = wf_verify_builtin_op,
     WF_ROW(WF_EMPTY_ROW)},
    {"cast", .format = WF_CAST_FORMAT, RESHAPE},
    {"collapse_shape", .format = WF_COLLAPSE_FORMAT, RESHAPE},
    {"expand_shape", .format = WF_EXPAND_FORMAT, RESHAPE},
    {"extract_slice", .format = WF_SLICE_FORMAT, READ_PART},
    {"insert_slice",
     .format = " $value into $value" WF_SLICE_LISTS "$attrs : $type<0> into $type<1,r>", MOVE},
    {"concat", .format = " dim($int<dim>) $values$attrs : $signature", MOVE},
    {"from_elements", .format = "$[ $values$]$attrs : $type<r,e0>", MOVE},
    {"splat", .format = " $value$[[$indices]$]$attrs : $type<r,e0>", MOVE},
    {"pad", .regions = WF_RUNS_IN_ORDER,
     .format = " $value$[ $flag<nofold,nofold>$] low$mixed<static_low> high$mixed<static_high>"
               "$segments $region$attrs : $type<0> to $type<r>",
     MOVE},
    {"generate", .regions = WF_RUNS_IN_ORDER, .format = "$[ $indices$] $region$attrs : $type<r>",
     MOVE},
    {"dim", .format = WF_DIM_FORMAT, .tag = WF_TENSOR_DIM, READ_PART},
    {"extract", .format = WF_LOAD_FORMAT, READ_PART},
    {"insert", .format = " $value into $value[$indices]$attrs : $type<1,e0,r>", MOVE},
    {"yield", .format = " $value$attrs : $type<0>"},
};

const wf_dialect wf_dialect_tensor = {"tensor", WF_OPS(ops)};
