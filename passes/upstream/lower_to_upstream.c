/* lower-to-upstream: turn a planned program into ops of MLIR's own dialects.
 *
 *   %a = memref.alloc() {weft.address = 64}        %a = memref.view %l1[64]
 *   "weft.copy"(%x, %a)                       =>   memref.copy %x, %a
 *   "weft.compute"(%a, %y) {body = @f}             %t = call @f(to_tensor %a)
 *   memref.dealloc %a                              materialize_in_destination %t in %y
 *
 * The schedule is not checked, so that a wrong address shows as a wrong result. */
#include "passes/upstream/upstream.h"

#include "dialect/weft/weft.h"
#include "ir/names.h"
#include "ir/type.h"
#include "passes/buffer/retarget.h"

static const wf_option options[] = {
    {"copies", WF_OPTION_STRING, "sync",
     "make each copy a memref.copy, or a memref.dma_start with waits", "sync|dma"},
};

static bool check_planned(wf_devices *devices, weft_op *func)
{
    wf_terms types = wf_children(wf_func_type(func));
    WF_EACH (const wf_term *const, type, types)
        if (wf_is_tensor(*type) && !wf_is_private(func) && !wf_is_kernel_body(func))
            return wf_op_error(func, "@%.*s is still a function on tensors; run --plan first",
                               WF_STR_ARG(wf_symbol_of(func)));
    return wf_device_of(devices, func) != NULL;
}

static void replace_load_cached(wf_arena *arena, weft_op *op)
{
    wf_value_vec operands = {0};
    wf_term_vec types = {0};
    for (size_t i = 0; i < op->operand_count; i++)
        WF_PUSH(arena, operands, wf_operand(op, i));
    for (size_t i = 0; i < op->result_count; i++)
        WF_PUSH(arena, types, wf_result(op, i)->type);
    weft_op *call = wf_build_call(wf_before(op), wf_callee_name(op), WF_VALUES_OF(operands),
                                  WF_TERMS_OF(types), op);
    for (size_t i = 0; i < op->result_count; i++) {
        wf_name_after(wf_result(call, i), wf_result(op, i), "");
        wf_replace_uses(wf_result(op, i), wf_result(call, i));
    }
    wf_op_erase(op);
}

/* tt-mlir's wrappers have namesakes upstream, and its device is of no use there. */
static void replace_wrappers(wf_arena *arena, weft_module *module)
{
    wf_op_vec ops = {0};
    WF_WALK (op, module->root)
        WF_PUSH(arena, ops, op);
    WF_EACH (weft_op *, op, ops) {
        if (wf_code(*op) == WF_OP_DEVICE_MODULE)
            (*op)->name = wf_op_name_of(module, WF_OP_MODULE);
        else if (wf_code(*op) == WF_OP_DEVICE)
            wf_op_erase(*op);
        else if (wf_code(*op) == WF_OP_LOAD_CACHED)
            replace_load_cached(arena, *op);
    }
}

static bool lower_scope(wf_lowering l, bool as_dma)
{
    WF_EACH_OP (func, wf_body(l.scope))
        for (weft_op *op = func; op && wf_code(func) == WF_OP_FUNC;
             op = wf_next_in_function(op, func))
            WF_PUSH(l.arena, l.ops, op);
    if (!wf_lower_copies(&l, as_dma) || !wf_lower_l1_buffers(&l))
        return false;
    wf_lower_computes(&l);
    return true;
}

static bool lower_to_upstream(wf_pass_run *run)
{
    weft_module *module = run->module;
    wf_devices devices = {.arena = run->arena};
    wf_op_vec scopes = {0};
    if (!wf_retarget(run))
        return false;
    WF_WALK (op, module->root) {
        if (wf_code(op) == WF_OP_FUNC && wf_body(op) && !check_planned(&devices, op))
            return false;
        if (wf_has_trait(op, WF_IS_MODULE) && wf_body(op))
            WF_PUSH(run->arena, scopes, op);
    }
    wf_symbols symbols;
    wf_symbols_init(&symbols, run->arena, module);
    wf_map foreign = {.arena = run->arena};
    wf_lowering lowering = {.arena = run->arena,
                            .buffers = wf_buffers_of(run->arena, module),
                            .devices = &devices,
                            .symbols = &symbols,
                            .foreign = &foreign};
    WF_EACH (weft_op *, scope, scopes) {
        lowering.scope = *scope;
        if (!lowering.buffers || !lower_scope(lowering, strcmp(run->options[0].text, "dma") == 0))
            return false;
    }
    replace_wrappers(run->arena, module);
    wf_strip_foreign(&foreign, module);
    const weft_op *left = wf_first_foreign_op(&foreign, module->root);
    return !left || wf_op_error(left,
                                "'%s' has no upstream form: mlir-opt does not know the op, or a "
                                "type or property of it",
                                left->name->full);
}

const wf_pass wf_pass_lower_to_upstream = {
    .name = "lower-to-upstream",
    .summary = "Turn a planned program into upstream ops that mlir-opt compiles",
    .options = options,
    .option_count = WF_COUNT_OF(options),
    .run = lower_to_upstream,
};
