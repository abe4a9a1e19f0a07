#include "dialect/dialects.h"
#include "dialect/formats.h"
#include "dialect/tags.h"
#include "dialect/verify.h"

static const wf_descriptor ops[] = {
    {"for", WF_OP_FOR, WF_HAS_CUSTOM_FORM, .regions = WF_RUNS_IN_ORDER,
     .verify = wf_verify_builtin_op},
    {"yield", WF_OP_YIELD, WF_IS_TERMINATOR, .format = WF_TERMINATOR_FORMAT,
     .verify = wf_verify_builtin_op},
    {"if", .traits = WF_IS_CHOICE, .regions = WF_RUNS_AT_MOST_ONCE, .tag = WF_SCF_IF,
     .format = " $bool$[ -> $results<()>$] $region<yield>$[ else $region<yield>$]$attrs"},
    {"execute_region index_switch", .regions = WF_RUNS_AT_MOST_ONCE},
};

static const wf_descriptor other = {.regions = WF_RUNS_IN_ORDER};

const wf_dialect wf_dialect_scf = {"scf", WF_OPS(ops), .other = &other};
