#include "dialect/tt/host_calls.h"

#include "dialect/buffer_ops.h"
#include "dialect/func_edit.h"
#include "dialect/weft/weft.h"
#include "ir/type.h"

bool wf_is_host_call(const weft_op *op)
{
    /* As the releases of tt-mlir have spelled it. */
    static const char *const marks[] = {"ttir.cpu_hoist_call", "ttir.cpu_hoisted_call",
                                        "ttir.hoisted_call", "hoisted_call"};
    for (size_t i = 0; wf_code(op) == WF_OP_CALL && i < WF_COUNT_OF(marks); i++)
        if (wf_attr(op, marks[i]))
            return true;
    return false;
}

void wf_make_host_op(weft_op *call)
{
    call->name = wf_op_name_get(wf_module_of(call), WF_STR(WF_HOST_OP));
    call->form = WF_FORM_GENERIC;
}

bool wf_restore_host_call(wf_arena *arena, wf_symbols *symbols, weft_op *op)
{
    if (wf_code(op) != WF_OP_COMPUTE ||
        !wf_str_is(wf_string_value(wf_compute_kernel(op)), WF_HOST_OP))
        return false;
    weft_module *module = wf_module_of(op);
    const wf_term *params = wf_compute_params(op), *name = wf_lookup(params, "callee");
    weft_op *callee = NULL;
    if (name) {
        wf_set_attr(op, "callee", name);
        callee = wf_callee(symbols, op);
        wf_set_attr(op, "callee", NULL);
    }
    if (!callee || wf_code(callee) != WF_OP_FUNC || wf_body(callee))
        return false;
    size_t first_out = wf_compute_in_count(op);
    wf_value_vec operands = {0};
    wf_term_vec types = {0};
    for (size_t i = 0; i < op->operand_count; i++) {
        bool is_updated_in = false;
        for (size_t in = 0; i >= first_out && in < first_out; in++)
            is_updated_in |= wf_operand(op, in) == wf_operand(op, i);
        if (is_updated_in)
            continue;
        WF_PUSH(arena, operands, wf_operand(op, i));
        WF_PUSH(arena, types, wf_operand_type(op, i));
    }
    wf_op_create(wf_before(op),
                 &(wf_op_parts){.code = WF_OP_CALL,
                                .operands = WF_VALUES_OF(operands),
                                .properties = wf_dictionary_with(module, NULL, "callee", name),
                                .attributes = wf_dictionary_with(module, params, "callee", NULL),
                                .origin = op});
    wf_op_erase(op);
    wf_set_function_type(callee, wf_function_type(module, WF_TERMS_OF(types), WF_NO_TERMS));
    wf_set_property(callee, "arg_attrs", NULL);
    wf_set_property(callee, "res_attrs", NULL);
    return true;
}
