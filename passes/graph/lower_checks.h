/* What --lower-to-copies refuses. Each returns false after reporting the first reason. */
#ifndef WEFT_PASSES_GRAPH_LOWER_CHECKS_H
#define WEFT_PASSES_GRAPH_LOWER_CHECKS_H

#include "plan/staging.h"

/* Every op on tensors is understood, and every tensor can have a buffer. */
bool wf_check_lowerable(const wf_tensor_graph *graph);
/* Every figure that lowering writes down fits in 64 bits. */
bool wf_check_lowered_costs(const wf_tensor_graph *graph, wf_staging staging);

#endif
