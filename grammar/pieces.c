/* Types, attributes and locations in the midst of an op that is read by hand. */
#include "grammar/build.h"
#include "ir/attr.h"
#include "ir/type.h"

static void expect(wf_parser *p, uint32_t *offset, char c, const char *what)
{
    if (!wf_accept_char(p, offset, c))
        wf_fail_expecting(p, *offset, what);
}

const wf_term *wf_scan_type(wf_parser *p, uint32_t *offset)
{
    wf_source_span span = {wf_skip_blanks(p, *offset), 0};
    span.end =
        p->text[span.begin] == '!' ? wf_skip_name(p, span.begin) : wf_skip_word(p, span.begin);
    const wf_term *type;
    if (p->text[span.end] == '<') {
        span.end++;
        type = wf_recall(p, &span, '<', '>');
    } else {
        type = wf_recall_exactly(p, span);
    }
    if (type) {
        *offset = span.end;
        return type;
    }
    type = wf_parse_piece(p, WF_CUE_START_TYPE, offset, false);
    bool is_function = p->text[span.begin] == '(';
    return is_function ? type : wf_remember(p, (wf_source_span){span.begin, *offset}, type);
}

const wf_term *wf_scan_attribute(wf_parser *p, uint32_t *offset)
{
    return wf_parse_piece(p, WF_CUE_START_ATTRIBUTE, offset, false);
}

const wf_term *wf_scan_location(wf_parser *p, uint32_t *offset)
{
    uint32_t begin = wf_skip_blanks(p, *offset), end = begin + 3;
    const char *at = p->text + begin;
    if (at[0] != 'l' || at[1] != 'o' || at[2] != 'c' || !wf_accept_char(p, &end, '('))
        return NULL;
    wf_source_span alias = {end, wf_skip_alias(p, end)};
    if (alias.end == alias.begin || p->text[alias.end] != ')')
        return wf_parse_piece(p, WF_CUE_START_LOCATION, offset, false);
    *offset = alias.end + 1;
    return wf_use_location_alias(p, wf_alias_at(p, alias), true);
}

/* A type in an op's signature. Most often it is spelled as that of the operand at the same index,
 * and comparing the text with that is quicker than finding where it ends. */
static const wf_term *scan_type_at(wf_parser *p, uint32_t *offset, size_t index)
{
    size_t operand = wf_current_scope(p)->base.operands + index;
    const wf_term *guess =
        operand < p->operands.count ? wf_type_of_name(p, &p->operands.items[operand]) : NULL;
    wf_str spelling = guess ? wf_spelling(guess) : WF_STR("");
    *offset = wf_skip_blanks(p, *offset);
    if (spelling.length && spelling.length <= p->length - *offset) {
        const char *text = p->text + *offset, after = text[spelling.length];
        if ((after == ',' || after == ')' || wf_is_space(after)) &&
            memcmp(text, spelling.data, spelling.length) == 0) {
            *offset += (uint32_t)spelling.length;
            return guess;
        }
    }
    return wf_scan_type(p, offset);
}

size_t wf_scan_types(wf_parser *p, uint32_t *offset)
{
    size_t count = 0;
    do {
        wf_push_term(p, scan_type_at(p, offset, count));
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
    wf_push_term(p, scan_type_at(p, offset, 0));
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

/* Past the digits or the string without escapes that is all of an entry's value, or else `begin`.
 */
static uint32_t skip_plain_literal(const wf_parser *p, uint32_t begin)
{
    enum {
        SAFE_DIGITS = 18
    };
    uint32_t end = begin;
    if (p->text[begin] == '"') {
        end += 1 + (uint32_t)strcspn(p->text + begin + 1, "\"\\\n");
        if (p->text[end++] != '"')
            return begin;
    } else {
        while (wf_is_digit(p->text[end]) && end - begin < SAFE_DIGITS)
            end++;
    }
    return p->text[end] == ',' || p->text[end] == '}' ? end : begin;
}

/* Names and serial numbers are mostly unique, and a table of them all would not fit in the cache.
 * So such a literal is shared only with a recent one. */
static const wf_term *read_plain_literal(wf_parser *p, wf_str text)
{
    uint32_t hash = wf_hash(text);
    wf_recent_literal *recent = &p->recent_literals[hash % p->literal_slots];
    if (recent->hash == hash && wf_str_equal(wf_text_of(recent->term), text))
        return recent->term;
    int64_t value = 0;
    bool is_integer = text.data[0] != '"';
    for (size_t i = 0; is_integer && i < text.length; i++)
        value = value * 10 + (text.data[i] - '0');
    const wf_term *term = wf_term_create(p->module, is_integer ? WF_INTEGER : WF_STRING, text,
                                         (wf_ints){&value, is_integer});
    *recent = (wf_recent_literal){term, hash};
    return term;
}

/* The first ',' or '}' outside brackets, unless that is far away. Only a guess, as in recall.c. */
static uint32_t guess_entry_end(const wf_parser *p, uint32_t offset)
{
    enum {
        FARTHEST = 256
    };
    uint32_t end = offset;
    for (int depth = 0; p->text[end] && end - offset < FARTHEST; end++) {
        char c = p->text[end];
        if (!depth && (c == ',' || c == '}'))
            return end;
        if (!wf_is_word(c))
            depth += (c == '<' || c == '[' || c == '{') - (c == '>' || c == ']' || c == '}');
    }
    return offset;
}

static const wf_term *scan_entry(wf_parser *p, uint32_t *offset, bool allows_keywords)
{
    wf_source_span key = {wf_skip_blanks(p, *offset), 0};
    char first = p->text[key.begin];
    if (first != '"' && first != '_' && !wf_is_letter(first))
        wf_fail_expecting(p, key.begin, "a name");
    *offset = key.end = first == '"' ? wf_scan_string(p, key.begin) : wf_skip_word(p, key.begin);
    if (!wf_accept_char(p, offset, '='))
        return wf_read_entry(p, key, NULL);
    wf_source_span literal = {wf_skip_blanks(p, *offset), 0};
    literal.end = skip_plain_literal(p, literal.begin);
    if (literal.end > literal.begin) {
        *offset = literal.end;
        return wf_read_entry(p, key, read_plain_literal(p, wf_span_text(p, literal)));
    }
    const wf_term *keyword = allows_keywords ? scan_keyword(p, offset) : NULL;
    if (keyword)
        return wf_read_entry(p, key, keyword);

    wf_source_span whole = {key.begin, guess_entry_end(p, *offset)};
    const wf_term *entry = wf_recall_exactly(p, whole);
    if (entry) {
        *offset = whole.end;
        return entry;
    }
    size_t known_terms = p->module->term_count;
    entry = wf_read_entry(p, key, wf_scan_attribute(p, offset));
    return entry->id < known_terms && *offset == whole.end ? wf_remember(p, whole, entry) : entry;
}

const wf_term *wf_scan_dictionary(wf_parser *p, uint32_t *offset, bool allows_keywords)
{
    wf_source_span span = {wf_skip_blanks(p, *offset), 0};
    span.end = span.begin + 1;
    if (p->text[span.begin] != '{' || p->text[span.end] == '-')
        return NULL;
    const wf_term *known = wf_recall(p, &span, '{', '}');
    size_t count = 0;
    for (*offset = span.end; !known && !wf_accept_char(p, offset, '}'); count++) {
        if (count)
            expect(p, offset, ',', "'}' or ','");
        wf_push_term(p, scan_entry(p, offset, allows_keywords));
    }
    span.end = *offset;
    return known             ? known
           : allows_keywords ? wf_read_entries(p, span, count)
                             : wf_read_dictionary(p, span, count);
}
