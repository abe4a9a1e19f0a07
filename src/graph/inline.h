/* Inlining calls on tensors, so that a plan sees one graph. */
#ifndef WEFT_GRAPH_INLINE_H
#define WEFT_GRAPH_INLINE_H

#include "ir/op.h"

/* Inlines each func.call in the functions that takes or gives a tensor and is not cached. Private
 * callees that nothing uses any more are erased, and leave `functions`. False after reporting a
 * call that cannot be inlined, in which case nothing has changed. */
bool wf_inline_tensor_calls(wf_arena *arena, wf_op_vec *functions);

#endif
