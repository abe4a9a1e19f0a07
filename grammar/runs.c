/* Most lines of a large file are generic ops without regions, arguments or simple locations.
 * A run of these is read here, several times faster than token by token. A line that looks in any
 * way different is left to the grammar, which also words all syntax errors.
 *
 * This is a second reader of that syntax, and the only one: the tests compare it with the grammar.
 */
#include "grammar/build.h"

typedef struct line {
    uint32_t at;
    const wf_term *properties, *attributes;
    wf_signature signature;
} line;

static bool reads_runs(const wf_parser *p)
{
    return !p->module->context->reads_token_by_token;
}

/* Moves *offset past `text` if it stands there. */
static inline bool skip_text(const wf_parser *p, uint32_t *offset, const char *text)
{
    const char *at = p->text + *offset;
    size_t length = strlen(text);
#pragma GCC unroll 8
    for (size_t i = 0; i < length; i++)
        if (at[i] != text[i])
            return false;
    *offset += (uint32_t)length;
    return true;
}

/* loc("name"), loc("name"(#alias)) or loc("file":1:2), with a string without escapes; or else NULL.
 */
static const wf_term *scan_simple_location(wf_parser *p, uint32_t *offset)
{
    wf_source_span whole = {*offset, *offset};
    if (!skip_text(p, &whole.end, "loc(\""))
        return NULL;
    wf_source_span place = {whole.end - 1, whole.end};
    place.end += (uint32_t)strcspn(p->text + place.end, "\"\\\n");
    if (!skip_text(p, &place.end, "\""))
        return NULL;
    if (p->text[place.end] == '(') {
        wf_source_span alias = {place.end + 1, wf_skip_alias(p, place.end + 1)};
        whole.end = alias.end;
        if (alias.end == alias.begin || !skip_text(p, &whole.end, "))"))
            return NULL;
        *offset = whole.end;
        return wf_read_prefixed(p, WF_LOCATION, place, WF_STR("(\0)"),
                                WF_TERMS(wf_use_location_alias(p, wf_alias_at(p, alias), false)));
    }
    for (int i = 0; i < 2 && p->text[place.end] == ':' && wf_is_digit(p->text[place.end + 1]); i++)
        do
            place.end++;
        while (wf_is_digit(p->text[place.end]));
    if (p->text[place.end] != ')')
        return NULL;
    *offset = whole.end = place.end + 1;
    const wf_term *known = wf_recall_exactly(p, whole);
    return known ? known : wf_remember(p, whole, wf_read_literal(p, WF_LOCATION, place, NULL));
}

static const wf_term *scan_location(wf_parser *p, uint32_t *offset)
{
    uint32_t at = wf_skip_blanks(p, *offset);
    const wf_term *place = scan_simple_location(p, &at);
    if (!place)
        return wf_scan_location(p, offset);
    *offset = at;
    return place;
}

/* Its span is empty if no alias starts there. */
static wf_alias_name alias_from(const wf_parser *p, uint32_t offset)
{
    return wf_alias_at(p, (wf_source_span){offset, wf_skip_alias(p, offset)});
}

static bool scan_operands(wf_parser *p, uint32_t *offset)
{
    if (!skip_text(p, offset, "("))
        return false;
    if (skip_text(p, offset, ")"))
        return true;
    do {
        wf_source_span operand = {*offset, wf_skip_value(p, *offset)};
        if (operand.end == operand.begin)
            return false;
        wf_push_operand(p, operand);
        *offset = operand.end;
    } while (skip_text(p, offset, ", "));
    return skip_text(p, offset, ")");
}

/* From the end of the op's name to the end of its types. */
static bool scan_parts(wf_parser *p, void *argument)
{
    line *op = argument;
    if (!scan_operands(p, &op->at))
        return false;
    if (skip_text(p, &op->at, " <")) {
        op->properties = wf_scan_dictionary(p, &op->at, false);
        if (!op->properties || !skip_text(p, &op->at, ">"))
            return false;
    }
    op->attributes = wf_scan_dictionary(p, &op->at, false);
    if (!skip_text(p, &op->at, " : "))
        return false;
    op->signature = wf_scan_signature(p, &op->at);
    return true;
}

/* The "%result = "name"" of the next op. *name is its quoted name, and *result may be empty. */
static bool scan_head(const wf_parser *p, uint32_t offset, wf_source_span *result,
                      wf_source_span *name)
{
    offset = wf_skip_blanks(p, offset);
    *result = (wf_source_span){offset, wf_skip_value(p, offset)};
    offset = result->end;
    if (result->end > result->begin && !skip_text(p, &offset, " = "))
        return false;
    if (p->text[offset] != '"')
        return false;
    *name = (wf_source_span){offset, wf_skip_word(p, offset + 1) + 1};
    return p->text[name->end - 1] == '"';
}

/* Makes the op if all of it can be read here, and moves the scanner past it. */
static bool read_op(wf_parser *p, wf_source_span result, wf_source_span name)
{
    line op = {.at = name.end};
    if (!wf_try(p, scan_parts, &op))
        return false;
    uint32_t end = op.at;
    wf_alias_name alias = skip_text(p, &end, " loc(") ? alias_from(p, end) : (wf_alias_name){0};
    if (result.end > result.begin)
        wf_push_result(p, result, NULL);
    wf_begin_generic_op(p, name);
    weft_op *made = wf_read_generic_op(p, op.properties, op.attributes, op.signature);
    if (alias.span.end > alias.span.begin && p->text[alias.span.end] == ')') {
        made->location = wf_use_location_alias(p, alias, true);
        op.at = alias.span.end + 1;
    } else {
        made->location = scan_location(p, &op.at);
    }
    wf_lexer_seek(p, op.at);
    return true;
}

void wf_read_generic_ops(wf_parser *p, wf_source_span name)
{
    wf_source_span result = {0, 0};
    wf_begin_generic_op(p, name);
    if (!reads_runs(p) || !read_op(p, result, name)) {
        wf_lexer_seek(p, name.end);
        return;
    }
    uint32_t end = p->at;
    while (scan_head(p, end, &result, &name) && read_op(p, result, name))
        end = p->at;
    wf_lexer_seek(p, end);
    p->cue = WF_CUE_END_OF_OP;
}

static bool scan_arguments(wf_parser *p, void *argument)
{
    uint32_t *at = argument;
    do {
        wf_source_span name = {wf_skip_blanks(p, *at), 0};
        *at = name.end = wf_skip_value(p, name.begin);
        if (name.end == name.begin || !skip_text(p, at, ": "))
            return false;
        const wf_term *type = wf_scan_type(p, at), *attributes = wf_scan_dictionary(p, at, false);
        wf_push_argument(p, name, type, attributes, scan_location(p, at));
    } while (skip_text(p, at, ","));
    return p->text[wf_skip_blanks(p, *at)] == ')';
}

void wf_read_named_arguments(wf_parser *p, wf_source_span bracket)
{
    uint32_t at = bracket.end;
    bool is_read = reads_runs(p) && wf_try(p, scan_arguments, &at);
    wf_lexer_seek(p, is_read ? at : bracket.end);
    p->cue = is_read ? WF_CUE_END_OF_ARGUMENTS : WF_NO_CUE;
}

void wf_read_location_aliases(wf_parser *p, wf_source_span first)
{
    wf_alias_name name = wf_alias_at(p, first);
    while (reads_runs(p) && name.span.end > name.span.begin) {
        uint32_t at = name.span.end;
        const wf_term *place = skip_text(p, &at, " = ") ? scan_simple_location(p, &at) : NULL;
        if (!place)
            return;
        wf_alias_name next = alias_from(p, wf_skip_blanks(p, at));
        wf_define_alias(p, name, place);
        wf_lexer_seek(p, at);
        p->cue = WF_CUE_END_OF_ALIASES;
        name = next;
    }
}
