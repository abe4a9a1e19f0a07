/* The passes on buffers move copies across the trips of scf.for alone. */
#ifndef WEFT_PASSES_BUFFER_AFFINE_LOOPS_H
#define WEFT_PASSES_BUFFER_AFFINE_LOOPS_H

#include "passes/manager/pass.h"

/* Makes each affine.for that holds a copy an scf.for, where it can. So it does one that holds only
 * computes, if that stands within an scf.for or `for_computes` is set. False after an error. */
bool wf_lower_affine_loops(wf_pass_run *run, wf_op_vec functions, bool for_computes);

#endif
