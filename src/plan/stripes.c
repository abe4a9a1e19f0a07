#include "plan/stripes.h"

enum {
    MOST_PLACES = 512, /* at which one loop is cut */
    LEAST_SUM_GAIN = 2
};

static wf_stripe_cut *tabulate(wf_arena *arena, const wf_cut *cut)
{
    int64_t granule = cut->granule;
    while (cut->extent / granule > MOST_PLACES)
        granule *= 2;
    size_t inputs = cut->kernel->inputs.count, places = (size_t)wf_ceil_div(cut->extent, granule);
    wf_stripe_cut *stripes = WF_NEW(arena, wf_stripe_cut);
    *stripes =
        (wf_stripe_cut){cut, cut->extent, granule, WF_NEW_ARRAY(arena, wf_interval *, inputs),
                        WF_NEW_ARRAY(arena, const wf_piece_work *, places)};
    for (size_t i = 0; i < inputs; i++)
        if (cut->dims[i] != WF_NO_DIM)
            stripes->needs[i] = wf_alloc(arena, places * sizeof(wf_interval));
    wf_interval *parts = WF_NEW_ARRAY(arena, wf_interval, wf_value_count(cut->kernel));
    for (size_t place = 0; place < places; place++) {
        int64_t begin = (int64_t)place * granule;
        wf_parts_along(cut, (wf_interval){begin, wf_min(begin + granule, cut->extent)}, parts);
        for (size_t i = 0; i < inputs; i++)
            if (stripes->needs[i])
                stripes->needs[i][place] = parts[i];
    }
    return stripes;
}

wf_stripe_cut *wf_stripe_cut_of(wf_planner *planner, wf_kernel *kernel, size_t loop)
{
    const wf_cut *cut = kernel->outputs.count == 1 ? wf_allowed_cut(planner, kernel, loop) : NULL;
    if (!cut || cut->granule >= cut->extent)
        return NULL;
    wf_stripe_cut **known = &planner->stripe_cuts[kernel->index][loop];
    if (!*known)
        *known = tabulate(planner->arena, cut);
    return *known;
}

wf_stripe_cut *wf_nth_stripe_cut(wf_planner *planner, wf_kernel *kernel, size_t rank)
{
    for (size_t loop = 0; loop < wf_loop_count(kernel); loop++) {
        const wf_cut *cut = wf_allowed_cut(planner, kernel, loop);
        if (cut && !cut->is_sum && cut->granule < cut->extent && !rank--)
            return wf_stripe_cut_of(planner, kernel, loop);
    }
    return NULL;
}

wf_stripe_cut *wf_sum_stripe_cut(wf_planner *planner, wf_kernel *kernel)
{
    wf_stripe_cut *cut =
        wf_loop_count(kernel) ? wf_stripe_cut_of(planner, kernel, kernel->root->nest->rank) : NULL;
    int64_t terms = 0;
    for (size_t i = 0; cut && i < kernel->inputs.count; i++)
        terms +=
            cut->needs[i] ? planner->ranges[kernel->inputs.items[i].tensor->set->index].bytes : 0;
    return cut && LEAST_SUM_GAIN * wf_buffer_bytes(planner->device,
                                                   wf_partial_sums_of(kernel)->tensors, NULL) <
                       terms
               ? cut
               : NULL;
}

const wf_piece_work *wf_work_of_stripe(wf_planner *planner, const wf_stripe_cut *cut,
                                       wf_interval trips)
{
    wf_cut_trips loop = {cut->cut, trips, NULL};
    void **known = wf_map_slot(&planner->stripes, WF_KEY(loop));
    if (!*known)
        *known = wf_measure_piece(planner->arena, planner,
                                  wf_piece_of(planner->arena, cut->cut->kernel, &loop, 1));
    return *known;
}

const wf_piece_work *wf_work_of_height(wf_planner *planner, const wf_stripe_cut *cut,
                                       int64_t height)
{
    int64_t granules = cut->granule == 1 ? height : wf_ceil_div(height, cut->granule);
    const wf_piece_work **work = &cut->by_height[granules - 1];
    if (!*work)
        *work = wf_work_of_stripe(planner, cut,
                                  (wf_interval){0, wf_min(granules * cut->granule, cut->extent)});
    return *work;
}
