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
 * fused. False after reporting a piece whose types do not follow from its operands'. */
bool wf_emit_pieces(const wf_plan *plan);

/* For a device whose slow memory is read-only. False after reporting a tensor that must lie there.
 */
bool wf_check_nothing_is_written_outside(const wf_planner *planner);
/* Names what the smallest plan holds at its peak. */
void wf_report_no_fit(const wf_plan *least, int64_t l1_bytes);

/* These are for a plan that has not been emitted. The first two make remarks: on each decision, or
 * on the chains alone. The last leaves what reports need in the module. */
void wf_explain_plan(const wf_plan *plan);
void wf_explain_chains(const wf_plan *plan);
struct wf_plan_summary *wf_summarize_plan(const wf_plan *plan);

#endif
