#include "support/diagnostic.h"

#include <stdio.h>

void wf_deliver(wf_reporter *reporter, const weft_diagnostic *diagnostic)
{
    reporter->muted = false;
    reporter->error_count += diagnostic->severity == WEFT_SEVERITY_ERROR;
    if (reporter->handler)
        reporter->handler(reporter->user, diagnostic);
}

void wf_vreport(wf_reporter *reporter, weft_severity severity, wf_source *source, uint32_t offset,
                const char *format, va_list arguments)
{
    if (severity != WEFT_SEVERITY_NOTE)
        reporter->muted = severity == WEFT_SEVERITY_REMARK && !reporter->remarks;
    if (reporter->muted)
        return;
    wf_text message = {.arena = wf_scratch_open(reporter->heap)};
    wf_vputf(&message, format, arguments);
    weft_diagnostic diagnostic = {.severity = severity, .message = wf_text_c(&message)};
    if (source) {
        diagnostic.file = source->name;
        if (offset != WF_NOWHERE)
            diagnostic.position = wf_source_position(source, offset);
    }
    wf_deliver(reporter, &diagnostic);
    wf_arena_close(message.arena);
}

void wf_report(wf_reporter *reporter, weft_severity severity, wf_source *source, uint32_t offset,
               const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    wf_vreport(reporter, severity, source, offset, format, arguments);
    va_end(arguments);
}

bool wf_complain(wf_reporter *reporter, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    wf_vreport(reporter, WEFT_SEVERITY_ERROR, NULL, WF_NOWHERE, format, arguments);
    va_end(arguments);
    return false;
}

const char *wf_severity_name(weft_severity severity)
{
    static const char *const names[] = {[WEFT_SEVERITY_ERROR] = "error",
                                        [WEFT_SEVERITY_WARNING] = "warning",
                                        [WEFT_SEVERITY_REMARK] = "remark",
                                        [WEFT_SEVERITY_NOTE] = "note"};
    return names[severity];
}

/* Generated IR has lines of many kilobytes, so only this much is shown on each side. */
enum {
    CONTEXT_BYTES = 100
};

/* Gathers small pieces, so that a diagnostic on an unbuffered stream is one write. */
typedef struct writer {
    weft_write_fn *write;
    void *user;
    bool color, ok;
    size_t length;
    char buffer[1024];
} writer;

static void flush(writer *out)
{
    out->ok = out->ok && out->write(out->user, out->buffer, out->length);
    out->length = 0;
}

static void put_char(writer *out, char c)
{
    if (out->length == sizeof out->buffer)
        flush(out);
    out->buffer[out->length++] = c;
}

static void put(writer *out, const char *text)
{
    for (; *text; text++)
        put_char(out, *text);
}

static void set_style(writer *out, const char *escape)
{
    if (out->color)
        put(out, escape);
}

/* Input must not steer the terminal, so control and invalid bytes become '?'. Returns the
 * number of characters. */
static size_t put_visible(writer *out, wf_str text)
{
    size_t characters = 0;
    for (size_t i = 0; i < text.length; characters++) {
        size_t length = wf_utf8_length(wf_str_slice(text, i, text.length));
        unsigned char first = (unsigned char)text.data[i];
        if (!length || first < ' ' || first == 0x7f) {
            put_char(out, first == '\t' ? ' ' : '?');
            i++;
            continue;
        }
        for (; length; length--)
            put_char(out, text.data[i++]);
    }
    return characters;
}

static void put_excerpt(writer *out, wf_position position)
{
    wf_str line = position.line_text;
    size_t caret = position.column - 1;
    size_t begin = caret > CONTEXT_BYTES ? caret - CONTEXT_BYTES : 0;
    size_t end = line.length - caret > CONTEXT_BYTES ? caret + CONTEXT_BYTES : line.length;
    size_t indent = begin ? put_visible(out, WF_STR("...")) : 0;
    indent += put_visible(out, wf_str_slice(line, begin, caret));
    put_visible(out, wf_str_slice(line, caret, end));
    put(out, end < line.length ? "...\n" : "\n");
    while (indent--)
        put_char(out, ' ');
    set_style(out, "\033[1;32m");
    put_char(out, '^');
    set_style(out, "\033[0m");
    put_char(out, '\n');
}

bool wf_diagnostic_write(const weft_diagnostic *diagnostic, bool color, weft_write_fn *write,
                         void *user)
{
    static const char *const colors[] = {[WEFT_SEVERITY_ERROR] = "\033[1;31m",
                                         [WEFT_SEVERITY_WARNING] = "\033[1;35m",
                                         [WEFT_SEVERITY_REMARK] = "\033[1;34m",
                                         [WEFT_SEVERITY_NOTE] = "\033[1;36m"};
    writer out = {.write = write, .user = user, .color = color, .ok = true};
    wf_position position = diagnostic->position;
    set_style(&out, "\033[1m");
    if (diagnostic->file) {
        char place[32] = "";
        if (position.line)
            (void)snprintf(place, sizeof place, ":%u:%u", position.line, position.column);
        put_visible(&out, wf_str_of(diagnostic->file));
        put(&out, place);
        put(&out, ": ");
    }
    set_style(&out, colors[diagnostic->severity]);
    put(&out, wf_severity_name(diagnostic->severity));
    put(&out, ": ");
    set_style(&out, "\033[0;1m");
    put_visible(&out, wf_str_of(diagnostic->message));
    set_style(&out, "\033[0m");
    put_char(&out, '\n');
    if (position.line)
        put_excerpt(&out, position);
    flush(&out);
    return out.ok;
}
