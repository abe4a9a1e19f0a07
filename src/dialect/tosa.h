/* Reading TOSA's shapes, which are operands and not attributes. */
#ifndef WEFT_DIALECT_TOSA_H
#define WEFT_DIALECT_TOSA_H

#include "ir/op.h"

enum {
    WF_LONGEST_TOSA_SHAPE = 2 * WF_MAX_RANK
};

/* The values of the tosa.const_shape that is this operand. Empty if it is anything else. */
wf_ints wf_tosa_shape(const weft_op *op, size_t operand, int64_t storage[WF_LONGEST_TOSA_SHAPE]);

#endif
