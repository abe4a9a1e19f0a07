/* Calls of Arm's CMSIS-NN, which an emitted kernel tries before its own loops. */
#ifndef WEFT_EMIT_CMSIS_H
#define WEFT_EMIT_CMSIS_H

#include "dialect/element.h"
#include "emit/loops.h"
#include "target/cmsis.h"

/* A call of the helper in runtime/cmsis.h that does the work of `stores`. NULL unless that work is
 * just the layer and its rescale, on dense tensors and with literal weights. */
const wf_scalar *wf_cmsis_call(wf_expander *x, const wf_nest *nest, const wf_cmsis_layer *layer,
                               const wf_store_nest *stores, const wf_scalar *scratch);

#endif
