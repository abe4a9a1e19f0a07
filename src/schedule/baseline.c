#include "schedule/baseline.h"

#include "schedule/timeline.h"

struct wf_baselines {
    wf_map baselines, summaries; /* by the id of a function */
    bool wants_sweep;
};

static struct wf_baselines *records_of(weft_module *module)
{
    wf_map empty = {.arena = module->arena};
    if (!module->baselines)
        module->baselines = wf_duplicate(module->arena, &(struct wf_baselines){empty, empty, false},
                                         sizeof(struct wf_baselines));
    return module->baselines;
}

void wf_set_baseline(const weft_op *func, wf_baseline baseline)
{
    void *kept = wf_duplicate(wf_module_of(func)->arena, &baseline, sizeof baseline);
    *wf_map_slot(&records_of(wf_module_of(func))->baselines, WF_KEY(func->id)) = kept;
}

void wf_save_baselines(const wf_l1_usage *usage, wf_op_vec functions)
{
    const wf_timeline *timeline = NULL;
    WF_EACH (weft_op *, func, functions) {
        if (wf_baseline_of(*func))
            continue;
        timeline = timeline ? timeline : wf_timeline_of(usage);
        wf_set_baseline(*func, (wf_baseline){wf_time_of_function(timeline, *func)->totals.cycles,
                                             wf_l1_of_function(usage, *func)->peak});
    }
}

const wf_baseline *wf_baseline_of(const weft_op *func)
{
    const struct wf_baselines *records = wf_module_of(func)->baselines;
    return records ? wf_map_get(&records->baselines, WF_KEY(func->id)) : NULL;
}

void wf_forget_baseline(const weft_op *func)
{
    if (wf_baseline_of(func))
        *wf_map_slot(&wf_module_of(func)->baselines->baselines, WF_KEY(func->id)) = NULL;
}

wf_plan_summary *wf_new_plan_summary(const weft_op *func)
{
    wf_plan_summary *summary = WF_NEW(wf_module_of(func)->arena, wf_plan_summary);
    *wf_map_slot(&records_of(wf_module_of(func))->summaries, WF_KEY(func->id)) = summary;
    return summary;
}

const wf_plan_summary *wf_plan_summary_of(const weft_op *func)
{
    const struct wf_baselines *records = wf_module_of(func)->baselines;
    return records ? wf_map_get(&records->summaries, WF_KEY(func->id)) : NULL;
}

void wf_request_sweep(weft_module *module)
{
    records_of(module)->wants_sweep = true;
}

bool wf_wants_sweep(const weft_module *module)
{
    return module->baselines && module->baselines->wants_sweep;
}
