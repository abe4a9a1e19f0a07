/* --help, made from the table of flags and the registry of passes. */
#include "opt/flags.h"
#include "passes/manager/registry.h"

enum {
    HELP_COLUMN = 34,
    LINE_WIDTH = 100
};

/* A row of two columns, with the right one wrapped at spaces. */
static void put_row(wf_text *text, const char *left, const char *right)
{
    size_t column = strlen(left);
    bool starts_line = true;
    wf_put(text, left);
    for (wf_str rest = wf_str_of(right); rest.length; starts_line = false) {
        wf_str word = wf_str_split(&rest, ' ');
        if (starts_line ? column + 2 > HELP_COLUMN : column + 1 + word.length > LINE_WIDTH) {
            wf_put_char(text, '\n');
            column = 0;
        }
        size_t gap = column < HELP_COLUMN ? HELP_COLUMN - column : 1;
        wf_put_repeated(text, ' ', gap);
        wf_put_str(text, word);
        column += gap + word.length;
    }
    wf_put_char(text, '\n');
}

static void put_option(wf_text *text, const wf_option *option)
{
    static const char *const values[] = {
        [WF_OPTION_BOOL] = "true|false", [WF_OPTION_COUNT] = "N", [WF_OPTION_STRING] = "TEXT"};
    const char *value = option->choices ? option->choices : values[option->kind];
    const char *help = option->help;
    if (option->fallback)
        help = wf_format(text->arena, "%s (default: %s)", help, option->fallback);
    put_row(text, wf_format(text->arena, "      %s=%s", option->name, value), help);
}

static void put_flag(wf_text *text, const wf_flag *flag)
{
    bool letter = strlen(flag->name) == 1;
    const char *left = wf_format(text->arena, "  %s%s", letter ? "-" : "--", flag->name);
    if (flag->value)
        left = wf_format(text->arena, "%s%c%s", left, letter ? ' ' : '=', flag->value);
    put_row(text, left, flag->help);
}

void wf_put_help(wf_text *text, const weft_context *context, const char *program)
{
    wf_putf(text,
            "Usage: %s [flags] [FILE|-] [-o FILE]\n\n"
            "Reads MLIR text, runs passes on it in the order given, and prints the result.\n\n"
            "Passes, with their options as --PASS=\"key=value key=value\":\n",
            program);
    const wf_pass *pass;
    for (size_t i = 0; (pass = wf_pass_at(context, i)); i++) {
        put_row(text, wf_format(text->arena, "  --%s", pass->name), pass->summary);
        for (size_t k = 0; k < pass->option_count; k++)
            put_option(text, &pass->options[k]);
    }
    wf_put(text, "\nFlags, with one dash or two:\n");
    for (size_t i = 0; wf_flag_at(i); i++)
        put_flag(text, wf_flag_at(i));
    wf_put(text, "\nExit status: 0 on success, 1 for an error in the input or a failed write, "
                 "2 for bad usage.\n");
}
