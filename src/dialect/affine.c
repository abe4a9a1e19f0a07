#include "dialect/dialects.h"
#include "dialect/formats.h"
#include "dialect/tags.h"

#define MAPPED(tag_)                           \
    .effect = WF_EFFECT_SCALAR, .tag = (tag_), \
    .format = " $attr<map>($dims<map>)$[[$indices]$]$attrs$result<index>"

static const wf_descriptor ops[] = {
    {"apply", MAPPED(WF_AFFINE_APPLY)},
    {"min", MAPPED(WF_AFFINE_MIN)},
    {"max", MAPPED(WF_AFFINE_MAX)},
    {"if", .regions = WF_RUNS_AT_MOST_ONCE},
};

static const wf_descriptor other = {.regions = WF_RUNS_IN_ORDER};

const wf_dialect wf_dialect_affine = {"affine", WF_OPS(ops), .other = &other};
