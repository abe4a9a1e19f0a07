/* Whether two roots may be one buffer at one time. That is finer than an alias group: a loop that
 * swaps two buffers has two names, each of which may be either buffer, but never the same one. */
#ifndef WEFT_BUFFER_IDENTITY_H
#define WEFT_BUFFER_IDENTITY_H

#include "buffer/buffers.h"

typedef struct wf_identities wf_identities;

/* Needs the positions of wf_number_ops. */
wf_identities *wf_identities_create(wf_arena *arena, const wf_buffers *buffers);
/* Takes in a function, and returns its roots in order of wf_birth. A call counts as an unknown op
 * unless wf_trace_results has seen its callee. `is_cyclic`: whether any branch in it goes
 * backwards. */
wf_roots wf_add_identities(wf_identities *ids, const weft_op *func, bool is_cyclic);

/* Twice the position of the first op that can use the root, or just less. */
int64_t wf_birth(const wf_root *root);
/* A root index. Roots of different families are never the same. */
uint32_t wf_family_of(wf_identities *ids, const wf_root *root);

/* For two roots of the function that was added last. Counts its steps down in `steps`, and answers
 * yes when they run out. */
bool wf_may_be_same(wf_identities *ids, const wf_root *a, const wf_root *b, int64_t *steps);
/* Works out which arguments that function may return, for its callers. */
void wf_trace_results(wf_identities *ids, const weft_op *func, int64_t *steps);

#endif
