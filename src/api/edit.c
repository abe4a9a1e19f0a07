/* Changing ops and values. The verifier judges the result later; the checks here refuse
 * only what it could not survive or would not see, such as an edit that an opaque op's text would
 * hide. */
#include "passes/buffer/edit.h"
#include "api/api.h"
#include "ir/attr.h"
#include "ir/func.h"
#include "ir/names.h"
#include "ir/verify.h"

typedef void set_fn(weft_op *op, const char *key, const wf_term *value);

static bool check_value(const char *caller, const weft_value *value)
{
    return value && wf_check_value(wf_value_module(value), caller, value);
}

static bool check_key(weft_context *context, const char *caller, const char *key)
{
    return wf_check_given(context, caller, key, "the key") &&
           (*key || wf_misuse(context, caller, "the key is empty"));
}

/* An op that the text left out must be written once it is no longer what a reader would assume. */
static weft_status mark_changed(weft_op *op)
{
    wf_module_of(op)->verified = false;
    if (op->form == WF_FORM_IMPLICIT)
        op->form = WF_FORM_CUSTOM;
    return WEFT_OK;
}

/* A NULL value removes the key. */
static weft_status change_key(const char *caller, weft_op *op, const char *key,
                              const wf_term *value, set_fn *set)
{
    weft_context *context = wf_module_of(op)->context;
    if (!check_key(context, caller, key) || !wf_check_editable(caller, op))
        return WEFT_ERROR_USAGE;
    WF_GUARD(guard, context, WEFT_ERROR_MEMORY);
    set(op, key, value);
    wf_guard_leave(&guard);
    return mark_changed(op);
}

static weft_status set_key(const char *caller, weft_op *op, const char *key, const weft_attr *value,
                           set_fn *set)
{
    if (!wf_check_subject(caller, op) || !wf_check_term(wf_module_of(op), caller, value))
        return WEFT_ERROR_USAGE;
    return change_key(caller, op, key, wf_term_of(value), set);
}

weft_status weft_op_set_attr(weft_op *op, const char *key, const weft_attr *value)
{
    return set_key(__func__, op, key, value, wf_set_attr);
}

weft_status weft_op_set_property(weft_op *op, const char *key, const weft_attr *value)
{
    return set_key(__func__, op, key, value, wf_set_property);
}

weft_status weft_op_remove_attr(weft_op *op, const char *key)
{
    if (!wf_check_subject(__func__, op))
        return WEFT_ERROR_USAGE;
    return change_key(__func__, op, key, NULL, wf_set_attr);
}

weft_status weft_op_copy_location(weft_op *op, const weft_op *origin)
{
    if (!wf_check_subject(__func__, op) || !wf_check_op(wf_module_of(op), __func__, origin))
        return WEFT_ERROR_USAGE;
    op->location = origin->location;
    op->offset = origin->offset;
    return mark_changed(op);
}

/* An opaque op's text may spell the type of an operand, so that type must stay; and its mention of
 * a name that it binds would read back as the binding. Needs a guard. */
static bool check_use(const char *caller, const wf_use *use, const weft_value *value,
                      const wf_term *type)
{
    bool binds_it = value->bound && wf_value_op(value) == wf_user(use);
    return (!binds_it && wf_same(wf_use_type(use), type)) ||
           wf_check_editable(caller, wf_user(use));
}

/* That each use of `old` could take this value, with this type. */
static weft_status check_uses(const char *caller, const weft_value *old, const weft_value *value,
                              const wf_term *type)
{
    WF_GUARD(guard, wf_value_module(old)->context, WEFT_ERROR_MEMORY);
    const wf_use *use = old->uses;
    while (use && check_use(caller, use, value, type))
        use = use->next;
    wf_guard_leave(&guard);
    return use ? WEFT_ERROR_USAGE : WEFT_OK;
}

weft_status weft_op_set_operand(weft_op *op, size_t index, weft_value *value)
{
    if (!wf_check_subject(__func__, op) || !wf_check_operand(wf_module_of(op), __func__, value))
        return WEFT_ERROR_USAGE;
    if (index >= op->operand_count) {
        wf_misuse(wf_module_of(op)->context, __func__, "'%s' has no operand %zu", op->name->full,
                  index);
        return WEFT_ERROR_USAGE;
    }
    WF_GUARD(guard, wf_module_of(op)->context, WEFT_ERROR_MEMORY);
    bool allowed = check_use(__func__, wf_use_at(op, index), value, value->type);
    wf_guard_leave(&guard);
    if (!allowed)
        return WEFT_ERROR_USAGE;
    wf_use_set(wf_use_at(op, index), value);
    wf_mark_reshaped(wf_module_of(op));
    return mark_changed(op);
}

static bool check_successors(const char *caller, const weft_op *op, weft_block *const *blocks,
                             size_t count)
{
    weft_context *context = wf_module_of(op)->context;
    if (!wf_check_array(context, caller, blocks, count, "the list of blocks"))
        return false;
    if (op->form != WF_FORM_GENERIC)
        return wf_misuse(context, caller, "'%s' is not in the generic form", op->name->full);
    for (size_t i = 0; i < count; i++) {
        if (!wf_check_block(wf_module_of(op), caller, blocks[i]))
            return false;
        if (blocks[i]->region != op->block->region || blocks[i] == blocks[i]->region->first)
            return wf_misuse(context, caller,
                             "a successor must be a block of the op's region, and not its first");
    }
    return true;
}

weft_status weft_op_set_successors(weft_op *op, weft_block *const *blocks, size_t count)
{
    if (!wf_check_subject(__func__, op) || !check_successors(__func__, op, blocks, count))
        return WEFT_ERROR_USAGE;
    WF_GUARD(guard, wf_module_of(op)->context, WEFT_ERROR_MEMORY);
    wf_op_set_successors(op, blocks, count);
    wf_guard_leave(&guard);
    wf_mark_reshaped(wf_module_of(op));
    return WEFT_OK;
}

static bool finish_edit(weft_op *func)
{
    weft_module *module = wf_module_of(func);
    if (!wf_verify(module))
        return false;
    wf_pass_run run = {.module = module, .arena = wf_scratch_open(wf_module_heap(module))};
    WF_PUSH(run.arena, run.functions, func);
    wf_edit edit = {.run = &run};
    wf_edit_note(&edit, func, WF_CHANGED_COPIES | WF_CHANGED_LIFETIMES);
    module->verified = false;
    bool finished = wf_edit_finish(&edit);
    module->verified = false;
    wf_arena_close(run.arena);
    return finished;
}

weft_status weft_op_finish_edit(weft_op *op)
{
    if (!wf_check_subject(__func__, op))
        return WEFT_ERROR_USAGE;
    weft_context *context = wf_module_of(op)->context;
    weft_op *func = wf_enclosing(op, WF_OP_FUNC);
    if (!func || !wf_body(func))
        return wf_refuse(context, __func__, "the op is not in a function that has a body");
    WF_GUARD(guard, context, WEFT_ERROR_MEMORY);
    bool finished = finish_edit(func);
    wf_guard_leave(&guard);
    return wf_record(context, finished ? WEFT_OK : WEFT_ERROR_INPUT);
}

weft_status weft_value_set_name(weft_value *value, const char *name)
{
    if (!check_value(__func__, value))
        return WEFT_ERROR_USAGE;
    weft_context *context = wf_value_module(value)->context;
    if (!wf_check_given(context, __func__, name, "the name") ||
        (value->bound && !wf_check_editable(__func__, wf_value_op(value))))
        return WEFT_ERROR_USAGE;
    WF_GUARD(guard, context, WEFT_ERROR_MEMORY);
    wf_name_value(value, wf_str_of(name + (*name == '%')));
    wf_guard_leave(&guard);
    return WEFT_OK;
}

weft_status weft_value_set_type(weft_value *value, const weft_type *type)
{
    if (!check_value(__func__, value) || !wf_check_term(wf_value_module(value), __func__, type) ||
        !wf_check_editable(__func__, wf_defining_op(value)))
        return WEFT_ERROR_USAGE;
    weft_status status = check_uses(__func__, value, value, wf_term_of(type));
    if (status != WEFT_OK)
        return status;
    wf_value_set_type(value, wf_term_of(type));
    return mark_changed(wf_defining_op(value));
}

static void set_argument_attr(const weft_value *argument, const char *key, const wf_term *attr)
{
    weft_op *func = wf_defining_op(argument);
    size_t count = wf_argument_block(argument)->arguments.count;
    wf_arena *scratch = wf_scratch_open(wf_module_heap(wf_module_of(func)));
    const wf_term **all = WF_NEW_ARRAY(scratch, const wf_term *, count);
    for (size_t i = 0; i < count; i++)
        all[i] = wf_func_attrs(func, "arg_attrs", i);
    all[argument->index] = wf_dictionary_with(wf_module_of(func), all[argument->index], key, attr);
    wf_func_set_attrs(func, "arg_attrs", (wf_terms){all, count});
    wf_arena_close(scratch);
}

/* A NULL attribute removes the key. */
static weft_status change_value_key(const char *caller, weft_value *value, const char *key,
                                    const wf_term *attr)
{
    if (wf_value_op(value))
        return change_key(caller, wf_value_op(value), key, attr, wf_set_attr);
    weft_context *context = wf_value_module(value)->context;
    if (!check_key(context, caller, key))
        return WEFT_ERROR_USAGE;
    if (!wf_is_func_argument(value))
        return wf_refuse(context, caller, "only a function's arguments have attributes");
    WF_GUARD(guard, context, WEFT_ERROR_MEMORY);
    set_argument_attr(value, key, attr);
    wf_guard_leave(&guard);
    return mark_changed(wf_defining_op(value));
}

weft_status weft_value_set_attr(weft_value *value, const char *key, const weft_attr *attr)
{
    if (!check_value(__func__, value) || !wf_check_term(wf_value_module(value), __func__, attr))
        return WEFT_ERROR_USAGE;
    return change_value_key(__func__, value, key, wf_term_of(attr));
}

weft_status weft_value_remove_attr(weft_value *value, const char *key)
{
    if (!check_value(__func__, value))
        return WEFT_ERROR_USAGE;
    return change_value_key(__func__, value, key, NULL);
}

weft_status weft_value_replace_uses(weft_value *value, weft_value *replacement)
{
    if (!check_value(__func__, value) ||
        !wf_check_operand(wf_value_module(value), __func__, replacement))
        return WEFT_ERROR_USAGE;
    weft_status status = check_uses(__func__, value, replacement, replacement->type);
    if (status != WEFT_OK)
        return status;
    wf_replace_uses(value, replacement);
    wf_mark_reshaped(wf_value_module(value));
    return WEFT_OK;
}
