/* The second step of --insert-waits. */
#ifndef WEFT_PASSES_BUFFER_INSERT_WAITS_MERGE_H
#define WEFT_PASSES_BUFFER_INSERT_WAITS_MERGE_H

#include "buffer/buffers.h"
#include "support/map.h"

/* Lets a wait serve in place of later ones where that costs no cycle. `awaited` gives the copy that
 * each wait is for, by the wait's id; unless it is NULL, each wait that stays gets a remark. */
void wf_merge_waits(wf_arena *arena, const wf_buffers *buffers, const wf_device *device,
                    weft_op *func, const wf_map *awaited);

#endif
