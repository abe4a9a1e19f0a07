#include "dialect/unroll.h"

#include "dialect/element.h"
#include "ir/clone.h"
#include "ir/module.h"
#include "ir/type.h"

enum {
    MOST_UNROLLED_OPS = 1 << 20
};

weft_op *wf_paste_block(wf_cursor where, weft_block *block, weft_value *const *arguments,
                        wf_values values)
{
    wf_value_map map = {.copies.arena = wf_scratch_open(wf_module_heap(block->module))};
    for (size_t i = 0; i < values.count; i++)
        if (arguments[i])
            wf_map_value(&map, arguments[i], values.items[i]);
    weft_op *last = NULL;
    WF_EACH_OP (op, block)
        last = wf_clone_at(where, op, &map);
    wf_arena_close(map.copies.arena);
    return last;
}

bool wf_fold_scalar(const weft_value *value, wf_number *number)
{
    const weft_op *op = wf_value_op(value);
    for (size_t i = 0; i < op->operand_count; i++)
        if (!wf_is_result_of(wf_operand(op, i), WF_OP_CONSTANT))
            return false;
    return wf_known_number(value, number);
}

bool wf_is_upstream_value(const weft_op *op)
{
    const wf_descriptor *descriptor = wf_descriptor_of(op);
    for (size_t i = 0; i < op->operand_count; i++)
        if (wf_is_memref(wf_operand(op, i)->type))
            return false;
    return op->result_count && op->form != WF_FORM_OPAQUE &&
           (descriptor->effect == WF_EFFECT_SCALAR || wf_code(op) == WF_OP_EMPTY ||
            (descriptor->row && descriptor->row->needs_body && !descriptor->row->has_effects));
}

void wf_erase_unused(weft_block *block, size_t first_id)
{
    for (weft_op *op = block->last, *previous; op; op = previous) {
        previous = op->previous;
        bool is_used = op->id < first_id;
        for (size_t i = 0; i < op->result_count; i++)
            is_used |= wf_result(op, i)->uses != NULL;
        if (!is_used && wf_is_upstream_value(op))
            wf_op_erase(op);
    }
}

bool wf_has_unrolled_too_much(const weft_module *module, size_t first_id)
{
    return module->op_count - first_id > MOST_UNROLLED_OPS;
}

const char *wf_why_not_unrolled(wf_arena *arena)
{
    return wf_format(arena,
                     "unrolling it would make over %s ops; plan one trip, and loop in the caller",
                     wf_grouped(MOST_UNROLLED_OPS).text);
}

void wf_remark_unrolled(const weft_op *loop, int64_t trips)
{
    wf_op_remark(loop, "the loop is unrolled: it has %s trip%s", wf_grouped(trips).text,
                 wf_plural(trips));
}
