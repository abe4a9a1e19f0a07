/* A compute calls its body on tensors that stand for its buffers. One with no body, or with a body
 * that mlir-opt could not read, calls a declared function on the buffers themselves. */
#include "passes/upstream/upstream.h"

#include "dialect/weft/weft.h"
#include "ir/type.h"

typedef struct kernels {
    const wf_lowering *lowering;
    wf_map kept;         /* by the address of a body: the body if it stays, and else this struct */
    wf_map declarations; /* by all that tells one kernel from another */
    wf_op_vec dropped;   /* bodies */
} kernels;

static bool is_input(const weft_op *compute, const weft_value *buffer)
{
    for (size_t i = 0; i < wf_compute_in_count(compute); i++)
        if (wf_operand(compute, i) == buffer)
            return true;
    return false;
}

static void call_body(wf_arena *arena, weft_op *compute, const weft_op *body)
{
    wf_builder b = wf_builder_before(compute);
    wf_terms inputs = wf_function_inputs(wf_func_type(body));
    wf_value_vec operands = {0};
    for (size_t i = 0; i < inputs.count; i++) {
        weft_value *in = wf_operand(compute, i);
        WF_PUSH(arena, operands,
                wf_is_memref(in->type) && wf_is_tensor(inputs.items[i])
                    ? wf_emit_to_tensor(b, in, inputs.items[i])
                    : in);
    }
    weft_op *call = wf_build_call(b.where, wf_symbol_of(body), WF_VALUES_OF(operands),
                                  wf_function_results(wf_func_type(body)), compute);
    /* A result may be a mere view of an in, so the ins are overwritten last. */
    for (int overwrites = 0; overwrites < 2; overwrites++)
        for (size_t i = 0; i < call->result_count; i++) {
            weft_value *out = wf_operand(compute, inputs.count + i);
            if (is_input(compute, out) == overwrites)
                wf_emit_materialize(b, wf_result(call, i), out);
        }
}

/* The prefix keeps a kernel named "exp" from being linked to the C library's. */
static wf_str declared_name(const kernels *k, const weft_op *compute)
{
    wf_str kernel = wf_string_value(wf_compute_kernel(compute));
    wf_text stem = {.arena = k->lowering->arena};
    wf_putf(&stem, "kernel%zu_", k->declarations.count - 1);
    for (size_t i = 0; i < kernel.length; i++) {
        bool is_safe = wf_is_letter(kernel.data[i]) || wf_is_digit(kernel.data[i]);
        wf_put_bytes(&stem, is_safe ? &kernel.data[i] : "_", 1);
    }
    return wf_new_symbol(k->lowering, wf_text_c(&stem));
}

static void call_declared(kernels *k, weft_op *compute, const weft_op *body)
{
    wf_arena *arena = k->lowering->arena;
    wf_value_vec operands = {0};
    wf_term_vec types = {0};
    for (size_t i = 0; i < compute->operand_count; i++) {
        WF_PUSH(arena, operands, wf_operand(compute, i));
        WF_PUSH(arena, types, wf_operand_type(compute, i));
    }
    const wf_term *type = wf_function_type(wf_module_of(compute), WF_TERMS_OF(types), WF_NO_TERMS);
    const wf_term *description = wf_kernel_description(compute);
    const void *key[] = {body, wf_canonical(type), wf_canonical(description)};
    void **slot = wf_map_slot(&k->declarations, WF_KEY(key));
    if (!*slot) {
        weft_op *declared = wf_build_private_function(wf_at_end(wf_body(k->lowering->scope)),
                                                      declared_name(k, compute), type, compute);
        declared->attributes = description;
        *slot = declared;
    }
    wf_build_call(wf_before(compute), wf_symbol_of(*slot), WF_VALUES_OF(operands), WF_NO_TERMS,
                  compute);
}

static bool can_keep(kernels *k, weft_op *body)
{
    void **slot = wf_map_slot(&k->kept, WF_KEY(body));
    if (!*slot) {
        const weft_op *foreign = wf_first_foreign_op(k->lowering->foreign, body);
        *slot = foreign ? (void *)k : (void *)body;
        if (foreign) {
            wf_op_remark(
                foreign,
                "mlir-opt does not know this op or its types, so @%.*s becomes a declaration",
                WF_STR_ARG(wf_symbol_of(body)));
            WF_PUSH(k->lowering->arena, k->dropped, body);
        }
    }
    return *slot == body;
}

void wf_lower_computes(const wf_lowering *l)
{
    kernels k = {l, {.arena = l->arena}, {.arena = l->arena}, {0}};
    WF_EACH (weft_op *const, op, l->ops) {
        if (wf_code(*op) != WF_OP_COMPUTE)
            continue;
        weft_op *body = wf_has_body(*op) ? wf_compute_body(l->symbols, *op) : NULL;
        if (body && can_keep(&k, body))
            call_body(l->arena, *op, body);
        else
            call_declared(&k, *op, body);
        wf_op_erase(*op);
    }
    WF_EACH (weft_op *, body, k.dropped)
        wf_op_erase(*body);
}
