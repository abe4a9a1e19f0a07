/* Which function calls which, and an order for analyses that need a callee's results first. */
#ifndef WEFT_IR_CALLS_H
#define WEFT_IR_CALLS_H

#include "ir/module.h"

typedef struct wf_calls {
    wf_op_vec callees_first; /* every function that has a body; recursion breaks the order */
    weft_op **callees;       /* by the id of a call: its callee if that has a body, else NULL */
    bool *recurs;            /* by the id of a call: whether it breaks the order */
    bool *is_called;         /* by the id of a function */
} wf_calls;

wf_calls wf_calls_of(wf_arena *arena, weft_module *module);

static inline bool wf_is_call(const weft_op *op)
{
    return wf_code(op) == WF_OP_CALL || wf_code(op) == WF_OP_LOAD_CACHED;
}

/* It has no callee in these tables, and is an unknown op to all else. */
static inline bool wf_is_indirect_call(const weft_op *op)
{
    return wf_has_trait(op, WF_IS_INDIRECT_CALL);
}

/* The op's callee if it comes before the caller in the order; else NULL. */
static inline weft_op *wf_earlier_callee(const wf_calls *calls, const weft_op *op)
{
    return calls->recurs[op->id] ? NULL : calls->callees[op->id];
}

#endif
