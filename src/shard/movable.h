/* What keeps a tensor of a TTNN function where it is, whatever the rules would allow: its type, its
 * ops, and the L1 of calls. */
#ifndef WEFT_SHARD_MOVABLE_H
#define WEFT_SHARD_MOVABLE_H

#include "graph/usage.h"

/* NULL, or why weft could not write another layout for the value. */
const char *wf_why_layout_stays(wf_arena *arena, const wf_graph *graph, const weft_value *value);
/* NULL, or why the node needs the types that its operands and results have. */
const char *wf_why_tensors_stay(wf_arena *arena, const wf_graph *graph, const wf_node *node);

/* Whether the node calls what weft cannot see, and which may therefore need all of L1. */
bool wf_hides_its_l1(const wf_node *node, const wf_node_usage *at);
/* Callers choose before their callees. This raises what `held_by_callers` has for each callee, by
 * the index of its usage, given the bytes of this function's tensors at each node. */
void wf_hold_for_callees(const wf_function_usage *usage, const int64_t *live_bytes,
                         int64_t *held_by_callers);

#endif
