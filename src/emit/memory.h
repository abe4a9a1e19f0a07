/* Packs the buffers outside L1 into the one DRAM block that the caller gives.
 *
 * An input that the plan only loads whole before its first compute, or an output that it only
 * stores whole after its last, may need no DRAM at all: the caller can use its place in L1. */
#ifndef WEFT_EMIT_MEMORY_H
#define WEFT_EMIT_MEMORY_H

#include "support/checked.h"
#include "support/memory.h"

typedef struct wf_dram_slot {
    int64_t bytes;
    int64_t start, end; /* it lives during [start, end) */
    int64_t address;
    bool is_in_l1; /* it needs no DRAM, and its address is in L1 */

    bool is_input, is_output;
    bool is_pinned;  /* it has some other use than plain copies to or from one place in L1 */
    int64_t copied;  /* the bytes that those copies move */
    size_t computes; /* how many run before those copies */
} wf_dram_slot;

typedef struct wf_dram_plan {
    WF_VEC(wf_dram_slot *) slots;
    size_t next; /* the slot of the next buffer that the walk meets */
    int64_t now, bytes;
} wf_dram_plan;

/* Notes that bytes [first, first + count) of a slot are copied to or from this L1 address, after so
 * many computes. */
void wf_note_l1_copy(wf_dram_slot *slot, int64_t first, int64_t count, int64_t l1_address,
                     size_t computes);
/* Gives each slot its address. With `holds_all`, inputs and outputs stay in L1 where they can.
 * `computes` counts those of the whole run. False if the block would be absurdly large. */
bool wf_place_slots(wf_arena *arena, wf_dram_plan *plan, int64_t alignment, bool holds_all,
                    size_t computes);

#endif
