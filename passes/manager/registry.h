/* The passes that a context knows: the built-in ones, and then the user's own. */
#ifndef WEFT_PASSES_MANAGER_REGISTRY_H
#define WEFT_PASSES_MANAGER_REGISTRY_H

#include "passes/manager/pass.h"

/* NULL past the last. */
const wf_pass *wf_pass_at(const weft_context *context, size_t index);
const wf_pass *wf_find_pass(const weft_context *context, wf_str name);
/* The same, but reports a name that is unknown. */
const wf_pass *wf_require_pass(weft_context *context, wf_arena *arena, wf_str name);
/* Offers each pass's name to a suggestion. */
void wf_suggest_pass(const weft_context *context, wf_suggestion *suggestion);
/* The pass has a new name, and lasts as long as the context. */
void wf_register_pass(weft_context *context, const wf_pass *pass);

#endif
