/* Writes a step that has loops. */
#ifndef WEFT_PLAN_TILE_EMIT_H
#define WEFT_PLAN_TILE_EMIT_H

#include "dialect/tensor_build.h"
#include "plan/bodies.h"

/* The values for a wf_loop_buffers. */
typedef struct wf_loop_memrefs {
    weft_value *storage, *tiles[2];
} wf_loop_memrefs;

typedef struct wf_loop_site {
    const wf_plan *plan;
    const wf_step *step;
    wf_bodies *bodies;
    wf_builder builder;
    wf_loop_memrefs *memrefs;
} wf_loop_site;

/* Returns where the next step's first loads go, if there `are_any` and its loops have copies. */
wf_cursor wf_emit_tiles(const wf_loop_site *site, bool are_any);
void wf_emit_copy_form(const wf_loop_site *site);

#endif
