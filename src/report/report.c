#include "report/forms.h"

wf_report_data *wf_report_new(wf_arena *arena)
{
    wf_report_data *report = WF_NEW(arena, wf_report_data);
    report->arena = arena;
    return report;
}

size_t wf_report_function_count(const wf_report_data *report)
{
    return report->functions.count;
}

const char *wf_report_function_name(const wf_report_data *report, size_t function)
{
    return report->functions.items[function].label.name.data;
}

bool wf_report_figure(const wf_report_data *report, size_t function, const char *key,
                      int64_t *figure)
{
    for (size_t i = 0; i < WF_FIGURE_COUNT; i++)
        if (strcmp(key, wf_figure_key(i)) == 0) {
            *figure = report->functions.items[function].figures[i];
            return true;
        }
    return false;
}

bool wf_report_has_sweep(const wf_report_data *report)
{
    WF_EACH (const wf_function_report, f, report->functions)
        if (f->sweep.count)
            return true;
    return false;
}

bool wf_report_write(const wf_report_data *report, weft_report_format format, weft_write_fn *write,
                     void *user)
{
    static void (*const forms[])(wf_writer *, const wf_report_data *) = {
        [WEFT_REPORT_TEXT] = wf_write_text,
        [WEFT_REPORT_JSON] = wf_write_json,
        [WEFT_REPORT_TRACE] = wf_write_trace,
        [WEFT_REPORT_PLOT] = wf_write_plot,
        [WEFT_REPORT_SWEEP_JSON] = wf_write_sweep_json,
        [WEFT_REPORT_SWEEP_PLOT] = wf_write_sweep_plot,
    };
    wf_arena *scratch = wf_scratch_open(wf_arena_heap(report->arena));
    wf_writer writer = {.text = {.arena = scratch}, .write = write, .user = user};
    forms[format](&writer, report);
    wf_writer_flush(&writer);
    wf_arena_close(scratch);
    return !writer.failed;
}
