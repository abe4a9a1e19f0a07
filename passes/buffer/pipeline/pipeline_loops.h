/* The work of --pipeline-loops, for --plan. */
#ifndef WEFT_PASSES_BUFFER_PIPELINE_PIPELINE_LOOPS_H
#define WEFT_PASSES_BUFFER_PIPELINE_PIPELINE_LOOPS_H

#include "ir/module.h"

/* `stages` is as the option has it, or 0 for as many as pay. A function that it changes becomes
 * weft.async, with new waits and no unpinned addresses. False after reporting an error. */
bool wf_pipeline_loops(wf_arena *arena, weft_module *module, wf_op_vec functions, int64_t stages);

#endif
