/* A call through a value may run any function that some op names other than by calling it, and
 * whose arguments suit the call. Functions are matched by name alone, in whatever symbol table,
 * which can only add callees. */
#include "buffer/callees.h"

#include "buffer/op_effect.h"
#include "ir/attr.h"
#include "ir/func.h"
#include "ir/type.h"

typedef struct finder {
    wf_arena *arena;
    weft_module *module;
    wf_callees *callees;
    wf_map by_name;      /* a wf_op_vec of functions */
    wf_map named_by;     /* the same, by the id of an op that only turns a name into a value */
    wf_map by_signature; /* a wf_callee_list */
    wf_op_vec named;     /* the functions whose address is taken */
    bool *is_named;      /* by op id */
} finder;

static void add_function(finder *f, weft_op *func)
{
    void **slot = wf_map_slot(&f->by_name, wf_symbol_of(func));
    wf_op_vec *same_name = *slot = *slot ? *slot : WF_NEW(f->arena, wf_op_vec);
    WF_PUSH(f->arena, *same_name, func);
}

/* As func.constant does. */
static bool only_takes_address(const weft_op *op)
{
    return op->result_count == 1 && !op->operand_count && !wf_region_count(op);
}

static bool is_only_called(const weft_value *function)
{
    WF_EACH_USE (use, function)
        if (!wf_is_indirect_call(wf_user(use)) || use != wf_use_at(wf_user(use), 0))
            return false;
    return true;
}

static void note_name(finder *f, const weft_op *op, wf_str name)
{
    wf_op_vec *functions = name.data ? wf_map_get(&f->by_name, name) : NULL;
    if (!functions)
        return;
    bool is_followed = only_takes_address(op) && is_only_called(wf_result(op, 0));
    f->callees->hands_out_any |= !is_followed;
    if (only_takes_address(op)) {
        /* An op that names two functions may give either, or a third. */
        void **slot = wf_map_slot(&f->named_by, WF_KEY(op->id));
        *slot = *slot && *slot != functions ? &f->named : functions;
    }
    WF_EACH (weft_op *, func, *functions) {
        f->callees->is_handed_out[(*func)->id] |= !is_followed;
        if (!f->is_named[(*func)->id])
            WF_PUSH(f->arena, f->named, *func);
        f->is_named[(*func)->id] = true;
    }
}

static void note_names_in_text(finder *f, const weft_op *op, wf_str text)
{
    for (size_t at = 0; at < text.length; at++) {
        if (text.data[at] != '@')
            continue;
        wf_str rest = wf_str_slice(text, at + 1, text.length);
        size_t length = 0;
        while (length < rest.length && (wf_is_word(rest.data[length]) || rest.data[length] == '-'))
            length++;
        bool is_quoted = wf_str_starts(rest, "\"") && memchr(rest.data + 1, '"', rest.length - 1);
        note_name(f, op, is_quoted ? wf_unquote(f->module, rest) : wf_str_slice(rest, 0, length));
    }
}

/* Aliases are not followed into lists, so that the time is that of the op's own text. */
static void note_names(finder *f, const weft_op *op, const wf_term *term)
{
    if (!term)
        return;
    if (wf_as(term, WF_SYMBOL) || term->kind == WF_TEXT)
        note_names_in_text(f, op, wf_text_of(wf_resolve(term)));
    if (term->kind == WF_TEXT || term->kind == WF_DICTIONARY || term->kind == WF_ENTRY ||
        term->kind == WF_ARRAY)
        WF_EACH (const wf_term *const, child, wf_children(term))
            note_names(f, op, *child);
}

static void find_named_functions(finder *f)
{
    WF_WALK (op, f->module->root) {
        wf_effect effect = wf_effect_of(op);
        bool is_foreign = effect == WF_EFFECT_UNKNOWN && wf_code(op) != WF_OP_FUNC &&
                          !wf_is_call(op) && !wf_has_trait(op, WF_IS_MODULE);
        if (!is_foreign && !(effect == WF_EFFECT_PURE && only_takes_address(op)))
            continue;
        note_names(f, op, op->properties);
        note_names(f, op, op->attributes);
        note_names(f, op, op->form == WF_FORM_OPAQUE ? wf_syntax(op) : NULL);
    }
}

static bool suits(const weft_op *call, const weft_op *func)
{
    wf_terms inputs = wf_function_inputs(wf_func_type(func));
    if (inputs.count + 1 != call->operand_count)
        return false;
    for (size_t i = 0; i < inputs.count; i++) {
        const wf_term *type = wf_operand_type(call, i + 1);
        if (type && !wf_same(type, inputs.items[i]))
            return false;
    }
    return true;
}

static wf_callee_list *choose_among(finder *f, const weft_op *call, wf_op_vec functions,
                                    bool is_complete)
{
    wf_op_vec chosen = {0};
    WF_EACH (weft_op *, func, functions) {
        if (!suits(call, *func))
            continue;
        is_complete &= wf_body(*func) != NULL;
        if (wf_body(*func)) {
            WF_PUSH(f->arena, chosen, *func);
            f->callees->is_called[(*func)->id] = true;
        }
    }
    wf_callee_list list = {chosen.items, chosen.count, is_complete && chosen.count};
    return wf_duplicate(f->arena, &list, sizeof list);
}

static wf_callee_list *resolve(finder *f, const weft_op *call)
{
    const weft_op *source = call->operand_count ? wf_value_op(wf_operand(call, 0)) : NULL;
    const wf_op_vec *named = source ? wf_map_get(&f->named_by, WF_KEY(source->id)) : NULL;
    if (named && named != &f->named)
        return choose_among(f, call, *named, true);
    uint32_t *key = WF_NEW_ARRAY(f->arena, uint32_t, call->operand_count + 1);
    for (size_t i = 1; i < call->operand_count; i++)
        key[i] = wf_operand_type(call, i) ? wf_canonical(wf_operand_type(call, i))->id + 1 : 0;
    void **slot = wf_map_slot(&f->by_signature,
                              (wf_str){(const char *)key, (call->operand_count + 1) * sizeof *key});
    return *slot = *slot ? *slot : choose_among(f, call, f->named, false);
}

static bool takes_or_gives_buffers(const weft_op *func)
{
    WF_EACH (const wf_term *const, type, wf_children(wf_func_type(func)))
        if (wf_is_memref(*type))
            return true;
    return false;
}

wf_callees *wf_callees_of(wf_arena *arena, weft_module *module)
{
    wf_callees *callees = WF_NEW(arena, wf_callees);
    *callees = (wf_callees){.direct = wf_calls_of(arena, module),
                            .indirect = {.arena = arena},
                            .is_handed_out = WF_NEW_ARRAY(arena, bool, module->op_count)};
    callees->is_called =
        wf_duplicate(arena, callees->direct.is_called, module->op_count * sizeof(bool));
    finder f = {.arena = arena,
                .module = module,
                .callees = callees,
                .by_name = {.arena = arena},
                .named_by = {.arena = arena},
                .by_signature = {.arena = arena},
                .is_named = WF_NEW_ARRAY(arena, bool, module->op_count)};
    WF_WALK (op, module->root) {
        if (wf_is_any_call(op))
            WF_PUSH(arena, callees->calls, op);
        else if (wf_code(op) == WF_OP_FUNC && takes_or_gives_buffers(op))
            add_function(&f, op);
    }
    if (f.by_name.count)
        find_named_functions(&f);
    WF_EACH (weft_op *, call, callees->calls)
        if (wf_is_indirect_call(*call))
            *wf_map_slot(&callees->indirect, WF_KEY((*call)->id)) = resolve(&f, *call);
    return callees;
}

wf_callee_list wf_possible_callees(const wf_callees *callees, const weft_op *op)
{
    if (wf_is_indirect_call(op))
        return *(const wf_callee_list *)wf_map_get(&callees->indirect, WF_KEY(op->id));
    weft_op *const *callee = wf_is_call(op) ? &callees->direct.callees[op->id] : NULL;
    return callee && *callee ? (wf_callee_list){callee, 1, true} : (wf_callee_list){0};
}
