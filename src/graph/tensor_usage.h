/* The L1 that a function on tensors uses, straight from its layouts, with no lowering.
 *
 * In a function that deallocates its tensors, each holds its L1 from the op that makes it to its
 * ttnn.deallocate, or to the end if it has none. In any other, it holds it to its last use, and a
 * view shares its source's. Kernels' scratch is not counted. */
#ifndef WEFT_GRAPH_TENSOR_USAGE_H
#define WEFT_GRAPH_TENSOR_USAGE_H

#include "ir/op.h"
#include "target/device.h"

/* All bytes are those reserved on each core, or WF_UNKNOWN for a size that is dynamic. */
typedef struct wf_op_usage {
    const weft_op *op;
    int64_t bytes;
} wf_op_usage;

typedef struct wf_live_tensor {
    const weft_value *value;
    int64_t bytes;
} wf_live_tensor;

typedef struct wf_tensor_usage {
    size_t tensor_count;    /* 0 for a function on buffers */
    size_t placed_count;    /* of those, the ones with a layout */
    size_t l1_count;        /* of those, the ones in L1 */
    WF_VEC(wf_op_usage) at; /* each op in source order, but for deallocations */
    int64_t peak;
    const weft_op *peak_op;      /* the first at the peak; NULL if it is 0 or unknown */
    WF_VEC(wf_live_tensor) live; /* in L1 at that op, largest first */
} wf_tensor_usage;

/* For a verified function with a body. Lasts as long as the arena. */
wf_tensor_usage wf_tensor_usage_of(wf_arena *arena, weft_op *func, const wf_device *device);

#endif
