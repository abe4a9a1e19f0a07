/* Deep copies of IR, within one module. */
#ifndef WEFT_IR_CLONE_H
#define WEFT_IR_CLONE_H

#include "ir/op.h"

/* A copy of a verified op that is isolated from above, such as a function, in no block. It prints
 * as the original does. */
weft_op *wf_op_clone(weft_op *op);
/* Gives the op the regions, properties and attributes of its clone, which is then spent. */
void wf_op_restore(weft_op *op, weft_op *clone);

#endif
