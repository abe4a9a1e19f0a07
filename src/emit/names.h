/* Makes text from the input safe for C, where it only ever becomes part of a name or of a
 * comment. */
#ifndef WEFT_EMIT_NAMES_H
#define WEFT_EMIT_NAMES_H

#include "support/map.h"

/* The hint's letters and digits after a prefix, with _ for all else. A name that is taken gets a
 * number. The prefix keeps it from being a keyword or a macro. */
const char *wf_c_name(wf_map *taken, const char *prefix, wf_str hint);
/* As one line, with nothing that could end a comment. */
const char *wf_comment_text(wf_arena *arena, const char *text);

#endif
