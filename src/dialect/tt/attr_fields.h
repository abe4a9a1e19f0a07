/* The fields of a dialect's attribute, which the parser keeps as text: the parts between the commas
 * of #dialect.name<a, <b, c>, key = d>. */
#ifndef WEFT_DIALECT_TT_ATTR_FIELDS_H
#define WEFT_DIALECT_TT_ATTR_FIELDS_H

#include "ir/term.h"

/* A piece of a term's template, with the children that fill its holes. */
typedef struct wf_field {
    wf_str text;
    wf_terms children;
} wf_field;

/* All the fields of an attribute, as one; empty unless it is a dialect's. */
wf_field wf_fields_of(const wf_term *attr);
/* Cuts the first field off *rest. False when there is none. */
bool wf_next_field(wf_field *rest, wf_field *field);
/* Whether it starts with "key =", which is then cut off. */
bool wf_take_key(wf_field *field, const char *key);
/* The term that is all of the field, or NULL. */
const wf_term *wf_field_term(wf_field field);
/* What stands between the brackets of <x> or #dialect.name<x>; else the field itself. */
wf_field wf_field_inside(wf_field field);
/* Reads 8x8 and the like. Returns how many extents there are, or 0 if the text is anything else. */
size_t wf_read_extents(wf_str text, int64_t extents[WF_MAX_RANK]);

/* #NAME<FIELDS>. */
const wf_term *wf_attr_of_fields(weft_module *module, const char *name, const wf_field *fields,
                                 size_t count);

#endif
