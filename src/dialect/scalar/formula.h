/* The arithmetic of a pointwise op, as its row writes it: "div(1, sqrt(a))".
 *
 *     a b c d      the op's operands; o is the value that a reduction has so far
 *     $            the op's own name, as a function: "$(a)" serves math.exp and math.tanh
 *     s(x) u(x)    an integer's bits, with a sign and without
 *     wide(x)      x as an int64
 *     bits(x)      x's bits, in the type of the result
 *
 * The other functions are libm's and those in formula.c. A number takes the type of `a`. */
#ifndef WEFT_DIALECT_SCALAR_FORMULA_H
#define WEFT_DIALECT_SCALAR_FORMULA_H

#include "dialect/scalar/arithmetic.h"

enum {
    WF_FORMULA_OPERANDS = 4
};

typedef struct wf_formula_inputs {
    wf_str name;
    const wf_scalar *operands[WF_FORMULA_OPERANDS], *so_far; /* NULL where there is none */
    wf_number_type result;
    bool ignores_nan; /* in min and max */
    bool adds_as_or;  /* as linalg's named ops do on i1 */
} wf_formula_inputs;

/* In the type of the result. NULL if the formula names what is not there. */
const wf_scalar *wf_apply_formula(wf_pool *pool, wf_str formula, const wf_formula_inputs *inputs);

#endif
