/* What the public functions share. */
#ifndef WEFT_API_API_H
#define WEFT_API_API_H

#include "ir/module.h"

/* Allocates nothing. */
void wf_report_no_memory(wf_reporter *reporter);
/* NULL on an error, which is reported. The path "-" is standard input. */
wf_source *wf_read_file(weft_context *context, wf_arena *arena, const char *path);
/* Reports what is wrong with the text of a device. */
bool wf_check_device(weft_context *context, const char *spec);

#endif
