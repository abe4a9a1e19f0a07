#include "fit/rows.h"

const char *fit_column_name(fit_column column)
{
    static const char *const names[] = {
#define X(index, name) name,
        FIT_COLUMNS(X)
#undef X
    };
    return names[column];
}

static int compare_numbers(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

void fit_sort_numbers(double *numbers, size_t count)
{
    wf_sort(numbers, count, sizeof *numbers, compare_numbers);
}

static wf_str without_doubled_quotes(wf_arena *arena, wf_str field)
{
    wf_text text = {.arena = arena};
    for (size_t i = 0; i < field.length; i++) {
        wf_put_char(&text, (char)(field.data[i] == '\n' ? ' ' : field.data[i]));
        i += wf_str_starts(wf_str_slice(field, i, field.length), "\"\"");
    }
    return wf_text_str(&text);
}

static bool read_row(fit_csv *csv, const size_t *places, fit_row *row)
{
    *row = (fit_row){.line = csv->line};
    for (fit_column column = 0; column < FIT_COLUMN_COUNT; column++) {
        row->sources[column] = fit_csv_field(csv, places[column]);
        row->fields[column] = fit_lower_case(csv->arena, row->sources[column]);
    }
    /* TTNN's names are all in lower case, but a user's own ops may need their capitals. */
    if (!wf_str_starts(row->fields[FIT_OP], "ttnn")) {
        row->fields[FIT_OP] = row->sources[FIT_OP];
        row->fields[FIT_ATTRIBUTES] = row->sources[FIT_ATTRIBUTES];
    }
    row->fields[FIT_ATTRIBUTES] = without_doubled_quotes(csv->arena, row->fields[FIT_ATTRIBUTES]);
    wf_str ns = row->sources[FIT_NS];
    size_t begin = (size_t)(ns.data - csv->line.data);
    row->before_ns = wf_str_slice(csv->line, 0, begin);
    row->after_ns = wf_str_slice(csv->line, begin + ns.length, csv->line.length);
    return fit_csv_time(csv, ns, &row->ns);
}

bool fit_read_rows(fit_csv *csv, fit_rows *rows)
{
    size_t places[FIT_COLUMN_COUNT];
    for (fit_column column = 0; column < FIT_COLUMN_COUNT; column++) {
        places[column] = fit_csv_column(csv, fit_column_name(column));
        if (places[column] == SIZE_MAX && column < FIT_CHIP)
            return fit_csv_fail(csv, csv->header_line, "the header names no column '%s'",
                                fit_column_name(column));
    }
    rows->header = csv->header_line;
    fit_row row;
    while (fit_csv_next(csv) && read_row(csv, places, &row))
        WF_PUSH(csv->arena, *rows, row);
    return !csv->has_failed;
}
