/* The memrefs that stand for a plan's tensors. */
#ifndef WEFT_PLAN_MEMREFS_H
#define WEFT_PLAN_MEMREFS_H

#include "dialect/tensor_build.h"
#include "dialect/weft/weft.h"
#include "plan/parts.h"

const wf_term *wf_memref_type_for(const wf_tensor *tensor, wf_ints shape, wf_space space);
/* The weft.layout of a buffer for the tensor, or NULL if it is stored in the usual way. */
const wf_term *wf_memref_layout_for(const wf_device *device, const wf_tensor *tensor, wf_ints shape,
                                    wf_space space);
/* `range` is NULL for a buffer that has no address. */
weft_value *wf_build_buffer(wf_builder b, const wf_device *device, const wf_tensor *tensor,
                            const wf_box *part, wf_space space, const wf_l1_range *range);

#endif
