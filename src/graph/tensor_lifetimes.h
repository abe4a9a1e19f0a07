/* The tensors of one function as it stands: which share memory, and for which ops each holds it.
 *
 * In a function that deallocates its tensors, each holds its memory from the op that makes it to
 * its ttnn.deallocate, or to the end if it has none. In any other, it holds it to its last use. A
 * reshape that moves no data shares its operand's memory, which lasts while either needs it. */
#ifndef WEFT_GRAPH_TENSOR_LIFETIMES_H
#define WEFT_GRAPH_TENSOR_LIFETIMES_H

#include "target/footprint.h"
#include "target/op_table.h"

typedef enum wf_step_kind {
    WF_STEP_KERNEL,
    WF_STEP_VIEW,
    WF_STEP_EMPTY,
    WF_STEP_DEALLOCATE,
    WF_STEP_CALL,   /* also ttcore.load_cached, and the call of a trace */
    WF_STEP_CONTROL /* terminators, control flow and the bounds of a trace */
} wf_step_kind;

/* A call, a return, or an op on tensors. A function's steps are numbered in source order. */
typedef struct wf_tensor_step {
    weft_op *op;
    const wf_op_row *row;
    wf_step_kind kind;
} wf_tensor_step;

/* The memory of one or more tensors. */
typedef struct wf_tensor_allocation {
    weft_value *first; /* of the tensors that lie in it */
    size_t index;
    wf_space space;    /* WF_SPACE_OTHER without a layout */
    int64_t l1_bytes;  /* reserved on each core; 0 outside L1, and may be WF_UNKNOWN */
    size_t begin, end; /* it is held during the steps [begin, end) */
    bool is_deallocated;
} wf_tensor_allocation;

typedef struct wf_tensor_life {
    weft_value *value;
    size_t index;
    wf_tensor_allocation *allocation;
    size_t made_at, used_until; /* the step that makes it, and the one after its last use */
    weft_op *deallocate;        /* the first in the block that defines it, or NULL */
    size_t held_until;          /* the step after that one */
    bool is_updated_form;       /* a destination, or the result that an op leaves in an operand */
} wf_tensor_life;

typedef struct wf_tensor_lifetimes {
    weft_op *func;
    const wf_device *device;
    WF_VEC(wf_tensor_step) steps;
    WF_VEC(wf_tensor_life *) tensors;
    WF_VEC(wf_tensor_allocation *) allocations;
    wf_map by_value;
    bool deallocates;
} wf_tensor_lifetimes;

/* For a verified function with a body. */
wf_tensor_lifetimes wf_tensor_lifetimes_of(wf_arena *arena, weft_op *func, wf_op_table *table,
                                           const wf_device *device);
/* NULL unless the value is a tensor of the function. */
wf_tensor_life *wf_life_of(const wf_tensor_lifetimes *lifetimes, const weft_value *value);
/* Whether the step frees an operand's memory, whatever other tensors lie in it. */
bool wf_frees_allocation(const wf_tensor_lifetimes *lifetimes, const wf_tensor_step *step,
                         size_t operand);

#endif
