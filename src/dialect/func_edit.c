#include "dialect/func_edit.h"

#include "ir/attr.h"
#include "ir/module.h"
#include "ir/rewrite.h"

bool wf_is_private(const weft_op *symbol)
{
    return wf_str_is(wf_string_value(wf_attr(symbol, "sym_visibility")), "private");
}

void wf_name_private_symbol(weft_op *op, wf_str name)
{
    wf_set_property(op, "sym_name", wf_string_attr(wf_module_of(op), name));
    wf_set_property(op, "sym_visibility", wf_string_attr(wf_module_of(op), WF_STR("private")));
}

wf_str wf_unused_symbol(wf_arena *arena, wf_symbols *symbols, const weft_op *table, wf_str stem)
{
    wf_text name = {.arena = arena};
    wf_put_str(&name, stem);
    for (size_t number = 1; wf_symbols_find(symbols, table, wf_text_str(&name)); number++) {
        name.length = stem.length;
        wf_putf(&name, "_%zu", number);
    }
    return wf_text_str(&name);
}

weft_op *wf_build_private_function(wf_cursor where, wf_str name, const wf_term *type,
                                   const weft_op *origin)
{
    weft_op *func = wf_op_create(
        where, &(wf_op_parts){.code = WF_OP_FUNC, .region_count = 1, .origin = origin});
    wf_set_function_type(func, type);
    wf_name_private_symbol(func, name);
    return func;
}

weft_op *wf_build_call(wf_cursor where, wf_str callee, wf_values operands, wf_terms result_types,
                       const weft_op *origin)
{
    weft_op *call = wf_op_create(where, &(wf_op_parts){.code = WF_OP_CALL,
                                                       .operands = operands,
                                                       .result_types = result_types,
                                                       .origin = origin});
    wf_set_property(call, "callee", wf_symbol_attr(wf_module_of(call), callee));
    return call;
}

static const wf_term *note_mentions(void *user, const wf_term *term, uint32_t offset)
{
    (void)offset;
    wf_str rest =
        term->kind == WF_ELEMENTS || term->kind == WF_STRING ? WF_STR("") : wf_text_of(term);
    for (wf_str_split(&rest, '@'); rest.length; wf_str_split(&rest, '@')) {
        size_t length = 0;
        while (length < rest.length && wf_is_word(rest.data[length]))
            length++;
        bool is_quoted = rest.data[0] == '"' &&
                         wf_str_find(wf_str_slice(rest, 1, rest.length), "\"") + 1 < rest.length;
        *wf_map_slot(user, is_quoted ? wf_unquote(term->module, rest)
                                     : wf_str_slice(rest, 0, length)) = user;
    }
    return term;
}

wf_map wf_mentioned_symbols(wf_arena *arena, weft_module *module)
{
    wf_map names = {.arena = arena};
    /* A function keeps the spelling of its own name, which is no mention of it. */
    wf_op_vec functions = {0};
    wf_term_vec spellings = {0};
    WF_WALK (op, module->root)
        if (wf_code(op) == WF_OP_FUNC && wf_syntax(op)) {
            WF_PUSH(arena, functions, op);
            WF_PUSH(arena, spellings, wf_syntax(op));
            wf_op_set_syntax(op, NULL);
        }
    wf_rewrite_module(module, note_mentions, &names);
    for (size_t i = 0; i < functions.count; i++)
        wf_op_set_syntax(functions.items[i], spellings.items[i]);
    return names;
}
