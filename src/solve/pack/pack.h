/* Packing buffers with known lifetimes into one address range. Needs no IR. */
#ifndef WEFT_SOLVE_PACK_PACK_H
#define WEFT_SOLVE_PACK_PACK_H

#include "solve/pack/item.h"

/* Search steps that callers allow unless told otherwise: about ten seconds' worth. */
#define WF_PACK_DEFAULT_EFFORT 5000000000

/* Gives each item an aligned address in [0, capacity) clear of all items live with it: greedily,
 * and then by an exact search that stops once it has counted `effort` steps (0: greedy only).
 * Greedy passes are not counted; they take near linear time. Empty items get address 0.
 *
 * Pinned items may overlap each other; that is for the caller to judge. On failure the addresses
 * are a clash-free attempt in which the items that found no room have address -1, and *stuck is
 * the index of the one among them that starts first (or of a pinned item out of range). */
wf_pack_status wf_pack(wf_heap *heap, wf_pack_item *items, size_t count, int64_t capacity,
                       int64_t effort, size_t *stuck);

#endif
