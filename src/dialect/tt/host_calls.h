/* Calls that tt-mlir marks to run on the host. */
#ifndef WEFT_DIALECT_TT_HOST_CALLS_H
#define WEFT_DIALECT_TT_HOST_CALLS_H

#include "ir/func.h"

/* What such a call is named while it is planned, as an op of which nothing is known. */
#define WF_HOST_OP "host.call"

bool wf_is_host_call(const weft_op *op);
void wf_make_host_op(weft_op *call);
/* If the op is the compute that was planned for one, it becomes a call that takes the ins and then
 * the outs, and so does the declaration. Returns whether it is. */
bool wf_restore_host_call(wf_arena *arena, wf_symbols *symbols, weft_op *op);

#endif
