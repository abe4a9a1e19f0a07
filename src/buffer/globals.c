#include "buffer/globals.h"

#include "ir/attr.h"
#include "ir/calls.h"

wf_str wf_global_named_by(const weft_op *op)
{
    if (!wf_has_trait(op, WF_NAMES_GLOBAL))
        return (wf_str){NULL, 0};
    if (op->form != WF_FORM_OPAQUE)
        return wf_symbol_name(wf_attr(op, "name"), 0);
    wf_str text = wf_str_trim(op->syntax->text);
    if (!wf_str_starts(text, "@"))
        return (wf_str){NULL, 0};
    text = wf_str_slice(text, 1, text.length);
    if (wf_str_starts(text, "\""))
        return wf_unquote(op->module, text);
    size_t length = 0;
    while (length < text.length && !strchr(" \t\r\n:/", text.data[length]))
        length++;
    return wf_str_slice(text, 0, length);
}

typedef struct flow {
    wf_arena *arena;
    wf_root_vec *passed_to; /* by the root index of an argument */
    bool *is_given;         /* by root index */
    wf_root_vec given;
} flow;

static void give(flow *f, const wf_root *argument)
{
    if (!f->is_given[argument->index])
        WF_PUSH(f->arena, f->given, argument);
    f->is_given[argument->index] = true;
}

/* What comes out of a loop, a call or an unknown op may be a global too. */
static void follow_call(flow *f, const wf_buffers *buffers, const weft_op *call,
                        const weft_block *entry)
{
    for (size_t i = 0; i < call->operand_count && i < entry->arguments.count; i++) {
        const wf_root *outside = wf_root_of(buffers, wf_operand(call, i));
        const wf_root *inside = wf_root_of(buffers, entry->arguments.items[i]);
        if (!outside || !inside)
            continue;
        if (outside->kind == WF_ROOT_ARGUMENT)
            WF_PUSH(f->arena, f->passed_to[outside->index], inside);
        else if (outside->kind == WF_ROOT_OTHER && !outside->on_stack)
            give(f, inside);
    }
}

wf_roots wf_arguments_given_globals(const wf_buffers *buffers)
{
    flow f = {.arena = buffers->arena,
              .passed_to = WF_NEW_ARRAY(buffers->arena, wf_root_vec, buffers->roots.count),
              .is_given = WF_NEW_ARRAY(buffers->arena, bool, buffers->roots.count)};
    wf_calls calls = wf_calls_of(f.arena, buffers->module);
    WF_WALK (op, buffers->module->root)
        if (calls.callees[op->id])
            follow_call(&f, buffers, op, wf_body(calls.callees[op->id]));
    for (size_t i = 0; i < f.given.count; i++)
        WF_EACH (const wf_root *, next, f.passed_to[f.given.items[i]->index])
            give(&f, *next);
    return (wf_roots){f.given.items, f.given.count};
}
