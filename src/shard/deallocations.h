/* Gives the tensors of a TTNN function the ttnn.deallocate ops that a new placement calls for. */
#ifndef WEFT_SHARD_DEALLOCATIONS_H
#define WEFT_SHARD_DEALLOCATIONS_H

#include "graph/lifetimes.h"

/* Adds one after the last use of each tensor that `needs_one`, and has none. A function with no
 * deallocations frees each tensor after its last use, but that ends with the first one added. So
 * there, the tensors that were in L1 already get one too. Each is noted in the lifetimes. */
void wf_add_deallocations(wf_arena *arena, const wf_tensor_lifetimes *lifetimes,
                          const bool *needs_one);
/* Moves those that come before the last use of their tensor or, if they are forced, of its views.
 */
void wf_delay_deallocations(wf_arena *arena, const wf_tensor_lifetimes *lifetimes);
/* Recent versions of tt-mlir force the last deallocation of memory that views share, since none
 * frees it otherwise. This does so where the first tensor in that memory `needs_one`. */
void wf_force_last_deallocations(wf_arena *arena, const wf_tensor_lifetimes *lifetimes,
                                 const bool *needs_one);

#endif
