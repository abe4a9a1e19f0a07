/* What unrolling a loop takes, whatever its dialect. A plan sees one graph, so a loop on tensors
 * becomes a copy of its body for each trip. */
#ifndef WEFT_DIALECT_UNROLL_H
#define WEFT_DIALECT_UNROLL_H

#include "dialect/scalar/scalar.h"
#include "ir/op.h"

/* Puts a copy of the block's ops in place, with the values in place of the arguments, of which any
 * may be NULL. Gives the copy of the terminator, which keeps track of the block's results while the
 * others are rewritten, and which the caller must erase. */
weft_op *wf_paste_block(wf_cursor where, weft_block *block, weft_value *const *arguments,
                        wf_values values);

/* False unless an op gives the scalar from constants alone, and weft knows its arithmetic. */
bool wf_fold_scalar(const weft_value *value, wf_number *number);

/* Whether it is an op of upstream's that gives values and has no effect. */
bool wf_is_upstream_value(const weft_op *op);
/* Erases such ops whose results are unused, if their ids are from `first_id` on. */
void wf_erase_unused(weft_block *block, size_t first_id);

/* Whether the ops made since that with this id are as many as a plan should take. */
bool wf_has_unrolled_too_much(const weft_module *module, size_t first_id);
/* What to say then. */
const char *wf_why_not_unrolled(wf_arena *arena);
void wf_remark_unrolled(const weft_op *loop, int64_t trips);

#endif
