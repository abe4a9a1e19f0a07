/* A TTNN matmul's program config, as plain numbers. Sizes count tiles. */
#ifndef WEFT_DIALECT_TT_MATMUL_CONFIG_H
#define WEFT_DIALECT_TT_MATMUL_CONFIG_H

#include "dialect/row.h"

typedef enum wf_matmul_kernel {
    WF_MATMUL_UNCONFIGURED, /* TTNN chooses as the op runs */
    WF_MATMUL_REUSE,        /* each core reads both of its inputs itself */
    WF_MATMUL_1D,           /* one input is multicast to all cores */
    WF_MATMUL_2D,           /* the left along each row of cores, and the right down each column */
    WF_MATMUL_DRAM_SHARDED, /* one core beside each DRAM bank takes that bank's weights */
    WF_MATMUL_OTHER         /* a config that weft does not know */
} wf_matmul_kernel;

/* The names are tt-metal's. A number that the config does not give is 0. */
typedef struct wf_matmul_config {
    wf_matmul_kernel kernel;
    int64_t grid_x, grid_y;
    int64_t in0_block_w;              /* how much of K one step takes */
    int64_t per_core_m, per_core_n;   /* a core's share of the result */
    int64_t out_block_h, out_block_w; /* the whole share, if the config does not say */
    int64_t out_subblock_h, out_subblock_w;
    bool fuse_batch, mcast_in0, gather_in0, transpose_mcast;
    bool has_activation;
} wf_matmul_config;

/* The op's attribute that holds the config, or NULL. */
const wf_term *wf_matmul_config_attr(const weft_op *op);
/* All zeros if the op has none. */
wf_matmul_config wf_matmul_config_of(const weft_op *op);
/* Whether a matmul or a convolution ends in an activation that takes time. A ReLU takes none, since
 * it is applied as the result is packed. */
bool wf_tt_applies_function(const weft_op *op);

#endif
