/* Remarks that say why each tensor lies where a plan of shards puts it. */
#ifndef WEFT_PASSES_LAYOUT_SHARD_REMARKS_H
#define WEFT_PASSES_LAYOUT_SHARD_REMARKS_H

#include "shard/search.h"

/* Before the plan is written. */
void wf_explain_shards(wf_arena *arena, const wf_shard_flow *flow, const wf_shard_plan *plan);

#endif
