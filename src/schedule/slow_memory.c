#include "schedule/slow_memory.h"

#include "buffer/effects.h"
#include "dialect/row.h"
#include "ir/func.h"
#include "ir/names.h"
#include "ir/type.h"

static bool is_in_flash(const wf_root *root)
{
    if (!root || !root->value || (root->space != WF_SPACE_DRAM && root->space != WF_SPACE_OTHER))
        return false;
    if (root->kind == WF_ROOT_ARGUMENT)
        return wf_is_marked_constant(root->value);
    return root->kind == WF_ROOT_ALLOC || root->global || root->is_constant;
}

static bool refuse(const wf_buffers *buffers, const weft_op *op, const wf_root *root,
                   const char *what)
{
    return wf_op_error(op,
                       "%s is %s outside L1, where this device has read-only memory; plan again "
                       "for this device, or give it dram_writable=true",
                       wf_spell_value(buffers->arena, root->value), what);
}

static bool check_operands_in_l1(const wf_buffers *buffers, const weft_op *compute)
{
    for (size_t i = 0; i < compute->operand_count; i++) {
        const wf_root *root = wf_root_of(buffers, wf_operand(compute, i));
        if (root && wf_is_memref(wf_operand(compute, i)->type) && root->space != WF_SPACE_L1 &&
            root->space != WF_SPACE_LOCAL)
            return wf_op_error(
                compute,
                "%s is outside L1, which this device's kernels cannot reach; plan again for "
                "this device, or give it streaming=true",
                wf_spell_value(buffers->arena, wf_operand(compute, i)));
    }
    return true;
}

bool wf_check_reach_of_kernels(const wf_buffers *buffers, const wf_device *device,
                               const weft_op *func)
{
    for (const weft_op *op = func; op && !device->streaming; op = wf_next_in_function(op, func))
        if (wf_is_compute(op) && !check_operands_in_l1(buffers, op))
            return false;
    return true;
}

bool wf_check_read_only_memory(const wf_buffers *buffers, const wf_device *device,
                               const weft_op *func)
{
    wf_access_vec accesses = {0};
    for (const weft_op *op = func; op && !device->dram_writable;
         op = wf_next_in_function(op, func)) {
        const wf_root *made =
            wf_code(op) == WF_OP_ALLOC ? wf_root_of(buffers, wf_result(op, 0)) : NULL;
        if (is_in_flash(made))
            return refuse(buffers, op, made, "allocated");
        if (!wf_is_copy(op) && !wf_is_compute(op) && wf_tag_of(op) != WF_MEMREF_STORE)
            continue;
        accesses.count = 0;
        wf_append_own_accesses(buffers, op, buffers->arena, &accesses);
        WF_EACH (const wf_access, access, accesses)
            if (access->kind == WF_WRITE && is_in_flash(access->view.root))
                return refuse(buffers, op, access->view.root, "written");
    }
    return true;
}
