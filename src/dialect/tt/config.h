/* What the attributes of TTIR and TTNN ops say about their kernels. */
#ifndef WEFT_DIALECT_TT_CONFIG_H
#define WEFT_DIALECT_TT_CONFIG_H

#include "dialect/row.h"

/* The 8x8 of the first `key = 8x8`, `key = <8x8>` or `key = #name<8x8, ...>` in the text of one of
 * tt-mlir's attributes; or empty. These change from release to release, so they are searched for
 * the few keys that matter and not parsed whole. */
wf_str wf_tt_field(wf_str text, const char *key);

/* How often the matrix engine goes over each product: 1 for LoFi to 4 for HiFi4, or 0 if the op
 * does not say. */
int64_t wf_tt_fidelity_phases(const weft_op *op);

/* Whether it is attention that is timed on all of its cache, since only a run shows how much of
 * that is filled. */
bool wf_tt_reads_whole_cache(const weft_op *op);

/* For the rows of ops.c. */
wf_op_dims wf_tt_scan_dims(const weft_op *op);
wf_op_dims wf_tt_paged_attention_dims(const weft_op *op);

#endif
