/* Keys that tell whether two ops say the same. */
#ifndef WEFT_IR_STRUCTURE_H
#define WEFT_IR_STRUCTURE_H

#include "ir/op.h"

/* Appends bytes that are equal only for ops with the same name, attributes, types and regions, on
 * the same values from outside. Names of values and locations do not count. */
void wf_put_structure(wf_text *key, const weft_op *op);

#endif
