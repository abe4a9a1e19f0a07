/* The work of --insert-waits, for passes that change the copies of a weft.async function. */
#ifndef WEFT_PASSES_BUFFER_INSERT_WAITS_H
#define WEFT_PASSES_BUFFER_INSERT_WAITS_H

#include "ir/module.h"

/* Replaces the waits of these functions, and records their device. Makes no remark. False after
 * reporting an error. */
bool wf_redo_waits(wf_arena *arena, weft_module *module, wf_op_vec functions);

#endif
