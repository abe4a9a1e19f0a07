#include "plan/memrefs.h"

#include "dialect/weft/build.h"
#include "target/layout.h"

const wf_term *wf_memref_type_for(const wf_tensor *tensor, wf_ints shape, wf_space space)
{
    return wf_buffer_type(tensor->type->module, shape, wf_scalar_of(wf_element_type(tensor->type)),
                          space);
}

const wf_term *wf_memref_layout_for(const wf_device *device, const wf_tensor *tensor, wf_ints shape,
                                    wf_space space)
{
    if (!tensor->layout && !(tensor->is_untiled && space == WF_SPACE_L1))
        return NULL;
    if (tensor->layout && space == tensor->space)
        return tensor->layout;
    wf_layout own;
    const wf_term *element =
        wf_layout_read(tensor->layout, &own) ? own.element : wf_element_type(tensor->type);
    return wf_interleaved_layout(
        wf_shaped_type(tensor->type->module, WF_TENSOR_TYPE, shape, WF_TERMS(element)), device,
        wf_layout_buffer_type(tensor->type->module, space), false);
}

weft_value *wf_build_buffer(wf_builder b, const wf_device *device, const wf_tensor *tensor,
                            const wf_box *part, wf_space space, const wf_l1_range *range)
{
    int64_t sizes[WF_MOST_DIMS];
    wf_ints shape = wf_part_shape(tensor, part, sizes);
    const wf_term *attributes = wf_layout_attributes(
        tensor->type->module, wf_memref_layout_for(device, tensor, shape, space));
    weft_op *alloc =
        wf_build_alloc(b.where, wf_memref_type_for(tensor, shape, space), attributes, b.origin);
    if (range)
        wf_set_alloc_range(alloc, *range);
    return wf_result(alloc, 0);
}
