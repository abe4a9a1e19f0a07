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
#include "target/op_cost.h"

/* Where a tensor lies. All zeros but the space is interleaved. */
typedef struct wf_placement {
    wf_space space;
    int64_t shard_rows, shard_columns; /* in the tensor's cells: tiles, or scalars without them */
    int64_t cores_across;              /* of the rectangle around its cores; 0 if not known */
} wf_placement;

typedef struct wf_placed_tensor {
    wf_cell cell;
    int64_t rows, columns; /* in cells; 0 for what is no tensor */
    wf_placement placement;
} wf_placed_tensor;

typedef struct wf_placed_op {
    const wf_op_row *row;
    const weft_op *op;
    const wf_device *device;
    wf_work work;
    wf_matmul_config config;
    wf_placed_tensor *operands, *results; /* or NULL, to read the op's types each time */
} wf_placed_op;

/* Each may be WF_UNKNOWN. */
typedef struct wf_tensor_cost {
    int64_t cycles, dram_bytes;
} wf_tensor_cost;

/* By its layout, and in DRAM without one. */
wf_placed_tensor wf_placed_tensor_of(const wf_term *type, const wf_device *device);
/* The op as it stands. With no arena, it has no arrays. */
wf_placed_op wf_placed_op_of(wf_arena *arena, const wf_op_row *row, const weft_op *op,
                             const wf_device *device);
/* Less the gap before its kernel. All zeros if it runs none. */
wf_tensor_cost wf_placed_cost(const wf_placed_op *op);
/* That of a ttnn.to_memory_config which takes the tensor to another place. */
wf_tensor_cost wf_reshard_cost(wf_placed_tensor from, wf_placement to, const wf_device *device);

#endif
