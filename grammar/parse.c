/* The ways into the grammar, and the way out of it on an error. */
#include "grammar/parse.h"

#include "grammar/reader.h"
#include "parser.h"

void wf_fail(wf_parser *p, uint32_t offset, const char *format, ...)
{
    wf_text message = {.arena = p->scratch};
    va_list arguments;
    va_start(arguments, format);
    wf_vputf(&message, format, arguments);
    va_end(arguments);
    p->error = wf_text_c(&message);
    p->error_offset = offset;
    longjmp(*p->on_error, 1);
}

void wf_prepare_note(wf_parser *p, uint32_t offset, const char *note)
{
    p->note = note;
    p->note_offset = offset;
}

static bool run_grammar(wf_parser *p, int start)
{
    jmp_buf on_error, *outer = p->on_error;
    p->on_error = &on_error;
    p->forced_token = start;
    if (setjmp(on_error)) {
        p->on_error = outer;
        return false;
    }
    wf_yyparse(p);
    p->on_error = outer;
    return true;
}

const wf_term *wf_parse_piece(wf_parser *p, int start, uint32_t *offset, bool may_fail)
{
    size_t terms = p->terms.count, ints = p->ints.count, raw = p->raw.length;
    unsigned body_depth = p->body_depth;
    wf_lexer_seek(p, *offset);
    if (run_grammar(p, start)) {
        *offset = p->parsed_end;
        return p->parsed;
    }
    if (!may_fail)
        longjmp(*p->on_error, 1);
    p->terms.count = terms;
    p->ints.count = ints;
    p->raw.length = raw;
    p->body_depth = body_depth;
    p->note = NULL;
    return NULL;
}

static bool parse(weft_module *module, wf_source *source, int start, const wf_term **parsed)
{
    wf_reporter *reporter = &module->context->reporter;
    uint32_t offset = WF_NOWHERE;
    const char *fault = source->length > WF_MAX_SOURCE_BYTES ? "the input is 2 GiB or more"
                                                             : wf_source_fault(source, &offset);
    if (fault) {
        wf_report(reporter, WEFT_SEVERITY_ERROR, source, offset, "%s", fault);
        return false;
    }
    wf_arena *scratch = wf_scratch_open(wf_module_heap(module));
    wf_parser *p = WF_NEW(scratch, wf_parser);
    p->module = module;
    p->scratch = p->raw.arena = p->line.arena = scratch;
    p->spellings = p->aliases = p->values = p->labels = (wf_map){.arena = scratch};
    p->text = source->text;
    p->length = (uint32_t)source->length;
    p->sees_module_aliases = start == TOK_START_TERM;
    wf_lexer_open(p);
    bool ok = run_grammar(p, start);
    if (!ok) {
        wf_report(reporter, WEFT_SEVERITY_ERROR, source, p->error_offset, "%s", p->error);
        if (p->note)
            wf_report(reporter, WEFT_SEVERITY_NOTE, source, p->note_offset, "%s", p->note);
    }
    *parsed = p->parsed;
    wf_arena_close(scratch);
    return ok;
}

bool wf_parse_module(weft_module *module)
{
    const wf_term *unused;
    return parse(module, module->source, TOK_START_FILE, &unused);
}

const wf_term *wf_parse_term(weft_module *module, wf_source *source)
{
    const wf_term *term;
    return parse(module, source, TOK_START_TERM, &term) ? term : NULL;
}
