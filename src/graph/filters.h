/* Which tensors are stored in rows on a device with tiles. In 32x32 tiles, the 3x3 filters of a
 * convolution would take 114 times their bytes. */
#ifndef WEFT_GRAPH_FILTERS_H
#define WEFT_GRAPH_FILTERS_H

#include "ir/func.h"
#include "target/device.h"
#include "target/op_table.h"

/* Whether the op that has this operand reads it without tiles. */
bool wf_is_read_in_rows(wf_op_table *table, const wf_use *use);

/* Gives a row-major weft.layout to the arguments and results of set-up that end up only as filters.
 * `only_calls` has, by its id, the call of each set-up function that has just one. The others are
 * left in tiles, since their callers might disagree. */
void wf_untile_filters(wf_arena *arena, weft_op *func, wf_op_table *table, wf_symbols *symbols,
                       const wf_device *device, const wf_map *only_calls);

#endif
