/* Cutting the data of a literal, so that a part of it is a literal too. */
#ifndef WEFT_DIALECT_LITERAL_SLICE_H
#define WEFT_DIALECT_LITERAL_SLICE_H

#include "dialect/access.h"

/* Whether it is a dense<...>, and not a resource or sparse. */
bool wf_has_inline_elements(const wf_term *data);

/* A new literal with a part of one of rank 1, such as the multipliers of a tosa.rescale, which must
 * be a literal. NULL if `whole` is anything else, or its elements are not in its text. */
weft_value *wf_build_literal_slice(wf_cursor where, const weft_value *whole, wf_interval part);

#endif
