/* C for a planned function: one source file and its header. docs/reference/c.md describes both. */
#ifndef WEFT_EMIT_EMIT_H
#define WEFT_EMIT_EMIT_H

#include "ir/op.h"

typedef struct wf_c_files {
    wf_str source, header;
} wf_c_files;

/* NULL, or why the two files cannot have this stem. */
const char *wf_why_no_c_stem(wf_str stem);
/* The function of this name or, with NULL, @main or the only public one. NULL after an error. */
weft_op *wf_find_c_entry(wf_arena *arena, weft_module *module, const char *name);
/* For a module whose schedule has been verified. False after an error. */
bool wf_emit_c(wf_arena *arena, const weft_op *entry, const char *stem, wf_c_files *files);

#endif
