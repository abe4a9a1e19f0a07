/* A matmul's program config: what tt-metal asks of one, the L1 that it takes, and the one that goes
 * with a choice of shards. Sizes count tiles. */
#ifndef WEFT_SHARD_MATMUL_H
#define WEFT_SHARD_MATMUL_H

#include "shard/verdict.h"

void wf_judge_matmul(wf_shard_verdict *verdict, const wf_op_specs *op);

/* The least that the circular buffers of a 1D or 2D config take on each core; 0 for any other. */
int64_t wf_matmul_buffer_bytes(const wf_op_specs *op);
/* That, and what tt-metal may add for the bias and for partial sums. */
int64_t wf_matmul_scratch_bytes(const wf_op_specs *op);

/* The config for a sharded result, with the deepest in0_block_w up to `depth` that the shapes
 * allow. No config at all for an interleaved one. */
wf_matmul_config wf_matmul_config_for(const wf_op_specs *op, int64_t depth);

#endif
