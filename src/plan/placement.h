/* Which tensors live in L1. */
#ifndef WEFT_PLAN_PLACEMENT_H
#define WEFT_PLAN_PLACEMENT_H

#include "graph/tensor_graph.h"

/* Moves open homes to L1 where that saves traffic and keeps the L1 in use within `budget`. Returns,
 * by home, the room that was left for each when its turn came. Untiled homes stay in DRAM, but
 * take their turn too if it `leaves_room` to keep them. */
const int64_t *wf_place_homes(wf_tensor_graph *graph, int64_t budget, bool leaves_room);
/* For lowering: moves to L1 the untiled homes that fit and that nothing outside can see. This is
 * staging them for all their lives, which needs neither a store nor a load. */
void wf_keep_untiled_homes(wf_tensor_graph *graph, int64_t budget);

#endif
