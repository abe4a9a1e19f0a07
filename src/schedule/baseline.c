#include "schedule/baseline.h"

#include "schedule/timeline.h"

struct wf_baselines {
    wf_map by_function; /* by op id */
};

void wf_save_baselines(const wf_l1_usage *usage, wf_op_vec functions)
{
    weft_module *module = wf_l1_buffers(usage)->module;
    const wf_timeline *timeline = NULL;
    if (!module->baselines)
        module->baselines =
            wf_duplicate(module->arena, &(struct wf_baselines){{.arena = module->arena}},
                         sizeof(struct wf_baselines));
    WF_EACH (weft_op *, func, functions) {
        void **slot = wf_map_slot(&module->baselines->by_function, WF_KEY((*func)->id));
        if (*slot)
            continue;
        timeline = timeline ? timeline : wf_timeline_of(usage);
        wf_baseline baseline = {wf_time_of_function(timeline, *func)->totals.cycles,
                                wf_l1_of_function(usage, *func)->peak};
        *slot = wf_duplicate(module->arena, &baseline, sizeof baseline);
    }
}

const wf_baseline *wf_baseline_of(const weft_op *func)
{
    const struct wf_baselines *baselines = func->module->baselines;
    return baselines ? wf_map_get(&baselines->by_function, WF_KEY(func->id)) : NULL;
}

void wf_forget_baseline(const weft_op *func)
{
    if (wf_baseline_of(func))
        *wf_map_slot(&func->module->baselines->by_function, WF_KEY(func->id)) = NULL;
}
