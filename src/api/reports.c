/* Making, reading and printing reports. */
#include "api/api.h"
#include "ir/verify.h"
#include "report/report.h"
#include "schedule/baseline.h"

struct weft_report {
    weft_context *context;
    wf_arena *arena;
    wf_report_data *data;
};

weft_status weft_module_request_sweep(weft_module *module)
{
    if (!module)
        return WEFT_ERROR_USAGE;
    WF_GUARD(guard, module->context, WEFT_ERROR_MEMORY);
    wf_request_sweep(module);
    wf_guard_leave(&guard);
    return WEFT_OK;
}

static weft_report *describe(weft_module *module)
{
    wf_arena *arena = wf_scratch_open(wf_module_heap(module));
    weft_report *report = WF_NEW(arena, weft_report);
    *report = (weft_report){module->context, arena, wf_report_new(arena)};
    if (!wf_verify(module) || !wf_report_add(report->data, module)) {
        wf_arena_close(arena);
        wf_record(module->context, WEFT_ERROR_INPUT);
        return NULL;
    }
    wf_hand_over(module->context, arena);
    return report;
}

weft_report *weft_report_create(weft_module *module)
{
    if (!module)
        return NULL;
    WF_GUARD(guard, module->context, NULL);
    weft_report *report = describe(module);
    wf_guard_leave(&guard);
    return report;
}

void weft_report_destroy(weft_report *report)
{
    if (!report)
        return;
    weft_context *context = report->context;
    wf_arena_close(report->arena);
    wf_context_release(context);
}

size_t weft_report_function_count(const weft_report *report)
{
    return report ? wf_report_function_count(report->data) : 0;
}

const char *weft_report_function_name(const weft_report *report, size_t function)
{
    if (function >= weft_report_function_count(report))
        return NULL;
    return wf_report_function_name(report->data, function);
}

int64_t weft_report_figure(const weft_report *report, size_t function, const char *key)
{
    int64_t figure;
    if (!report || !wf_check_given(report->context, __func__, key, "the key"))
        return WEFT_UNKNOWN;
    if (function >= weft_report_function_count(report))
        wf_misuse(report->context, __func__, "the report has no function %zu", function);
    else if (!wf_report_figure(report->data, function, key, &figure))
        wf_misuse(report->context, __func__, "a report has no figure '%s'", key);
    else
        return figure;
    return WEFT_UNKNOWN;
}

weft_status weft_report_print(const weft_report *report, weft_report_format format,
                              weft_write_fn *write, void *user)
{
    if (!report)
        return WEFT_ERROR_USAGE;
    weft_context *context = report->context;
    if (!write || (unsigned)format > WEFT_REPORT_SWEEP_PLOT)
        return wf_refuse(context, __func__,
                         write ? "unknown format" : "the write function is NULL");
    WF_GUARD(guard, context, WEFT_ERROR_MEMORY);
    bool written = wf_report_write(report->data, format, write, user) ||
                   wf_complain(&context->reporter, "the report could not be written");
    wf_guard_leave(&guard);
    return wf_record(context, written ? WEFT_OK : WEFT_ERROR_IO);
}
