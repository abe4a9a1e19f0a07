/* Where a tensor lies among a device's cores, as plain numbers, and what it costs to move it. */
#ifndef WEFT_TARGET_PLACED_TENSOR_H
#define WEFT_TARGET_PLACED_TENSOR_H

#include "target/op_cost.h"

/* Where a tensor lies. All zeros but the space is interleaved. */
typedef struct wf_placement {
    wf_space space;
    int64_t shard_rows, shard_columns; /* in the tensor's cells: tiles, or scalars without them */
    int64_t cores_across;              /* of the rectangle around its cores; 0 if not known */
} wf_placement;

typedef struct wf_placed_tensor {
    wf_cell cell;
    int64_t rows, columns; /* in cells; 0 for what is no tensor on the device */
    wf_placement placement;
    bool has_layout;
} wf_placed_tensor;

/* Each may be WF_UNKNOWN. */
typedef struct wf_tensor_cost {
    int64_t cycles, dram_bytes;
} wf_tensor_cost;

/* By its layout, and in DRAM without one. */
wf_placed_tensor wf_placed_tensor_of(const wf_term *type, const wf_device *device);

static inline bool wf_is_in_l1_shards(const wf_placed_tensor *tensor)
{
    return tensor->placement.space == WF_SPACE_L1 && tensor->placement.shard_rows > 0;
}

/* How many shards hold its rows, its columns, and all of it. 1 if it is interleaved. */
int64_t wf_shards_down(const wf_placed_tensor *tensor);
int64_t wf_shards_across(const wf_placed_tensor *tensor);
int64_t wf_shard_count(const wf_placed_tensor *tensor);
/* Its bytes as stored, or WF_UNKNOWN. */
int64_t wf_placed_bytes(const wf_placed_tensor *tensor);

/* Adds `cells` of the tensor. Shards in L1 add nothing if they are those of the cores that work. */
void wf_add_placed_traffic(wf_kernel_traffic *traffic, const wf_placed_tensor *tensor,
                           int64_t cells, bool is_local);
/* The bytes that each of so many cores moves in a cycle: more, the fewer share the NoC. */
double wf_core_bytes_per_cycle(int64_t cores, const wf_device *device);
/* Of a kernel on tensors with layouts, less the gap before it. */
wf_tensor_cost wf_placed_kernel_cost(double work_cycles, wf_kernel_traffic traffic,
                                     const wf_device *device);
/* That of a ttnn.to_memory_config which takes the tensor to another place. */
wf_tensor_cost wf_reshard_cost(wf_placed_tensor from, wf_placement to, const wf_device *device);

#endif
