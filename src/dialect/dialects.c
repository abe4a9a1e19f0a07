#include "dialect/dialects.h"

/* Where two tables have an op, the first wins. */
const wf_dialect *const wf_dialects[] = {&wf_dialect_builtin,
                                         &wf_dialect_func,
                                         &wf_dialect_weft,
                                         &wf_dialect_memref,
                                         &wf_dialect_scf,
                                         &wf_dialect_arith,
                                         &wf_dialect_math,
                                         &wf_dialect_affine,
                                         &wf_dialect_tensor,
                                         &wf_dialect_linalg,
                                         &wf_dialect_bufferization,
                                         &wf_dialect_ttcore,
                                         &wf_dialect_ttir,
                                         &wf_dialect_ttnn,
                                         &wf_dialect_tt,
                                         &wf_dialect_tosa,
                                         &wf_dialect_stablehlo,
                                         &wf_dialect_gpu,
                                         &wf_dialect_omp,
                                         NULL};
