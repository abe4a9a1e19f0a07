/* Indices as sums of multiples, in one canonical form. So the parts of an index that a reshape has
 * divided, 8 * (i / 8) + i % 8, become i again in an address, and a test that always holds folds
 * away. */
#ifndef WEFT_DIALECT_SCALAR_LINEAR_H
#define WEFT_DIALECT_SCALAR_LINEAR_H

#include "dialect/scalar/scalar.h"

enum {
    WF_MOST_ADDENDS = 48
};

/* The constant, plus each atom times its factor. An atom is a node that is not itself such a sum.
 * Start one as {0}. */
typedef struct wf_sum {
    const wf_scalar *atoms[WF_MOST_ADDENDS];
    int64_t factors[WF_MOST_ADDENDS], constant;
    size_t count;
} wf_sum;

/* Whether the index is so small that sums of its multiples cannot overflow. The functions below
 * take only such indices and factors. */
bool wf_is_small_index(const wf_scalar *index);

/* Adds index * factor. */
void wf_sum_add(wf_pool *pool, wf_sum *sum, const wf_scalar *index, int64_t factor);
wf_sum wf_sum_of(wf_pool *pool, const wf_scalar *index);
/* The node for the sum. */
const wf_scalar *wf_total(wf_pool *pool, const wf_sum *sum);
/* The factor of an atom in an index, or 0. */
int64_t wf_factor_of(const wf_scalar *index, const wf_scalar *atom);

/* index * factor + constant */
const wf_scalar *wf_affine(wf_pool *pool, const wf_scalar *index, int64_t factor, int64_t constant);
/* base + index * factor */
const wf_scalar *wf_add_multiple(wf_pool *pool, const wf_scalar *base, const wf_scalar *index,
                                 int64_t factor);
/* Both round down, and take a divisor above 0. */
const wf_scalar *wf_quotient(wf_pool *pool, const wf_scalar *index, int64_t divisor);
const wf_scalar *wf_modulo(wf_pool *pool, const wf_scalar *index, int64_t divisor);

#endif
