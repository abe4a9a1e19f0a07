#include "api/terms.h"

#include "grammar/parse.h"

enum {
    DEEPEST_BUILT_TERM = WF_MAX_NESTING / 2 /* leaves room for the brackets of an op */
};

const char *wf_lasting_text(weft_module *module, wf_str text)
{
    return text.data ? wf_text_of(wf_term_leaf(module, WF_TEXT, text)).data : NULL;
}

wf_terms wf_terms_of_types(wf_arena *arena, const weft_type *const *types, size_t count)
{
    const wf_term **terms = WF_NEW_ARRAY(arena, const wf_term *, count);
    for (size_t i = 0; i < count; i++)
        terms[i] = wf_term_of(types[i]);
    return (wf_terms){terms, count};
}

const wf_term *wf_parse_public_term(weft_module *module, const char *caller, const char *text)
{
    if (!module || !wf_check_given(module->context, caller, text, "the text") ||
        !wf_check_length(module->context, caller, strlen(text)))
        return NULL;
    WF_GUARD(guard, module->context, NULL);
    wf_arena *scratch = wf_scratch_open(wf_module_heap(module));
    const wf_term *term = wf_parse_term(module, wf_source_copy(scratch, "<text>", wf_str_of(text)));
    wf_arena_close(scratch);
    wf_guard_leave(&guard);
    wf_record(module->context, term ? WEFT_OK : WEFT_ERROR_INPUT);
    return term;
}

const wf_term *wf_within_limits(const char *caller, const wf_term *term)
{
    weft_context *context = term->module->context;
    if (term->depth > DEEPEST_BUILT_TERM)
        wf_misuse(context, caller, "the result would nest more than %d deep", DEEPEST_BUILT_TERM);
    else if (term->expanded_bytes > (int64_t)WF_MAX_SOURCE_BYTES)
        wf_misuse(context, caller, "the result would print as 2 GiB or more");
    else
        return term;
    return NULL;
}

bool wf_public_terms_equal(const char *caller, const wf_term *a, const wf_term *b)
{
    if (!a || !b || !wf_check_own_term(a->module, caller, b))
        return false;
    WF_GUARD(guard, a->module->context, false);
    bool same = wf_same(a, b);
    wf_guard_leave(&guard);
    return same;
}

const char *wf_public_term_text(const wf_term *term)
{
    if (!term)
        return NULL;
    WF_GUARD(guard, term->module->context, NULL);
    wf_text text = {.arena = wf_scratch_open(wf_module_heap(term->module))};
    wf_put_term(&text, wf_resolve(term));
    const char *lasting = wf_lasting_text(term->module, wf_text_str(&text));
    wf_arena_close(text.arena);
    wf_guard_leave(&guard);
    return lasting;
}
