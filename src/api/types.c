/* Making and reading types. */
#include "api/terms.h"
#include "dialect/buffer_ops.h"
#include "ir/attr.h"
#include "ir/type.h"

static const weft_type *wrap(const wf_term *term)
{
    return (const weft_type *)term;
}

const weft_type *weft_type_parse(weft_module *module, const char *text)
{
    const wf_term *term = wf_parse_public_term(module, __func__, text);
    if (!term || wf_is_type(term))
        return wrap(term);
    wf_misuse(module->context, __func__, "'%s' is an attribute, not a type", text);
    return NULL;
}

const weft_type *weft_type_scalar(weft_module *module, const char *name)
{
    if (!module || !wf_check_given(module->context, __func__, name, "the name"))
        return NULL;
    WF_GUARD(guard, module->context, NULL);
    const wf_term *type =
        wf_str_is_identifier(wf_str_of(name)) ? wf_scalar_type(module, wf_str_of(name)) : NULL;
    wf_guard_leave(&guard);
    if (!type)
        wf_misuse(module->context, __func__, "'%s' is not a scalar type", name);
    return wrap(type);
}

static bool check_shaped(weft_module *module, const char *caller, wf_ints shape,
                         const weft_type *element, bool in_memref)
{
    if (!module || !wf_check_shape(module->context, caller, shape.items, shape.count) ||
        !wf_check_term(module, caller, element))
        return false;
    return wf_can_be_element(wf_term_of(element), in_memref) ||
           wf_misuse(module->context, caller, "that type cannot be an element");
}

const weft_type *weft_type_tensor(weft_module *module, const int64_t *shape, size_t rank,
                                  const weft_type *element, const weft_attr *encoding)
{
    wf_ints dims = {shape, rank};
    if (!check_shaped(module, __func__, dims, element, false) ||
        (encoding && !wf_check_term(module, __func__, encoding)))
        return NULL;
    WF_GUARD(guard, module->context, NULL);
    const wf_term *type = wf_shaped_type(module, WF_TENSOR_TYPE, dims,
                                         WF_TERMS(wf_term_of(element), wf_term_of(encoding)));
    wf_guard_leave(&guard);
    return wrap(wf_within_limits(__func__, type));
}

const weft_type *weft_type_memref(weft_module *module, const int64_t *shape, size_t rank,
                                  const weft_type *element, const char *space)
{
    wf_ints dims = {shape, rank};
    if (!check_shaped(module, __func__, dims, element, true))
        return NULL;
    WF_GUARD(guard, module->context, NULL);
    const wf_term *name = space ? wf_string_attr(module, wf_str_of(space)) : NULL;
    const wf_term *type =
        wf_shaped_type(module, WF_MEMREF_TYPE, dims, WF_TERMS(wf_term_of(element), name));
    wf_guard_leave(&guard);
    return wrap(wf_within_limits(__func__, type));
}

const weft_type *weft_type_function(weft_module *module, const weft_type *const *inputs,
                                    size_t input_count, const weft_type *const *results,
                                    size_t result_count)
{
    if (!module || !wf_check_types(module, __func__, inputs, input_count) ||
        !wf_check_types(module, __func__, results, result_count))
        return NULL;
    WF_GUARD(guard, module->context, NULL);
    wf_arena *scratch = wf_scratch_open(wf_module_heap(module));
    const wf_term *type = wf_function_type(module, wf_terms_of_types(scratch, inputs, input_count),
                                           wf_terms_of_types(scratch, results, result_count));
    wf_arena_close(scratch);
    wf_guard_leave(&guard);
    return wrap(wf_within_limits(__func__, type));
}

weft_type_kind weft_type_kind_of(const weft_type *type)
{
    static const weft_type_kind kinds[] = {
        [WF_INTEGER_TYPE] = WEFT_TYPE_INTEGER,   [WF_FLOAT_TYPE] = WEFT_TYPE_FLOAT,
        [WF_INDEX_TYPE] = WEFT_TYPE_INDEX,       [WF_TENSOR_TYPE] = WEFT_TYPE_TENSOR,
        [WF_MEMREF_TYPE] = WEFT_TYPE_MEMREF,     [WF_TILE_TYPE] = WEFT_TYPE_TILE,
        [WF_FUNCTION_TYPE] = WEFT_TYPE_FUNCTION,
    };
    const wf_term *term = wf_resolve(wf_term_of(type));
    return term && term->kind < WF_COUNT_OF(kinds) ? kinds[term->kind] : WEFT_TYPE_OTHER;
}

bool weft_type_equal(const weft_type *a, const weft_type *b)
{
    return wf_public_terms_equal(__func__, wf_term_of(a), wf_term_of(b));
}

const char *weft_type_text(const weft_type *type)
{
    return wf_public_term_text(wf_term_of(type));
}

size_t weft_type_width(const weft_type *type)
{
    weft_type_kind kind = weft_type_kind_of(type);
    bool has_width = kind == WEFT_TYPE_INTEGER || kind == WEFT_TYPE_FLOAT;
    return has_width ? (size_t)wf_int_at(wf_resolve(wf_term_of(type)), 0) : 0;
}

size_t weft_type_rank(const weft_type *type)
{
    weft_type_kind kind = weft_type_kind_of(type);
    bool ranked = kind == WEFT_TYPE_TENSOR || kind == WEFT_TYPE_MEMREF || kind == WEFT_TYPE_TILE;
    return ranked ? wf_shape(wf_term_of(type)).count : 0;
}

int64_t weft_type_dim(const weft_type *type, size_t index)
{
    return index < weft_type_rank(type) ? wf_shape(wf_term_of(type)).items[index] : 0;
}

const weft_type *weft_type_element(const weft_type *type)
{
    const wf_term *term = wf_term_of(type);
    return wf_is_tensor(term) || wf_is_memref(term) ? wrap(wf_element_type(term)) : NULL;
}

const weft_attr *weft_type_layout(const weft_type *type)
{
    const wf_term *term = wf_term_of(type);
    if (wf_is_tensor(term))
        return (const weft_attr *)wf_tensor_encoding(term);
    return wf_is_memref(term) ? (const weft_attr *)wf_memref_layout(term) : NULL;
}

bool weft_type_strides(const weft_type *type, int64_t *strides, int64_t *offset)
{
    int64_t all[WF_MAX_RANK];
    size_t rank = weft_type_rank(type);
    if ((rank && !strides) || !offset || !wf_memref_strides(wf_term_of(type), all, offset))
        return false;
    for (size_t i = 0; i < rank; i++)
        strides[i] = all[i];
    return true;
}

const char *weft_type_space(const weft_type *type)
{
    const wf_term *term = wf_term_of(type);
    if (!wf_is_memref(term))
        return NULL;
    WF_GUARD(guard, term->module->context, NULL);
    wf_space space = wf_space_of(term);
    wf_guard_leave(&guard);
    return wf_space_name(space);
}

size_t weft_type_input_count(const weft_type *type)
{
    return wf_as(wf_term_of(type), WF_FUNCTION_TYPE) ? wf_function_inputs(wf_term_of(type)).count
                                                     : 0;
}

const weft_type *weft_type_input(const weft_type *type, size_t index)
{
    if (index >= weft_type_input_count(type))
        return NULL;
    return wrap(wf_function_inputs(wf_term_of(type)).items[index]);
}

size_t weft_type_result_count(const weft_type *type)
{
    return wf_as(wf_term_of(type), WF_FUNCTION_TYPE) ? wf_function_results(wf_term_of(type)).count
                                                     : 0;
}

const weft_type *weft_type_result(const weft_type *type, size_t index)
{
    if (index >= weft_type_result_count(type))
        return NULL;
    return wrap(wf_function_results(wf_term_of(type)).items[index]);
}
