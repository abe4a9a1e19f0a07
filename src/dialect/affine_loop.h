/* affine.for. Its custom form is opaque, so its bounds are read from the text that it keeps. */
#ifndef WEFT_DIALECT_AFFINE_LOOP_H
#define WEFT_DIALECT_AFFINE_LOOP_H

#include "dialect/tags.h"

/* With no map, it is its one operand, or with none of those the constant. */
typedef struct wf_affine_bound {
    const wf_term *map;
    wf_operand_group operands;
    int64_t constant;
} wf_affine_bound;

typedef struct wf_affine_loop {
    wf_affine_bound lower, upper; /* the greatest result of the one, and the least of the other */
    int64_t step;
    wf_operand_group initial;
    bool has_other_text; /* attributes of the custom form, which weft has not parsed */
} wf_affine_loop;

static inline bool wf_is_affine_loop(const weft_op *op)
{
    return wf_descriptor_of(op)->tag == WF_AFFINE_FOR;
}

/* Whether it is an scf.for or an affine.for. */
static inline bool wf_is_counted_loop(const weft_op *op)
{
    return wf_code(op) == WF_OP_FOR || wf_is_affine_loop(op);
}

/* False unless it is a well-formed affine.for. */
bool wf_read_affine_loop(const weft_op *op, wf_affine_loop *loop);
/* Whether the value is the induction variable of an affine.for. */
bool wf_is_affine_index(const weft_value *value);

/* Why an affine.for cannot become an scf.for, or NULL. */
const char *wf_why_loop_stays_affine(wf_arena *arena, const weft_op *op);
/* Replaces one that can, and each one within it. Returns the new loop. */
weft_op *wf_lower_affine_loop(wf_arena *arena, weft_op *op);

#endif
