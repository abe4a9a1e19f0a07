#include "api/api.h"

#include <errno.h>
#include <stdlib.h>

void wf_report_no_memory(wf_reporter *reporter)
{
    wf_deliver(reporter,
               &(weft_diagnostic){.severity = WEFT_SEVERITY_ERROR, .message = "out of memory"});
}

wf_source *wf_read_file(weft_context *context, wf_arena *arena, const char *path)
{
    wf_source *source = wf_source_read(arena, path);
    if (!source)
        wf_complain(&context->reporter, "cannot read '%s': %s", path,
                    errno == EFBIG ? "input must be under 2 GiB" : wf_errno_text(arena, errno));
    return source;
}

bool wf_check_device(weft_context *context, const char *spec)
{
    return context && spec;
}

weft_context *weft_context_create(void)
{
    weft_context *context = calloc(1, sizeof *context);
    if (!context)
        return NULL;
    wf_heap_init(&context->heap, NULL, NULL);
    context->reporter.heap = &context->heap;
    return context;
}

void weft_context_destroy(weft_context *context)
{
    free(context);
}
