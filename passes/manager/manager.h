/* Running passes. The IR is verified before the first, and after each that may change it. */
#ifndef WEFT_PASSES_MANAGER_MANAGER_H
#define WEFT_PASSES_MANAGER_MANAGER_H

#include "passes/manager/pipeline.h"

/* Hears of each pass, for dumps and timing. `after` comes once the IR has been verified again, or
 * the pass has failed. Calls nest when one pass runs others. */
typedef struct wf_observer {
    void (*before)(void *user, const wf_pass *pass, weft_module *module);
    void (*after)(void *user, const wf_pass *pass, weft_module *module, bool succeeded);
    void *user;
} wf_observer;

/* Both stop at the first error, which is reported. `observer` may be NULL. */
bool wf_run_pipeline(weft_module *module, const wf_pipeline *pipeline, const wf_observer *observer);
/* For a pass that runs another, on these functions and on any that it creates. Each option has its
 * default, unless the caller has one of the same name. */
bool wf_run_pass(const wf_pass_run *caller, const wf_pass *pass, wf_op_vec functions);

#endif
