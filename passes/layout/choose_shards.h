/* The second half of optimize-layouts=shard=true, which starts from the best interleaved placement
 * and keeps that wherever the search finds nothing faster. */
#ifndef WEFT_PASSES_LAYOUT_CHOOSE_SHARDS_H
#define WEFT_PASSES_LAYOUT_CHOOSE_SHARDS_H

#include "passes/manager/pass.h"

/* Adds the functions that it changes to `changed`, by their ids. False after an error. */
bool wf_choose_shards(wf_pass_run *run, wf_op_vec functions, wf_map *changed);

#endif
