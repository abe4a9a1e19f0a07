/* The C helpers that go into an emitted file. Their source is compiled into weft as text. */
#ifndef WEFT_EMIT_HELPERS_H
#define WEFT_EMIT_HELPERS_H

#include "support/text.h"

/* Puts the definition of each weft_ name that the code uses, and of those that they use. */
void wf_put_helpers(wf_text *out, wf_str code);

#endif
