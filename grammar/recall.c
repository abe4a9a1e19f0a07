/* Real files repeat a few hundred types, dictionaries and tails of ops many thousand times, so the
 * scanner guesses where one ends and looks its text up. The guess ignores strings and comments;
 * that is safe, since only the exact text of something whole can be found. */
#include "grammar/reader.h"

enum {
    LONGEST_RECALLED = 640
};

static size_t room_at(const wf_parser *p, uint32_t offset)
{
    return p->length - offset < LONGEST_RECALLED ? p->length - offset : LONGEST_RECALLED;
}

static const void *recall_up_to(wf_parser *p, wf_source_span *span, const char *end)
{
    wf_source_span guess = {span->begin, (uint32_t)(end - p->text)};
    const void *known = wf_map_get(&p->spellings, wf_span_text(p, guess));
    if (known)
        *span = guess;
    return known;
}

const wf_term *wf_recall(wf_parser *p, wf_source_span *span, char open, char close)
{
    const char *at = p->text + span->end, *limit = at + room_at(p, span->end);
    if (*at == '\n')
        return NULL;
    for (size_t depth = 1; depth;) {
        const char *end = memchr(at, close, (size_t)(limit - at));
        if (!end)
            return NULL;
        while ((at = memchr(at, open, (size_t)(end - at)))) {
            depth++;
            at++;
        }
        depth -= close != '>' || end[-1] != '-';
        at = end + 1;
    }
    return recall_up_to(p, span, at);
}

const wf_term *wf_remember(wf_parser *p, wf_source_span span, const wf_term *term)
{
    wf_str text = wf_span_text(p, span);
    if (text.length <= LONGEST_RECALLED && !wf_map_get(&p->spellings, text))
        wf_map_add(&p->spellings, text, term);
    return term;
}

/* The end of the line, or of what comes before a location there. NULL if the line is long. */
static const char *guess_tail_end(const wf_parser *p, uint32_t begin)
{
    const char *first = p->text + begin, *end = memchr(first, '\n', room_at(p, begin));
    if (!end || end[-1] != ')')
        return end;
    for (const char *at = end - 1; at - first > 4; at--)
        if (*at == '(' && memcmp(at - 4, " loc", 4) == 0)
            return at - 4;
    return end;
}

/* Moves *offset past `text` if it stands there. */
static bool skip_text(const wf_parser *p, uint32_t *offset, const char *text)
{
    uint32_t length = 0;
    for (; text[length]; length++)
        if (p->text[*offset + length] != text[length])
            return false;
    *offset += length;
    return true;
}

static bool scan_operands(const wf_parser *p, uint32_t *offset, wf_known_op *op)
{
    op->operand_count = 0;
    if (p->text[*offset] == ')')
        return true;
    do {
        wf_source_span operand = {*offset, wf_skip_value(p, *offset)};
        if (operand.end == operand.begin || op->operand_count == WF_COUNT_OF(op->operands))
            return false;
        op->operands[op->operand_count++] = operand;
        *offset = operand.end;
    } while (skip_text(p, offset, ", "));
    return p->text[*offset] == ')';
}

bool wf_recall_op(wf_parser *p, wf_source_span *span)
{
    wf_known_op *op = &p->known_op;
    uint32_t at = wf_skip_value(p, span->begin);
    op->result = (wf_source_span){span->begin, at};
    if (at > span->begin && !skip_text(p, &at, " = "))
        return false;
    op->name.begin = at;
    if (!skip_text(p, &at, "\""))
        return false;
    at = wf_skip_word(p, at);
    op->name.end = at + 1;
    if (!skip_text(p, &at, "\"(") || !scan_operands(p, &at, op))
        return false;
    const char *end = guess_tail_end(p, at);
    wf_source_span tail = {at, at};
    op->tail = end ? recall_up_to(p, &tail, end) : NULL;
    span->end = tail.end;
    return op->tail;
}

void wf_remember_tail(wf_parser *p, wf_source_span span, wf_op_tail tail)
{
    if (guess_tail_end(p, span.begin) != p->text + span.end)
        return;
    tail.types =
        wf_duplicate(p->scratch, tail.types, (tail.inputs + tail.results) * sizeof(wf_term *));
    wf_map_add(&p->spellings, wf_span_text(p, span), wf_duplicate(p->scratch, &tail, sizeof tail));
}
