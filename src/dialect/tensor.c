#include "dialect/dialects.h"
#include "dialect/row.h"
#include "dialect/tensor_access.h"
#include "dialect/verify.h"

static const wf_descriptor ops[] = {
    {"empty", WF_OP_EMPTY, WF_HAS_CUSTOM_FORM, .verify = wf_verify_builtin_op,
     WF_ROW(WF_EMPTY_ROW)},
    {"cast collapse_shape expand_shape", WF_ROW(WF_RESHAPE_ROW(1))},
    {"extract_slice", WF_ROW(WF_MOVE_ROW(WF_VARIES), .partial = WF_OPERAND(0))},
    {"concat insert_slice", WF_ROW(WF_MOVE_ROW(WF_VARIES))},
    {"from_elements splat", WF_ROW(WF_MOVE_ROW(WF_VARIES))},
    {"pad generate", .regions = WF_RUNS_IN_ORDER, WF_ROW(WF_MOVE_ROW(WF_VARIES))},
    {"dim extract", WF_ROW(WF_MOVE_ROW(WF_VARIES), .partial = WF_OPERAND(0))},
};

const wf_dialect wf_dialect_tensor = {"tensor", WF_OPS(ops)};
