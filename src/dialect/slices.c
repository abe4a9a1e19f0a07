#include "dialect/slices.h"

#include "dialect/buffer_ops.h"
#include "ir/attr.h"
#include "ir/elements.h"
#include "ir/module.h"
#include "ir/type.h"

bool wf_can_slice_literal(const weft_value *whole)
{
    const wf_term *data = wf_literal_of(whole);
    if (!data || !wf_has_inline_elements(data) || !wf_same(wf_child(data, 0), whole->type) ||
        !wf_has_static_shape(whole->type) || wf_shape(whole->type).count != 1)
        return false;
    const wf_term *integer = wf_as(wf_element_type(whole->type), WF_INTEGER_TYPE);
    return integer && wf_int_at(integer, 0) > 1 && wf_int_at(integer, 0) < 64;
}

static weft_value *literal_slice(wf_builder b, const weft_value *whole, wf_interval part,
                                 const wf_term *type)
{
    const wf_term *data = wf_literal_of(whole);
    if (wf_is_splat(data)) {
        data = wf_term_with_child(data, 0, type);
    } else {
        wf_arena *scratch = wf_scratch_open(wf_module_heap(type->module));
        size_t count = (size_t)wf_element_count(whole->type);
        int64_t *values = WF_NEW_ARRAY(scratch, int64_t, count);
        wf_read_ints(data, values, count);
        data = wf_int_elements(type, (wf_ints){values + part.begin, (size_t)wf_length(part)});
        wf_arena_close(scratch);
    }
    weft_op *literal = wf_build_like(b.where, wf_value_op(whole), (wf_values){0}, WF_TERMS(type));
    wf_set_literal_data(literal, data);
    return wf_result(literal, 0);
}

bool wf_can_slice(const wf_op_row *row, const wf_term *type)
{
    const wf_tensor_builders *own = wf_builders_of(row);
    return !own->can_slice || own->can_slice(wf_element_type(type));
}

static const wf_tensor_builders *slicer_of(const wf_op_row *row, const wf_term *type)
{
    return wf_can_slice(row, type) ? wf_builders_of(row) : &wf_upstream_builders;
}

weft_value *wf_build_slice(wf_builder b, const wf_op_row *row, weft_value *whole,
                           const wf_box *part)
{
    int64_t sizes[WF_MOST_DIMS], begins[WF_MOST_DIMS];
    const wf_term *type =
        part ? wf_with_shape(whole->type, wf_box_shape(part, sizes)) : whole->type;
    if (type == whole->type)
        return whole;
    if (wf_can_slice_literal(whole))
        return literal_slice(b, whole, part->dims[0], type);
    for (size_t dim = 0; dim < part->rank; dim++)
        begins[dim] = part->dims[dim].begin;
    return slicer_of(row, type)->slice(b, whole, begins, type);
}

weft_value *wf_build_concat(wf_builder b, const wf_op_row *row, wf_values parts, size_t dim)
{
    if (parts.count == 1)
        return parts.items[0];
    const wf_term *first = parts.items[0]->type;
    wf_box box = wf_whole_box(wf_shape(first));
    for (size_t i = 1; i < parts.count; i++)
        box.dims[dim].end += wf_shape(parts.items[i]->type).items[dim];
    int64_t sizes[WF_MOST_DIMS];
    return slicer_of(row, first)
        ->concat(b, parts, dim, wf_with_shape(first, wf_box_shape(&box, sizes)));
}
