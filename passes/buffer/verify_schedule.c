/* verify-schedule: judge a program on buffers, whoever wrote it. It changes nothing.
 *
 *     func @f(...) attributes {weft.async} {
 *       copy(%w, %a)      note: the copy is issued here
 *       compute(%a)       error: race: this op reads %a while a copy that writes it ...
 *
 * It also finds a use after free, L1 over budget, addresses that are wrong or that clash, and
 * writes to read-only memory. */
#include "buffer/check.h"
#include "buffer/effects.h"
#include "buffer/freed.h"
#include "buffer/operands.h"
#include "graph/tensor_check.h"
#include "passes/manager/pass.h"
#include "schedule/addresses.h"
#include "schedule/races.h"
#include "schedule/slow_memory.h"

/* Silence would pass for a verdict. */
static void warn_of_loose_ops(weft_op *file)
{
    for (weft_op *op = file; op;) {
        wf_effect effect = wf_effect_of(op);
        if (effect == WF_EFFECT_COPY || effect == WF_EFFECT_COMPUTE ||
            effect == WF_EFFECT_DEALLOC) {
            wf_op_warning(op, "this op is in no func.func, and only those are checked");
            return;
        }
        op = wf_code(op) == WF_OP_FUNC ? wf_walk_past(op, file) : wf_walk_next(op, file);
    }
}

static bool verify_function(const wf_l1_usage *usage, wf_addresses *addresses, wf_carried *carried,
                            const weft_op *func)
{
    const wf_buffers *buffers = wf_l1_buffers(usage);
    const wf_device *device = wf_l1_of_function(usage, func)->device;
    wf_warn_of_uncounted_l1(usage, func);
    bool sound = wf_check_no_races(buffers, carried, func, device->dma_depth);
    sound &= wf_check_read_only_memory(buffers, device, func);
    sound &= wf_check_reach_of_kernels(buffers, device, func);
    sound &= wf_check_operands(buffers, func);
    /* Each of these relies on the ones before it. */
    return wf_check_no_use_after_free(buffers, func) && wf_check_l1_budget(usage, func) &&
           wf_check_addresses(addresses, func) && sound;
}

static bool verify_schedule(wf_pass_run *run)
{
    const wf_buffers *buffers = wf_kept_buffers(run->module);
    const wf_l1_usage *usage = buffers ? wf_l1_usage_of(buffers) : NULL;
    if (!usage)
        return false;
    wf_warn_of_unknown_spaces(buffers, run->functions);
    warn_of_loose_ops(run->module->root);
    wf_addresses *addresses = wf_addresses_of(usage, WF_ALL_ADDRESSES);
    wf_carried *carried = wf_carried_of(buffers);
    bool sound = wf_check_distinct_arguments(buffers, run->functions);
    WF_EACH (weft_op *, func, run->functions)
        sound &= verify_function(usage, addresses, carried, *func);
    return wf_check_placed_tensors(run->arena, run->module, run->functions) && sound;
}

const wf_pass wf_pass_verify_schedule = {
    .name = "verify-schedule",
    .summary = "Report races, uses after free, clashing addresses and L1 over budget",
    .run = verify_schedule,
    .changes_nothing = true,
};
