/* The TTNN ops behind the names that tt-metal's profiler gives its kernels. */
#ifndef WEFT_DIALECT_TT_KERNEL_NAMES_H
#define WEFT_DIALECT_TT_KERNEL_NAMES_H

#include "support/text.h"

typedef struct wf_profiled_op {
    const char *name;   /* with its dialect; NULL if no one op is all that the kernel does */
    size_t inputs;      /* any further tensors of the kernel are its results, made in advance */
    wf_str first_shape; /* that of operand 0 as 1x32x64, if the kernel sees another; or empty */
    wf_str attributes;  /* those that its cost depends on, in MLIR's syntax */
    int64_t grid_height, grid_width; /* of the first rectangle of cores that it names, or 0 */
} wf_profiled_op;

/* From a row's OP CODE and ATTRIBUTES, both in lower case, and how many input tensors it lists. */
wf_profiled_op wf_profiled_op_of(wf_arena *arena, wf_str code, wf_str attributes, size_t inputs);

#endif
