/* The checks on the form of the ops that weft understands, for the dialects' tables. */
#ifndef WEFT_DIALECT_VERIFY_H
#define WEFT_DIALECT_VERIFY_H

#include "ir/verify.h"

/* Modules, devices, functions, calls, constants, empty tensors, loops and their terminators. */
wf_verify_fn wf_verify_builtin_op;
/* memref.alloc, dealloc, copy and the views, with all that printing their custom forms needs. */
wf_verify_fn wf_verify_memref_op;

/* Shared by the memref ops and weft's own. `role` is "source", say. */
bool wf_verify_memref_type(wf_arena *scratch, const weft_op *op, const wf_term *type,
                           const char *role);
bool wf_verify_same_shape(wf_arena *scratch, const weft_op *op, const wf_term *a, const wf_term *b);
bool wf_verify_int_array(const weft_op *op, const char *key, size_t count, wf_ints *values);

#endif
