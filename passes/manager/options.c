/* Options are written as in MLIR: key=value items with spaces between. A value with spaces goes in
 * quotes or braces, a bare key sets a bool, and the last mention of a key wins. */
#include "passes/manager/options.h"

bool wf_parse_bool(wf_str text, bool *value)
{
    *value = wf_str_is_any_case(text, "true") || wf_str_is(text, "1");
    return *value || wf_str_is_any_case(text, "false") || wf_str_is(text, "0");
}

size_t wf_find_unquoted(wf_str text, const char *stops)
{
    size_t depth = 0;
    char quote = 0;
    for (size_t i = 0; i < text.length; i++) {
        char c = text.data[i];
        if (quote) {
            if (c == quote)
                quote = 0;
        } else if (!depth && strchr(stops, c)) {
            return i;
        } else if (c == '"' || c == '\'') {
            quote = c;
        } else if (c == '{') {
            depth++;
        } else if (c == '}' && depth) {
            depth--;
        }
    }
    return text.length;
}

static bool is_choice(const char *choices, wf_str text)
{
    for (wf_str rest = wf_str_of(choices); rest.length;)
        if (wf_str_equal(wf_str_split(&rest, '|'), text))
            return true;
    return false;
}

bool wf_parse_option_value(wf_arena *arena, const wf_option *option, wf_str text,
                           wf_option_value *value)
{
    *value = (wf_option_value){.set = true, .text = wf_str_c(arena, text)};
    if (option->kind == WF_OPTION_STRING)
        return !option->choices || is_choice(option->choices, text);
    if (option->kind == WF_OPTION_COUNT)
        return wf_parse_int(text, &value->number) && value->number >= 0;
    bool truth;
    bool valid = wf_parse_bool(text, &truth);
    value->number = truth;
    return valid;
}

static const char *describe_values(wf_arena *arena, const wf_option *option)
{
    if (option->kind == WF_OPTION_BOOL)
        return "true or false";
    if (option->kind == WF_OPTION_COUNT)
        return "a whole number from 0 to 2^63-1";
    return option->choices ? wf_format(arena, "one of %s", option->choices) : "a string";
}

/* Strips the quotes or braces around a value. False if they are opened and not closed. */
static bool unwrap(wf_str *value)
{
    if (!value->length || !strchr("\"'{", value->data[0]))
        return true;
    int close = value->data[0] == '{' ? '}' : value->data[0];
    if (value->length < 2 || value->data[value->length - 1] != close)
        return false;
    *value = wf_str_slice(*value, 1, value->length - 1);
    return true;
}

const wf_option *wf_find_option(const wf_pass *pass, wf_str name)
{
    for (size_t i = 0; i < pass->option_count; i++)
        if (wf_str_is(name, pass->options[i].name))
            return &pass->options[i];
    return NULL;
}

static bool refuse_key(wf_reporter *reporter, wf_arena *arena, const wf_pass *pass, wf_str key)
{
    wf_suggestion suggestion = {.typed = key};
    wf_text known = {.arena = arena};
    for (size_t i = 0; i < pass->option_count; i++) {
        wf_suggest(&suggestion, pass->options[i].name);
        wf_putf(&known, "%s%s", i ? ", " : "; it has ", pass->options[i].name);
    }
    const char *hint = pass->option_count ? wf_text_c(&known) : "; it has none";
    return wf_complain(reporter, "pass '%s' has no option '%.*s'%s", pass->name, WF_STR_ARG(key),
                       suggestion.best ? wf_suggestion_hint(arena, &suggestion, "") : hint);
}

static bool parse_item(wf_reporter *reporter, wf_arena *arena, const wf_pass *pass, wf_str item,
                       wf_option_value *values)
{
    wf_str text = item, key = wf_str_split(&text, '=');
    const wf_option *option = wf_find_option(pass, key);
    if (!option)
        return refuse_key(reporter, arena, pass, key);
    if (key.length == item.length) {
        if (option->kind != WF_OPTION_BOOL)
            return wf_complain(reporter, "option '%s' of pass '%s' needs a value: %s", option->name,
                               pass->name, describe_values(arena, option));
        text = WF_STR("true");
    }
    if (!unwrap(&text))
        return wf_complain(reporter, "option '%s' of pass '%s' has an unclosed %c", option->name,
                           pass->name, text.data[0]);
    if (wf_parse_option_value(arena, option, text, &values[option - pass->options]))
        return true;
    bool runs_on = wf_str_find(text, "=") < text.length;
    return wf_complain(reporter, "option '%s' of pass '%s' takes %s, not '%.*s'%s", option->name,
                       pass->name, describe_values(arena, option), WF_STR_ARG(text),
                       runs_on ? "; put a space between options" : "");
}

const wf_option_value *wf_parse_options(wf_reporter *reporter, wf_arena *arena, const wf_pass *pass,
                                        wf_str text)
{
    wf_option_value *values = WF_NEW_ARRAY(arena, wf_option_value, pass->option_count);
    for (size_t i = 0; i < pass->option_count; i++) {
        const wf_option *option = &pass->options[i];
        if (option->fallback)
            wf_parse_option_value(arena, option, wf_str_of(option->fallback), &values[i]);
    }
    while ((text = wf_str_trim(text)).length) {
        size_t end = wf_find_unquoted(text, " \t\n\r");
        if (!parse_item(reporter, arena, pass, wf_str_slice(text, 0, end), values))
            return NULL;
        text = wf_str_slice(text, end, text.length);
    }
    return values;
}
