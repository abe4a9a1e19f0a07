#include "report/spell.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    LABEL_COLUMNS = 60
};

void wf_put_json_string(wf_text *text, wf_str value)
{
    if (!value.data) {
        wf_put(text, "null");
        return;
    }
    wf_put_char(text, '"');
    for (size_t i = 0; i < value.length;) {
        size_t length = wf_utf8_length(wf_str_slice(value, i, value.length));
        unsigned char c = (unsigned char)value.data[i];
        if (c < ' ' || c == 0x7F)
            wf_putf(text, "\\u%04x", c);
        else if (!length)
            wf_put(text, "\\ufffd");
        else if (c == '"' || c == '\\')
            wf_putf(text, "\\%c", c);
        else
            wf_put_bytes(text, value.data + i, length);
        i += length ? length : 1;
    }
    wf_put_char(text, '"');
}

void wf_put_json_int(wf_text *text, int64_t value)
{
    if (value == WF_UNKNOWN)
        wf_put(text, "null");
    else
        wf_put_int(text, value);
}

void wf_put_json_field(wf_text *text, const char *key, int64_t value)
{
    wf_putf(text, ", \"%s\": ", key);
    wf_put_json_int(text, value);
}

void wf_put_json_line(wf_text *text, uint32_t line)
{
    wf_put_json_int(text, line ? line : WF_UNKNOWN);
}

/* The length of the first character, or 0 if it is malformed, a control, or one that XML bans. */
static size_t printable_length(wf_str rest)
{
    size_t length = wf_utf8_length(rest);
    const unsigned char *c = (const unsigned char *)rest.data;
    bool banned = c[0] < ' ' || c[0] == 0x7F || (length == 2 && c[0] == 0xC2 && c[1] < 0xA0) ||
                  wf_str_starts(rest, "\xEF\xBF\xBE") || wf_str_starts(rest, "\xEF\xBF\xBF");
    return banned ? 0 : length;
}

const char *wf_printable(wf_arena *arena, wf_str value, size_t columns)
{
    wf_text text = {.arena = arena};
    size_t used = 0, before_dots = 0;
    for (size_t i = 0; i < value.length && used <= columns;) {
        size_t length = printable_length(wf_str_slice(value, i, value.length));
        if (length)
            wf_put_bytes(&text, value.data + i, length);
        else
            wf_putf(&text, "\\%02X", (unsigned char)value.data[i]);
        used += length == 0 ? 3 : length < 3 ? 1 : 2; /* the longer characters are mostly wide */
        if (used + strlen("...") <= columns)
            before_dots = text.length;
        i += length ? length : 1;
    }
    if (used > columns) {
        text.length = before_dots;
        wf_put(&text, "...");
    }
    return wf_text_c(&text);
}

const char *wf_spell_label(wf_arena *arena, wf_report_label label)
{
    const char *name = wf_printable(arena, label.name, LABEL_COLUMNS);
    return label.line ? wf_format(arena, "%s (line %" PRIu32 ")", name, label.line) : name;
}

const char *wf_spell_stall(wf_arena *arena, const wf_activity *stall)
{
    return wf_format(arena, "%s waits for %s%s", wf_spell_label(arena, stall->op),
                     stall->awaited.name.data ? wf_spell_label(arena, stall->awaited)
                                              : "streamed operands",
                     stall->cause == WF_STALL_QUEUE_FULL ? " to leave the full queue" : "");
}

const char *wf_spell_gap(wf_arena *arena, const wf_function_report *function)
{
    const char *op = wf_spell_label(arena, function->gap_op);
    switch (function->gap) {
    case WF_GAP_TRIPS:
        if (function->on_tensors)
            return wf_format(arena, "%s may run any number of times", op);
        return wf_format(arena, "the trip count of %s is unknown", op);
    case WF_GAP_COST:
        return wf_format(arena, "%s has a dynamic size and no `cycles`", op);
    case WF_GAP_CALLEE:
        return wf_format(arena, "the %s is recursive, or its callee has no body", op);
    default:
        return wf_format(arena, "%s takes too long to count", op);
    }
}

const char *wf_spell_cascade(wf_arena *arena, const wf_cascade_bar *cascade)
{
    return wf_format(arena, "%s op%s in %s stripe%s", wf_grouped(cascade->op_count).text,
                     wf_plural(cascade->op_count), wf_grouped(cascade->stripes).text,
                     wf_plural(cascade->stripes));
}

void wf_put_xml(wf_text *text, const char *printable)
{
    for (const char *c = printable; *c; c++) {
        if (*c == '<')
            wf_put(text, "&lt;");
        else if (*c == '>')
            wf_put(text, "&gt;");
        else if (*c == '&')
            wf_put(text, "&amp;");
        else
            wf_put_char(text, *c);
    }
}

int64_t wf_share(int64_t part, int64_t whole, int64_t scale)
{
    double share = whole ? (double)part * (double)scale / (double)whole + 0.5 : 0;
    return share < (double)INT64_MAX ? (int64_t)share : INT64_MAX;
}

wf_figure wf_spell_ratio(int64_t part, int64_t whole)
{
    int64_t hundredths = wf_share(part, whole, 100);
    wf_figure figure;
    snprintf(figure.text, sizeof figure.text, "%" PRId64 ".%02d", hundredths / 100,
             (int)(hundredths % 100));
    return figure;
}

static wf_figure spell_in_units(int64_t value, int64_t ratio, const char *const *units,
                                size_t count)
{
    if (value == WF_UNKNOWN)
        return wf_grouped(value);
    size_t unit = 0;
    int64_t size = 1;
    for (; unit + 1 < count && value / size >= ratio; unit++)
        size *= ratio;
    int64_t whole = value / size;
    int64_t scale = whole >= 100 ? 1 : whole >= 10 ? 10 : 100;
    int64_t rounded = wf_share(value, size, scale);
    int64_t hundredths = rounded % scale * (100 / scale);
    wf_figure figure;
    if (hundredths == 0)
        snprintf(figure.text, sizeof figure.text, "%" PRId64 " %s", rounded / scale, units[unit]);
    else
        snprintf(figure.text, sizeof figure.text, "%" PRId64 ".%0*d %s", rounded / scale,
                 hundredths % 10 ? 2 : 1, (int)(hundredths % 10 ? hundredths : hundredths / 10),
                 units[unit]);
    return figure;
}

wf_figure wf_spell_time(int64_t nanoseconds)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    return spell_in_units(nanoseconds, 1000, units, WF_COUNT_OF(units));
}

wf_figure wf_spell_size(int64_t bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB"};
    return spell_in_units(bytes, 1024, units, WF_COUNT_OF(units));
}

wf_figure wf_spell_count(int64_t count)
{
    static const char *const units[] = {"", "k", "M", "G", "T"};
    return count < 1000 ? wf_grouped(count)
                        : spell_in_units(count, 1000, units, WF_COUNT_OF(units));
}
