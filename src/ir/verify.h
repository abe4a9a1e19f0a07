/* The verifier: SSA, the types of operands, and the form of every op that weft understands. */
#ifndef WEFT_IR_VERIFY_H
#define WEFT_IR_VERIFY_H

#include "ir/func.h"

/* Reports the first thing that is wrong, and sets module->verified. */
bool wf_verify(weft_module *module);

/* The rest is for the dialects' checks. Each check gets an op whose operands all have the
 * types they are used with; those of a non-opaque op are never NULL. `scratch` is for messages. */

/* For WF_ANY_COUNT, any number will do. Also refuses successors. */
#define WF_ANY_COUNT SIZE_MAX
bool wf_verify_counts(const weft_op *op, size_t operands, size_t results, size_t regions);
/* The operands from `first` on must be of type index. */
bool wf_verify_indices(wf_arena *scratch, const weft_op *op, size_t first);
#endif
