/* The arithmetic of StableHLO's pointwise ops, as ops of arith and math on scalars.
 *
 * A formula such as "divide(1, add(1, exponential(negate(a))))" names those ops, or the helpers in
 * formulas.c, and each does what its operands' type asks for. a to d are the formula's operands,
 * and a number has the type of a. Where StableHLO leaves a result open, it is XLA's. */
#ifndef WEFT_IMPORT_STABLEHLO_FORMULAS_H
#define WEFT_IMPORT_STABLEHLO_FORMULAS_H

#include "import/stablehlo/writer.h"

typedef struct wf_hlo_scalars {
    const wf_hlo_scalar *items;
    size_t count;
} wf_hlo_scalars;

wf_hlo_scalar wf_hlo_formula(wf_hlo_writer *w, const char *formula, wf_hlo_scalars operands);

#define WF_HLO_FORMULA(w, formula, ...)                        \
    wf_hlo_formula(                                            \
        w, formula,                                            \
        (wf_hlo_scalars){(const wf_hlo_scalar[]){__VA_ARGS__}, \
                         sizeof((wf_hlo_scalar[]){__VA_ARGS__}) / sizeof(wf_hlo_scalar)})

/* As stablehlo.convert, and also to or from an index. */
wf_hlo_scalar wf_hlo_convert(wf_hlo_writer *w, wf_hlo_scalar scalar, const wf_term *type);

bool wf_hlo_is_pointwise(wf_str name);
/* One element of a pointwise op of this name, which takes its fields from `op`. */
wf_hlo_scalar wf_hlo_apply(wf_hlo_writer *w, const wf_hlo_op *op, wf_str name,
                           wf_hlo_scalars operands, const wf_term *type);

/* regions.c: builds the op's region on scalars. The short form of a reduce has no region, and names
 * the one op that it applies. */
void wf_hlo_run_region(wf_hlo_writer *w, const wf_hlo_op *op, wf_hlo_scalars arguments,
                       wf_hlo_scalar *results, size_t count);

#endif
