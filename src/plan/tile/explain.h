/* Remarks on a step that has loops. */
#ifndef WEFT_PLAN_TILE_EXPLAIN_H
#define WEFT_PLAN_TILE_EXPLAIN_H

#include "plan/plan.h"
#include "plan/tile/tiling.h"

/* One remark: how a member is tiled, where its operands are, and what limits it. */
void wf_explain_member(const wf_plan *plan, const wf_step *step, size_t index);
void wf_explain_copy_form(const wf_step *step);

#endif
