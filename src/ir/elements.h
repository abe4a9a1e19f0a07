/* The elements of dense attributes, as numbers. */
#ifndef WEFT_IR_ELEMENTS_H
#define WEFT_IR_ELEMENTS_H

#include "ir/term.h"

/* These two take a WF_ELEMENTS term. The first is false for a resource or a sparse one. */
bool wf_has_inline_elements(const wf_term *elements);
/* Whether it is written as one value for all. */
bool wf_is_splat(const wf_term *elements);

/* `count` is the number of elements, or 1 for a splat. False if the attribute is no dense<...> of
 * such numbers. */
bool wf_read_ints(const wf_term *attr, int64_t *values, size_t count);
bool wf_read_floats(const wf_term *attr, double *values, size_t count);

/* The elements of a dense or dense_resource attribute as they lie in little-endian memory, with a
 * byte for an i1. A splat gives one element. `data` is NULL unless they are integers or f32. */
wf_str wf_read_raw_elements(wf_arena *arena, const wf_term *attr);
/* The reverse, for all the elements. */
const wf_term *wf_raw_elements(wf_arena *arena, const wf_term *type, wf_str bytes);

/* Of a tensor of rank 1, or else a splat of the one value. */
const wf_term *wf_int_elements(const wf_term *type, wf_ints values);

#endif
