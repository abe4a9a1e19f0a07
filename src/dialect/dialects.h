/* The dialects that weft knows. Each has a file or a folder of its own, with one row for each op.
 */
#ifndef WEFT_DIALECT_DIALECTS_H
#define WEFT_DIALECT_DIALECTS_H

#include "ir/descriptor.h"

/* Ends with NULL. */
extern const wf_dialect *const wf_dialects[];

extern const wf_dialect wf_dialect_affine, wf_dialect_arith, wf_dialect_bufferization,
    wf_dialect_builtin, wf_dialect_func, wf_dialect_gpu, wf_dialect_omp, wf_dialect_linalg,
    wf_dialect_math, wf_dialect_memref, wf_dialect_scf, wf_dialect_stablehlo, wf_dialect_tensor,
    wf_dialect_tosa, wf_dialect_tt, wf_dialect_ttcore, wf_dialect_ttir, wf_dialect_ttnn,
    wf_dialect_weft;

#endif
