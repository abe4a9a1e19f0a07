#include "passes/buffer/edit.h"

#include "buffer/op_effect.h"
#include "dialect/weft/weft.h"
#include "ir/attr.h"
#include "ir/calls.h"
#include "ir/func.h"
#include "passes/buffer/insert_waits.h"
#include "passes/buffer/retarget.h"

void wf_edit_note(wf_edit *edit, const weft_op *op, unsigned changes)
{
    if (!edit->changes)
        edit->changes = WF_NEW_ARRAY(edit->run->arena, unsigned char, edit->run->module->op_count);
    edit->changes[wf_enclosing(op, WF_OP_FUNC)->id] |= (unsigned char)changes;
}

wf_op_vec wf_editable_copies(wf_arena *arena, weft_op *func)
{
    wf_op_vec copies = {0};
    for (weft_op *op = func; op; op = wf_next_in_function(op, func))
        if (wf_is_copy(op) && !wf_is_tagged_dma(op))
            WF_PUSH(arena, copies, op);
    return copies;
}

static bool is_unpinned(const weft_value *value)
{
    wf_l1_range range = wf_given_range(value);
    return (range.address != WF_UNKNOWN || range.bytes != WF_UNKNOWN) && !wf_is_pinned(value);
}

static size_t drop_from_arguments(weft_op *func)
{
    const weft_block *entry = wf_body(func);
    size_t dropped = 0;
    wf_arena *arena = wf_scratch_open(wf_module_heap(wf_module_of(func)));
    wf_l1_range *ranges = WF_NEW_ARRAY(arena, wf_l1_range, entry->arguments.count);
    for (size_t i = 0; i < entry->arguments.count; i++) {
        const weft_value *argument = entry->arguments.items[i];
        ranges[i] = is_unpinned(argument) ? WF_NO_L1_RANGE : wf_given_range(argument);
        dropped += is_unpinned(argument);
    }
    if (dropped)
        wf_set_argument_ranges(func, ranges);
    wf_arena_close(arena);
    return dropped;
}

size_t wf_drop_addresses(weft_op *func)
{
    size_t dropped = drop_from_arguments(func);
    for (weft_op *op = func; op; op = wf_next_in_function(op, func))
        if (wf_code(op) == WF_OP_ALLOC && is_unpinned(wf_result(op, 0))) {
            wf_set_alloc_range(op, WF_NO_L1_RANGE);
            dropped++;
        }
    return dropped;
}

/* A call takes the addresses that its callee needs, so it is as if the caller's own had changed. */
static void drop_stale_addresses(wf_edit *edit)
{
    wf_pass_run *run = edit->run;
    wf_calls calls = wf_calls_of(run->arena, run->module);
    WF_EACH (weft_op *, each, calls.callees_first) {
        weft_op *func = *each;
        bool own = edit->changes[func->id] & WF_CHANGED_LIFETIMES, stale = own;
        for (const weft_op *op = func; op && !stale; op = wf_next_in_function(op, func))
            stale = calls.callees[op->id] &&
                    (edit->changes[calls.callees[op->id]->id] & WF_CHANGED_LIFETIMES);
        if (!stale)
            continue;
        edit->changes[func->id] |= WF_CHANGED_LIFETIMES;
        size_t dropped = wf_drop_addresses(func);
        if (dropped)
            wf_op_remark(func,
                         "dropped the L1 addresses of %zu buffer%s, as lifetimes have changed%s; "
                         "--allocate-l1 gives new ones",
                         dropped, wf_plural((int64_t)dropped), own ? "" : " in a callee");
    }
}

bool wf_edit_finish(wf_edit *edit)
{
    wf_pass_run *run = edit->run;
    if (!edit->changes)
        return true;
    drop_stale_addresses(edit);
    wf_op_vec stale = {0};
    WF_EACH (weft_op *, func, run->functions)
        if ((edit->changes[(*func)->id] & WF_CHANGED_COPIES) && wf_is_async(*func)) {
            wf_op_remark(*func, "redid the waits, as the copies have changed");
            WF_PUSH(run->arena, stale, *func);
        }
    /* New waits record their device, perhaps for other functions too. */
    return !stale.count || (wf_retarget(run) && wf_redo_waits(run->arena, run->module, stale));
}
