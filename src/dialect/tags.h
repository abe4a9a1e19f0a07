/* Tags name the ops that passes tell apart, but that weft does not verify as it does those with an
 * opcode: a file may hold one that is malformed, or in a custom form that weft does not know. */
#ifndef WEFT_DIALECT_TAGS_H
#define WEFT_DIALECT_TAGS_H

#include "ir/format_match.h"

typedef enum wf_tag {
    WF_TAG_NONE,

    /* Integer arithmetic on two operands. */
    WF_ARITH_ADDI,
    WF_ARITH_SUBI,
    WF_ARITH_MULI,
    WF_ARITH_DIVSI,
    WF_ARITH_DIVUI,
    WF_ARITH_CEILDIVSI,
    WF_ARITH_CEILDIVUI,
    WF_ARITH_FLOORDIVSI,
    WF_ARITH_REMSI,
    WF_ARITH_REMUI,
    WF_ARITH_MINSI,
    WF_ARITH_MINUI,
    WF_ARITH_MAXSI,
    WF_ARITH_MAXUI,
    WF_ARITH_ANDI,
    WF_ARITH_ORI,
    WF_ARITH_XORI,
    WF_ARITH_SHLI,
    WF_ARITH_SHRSI,
    WF_ARITH_SHRUI,

    WF_ARITH_CMPI,
    WF_ARITH_SELECT,
    WF_ARITH_ADDF,
    WF_ARITH_MULF,
    WF_ARITH_INDEX_CAST,
    WF_ARITH_UNSIGNED_CAST, /* of an integer that it takes for unsigned */
    WF_ARITH_CAST,          /* any other conversion of one operand */
    WF_MATH_FUNCTION,       /* one that has no instruction, such as exp */

    WF_AFFINE_APPLY,
    WF_AFFINE_MIN,
    WF_AFFINE_MAX,
    WF_AFFINE_FOR,
    WF_AFFINE_YIELD,
    WF_AFFINE_OTHER, /* it is valid only on the indices of affine loops */

    WF_BUILTIN_CAST,
    WF_SCF_IF,
    WF_FUNC_CONSTANT,

    WF_MEMREF_VIEW,
    WF_MEMREF_DIM,
    WF_MEMREF_RANK,
    WF_MEMREF_GLOBAL,
    WF_MEMREF_GET_GLOBAL,
    WF_MEMREF_LOAD,
    WF_MEMREF_STORE,
    WF_MEMREF_REALLOC,
    WF_MEMREF_DMA_START,
    WF_MEMREF_DMA_WAIT,
    WF_BUFFERIZATION_DEALLOC,
    WF_GPU_DEALLOC,

    WF_TENSOR_DIM,
    WF_TENSOR_EXTRACT,
    WF_TENSOR_EXTRACT_SLICE,
    WF_TENSOR_INSERT_SLICE,
    WF_TENSOR_CONCAT,

    WF_TOSA_VARIABLE,
    WF_TOSA_VARIABLE_READ,
    WF_TOSA_VARIABLE_WRITE,

    WF_LINALG_GENERIC,
    WF_LINALG_COPY,
    WF_LINALG_FILL,
    WF_LINALG_YIELD,
    WF_LINALG_INDEX
} wf_tag;

static inline bool wf_is_conversion(wf_tag tag)
{
    return tag >= WF_ARITH_INDEX_CAST && tag <= WF_ARITH_CAST;
}

/* WF_TAG_NONE unless the op, in the custom or the generic form, has the operands, results and
 * properties that its format says. */
static inline wf_tag wf_tag_of(const weft_op *op)
{
    wf_format_match match;
    wf_tag tag = (wf_tag)wf_descriptor_of(op)->tag;
    /* A linalg op's two forms hold different parts, so dialect/linalg.h checks those itself. */
    bool fits = tag && op->form != WF_FORM_OPAQUE &&
                (wf_descriptor_of(op)->linalg || wf_match_format(op, &match));
    return fits ? tag : WF_TAG_NONE;
}

#endif
