/* Writes a plan into its function: types, configs and reshards. The values that it makes or moves
 * are left with no deallocations, since those follow from the graph of the result. */
#ifndef WEFT_SHARD_REWRITE_H
#define WEFT_SHARD_REWRITE_H

#include "shard/search.h"
#include "target/layout_alias.h"

/* Adds each of those values to `unfreed`, by its id. */
void wf_write_shards(wf_arena *arena, const wf_shard_flow *flow, const wf_shard_plan *plan,
                     const wf_preparers *preparers, wf_layout_aliases *aliases, wf_map *unfreed);

#endif
