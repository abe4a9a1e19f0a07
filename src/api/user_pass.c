/* The user's own passes. Each is a wf_pass like the built-in ones, whose function calls the
 * user's. weft_pass_run is wf_pass_run under another name. */
#include "api/api.h"
#include "opt/flags.h"
#include "passes/manager/options.h"
#include "passes/manager/registry.h"

#include <inttypes.h>
#include <stdio.h>

struct weft_pass {
    wf_pass pass;
    weft_context *context;
    weft_pass_fn *function;
    void *user;
    WF_VEC(wf_option) options;
};

static bool run_user_pass(wf_pass_run *run)
{
    const weft_pass *own = (const weft_pass *)run->pass;
    weft_context *context = own->context;
    size_t errors = context->reporter.error_count;
    wf_callback callback;
    run->module->insertion_point = NULL;
    wf_callback_enter(&callback, run->module);
    weft_status status = own->function(own->user, (weft_pass_run *)run);
    run->module->insertion_point = NULL;
    wf_callback_leave(&callback, status);
    if (context->reporter.error_count != errors)
        return false;
    return status == WEFT_OK || wf_error_at(run->module, WF_NOWHERE, "pass '%s' failed: %s",
                                            own->pass.name, weft_status_text(status));
}

static bool check_name(weft_context *context, const char *caller, const char *name)
{
    if (!wf_check_idle(context, caller) || !wf_check_given(context, caller, name, "the name"))
        return false;
    bool valid = wf_is_letter(name[0]);
    for (const char *c = name; *c; c++)
        valid &= wf_is_letter(*c) || wf_is_digit(*c) || *c == '-' || *c == '_';
    return valid ||
           wf_misuse(context, caller,
                     "'%s' is not a letter followed by letters, digits, '-' and '_'", name);
}

/* NULL stays NULL. */
static const char *keep(weft_context *context, const char *text)
{
    return text ? wf_str_c(context->arena, wf_str_of(text)) : NULL;
}

weft_pass *weft_pass_register(weft_context *context, const char *name, const char *summary,
                              weft_pass_fn *function, void *user)
{
    if (!context || !check_name(context, __func__, name))
        return NULL;
    if (!function) {
        wf_misuse(context, __func__, "the function is NULL");
        return NULL;
    }
    wf_str key = wf_str_of(name);
    if (wf_find_pass(context, key) || wf_find_flag(key) || wf_str_is(key, "any")) {
        wf_misuse(context, __func__, "the name '%s' is taken", name);
        return NULL;
    }
    WF_GUARD(guard, context, NULL);
    weft_pass *own = WF_NEW(context->arena, weft_pass);
    *own = (weft_pass){.context = context, .function = function, .user = user};
    own->pass.name = keep(context, name);
    own->pass.summary = keep(context, summary ? summary : "");
    own->pass.run = run_user_pass;
    wf_register_pass(context, &own->pass);
    wf_guard_leave(&guard);
    return own;
}

static bool append_option(const char *caller, weft_pass *own, wf_option option)
{
    weft_context *context = own->context;
    wf_option_value value;
    if (wf_find_option(&own->pass, wf_str_of(option.name)))
        return wf_misuse(context, caller, "pass '%s' already has an option '%s'", own->pass.name,
                         option.name);
    if (option.fallback &&
        !wf_parse_option_value(context->arena, &option, wf_str_of(option.fallback), &value))
        return wf_misuse(context, caller, "option '%s' cannot fall back on '%s'", option.name,
                         option.fallback);
    option.name = keep(context, option.name);
    option.fallback = keep(context, option.fallback);
    option.help = keep(context, option.help ? option.help : "");
    option.choices = keep(context, option.choices);
    WF_PUSH(context->arena, own->options, option);
    own->pass.options = own->options.items;
    own->pass.option_count = own->options.count;
    return true;
}

static weft_status add_option(const char *caller, weft_pass *own, wf_option option)
{
    if (!own || !check_name(own->context, caller, option.name))
        return WEFT_ERROR_USAGE;
    WF_GUARD(guard, own->context, WEFT_ERROR_MEMORY);
    bool added = append_option(caller, own, option);
    wf_guard_leave(&guard);
    return added ? WEFT_OK : WEFT_ERROR_USAGE;
}

weft_status weft_pass_add_bool_option(weft_pass *pass, const char *name, bool fallback,
                                      const char *help)
{
    return add_option(__func__, pass,
                      (wf_option){name, WF_OPTION_BOOL, fallback ? "true" : "false", help, NULL});
}

weft_status weft_pass_add_count_option(weft_pass *pass, const char *name, int64_t fallback,
                                       const char *help)
{
    char text[sizeof "-9223372036854775808"];
    snprintf(text, sizeof text, "%" PRId64, fallback);
    return add_option(__func__, pass,
                      (wf_option){name, WF_OPTION_COUNT, fallback == -1 ? NULL : text, help, NULL});
}

weft_status weft_pass_add_string_option(weft_pass *pass, const char *name, const char *choices,
                                        const char *fallback, const char *help)
{
    return add_option(__func__, pass, (wf_option){name, WF_OPTION_STRING, fallback, help, choices});
}

static const wf_pass_run *run_of(const weft_pass_run *run)
{
    return (const wf_pass_run *)run;
}

weft_module *weft_pass_run_module(const weft_pass_run *run)
{
    return run ? run_of(run)->module : NULL;
}

size_t weft_pass_run_function_count(const weft_pass_run *run)
{
    return run ? run_of(run)->functions.count : 0;
}

weft_op *weft_pass_run_function(const weft_pass_run *run, size_t index)
{
    return index < weft_pass_run_function_count(run) ? run_of(run)->functions.items[index] : NULL;
}

static wf_option_value read_option(const char *caller, const wf_pass_run *run, const char *name,
                                   wf_option_kind kind)
{
    if (!run || !wf_check_given(run->module->context, caller, name, "the name"))
        return (wf_option_value){0};
    const wf_pass *pass = run->pass;
    const wf_option *option = wf_find_option(pass, wf_str_of(name));
    if (option && option->kind == kind)
        return run->options[option - pass->options];
    wf_misuse(run->module->context, caller, "pass '%s' has no option '%s' of this type", pass->name,
              name);
    return (wf_option_value){0};
}

bool weft_pass_run_bool_option(const weft_pass_run *run, const char *option)
{
    return read_option(__func__, run_of(run), option, WF_OPTION_BOOL).number != 0;
}

int64_t weft_pass_run_count_option(const weft_pass_run *run, const char *option)
{
    wf_option_value value = read_option(__func__, run_of(run), option, WF_OPTION_COUNT);
    return value.set ? value.number : -1;
}

const char *weft_pass_run_string_option(const weft_pass_run *run, const char *option)
{
    return read_option(__func__, run_of(run), option, WF_OPTION_STRING).text;
}

void weft_context_set_plugin_loader(weft_context *context, weft_plugin_loader_fn *load, void *user)
{
    if (!context)
        return;
    wf_host_of(context)->load_plugin = load;
    wf_host_of(context)->loader_user = user;
}
