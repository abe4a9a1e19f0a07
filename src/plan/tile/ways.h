/* The ways to run one kernel that take no tiles. */
#ifndef WEFT_PLAN_TILE_WAYS_H
#define WEFT_PLAN_TILE_WAYS_H

#include "dialect/copy_form.h"
#include "plan/planner.h"

/* Whether the set is in L1 throughout, whatever a search would like. */
static inline bool wf_stays_in_l1(const wf_planner *planner, const wf_alias_set *set)
{
    return set->space == WF_SPACE_L1 || wf_is_held(planner, set);
}

/* NULL unless DMA copies can do all that the kernel does. */
const wf_copy_form *wf_copies_of_kernel(wf_arena *arena, const wf_kernel *kernel);
/* Whether an input of such a kernel is read for offsets, and so must be in L1. */
bool wf_gives_offsets(const wf_kernel *kernel, const wf_copy_form *form, size_t input);
/* The input of the kernel that a copy reads. */
size_t wf_source_of_copy(const wf_kernel *kernel, const wf_box_copy *copy);
/* Of one copy of its form. */
int64_t wf_box_copy_bytes(const wf_kernel *kernel, const wf_box_copy *copy);
int64_t wf_box_copy_cycles(const wf_device *device, const wf_kernel *kernel,
                           const wf_box_copy *copy);
/* How often each of those runs. */
int64_t wf_row_count(const wf_copy_form *form);

#endif
