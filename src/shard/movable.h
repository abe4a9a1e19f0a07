/* What keeps a tensor of a TTNN function where it is, whatever the rules would allow. Each gives
 * the reason, or NULL. */
#ifndef WEFT_SHARD_MOVABLE_H
#define WEFT_SHARD_MOVABLE_H

#include "graph/lifetimes.h"

/* weft could not write another layout for the value. */
const char *wf_why_layout_stays(wf_arena *arena, const wf_graph *graph, const weft_value *value);
/* The node needs the types that its operands and results have. */
const char *wf_why_tensors_stay(wf_arena *arena, const wf_graph *graph, const wf_node *node);

#endif
