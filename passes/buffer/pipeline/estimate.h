/* Times a way to pipeline a nest without building it. */
#ifndef WEFT_PASSES_BUFFER_PIPELINE_ESTIMATE_H
#define WEFT_PASSES_BUFFER_PIPELINE_ESTIMATE_H

#include "passes/buffer/pipeline/nest.h"

/* The trips that an estimate runs of a level: enough to reach a steady state. */
int64_t wf_sampled_trips(const wf_for_nest *nest, int level);
/* The cycles of those trips. They serve only to compare pipelines. */
int64_t wf_estimate_pipeline(const wf_for_nest *nest, const wf_loop_pipeline *pipeline);

#endif
