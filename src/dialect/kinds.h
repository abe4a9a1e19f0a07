/* The defaults for a row that a user writes. */
#ifndef WEFT_DIALECT_KINDS_H
#define WEFT_DIALECT_KINDS_H

#include "dialect/row.h"

/* What a row of this kind says unless it says otherwise. */
wf_op_row wf_op_row_for_kind(wf_op_kind kind);

#endif
