/* Scanning by hand, where the extent of a token is not regular. The source has no NUL but the two
 * that end it, so these loops need no other bound. */
#include "grammar/reader.h"

void wf_refuse_byte(wf_parser *p, uint32_t offset)
{
    unsigned char byte = (unsigned char)p->text[offset];
    if (byte > ' ' && byte < 0x7f)
        wf_fail(p, offset, "unexpected character '%c'", byte);
    if (byte == '\033')
        wf_fail(p, offset, "this is a terminal's escape code; save the IR without colour");
    wf_fail(p, offset, "unexpected byte 0x%02X outside a string or comment", byte);
}

uint32_t wf_skip_string(wf_parser *p, uint32_t offset)
{
    const char *at = p->text + offset + 1;
    for (;; at += 2) {
        at += strcspn(at, "\"\\\n");
        if (*at == '"')
            return (uint32_t)(at + 1 - p->text);
        if (*at != '\\' || at[1] == '\n' || !at[1])
            wf_fail(p, offset, "this string does not end on its line");
    }
}

uint32_t wf_scan_string(wf_parser *p, uint32_t offset)
{
    uint32_t end = wf_skip_string(p, offset);
    const char *at = p->text + offset, *limit = p->text + end;
    for (; (at = memchr(at, '\\', (size_t)(limit - at))); at += 2)
        if (!strchr("\"\\nt", at[1]) && (wf_hex_digit(at[1]) < 0 || wf_hex_digit(at[2]) < 0))
            wf_fail(p, offset,
                    "unknown escape in a string; MLIR has \\\\, \\\", \\n, \\t and \\XX");
    return end;
}

void wf_fail_expecting(wf_parser *p, uint32_t offset, const char *what)
{
    uint32_t begin = wf_skip_blanks(p, offset), end = begin;
    char first = p->text[begin];
    if (first == '"')
        end = wf_skip_string(p, begin);
    else if (wf_is_word(first))
        end = wf_skip_word(p, begin);
    else if (first && strchr("%^#!@", first))
        end = wf_skip_name(p, begin);
    else if (first && (first <= ' ' || first > '~'))
        wf_refuse_byte(p, begin);
    else if (first)
        end++;
    while (!first && begin && wf_is_space(p->text[begin - 1]))
        end = --begin;
    wf_fail_at_token(p, (wf_source_span){begin, end}, what);
}

void wf_fail_at_token(wf_parser *p, wf_source_span token, const char *what)
{
    enum {
        LONGEST_QUOTE = 40
    };
    if (token.begin == token.end)
        wf_fail(p, token.begin, "expected %s, but the input ends here", what);
    wf_str found = wf_one_line(p, token);
    found.length = found.length > LONGEST_QUOTE ? LONGEST_QUOTE : found.length;
    wf_fail(p, token.begin, "expected %s, found '%.*s'", what, WF_STR_ARG(found));
}

wf_str wf_one_line(wf_parser *p, wf_source_span span)
{
    wf_str text = wf_span_text(p, span);
    if (!memchr(text.data, '\n', text.length) && !memchr(text.data, '\t', text.length))
        return text;
    p->line.length = 0;
    for (uint32_t at = span.begin; at < span.end;) {
        uint32_t end = wf_skip_blanks(p, at);
        if (end > at) {
            wf_put_char(&p->line, ' ');
        } else {
            end = p->text[at] == '"' ? wf_skip_string(p, at) : at + 1;
            wf_put_str(&p->line, wf_span_text(p, (wf_source_span){at, end}));
        }
        at = end;
    }
    return wf_text_str(&p->line);
}

static int64_t scan_size(wf_parser *p, uint32_t *offset)
{
    uint32_t begin = *offset;
    if (p->text[begin] == '?') {
        ++*offset;
        return WF_UNKNOWN;
    }
    while (wf_is_digit(p->text[*offset]))
        ++*offset;
    int64_t size;
    if (!wf_parse_int(wf_span_text(p, (wf_source_span){begin, *offset}), &size))
        wf_fail(p, begin,
                *offset == begin ? "expected a size" : "this size does not fit in 63 bits");
    return size;
}

static void expect(wf_parser *p, uint32_t *offset, char wanted)
{
    *offset = wf_skip_blanks(p, *offset);
    if (p->text[*offset] != wanted)
        wf_fail(p, *offset, "expected '%c' in the shape", wanted);
    *offset = wf_skip_blanks(p, *offset + 1);
}

const wf_dimensions *wf_scan_dimensions(wf_parser *p, uint32_t *offset, bool is_vector)
{
    wf_dimensions *dimensions = WF_NEW(p->scratch, wf_dimensions);
    int64_t sizes[WF_MAX_RANK];
    size_t rank = 0;
    uint32_t at = wf_skip_blanks(p, *offset);
    dimensions->span.begin = at;
    dimensions->unranked = !is_vector && p->text[at] == '*';
    if (dimensions->unranked) {
        at++;
        expect(p, &at, 'x');
    }
    while (!dimensions->unranked) {
        char first = p->text[at];
        if (!wf_is_digit(first) && first != (is_vector ? '[' : '?'))
            break;
        if (rank == WF_MAX_RANK)
            wf_fail(p, at, "a shape may have at most %d dimensions", WF_MAX_RANK);
        if (first == '[')
            expect(p, &at, '[');
        sizes[rank++] = scan_size(p, &at);
        if (first == '[')
            expect(p, &at, ']');
        expect(p, &at, 'x');
    }
    dimensions->sizes = (wf_ints){wf_duplicate(p->scratch, sizes, rank * sizeof *sizes), rank};
    *offset = dimensions->span.end = at;
    return dimensions;
}

uint32_t wf_skip_elements(wf_parser *p, uint32_t bracket)
{
    for (uint32_t at = bracket + 1;;) {
        at += (uint32_t)strcspn(p->text + at, "\"/<>{}%^#!");
        char c = p->text[at];
        uint32_t next = c == '"' ? wf_skip_string(p, at) : wf_skip_blanks(p, at);
        if (c == '>')
            return at + 1;
        if (next == at)
            wf_fail(p, bracket, "this '<' is never closed");
        at = next;
    }
}

/* Resources can be as large as the weights of a model, so they stay where they are in the source
 * unless comments or tabs must be taken out. */
void wf_scan_resources(wf_parser *p, wf_source_span *span)
{
    wf_text cleaned = {.arena = p->module->arena};
    uint32_t at = span->end, kept_from = span->begin;
    size_t depth = 0;
    while (strncmp(p->text + at, "#-}", 3) != 0) {
        char c = p->text[at];
        if (!c)
            wf_fail(p, span->begin, "'{-#' has no '#-}'");
        if (c == '}' && !depth)
            wf_fail(p, at, "expected '#-}', found '}'");
        depth = c == '{' ? depth + 1 : c == '}' ? depth - 1 : depth;
        bool comment = c == '/' && p->text[at + 1] == '/';
        if (comment || c == '\t') {
            wf_put_str(&cleaned, wf_span_text(p, (wf_source_span){kept_from, at}));
            wf_put(&cleaned, comment ? "" : " ");
            at = kept_from = at + (comment ? (uint32_t)strcspn(p->text + at, "\n") : 1);
        } else {
            at = c == '"' ? wf_skip_string(p, at) : at + 1;
        }
    }
    if (depth)
        wf_fail(p, at, "expected '}', found '#-}'");
    span->end = at + 3;
    wf_str text = wf_span_text(p, (wf_source_span){kept_from, span->end});
    if (kept_from != span->begin) {
        wf_put_str(&cleaned, text);
        text = wf_text_str(&cleaned);
    }
    WF_PUSH(p->module->arena, p->module->resources, text);
}
