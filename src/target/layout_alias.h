/* Aliases for new layouts, named as tt-mlir names them: #l1, #dram, #ttnn_layout, #ttnn_layout1. */
#ifndef WEFT_TARGET_LAYOUT_ALIAS_H
#define WEFT_TARGET_LAYOUT_ALIAS_H

#include "ir/module.h"

typedef struct wf_layout_aliases {
    weft_module *module;
    wf_map by_meaning, by_name;
    size_t next_number;
} wf_layout_aliases;

wf_layout_aliases wf_layout_aliases_of(wf_arena *arena, weft_module *module);
/* An alias that the module has for a layout or a buffer type, or else a new one. */
const wf_term *wf_layout_alias(wf_layout_aliases *aliases, const wf_term *value);
/* Drops the aliases that were made here and that nothing uses any more. Those that were read from
 * text always stay. */
void wf_drop_spent_aliases(weft_module *module);

#endif
