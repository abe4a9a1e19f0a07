/* Rewrites that make a graph of tensors do less, and change no result. */
#ifndef WEFT_GRAPH_SIMPLIFY_H
#define WEFT_GRAPH_SIMPLIFY_H

#include "target/op_table.h"

/* Drops dead and repeated ops and applies the rules of simplify_rules.h, with a remark for each.
 * Only the ops directly in a function of one block change. */
void wf_simplify_graph(weft_op *func, wf_op_table *table);

#endif
