/* Narrowing weights to the type that their ttcore.weight_dtype asks for. */
#ifndef WEFT_GRAPH_HOIST_NARROW_H
#define WEFT_GRAPH_HOIST_NARROW_H

#include "graph/updates.h"
#include "target/device.h"

/* Puts a cast before each matmul whose weight is such a constant argument, rearranged at most.
 * The casts depend only on constants, and so can be hoisted. */
void wf_narrow_weights(wf_arena *arena, weft_op *func, const wf_updates *updates,
                       const wf_device *device);

#endif
