/* Builds a pipelined nest. */
#ifndef WEFT_PASSES_BUFFER_PIPELINE_EMIT_H
#define WEFT_PASSES_BUFFER_PIPELINE_EMIT_H

#include "passes/buffer/pipeline/nest.h"

/* Replaces the nest by ops that mean the same when run in order, and have no waits. */
void wf_emit_pipeline(const wf_for_nest *nest, const wf_loop_pipeline *pipeline);

#endif
