#include "dialect/dialects.h"
#include "dialect/formats.h"
#include "dialect/tags.h"
#include "dialect/verify.h"

static const wf_descriptor ops[] = {
    {"func", WF_OP_FUNC, WF_HAS_CUSTOM_FORM | WF_IS_ISOLATED, .verify = wf_verify_builtin_op},
    {"return", WF_OP_RETURN, WF_IS_TERMINATOR, .format = WF_TERMINATOR_FORMAT,
     .verify = wf_verify_builtin_op},
    {"call", WF_OP_CALL, .format = " $symbol<callee>($values)$attrs : $signature",
     .verify = wf_verify_builtin_op},
    {"constant", .format = "$attrs $symbol<value> : $type<r>", .tag = WF_FUNC_CONSTANT},
    {"call_indirect", .traits = WF_IS_INDIRECT_CALL},
};

const wf_dialect wf_dialect_func = {"func", WF_OPS(ops)};
