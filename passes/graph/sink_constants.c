/* sink-constants: make each constant tensor just before its first use, so that it neither holds L1
 * nor goes to DRAM and back while it waits. All other ops keep their order.
 *
 *   %one = "ttir.ones"()              %e = "ttir.exp"(%x)
 *   %e = "ttir.exp"(%x)         =>    %one = "ttir.ones"()
 *   %y = "ttir.add"(%e, %one)         %y = "ttir.add"(%e, %one)
 *
 * A constant stays in its block, so one that a loop uses is still made once. */
#include "ir/names.h"
#include "ir/type.h"
#include "passes/graph/tensor_pass.h"

static bool is_constant(wf_op_table *table, const weft_op *op)
{
    return !op->operand_count && !wf_region_count(op) && op->result_count == 1 &&
           wf_is_tensor(wf_result(op, 0)->type) && wf_op_row_of(table, op)->constant;
}

/* The first op of the constant's block that uses it or holds a use of it, or NULL. */
static weft_op *first_user(const weft_op *constant)
{
    weft_op *first = NULL;
    WF_EACH_USE (use, wf_result(constant, 0)) {
        weft_op *user = wf_ancestor_in(wf_user(use), constant->block);
        if (user && (!first || user->position < first->position))
            first = user;
    }
    return first;
}

static void sink_in(wf_arena *arena, wf_op_table *table, weft_op *func)
{
    wf_op_vec constants = {0};
    WF_WALK (op, func)
        if (is_constant(table, op))
            WF_PUSH(arena, constants, op);
    /* By constant: the first op after it that stays where it is. */
    weft_op **anchors = WF_NEW_ARRAY(arena, weft_op *, constants.count);
    for (size_t i = constants.count; i-- > 0;) {
        weft_op *next = constants.items[i]->next;
        bool is_run = i + 1 < constants.count && next == constants.items[i + 1];
        anchors[i] = is_run ? anchors[i + 1] : next;
    }
    for (size_t i = 0; i < constants.count; i++) {
        weft_op *constant = constants.items[i], *user = first_user(constant);
        if (!user)
            continue;
        wf_op_move(constant, wf_before(user));
        if (user != anchors[i] && wf_wants_remarks(wf_module_of(func)))
            wf_op_remark(constant, "%s is made just before its first use, on line %u",
                         wf_spell_value(arena, wf_result(constant, 0)), wf_op_line(user));
    }
}

static bool sink_constants(wf_pass_run *run)
{
    wf_op_table table = {.arena = run->arena};
    if (!wf_op_table_load(&table, run->module))
        return false;
    wf_number_ops(run->module->root);
    WF_EACH (weft_op *, func, run->functions)
        if (wf_is_plannable(*func))
            sink_in(run->arena, &table, *func);
    return true;
}

const wf_pass wf_pass_sink_constants = {
    .name = "sink-constants",
    .summary = "Make each constant tensor just before its first use",
    .run = sink_constants,
};
