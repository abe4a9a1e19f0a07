/* The DMA queue in upstream ops. A weft.wait counts copies, while a memref.dma_wait names a tag,
 * and across a loop's back edge only the running program knows which. So it keeps a ring of tags.
 * A strided copy is one memref.dma_start for each of its runs, so a second ring has the number of
 * the first run of each of the last copies. */
#ifndef WEFT_PASSES_UPSTREAM_DMA_QUEUE_H
#define WEFT_PASSES_UPSTREAM_DMA_QUEUE_H

#include "passes/upstream/upstream.h"

/* The names of the globals and the helper functions. */
typedef struct wf_dma_queue {
    int64_t depth, slots; /* of copies, and of runs */
    wf_str tags, sizes, first_runs, counters, finish, wait, begin, next;
} wf_dma_queue;

/* Adds them to the scope, for devices that keep at most `depth` copies in flight. */
wf_dma_queue wf_build_dma_queue(const wf_lowering *l, int64_t depth);
/* Waits for room in a queue of that depth, and starts the copy. */
void wf_emit_queued_copy(const wf_dma_queue *queue, wf_builder b, int64_t depth, weft_value *source,
                         weft_value *target);
void wf_emit_queue_wait(const wf_dma_queue *queue, wf_builder b, int64_t pending);

#endif
