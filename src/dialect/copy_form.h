/* Ops that only move boxes of elements, so that DMA copies can run them with no kernel: slices,
 * updates of a slice, concats, and lookups. A lookup takes one copy for each of its rows:
 *
 *     for i in rows: copy table[clamp(indices[i]), :] to result[i, :] */
#ifndef WEFT_DIALECT_COPY_FORM_H
#define WEFT_DIALECT_COPY_FORM_H

#include "dialect/tensor.h"
#include "ir/clone.h"

/* From an input to the result, with each offset that only the running program knows at 0. The two
 * boxes differ only in their dims of one element. */
typedef struct wf_box_copy {
    size_t input;
    wf_box from, to;
} wf_box_copy;

typedef struct wf_copy_form {
    const wf_nest *nest;
    unsigned row_loops; /* a bit for each loop that has copies for each trip */
    WF_VEC(wf_box_copy) copies;
} wf_copy_form;

/* NULL if the op has none. */
const wf_copy_form *wf_copy_form_of(wf_arena *arena, const wf_op_row *row, const wf_nest *nest);

/* Whether an op on scalars can run outside a kernel, where its tensors are buffers. */
bool wf_runs_on_buffers(const weft_op *op);
/* Repeats it there. The map gives each of its tensors a buffer, and gets its results. */
void wf_repeat_on_buffers(wf_builder b, weft_op *op, wf_value_map *map);

/* Fills in where the boxes of a copy begin. `trips` has a value for each of the row loops, and the
 * map a buffer for each tensor that gives offsets. */
void wf_build_copy_offsets(wf_builder b, const wf_copy_form *form, const wf_box_copy *copy,
                           weft_value *const *trips, wf_value_map *map, wf_mixed *from,
                           wf_mixed *to);

#endif
