#include "shard/preparers.h"

#include "dialect/tt/ttnn_config.h"
#include "dialect/weft/weft.h"
#include "ir/calls.h"
#include "ir/type.h"
#include "target/layout_config.h"

enum {
    MOST_CALLS_FOLLOWED = 16 /* tt-mlir nests three, and recursion would never end */
};

wf_preparers wf_preparers_of(wf_arena *arena, const wf_tensor_usages *usages)
{
    wf_preparers preparers = {{.arena = arena}, {.arena = arena}};
    WF_EACH (wf_function_usage *, usage, usages->callees_first) {
        WF_EACH (const wf_node, node, (*usage)->lifetimes.graph->nodes) {
            const wf_function_usage *callee = (*usage)->at[node->index].callee;
            if (!callee)
                continue;
            weft_op *func = callee->lifetimes.graph->func;
            void **slot = wf_map_slot(&preparers.calls, WF_KEY(func->id));
            wf_op_vec *calls = *slot ? *slot : WF_NEW(arena, wf_op_vec);
            WF_PUSH(arena, *calls, node->op);
            *slot = calls;
            *wf_map_slot(&preparers.callees, WF_KEY(node->op->id)) = func;
        }
    }
    return preparers;
}

static const wf_op_vec *calls_of(const wf_preparers *p, const weft_op *func)
{
    return wf_map_get(&p->calls, WF_KEY(func->id));
}

static const weft_op *callee_of(const wf_preparers *p, const weft_op *op)
{
    return wf_map_get(&p->callees, WF_KEY(op->id));
}

/* The operand that every call of a function passes for an argument, or NULL. */
static const wf_use *passed_for(const wf_preparers *p, const weft_value *argument)
{
    const wf_op_vec *calls = calls_of(p, wf_defining_op(argument));
    const wf_use *passed = NULL;
    for (size_t i = 0; calls && i < calls->count; i++) {
        const weft_op *call = calls->items[i];
        /* The call of a trace takes the device first. */
        size_t index = argument->index + !wf_is_call(call);
        if (index >= call->operand_count || (passed && passed->value != wf_operand(call, index)))
            return NULL;
        passed = wf_use_at(call, index);
    }
    return passed;
}

/* The operand that a callee returns for a result, or NULL. */
static const wf_use *returned_for(const wf_preparers *p, const weft_value *result, bool *is_shared)
{
    const weft_op *call = wf_value_op(result), *func = callee_of(p, call);
    const weft_op *end = func && wf_is_call(call) ? wf_body(func)->last : NULL;
    if (!end || wf_code(end) != WF_OP_RETURN || result->index >= end->operand_count)
        return NULL;
    *is_shared |= calls_of(p, func)->count > 1;
    return wf_use_at(end, result->index);
}

/* A function that records a trace calls it twice, and returns its inputs to keep them alive. */
static bool has_other_reader(const wf_preparers *p, const wf_use *reader)
{
    const weft_op *callee = callee_of(p, wf_user(reader));
    WF_EACH_USE (use, reader->value) {
        const weft_op *user = wf_user(use);
        const wf_op_vec *calls =
            wf_code(user) == WF_OP_RETURN ? calls_of(p, wf_parent(user)) : NULL;
        bool is_kept_for_trace = calls && calls->count == 1 && !wf_is_call(calls->items[0]);
        bool is_same_call = callee && callee_of(p, user) == callee &&
                            wf_operand_index(use) == wf_operand_index(reader);
        if (use != reader && !is_same_call && !is_kept_for_trace && !wf_ttnn_is_deallocate(user))
            return true;
    }
    return false;
}

weft_op *wf_preparer_of(const wf_preparers *preparers, const weft_op *convolution, size_t operand,
                        bool *is_shared)
{
    const wf_use *use = wf_use_at(convolution, operand);
    *is_shared = false;
    for (int calls = 0; use && calls < MOST_CALLS_FOLLOWED; calls++) {
        const weft_value *value = use->value;
        *is_shared = *is_shared || has_other_reader(preparers, use);
        if (!value->is_result)
            use = wf_is_func_argument(value) ? passed_for(preparers, value) : NULL;
        else if (wf_ttnn_memory_config(wf_value_op(value), WF_CONFIG_OF_CONVOLUTION_INPUT))
            return wf_value_op(value);
        else
            use = returned_for(preparers, value, is_shared);
    }
    return NULL;
}

static bool is_on_device(const weft_value *value)
{
    return wf_is_tensor(value->type) && wf_tensor_space(value->type) != WF_SPACE_HOST;
}

static const wf_term *config_for_input(wf_arena *scratch, const weft_op *preparer,
                                       const weft_op *convolution)
{
    return wf_config_for_type(scratch,
                              wf_ttnn_memory_config(preparer, WF_CONFIG_OF_CONVOLUTION_INPUT),
                              wf_operand(convolution, 0)->type);
}

bool wf_can_prepare_anew(wf_arena *scratch, const wf_preparers *preparers,
                         const weft_op *convolution)
{
    for (size_t i = 1; i < convolution->operand_count; i++) {
        if (!is_on_device(wf_operand(convolution, i)))
            continue;
        bool is_shared;
        const weft_op *op = wf_preparer_of(preparers, convolution, i, &is_shared);
        if (!op || is_shared || !config_for_input(scratch, op, convolution))
            return false;
    }
    return true;
}

void wf_prepare_anew(wf_arena *scratch, const wf_preparers *preparers, const weft_op *convolution)
{
    for (size_t i = 1; i < convolution->operand_count; i++) {
        bool is_shared;
        weft_op *op = is_on_device(wf_operand(convolution, i))
                          ? wf_preparer_of(preparers, convolution, i, &is_shared)
                          : NULL;
        const wf_term *config = op ? config_for_input(scratch, op, convolution) : NULL;
        if (config)
            wf_ttnn_set_memory_config(op, WF_CONFIG_OF_CONVOLUTION_INPUT, config);
    }
}
