/* Describes functions: their timelines and their L1. A report keeps copies of all that it shows,
 * so it outlives its modules, and it can gather several, such as the chunks of a split file. */
#ifndef WEFT_REPORT_REPORT_H
#define WEFT_REPORT_REPORT_H

#include "ir/module.h"

typedef struct wf_report_data wf_report_data;

/* An empty report, which grows in the arena and lasts as long. */
wf_report_data *wf_report_new(wf_arena *arena);
/* Adds each function of a verified module, but for declarations and kernels' bodies. False after
 * reporting an error. */
bool wf_report_add(wf_report_data *report, weft_module *module);

size_t wf_report_function_count(const wf_report_data *report);
/* Without the @. These two need an index below the count, and allocate nothing. */
const char *wf_report_function_name(const wf_report_data *report, size_t function);
/* Finds a figure by its JSON key; it may be WF_UNKNOWN. False if there is no such key. */
bool wf_report_figure(const wf_report_data *report, size_t function, const char *key,
                      int64_t *figure);

/* Whether the planner left a sweep for any function. */
bool wf_report_has_sweep(const wf_report_data *report);

/* False if a write failed, which is for the caller to report. Works in a scratch arena. */
bool wf_report_write(const wf_report_data *report, weft_report_format format, weft_write_fn *write,
                     void *user);

#endif
