/* Works out the roots and views of a whole module in one walk. The tables stay valid while ops move
 * or are erased, but know nothing of values made later, except through wf_add_view. */
#ifndef WEFT_BUFFER_BUFFERS_H
#define WEFT_BUFFER_BUFFERS_H

#include "buffer/roots.h"

/* Expects verified IR, and lasts as long as the arena. It needs the device of each function that
 * has L1 buffers, and is NULL after reporting that one is wrong. */
wf_buffers *wf_buffers_of(wf_arena *arena, weft_module *module);
/* The same, shared with the verifier and with other passes on the terms of ir/analyses.h: so only
 * for IR that has not changed since it was verified, and only until it is verified again. */
wf_buffers *wf_kept_buffers(weft_module *module);
/* For the verifier: only the views and the faults, with no alias groups and no device. They are
 * kept for wf_kept_buffers to complete. */
wf_buffers *wf_views_of(weft_module *module);
/* Adds to those what the devices say of each root: its space and its tiles. False after reporting
 * that a device is wrong. */
bool wf_apply_devices(wf_buffers *buffers);

/* Takes in the result of a new view op, whose source the tables know. */
void wf_add_view(wf_buffers *buffers, weft_value *value);

/* The bytes that its address is known to be a multiple of: its alloc's `alignment`, or 1. */
int64_t wf_root_alignment(const wf_root *root);
/* What a use of the root keeps alive: itself if it is distinct, else its whole group. */
wf_roots wf_kept_alive(const wf_buffers *buffers, const wf_root *root);
/* Whether two roots may share memory. */
bool wf_may_alias(const wf_root *a, const wf_root *b);
/* The WF_ROOT_ALL_LOCAL of the op's function, which is in one group with its local buffers; NULL
 * if it has none. */
const wf_root *wf_local_memory(const wf_buffers *buffers, const weft_op *op);

#endif
