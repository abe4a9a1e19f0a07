/* The time of TTNN's matmul kernels, on which its convolutions are built too. */
#ifndef WEFT_TARGET_MATMUL_COST_H
#define WEFT_TARGET_MATMUL_COST_H

#include "dialect/tt/matmul_config.h"
#include "target/placed_tensor.h"

/* Every size is known and above 0. */
typedef struct wf_placed_product {
    const wf_tile_products *tiles;
    wf_placed_tensor left, right, result;
    int64_t bias_dram_bytes;
} wf_placed_product;

/* Each is less the gap before its first kernel. */
wf_tensor_cost wf_matmul_cost(const wf_placed_product *product, const wf_matmul_config *config,
                              const wf_device *device);
wf_tensor_cost wf_convolution_cost(const wf_placed_product *product, const wf_device *device);

#endif
