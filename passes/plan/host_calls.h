/* A call on tensors that runs on the host has no body to inline. It is planned as one op, and then
 * becomes a call on buffers. */
#ifndef WEFT_PASSES_PLAN_HOST_CALLS_H
#define WEFT_PASSES_PLAN_HOST_CALLS_H

#include "passes/graph/tensor_pass.h"

/* Returns whether there is any. */
bool wf_hide_host_calls(wf_tensor_pass *pass, wf_op_vec functions);
/* False after reporting an error. */
bool wf_restore_host_calls(wf_pass_run *run, wf_op_vec functions);

#endif
