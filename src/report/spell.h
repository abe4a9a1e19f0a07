/* What the forms of a report share: users' text made safe, and figures in units. */
#ifndef WEFT_REPORT_SPELL_H
#define WEFT_REPORT_SPELL_H

#include "report/data.h"

/* With its quotes, and U+FFFD for each byte that is not UTF-8; null if `data` is NULL. */
void wf_put_json_string(wf_text *text, wf_str value);
/* null for WF_UNKNOWN. */
void wf_put_json_int(wf_text *text, int64_t value);
/* A comma, the key and such a number. */
void wf_put_json_field(wf_text *text, const char *key, int64_t value);
/* null for 0. */
void wf_put_json_line(wf_text *text, uint32_t line);

/* Valid UTF-8 that a terminal or XML can take, with MLIR's \XX for other bytes. It ends in "..."
 * where it would be longer than `columns`, which is 4 or more. */
const char *wf_printable(wf_arena *arena, wf_str value, size_t columns);
/* A label's name, printable and of a length for people, and then " (line 12)". */
const char *wf_spell_label(wf_arena *arena, wf_report_label label);
/* "relu (line 4) waits for %x -> %a (line 3)". */
const char *wf_spell_stall(wf_arena *arena, const wf_activity *stall);
/* Why the function's time is unknown. */
const char *wf_spell_gap(wf_arena *arena, const wf_function_report *function);
/* "5 ops in 28 stripes". */
const char *wf_spell_cascade(wf_arena *arena, const wf_cascade_bar *cascade);
/* Printable text as XML character data. */
void wf_put_xml(wf_text *text, const char *printable);

/* To about three digits: "12.5 us", "1.26 MiB", "2.5 M". */
wf_figure wf_spell_time(int64_t nanoseconds);
wf_figure wf_spell_size(int64_t bytes);
wf_figure wf_spell_count(int64_t count);
/* "1.25", for known figures and a `whole` above 0. */
wf_figure wf_spell_ratio(int64_t part, int64_t whole);
/* part * scale / whole, rounded to nearest; 0 where whole is. For known figures, 0 or more. */
int64_t wf_share(int64_t part, int64_t whole, int64_t scale);

#endif
