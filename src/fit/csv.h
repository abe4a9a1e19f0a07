/* A table as a profiler or a spreadsheet saves it: with commas, semicolons or tabs between its
 * fields, and perhaps a title above its header and empty rows within it. */
#ifndef WEFT_FIT_CSV_H
#define WEFT_FIT_CSV_H

#include "support/diagnostic.h"

typedef WF_VEC(wf_str) fit_fields;

/* All of its strings are parts of the source. */
typedef struct fit_csv {
    wf_reporter *reporter;
    wf_arena *arena;
    wf_source *source;
    char separator;
    wf_str header_line, line, rest;
    fit_fields header, fields; /* without their outer quotes; doubled ones within stay */
    bool has_failed;
} fit_csv;

/* Takes as the header the first line that names one of these columns, which are in lower case. If
 * none does, it is the first line. False after an error. */
bool fit_csv_open(fit_csv *csv, const char *const *names, size_t count);
/* Moves to the next row that is not empty. False at the end, and after an error. */
bool fit_csv_next(fit_csv *csv);
/* The index of the column of this name, in any letter case; or SIZE_MAX. */
size_t fit_csv_column(const fit_csv *csv, const char *lower_case);
/* Of the current row; empty for SIZE_MAX. */
wf_str fit_csv_field(const fit_csv *csv, size_t column);
/* A positive time, with a decimal point or comma or an exponent, and perhaps groups of thousands.
 * Reports a field that is none, or that could be read in two ways. */
bool fit_csv_time(fit_csv *csv, wf_str field, double *ns);
/* Reports at a part of the source, and returns false. */
bool fit_csv_fail(fit_csv *csv, wf_str where, const char *format, ...) WF_PRINTF(3, 4);

wf_str fit_lower_case(wf_arena *arena, wf_str text);

#endif
