/* StableHLO and the dialects that come with it, which src/import/stablehlo lowers. */
#ifndef WEFT_DIALECT_STABLEHLO_H
#define WEFT_DIALECT_STABLEHLO_H

#include "ir/op.h"

/* The op's name without its dialect; empty for an op of any other dialect. */
wf_str wf_stablehlo_name(const weft_op *op);

#endif
