/* SSA names. A value that was read keeps its name; a new one has only a hint, until it is settled
 * against the other names of its function. */
#ifndef WEFT_IR_NAMES_H
#define WEFT_IR_NAMES_H

#include "ir/op.h"
#include "support/map.h"

/* Asks for this name, which is copied. An empty hint asks for a number. */
void wf_name_value(weft_value *value, wf_str hint);
/* Asks for the name of `other` with a suffix such as "_l1", which may be empty. */
void wf_name_after(weft_value *value, const weft_value *other, const char *suffix);
/* As %7 has, where %x has not. */
bool wf_has_numbered_name(const weft_value *value);
/* Turns the names that an op and all within it define back into hints, since they may clash
 * where it has been moved to. */
void wf_unsettle_names(weft_op *op);
/* Makes every hint a valid name that clashes with no other. The printer calls it. */
void wf_settle_names(weft_module *module);

/* What fills the holes in an opaque op's text; none for any other op. */
wf_terms wf_opaque_pieces(const weft_op *op);
/* The name that such a piece binds, without the %; else empty. */
wf_str wf_bound_name(const wf_term *piece);

/* Gives bb0, bb1 and so on, skipping the labels that the region has. */
typedef struct wf_labels {
    const weft_region *region;
    wf_map taken; /* its arena holds the labels */
    size_t next_number;
} wf_labels;
wf_str wf_fresh_label(wf_labels *labels);

/* %name or %name#index, as a use spells it. */
void wf_put_value(wf_text *text, const weft_value *value);
/* The same for a message. A new value shows its hint. */
const char *wf_spell_value(wf_arena *arena, const weft_value *value);

#endif
