/* Flags are read as mlir-opt reads them: one dash or two, and a value after '=' or in the next
 * argument. A pass is a flag too, whose options can only follow '='. */
#include "opt/flags.h"

#include "opt/output.h"
#include "passes/manager/options.h"
#include "passes/manager/registry.h"
#include "target/device.h"

#define FIELD(name) offsetof(wf_command, name)

static const wf_flag flags[] = {
    {"o", WF_FLAG_TEXT, FIELD(output), "FILE", "Write to FILE, which is replaced only on success"},
    {"device", WF_FLAG_TEXT, FIELD(device), "SPEC",
     "A preset and overrides, as in \"wormhole l1_bytes=65536 grid=4x4\""},
    {"op-table", WF_FLAG_TEXT, FIELD(op_table), "FILE", "Add or override rows of the op table"},
    {"pass-pipeline", WF_FLAG_PIPELINE, FIELD(pipeline), "TEXT",
     "Run passes, as in 'builtin.module(func.func(a{k=v}),b)'"},
    {"p", WF_FLAG_PIPELINE, FIELD(pipeline), "TEXT", "The same as --pass-pipeline"},
    {"remarks", WF_FLAG_SWITCH, FIELD(remarks), NULL, "Explain each decision at its op"},
    {"report", WF_FLAG_SWITCH, FIELD(report), NULL,
     "Print each function's cycles, L1 peak and stalls on standard error"},
    {"report-json", WF_FLAG_TEXT, FIELD(report_paths[WEFT_REPORT_JSON]), "FILE",
     "Write the report as JSON"},
    {"trace", WF_FLAG_TEXT, FIELD(report_paths[WEFT_REPORT_TRACE]), "FILE",
     "Write the timeline as Chrome trace JSON, for Perfetto"},
    {"plot", WF_FLAG_TEXT, FIELD(report_paths[WEFT_REPORT_PLOT]), "FILE",
     "Draw the timeline and the use of L1 as SVG"},
    {"split-input-file", WF_FLAG_SWITCH, FIELD(split_input), NULL,
     "Treat the text between '// -----' lines as separate files"},
    {"verify-diagnostics", WF_FLAG_CHECKING, FIELD(checking), NULL,
     "Check diagnostics against the input's expected-* comments; with =only-expected, ignore all "
     "others"},
    {"mlir-print-op-generic", WF_FLAG_SWITCH, FIELD(print.generic), NULL,
     "Print ops in the generic form"},
    {"mlir-print-local-scope", WF_FLAG_SWITCH, FIELD(print.local_scope), NULL,
     "Print what each alias names in its place"},
    {"mlir-print-ir-before", WF_FLAG_PASS_NAMES, FIELD(dump_before), "PASS,...",
     "Dump the IR on standard error before these passes"},
    {"mlir-print-ir-after", WF_FLAG_PASS_NAMES, FIELD(dump_after), "PASS,...",
     "Dump the IR on standard error after these passes"},
    {"mlir-print-ir-before-all", WF_FLAG_SWITCH, FIELD(dump_before.all), NULL,
     "Dump the IR before every pass"},
    {"mlir-print-ir-after-all", WF_FLAG_SWITCH, FIELD(dump_after.all), NULL,
     "Dump the IR after every pass"},
    {"mlir-print-ir-after-change", WF_FLAG_SWITCH, FIELD(dump_after.only_changed), NULL,
     "Dump the IR only after passes that changed it"},
    {"mlir-print-ir-after-failure", WF_FLAG_SWITCH, FIELD(dump_after.only_failed), NULL,
     "Dump the IR only after a pass that failed"},
    {"mlir-timing", WF_FLAG_SWITCH, FIELD(timing), NULL,
     "Print the time of each step on standard error"},
    {"allow-unregistered-dialect", WF_FLAG_SWITCH, FIELD(ignored), NULL,
     "No effect: every dialect is read"},
    {"mlir-print-debuginfo", WF_FLAG_SWITCH, FIELD(ignored), NULL,
     "No effect: locations are always kept"},
    {"mlir-disable-threading", WF_FLAG_SWITCH, FIELD(ignored), NULL,
     "No effect: there is one thread"},
    {"mlir-print-ir-module-scope", WF_FLAG_SWITCH, FIELD(ignored), NULL,
     "No effect: dumps always show the whole file"},
    {"no-implicit-module", WF_FLAG_SWITCH, FIELD(ignored), NULL, "No effect: no module is added"},
    {"verify-each", WF_FLAG_SWITCH, FIELD(ignored), NULL,
     "No effect: the IR is always verified after each pass"},
    {"version", WF_FLAG_SWITCH, FIELD(version), NULL, "Print the version"},
    {"help", WF_FLAG_SWITCH, FIELD(help), NULL, "Print this text"},
    {"h", WF_FLAG_SWITCH, FIELD(help), NULL, "The same as --help"},
};

const wf_flag *wf_flag_at(size_t index)
{
    return index < WF_COUNT_OF(flags) ? &flags[index] : NULL;
}

const wf_flag *wf_find_flag(wf_str name)
{
    for (size_t i = 0; i < WF_COUNT_OF(flags); i++)
        if (wf_str_is(name, flags[i].name))
            return &flags[i];
    return NULL;
}

typedef struct reader {
    weft_context *context;
    wf_arena *arena;
    wf_command *command;
    char *const *next, *const *end;
    const wf_pass *last_pass; /* the latest named by a flag */
} reader;

static bool add_pass_names(reader *in, wf_dump_points *points, const char *names)
{
    for (wf_str rest = wf_str_of(names); rest.length;) {
        wf_str name = wf_str_trim(wf_str_split(&rest, ','));
        const wf_pass *pass = wf_require_pass(in->context, in->arena, name);
        if (!pass)
            return false;
        WF_PUSH(in->arena, points->passes, pass);
    }
    return true;
}

static bool parse_checking(wf_str text, wf_checking *checking)
{
    bool all = wf_str_is(text, "all"), some = wf_str_is(text, "only-expected");
    if (!all && !some && !wf_parse_bool(text, &all))
        return false;
    *checking = all ? WF_CHECK_ALL : some ? WF_CHECK_EXPECTED : WF_CHECK_NOTHING;
    return true;
}

static bool is_flag(const char *argument)
{
    return argument[0] == '-' && argument[1];
}

/* `typed` is the flag with its dashes, and `value` is NULL if no '=' follows. */
static bool apply_flag(reader *in, const wf_flag *flag, wf_str typed, const char *value)
{
    wf_reporter *reporter = &in->context->reporter;
    void *field = (char *)in->command + flag->field;
    if (flag->kind == WF_FLAG_SWITCH)
        return wf_parse_bool(wf_str_of(value ? value : "true"), field) ||
               wf_complain(reporter, "'%.*s' takes true, false or no value, not '%s'",
                           WF_STR_ARG(typed), value);
    if (flag->kind == WF_FLAG_CHECKING)
        return parse_checking(wf_str_of(value ? value : "all"), field) ||
               wf_complain(reporter, "'%.*s' takes all, only-expected or no value, not '%s'",
                           WF_STR_ARG(typed), value);
    /* Or `--plot --report` would write a file of that name. */
    if (!value && in->next < in->end && !is_flag(*in->next))
        value = *in->next++;
    if (value && flag->kind == WF_FLAG_PIPELINE)
        return wf_pipeline_parse(field, value);
    if (!value || !*value)
        return wf_complain(reporter, "'%.*s' needs a value, as in '%.*s=%s'", WF_STR_ARG(typed),
                           WF_STR_ARG(typed), flag->value);
    if (flag->kind == WF_FLAG_PASS_NAMES)
        return add_pass_names(in, field, value);
    const char **text = field;
    if (*text)
        return wf_complain(reporter, "'%.*s' is given twice", WF_STR_ARG(typed));
    *text = value;
    return true;
}

/* The flag in whose value `name` is a key, or NULL. */
static const char *owner_of_key(const reader *in, wf_str name)
{
    if (in->last_pass && wf_find_option(in->last_pass, name))
        return in->last_pass->name;
    const wf_pass *pass;
    for (size_t i = 0; (pass = wf_pass_at(in->context, i)); i++)
        if (wf_find_option(pass, name))
            return pass->name;
    for (size_t i = 0; wf_device_key_at(i); i++)
        if (wf_str_is(name, wf_device_key_at(i)->name))
            return "device";
    return NULL;
}

static bool refuse_flag(const reader *in, wf_str typed, wf_str name)
{
    wf_suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < WF_COUNT_OF(flags); i++)
        if (strlen(flags[i].name) > 1)
            wf_suggest(&suggestion, flags[i].name);
    wf_suggest_pass(in->context, &suggestion);
    const char *hint =
        suggestion.best ? wf_suggestion_hint(in->arena, &suggestion, "--") : "; try '--help'";
    const char *owner = owner_of_key(in, name);
    if (owner)
        hint = wf_format(in->arena, "; did you mean '--%s=%.*s=...'?", owner, WF_STR_ARG(name));
    return wf_complain(&in->context->reporter, "unknown flag '%.*s'%s", WF_STR_ARG(typed), hint);
}

static bool read_flag(reader *in, const char *argument)
{
    wf_str typed = {argument, strcspn(argument, "=")};
    wf_str name = wf_str_slice(typed, wf_str_starts(typed, "--") ? 2 : 1, typed.length);
    const char *value = argument[typed.length] ? argument + typed.length + 1 : NULL;
    const wf_flag *flag = wf_find_flag(name);
    if (flag)
        return apply_flag(in, flag, typed, value);
    const wf_pass *pass = wf_find_pass(in->context, name);
    if (!pass)
        return refuse_flag(in, typed, name);
    in->last_pass = pass;
    return wf_pipeline_add(&in->command->pipeline, pass, wf_str_of(value ? value : ""), NULL);
}

static bool read_input(reader *in, const char *argument)
{
    const char *first = in->command->input;
    in->command->input = argument;
    if (!first)
        return true;
    const char *stray = strchr(first, '=') ? first : argument, *hint = "";
    if (in->last_pass && strchr(stray, '='))
        hint = wf_format(in->arena, "; options follow '=', as in '--%s=\"%s\"'",
                         in->last_pass->name, stray);
    return wf_complain(&in->context->reporter, "there can be one input, not both '%s' and '%s'%s",
                       first, argument, hint);
}

/* Only the IR may take the place of its input; any other overlap would lose a file. */
static bool check_paths(const reader *in)
{
    const wf_command *command = in->command;
    const char *paths[] = {command->input,
                           command->output,
                           command->op_table,
                           command->report_paths[WEFT_REPORT_JSON],
                           command->report_paths[WEFT_REPORT_TRACE],
                           command->report_paths[WEFT_REPORT_PLOT]};
    static const char *const roles[] = {"the input",     "-o",      "--op-table",
                                        "--report-json", "--trace", "--plot"};
    for (size_t later = 2; later < WF_COUNT_OF(paths); later++)
        for (size_t i = 0; i < later; i++)
            if (wf_paths_collide(in->arena, paths[i], paths[later]))
                return wf_complain(&in->context->reporter, "%s and %s are the same file, '%s'",
                                   roles[i], roles[later], paths[later]);
    return true;
}

/* In `weft-opt --trace model.mlir` the model was meant as the input, and would be replaced. And
 * whichever read standard input second would find it empty. */
static bool check_standard_input(const reader *in)
{
    const wf_command *command = in->command;
    wf_reporter *reporter = &in->context->reporter;
    for (size_t i = 0; !command->input && i < WF_REPORT_FORMATS; i++) {
        wf_str path = wf_str_of(command->report_paths[i] ? command->report_paths[i] : "");
        if (wf_str_ends(path, ".mlir") || wf_str_ends(path, ".ir"))
            return wf_complain(reporter,
                               "no input is named, and a report would be written to '%s'; give the "
                               "report a file of its own",
                               path.data);
    }
    if (command->op_table && strcmp(command->op_table, "-") == 0 &&
        (!command->input || strcmp(command->input, "-") == 0))
        return wf_complain(reporter, "the input and --op-table cannot both be standard input");
    return true;
}

bool wf_parse_command(weft_context *context, wf_arena *arena, int argc, char *const *argv,
                      wf_command *command)
{
    *command = (wf_command){.pipeline = {.context = context, .arena = arena}};
    reader in = {context, arena, command, argv + 1, argv + argc, NULL};
    bool flags_ended = false, valid = true;
    while (valid && in.next < in.end) {
        const char *argument = *in.next++;
        if (flags_ended || !is_flag(argument))
            valid = read_input(&in, argument);
        else if (strcmp(argument, "--") == 0)
            flags_ended = true;
        else
            valid = read_flag(&in, argument);
    }
    return valid && check_paths(&in) && check_standard_input(&in);
}
