/* What the ops on tensors compute, element by element. Asking for an element of a value asks its
 * op, which asks for elements of its operands, and so on down to memory. So any ops become one nest
 * of loops, with no tensor between them. */
#ifndef WEFT_DIALECT_ELEMENT_H
#define WEFT_DIALECT_ELEMENT_H

#include "dialect/row.h"
#include "dialect/scalar/formula.h"
#include "dialect/scalar/rewrite.h"

/* Where a tensor's elements lie. */
typedef struct wf_tensor_place {
    const wf_scalar *address;
    wf_ints strides;
} wf_tensor_place;

typedef struct wf_literals {
    wf_pool *pool;
    wf_map arrays; /* by the id of their attribute */
} wf_literals;

/* NULL if weft cannot read such elements. A splat has one. */
const wf_array *wf_array_of_literal(wf_literals *literals, const wf_term *elements, wf_str name);

typedef struct wf_expander {
    wf_pool *pool;
    wf_literals *literals;
    wf_map places, scalars, nests, known;
    size_t depth;
    /* The first op that has no expression, or NULL. Once there is one, ignore all results. */
    const weft_op *stuck;
    const char *why; /* as in "'tosa.fft2d' has no formula" */
} wf_expander;

/* The expander's loops start at the pool's first slot. */
wf_expander wf_expander_of(wf_literals *literals);
void wf_bind_tensor(wf_expander *x, const weft_value *value, wf_tensor_place place);
void wf_bind_scalar(wf_expander *x, const weft_value *value, const wf_scalar *scalar);

/* The type of a scalar, or of a tensor's or a buffer's elements. False if C has no such. */
bool wf_number_type_of(const wf_term *type, wf_number_type *number);
/* The type in which memory holds it. */
wf_number_type wf_stored_type(wf_number_type type);

/* `index` has an item for each dim, and is NULL for a scalar. */
const wf_scalar *wf_element_at(wf_expander *x, const weft_value *value,
                               const wf_scalar *const *index);
/* False unless a scalar, or the first element of a tensor, follows from constants. */
bool wf_known_number(const weft_value *value, wf_number *number);
const wf_scalar *wf_offset_of(wf_pool *pool, const wf_scalar *const *index, wf_ints strides);

/* ---- For the functions in the rows ---- */

/* The op and the element of its result that a row's function is asked for. */
typedef struct wf_site {
    wf_expander *expander;
    wf_pool *pool;
    const weft_op *op;
    const wf_nest *nest; /* NULL if its row gives no loops */
    wf_number_type type; /* of its first result */
    const wf_scalar
        *trips[WF_MOST_DIMS];  /* of the nest's loops, of which the first are the result's dims */
    const wf_scalar **results; /* a function gives the first, and puts any others here */
} wf_site;

/* Says that the op has no expression, and gives a stand-in. `why` follows its name. */
const wf_scalar *wf_give_up(wf_site *site, const char *why);

const wf_scalar *wf_operand_at(wf_site *site, size_t operand, const wf_scalar *const *index);
/* Where the nest's axes say. A dim that follows no loop gets 0. */
void wf_follow_axes(const wf_site *site, size_t operand, const wf_scalar **index);
const wf_scalar *wf_operand_element(wf_site *site, size_t operand);
/* For an index that may lie outside the operand. */
const wf_scalar *wf_operand_or(wf_site *site, size_t operand, const wf_scalar *const *index,
                               const wf_scalar *padding);
/* An offset that data gives, brought within [0, most]. */
const wf_scalar *wf_bounded_index(wf_pool *pool, const wf_scalar *offset, int64_t most);

/* Loops that are open, and the values that they carry. */
typedef struct wf_folding {
    wf_reduction levels[WF_MOST_DIMS];
    size_t depth, count;
    const wf_scalar **values; /* set these to what a trip makes of them */
} wf_folding;

/* With a `bound` above 0, the caller knows that no value ever lies further from 0. */
wf_folding wf_open_loops(wf_pool *pool, const wf_scalar *const *loops, size_t depth,
                         const wf_scalar *const *firsts, size_t count, int64_t bound);
/* For the reductions of the nest, which get their trips. */
wf_folding wf_open_reductions(wf_site *site, const wf_scalar *const *firsts, size_t count,
                              int64_t bound);
/* Gives the values after the last trip. */
const wf_scalar *const *wf_close_loops(wf_pool *pool, wf_folding *folding);

/* `op` has the formula, and is the site's or one that it names. */
const wf_scalar *wf_site_formula(wf_site *site, const wf_op_row *row, wf_formula_inputs inputs);
/* Runs a block of ops on scalars, whose arguments and linalg.index ops are bound. The operands of
 * its last op are then ready for wf_element_at. */
void wf_run_scalar_block(wf_expander *x, const weft_block *block);

/* moves.c: for the ops that every dialect has. */
wf_element_fn wf_moved_element, wf_reshaped_element, wf_joined_element, wf_undefined_element;

#endif
