/* Takes the copies that every trip repeats out of a loop. */
#ifndef WEFT_PASSES_BUFFER_PIPELINE_LIFT_H
#define WEFT_PASSES_BUFFER_PIPELINE_LIFT_H

#include "passes/buffer/pipeline/body.h"

/* Returns whether it changed anything, and then the body is spent. */
bool wf_lift_copies(wf_loop_body *body);

#endif
