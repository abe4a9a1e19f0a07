/* Walking expressions, and making new ones from them. */
#ifndef WEFT_DIALECT_SCALAR_REWRITE_H
#define WEFT_DIALECT_SCALAR_REWRITE_H

#include "dialect/scalar/access.h"

/* Each node that the roots use, once, and after its operands. */
wf_scalar_vec wf_nodes_of(wf_arena *arena, const wf_scalar *const *roots, size_t count);

/* Makes `width` versions of an expression at once. Their reductions share one loop, which is how a
 * block of sums comes to share its loads. */
typedef struct wf_rewriter {
    wf_pool *pool;
    size_t width;
    wf_map done;
    uint64_t loops, carries; /* what depends on none of these stays as it is */
    uint64_t lanes;          /* the new loop that the carried values come to depend on, or 0 */

    /* With either of these, the width is 1 and every node is visited. The first gives a node's
     * replacement or NULL, and the second stands in for wf_reduce. */
    const wf_scalar *(*replace)(struct wf_rewriter *rewriter, const wf_scalar *node);
    void (*reduce)(struct wf_rewriter *rewriter, wf_reduction reduction, const wf_scalar **results);
    void *user;
} wf_rewriter;

wf_rewriter wf_rewriter_of(wf_pool *pool, size_t width);
/* For a loop or a carried value, with a replacement for each version. */
void wf_replace_leaf(wf_rewriter *rewriter, const wf_scalar *old,
                     const wf_scalar *const *replacements);
const wf_scalar *const *wf_versions_of(wf_rewriter *rewriter, const wf_scalar *node);

/* Gives what one trip of a reduction makes of `values`, in their place. */
void wf_run_trip(wf_pool *pool, wf_reduction reduction, const wf_scalar *trip,
                 const wf_scalar **values);

#endif
