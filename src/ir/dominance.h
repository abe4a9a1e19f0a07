/* Which blocks of a region dominate which. */
#ifndef WEFT_IR_DOMINANCE_H
#define WEFT_IR_DOMINANCE_H

#include "ir/op.h"

/* A block's subtree of the dominator tree, as a range of preorder numbers. */
typedef struct wf_dominance {
    uint32_t first, count; /* count is 0 for a block that cannot be reached */
} wf_dominance;

/* Fills the entries of the region's blocks in `table`, which is by block id and starts as zeros.
 * The region has a block, and the successors of its blocks' last ops are all in it. */
void wf_find_dominance(wf_arena *arena, const weft_region *region, wf_dominance *table);

/* As in MLIR, every block dominates one that cannot be reached. */
static inline bool wf_dominates(wf_dominance a, wf_dominance b)
{
    return !b.count || (a.first <= b.first && b.first - a.first < a.count);
}

#endif
