/* Messages for the user, and the handler they go to. */
#ifndef WEFT_SUPPORT_DIAGNOSTIC_H
#define WEFT_SUPPORT_DIAGNOSTIC_H

#include "support/source.h"
#include "weft.h"

struct weft_diagnostic {
    weft_severity severity;
    const char *message;
    const char *file;     /* NULL when it concerns no input */
    wf_position position; /* all 0 when it concerns no place */
};

typedef struct wf_reporter {
    wf_heap *heap;
    weft_diagnostic_fn *handler;
    void *user;
    bool remarks;       /* whether remarks are wanted */
    bool muted;         /* the last diagnostic was an unwanted remark, whose notes go with it */
    size_t error_count; /* so far, handled or not */
} wf_reporter;

/* `source` may be NULL, and `offset` WF_NOWHERE. */
void wf_vreport(wf_reporter *reporter, weft_severity severity, wf_source *source, uint32_t offset,
                const char *format, va_list arguments) WF_PRINTF(5, 0);
void wf_report(wf_reporter *reporter, weft_severity severity, wf_source *source, uint32_t offset,
               const char *format, ...) WF_PRINTF(5, 6);
/* Reports an error that concerns no input, such as a mistyped option. Returns false. */
bool wf_complain(wf_reporter *reporter, const char *format, ...) WF_PRINTF(2, 3);
/* Allocates nothing, so it can say that memory ran out. */
void wf_deliver(wf_reporter *reporter, const weft_diagnostic *diagnostic);

const char *wf_severity_name(weft_severity severity);
/* Writes "file:line:col: error: message", the source line and a caret. Allocates nothing. */
bool wf_diagnostic_write(const weft_diagnostic *diagnostic, bool color, weft_write_fn *write,
                         void *user);

#endif
