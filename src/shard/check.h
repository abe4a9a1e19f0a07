/* Holds the TTNN ops of functions to the rules for shards. */
#ifndef WEFT_SHARD_CHECK_H
#define WEFT_SHARD_CHECK_H

#include "graph/usage.h"
#include "shard/chip.h"

/* Reports each op that tt-metal or tt-mlir would refuse: by its rule, for weights that were
 * prepared for another input, or for a matmul's buffers that do not fit in L1. */
bool wf_check_shard_rules(wf_arena *arena, wf_chips *chips, const wf_tensor_usages *usages,
                          wf_op_vec functions);
/* Reports a memory_config that the layout of the op's result contradicts. */
bool wf_check_memory_config(wf_arena *scratch, const weft_op *op);

#endif
