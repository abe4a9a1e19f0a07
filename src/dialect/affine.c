#include "dialect/dialects.h"

static const wf_descriptor ops[] = {
    {"apply min max", .effect = WF_EFFECT_SCALAR},
    {"if", .regions = WF_RUNS_AT_MOST_ONCE},
};

static const wf_descriptor other = {.regions = WF_RUNS_IN_ORDER};

const wf_dialect wf_dialect_affine = {"affine", WF_OPS(ops), .other = &other};
