/* Which functions each call may run, whether it names its callee or takes it as a value. */
#ifndef WEFT_BUFFER_CALLEES_H
#define WEFT_BUFFER_CALLEES_H

#include "ir/calls.h"

typedef struct wf_callee_list {
    weft_op *const *items; /* each has a body */
    size_t count;
    bool is_complete; /* else the call may also run code that is not in the file */
} wf_callee_list;

typedef struct wf_callees {
    wf_calls direct;
    wf_op_vec calls; /* direct and indirect, in source order */
    wf_map indirect; /* a wf_callee_list, by the id of an indirect call */
    bool *is_called; /* by the id of a function: directly or not */
    /* By the id of a function: an op that weft does not know names it or gets it as a value, and so
     * may call it with any buffer that has escaped. */
    bool *is_handed_out;
    bool hands_out_any;
} wf_callees;

/* Knows only the ops that exist now. */
wf_callees *wf_callees_of(wf_arena *arena, weft_module *module);

static inline bool wf_is_any_call(const weft_op *op)
{
    return wf_is_call(op) || wf_is_indirect_call(op);
}

/* Empty for an op that is no call. */
wf_callee_list wf_possible_callees(const wf_callees *callees, const weft_op *op);

/* The argument of the callee that an operand of the call is passed for, or NULL. */
static inline weft_value *wf_parameter_for(const weft_op *call, size_t operand,
                                           const weft_op *callee)
{
    size_t first = wf_is_indirect_call(call);
    const weft_block *entry = wf_body(callee);
    return operand >= first && operand - first < entry->arguments.count
               ? entry->arguments.items[operand - first]
               : NULL;
}

#endif
