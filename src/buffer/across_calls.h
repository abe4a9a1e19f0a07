/* What a function must assume of its buffers because of what its callers pass and its callees
 * return. These are steps of wf_buffers_of. */
#ifndef WEFT_BUFFER_ACROSS_CALLS_H
#define WEFT_BUFFER_ACROSS_CALLS_H

#include "buffer/roots.h"

/* A buffer that some call may pass for an argument. */
typedef struct wf_binding {
    const wf_view *passed;
    const wf_root *parameter;
} wf_binding;
typedef WF_VEC(wf_binding) wf_bindings;

wf_bindings wf_bindings_of(const wf_buffers *buffers);

/* The arguments that may be a global, or a buffer that an unknown op of some other function has
 * got hold of. `given_away` lists the roots that such ops are given. It also sets `is_given_away`,
 * and needs no alias groups. */
wf_roots wf_shared_arguments(const wf_buffers *buffers, wf_bindings bindings,
                             wf_root_vec given_away);
/* Sets `hides_layout`. */
void wf_find_hidden_layouts(wf_buffers *buffers, wf_bindings bindings);
/* Sets `hides_tiles`, once the roots have their tiles and `hides_layout`. */
void wf_find_hidden_tiles(wf_buffers *buffers, wf_bindings bindings);

#endif
