/* Text to IR. */
#ifndef WEFT_GRAMMAR_PARSE_H
#define WEFT_GRAMMAR_PARSE_H

#include "ir/module.h"

/* Reads module->source into an empty module, without verifying. The source must last as long as
 * the module; it is written to while being read, and is as it was afterwards. On an error, which
 * is reported, the module is fit only to be destroyed. */
bool wf_parse_module(weft_module *module);

/* Reads a source that holds one attribute or type, which may use the module's aliases. NULL on an
 * error, which is reported. The source need not outlast the call. */
const wf_term *wf_parse_term(weft_module *module, wf_source *source);

#endif
