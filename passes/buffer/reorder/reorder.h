/* What the files of --reorder-copies share. */
#ifndef WEFT_PASSES_BUFFER_REORDER_REORDER_H
#define WEFT_PASSES_BUFFER_REORDER_REORDER_H

#include "schedule/dependences.h"
#include "schedule/l1_usage.h"

typedef struct wf_reorder {
    wf_arena *arena;
    const wf_buffers *buffers;
    const wf_l1_usage *usage;
    wf_dependences *dependences;
    int64_t most_moves; /* WF_UNKNOWN asks for the fastest order */
    int64_t soft_budget;
    bool *left_alone; /* by block id: pipelined by hand, or it uses a value before its definition */
    bool *anchored;   /* by root index: its alloc and dealloc stay where they are */
    /* Where an op, or a root's buffer, is in the current stretch. Stale entries are harmless. */
    uint32_t *op_slots, *root_slots;
} wf_reorder;

/* Ops of one block with none of unknown effect among them. Those drain the queue, so no copy
 * gains by crossing one, and each stretch is a problem of its own. */
typedef struct wf_stretch {
    wf_arena *arena;
    const wf_reorder *reorder;
    const weft_op *start; /* the op before it, or NULL */
    wf_cursor end;
    wf_op_vec ops; /* without the waits */
    wf_order_problem problem;
    wf_op_vec task_ops;
    WF_VEC(struct wf_stretch_buffer) buffers; /* beside the problem's */
} wf_stretch;

typedef struct wf_stretch_buffer {
    const wf_root *root;
    wf_op_vec views; /* and the ops that ask for its shape */
    bool used;
} wf_stretch_buffer;

/* Fills in `left_alone` and `anchored` for the function, whose ops are numbered. */
void wf_find_what_stays(const wf_reorder *reorder, weft_op *func);
/* Moves each L1 alloc down to its first use, and frees it after its last. */
void wf_tighten_lifetimes(const wf_reorder *reorder, const wf_op_vec *functions);

/* Fills in all that follows `ops`. */
void wf_pose_problem(wf_stretch *stretch, const wf_function_l1 *function);
/* The buffer that the value is a view of, or NULL if its lifetime is no part of the problem. */
wf_stretch_buffer *wf_stretch_buffer_of(const wf_stretch *stretch, const weft_value *value);
void wf_apply_order(const wf_stretch *stretch, const wf_order *order);
void wf_explain_order(const wf_stretch *stretch, const wf_order *order);

#endif
