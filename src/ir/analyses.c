#include "ir/analyses.h"

/* The first annex holds the ops. */
wf_arena *wf_analysis_arena(weft_module *module)
{
    return wf_annex_of(wf_annex_of(module->arena));
}

void wf_keep_analysis(weft_module *module, const char *name, void *analysis)
{
    module->analyses.arena = wf_analysis_arena(module);
    *wf_map_slot(&module->analyses, wf_str_of(name)) = analysis;
}

void *wf_kept_analysis(const weft_module *module, const char *name)
{
    return wf_map_get(&module->analyses, wf_str_of(name));
}

void wf_forget_analyses(weft_module *module)
{
    module->analyses = (wf_map){0};
    wf_arena_clear(wf_analysis_arena(module));
}
