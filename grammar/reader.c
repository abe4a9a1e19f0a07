/* What all parts of the parser share: the way out on an error, and the way back into the grammar.
 */
#include "grammar/reader.h"

void wf_fail(wf_parser *p, uint32_t offset, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    p->error = wf_vformat(p->scratch, format, arguments);
    va_end(arguments);
    p->error_offset = offset;
    p->note = p->next_note;
    p->next_note = NULL;
    longjmp(*p->on_error, 1);
}

void wf_prepare_note(wf_parser *p, uint32_t offset, const char *note)
{
    p->next_note = note;
    p->note_offset = offset;
}

static bool run_guarded(wf_parser *p, bool (*read)(wf_parser *, void *), void *argument)
{
    jmp_buf on_error, *outer = p->on_error;
    p->on_error = &on_error;
    if (setjmp(on_error)) {
        p->on_error = outer;
        return false;
    }
    bool done = read(p, argument);
    p->on_error = outer;
    return done;
}

bool wf_try(wf_parser *p, bool (*read)(wf_parser *, void *), void *argument)
{
    size_t terms = p->terms.count, ints = p->ints.count, raw = p->raw.length;
    size_t operands = p->operands.count, arguments = p->arguments.count, regions = p->regions.count;
    unsigned body_depth = p->body_depth;
    if (run_guarded(p, read, argument))
        return true;
    p->terms.count = terms;
    p->ints.count = ints;
    p->raw.length = raw;
    p->operands.count = operands;
    p->arguments.count = arguments;
    p->regions.count = regions;
    p->body_depth = body_depth;
    p->cue = WF_NO_CUE;
    return false;
}

static bool run_grammar(wf_parser *p, void *start)
{
    /* The token after an attribute is scanned again later, and it may be the resources. */
    size_t resources = p->module->resources.count;
    p->cue = *(const wf_cue *)start;
    p->run_grammar(p);
    p->module->resources.count = resources;
    return true;
}

const wf_term *wf_parse_piece(wf_parser *p, wf_cue start, uint32_t *offset, bool may_fail)
{
    wf_lexer_seek(p, *offset);
    if (!(may_fail ? wf_try(p, run_grammar, &start) : run_grammar(p, &start)))
        return NULL;
    *offset = p->parsed_end;
    return p->parsed;
}

const wf_term *wf_check_depth(wf_parser *p, wf_source_span span, const wf_term *term)
{
    if (term->depth > WF_MAX_TERM_DEPTH)
        wf_fail(p, span.begin,
                "nesting is too deep: the limit is %d levels of types, attributes and aliases",
                WF_MAX_TERM_DEPTH);
    return term;
}

void wf_put_hole(wf_parser *p, const wf_term *child)
{
    wf_put_char(&p->raw, '\0');
    wf_push_term(p, child);
}

const wf_term *wf_take_raw(wf_parser *p, wf_kind kind, wf_ints ints, size_t raw_base,
                           size_t term_base)
{
    wf_str text = wf_str_slice(wf_text_str(&p->raw), raw_base, p->raw.length);
    wf_terms children = wf_pop_terms(p, p->terms.count - term_base);
    p->raw.length = raw_base;
    return wf_term_get(p->module, kind, text, ints, children);
}
