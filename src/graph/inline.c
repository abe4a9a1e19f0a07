/* Callees are flattened before their callers, so each call is replaced once. */
#include "graph/inline.h"

#include "dialect/func_edit.h"
#include "dialect/unroll.h"
#include "dialect/weft/weft.h"
#include "graph/graph.h"
#include "ir/calls.h"
#include "ir/names.h"

/* Twenty functions that each call the next twice would make a million copies of the last. */
enum {
    MOST_INLINED_OPS = 1 << 20
};

typedef struct inliner {
    wf_arena *arena;
    wf_calls calls;
    wf_op_vec sites; /* those in callees first */
    bool *is_callee; /* by the id of a function */
} inliner;

static bool is_tensor_call(const weft_op *op)
{
    return wf_code(op) == WF_OP_CALL && !wf_is_cached_call(op) && wf_takes_or_gives_tensor(op);
}

static bool check_call(const inliner *in, const weft_op *call)
{
    const weft_op *callee = in->calls.callees[call->id];
    const char *why = NULL;
    if (!callee)
        why = "it has no body; define it, or replace the call with an op";
    else if (in->calls.recurs[call->id])
        why = "it is recursive";
    else if (wf_body(callee)->next || wf_code(wf_body(callee)->last) != WF_OP_RETURN)
        why = "it is not one block that ends in a return";
    return !why ||
           wf_op_error(call, "a plan must inline this call on tensors, and cannot inline @%.*s: %s",
                       WF_STR_ARG(wf_callee_name(call)), why);
}

/* Finds the calls in the functions, and in all that those calls reach. */
static bool find_sites(inliner *in, wf_op_vec functions, size_t op_count)
{
    bool *is_reached = WF_NEW_ARRAY(in->arena, bool, op_count);
    WF_EACH (weft_op *, func, functions)
        is_reached[(*func)->id] = !wf_enclosing(*func, WF_OP_CPU_MODULE);
    wf_op_vec order = in->calls.callees_first;
    for (size_t i = order.count; i-- > 0;) {
        weft_op *func = order.items[i];
        for (weft_op *op = func; op && is_reached[func->id]; op = wf_next_in_function(op, func)) {
            if (!is_tensor_call(op))
                continue;
            if (!check_call(in, op))
                return false;
            is_reached[in->calls.callees[op->id]->id] =
                in->is_callee[in->calls.callees[op->id]->id] = true;
        }
    }
    int64_t *sizes = WF_NEW_ARRAY(in->arena, int64_t, op_count), copied = 0;
    WF_EACH (weft_op *, func, order)
        for (weft_op *op = *func; op && is_reached[(*func)->id];
             op = wf_next_in_function(op, *func)) {
            int64_t added = is_tensor_call(op) ? sizes[in->calls.callees[op->id]->id] : 0;
            sizes[(*func)->id] += 1 + added;
            copied += added;
            if (copied > MOST_INLINED_OPS)
                return wf_op_error(op, "inlining the calls on tensors would make over %s ops",
                                   wf_grouped(MOST_INLINED_OPS).text);
            if (added)
                WF_PUSH(in->arena, in->sites, op);
        }
    return true;
}

static void inline_call(wf_arena *arena, weft_op *call, weft_op *callee)
{
    wf_op_remark(call, "the call of @%.*s is inlined", WF_STR_ARG(wf_symbol_of(callee)));
    weft_value **operands = WF_NEW_ARRAY(arena, weft_value *, call->operand_count);
    for (size_t i = 0; i < call->operand_count; i++)
        operands[i] = wf_operand(call, i);
    weft_block *body = wf_body(callee);
    const weft_op *before = call->previous;
    size_t known_values = wf_module_of(call)->value_count;
    weft_op *end = wf_paste_block(wf_before(call), body, body->arguments.items,
                                  (wf_values){operands, call->operand_count});
    /* In a remark, a callee's number would read as the caller's value of that number. */
    for (weft_op *op = before ? before->next : call->block->first; op != end; op = op->next)
        for (size_t i = 0; i < op->result_count; i++)
            if (wf_has_numbered_name(wf_result(op, i)))
                wf_name_value(wf_result(op, i), wf_symbol_of(callee));
    for (size_t i = 0; i < call->result_count; i++) {
        if (wf_operand(end, i)->id >= known_values && wf_result(call, i)->name)
            wf_name_after(wf_operand(end, i), wf_result(call, i), "");
        wf_replace_uses(wf_result(call, i), wf_operand(end, i));
    }
    wf_op_erase(end);
    wf_op_erase(call);
}

static void erase_unused_callees(const inliner *in, weft_module *module, wf_op_vec *functions)
{
    wf_map mentioned = wf_mentioned_symbols(in->arena, module);
    WF_EACH (weft_op *const, func, in->calls.callees_first)
        if (in->is_callee[(*func)->id] && wf_is_private(*func) &&
            !wf_map_get(&mentioned, wf_symbol_of(*func)))
            wf_op_erase(*func);
    size_t kept = 0;
    WF_EACH (weft_op *, func, *functions)
        if ((*func)->block)
            functions->items[kept++] = *func;
    functions->count = kept;
}

bool wf_inline_tensor_calls(wf_arena *arena, wf_op_vec *functions)
{
    if (!functions->count)
        return true;
    weft_module *module = wf_module_of(functions->items[0]);
    inliner in = {arena, wf_calls_of(arena, module),
                  .is_callee = WF_NEW_ARRAY(arena, bool, module->op_count)};
    if (!find_sites(&in, *functions, module->op_count))
        return false;
    WF_EACH (weft_op *, call, in.sites)
        inline_call(arena, *call, in.calls.callees[(*call)->id]);
    if (in.sites.count)
        erase_unused_callees(&in, module, functions);
    return true;
}
