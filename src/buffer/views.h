/* The arithmetic of one view op: the elements of its result, from those of its source. */
#ifndef WEFT_BUFFER_VIEWS_H
#define WEFT_BUFFER_VIEWS_H

#include "ir/op.h"
#include "solve/strided/overlap.h"

/* Whether a memref's only attribute is one that weft does not know, and that is not named as a
 * memory space is. MLIR writes a layout and a memory space alike. */
bool wf_space_may_be_layout(const wf_term *type);
/* That, or whether it is a ranked memref whose layout is not strided. */
bool wf_may_have_unknown_layout(const wf_term *type);

/* In these two, `integers` has what is known of each value by its id. With NULL, only constants are
 * known. */

/* What a value's type says, and for an alloc or a memref.view the sizes that are known. */
wf_elements wf_declared_elements(wf_arena *arena, const weft_value *value, const int64_t *integers);
/* `source` may know more than the operand's type does. Returns NULL, or a message that says why
 * no such view exists, and then the result's elements are unknown. */
const char *wf_view_elements(wf_arena *arena, const weft_op *view, wf_elements source,
                             const int64_t *integers, wf_elements *result);

#endif
