/* Chooses how far a nest prefetches, and how many copies each buffer gets. */
#ifndef WEFT_PASSES_BUFFER_PIPELINE_CHOOSE_H
#define WEFT_PASSES_BUFFER_PIPELINE_CHOOSE_H

#include "passes/buffer/pipeline/nest.h"

typedef struct wf_choice {
    wf_loop_pipeline pipeline;
    bool changes_nest;
    int64_t cycles_before, cycles; /* see wf_estimate_pipeline */
    int64_t peak;
} wf_choice;

/* With `stages` 0, the fastest within the budget, with no copy that does not pay. Else each load
 * gets so many stages where that is legal and fits. */
wf_choice wf_choose_pipeline(const wf_for_nest *nest, int64_t stages, int64_t budget);

/* The fewest cycles of an estimate that are worth more code or more L1. */
int64_t wf_least_gain(const wf_for_nest *nest);

#endif
