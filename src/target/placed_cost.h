/* What an op costs where its tensors lie, or where a search supposes that they do:
 *
 *     wf_placed_op op = wf_placed_op_of(arena, row, op, device);     once
 *     op.operands[0].placement = ...; op.config = ...;               the IR stays as it is
 *     cycles = wf_placed_cost(&op).cycles;                           plain arithmetic
 *
 * docs/reference/costs.md has the model. */
#ifndef WEFT_TARGET_PLACED_COST_H
#define WEFT_TARGET_PLACED_COST_H

#include "dialect/tt/matmul_config.h"
#include "target/placed_tensor.h"

typedef struct wf_placed_op {
    const wf_op_row *row;
    const weft_op *op;
    const wf_device *device;
    wf_work work;
    wf_matmul_config config;
    wf_placed_tensor *operands, *results; /* or NULL, to read the op's types each time */
} wf_placed_op;

/* The op as it stands. With no arena, it has no arrays. */
wf_placed_op wf_placed_op_of(wf_arena *arena, const wf_op_row *row, const weft_op *op,
                             const wf_device *device);
/* Less the gap before its kernel. All zeros if it runs none. */
wf_tensor_cost wf_placed_cost(const wf_placed_op *op);

#endif
