/* The opt tool: read, parse, run passes, print. It is the one part of the library that writes to
 * the standard streams. It borrows the caller's context, and hands it back as it found it. */
#include "api/api.h"
#include "grammar/parse.h"
#include "ir/verify.h"
#include "opt/expected.h"
#include "opt/flags.h"
#include "opt/output.h"
#include "opt/split.h"
#include "opt/timing.h"
#include "passes/buffer/emit_c.h"
#include "passes/manager/manager.h"
#include "report/report.h"
#include "schedule/baseline.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    EXIT_USAGE = 2
};

typedef struct tool {
    weft_context *context;
    const char *program;
    bool color;
    wf_arena *arena;
    wf_reporter console; /* standard error, even while --verify-diagnostics has the context's */
    wf_command command;
    wf_timing timing;
    wf_outputs outputs;
    wf_output *output;              /* for the IR */
    wf_output *c_source, *c_header; /* NULL unless they are wanted */
    wf_output *report_files[WF_REPORT_FORMATS];
    wf_report_data *report;   /* NULL unless one is wanted */
    WF_VEC(uint64_t) digests; /* of the IR as each running pass found it */
    bool aside_lost;          /* a dump or table could not be written to standard error */
} tool;

static bool wants_color(void)
{
    const char *terminal = getenv("TERM"), *refusal = getenv("NO_COLOR");
    return isatty(STDERR_FILENO) && !(refusal && *refusal) &&
           !(terminal && strcmp(terminal, "dumb") == 0);
}

static void show_diagnostic(void *user, const weft_diagnostic *diagnostic)
{
    const tool *t = user;
    weft_diagnostic shown = *diagnostic;
    if (!shown.file)
        shown.file = t->program;
    wf_diagnostic_write(&shown, t->color, wf_write_stderr, NULL);
}

/* For what was asked for on standard error, where a failure can only show in the exit status. */
static bool write_aside(void *user, const char *data, size_t length)
{
    tool *t = user;
    t->aside_lost |= !wf_write_stderr(NULL, data, length);
    return !t->aside_lost;
}

static void say(tool *t, const char *text)
{
    write_aside(t, text, strlen(text));
}

static bool includes(const wf_dump_points *points, const wf_pass *pass)
{
    WF_EACH (const wf_pass *, named, points->passes)
        if (*named == pass)
            return true;
    return points->all || (!points->passes.count && (points->only_changed || points->only_failed));
}

static void dump(tool *t, weft_module *module, const char *when, const wf_pass *pass, bool failed)
{
    say(t, wf_format(t->arena, "// -----// IR Dump %s %s%s //----- //\n", when, pass->name,
                     failed ? " Failed" : ""));
    wf_print_options options = t->command.print;
    options.generic |= !module->verified;
    wf_print(module->root, options, write_aside, t);
    say(t, "\n");
}

/* FNV-1a, which does not depend on how the text is cut into writes. */
static bool fold(void *digest, const char *data, size_t length)
{
    uint64_t *sum = digest;
    for (size_t i = 0; i < length; i++)
        *sum = (*sum ^ (unsigned char)data[i]) * 0x100000001b3;
    return true;
}

static uint64_t digest_of(weft_module *module)
{
    uint64_t digest = 0xcbf29ce484222325;
    wf_print(module->root, (wf_print_options){.generic = true}, fold, &digest);
    return digest;
}

static void before_pass(void *user, const wf_pass *pass, weft_module *module)
{
    tool *t = user;
    if (includes(&t->command.dump_before, pass))
        dump(t, module, "Before", pass, false);
    if (t->command.dump_after.only_changed)
        WF_PUSH(t->arena, t->digests, digest_of(module));
    wf_timing_enter(&t->timing, pass->name);
}

static void after_pass(void *user, const wf_pass *pass, weft_module *module, bool succeeded)
{
    tool *t = user;
    wf_timing_leave(&t->timing);
    const wf_dump_points *points = &t->command.dump_after;
    bool unchanged =
        points->only_changed && t->digests.items[--t->digests.count] == digest_of(module);
    if (includes(points, pass) && (!succeeded || !(unchanged || points->only_failed)))
        dump(t, module, "After", pass, !succeeded);
}

static bool timed(tool *t, const char *name, bool (*step)(weft_module *), weft_module *module)
{
    wf_timing_enter(&t->timing, name);
    bool succeeded = step(module);
    wf_timing_leave(&t->timing);
    return succeeded;
}

static bool add_to_report(tool *t, weft_module *module)
{
    if (!t->report)
        return true;
    wf_timing_enter(&t->timing, "report");
    bool added = wf_report_add(t->report, module);
    wf_timing_leave(&t->timing);
    return added;
}

static bool emit_c(tool *t, weft_module *module)
{
    if (!t->command.c_source)
        return true;
    wf_timing_enter(&t->timing, "emit-c");
    wf_arena *arena = wf_scratch_open(wf_module_heap(module));
    wf_c_files files;
    bool emitted = wf_verify_and_emit_c(arena, module, t->command.c_stem, t->command.entry, &files);
    if (emitted && t->c_source) {
        wf_output_write(t->c_source, files.source.data, files.source.length);
        wf_output_write(t->c_header, files.header.data, files.header.length);
    }
    wf_arena_close(arena);
    wf_timing_leave(&t->timing);
    return emitted;
}

static bool print_result(tool *t, weft_module *module)
{
    wf_timing_enter(&t->timing, "print");
    wf_print_status status = wf_print(module->root, t->command.print, wf_output_write, t->output);
    wf_timing_leave(&t->timing);
    return status == WF_PRINTED;
}

/* Takes an empty module with a source from text to text, and destroys it. */
static bool process(tool *t, weft_module *module)
{
    wf_observer observer = {before_pass, after_pass, t};
    if (t->command.sweep)
        wf_request_sweep(module);
    bool succeeded = timed(t, "parse", wf_parse_module, module) &&
                     timed(t, "verify", wf_verify, module) &&
                     wf_run_pipeline(module, &t->command.pipeline, &observer) &&
                     add_to_report(t, module) && emit_c(t, module) && print_result(t, module);
    wf_module_destroy(module);
    return succeeded;
}

static bool process_whole(tool *t, wf_source *file)
{
    weft_module *module = wf_module_create(t->context);
    module->source = file;
    return process(t, module);
}

static bool process_chunks(tool *t, const wf_source *file)
{
    wf_splitter splitter = {.file = file, .marker = t->command.split_marker};
    const char *line = wf_format(t->arena, "%s\n", splitter.marker);
    bool succeeded = true;
    wf_output_defer(t->output);
    do {
        weft_module *module = wf_module_create(t->context);
        module->source = wf_next_chunk(&splitter, module->arena);
        succeeded &= process(t, module);
    } while (!splitter.done && wf_output_write(t->output, line, strlen(line)));
    return succeeded;
}

static bool process_file(tool *t, wf_source *file)
{
    return t->command.split_marker && !file->is_tflite ? process_chunks(t, file)
                                                       : process_whole(t, file);
}

/* The diagnostics go to the expectations, and only mismatches reach the console. */
static bool process_expecting(tool *t, wf_source *file, bool *processed)
{
    wf_expectations *expectations = wf_expectations_read(t->arena, &t->console, file);
    expectations->ignores_others = t->command.checking == WF_CHECK_EXPECTED;
    wf_reporter *reporter = &t->context->reporter;
    reporter->handler = wf_expectations_match;
    reporter->user = expectations;
    reporter->remarks |= expectations->wants_remarks;
    *processed = process_file(t, file);
    wf_expectations_finish(expectations);
    return t->console.error_count == 0;
}

static wf_source *read_input(tool *t)
{
    if (!t->command.input && isatty(STDIN_FILENO))
        say(t, "(reading standard input: Ctrl-D ends it, and --help shows the usage)\n");
    wf_timing_enter(&t->timing, "read");
    const char *path = t->command.input ? t->command.input : "-";
    wf_source *file = wf_source_map(t->arena, path);
    file = file ? file : wf_read_file(t->context, t->arena, path);
    wf_timing_leave(&t->timing);
    return file;
}

static void show_timing(tool *t)
{
    wf_text table = {.arena = t->arena};
    wf_timing_finish(&t->timing, &table);
    say(t, wf_text_c(&table));
}

static bool open_outputs(tool *t)
{
    const wf_command *command = &t->command;
    t->output = wf_output_open(&t->outputs, command->output ? command->output : "-");
    bool opened = t->output != NULL, wants_report = command->report;
    for (size_t i = 0; opened && i < WF_REPORT_FORMATS; i++) {
        if (!command->report_paths[i])
            continue;
        t->report_files[i] = wf_output_open(&t->outputs, command->report_paths[i]);
        opened = wants_report = t->report_files[i] != NULL;
    }
    /* With several chunks, only the diagnostics are wanted. */
    if (opened && command->c_source && !command->split_marker) {
        t->c_source = wf_output_open(&t->outputs, command->c_source);
        t->c_header = t->c_source ? wf_output_open(&t->outputs, command->c_header) : NULL;
        opened = t->c_header != NULL;
    }
    t->report = wants_report ? wf_report_new(t->arena) : NULL;
    return opened;
}

/* A failed write is remembered where it went. */
static void write_reports(tool *t, bool files_too)
{
    wf_timing_enter(&t->timing, "report");
    if (t->command.report)
        wf_report_write(t->report, WEFT_REPORT_TEXT, write_aside, t);
    for (size_t i = 0; files_too && i < WF_REPORT_FORMATS; i++)
        if (t->report_files[i])
            wf_report_write(t->report, (weft_report_format)i, wf_output_write, t->report_files[i]);
    wf_timing_leave(&t->timing);
}

static bool compile(tool *t)
{
    const wf_command *command = &t->command;
    if (command->op_table) {
        t->context->op_table = wf_read_file(t->context, t->arena, command->op_table);
        if (!t->context->op_table)
            return false;
    }
    wf_source *file = read_input(t);
    if (!file || !open_outputs(t))
        return false;
    bool processed, succeeded;
    if (command->checking != WF_CHECK_NOTHING)
        succeeded = process_expecting(t, file, &processed);
    else
        succeeded = processed = process_file(t, file);
    if (processed && command->sweep && !wf_report_has_sweep(t->report))
        succeeded = wf_complain(&t->console, "'--sweep' has nothing to show: it needs a function "
                                             "on tensors, and '--plan=optimize=speed' or 'size'");
    /* An error that was expected is a success, but no reason to replace a file with nothing. */
    bool has_result = processed || command->split_marker;
    if (has_result && t->report)
        write_reports(t, succeeded);
    if (command->timing)
        show_timing(t);
    succeeded &= !t->aside_lost;
    if ((succeeded && has_result) || wf_output_failed(t->output))
        return wf_outputs_commit(&t->outputs);
    return succeeded;
}

static bool describe_tool(tool *t)
{
    wf_text text = {.arena = t->arena};
    if (t->command.help)
        wf_put_help(&text, t->context, t->program);
    else
        wf_putf(&text, "%s (weft) %s\n", t->program, WEFT_VERSION);
    wf_output *output = wf_output_open(&t->outputs, "-");
    if (!output)
        return false;
    wf_output_write(output, text.data, text.length);
    return wf_outputs_commit(&t->outputs);
}

static int run(tool *t, int argc, char *const *argv)
{
    const wf_command *command = &t->command;
    t->arena = wf_scratch_open(&t->context->heap);
    wf_arena_keep(t->arena);
    t->outputs = (wf_outputs){.arena = t->arena, .reporter = &t->console};
    t->timing = wf_timing_start(t->arena);
    if (!wf_parse_command(t->context, t->arena, argc, argv, &t->command))
        return EXIT_USAGE;
    if (command->help || command->version)
        return describe_tool(t) ? EXIT_SUCCESS : EXIT_FAILURE;
    if (command->device) {
        if (!wf_check_device(t->context, command->device))
            return EXIT_USAGE;
        t->context->device_spec = command->device;
    }
    t->context->reporter.remarks |= command->remarks;
    return compile(t) ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int run_guarded(tool *t, int argc, char *const *argv)
{
    wf_guard guard;
    wf_guard_enter(&guard, &t->context->heap);
    if (setjmp(guard.target)) {
        wf_report_no_memory(&t->console);
        return EXIT_FAILURE;
    }
    int status = run(t, argc, argv);
    wf_guard_leave(&guard);
    return status;
}

/* A closed pipe and a file past its size limit are to be failed writes, not the end. */
static int run_without_write_signals(tool *t, int argc, char *const *argv)
{
    struct sigaction ignore = {.sa_handler = SIG_IGN}, old_pipe, old_size;
    sigemptyset(&ignore.sa_mask);
    sigaction(SIGPIPE, &ignore, &old_pipe);
    sigaction(SIGXFSZ, &ignore, &old_size);
    int status = run_guarded(t, argc, argv);
    wf_outputs_discard(&t->outputs);
    sigaction(SIGPIPE, &old_pipe, NULL);
    sigaction(SIGXFSZ, &old_size, NULL);
    return status;
}

int weft_opt_main(weft_context *context, int argc, char *const *argv)
{
    if (!context) {
        wf_report_no_memory(&(wf_reporter){.handler = weft_log_to_stream, .user = stderr});
        return EXIT_FAILURE;
    }
    if (argc < 1 || !argv)
        return EXIT_USAGE;
    tool t = {.context = context, .program = wf_base_name(argv[0]), .color = wants_color()};
    t.console = (wf_reporter){.heap = &context->heap, .handler = show_diagnostic, .user = &t};

    const weft_context found = *context;
    context->reporter = t.console;
    context->reporter.remarks = found.reporter.remarks;
    int status = run_without_write_signals(&t, argc, argv);
    context->reporter = found.reporter;
    context->device_spec = found.device_spec;
    context->op_table = found.op_table;
    if (t.arena)
        wf_arena_close(t.arena);
    return status;
}
