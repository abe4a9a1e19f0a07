/* Runs a graph on tensors, or its plan on buffers, on the words of tensor_ops.h. */
#ifndef WEFT_TESTS_INTERPRETER_TENSOR_RUN_H
#define WEFT_TESTS_INTERPRETER_TENSOR_RUN_H

#include "interpreter/tensor_ops.h"
#include "target/device.h"

typedef struct tensor_outcome {
    const char *fault; /* which ended the run; or NULL */
    array_vec seen;    /* the results, and then the arguments */
    int64_t l1_end;
    /* What the plan did, so that a test can tell that it met each case. */
    int64_t pieces;       /* computes that wrote a part of a buffer */
    int64_t wraps;        /* computes that read both ends of a rolling buffer */
    int64_t sliced_loads; /* copies to L1 of a part of a constant */
    int64_t overwritings; /* computes whose out was one of their ins */
    int64_t trips;        /* of loops */
    int64_t row_loads;    /* of an index from L1, for a copy */
} tensor_outcome;

/* Runs @main on arbitrary arguments. L1 is one array, so buffers at one address do clash. Copies
 * happen as they are issued or, with `lands_late`, only when they must. */
tensor_outcome run_tensors(wf_arena *arena, weft_module *module, const wf_device *device,
                           bool lands_late);

#endif
