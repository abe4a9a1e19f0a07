/* Real files repeat a few hundred types, dictionaries and entries many thousand times, so the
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

const wf_term *wf_recall_exactly(wf_parser *p, wf_source_span span)
{
    return wf_map_get(&p->spellings, wf_span_text(p, span));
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
    wf_source_span guess = {span->begin, (uint32_t)(at - p->text)};
    const wf_term *known = wf_recall_exactly(p, guess);
    if (known)
        *span = guess;
    return known;
}

const wf_term *wf_remember(wf_parser *p, wf_source_span span, const wf_term *term)
{
    wf_str text = wf_span_text(p, span);
    if (text.length <= LONGEST_RECALLED)
        *wf_map_slot(&p->spellings, text) = (void *)term;
    return term;
}
