/* --verify-diagnostics: the expected-error, -warning, -remark and -note comments of a file. */
#ifndef WEFT_OPT_EXPECTED_H
#define WEFT_OPT_EXPECTED_H

#include "support/diagnostic.h"
#include "support/map.h"

typedef struct wf_expectations {
    wf_arena *arena;
    wf_reporter *reporter; /* gets each mismatch as an error */
    wf_source *source;
    WF_VEC(struct wf_expectation) list;
    wf_map by_line;
    bool wants_remarks;
    bool ignores_others; /* a diagnostic that was not expected is no mismatch */
} wf_expectations;

/* Reads the comments, and reports the malformed ones. */
wf_expectations *wf_expectations_read(wf_arena *arena, wf_reporter *reporter, wf_source *source);
/* A weft_diagnostic_fn for wf_expectations, which reports what was not expected. */
void wf_expectations_match(void *expectations, const weft_diagnostic *diagnostic);
/* Reports what was expected and never came. */
void wf_expectations_finish(wf_expectations *expectations);

#endif
