/* Arithmetic on scalars. wf_tag_of says which operation an op is. */
#ifndef WEFT_DIALECT_ARITH_H
#define WEFT_DIALECT_ARITH_H

#include "dialect/tags.h"

/* In MLIR's order. */
typedef enum wf_predicate {
    WF_CMP_EQ,
    WF_CMP_NE,
    WF_CMP_SLT,
    WF_CMP_SLE,
    WF_CMP_SGT,
    WF_CMP_SGE,
    WF_CMP_ULT,
    WF_CMP_ULE,
    WF_CMP_UGT,
    WF_CMP_UGE
} wf_predicate;

static inline bool wf_is_integer_binary(wf_tag tag)
{
    return tag >= WF_ARITH_ADDI && tag <= WF_ARITH_SHRUI;
}

/* Of an op whose tag is WF_ARITH_CMPI. */
wf_predicate wf_cmpi_predicate(const weft_op *op);

/* MLIR wants the elements of an arith.constant to have the type of its result. */
void wf_retype_constant(weft_op *constant);

/* Each gives the result. `origin` lends its location, and may be NULL. */
weft_value *wf_build_constant(wf_cursor where, const wf_term *typed_value, const weft_op *origin);
weft_value *wf_build_index(wf_cursor where, int64_t value, const weft_op *origin);
/* Of an index or integer type. */
weft_value *wf_build_integer(wf_cursor where, int64_t value, const wf_term *type,
                             const weft_op *origin);
weft_value *wf_build_binary(wf_cursor where, wf_tag tag, weft_value *left, weft_value *right,
                            const weft_op *origin);
/* Between index and an integer type. */
weft_value *wf_build_index_cast(wf_cursor where, weft_value *value, const wf_term *type,
                                bool is_unsigned, const weft_op *origin);
weft_value *wf_build_cmpi(wf_cursor where, wf_predicate predicate, weft_value *left,
                          weft_value *right, const weft_op *origin);

#endif
