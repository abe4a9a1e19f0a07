#include "dialect/affine.h"

#include "dialect/dialects.h"

#define MAPPED(tag_)                           \
    .effect = WF_EFFECT_SCALAR, .tag = (tag_), \
    .format = " $attr<map>($dims<map>)$[[$indices]$]$attrs$result<index>"

static const wf_descriptor ops[] = {
    {"apply", MAPPED(WF_AFFINE_APPLY)},
    {"min", MAPPED(WF_AFFINE_MIN)},
    {"max", MAPPED(WF_AFFINE_MAX)},
    {"for", .traits = WF_IS_STACK_SCOPE, .regions = WF_RUNS_IN_ORDER},
    {"parallel", .traits = WF_IS_PARALLEL | WF_IS_STACK_SCOPE, .regions = WF_RUNS_IN_ORDER},
    {"if", .regions = WF_RUNS_AT_MOST_ONCE},
};

static const wf_descriptor other = {.regions = WF_RUNS_IN_ORDER};

const wf_dialect wf_dialect_affine = {"affine", WF_OPS(ops), .other = &other};

bool wf_applied_map(const weft_op *op, wf_affine_map *map)
{
    wf_tag tag = wf_tag_of(op);
    if (tag != WF_AFFINE_APPLY && tag != WF_AFFINE_MIN && tag != WF_AFFINE_MAX)
        return false;
    *map = wf_affine_map_of(wf_attr(op, "map"));
    return op->operand_count == map->dims + map->symbols &&
           (tag == WF_AFFINE_APPLY ? map->results == 1 : map->results > 0);
}
