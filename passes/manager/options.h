/* The options of a pass, from text such as "policy=dram effort=10". */
#ifndef WEFT_PASSES_MANAGER_OPTIONS_H
#define WEFT_PASSES_MANAGER_OPTIONS_H

#include "passes/manager/pass.h"

/* Takes true, false, 1 or 0, in any letter case. */
bool wf_parse_bool(wf_str text, bool *value);
/* The index of the first of the `stops` that stands outside quotes and braces, or text.length. */
size_t wf_find_unquoted(wf_str text, const char *stops);

/* False if the text is no value of the option's kind. */
bool wf_parse_option_value(wf_arena *arena, const wf_option *option, wf_str text,
                           wf_option_value *value);
/* One value for each option of the pass. NULL on an error, which is reported. */
const wf_option_value *wf_parse_options(wf_reporter *reporter, wf_arena *arena, const wf_pass *pass,
                                        wf_str text);
/* NULL if the pass has none of that name. */
const wf_option *wf_find_option(const wf_pass *pass, wf_str name);

#endif
