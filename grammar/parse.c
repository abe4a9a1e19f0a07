/* The ways into the grammar. */
#include "grammar/parse.h"

#include "grammar/reader.h"
#include "import/tflite/tflite.h"
#include "parser.h"

enum {
    BYTES_PER_LITERAL_SLOT = 16,
    MOST_LITERAL_SLOTS = 1 << 11 /* few enough to stay in the cache */
};

static bool parse_whole(wf_parser *p, void *start)
{
    p->cue = *(const wf_cue *)start;
    return wf_yyparse(p) == 0;
}

static bool parse(weft_module *module, wf_source *source, wf_cue start, const wf_term **parsed)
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
    p->spellings = p->labels = (wf_map){.arena = scratch};
    p->source = source;
    p->text = source->text;
    p->length = (uint32_t)source->length;
    p->sees_module_aliases = start == WF_CUE_START_TERM;
    p->literal_slots = (size_t)wf_min(p->length / BYTES_PER_LITERAL_SLOT + 1, MOST_LITERAL_SLOTS);
    p->recent_literals = WF_NEW_ARRAY(scratch, wf_recent_literal, p->literal_slots);
    wf_lexer_open(p);
    p->run_grammar = wf_yyparse;
    bool ok = wf_try(p, parse_whole, &start);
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
    if (module->source->is_tflite && !wf_import_tflite(module))
        return false;
    return parse(module, module->source, WF_CUE_START_FILE, &unused);
}

const wf_term *wf_parse_term(weft_module *module, wf_source *source)
{
    const wf_term *term;
    return parse(module, source, WF_CUE_START_TERM, &term) ? term : NULL;
}
