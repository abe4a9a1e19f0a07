/* Flags are read as mlir-opt reads them: one dash or two, and a value after '=' or in the next
 * argument. A pass is a flag too, whose options can only follow '='. */
#include "opt/flags.h"

#include "api/api.h"
#include "emit/emit.h"
#include "opt/output.h"
#include "opt/split.h"
#include "passes/manager/options.h"
#include "passes/manager/registry.h"
#include "target/device.h"

#include <unistd.h>

#define FIELD(name) offsetof(wf_command, name)

static const wf_flag flags[] = {
    {"o", WF_FLAG_TEXT, FIELD(output), "FILE", "Write to FILE, which is replaced only on success"},
    {"device", WF_FLAG_TEXT, FIELD(device), "SPEC",
     "A preset and overrides, as in \"wormhole l1_bytes=65536 grid=4x4\""},
    {"op-table", WF_FLAG_TEXT, FIELD(op_table), "FILE", "Add or override rows of the op table"},
    {"pass-pipeline", WF_FLAG_PIPELINE, FIELD(pipeline), "TEXT",
     "Run passes, as in 'builtin.module(func.func(a{k=v}),b)'"},
    {"p", WF_FLAG_PIPELINE, FIELD(pipeline), "TEXT", "The same as --pass-pipeline"},
    {"load-pass-plugin", WF_FLAG_PLUGIN, FIELD(ignored), "FILE",
     "Load passes and descriptors from a shared object; may be repeated"},
    {"remarks", WF_FLAG_SWITCH, FIELD(remarks), NULL, "Explain each decision at its op"},
    {"report", WF_FLAG_SWITCH, FIELD(report), NULL,
     "Print each function's cycles, L1 peak and stalls on standard error"},
    {"report-json", WF_FLAG_TEXT, FIELD(report_paths[WEFT_REPORT_JSON]), "FILE",
     "Write the report as JSON"},
    {"trace", WF_FLAG_TEXT, FIELD(report_paths[WEFT_REPORT_TRACE]), "FILE",
     "Write the timeline as Chrome trace JSON, for Perfetto"},
    {"plot", WF_FLAG_TEXT, FIELD(report_paths[WEFT_REPORT_PLOT]), "FILE",
     "Draw the timeline and the use of L1 as SVG"},
    {"sweep", WF_FLAG_TEXT, FIELD(sweep), "FILE",
     "With --plan, write cycles against the size of L1, as FILE.json or FILE.svg"},
    {"emit-c", WF_FLAG_TEXT, FIELD(c_source), "FILE.c",
     "Write the planned function as C, and FILE.h beside it"},
    {"entry", WF_FLAG_TEXT, FIELD(entry), "NAME",
     "The function for --emit-c, if not @main or the only public one"},
    {"split-input-file", WF_FLAG_MARKER, FIELD(split_marker), NULL,
     "Treat the text between '// -----' lines as separate files; with =MARKER, between such lines"},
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
    bool loads_plugins;       /* and passes over all else */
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

/* True and false stand for the default marker and for none. */
static bool parse_marker(wf_arena *arena, wf_str text, const char **marker)
{
    bool splits;
    if (wf_parse_bool(text, &splits))
        *marker = splits ? WF_SPLIT_MARKER : NULL;
    else
        *marker = wf_str_c(arena, text);
    return text.length && !memchr(text.data, '\n', text.length);
}

static bool is_flag(const char *argument)
{
    return argument[0] == '-' && argument[1];
}

static bool load_plugin(weft_context *context, const char *path)
{
    const wf_host *host = wf_host_of(context);
    wf_reporter *reporter = &context->reporter;
    const char *why = "this tool loads none";
    weft_plugin_fn *start =
        host->load_plugin ? host->load_plugin(host->loader_user, path, &why) : NULL;
    if (!start)
        return wf_complain(reporter, "cannot load the plugin '%s': %s", path, why ? why : "");
    size_t errors = reporter->error_count;
    return (start(context) == WEFT_OK && reporter->error_count == errors) ||
           wf_complain(reporter, "the plugin '%s' could not register", path);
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
    if (flag->kind == WF_FLAG_MARKER)
        return parse_marker(in->arena, wf_str_trim(wf_str_of(value ? value : "true")), field) ||
               wf_complain(reporter, "'%.*s' takes one line of text, or no value",
                           WF_STR_ARG(typed));
    /* Or `--plot --report` would write a file of that name. */
    if (!value && in->next < in->end && !is_flag(*in->next))
        value = *in->next++;
    if (value && flag->kind == WF_FLAG_PIPELINE)
        return wf_pipeline_parse(field, value);
    if (!value || !*value)
        return wf_complain(reporter, "'%.*s' needs a value, as in '%.*s=%s'", WF_STR_ARG(typed),
                           WF_STR_ARG(typed), flag->value);
    if (flag->kind == WF_FLAG_PLUGIN)
        return !in->loads_plugins || load_plugin(in->context, value);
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
    if (in->loads_plugins && !(flag && flag->kind == WF_FLAG_PLUGIN))
        return true;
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

static bool is_standard_input(const char *input)
{
    return !input || strcmp(input, "-") == 0;
}

static bool choose_sweep_format(const reader *in)
{
    const char *path = in->command->sweep;
    if (!path)
        return true;
    const char *dot = strrchr(path, '.');
    wf_str suffix = wf_str_of(dot ? dot : "");
    if (wf_str_is_any_case(suffix, ".svg"))
        in->command->report_paths[WEFT_REPORT_SWEEP_PLOT] = path;
    else if (wf_str_is_any_case(suffix, ".json") || strcmp(path, "-") == 0)
        in->command->report_paths[WEFT_REPORT_SWEEP_JSON] = path;
    else
        return wf_complain(&in->context->reporter,
                           "'--sweep' takes a file that ends in .json or .svg, not '%s'", path);
    return true;
}

static bool name_c_files(const reader *in)
{
    wf_command *command = in->command;
    wf_reporter *reporter = &in->context->reporter;
    if (!command->c_source)
        return !command->entry || wf_complain(reporter, "'--entry' needs '--emit-c'");
    wf_str path = wf_str_of(command->c_source), stem = wf_str_of(wf_base_name(command->c_source));
    if (!wf_str_ends(stem, ".c"))
        return wf_complain(reporter, "'--emit-c' takes a file that ends in .c, not '%s'",
                           path.data);
    stem.length -= strlen(".c");
    if (wf_why_no_c_stem(stem))
        return wf_complain(reporter, "the name of '%s' %s", path.data, wf_why_no_c_stem(stem));
    if (command->split_marker && command->checking == WF_CHECK_NOTHING)
        return wf_complain(
            reporter, "'--emit-c' writes one program, so it cannot go with '--split-input-file'");
    command->c_stem = wf_str_c(in->arena, stem);
    command->c_header = wf_format(in->arena, "%.*sh", (int)path.length - 1, path.data);
    return true;
}

/* Only the IR may take the place of its input; any other overlap would lose a file. */
static bool check_paths(const reader *in)
{
    const wf_command *command = in->command;
    const struct {
        const char *role, *path;
        bool is_read;
    } files[] = {{"the input", command->input ? command->input : "-", true},
                 {"-o", command->output, false},
                 {"--op-table", command->op_table, true},
                 {"--report-json", command->report_paths[WEFT_REPORT_JSON], false},
                 {"--trace", command->report_paths[WEFT_REPORT_TRACE], false},
                 {"--plot", command->report_paths[WEFT_REPORT_PLOT], false},
                 {"--sweep", command->sweep, false},
                 {"--emit-c", command->c_source, false},
                 {"the header of --emit-c", command->c_header, false}};
    for (size_t later = 2; later < WF_COUNT_OF(files); later++) {
        for (size_t i = 0; i < later; i++) {
            const char *a = files[i].path, *b = files[later].path;
            bool a_is_stdin = a && files[i].is_read && is_standard_input(a);
            bool b_is_stdin = b && files[later].is_read && is_standard_input(b);
            const char *named = b_is_stdin ? a : b;
            if (a_is_stdin != b_is_stdin ? wf_feeds_standard_input(named)
                                         : wf_paths_collide(in->arena, a, b))
                return wf_complain(&in->context->reporter, "%s and %s are the same file, '%s'",
                                   files[i].role, files[later].role, named);
        }
    }
    return true;
}

/* In `weft-opt --trace model.mlir` the model was meant as the input, and would be replaced; so
 * might a file of IR that reaches standard input through a pipe. And of two readers of standard
 * input, the second would find it empty. */
static bool check_standard_input(const reader *in)
{
    const wf_command *command = in->command;
    wf_reporter *reporter = &in->context->reporter;
    for (size_t i = 0; is_standard_input(command->input) && i < WF_REPORT_FORMATS; i++) {
        wf_str path = wf_str_of(command->report_paths[i] ? command->report_paths[i] : "");
        bool names_ir = wf_str_ends(path, ".mlir") || wf_str_ends(path, ".ir");
        if (names_ir && (!command->input || access(path.data, F_OK) == 0))
            return wf_complain(reporter,
                               "no input is named, and a report would be written to '%s'; give the "
                               "report a file of its own",
                               path.data);
    }
    if (command->op_table && is_standard_input(command->op_table) &&
        is_standard_input(command->input))
        return wf_complain(reporter, "the input and --op-table cannot both be standard input");
    return true;
}

static bool read_arguments(reader *in, char *const *first)
{
    bool flags_ended = false, valid = true;
    for (in->next = first; valid && in->next < in->end;) {
        const char *argument = *in->next++;
        if (flags_ended || !is_flag(argument))
            valid = in->loads_plugins || read_input(in, argument);
        else if (strcmp(argument, "--") == 0)
            flags_ended = true;
        else
            valid = read_flag(in, argument);
    }
    return valid;
}

bool wf_parse_command(weft_context *context, wf_arena *arena, int argc, char *const *argv,
                      wf_command *command)
{
    *command = (wf_command){.pipeline = {.context = context, .arena = arena}};
    /* A plugin's passes are flags too, wherever they stand. */
    reader in = {context, arena, command, .end = argv + argc, .loads_plugins = true};
    if (!read_arguments(&in, argv + 1))
        return false;
    in.loads_plugins = false;
    return read_arguments(&in, argv + 1) && choose_sweep_format(&in) && name_c_files(&in) &&
           check_paths(&in) && check_standard_input(&in);
}
