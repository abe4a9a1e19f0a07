#include "dialect/tensor_build.h"

#include "ir/attr.h"
#include "ir/module.h"

weft_value *wf_build_named(wf_builder b, const char *name, wf_values operands, const wf_term *type,
                           wf_terms properties)
{
    weft_module *module = b.where.block->module;
    wf_op_parts parts = {.name = wf_op_name_get(module, wf_str_of(name)),
                         .operands = operands,
                         .result_types = WF_TERMS(type),
                         .properties = properties.count ? wf_dictionary(module, properties) : NULL,
                         .origin = b.origin};
    return wf_result(wf_op_create(b.where, &parts), 0);
}

weft_value *wf_build_empty(wf_builder b, const wf_term *type)
{
    return wf_build_named(b, "tensor.empty", (wf_values){0}, type, WF_NO_TERMS);
}

void wf_pad_piece(const wf_piece *piece)
{
    int64_t padding[2 * WF_MOST_DIMS];
    for (size_t dim = 0; dim < piece->nest->rank; dim++) {
        wf_interval sides = wf_padding_of_piece(piece, 0, dim);
        padding[2 * dim] = sides.begin;
        padding[2 * dim + 1] = sides.end;
    }
    wf_descriptor_of(piece->op)->row->builders->set_padding(
        piece->op, (wf_ints){padding, 2 * piece->nest->rank});
}
