/* Buffers in L1 that a program takes from the stack. */
#ifndef WEFT_PASSES_BUFFER_STACK_H
#define WEFT_PASSES_BUFFER_STACK_H

#include "passes/manager/pass.h"

/* Makes each memref.alloca in L1 an alloc that is freed where its scope ends, since only an alloc
 * can have an address. False after reporting one that cannot be. */
bool wf_replace_l1_allocas(wf_pass_run *run, wf_op_vec functions);

#endif
