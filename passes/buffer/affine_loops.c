#include "passes/buffer/affine_loops.h"

#include "buffer/op_effect.h"
#include "dialect/affine_loop.h"
#include "ir/verify.h"

static bool holds_work(const weft_op *loop, bool for_computes)
{
    const weft_op *op = loop;
    while (op && !wf_is_copy(op) &&
           !(for_computes && (wf_is_compute(op) || wf_tag_of(op) == WF_MEMREF_STORE)))
        op = wf_walk_next(op, loop);
    return op;
}

bool wf_lower_affine_loops(wf_pass_run *run, wf_op_vec functions, bool for_computes)
{
    bool changed = false;
    WF_EACH (weft_op *, func, functions)
        for (weft_op *op = *func; op; op = wf_next_in_function(op, *func)) {
            if (!wf_is_affine_loop(op) ||
                !holds_work(op, for_computes || wf_enclosing(op, WF_OP_FOR)) ||
                wf_why_loop_stays_affine(run->arena, op))
                continue;
            wf_op_remark(op, "this loop becomes an scf.for, so that copies can overlap its trips");
            op = wf_lower_affine_loop(run->arena, op);
            changed = true;
        }
    return !changed || wf_verify(run->module);
}
