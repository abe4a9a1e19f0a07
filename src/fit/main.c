/* weft-fit's command line. */
#include "fit/fit.h"

#include "api/api.h"
#include "opt/output.h"

#include <stdio.h>

static const char usage[] =
    "usage: weft-fit [OPTION]... TIMINGS.csv\n"
    "Fits a device's cost parameters to measured times of single TTNN ops. Prints the device as\n"
    "weft-opt's --device takes it, and on standard error the factors by which it is off.\n"
    "TIMINGS.csv is tt-metal's ops_perf_results file, or has the columns that the manual lists.\n\n"
    "  --device=SPEC     Start from this device, and read its chip's rows (default: the chip\n"
    "                    that all rows name, or else wormhole)\n"
    "  --fit=KEY,...     Change only these parameters; with --fit=none, only judge the device\n"
    "  --hold-back=N     Keep every Nth row out of the fit, and give its error apart\n"
    "  --op-table=FILE   Add or override rows of the op table\n"
    "  --estimates=FILE  Write the rows that were read, with the estimates as their times\n"
    "  --plot=FILE       Draw estimate against measurement, as SVG\n";

typedef struct command {
    const char *input, *device, *keys, *hold_back, *op_table, *estimates, *plot;
    int64_t period; /* of the rows that are held back, or 0 */
    wf_device_spec start;
} command;

static bool read_argument(wf_reporter *reporter, const char *argument, command *c)
{
    const struct {
        const char *prefix, **value;
    } options[] = {{"--device=", &c->device},       {"--fit=", &c->keys},
                   {"--hold-back=", &c->hold_back}, {"--op-table=", &c->op_table},
                   {"--estimates=", &c->estimates}, {"--plot=", &c->plot}};
    for (size_t i = 0; i < WF_COUNT_OF(options); i++) {
        if (wf_str_starts(wf_str_of(argument), options[i].prefix)) {
            *options[i].value = argument + strlen(options[i].prefix);
            return true;
        }
    }
    if (argument[0] == '-' && argument[1])
        return wf_complain(reporter, "unknown option '%s'; see --help", argument);
    if (c->input)
        return wf_complain(reporter, "there are two inputs, '%s' and '%s'", c->input, argument);
    c->input = argument;
    return true;
}

static bool check_keys(wf_reporter *reporter, const char *keys)
{
    for (wf_str rest = wf_str_of(keys); rest.length;) {
        wf_str key = wf_str_split(&rest, ',');
        if (!wf_str_is(key, "none") && !wf_str_in_list(key, fit_parameters))
            return wf_complain(reporter, "cannot fit '%.*s'; the parameters are: %s",
                               WF_STR_ARG(key), fit_parameters);
    }
    return true;
}

static bool check_files(wf_reporter *reporter, wf_arena *arena, const command *c)
{
    const char *paths[] = {c->estimates, c->plot, c->input, c->op_table};
    for (size_t output = 0; output < 2; output++)
        for (size_t other = output + 1; other < WF_COUNT_OF(paths); other++)
            if (wf_paths_collide(arena, paths[output], paths[other]) ||
                (paths[other] && other > 1 && strcmp(paths[other], "-") == 0 &&
                 wf_feeds_standard_input(paths[output])))
                return wf_complain(reporter, "writing '%s' would overwrite another of the files",
                                   paths[output]);
    return true;
}

static bool read_command(wf_reporter *reporter, wf_arena *arena, char **arguments, command *c)
{
    for (; *arguments; arguments++)
        if (!read_argument(reporter, *arguments, c))
            return false;
    if (!c->input)
        return wf_complain(reporter, "no CSV of timings is given; see --help");
    if (c->hold_back && (!wf_parse_int(wf_str_of(c->hold_back), &c->period) || c->period < 2))
        return wf_complain(reporter, "--hold-back takes a whole number of at least 2, not '%s'",
                           c->hold_back);
    const char *fault =
        wf_device_spec_parse(arena, wf_str_of(c->device ? c->device : ""), &c->start);
    if (fault)
        return wf_complain(reporter, "%s", fault);
    return (!c->keys || check_keys(reporter, c->keys)) && check_files(reporter, arena, c);
}

static void put_estimates(wf_text *text, const fit_samples *samples)
{
    wf_putf(text, "%.*s\n", WF_STR_ARG(samples->rows.header));
    WF_EACH (const fit_sample, sample, *samples)
        wf_putf(text, "%.*s%.0f%.*s\n", WF_STR_ARG(sample->row->before_ns), sample->estimated_ns,
                WF_STR_ARG(sample->row->after_ns));
}

static bool write_file(wf_outputs *outputs, const char *path, wf_text *text)
{
    wf_output *output = wf_output_open(outputs, path);
    if (output)
        wf_output_write(output, text->data, text->length);
    text->length = 0;
    return output != NULL;
}

static bool write_results(wf_outputs *outputs, const command *c, const fit_samples *samples,
                          const wf_device *device)
{
    wf_text text = {.arena = outputs->arena};
    if (c->estimates) {
        put_estimates(&text, samples);
        if (!write_file(outputs, c->estimates, &text))
            return false;
    }
    if (c->plot) {
        fit_put_plot(&text, samples, device);
        if (!write_file(outputs, c->plot, &text))
            return false;
    }
    if (samples->rows.remark)
        wf_putf(&text, "%s\n\n", samples->rows.remark);
    fit_put_errors(&text, samples, false);
    if (c->period) {
        wf_put_char(&text, '\n');
        fit_put_errors(&text, samples, true);
    }
    wf_write_stderr(NULL, text.data, text.length);
    text.length = 0;
    wf_put_device(&text, device);
    wf_put_char(&text, '\n');
    return write_file(outputs, "-", &text) && wf_outputs_commit(outputs);
}

/* Returns the exit status. The caller frees what `outputs` and `samples` hold. */
static int run(weft_context *context, char **arguments, wf_outputs *outputs, fit_samples *samples)
{
    wf_arena *arena = outputs->arena;
    command c = {0};
    if (!read_command(&context->reporter, arena, arguments, &c))
        return 2;
    if (c.op_table && !(context->op_table = wf_read_file(context, arena, c.op_table)))
        return 1;
    wf_source *csv = wf_read_file(context, arena, c.input);
    if (!csv || !fit_read_samples(context, arena, csv, &c.start, samples))
        return 1;
    for (size_t i = 0; c.period && i < samples->count; i++)
        samples->items[i].is_held_back = (i + 1) % (size_t)c.period == 0;
    wf_device device = wf_device_from_spec(&c.start);
    fit_device(samples, c.keys, &device);
    fit_estimate(samples, &device);
    return write_results(outputs, &c, samples, &device) ? 0 : 1;
}

static int run_guarded(weft_context *context, char **arguments, wf_outputs *outputs,
                       fit_samples *samples)
{
    WF_GUARD(guard, context, 1);
    int status = run(context, arguments, outputs, samples);
    wf_guard_leave(&guard);
    return status;
}

static void log_diagnostic(void *user, const weft_diagnostic *diagnostic)
{
    if (!weft_diagnostic_file(diagnostic))
        fputs("weft-fit: ", user);
    weft_log_to_stream(user, diagnostic);
}

int main(int argc, char **argv)
{
    if (argc == 2 && strcmp(argv[1], "--help") == 0)
        return fputs(usage, stdout) < 0;
    weft_context *context = weft_context_create();
    if (!context) {
        fputs("weft-fit: error: out of memory\n", stderr);
        return 1;
    }
    weft_context_set_handler(context, log_diagnostic, stderr);
    wf_outputs outputs = {.arena = context->arena, .reporter = &context->reporter};
    fit_samples samples = {0};
    int status = run_guarded(context, argv + (argc > 0), &outputs, &samples);
    wf_outputs_discard(&outputs);
    weft_module_destroy(samples.module);
    weft_context_destroy(context);
    return status;
}
