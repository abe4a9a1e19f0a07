/* What the modules of one thread share: memory, the diagnostic handler and settings. */
#ifndef WEFT_IR_CONTEXT_H
#define WEFT_IR_CONTEXT_H

#include "support/diagnostic.h"

struct weft_context {
    wf_heap heap;
    wf_arena *arena;
    wf_reporter reporter;
    const char *device_spec;                  /* as for --device, or NULL */
    wf_source *op_table;                      /* the text of the user's op table, or NULL */
    struct wf_registry *passes;               /* the user's own */
    const struct wf_dialect *const *dialects; /* ends with NULL */
    WF_VEC(const struct wf_descriptor *)
    own_ops; /* the user's; each has one name, with its dialect */
    /* Reads one attribute or type, for layers below the grammar. */
    const struct wf_term *(*parse_term)(weft_module *module, wf_source *source);
    /* Checks the attributes that any op may have. */
    bool (*verify_attrs)(wf_arena *scratch, const weft_op *op);
    /* The verifier's checks that need an analysis, which it may not call itself. Runs last, on
     * IR that is otherwise valid, and reports what it finds. May be NULL. */
    bool (*verify_hook)(weft_module *module);
    bool reads_token_by_token; /* leaves all to the grammar, so that tests can compare runs.c with
                                  it */
};

#endif
