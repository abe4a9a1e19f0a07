/* Repeats ops of a loop elsewhere, for other indices and buffers. The views and the arithmetic that
 * an op needs are cloned along with it, and only then, so nothing dead is made. */
#ifndef WEFT_PASSES_BUFFER_PIPELINE_CLONER_H
#define WEFT_PASSES_BUFFER_PIPELINE_CLONER_H

#include "passes/buffer/pipeline/body.h"

typedef struct wf_cloner {
    const wf_loop_body *body;
    wf_cursor where;
    const struct wf_cloner *outer; /* whose values it sees too; or NULL */
    wf_map values;                 /* by the id of the original */
} wf_cloner;

wf_cloner wf_cloner_at(const wf_loop_body *body, wf_cursor where, const wf_cloner *outer);
void wf_substitute(wf_cloner *cloner, const weft_value *original, weft_value *value);
/* What stands for the value at the cloner's place. */
weft_value *wf_clone_value(wf_cloner *cloner, weft_value *original);
weft_op *wf_clone_with_inputs(wf_cloner *cloner, weft_op *original);

#endif
