/* Text whose grammar only its dialect knows: the <body> of an attribute or type, or an opaque op.
 * It is kept as a template on one line, with a hole for each alias, dialect term, tensor and memref
 * in it, so that those are compared, expanded and rewritten like any other. The two dialect terms
 * that weft computes with, tiles and TTNN layouts, get their structure here. */
#include "grammar/reader.h"
#include "ir/type.h"

enum {
    DEEPEST_PARSED_BODY = 16 /* bodies within bodies recurse; deeper ones are plain text */
};

static void put_span(wf_parser *p, uint32_t *offset, uint32_t end)
{
    wf_put_str(&p->raw, wf_span_text(p, (wf_source_span){*offset, end}));
    *offset = end;
}

static bool may_parse(const wf_parser *p, const wf_brackets *brackets)
{
    return !brackets->plain_from && p->body_depth < DEEPEST_PARSED_BODY;
}

static char closer_of(char opener)
{
    return (char)(opener == '(' ? ')' : opener + 2);
}

static char innermost(const wf_parser *p, const wf_brackets *brackets)
{
    return (char)(brackets->depth ? p->text[brackets->opened_at[brackets->depth - 1]] : 0);
}

static void open_bracket(wf_parser *p, uint32_t offset, wf_brackets *brackets)
{
    if (brackets->depth == WF_MAX_NESTING)
        wf_fail(p, offset, "nesting is too deep: the limit is %d brackets", WF_MAX_NESTING);
    brackets->opened_at[brackets->depth++] = offset;
}

static void close_bracket(wf_parser *p, uint32_t offset, wf_brackets *brackets)
{
    char closer = p->text[offset];
    while (closer != '>' && brackets->lenient && innermost(p, brackets) == '<')
        brackets->depth--;
    if (!brackets->depth)
        wf_fail(p, offset, "this '%c' closes nothing", closer);
    if (closer_of(innermost(p, brackets)) != closer) {
        wf_prepare_note(p, brackets->opened_at[brackets->depth - 1], "opened here");
        wf_fail(p, offset, "expected '%c', found '%c'", closer_of(innermost(p, brackets)), closer);
    }
    if (brackets->depth-- == brackets->plain_from)
        brackets->plain_from = 0;
}

static const wf_term *scan_shaped_type(wf_parser *p, uint32_t *offset, uint32_t bracket,
                                       bool may_fail)
{
    wf_source_span span = {*offset, bracket + 1};
    const wf_term *type = wf_recall(p, &span, '<', '>');
    if (type) {
        *offset = span.end;
        return type;
    }
    p->body_depth++;
    type = wf_parse_piece(p, WF_CUE_START_TYPE, offset, may_fail);
    p->body_depth--;
    return type;
}

static void scan_word(wf_parser *p, uint32_t *offset, wf_brackets *brackets)
{
    uint32_t end = wf_skip_word(p, *offset);
    wf_str word = wf_span_text(p, (wf_source_span){*offset, end});
    uint32_t next = wf_skip_blanks(p, end);
    if (p->text[next] == '<' && (wf_str_is(word, "tensor") || wf_str_is(word, "memref")) &&
        may_parse(p, brackets)) {
        /* In an op it must be a type, or a pass could leave it stale. A body may mean anything. */
        const wf_term *type = scan_shaped_type(p, offset, next, !brackets->lenient);
        if (type) {
            wf_put_hole(p, type);
            return;
        }
        brackets->plain_from = brackets->depth + 1;
    } else if (!brackets->depth && p->text[next] == '<' && wf_str_is(word, "affine_map")) {
        /* Such as a bound of an affine.for. */
        const wf_term *map = wf_parse_piece(p, WF_CUE_START_ATTRIBUTE, offset, true);
        if (map) {
            wf_put_hole(p, map);
            return;
        }
    }
    put_span(p, offset, end);
}

static void scan_sigil(wf_parser *p, uint32_t *offset, const wf_brackets *brackets)
{
    uint32_t end = wf_skip_name(p, *offset);
    wf_str name = wf_span_text(p, (wf_source_span){*offset, end});
    bool of_dialect =
        name.length > 1 && (p->text[end] == '<' || memchr(name.data, '.', name.length));
    const wf_term *term = !of_dialect              ? wf_find_alias(p, name)
                          : may_parse(p, brackets) ? wf_scan_dialect_term(p, name, &end)
                                                   : NULL;
    if (term) {
        wf_put_hole(p, term);
        *offset = end;
    } else {
        put_span(p, offset, end);
    }
}

/* In a body, // can be part of a path or a URL. */
static bool starts_comment(const wf_parser *p, uint32_t offset, const wf_brackets *brackets)
{
    const char *at = p->text + offset;
    return at[1] == '/' && (brackets->lenient || wf_is_space(at[-1]) || strchr("<([{,", at[-1]));
}

/* A line break just inside a bracket needs no blank, unless that would make a "<=" or "->". */
static bool may_join(const wf_parser *p, const wf_brackets *brackets, char after)
{
    if (!brackets->depth || !p->raw.length)
        return false;
    char before = p->raw.data[p->raw.length - 1], opener = innermost(p, brackets);
    return (before == opener || after == closer_of(opener)) && before != '-' && after != '=';
}

static void scan_blanks(wf_parser *p, uint32_t *offset, const wf_brackets *brackets)
{
    uint32_t end = wf_skip_blanks(p, *offset);
    if (!memchr(p->text + *offset, '\n', end - *offset))
        wf_put_repeated(&p->raw, ' ', end - *offset);
    else if (!may_join(p, brackets, p->text[end]))
        wf_put_char(&p->raw, ' ');
    *offset = end;
}

/* "%a < 4" in an op. Within brackets it may pass for one, since their end closes it too. */
static bool is_less_than(const wf_parser *p, uint32_t offset, const wf_brackets *brackets)
{
    const char *at = p->text + offset;
    return !brackets->depth && at[1] == ' ' && (at[2] == '%' || wf_is_digit(at[2]));
}

void wf_scan_piece(wf_parser *p, uint32_t *offset, wf_brackets *brackets)
{
    uint32_t at = *offset;
    char c = p->text[at];
    if (!c) {
        wf_fail(p, brackets->opened_at[brackets->depth - 1], "this '%c' is never closed",
                innermost(p, brackets));
    } else if (wf_is_word(c)) {
        scan_word(p, offset, brackets);
    } else if (wf_is_space(c) || (c == '/' && starts_comment(p, at, brackets))) {
        scan_blanks(p, offset, brackets);
    } else if (c == '"') {
        put_span(p, offset, wf_skip_string(p, at));
    } else if (c == '#' || c == '!') {
        scan_sigil(p, offset, brackets);
    } else if ((c == '-' && p->text[at + 1] == '>') || (c == '<' && p->text[at + 1] == '=')) {
        put_span(p, offset, at + 2);
    } else if (brackets->lenient && (c < ' ' || c > '~')) {
        wf_refuse_byte(p, at);
    } else {
        if (strchr("([{", c) || (c == '<' && !is_less_than(p, at, brackets)))
            open_bracket(p, at, brackets);
        else if (strchr(")]}", c) || (c == '>' && innermost(p, brackets) == '<'))
            close_bracket(p, at, brackets);
        put_span(p, offset, at + 1);
    }
}

void wf_scan_bracketed(wf_parser *p, uint32_t *offset, bool lenient)
{
    wf_brackets brackets;
    brackets.depth = brackets.plain_from = 0;
    brackets.lenient = lenient;
    open_bracket(p, *offset, &brackets);
    put_span(p, offset, *offset + 1);
    while (brackets.depth)
        wf_scan_piece(p, offset, &brackets);
}

/* Reads 8x8 and the like off the front of *text; returns how many extents there were. */
static size_t read_extents(wf_str *text, int64_t extents[WF_MAX_RANK])
{
    for (size_t count = 0; count < WF_MAX_RANK;) {
        size_t digits = 0;
        *text = wf_str_trim(*text);
        while (digits < text->length && wf_is_digit(text->data[digits]))
            digits++;
        if (!wf_parse_int(wf_str_slice(*text, 0, digits), &extents[count++]))
            return 0;
        *text = wf_str_trim(wf_str_slice(*text, digits, text->length));
        if (!wf_str_starts(*text, "x"))
            return count;
        *text = wf_str_slice(*text, 1, text->length);
    }
    return 0;
}

static const wf_term *as_tile(wf_parser *p, wf_str name, const wf_term *term)
{
    int64_t extents[WF_MAX_RANK];
    wf_str rest = wf_str_slice(wf_text_of(term), name.length + 1, wf_text_of(term).length - 1);
    if (read_extents(&rest, extents) != 2 || !wf_str_starts(rest, ",") || !extents[0] ||
        !extents[1])
        return term;
    wf_str data_type = wf_str_trim(wf_str_slice(rest, 1, rest.length));
    return wf_str_is_identifier(data_type)
               ? wf_tile_type(p->module, name, extents[0], extents[1], data_type)
               : term;
}

/* One of a layout's fields, up to the comma or bracket after it. */
static const wf_term *scan_field(wf_parser *p, uint32_t *offset, wf_brackets *brackets,
                                 bool is_grid)
{
    size_t raw = p->raw.length, terms = p->terms.count;
    for (;;) {
        char next = p->text[wf_skip_blanks(p, *offset)];
        if (brackets->depth == 1 && (next == ',' || next == '>'))
            break;
        wf_scan_piece(p, offset, brackets);
    }
    wf_str text = wf_str_slice(wf_text_str(&p->raw), raw, p->raw.length);
    if (text.length == 1 && p->terms.count > terms) {
        p->raw.length = raw;
        return wf_pop_terms(p, 1).items[0];
    }
    int64_t extents[WF_MAX_RANK];
    size_t rank = 0;
    if (is_grid && wf_str_starts(text, "<")) {
        text = wf_str_slice(text, 1, text.length);
        rank = read_extents(&text, extents);
        rank = wf_str_starts(text, ",") || wf_str_is(text, ">") ? rank : 0;
    }
    return wf_take_raw(p, rank ? WF_GRID : WF_TEXT, (wf_ints){extents, rank}, raw, terms);
}

static const wf_term *scan_layout(wf_parser *p, wf_str name, uint32_t *offset)
{
    size_t raw = p->raw.length, first = p->terms.count, shard = 0;
    wf_brackets brackets = {.depth = 1, .opened_at = {*offset}};
    do {
        size_t index = p->terms.count - first;
        const wf_term *field = NULL;
        uint32_t end = *offset = wf_skip_blanks(p, *offset + 1);
        if (index == 0 && p->text[end] == '(')
            field = wf_parse_piece(p, WF_CUE_START_AFFINE_MAP, &end, true);
        char next = p->text[wf_skip_blanks(p, end)];
        if (field && (next == ',' || next == '>'))
            *offset = end;
        else
            field = scan_field(p, offset, &brackets, index == 1);
        if (!shard && wf_as(field, WF_MEMREF_TYPE))
            shard = index;
        wf_push_term(p, field);
        *offset = wf_skip_blanks(p, *offset);
    } while (p->text[*offset] == ',');
    ++*offset;

    const wf_term *const *fields = p->terms.items + first;
    bool understood = shard >= 2 && wf_as(fields[0], WF_AFFINE_MAP) && wf_as(fields[1], WF_GRID);
    wf_put_str(&p->raw, name);
    wf_put_char(&p->raw, '<');
    wf_put_holes(&p->raw, p->terms.count - first);
    wf_put_char(&p->raw, '>');
    return wf_take_raw(p, understood ? WF_LAYOUT : WF_DIALECT_ATTR,
                       understood ? WF_INTS((int64_t)shard) : WF_NO_INTS, raw, first);
}

const wf_term *wf_scan_dialect_term(wf_parser *p, wf_str name, uint32_t *offset)
{
    size_t raw = p->raw.length, terms = p->terms.count;
    uint32_t begin = *offset;
    bool has_body = p->text[begin] == '<';
    const wf_term *term;
    p->body_depth++;
    if (has_body && wf_str_is(name, "#ttnn.ttnn_layout")) {
        term = scan_layout(p, name, offset);
    } else {
        wf_put_str(&p->raw, name);
        if (has_body)
            wf_scan_bracketed(p, offset, false);
        wf_kind kind = name.data[0] == '#' ? WF_DIALECT_ATTR : WF_DIALECT_TYPE;
        term = wf_take_raw(p, kind, WF_NO_INTS, raw, terms);
        if (has_body && (wf_str_is(name, "!ttcore.tile") || wf_str_is(name, "!tt.tile")))
            term = as_tile(p, name, term);
    }
    p->body_depth--;
    return wf_check_depth(p, (wf_source_span){begin, *offset}, term);
}
