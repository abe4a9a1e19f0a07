/* Unrolling scf.for on tensors, so that a plan sees one graph. */
#ifndef WEFT_GRAPH_UNROLL_LOOPS_H
#define WEFT_GRAPH_UNROLL_LOOPS_H

#include "ir/op.h"

/* Unrolls each loop in the function's own blocks that works on tensors. False after reporting one
 * that has no constant trip count, or too many trips. */
bool wf_unroll_tensor_loops(weft_op *func);

#endif
