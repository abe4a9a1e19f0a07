/* Replacing terms wherever they occur. */
#ifndef WEFT_IR_REWRITE_H
#define WEFT_IR_REWRITE_H

#include "ir/op.h"

/* Gets each distinct term once, after its children have been rewritten, and returns it or its
 * replacement. `offset` is where it was first met: at an op, an argument or an alias.
 * An alias must be returned as it is; to change one, replace what it names. */
typedef const wf_term *wf_rewrite_fn(void *user, const wf_term *term, uint32_t offset);

/* Rewrites the whole module in source order, ops first: types of values and uses, properties,
 * attributes, locations, the text of opaque ops, and alias definitions. An alias whose value
 * changes is redefined under the same name. A function that changes nothing makes it a search. */
void wf_rewrite_module(weft_module *module, wf_rewrite_fn *rewrite, void *user);

#endif
