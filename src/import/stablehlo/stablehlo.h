/* StableHLO, and the CHLO that JAX leaves in it, becomes linalg, tensor and arith ops, which the
 * planner and the emitters know. */
#ifndef WEFT_IMPORT_STABLEHLO_STABLEHLO_H
#define WEFT_IMPORT_STABLEHLO_STABLEHLO_H

#include "ir/op.h"

/* Says whether the user has described an op, which then stays as it is. */
typedef struct wf_hlo_keeper {
    bool (*keeps)(void *user, const weft_op *op);
    void *user;
} wf_hlo_keeper;

/* Both are false after reporting an error. The first makes each composite a call of its
 * decomposition. The second takes a function whose calls have been inlined. */
bool wf_call_decompositions(wf_arena *arena, weft_module *module, wf_hlo_keeper keeper);
bool wf_lower_stablehlo(weft_op *func, wf_hlo_keeper keeper);

#endif
