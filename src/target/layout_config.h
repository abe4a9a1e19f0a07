/* A TTNN op's memory_config repeats its result's layout, and the two must agree. */
#ifndef WEFT_TARGET_LAYOUT_CONFIG_H
#define WEFT_TARGET_LAYOUT_CONFIG_H

#include "target/layout.h"

/* The config that agrees with the layout, which is the config itself if it does. NULL if weft
 * cannot write one. */
const wf_term *wf_config_for_layout(wf_arena *scratch, const wf_term *config,
                                    const wf_layout *layout);
/* The same for a tensor's type. NULL too if that has no layout. */
const wf_term *wf_config_for_type(wf_arena *scratch, const wf_term *config, const wf_term *type);
/* Whether the op has a memory_config that its results' layout contradicts. *corrected is then as
 * wf_config_for_layout gives it. */
bool wf_has_stale_config(wf_arena *scratch, const weft_op *op, const wf_term **corrected);
/* Corrects such a config, or warns that it cannot. Returns whether it changed the op. */
bool wf_update_config(wf_arena *scratch, weft_op *op);

#endif
