/* What must follow a change to a function on buffers. Its waits were safe for its old copies, and
 * its addresses for its old lifetimes, so a pass ignores both while it works, notes what it has
 * changed, and finishes here. A function that nothing was noted for is left as written. */
#ifndef WEFT_PASSES_BUFFER_EDIT_H
#define WEFT_PASSES_BUFFER_EDIT_H

#include "passes/manager/pass.h"

enum {
    WF_CHANGED_COPIES = 1 << 0,   /* or what a compute accesses, or where a dealloc stands */
    WF_CHANGED_LIFETIMES = 1 << 1 /* of L1 buffers, so that two may now be live together */
};

/* Start one as {.run = run}. */
typedef struct wf_edit {
    wf_pass_run *run;
    unsigned char *changes; /* by the id of a function */
} wf_edit;

/* `op` is one of the run's functions, or any op in one. */
void wf_edit_note(wf_edit *edit, const weft_op *op, unsigned changes);
/* Redoes the waits of the weft.async functions whose copies changed, and drops the unpinned
 * addresses of those whose lifetimes did and of their callers, with a remark. It may run other
 * passes, so ask for wf_kept_buffers anew. False after reporting an error. */
bool wf_edit_finish(wf_edit *edit);

/* The copies of a function that a pass may change, in source order. */
wf_op_vec wf_editable_copies(wf_arena *arena, weft_op *func);

/* Takes weft.address and weft.bytes off the function's allocs and arguments, unless they are
 * pinned. Returns how many buffers had either. */
size_t wf_drop_addresses(weft_op *func);

#endif
