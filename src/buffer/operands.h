/* Rules on the operands of ops on buffers that only --verify-schedule checks. */
#ifndef WEFT_BUFFER_OPERANDS_H
#define WEFT_BUFFER_OPERANDS_H

#include "buffer/buffers.h"

/* Reports each op that writes or frees a constant, and each compute with a body that has an out
 * which overlaps an in, other than by being the same view. Warns where they only may overlap.
 * Also reports a memref.view that leaves its buffer. */
bool wf_check_operands(const wf_buffers *buffers, const weft_op *func);

#endif
