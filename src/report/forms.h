/* The forms that a report can be written in. The writer's arena is their scratch. */
#ifndef WEFT_REPORT_FORMS_H
#define WEFT_REPORT_FORMS_H

#include "report/spell.h"
#include "support/writer.h"

void wf_write_text(wf_writer *writer, const wf_report_data *report);
void wf_write_json(wf_writer *writer, const wf_report_data *report);
void wf_write_trace(wf_writer *writer, const wf_report_data *report);
void wf_write_plot(wf_writer *writer, const wf_report_data *report);
void wf_write_sweep_json(wf_writer *writer, const wf_report_data *report);
void wf_write_sweep_plot(wf_writer *writer, const wf_report_data *report);

#endif
