#include "passes/buffer/stack.h"

#include "ir/control.h"
#include "ir/names.h"
#include "ir/verify.h"
#include "target/device_lookup.h"
#include "target/footprint.h"

static bool replace(wf_arena *arena, weft_op *alloca)
{
    weft_block *scope = wf_stack_scope(alloca);
    weft_value *buffer = wf_result(alloca, 0);
    if (scope->region->first != scope->region->last ||
        (alloca->block != scope && alloca->operand_count))
        return wf_op_error(alloca,
                           "%s cannot have an L1 address, as weft cannot tell where its scope "
                           "ends; make it a memref.alloc with a memref.dealloc",
                           wf_spell_value(arena, buffer));
    wf_op_remark(alloca, "%s becomes a memref.alloc, so that it can have an address",
                 wf_spell_value(arena, buffer));
    alloca->name = wf_op_name_of(wf_module_of(alloca), WF_OP_ALLOC);
    if (alloca->block != scope) {
        wf_op_move(alloca, wf_before(wf_ancestor_in(alloca, scope)));
        wf_unsettle_names(alloca);
    }
    /* Custom forms such as affine.for leave out a terminator that has no operands. */
    bool has_terminator = wf_has_trait(scope->last, WF_IS_TERMINATOR) ||
                          wf_block_owner(scope)->form == WF_FORM_GENERIC;
    wf_build_dealloc(has_terminator ? wf_before(scope->last) : wf_at_end(scope), buffer, alloca);
    return true;
}

bool wf_replace_l1_allocas(wf_pass_run *run, wf_op_vec functions)
{
    wf_devices devices = {.arena = run->arena};
    wf_op_vec allocas = {0};
    WF_EACH (weft_op *, func, functions)
        for (weft_op *op = *func; op; op = wf_next_in_function(op, *func)) {
            if (!wf_has_trait(op, WF_IS_ON_STACK) || op->form == WF_FORM_OPAQUE ||
                op->result_count != 1)
                continue;
            const wf_device *device = wf_device_of(&devices, op);
            if (!device)
                return false;
            if (wf_space_on(wf_result(op, 0)->type, device) == WF_SPACE_L1)
                WF_PUSH(run->arena, allocas, op);
        }
    WF_EACH (weft_op *, alloca, allocas)
        if (!replace(run->arena, *alloca))
            return false;
    return !allocas.count || wf_verify(run->module);
}
