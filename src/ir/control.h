/* What is known about how often blocks run. */
#ifndef WEFT_IR_CONTROL_H
#define WEFT_IR_CONTROL_H

#include "ir/func.h"

/* Whether the op runs its regions as a part of the function that it stands in. */
static inline bool wf_runs_regions(const weft_op *op)
{
    return wf_region_count(op) && wf_code(op) != WF_OP_FUNC;
}

/* Whether it is an scf.if, which runs its first block or else its second, if it has one. */
bool wf_is_choice(const weft_op *op);
/* Whether it is a loop, a choice, or the yield of one: where its control goes is known, so a
 * weft.async function may keep copies in flight across it. */
bool wf_lets_copies_pass(const weft_op *op);
/* For an op with regions: the most times that it may run one, or WF_UNKNOWN. */
int64_t wf_most_runs(const weft_op *op);

/* The block with whose runs the stack memory that an op makes begins and ends. */
weft_block *wf_stack_scope(const weft_op *op);
/* The nearest op around this one, within its function, that may run it several times at once. */
const weft_op *wf_parallel_owner(const weft_op *op);

/* These need the positions of wf_number_ops. */

/* One past the position of the last op within it. */
uint32_t wf_end_position(const weft_op *op);

/* Sets `repeats`, which is by block id or NULL, for each block between the two ends of a branch
 * that goes backwards. Every cycle lies among those, and all other blocks run in source order.
 * Returns whether there is such a branch. */
bool wf_mark_repeating_blocks(wf_arena *arena, const weft_region *region, bool *repeats);
/* Whether any region in the function has one. */
bool wf_has_backward_branch(wf_arena *arena, const weft_op *func);

#endif
