#include "passes/plan/host_calls.h"

#include "dialect/tt/host_calls.h"
#include "dialect/weft/weft.h"
#include "ir/verify.h"
#include "passes/buffer/insert_waits.h"

bool wf_hide_host_calls(wf_tensor_pass *pass, wf_op_vec functions)
{
    bool has_any = false;
    WF_EACH (weft_op *, func, functions)
        for (weft_op *op = *func; op; op = wf_next_in_function(op, *func)) {
            if (!wf_is_host_call(op) || !wf_takes_or_gives_tensor(op) ||
                wf_body(wf_callee(&pass->symbols, op)))
                continue;
            wf_op_remark(op, "this call runs on the host, and gets buffers for its results");
            wf_make_host_op(op);
            has_any = true;
        }
    /* No row of the op table could say more of it. */
    *wf_map_slot(&pass->warned, WF_STR(WF_HOST_OP)) = pass;
    return has_any;
}

bool wf_restore_host_calls(wf_pass_run *run, wf_op_vec functions)
{
    wf_symbols symbols;
    wf_op_vec asynchronous = {0};
    wf_symbols_init(&symbols, run->arena, run->module);
    WF_EACH (weft_op *, func, functions) {
        bool has_any = false;
        WF_EACH_OP_SAFE (op, wf_body(*func))
            has_any |= wf_restore_host_call(run->arena, &symbols, op);
        if (has_any && wf_is_async(*func))
            WF_PUSH(run->arena, asynchronous, *func);
    }
    return wf_verify(run->module) &&
           (!asynchronous.count || wf_redo_waits(run->arena, run->module, asynchronous));
}
