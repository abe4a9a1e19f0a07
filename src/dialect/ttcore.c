/* tt-mlir's modules and devices. "tt" is the dialect's older name. */
#include "dialect/dialects.h"
#include "dialect/verify.h"

static const wf_descriptor ops[] = {
    {"device_module", WF_OP_DEVICE_MODULE, WF_HAS_CUSTOM_FORM | WF_IS_MODULE | WF_IS_ISOLATED,
     .verify = wf_verify_builtin_op},
    {"cpu_module", WF_OP_CPU_MODULE, WF_HAS_CUSTOM_FORM | WF_IS_MODULE | WF_IS_ISOLATED,
     .verify = wf_verify_builtin_op},
    {"device", WF_OP_DEVICE, WF_HAS_CUSTOM_FORM, .verify = wf_verify_builtin_op},
    {"load_cached", WF_OP_LOAD_CACHED, WF_HAS_CUSTOM_FORM, .verify = wf_verify_builtin_op},
};

const wf_dialect wf_dialect_ttcore = {"ttcore tt", WF_OPS(ops)};
