#include "dialect/memref/memref.h"
#include "dialect/buffer_ops.h"
#include "ir/attr.h"
#include "ir/module.h"
#include "ir/type.h"

static const char *const list_keys[] = {"static_offsets", "static_sizes", "static_strides"};

size_t wf_read_view_list(const weft_op *op, wf_view_list list, wf_mixed items[WF_MAX_RANK])
{
    bool expands = wf_code(op) == WF_OP_EXPAND_SHAPE;
    size_t operand = 1;
    wf_ints constants = expands ? wf_op_ints(op, "static_output_shape") : WF_NO_INTS;
    if (expands && !constants.count)
        constants = wf_shape(wf_result(op, 0)->type);
    for (size_t i = 0; !expands && i <= list && i < WF_COUNT_OF(list_keys); i++) {
        operand += wf_count_dynamic(constants);
        constants = wf_op_ints(op, list_keys[i]);
    }
    for (size_t i = 0; i < constants.count; i++) {
        bool is_dynamic = constants.items[i] == WF_UNKNOWN;
        items[i] = (wf_mixed){constants.items[i], is_dynamic ? wf_operand(op, operand++) : NULL};
    }
    return constants.count;
}

int64_t wf_alloc_alignment(const weft_op *alloc)
{
    return wf_max(wf_int_or(wf_attr(alloc, "alignment"), 1), 1);
}

size_t wf_reassociated_dims(const weft_op *op, size_t group)
{
    return wf_resolve(wf_child(wf_resolve(wf_attr(op, "reassociation")), group))->child_count;
}

static wf_subscripted subscripted(const wf_format_match *match, size_t group)
{
    return (wf_subscripted){match->groups[group].first, match->groups[group + 1]};
}

bool wf_read_memref_dma(const weft_op *op, wf_memref_dma *dma)
{
    wf_format_match match;
    wf_tag tag = wf_tag_of(op);
    if ((tag != WF_MEMREF_DMA_START && tag != WF_MEMREF_DMA_WAIT) || !wf_match_format(op, &match))
        return false;
    if (tag == WF_MEMREF_DMA_WAIT)
        *dma = (wf_memref_dma){.tag = subscripted(&match, 0), .count = match.groups[2].first};
    else
        *dma =
            (wf_memref_dma){subscripted(&match, 0), subscripted(&match, 2), subscripted(&match, 5),
                            match.groups[4].first, match.groups[7].count > 0};
    return true;
}

wf_str wf_referenced_symbol(const weft_op *op)
{
    bool is_function = wf_descriptor_of(op)->tag == WF_FUNC_CONSTANT;
    return wf_symbol_name(wf_attr(op, is_function ? "value" : "name"), 0);
}

bool wf_is_constant_global(const weft_op *global)
{
    return wf_tag_of(global) == WF_MEMREF_GLOBAL && wf_is_set(wf_attr(global, "constant"));
}

const wf_term *wf_global_elements(const weft_op *global)
{
    return wf_as(wf_attr(global, "initial_value"), WF_ELEMENTS);
}

weft_value *wf_build_subview(wf_cursor where, weft_value *source, const wf_mixed *offsets,
                             const wf_mixed *sizes, const wf_mixed *strides, const wf_term *type,
                             const weft_op *origin)
{
    weft_module *module = where.block->module;
    const wf_mixed *const lists[] = {offsets, sizes, strides};
    weft_value *operands[1 + 3 * WF_MAX_RANK] = {source};
    size_t count = 1, rank = wf_shape(source->type).count;
    int64_t segments[4] = {1}, constants[WF_MAX_RANK];
    const wf_term *entries[4];
    for (size_t list = 0; list < WF_COUNT_OF(lists); list++) {
        for (size_t i = 0; i < rank; i++) {
            constants[i] = lists[list][i].value ? WF_UNKNOWN : lists[list][i].constant;
            if (lists[list][i].value) {
                operands[count++] = lists[list][i].value;
                segments[list + 1]++;
            }
        }
        entries[list + 1] =
            wf_entry(module, list_keys[list],
                     wf_dense_array_attr(module, "i64", (wf_ints){constants, rank}));
    }
    entries[0] = wf_child(wf_segment_properties(module, (wf_ints){segments, 4}), 0);
    return wf_result(wf_op_create(where, &(wf_op_parts){.code = WF_OP_SUBVIEW,
                                                        .operands = {operands, count},
                                                        .result_types = WF_TERMS(type),
                                                        .properties = wf_dictionary(
                                                            module, (wf_terms){entries, 4}),
                                                        .origin = origin}),
                     0);
}

static weft_value *build_box_view(wf_cursor where, weft_value *dense, const wf_mixed *offsets,
                                  wf_ints shape, bool squeezes, const weft_op *origin)
{
    weft_module *module = where.block->module;
    wf_mixed sizes[WF_MAX_RANK] = {{0}}, steps[WF_MAX_RANK] = {{0}};
    int64_t strides[WF_MAX_RANK], kept[WF_MAX_RANK], first = 0;
    size_t rank = 0;
    wf_memref_strides(dense->type, strides, &first);
    for (size_t dim = 0; dim < shape.count; dim++) {
        sizes[dim] = (wf_mixed){shape.items[dim], NULL};
        steps[dim] = (wf_mixed){1, NULL};
        first = wf_add(first, offsets[dim].value ? WF_UNKNOWN
                                                 : wf_mul(offsets[dim].constant, strides[dim]));
        kept[rank] = shape.items[dim];
        strides[rank] = strides[dim];
        rank += !squeezes || shape.items[dim] != 1;
    }
    const wf_term *layout = wf_strided_attr(module, (wf_ints){strides, rank}, first);
    const wf_term *type = wf_shaped_type(
        module, WF_MEMREF_TYPE, (wf_ints){kept, rank},
        WF_TERMS(wf_element_type(dense->type), layout, wf_memref_space(dense->type)));
    return wf_build_subview(where, dense, offsets, sizes, steps, type, origin);
}

weft_value *wf_build_box_view(wf_cursor where, weft_value *dense, const wf_mixed *offsets,
                              wf_ints shape, const weft_op *origin)
{
    return build_box_view(where, dense, offsets, shape, false, origin);
}

weft_value *wf_build_squeezed_view(wf_cursor where, weft_value *dense, const wf_mixed *offsets,
                                   wf_ints shape, const weft_op *origin)
{
    return build_box_view(where, dense, offsets, shape, true, origin);
}

weft_op *wf_build_global(wf_cursor where, wf_str name, const wf_term *type, const wf_term *elements,
                         int64_t alignment, const weft_op *origin)
{
    weft_module *module = where.block->module;
    const wf_term *properties = NULL;
    const struct {
        const char *key;
        const wf_term *value;
    } entries[] = {{"alignment", alignment ? wf_typed_int_attr(module, alignment, "i64") : NULL},
                   {"constant", elements ? module->unit : NULL},
                   {"initial_value", elements ? elements : module->unit},
                   {"sym_name", wf_string_attr(module, name)},
                   {"sym_visibility", wf_string_attr(module, WF_STR("private"))},
                   {"type", type}};
    for (size_t i = 0; i < WF_COUNT_OF(entries); i++)
        properties = wf_dictionary_with(module, properties, entries[i].key, entries[i].value);
    return wf_op_create(
        where, &(wf_op_parts){.tag = WF_MEMREF_GLOBAL, .properties = properties, .origin = origin});
}

weft_value *wf_build_get_global(wf_cursor where, wf_str name, const wf_term *type,
                                const weft_op *origin)
{
    weft_module *module = where.block->module;
    const wf_term *properties =
        wf_dictionary_with(module, NULL, "name", wf_symbol_attr(module, name));
    return wf_result(wf_op_create(where, &(wf_op_parts){.tag = WF_MEMREF_GET_GLOBAL,
                                                        .result_types = WF_TERMS(type),
                                                        .properties = properties,
                                                        .origin = origin}),
                     0);
}
