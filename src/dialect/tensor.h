/* The parts of the tensor dialect's ops. */
#ifndef WEFT_DIALECT_TENSOR_H
#define WEFT_DIALECT_TENSOR_H

#include "dialect/element.h"
#include "dialect/memref/memref.h"
#include "dialect/tensor_build.h"

/* Where a tensor.extract_slice or insert_slice lies in its larger tensor. */
typedef struct wf_tensor_slice {
    size_t rank;
    wf_mixed offsets[WF_MOST_DIMS];
    int64_t sizes[WF_MOST_DIMS], strides[WF_MOST_DIMS];
} wf_tensor_slice;

/* False for any other op, and for one with a dynamic size or stride. */
bool wf_read_tensor_slice(const weft_op *op, wf_tensor_slice *slice);
weft_value *wf_build_extract_slice(wf_builder b, weft_value *whole, const wf_tensor_slice *slice);
weft_value *wf_build_insert_slice(wf_builder b, weft_value *part, weft_value *whole,
                                  const wf_tensor_slice *slice);
/* `padding` has the amounts before and after each dim in turn. */
weft_value *wf_build_tensor_pad(wf_builder b, weft_value *source, wf_ints padding,
                                weft_value *scalar);
/* To any shape of as many elements, in two ops at most. */
weft_value *wf_build_tensor_reshape(wf_builder b, weft_value *source, wf_ints shape);

/* tensor_elements.c */
wf_element_fn wf_tensor_slice_element, wf_tensor_update_element, wf_tensor_list_element,
    wf_tensor_pad_element, wf_tensor_generate_element, wf_tensor_extract_element,
    wf_tensor_insert_element;
/* Where an element of a slice lies in its larger tensor, which has this shape. A slice at an offset
 * that data gives is moved back inside. */
void wf_index_in_whole(wf_expander *x, const wf_tensor_slice *slice, wf_ints whole, wf_ints part,
                       const wf_scalar *const *part_index, const wf_scalar **index);

#endif
