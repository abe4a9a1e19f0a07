/* Arithmetic on scalars: the arith dialect, and beside it math and index. */
#include "dialect/dialects.h"
#include "dialect/row.h"
#include "dialect/tensor_access.h"
#include "dialect/verify.h"

static const wf_descriptor ops[] = {
    {"constant", WF_OP_CONSTANT, WF_HAS_CUSTOM_FORM, WF_EFFECT_PURE, .verify = wf_verify_builtin_op,
     WF_ROW(WF_LITERAL_ROW("value"))},
    {"select", .traits = WF_IS_SELECT, .effect = WF_EFFECT_SCALAR},
};

static const wf_descriptor scalar = {.effect = WF_EFFECT_SCALAR};

const wf_dialect wf_dialect_arith = {"arith", WF_OPS(ops), .other = &scalar};
const wf_dialect wf_dialect_math = {"math index", .other = &scalar};
