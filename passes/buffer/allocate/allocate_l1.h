/* What --allocate-l1 asks of the packer for one function, and how it words a failure. */
#ifndef WEFT_PASSES_BUFFER_ALLOCATE_ALLOCATE_L1_H
#define WEFT_PASSES_BUFFER_ALLOCATE_ALLOCATE_L1_H

#include "schedule/addresses.h"
#include "solve/pack/pack.h"

typedef struct wf_allocation {
    wf_arena *arena;
    const wf_device *device;
    int64_t effort;
    wf_claims claims;    /* in order of their starts */
    wf_pack_item *items; /* one for each claim */
} wf_allocation;

/* Explains what wf_pack answered, and returns false. */
bool wf_report_no_room(const wf_allocation *attempt, wf_pack_status status, size_t stuck);

#endif
