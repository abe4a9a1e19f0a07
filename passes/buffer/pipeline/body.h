/* What one scf.for does, with all that is nested in it, as a flat list. */
#ifndef WEFT_PASSES_BUFFER_PIPELINE_BODY_H
#define WEFT_PASSES_BUFFER_PIPELINE_BODY_H

#include "schedule/l1_usage.h"
#include "schedule/moving_views.h"

enum {
    WF_MOST_LOOP_OPS = 1024,
    WF_MOST_LOOP_BUFFERS = 64
};

/* An alloc, a dealloc, a copy, a compute, or a loop that holds a copy. */
typedef struct wf_loop_op {
    weft_op *op;
    wf_access_vec accesses;
    uint64_t reads, writes; /* a bit for each buffer, by its index; a dealloc writes */
} wf_loop_op;

typedef struct wf_loop_buffer {
    const wf_root *root;
    int64_t bytes;    /* of L1 */
    weft_op *alloc;   /* NULL unless it is an L1 alloc that may be moved or repeated */
    weft_op *dealloc; /* NULL unless that alloc is within the loop */
} wf_loop_buffer;

typedef struct wf_loop_body {
    const wf_l1_usage *usage;
    const wf_buffers *buffers;
    const wf_device *device;
    wf_arena *arena;
    wf_exprs exprs;
    weft_op *loop;
    int64_t budget;         /* the L1 that the function may use */
    WF_VEC(wf_loop_op) ops; /* in source order */
    WF_VEC(wf_loop_buffer) roots;
    wf_map inputs; /* by value id; see wf_inputs_of */

    const char *obstacle; /* why the loop must stay as it is; then all else is incomplete */
    const weft_op *obstacle_op;
} wf_loop_body;

wf_loop_body *wf_loop_body_of(wf_arena *arena, const wf_l1_usage *usage, weft_op *loop);

bool wf_holds_copy(const weft_op *op);

/* What a value is computed from, among the things that the loop defines. */
enum {
    WF_FROM_INDEX = 1 << 0, /* of this loop or one within it */
    WF_FROM_ALLOC = 1 << 1, /* it is a view of a buffer that a trip allocates */
    WF_FROM_STATE = 1 << 2  /* anything that cannot be computed again elsewhere */
};
unsigned wf_inputs_of(const wf_loop_body *body, const weft_value *value);

size_t wf_buffer_index(const wf_loop_body *body, const wf_root *root);

/* Whether it copies in one piece, and not to "local" memory: its accesses are a read and a write.
 */
bool wf_is_simple_copy(const wf_loop_op *op);

/* The most L1 in use during the loop, if each buffer has so many copies that all live through it.
 * A buffer with 0 stays as it is. */
int64_t wf_peak_with_copies(const wf_loop_body *body, const int64_t *copies);

#endif
