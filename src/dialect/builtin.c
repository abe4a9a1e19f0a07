#include "dialect/dialects.h"
#include "dialect/verify.h"

static const wf_descriptor ops[] = {
    {"module", WF_OP_MODULE, WF_HAS_CUSTOM_FORM | WF_IS_MODULE | WF_IS_ISOLATED,
     .verify = wf_verify_builtin_op},
};

const wf_dialect wf_dialect_builtin = {"builtin", WF_OPS(ops)};
