#include "fit/csv.h"

#include <stdlib.h>

enum {
    MOST_TITLE_LINES = 32,
    GROUP_DIGITS = 3
};

#define LONGEST_NS 1e15

bool fit_csv_fail(fit_csv *csv, wf_str where, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    wf_vreport(csv->reporter, WEFT_SEVERITY_ERROR, csv->source,
               (uint32_t)(where.data - csv->source->text), format, arguments);
    va_end(arguments);
    csv->has_failed = true;
    return false;
}

wf_str fit_lower_case(wf_arena *arena, wf_str text)
{
    wf_text lower = {.arena = arena};
    for (size_t i = 0; i < text.length; i++) {
        char c = text.data[i];
        wf_put_char(&lower, (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c));
    }
    return wf_text_str(&lower);
}

/* The length of the field that the text starts with; SIZE_MAX if its quote is never closed. */
static size_t field_length(wf_str text, char separator)
{
    size_t end = 0;
    while (end < text.length && text.data[end] == ' ')
        end++;
    bool has_quotes = end < text.length && text.data[end] == '"', is_quoted = false;
    for (; end < text.length; end++) {
        char c = text.data[end];
        if (!is_quoted && (c == separator || c == '\n'))
            return end;
        is_quoted ^= has_quotes && c == '"';
    }
    return is_quoted ? SIZE_MAX : end;
}

/* Cuts one row off the rest. False, with the rest at the field, if a quote is never closed. */
static bool cut_row(fit_csv *csv)
{
    const char *start = csv->rest.data;
    csv->fields.count = 0;
    for (bool is_last = false; !is_last;) {
        size_t end = field_length(csv->rest, csv->separator);
        if (end == SIZE_MAX)
            return false;
        wf_str field = wf_str_trim(wf_str_slice(csv->rest, 0, end));
        if (field.length > 1 && wf_str_starts(field, "\"") && wf_str_ends(field, "\""))
            field = wf_str_trim(wf_str_slice(field, 1, field.length - 1));
        WF_PUSH(csv->arena, csv->fields, field);
        csv->line = (wf_str){start, (size_t)(csv->rest.data - start) + end};
        is_last = end == csv->rest.length || csv->rest.data[end] == '\n';
        csv->rest = wf_str_slice(csv->rest, end + (end < csv->rest.length), csv->rest.length);
    }
    return true;
}

static void take_header(fit_csv *csv, wf_str text, char separator)
{
    csv->rest = text;
    csv->separator = separator;
    csv->line = wf_str_slice(text, 0, 0);
    cut_row(csv);
    fit_fields spare = csv->header;
    csv->header = csv->fields;
    csv->fields = spare;
    csv->header_line = csv->line;
}

bool fit_csv_open(fit_csv *csv, const char *const *names, size_t count)
{
    wf_str all = {csv->source->text, csv->source->length}, text = all;
    const char *nul = memchr(all.data, '\0', all.length);
    if (nul)
        return fit_csv_fail(csv, wf_str_slice(all, 0, 0),
                            "this file holds NUL bytes, as UTF-16 and workbooks do; save it as "
                            "CSV in UTF-8");
    for (int line = 0; line < MOST_TITLE_LINES && text.length; line++) {
        for (const char *separator = ",;\t"; *separator; separator++) {
            take_header(csv, text, *separator);
            for (size_t i = 0; i < count && csv->header.count > 1; i++)
                if (fit_csv_column(csv, names[i]) != SIZE_MAX)
                    return true;
        }
        wf_str_split(&text, '\n');
    }
    take_header(csv, all, ',');
    return true;
}

/* How many fields there are up to the last that holds anything. */
static size_t filled(fit_fields fields)
{
    while (fields.count && !WF_LAST(fields).length)
        fields.count--;
    return fields.count;
}

bool fit_csv_next(fit_csv *csv)
{
    while (csv->rest.length && !csv->has_failed) {
        if (!cut_row(csv))
            return fit_csv_fail(csv, csv->rest, "this field's quote is not closed");
        if (filled(csv->fields) > csv->header.count)
            return fit_csv_fail(csv, csv->line, "this row has %zu fields, and the header has %zu",
                                csv->fields.count, csv->header.count);
        /* Files that were joined repeat their header. */
        if (filled(csv->fields) && !wf_str_equal(csv->line, csv->header_line))
            return true;
    }
    return false;
}

size_t fit_csv_column(const fit_csv *csv, const char *lower_case)
{
    for (size_t i = 0; i < csv->header.count; i++)
        if (wf_str_is_any_case(csv->header.items[i], lower_case))
            return i;
    return SIZE_MAX;
}

wf_str fit_csv_field(const fit_csv *csv, size_t column)
{
    return column < csv->fields.count ? csv->fields.items[column]
                                      : wf_str_slice(csv->line, csv->line.length, csv->line.length);
}

/* Whether it is 1 to 3 digits and then groups of 3, each after the mark, up to any other mark. */
static bool has_groups(wf_str text, char mark)
{
    wf_str whole = wf_str_split(&text, mark == ',' ? '.' : ',');
    size_t first = whole.length % (GROUP_DIGITS + 1);
    if (!first || whole.length == first || whole.data[0] == '0')
        return false;
    for (size_t i = 0; i < whole.length; i++)
        if (i % (GROUP_DIGITS + 1) == first ? whole.data[i] != mark : !wf_is_digit(whole.data[i]))
            return false;
    return true;
}

/* Whether the byte belongs to a space, of any of the kinds in use, before a group of digits. */
static bool is_group_space(wf_str text, size_t at)
{
    static const char *const spaces[] = {" ", "\xc2\xa0", "\xe2\x80\xaf"};
    for (size_t i = 0; i < WF_COUNT_OF(spaces); i++) {
        size_t length = strlen(spaces[i]);
        for (size_t start = at < length ? 0 : at - length + 1; start <= at; start++) {
            wf_str rest = wf_str_slice(text, start, text.length);
            if (wf_str_starts(rest, spaces[i]) &&
                strspn(rest.data + length, "0123456789") == GROUP_DIGITS)
                return true;
        }
    }
    return false;
}

bool fit_csv_time(fit_csv *csv, wf_str field, double *ns)
{
    /* Between commas, numbers are English. Elsewhere 2.803 is 2803 to half of the world. */
    char mark = (char)(has_groups(field, ',') ? ',' : has_groups(field, '.') ? '.' : '\0');
    bool has_one_mark = mark && field.length <= 2 * GROUP_DIGITS + 1 &&
                        !memchr(field.data, mark == ',' ? '.' : ',', field.length);
    if (has_one_mark && csv->separator != ',')
        return fit_csv_fail(csv, field,
                            "the '%c' in '%.*s' may mark thousands or decimals; save the times "
                            "as whole numbers with no separators",
                            mark, WF_STR_ARG(field));
    if (has_one_mark && mark == '.')
        mark = '\0';
    wf_text plain = {.arena = csv->arena};
    for (size_t i = 0; i < field.length; i++)
        if (field.data[i] != mark && !is_group_space(field, i))
            wf_put_char(&plain, (char)(field.data[i] == ',' ? '.' : field.data[i]));
    const char *text = wf_text_c(&plain);
    char *end;
    *ns = strtod(text, &end);
    return (!*end && !strpbrk(text, "xX") && *ns > 0 && *ns < LONGEST_NS) ||
           fit_csv_fail(csv, field, "expected a time in nanoseconds, above 0");
}
