/* Compilers make little use of Arm's DSP and Helium instructions by themselves. So for a device
 * that has them, parts of an expression become calls of the helpers in runtime/simd.h. */
#ifndef WEFT_EMIT_SIMD_H
#define WEFT_EMIT_SIMD_H

#include "emit/loops.h"

enum {
    WF_WORD_BYTES = 4,    /* of the DSP instructions */
    WF_VECTOR_BYTES = 16, /* of Helium's */
    WF_VECTOR_LANES = 4
};

/* ---- dots.c ---- */

/* Whether each of its values is a sum of products of two runs of int8. */
bool wf_is_byte_dot(wf_pool *pool, wf_reduction reduction);
/* For such a reduction: as wf_reduce, but its results come from helpers and not from a loop. */
void wf_call_dots(wf_pool *pool, wf_reduction reduction, int64_t simd_bytes,
                  const wf_scalar **results);

/* If each trip adds the products of two runs of four int8 to four sums, makes that one call. */
void wf_multiply_words(wf_pool *pool, wf_reduction *reduction);
/* A rewriter's `replace`: the rescale and the clamp that end a quantised op, as DSP
 * instructions. */
const wf_scalar *wf_dsp_form(wf_rewriter *rewriter, const wf_scalar *node);

/* ---- windows.c ---- */

/* Copies the short windows of a convolution to local arrays. Returns whether it found any. */
bool wf_gather_windows(wf_pool *pool, wf_store_nest *nest);

/* ---- vectors.c ---- */

/* Makes the nest's lanes those of a vector. False, with no change, if that would gain nothing. */
bool wf_use_vectors(wf_pool *pool, wf_store_nest *nest);

#endif
