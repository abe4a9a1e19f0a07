/* What the caller of an emitted file sees: its header, and where its inputs and outputs lie. */
#ifndef WEFT_EMIT_HEADER_H
#define WEFT_EMIT_HEADER_H

#include "emit/emitter.h"

/* Call both after the second walk. The accessors are NAME_input and NAME_output. */
void wf_put_c_header(wf_text *out, wf_c_emitter *e, const weft_op *entry);
void wf_put_c_accessors(wf_text *out, wf_c_emitter *e);

#endif
