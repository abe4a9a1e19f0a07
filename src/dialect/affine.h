/* affine.apply, min and max. Their operands are the inputs of their map (see ir/affine_map.h). */
#ifndef WEFT_DIALECT_AFFINE_H
#define WEFT_DIALECT_AFFINE_H

#include "dialect/element.h"
#include "dialect/tags.h"
#include "ir/affine_map.h"

/* False unless it is one of the three, with an operand for each input and the results it needs. */
bool wf_applied_map(const weft_op *op, wf_affine_map *map);
/* `inputs` has the dims and then the symbols. */
const wf_scalar *wf_affine_scalar(wf_site *site, wf_affine_expression expression,
                                  const wf_scalar *const *inputs);

#endif
