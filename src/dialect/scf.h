/* Builders of loops and choices. Their blocks start empty, and each needs a wf_build_yield at its
 * end. `origin` lends its location, and may be NULL. */
#ifndef WEFT_DIALECT_SCF_H
#define WEFT_DIALECT_SCF_H

#include "dialect/tags.h"

/* The body's arguments are the induction variable, and then one for each initial value. */
weft_op *wf_build_for(wf_cursor where, weft_value *lower, weft_value *upper, weft_value *step,
                      wf_values initial, const weft_op *origin);
/* One that has results always gets an else block, which is regions[1]->first. */
weft_op *wf_build_if(wf_cursor where, weft_value *condition, wf_terms result_types, bool has_else,
                     const weft_op *origin);
/* One without values is left out of the text where it may be. */
weft_op *wf_build_yield(weft_block *block, wf_values values, const weft_op *origin);

#endif
