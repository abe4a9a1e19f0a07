/* The packer's own view of a problem, and the stages that work on it.
 *
 * Time is cut into sections, one for each largest set of blocks that are live together. Two blocks
 * share a section exactly when their lifetimes overlap, so nothing else about time matters. */
#ifndef WEFT_SOLVE_PACK_PROBLEM_H
#define WEFT_SOLVE_PACK_PROBLEM_H

#include "solve/pack/item.h"
#include "support/checked.h"

#define WF_PACK_NO_ADDRESS INT64_C(-1)

typedef struct wf_pack_block {
    int64_t start, end; /* times at first; sections after wf_pack_cut_sections */
    int64_t size;       /* 1 or more */
    int64_t alignment;
    int64_t address;
    size_t origin; /* its index in the list it was taken from */
} wf_pack_block;

typedef WF_VEC(wf_pack_block) wf_pack_blocks;

typedef struct wf_pack_problem {
    wf_pack_blocks movable;
    wf_pack_blocks fixed; /* within the capacity, but perhaps on top of each other */
    int64_t capacity;
    size_t section_count;
    int64_t grain; /* divides the alignment of every movable block */
} wf_pack_problem;

/* The addresses [low, high). */
typedef struct wf_pack_span {
    int64_t low, high;
} wf_pack_span;

/* Sorted, and no two touch. */
typedef WF_VEC(wf_pack_span) wf_pack_spans;

/* For address >= 0. Sticks at INT64_MAX, where no block can start. */
static inline int64_t wf_pack_align(int64_t address, int64_t alignment)
{
    bool is_power_of_two = !(alignment & (alignment - 1)); /* spares a division in hot loops */
    int64_t excess = is_power_of_two ? address & (alignment - 1) : address % alignment;
    return excess ? wf_add_saturating(address, alignment - excess) : address;
}

/* The index of the first span that ends above the address, or the count. */
size_t wf_pack_spans_find(const wf_pack_spans *spans, int64_t address);
void wf_pack_spans_add(wf_arena *arena, wf_pack_spans *spans, wf_pack_span span);

/* Turns times into sections, sorts both lists by start, and sets section_count and grain.
 * The stages below all need this done. */
void wf_pack_cut_sections(wf_heap *heap, wf_pack_problem *problem);

/* Whether the blocks of some section need more bytes than there are. */
bool wf_pack_is_overloaded(wf_heap *heap, const wf_pack_problem *problem);

typedef enum wf_pack_order {
    WF_PACK_LARGEST_FIRST,
    WF_PACK_EARLIEST_FIRST,
    WF_PACK_MOST_ALIGNED_FIRST,
    WF_PACK_LONGEST_FIRST,
} wf_pack_order;

/* Places the movable blocks that have no address around all others. True if each found room. */
bool wf_pack_greedily(wf_heap *heap, wf_pack_problem *problem, wf_pack_order order);

/* Places all movable blocks afresh, or leaves them as they were. Takes the steps it spends off
 * *effort. Another seed gives another search of the same problem. */
wf_pack_status wf_pack_search(wf_heap *heap, wf_pack_problem *problem, uint64_t seed,
                              int64_t *effort);

/* Completes a clash-free attempt by searching around each block that has no address. The attempt
 * is still clash-free after a failure. */
wf_pack_status wf_pack_repair(wf_heap *heap, wf_pack_problem *problem, int64_t effort);

#endif
