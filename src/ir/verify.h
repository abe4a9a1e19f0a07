/* The verifier: SSA, the types of operands, and the form of every op that weft understands. */
#ifndef WEFT_IR_VERIFY_H
#define WEFT_IR_VERIFY_H

#include "ir/func.h"

/* Reports the first thing that is wrong, and sets module->verified. */
bool wf_verify(weft_module *module);

/* The rest is for the verifier's own files. Each check gets an op whose operands all have the
 * types they are used with; those of a non-opaque op are never NULL. `scratch` is for messages. */

/* For WF_ANY_COUNT, any number will do. Also refuses successors. */
#define WF_ANY_COUNT SIZE_MAX
bool wf_verify_counts(const weft_op *op, size_t operands, size_t results, size_t regions);
/* The operands from `first` on must be of type index. */
bool wf_verify_indices(wf_arena *scratch, const weft_op *op, size_t first);
/* Modules, devices, functions, calls, constants, empty tensors, loops and their terminators. */
bool wf_verify_builtin_op(wf_arena *scratch, wf_symbols *symbols, const weft_op *op);
/* memref.alloc, dealloc, copy and the views, with all that printing their custom forms needs. */
bool wf_verify_memref_op(wf_arena *scratch, const weft_op *op);
/* Shared by the memref ops and weft's own. `role` is "source", say. */
bool wf_verify_memref_type(wf_arena *scratch, const weft_op *op, const wf_term *type,
                           const char *role);
bool wf_verify_same_shape(wf_arena *scratch, const weft_op *op, const wf_term *a, const wf_term *b);
bool wf_verify_int_array(const weft_op *op, const char *key, size_t count, wf_ints *values);
/* Any op named weft.*, known or not. */
bool wf_verify_weft_op(wf_arena *scratch, const weft_op *op);
/* The weft.* attributes of an op of any kind and, for a function, of its arguments. */
bool wf_verify_weft_attrs(wf_arena *scratch, const weft_op *op);

#endif
