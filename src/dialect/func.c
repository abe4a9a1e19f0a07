#include "dialect/dialects.h"
#include "dialect/verify.h"

static const wf_descriptor ops[] = {
    {"func", WF_OP_FUNC, WF_HAS_CUSTOM_FORM | WF_IS_ISOLATED, .verify = wf_verify_builtin_op},
    {"return", WF_OP_RETURN, WF_HAS_CUSTOM_FORM | WF_IS_TERMINATOR, .verify = wf_verify_builtin_op},
    {"call", WF_OP_CALL, WF_HAS_CUSTOM_FORM, .verify = wf_verify_builtin_op},
    {"call_indirect", .traits = WF_IS_INDIRECT_CALL},
};

const wf_dialect wf_dialect_func = {"func", WF_OPS(ops)};
