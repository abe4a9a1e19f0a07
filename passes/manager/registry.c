#include "passes/manager/registry.h"

struct wf_registry {
    WF_VEC(const wf_pass *) passes;
};

const wf_pass *wf_pass_at(const weft_context *context, size_t index)
{
    for (const wf_pass *const *builtin = wf_builtin_passes; *builtin; builtin++, index--)
        if (!index)
            return *builtin;
    const struct wf_registry *own = context->passes;
    return own && index < own->passes.count ? own->passes.items[index] : NULL;
}

const wf_pass *wf_find_pass(const weft_context *context, wf_str name)
{
    const wf_pass *pass;
    for (size_t i = 0; (pass = wf_pass_at(context, i)); i++)
        if (wf_str_is(name, pass->name))
            break;
    return pass;
}

const wf_pass *wf_require_pass(weft_context *context, wf_arena *arena, wf_str name)
{
    const wf_pass *pass = wf_find_pass(context, name);
    if (!pass) {
        wf_suggestion suggestion = {.typed = name};
        wf_suggest_pass(context, &suggestion);
        wf_complain(&context->reporter, "unknown pass '%.*s'%s", WF_STR_ARG(name),
                    wf_suggestion_hint(arena, &suggestion, ""));
    }
    return pass;
}

void wf_suggest_pass(const weft_context *context, wf_suggestion *suggestion)
{
    const wf_pass *pass;
    for (size_t i = 0; (pass = wf_pass_at(context, i)); i++)
        wf_suggest(suggestion, pass->name);
}

void wf_register_pass(weft_context *context, const wf_pass *pass)
{
    if (!context->passes)
        context->passes = WF_NEW(context->arena, struct wf_registry);
    WF_PUSH(context->arena, context->passes->passes, pass);
}
