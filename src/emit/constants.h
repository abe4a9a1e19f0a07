/* The const arrays of an emitted file. Literals with equal contents share one array. */
#ifndef WEFT_EMIT_CONSTANTS_H
#define WEFT_EMIT_CONSTANTS_H

#include "emit/print.h"

typedef struct wf_c_constants {
    wf_map *names;
    wf_map by_array, by_content[WF_F32 + 1], fills;
    WF_VEC(struct wf_c_constant *) all;
} wf_c_constants;

void wf_start_constants(wf_c_constants *constants, wf_map *names);
/* C for the address of the literal's first element. The array is defined only if some call has
 * `is_used` set. */
const char *wf_name_constant(wf_c_constants *constants, const wf_array *literal, bool is_used);
void wf_put_constants(wf_text *out, wf_c_printer *printer, const wf_c_constants *constants);
/* Whether any array is written as a string. With `of_several_bytes`, only those count whose
 * elements are wider than a byte, and so depend on the order of bytes. */
bool wf_has_packed_constant(const wf_c_constants *constants, bool of_several_bytes);

#endif
