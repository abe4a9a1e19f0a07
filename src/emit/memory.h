/* The places of the buffers outside L1, in the one block that the caller gives. */
#ifndef WEFT_EMIT_MEMORY_H
#define WEFT_EMIT_MEMORY_H

#include "support/checked.h"
#include "support/memory.h"

typedef struct wf_dram_slot {
    int64_t bytes;
    int64_t start, end; /* it lives during [start, end) */
    int64_t address;
    bool is_in_l1; /* it is an input or an output that lies where its copies would take it */

    bool is_input, is_output;
    bool is_pinned;  /* it is used other than by such copies */
    int64_t copied;  /* by those, in bytes */
    size_t computes; /* before those */
} wf_dram_slot;

typedef struct wf_dram_plan {
    WF_VEC(wf_dram_slot *) slots;
    size_t next; /* in a later walk */
    int64_t now, bytes;
} wf_dram_plan;

/* Notes that bytes [first, first + count) of a slot are copied to or from this L1 address, after so
 * many computes. */
void wf_note_l1_copy(wf_dram_slot *slot, int64_t first, int64_t count, int64_t l1_address,
                     size_t computes);
/* With `holds_all`, inputs and outputs stay in L1 where they can. False if the block would be
 * absurdly large. */
bool wf_place_slots(wf_arena *arena, wf_dram_plan *plan, int64_t alignment, bool holds_all,
                    size_t computes);

#endif
