/* Whether explicit waits are enough: those of a weft.async function, and each memref.dma_wait. */
#ifndef WEFT_SCHEDULE_RACES_H
#define WEFT_SCHEDULE_RACES_H

#include "buffer/carried.h"

/* Needs the positions of wf_number_ops.
 * Reports each op that some path reaches while a copy that it must wait for may be in flight. Only
 * waits, streaming computes and the depth of the queue end a copy; times never do. */
bool wf_check_no_races(const wf_buffers *buffers, wf_carried *carried, const weft_op *func,
                       int64_t dma_depth);

#endif
