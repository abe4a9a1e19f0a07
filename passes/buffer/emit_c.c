#include "passes/buffer/emit_c.h"

#include "ir/module.h"
#include "passes/manager/manager.h"

extern const wf_pass wf_pass_verify_schedule;

bool wf_verify_and_emit_c(wf_arena *arena, weft_module *module, const char *stem, const char *entry,
                          wf_c_files *files)
{
    wf_pipeline check = {module->context, arena, {0}};
    if (!wf_pipeline_add(&check, &wf_pass_verify_schedule, WF_STR(""), NULL) ||
        !wf_run_pipeline(module, &check, NULL))
        return false;
    const weft_op *func = wf_find_c_entry(arena, module, entry);
    return func && wf_emit_c(arena, func, stem, files);
}
