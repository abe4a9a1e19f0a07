/* A stripe is a piece that is cut along one loop only. The search walks through millions of them,
 * so each cut has a table of what they need. */
#ifndef WEFT_PLAN_STRIPES_H
#define WEFT_PLAN_STRIPES_H

#include "plan/planner.h"

typedef struct wf_stripe_cut {
    const wf_cut *cut;
    int64_t extent, granule; /* a long loop gets a coarser granule than its cut has */
    /* By input, and then by granule: what that one needs. NULL for an input that has no dim. */
    wf_interval **needs;
    const wf_piece_work **by_height; /* in granules, less 1 */
} wf_stripe_cut;

/* NULL if the kernel cannot be cut into two stripes or more along the loop. */
wf_stripe_cut *wf_stripe_cut_of(wf_planner *planner, wf_kernel *kernel, size_t loop);
/* The one along the `rank`th dim of its result, from 0, that has one; or NULL. */
wf_stripe_cut *wf_nth_stripe_cut(wf_planner *planner, wf_kernel *kernel, size_t rank);
/* The one along its sum, if the partial sums take far less than what they add up; or NULL. */
wf_stripe_cut *wf_sum_stripe_cut(wf_planner *planner, wf_kernel *kernel);

/* For an input that has a dim. */
static inline wf_interval wf_stripe_needs(const wf_stripe_cut *cut, size_t input, wf_interval trips)
{
    const wf_interval *needs = cut->needs[input];
    int64_t granule = cut->granule;
    if (granule == 1)
        return (wf_interval){needs[trips.begin].begin, needs[trips.end - 1].end};
    return (wf_interval){needs[trips.begin / granule].begin, needs[(trips.end - 1) / granule].end};
}

const wf_piece_work *wf_work_of_stripe(wf_planner *planner, const wf_stripe_cut *cut,
                                       wf_interval trips);
/* Stripes of one height differ only at the edges, so this is the work of the first. */
const wf_piece_work *wf_work_of_height(wf_planner *planner, const wf_stripe_cut *cut,
                                       int64_t height);

#endif
