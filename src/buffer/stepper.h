/* Goes through a function on buffers in the order in which it runs. It takes loops and choices, and
 * works out integers and views, by itself. It stops at every other op. */
#ifndef WEFT_BUFFER_STEPPER_H
#define WEFT_BUFFER_STEPPER_H

#include "buffer/views.h"

/* What a memref stands for on this trip. */
typedef struct wf_stepped_view {
    weft_value *buffer; /* NULL until the value has been reached */
    int64_t shift;      /* the bytes of the buffer before the storage that `elements` count from */
    wf_elements elements;
    int64_t *room; /* for the sizes and strides of up to `room_rank` dims */
    size_t room_rank;
} wf_stepped_view;

typedef struct wf_stepper {
    wf_arena *arena;
    weft_op *next;          /* NULL once it has returned or failed */
    size_t value_count;     /* of the module, at the start */
    int64_t *integers;      /* by the id of a value; WF_UNKNOWN where not known */
    wf_stepped_view *views; /* likewise */
} wf_stepper;

/* For a verified function with a body. */
wf_stepper wf_start_stepper(wf_arena *arena, weft_op *func);
/* Sets *op to the next op that it stops at, or NULL after the return. False after reporting an
 * error.
 */
bool wf_step_to_next(wf_stepper *stepper, wf_arena *scratch, weft_op **op);

#endif
