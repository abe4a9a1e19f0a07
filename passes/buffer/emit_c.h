/* --emit-c is no pass, since it leaves the IR as it is and gives files. */
#ifndef WEFT_PASSES_BUFFER_EMIT_C_H
#define WEFT_PASSES_BUFFER_EMIT_C_H

#include "emit/emit.h"

/* `entry` may be NULL. False after an error, which is reported. */
bool wf_verify_and_emit_c(wf_arena *arena, weft_module *module, const char *stem, const char *entry,
                          wf_c_files *files);

#endif
