#include "dialect/buffer_ops.h"

#include "ir/attr.h"
#include "ir/func.h"
#include "ir/module.h"
#include "ir/type.h"

static const char *const space_names[] = {[WF_SPACE_DRAM] = "dram",
                                          [WF_SPACE_L1] = "l1",
                                          [WF_SPACE_HOST] = "host",
                                          [WF_SPACE_LOCAL] = "local",
                                          [WF_SPACE_OTHER] = "dram"};

wf_space wf_space_of(const wf_term *memref)
{
    const wf_term *attr = wf_memref_space(memref);
    if (!attr || wf_int_or(attr, 1) == 0)
        return WF_SPACE_DRAM;
    wf_str name = wf_string_value(attr);
    if (wf_is_ttcore_attr(attr, "memory_space") ||
        wf_str_is(wf_dialect_name(attr), "ttnn.buffer_type")) {
        name = wf_dialect_body(attr);
        if (wf_str_is(name, "l1_small"))
            return WF_SPACE_L1;
        if (wf_str_is(name, "system") || wf_str_is(name, "system_memory"))
            return WF_SPACE_HOST;
    }
    if (wf_str_is(wf_dialect_name(attr), "gpu.address_space")) {
        name = wf_dialect_body(attr);
        if (wf_str_is(name, "workgroup"))
            return WF_SPACE_L1;
    }
    for (wf_space space = WF_SPACE_DRAM; space < WF_SPACE_OTHER; space++)
        if (wf_str_is_any_case(name, space_names[space]))
            return space;
    return wf_str_is_any_case(name, "global") ? WF_SPACE_DRAM : WF_SPACE_OTHER;
}

const char *wf_space_name(wf_space space)
{
    return space_names[space];
}

const wf_term *wf_buffer_type(weft_module *module, wf_ints shape, const wf_term *element,
                              wf_space space)
{
    const wf_term *name = wf_string_attr(module, wf_str_of(space_names[space]));
    return wf_shaped_type(module, WF_MEMREF_TYPE, shape, WF_TERMS(element, name));
}

bool wf_is_local_copy(const weft_op *copy)
{
    for (size_t i = 1; i < copy->operand_count; i++)
        if (wf_space_of(wf_operand_type(copy, i)) == WF_SPACE_LOCAL)
            return true;
    return false;
}

size_t wf_compute_in_count(const weft_op *compute)
{
    return compute->operand_count - (size_t)wf_int_or(wf_attr(compute, "outs"), 0);
}

const wf_term *wf_segment_properties(weft_module *module, wf_ints sizes)
{
    return wf_dictionary_with(module, NULL, "operandSegmentSizes",
                              wf_dense_array_attr(module, "i32", sizes));
}

weft_op *wf_build_alloc(wf_cursor where, const wf_term *type, const wf_term *attributes,
                        const weft_op *origin)
{
    const wf_term *properties = wf_segment_properties(where.block->module, WF_INTS(0, 0));
    return wf_op_create(where, &(wf_op_parts){.code = WF_OP_ALLOC,
                                              .result_types = WF_TERMS(type),
                                              .properties = properties,
                                              .attributes = attributes,
                                              .origin = origin});
}

weft_op *wf_build_dealloc(wf_cursor where, weft_value *buffer, const weft_op *origin)
{
    return wf_op_create(
        where,
        &(wf_op_parts){.code = WF_OP_DEALLOC, .operands = WF_VALUES(buffer), .origin = origin});
}

weft_op *wf_build_reinterpret_cast(wf_cursor where, weft_value *source, const wf_term *type,
                                   int64_t offset, const int64_t *strides, const weft_op *origin)
{
    weft_module *module = where.block->module;
    wf_ints shape = wf_shape(type);
    const wf_term *entries[] = {
        wf_child(wf_segment_properties(module, WF_INTS(1, 0, 0, 0)), 0),
        wf_entry(module, "static_offsets", wf_dense_array_attr(module, "i64", WF_INTS(offset))),
        wf_entry(module, "static_sizes", wf_dense_array_attr(module, "i64", shape)),
        wf_entry(module, "static_strides",
                 wf_dense_array_attr(module, "i64", (wf_ints){strides, shape.count}))};
    const wf_term *properties = wf_dictionary(module, (wf_terms){entries, WF_COUNT_OF(entries)});
    return wf_op_create(where, &(wf_op_parts){.code = WF_OP_REINTERPRET_CAST,
                                              .operands = WF_VALUES(source),
                                              .result_types = WF_TERMS(type),
                                              .properties = properties,
                                              .origin = origin});
}

weft_op *wf_build_like(wf_cursor where, const weft_op *model, wf_values operands,
                       wf_terms result_types)
{
    weft_op *op = wf_op_create(where, &(wf_op_parts){.name = model->name,
                                                     .operands = operands,
                                                     .result_types = result_types,
                                                     .properties = model->properties,
                                                     .attributes = model->attributes,
                                                     .origin = model});
    op->form = model->form;
    wf_op_set_syntax(op, wf_syntax(model));
    return op;
}
