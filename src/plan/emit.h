/* Writing a plan as IR. */
#ifndef WEFT_PLAN_EMIT_H
#define WEFT_PLAN_EMIT_H

#include "plan/bodies.h"

/* False after reporting a step, copy or result of a scored plan that would get the wrong data. */
bool wf_check_plan(const wf_plan *plan);

/* Replaces the function's ops on tensors with buffers, copies and computes, which have addresses if
 * the plan does. False, with nothing changed, after reporting a cost that is too large to write or
 * a plan that fails its check. */
bool wf_emit_plan(const wf_plan *plan, wf_bodies *bodies);

/* Replaces the ops that the plan cuts with their pieces, still on tensors. For kernels that are not
 * fused. */
void wf_emit_pieces(const wf_plan *plan);

/* These are for a plan that has not been emitted. The first two make remarks: on each decision, or
 * on the chains alone. The last leaves what reports need in the module. */
void wf_explain_plan(const wf_plan *plan);
void wf_explain_chains(const wf_plan *plan);
struct wf_plan_summary *wf_summarize_plan(const wf_plan *plan);

#endif
