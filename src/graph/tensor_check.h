/* What --verify-schedule checks of functions on tensors. */
#ifndef WEFT_GRAPH_TENSOR_CHECK_H
#define WEFT_GRAPH_TENSOR_CHECK_H

#include "graph/usage.h"

/* Reports each use of a tensor that has been deallocated, and L1 over budget. Functions with no
 * tensors pass. */
bool wf_check_placed_tensors(wf_arena *arena, weft_module *module, wf_op_vec functions);
/* The same with no warnings of what is not counted, for a pass that has the usages. */
bool wf_check_tensor_usages(wf_arena *arena, const wf_tensor_usages *usages, wf_op_vec functions);

#endif
