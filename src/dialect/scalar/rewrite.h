/* Walking expressions, and making new ones from them. */
#ifndef WEFT_DIALECT_SCALAR_REWRITE_H
#define WEFT_DIALECT_SCALAR_REWRITE_H

#include "dialect/scalar/access.h"

/* Each node that the roots use, once, and after its operands. */
wf_scalar_vec wf_nodes_of(wf_arena *arena, const wf_scalar *const *roots, size_t count);

/* Substitutes for the leaves of an expression, and makes `width` versions of it at once, such as
 * one for each trip of an unrolled loop. The versions of a reduction share one loop, and so can
 * share their loads. */
typedef struct wf_rewriter {
    wf_pool *pool;
    size_t width;
    wf_map done;
    uint64_t loops, carries; /* of the replaced leaves; other nodes stay as they are */
    uint64_t lanes;          /* the new loop that the carried values come to depend on, or 0 */

    /* With either of these, the width is 1 and every node is visited. The first gives a node's
     * replacement or NULL, and the second stands in for wf_reduce. */
    const wf_scalar *(*replace)(struct wf_rewriter *rewriter, const wf_scalar *node);
    void (*reduce)(struct wf_rewriter *rewriter, wf_reduction reduction, const wf_scalar **results);
    void *user;
} wf_rewriter;

wf_rewriter wf_rewriter_of(wf_pool *pool, size_t width);
/* Replaces a loop's index or a carried value. There is a replacement for each version. */
void wf_replace_leaf(wf_rewriter *rewriter, const wf_scalar *old,
                     const wf_scalar *const *replacements);
const wf_scalar *const *wf_versions_of(wf_rewriter *rewriter, const wf_scalar *node);

/* Replaces `values`, which the reduction carries into this trip, by those that it carries out. */
void wf_run_trip(wf_pool *pool, wf_reduction reduction, const wf_scalar *trip,
                 const wf_scalar **values);

#endif
