/* Which tensors live in L1. */
#ifndef WEFT_ANALYSIS_PLACEMENT_H
#define WEFT_ANALYSIS_PLACEMENT_H

#include "analysis/tensor_graph.h"

/* Moves open homes to L1 where that saves traffic and keeps the L1 in use within `budget`. Returns,
 * by home, the room that was left for each when its turn came. */
const int64_t *wf_place_homes(wf_tensor_graph *graph, int64_t budget);

#endif
