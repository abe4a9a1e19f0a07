/* Types, attributes and locations in the midst of an op that is read by hand. */
#include "grammar/build.h"
#include "ir/attr.h"
#include "ir/type.h"
#include "parser.h"

static void expect(wf_parser *p, uint32_t *offset, char c, const char *what)
{
    if (!wf_accept_char(p, offset, c))
        wf_fail_expecting(p, *offset, what);
}

const wf_term *wf_scan_type(wf_parser *p, uint32_t *offset)
{
    return wf_parse_piece(p, TOK_START_TYPE, offset, false);
}

const wf_term *wf_scan_attribute(wf_parser *p, uint32_t *offset)
{
    return wf_parse_piece(p, TOK_START_ATTRIBUTE, offset, false);
}

const wf_term *wf_scan_location(wf_parser *p, uint32_t *offset)
{
    uint32_t begin = wf_skip_blanks(p, *offset), end = begin + 3;
    if (strncmp(p->text + begin, "loc", 3) != 0 || !wf_accept_char(p, &end, '('))
        return NULL;
    return wf_parse_piece(p, TOK_START_LOCATION, offset, false);
}

size_t wf_scan_types(wf_parser *p, uint32_t *offset)
{
    size_t count = 0;
    do {
        wf_push_term(p, wf_scan_type(p, offset));
        count++;
    } while (wf_accept_char(p, offset, ','));
    return count;
}

/* From just past the '('. */
static size_t scan_enclosed_types(wf_parser *p, uint32_t *offset)
{
    if (wf_accept_char(p, offset, ')'))
        return 0;
    size_t count = wf_scan_types(p, offset);
    expect(p, offset, ')', "')' or ','");
    return count;
}

size_t wf_scan_result_types(wf_parser *p, uint32_t *offset)
{
    if (wf_accept_char(p, offset, '('))
        return scan_enclosed_types(p, offset);
    wf_push_term(p, wf_scan_type(p, offset));
    return 1;
}

wf_signature wf_scan_signature(wf_parser *p, uint32_t *offset)
{
    expect(p, offset, '(', "'('");
    size_t inputs = scan_enclosed_types(p, offset);
    *offset = wf_skip_blanks(p, *offset);
    if (p->text[*offset] != '-' || p->text[*offset + 1] != '>')
        wf_fail_expecting(p, *offset, "'->'");
    *offset += 2;
    return (wf_signature){(uint32_t)inputs, (uint32_t)wf_scan_result_types(p, offset)};
}

/* A word that is a whole value, but no attribute of MLIR's; or NULL. */
static const wf_term *scan_keyword(wf_parser *p, uint32_t *offset)
{
    wf_source_span span = {wf_skip_blanks(p, *offset), 0};
    span.end = wf_skip_word(p, span.begin);
    wf_str word = wf_span_text(p, span);
    char next = p->text[wf_skip_blanks(p, span.end)];
    if ((next != ',' && next != '}') || !wf_str_is_identifier(word) ||
        wf_str_in_list(word, "true false unit") || wf_scalar_type(p->module, word))
        return NULL;
    *offset = span.end;
    return wf_term_leaf(p->module, WF_TEXT, word);
}

static const wf_term *scan_keyword_entry(wf_parser *p, uint32_t *offset)
{
    wf_source_span key = {wf_skip_blanks(p, *offset), 0};
    key.end = wf_skip_word(p, key.begin);
    if (p->text[key.begin] == '"')
        wf_scan_attribute(p, &key.end); /* the scanner checks its escapes */
    else if (!wf_str_is_identifier(wf_span_text(p, key)))
        wf_fail_expecting(p, key.begin, "a name");
    *offset = key.end;
    if (!wf_accept_char(p, offset, '='))
        return wf_read_entry(p, key, NULL);
    const wf_term *keyword = scan_keyword(p, offset);
    return wf_read_entry(p, key, keyword ? keyword : wf_scan_attribute(p, offset));
}

const wf_term *wf_scan_dictionary(wf_parser *p, uint32_t *offset, bool allows_keywords)
{
    uint32_t begin = wf_skip_blanks(p, *offset);
    if (p->text[begin] != '{' || strncmp(p->text + begin, "{-#", 3) == 0)
        return NULL;
    if (!allows_keywords)
        return wf_scan_attribute(p, offset);
    size_t count = 0;
    for (*offset = begin + 1; !wf_accept_char(p, offset, '}'); count++) {
        if (count)
            expect(p, offset, ',', "'}' or ','");
        wf_push_term(p, scan_keyword_entry(p, offset));
    }
    return wf_read_entries(p, (wf_source_span){begin, *offset}, count);
}
