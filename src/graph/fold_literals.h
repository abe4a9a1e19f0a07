/* Work on literals alone, such as transposing a weight, is done when compiling. */
#ifndef WEFT_GRAPH_FOLD_LITERALS_H
#define WEFT_GRAPH_FOLD_LITERALS_H

#include "dialect/row.h"

/* A literal with the op's result, built just before it. NULL if the op reads anything else, or if
 * the literal would be larger than those that it replaces, as a broadcast or a widened weight is.
 */
weft_value *wf_fold_literals(const wf_op_row *row, weft_op *op);

#endif
