/* The loops of a kernel, and their arrangement for speed. No arrangement changes the order in which
 * the terms of one sum are added, so a float keeps its bits. */
#ifndef WEFT_EMIT_LOOPS_H
#define WEFT_EMIT_LOOPS_H

#include "dialect/box.h"
#include "dialect/scalar/rewrite.h"

/* Parallel loops around some stores. Reductions are within the stores' values. */
typedef struct wf_store_nest {
    const wf_scalar *loops[WF_MOST_DIMS]; /* from the outermost */
    size_t depth;
    /* A short loop, or NULL. It runs innermost, even within reductions, as a vector's lanes do. */
    const wf_scalar *lane;
    const wf_scalar *const *stores;
    size_t count;
    bool is_edge; /* it covers the border of an image, where small code matters more than speed */
} wf_store_nest;
typedef WF_VEC(wf_store_nest) wf_store_nests;

typedef struct wf_loop_aims {
    bool has_vectors;   /* the C compiler vectorises short loops by itself */
    int64_t simd_bytes; /* the width of the instructions that simd.h may use, or 0 */
    bool is_in_place;   /* an output overwrites an input */
} wf_loop_aims;

/* Appends nests that together store the same values, faster. */
void wf_arrange_loops(wf_pool *pool, wf_store_nest nest, wf_loop_aims aims, wf_store_nests *nests);

/* ---- For the files that arrange them ---- */

/* The nest with the rewriter's versions of its stores. */
wf_store_nest wf_rewritten_nest(wf_rewriter *rewriter, wf_store_nest nest);
/* The part of the nest that runs these trips of one loop. That loop then steps by `block`, and the
 * trips of a block become lanes or else unrolled copies of the stores. */
wf_store_nest wf_part_of_nest(wf_pool *pool, wf_store_nest nest, size_t level, wf_interval trips,
                              int64_t block, bool as_lanes);
/* Cuts the loops where a test would change its answer, so that the parts need no test. A choice
 * between two addresses stays if one answer serves at least `cheap_test` loads. */
void wf_split_at_tests(wf_pool *pool, wf_store_nest nest, int64_t cheap_test,
                       wf_store_nests *parts);
/* Computes neighbouring elements together, so that they share their loads. */
void wf_block_nest(wf_pool *pool, wf_store_nest nest, wf_loop_aims aims, wf_store_nests *blocks);
/* Whether a reduction within these nodes depends on one of the loops. */
bool wf_has_reduction_in(wf_arena *arena, const wf_scalar *const *roots, size_t count,
                         uint64_t loops);

#endif
