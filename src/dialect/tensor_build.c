#include "dialect/tensor_build.h"

#include "dialect/literal_slice.h"
#include "ir/attr.h"
#include "ir/module.h"
#include "ir/type.h"

const wf_term *wf_i32_array_attr(weft_module *module, wf_ints values)
{
    const wf_term *items[WF_MAX_RANK];
    for (size_t i = 0; i < values.count; i++)
        items[i] = wf_typed_int_attr(module, values.items[i], "i32");
    return wf_array_attr(module, (wf_terms){items, values.count});
}

const wf_term *wf_resized_type(const wf_term *type, size_t dim, int64_t extent)
{
    int64_t sizes[WF_MAX_RANK];
    wf_ints shape = wf_shape(type);
    if (shape.items[dim] == extent)
        return type;
    memcpy(sizes, shape.items, shape.count * sizeof *sizes);
    sizes[dim] = extent;
    return wf_shaped_type(type->module, WF_TENSOR_TYPE, (wf_ints){sizes, shape.count},
                          wf_children(wf_resolve(type)));
}

static weft_value *build(wf_cursor where, const char *name, wf_values operands, const wf_term *type,
                         wf_terms properties, const weft_op *origin)
{
    weft_module *module = where.block->module;
    return wf_result(
        wf_op_create(where,
                     &(wf_op_parts){.name = wf_op_name_get(module, wf_str_of(name)),
                                    .operands = operands,
                                    .result_types = WF_TERMS(type),
                                    .properties =
                                        properties.count ? wf_dictionary(module, properties) : NULL,
                                    .origin = origin}),
        0);
}

static wf_ints ones(int64_t *storage, size_t count)
{
    for (size_t i = 0; i < count; i++)
        storage[i] = 1;
    return (wf_ints){storage, count};
}

static weft_value *ttir_slice(wf_cursor where, weft_value *whole, const int64_t *begins,
                              const wf_term *type, const weft_op *origin)
{
    weft_module *module = type->module;
    wf_ints shape = wf_shape(type);
    int64_t ends[WF_MAX_RANK], steps[WF_MAX_RANK];
    for (size_t i = 0; i < shape.count; i++)
        ends[i] = begins[i] + shape.items[i];
    const wf_term *entries[3];
    entries[0] =
        wf_entry(module, "begins", wf_i32_array_attr(module, (wf_ints){begins, shape.count}));
    entries[1] = wf_entry(module, "ends", wf_i32_array_attr(module, (wf_ints){ends, shape.count}));
    entries[2] = wf_entry(module, "step", wf_i32_array_attr(module, ones(steps, shape.count)));
    return build(where, "ttir.slice_static", WF_VALUES(whole), type, (wf_terms){entries, 3},
                 origin);
}

static weft_value *concat(wf_cursor where, const char *name, wf_values parts, const wf_term *dim,
                          const char *key, const wf_term *type, const weft_op *origin)
{
    return build(where, name, parts, type, WF_TERMS(wf_entry(type->module, key, dim)), origin);
}

static weft_value *ttir_concat(wf_cursor where, wf_values parts, size_t dim, const wf_term *type,
                               const weft_op *origin)
{
    return concat(where, "ttir.concat", parts,
                  wf_typed_int_attr(type->module, (int64_t)dim, "si32"), "dim", type, origin);
}

const wf_tensor_builders wf_ttir_builders = {ttir_slice, ttir_concat};

weft_value *wf_build_tosa_shape(wf_cursor where, wf_ints values, const weft_op *origin)
{
    weft_module *module = where.block->module;
    const wf_term *held = wf_shaped_type(module, WF_TENSOR_TYPE, WF_INTS((int64_t)values.count),
                                         WF_TERMS(wf_scalar_type(module, WF_STR("index"))));
    wf_text *text = wf_template(module);
    wf_putf(text, "!tosa.shape<%zu>", values.count);
    const wf_term *type = wf_term_leaf(module, WF_DIALECT_TYPE, wf_text_str(text));
    text = wf_template(module);
    wf_put(text, "dense<[");
    for (size_t i = 0; i < values.count; i++) {
        wf_put(text, i ? ", " : "");
        wf_put_int(text, values.items[i]);
    }
    wf_put_str(text, WF_STR("]> : \0"));
    const wf_term *elements =
        wf_term_get(module, WF_ELEMENTS, wf_text_str(text), WF_NO_INTS, WF_TERMS(held));
    return build(where, "tosa.const_shape", (wf_values){0}, type,
                 WF_TERMS(wf_entry(module, "values", elements)), origin);
}

static weft_value *tosa_slice(wf_cursor where, weft_value *whole, const int64_t *begins,
                              const wf_term *type, const weft_op *origin)
{
    weft_value *start = wf_build_tosa_shape(where, (wf_ints){begins, wf_shape(type).count}, origin);
    weft_value *size = wf_build_tosa_shape(where, wf_shape(type), origin);
    return build(where, "tosa.slice", WF_VALUES(whole, start, size), type, WF_NO_TERMS, origin);
}

static weft_value *tosa_concat(wf_cursor where, wf_values parts, size_t dim, const wf_term *type,
                               const weft_op *origin)
{
    return concat(where, "tosa.concat", parts, wf_typed_int_attr(type->module, (int64_t)dim, "i32"),
                  "axis", type, origin);
}

const wf_tensor_builders wf_tosa_builders = {tosa_slice, tosa_concat};

static weft_value *tensor_slice(wf_cursor where, weft_value *whole, const int64_t *begins,
                                const wf_term *type, const weft_op *origin)
{
    weft_module *module = type->module;
    wf_ints shape = wf_shape(type);
    int64_t steps[WF_MAX_RANK];
    const wf_term *entries[4];
    entries[0] = wf_entry(module, "operandSegmentSizes",
                          wf_dense_array_attr(module, "i32", WF_INTS(1, 0, 0, 0)));
    entries[1] = wf_entry(module, "static_offsets",
                          wf_dense_array_attr(module, "i64", (wf_ints){begins, shape.count}));
    entries[2] = wf_entry(module, "static_sizes", wf_dense_array_attr(module, "i64", shape));
    entries[3] = wf_entry(module, "static_strides",
                          wf_dense_array_attr(module, "i64", ones(steps, shape.count)));
    return build(where, "tensor.extract_slice", WF_VALUES(whole), type, (wf_terms){entries, 4},
                 origin);
}

static weft_value *tensor_concat(wf_cursor where, wf_values parts, size_t dim, const wf_term *type,
                                 const weft_op *origin)
{
    return concat(where, "tensor.concat", parts,
                  wf_typed_int_attr(type->module, (int64_t)dim, "i64"), "dim", type, origin);
}

static const wf_tensor_builders *builders_of(const wf_op_row *row)
{
    static const wf_tensor_builders upstream = {tensor_slice, tensor_concat};
    return row->builders ? row->builders : &upstream;
}

weft_value *wf_build_slice(wf_cursor where, const wf_op_row *row, weft_value *whole, size_t dim,
                           wf_interval part, const weft_op *origin)
{
    const wf_term *type = wf_resized_type(whole->type, dim, part.end - part.begin);
    int64_t begins[WF_MAX_RANK] = {0};
    begins[dim] = part.begin;
    if (type == whole->type)
        return whole;
    weft_value *literal = wf_build_literal_slice(where, whole, part);
    return literal ? literal : builders_of(row)->slice(where, whole, begins, type, origin);
}

weft_value *wf_build_concat(wf_cursor where, const wf_op_row *row, wf_values parts, size_t dim,
                            const weft_op *origin)
{
    if (parts.count == 1)
        return parts.items[0];
    int64_t extent = 0;
    WF_EACH (weft_value *const, part, parts)
        extent += wf_shape((*part)->type).items[dim];
    return builders_of(row)->concat(where, parts, dim,
                                    wf_resized_type(parts.items[0]->type, dim, extent), origin);
}
