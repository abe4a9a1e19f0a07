#include "buffer/op_effect.h"

#include "ir/type.h"

static bool is_scalar(const wf_term *type)
{
    return !wf_is_memref(type) && !wf_is_tensor(type);
}

static bool is_scalar_arithmetic(const weft_op *op)
{
    bool pure = true;
    /* Alone among these, a select can pass on a buffer, and so one of unknown type. */
    bool selects = wf_has_trait(op, WF_IS_SELECT);
    for (size_t i = 0; pure && i < op->operand_count; i++) {
        const wf_term *type = wf_operand_type(op, i);
        pure = is_scalar(type) && (type || !selects || i == 0);
    }
    for (size_t i = 0; pure && i < op->result_count; i++)
        pure = is_scalar(op->results[i].type);
    return pure && op->result_count && !op->region_count && !op->successor_count;
}

wf_effect wf_effect_of(const weft_op *op)
{
    wf_effect effect = wf_descriptor_of(op)->effect;
    if (effect != WF_EFFECT_SCALAR)
        return effect;
    return is_scalar_arithmetic(op) ? WF_EFFECT_PURE : WF_EFFECT_UNKNOWN;
}

bool wf_may_defer_regions(const weft_op *op)
{
    return op->region_count && !wf_has_trait(op, WF_IS_ISOLATED | WF_IS_MODULE) &&
           wf_descriptor_of(op)->regions == WF_RUNS_ANY_TIME;
}

const weft_op *wf_deferring_op(const weft_op *op)
{
    const weft_op *found = NULL;
    while ((op = wf_parent(op)) && wf_code(op) != WF_OP_FUNC)
        if (wf_may_defer_regions(op))
            found = op;
    return found;
}
