/* Analyses that outlive the pass that made them, for as long as the IR stays as it is.
 *
 * Verifying forgets them all, and the IR is verified after every change, so what the verifier's
 * hook or a read-only pass keeps is good for the passes and reports that follow. A pass that
 * changes the IR may use one until its first change, must keep none afterwards, and loses it if it
 * runs other passes. While module->verified is set, no such pass is running. */
#ifndef WEFT_IR_ANALYSES_H
#define WEFT_IR_ANALYSES_H

#include "ir/module.h"

/* The arena to make one in. */
wf_arena *wf_analysis_arena(weft_module *module);
/* `name` tells it from other analyses. */
void wf_keep_analysis(weft_module *module, const char *name, void *analysis);
/* NULL if there is none. */
void *wf_kept_analysis(const weft_module *module, const char *name);
void wf_forget_analyses(weft_module *module);

#endif
