#include "ir/type.h"

#include "ir/attr.h"

enum {
    WIDEST_INTEGER = (1 << 24) - 1 /* as in MLIR */
};

static const struct {
    const char *name;
    int64_t width;
} float_types[] = {
    {"f32", 32},       {"bf16", 16},      {"f16", 16},          {"f64", 64},   {"f80", 80},
    {"f128", 128},     {"tf32", 32},      {"f8E5M2", 8},        {"f8E4M3", 8}, {"f8E4M3FN", 8},
    {"f8E5M2FNUZ", 8}, {"f8E4M3FNUZ", 8}, {"f8E4M3B11FNUZ", 8}, {"f8E3M4", 8}, {"f8E8M0FNU", 8},
    {"f4E2M1FN", 4},   {"f6E2M3FN", 6},   {"f6E3M2FN", 6},
};

const wf_term *wf_scalar_type(weft_module *module, wf_str name)
{
    wf_signedness sign = wf_str_starts(name, "si")   ? WF_SIGNED
                         : wf_str_starts(name, "ui") ? WF_UNSIGNED
                                                     : WF_SIGNLESS;
    size_t prefix = sign == WF_SIGNLESS ? 1 : 2;
    uint64_t width;
    if (name.length > prefix && name.data[prefix - 1] == 'i' &&
        wf_parse_unsigned(wf_str_slice(name, prefix, name.length), &width) &&
        width <= WIDEST_INTEGER)
        return wf_term_get(module, WF_INTEGER_TYPE, name, WF_INTS((int64_t)width, sign),
                           WF_NO_TERMS);
    if (wf_str_is(name, "index"))
        return wf_term_leaf(module, WF_INDEX_TYPE, name);
    for (size_t i = 0; i < WF_COUNT_OF(float_types); i++)
        if (wf_str_is(name, float_types[i].name))
            return wf_term_get(module, WF_FLOAT_TYPE, name, WF_INTS(float_types[i].width),
                               WF_NO_TERMS);
    return wf_str_is(name, "none") ? wf_term_leaf(module, WF_NONE_TYPE, name) : NULL;
}

void wf_put_extent(wf_text *text, int64_t value)
{
    if (value == WF_UNKNOWN)
        wf_put_char(text, '?');
    else
        wf_put_int(text, value);
}

void wf_put_shape(wf_text *text, wf_ints shape)
{
    for (size_t i = 0; i < shape.count; i++) {
        if (i)
            wf_put_char(text, 'x');
        wf_put_extent(text, shape.items[i]);
    }
}

const char *wf_spell_shape(wf_arena *arena, wf_ints shape)
{
    wf_text text = {.arena = arena};
    wf_put_shape(&text, shape);
    return wf_text_c(&text);
}

const wf_term *wf_shaped_type(weft_module *module, wf_kind kind, wf_ints shape, wf_terms parts)
{
    wf_term_vec *children = wf_term_buffer(module);
    for (size_t i = 0; i < parts.count; i++)
        if (parts.items[i])
            wf_terms_append(module, children, WF_TERMS(parts.items[i]));
    wf_text *text = wf_template(module);
    wf_put(text, kind == WF_TENSOR_TYPE || kind == WF_UNRANKED_TENSOR_TYPE ? "tensor<" : "memref<");
    wf_put_shape(text, shape);
    if (kind == WF_UNRANKED_TENSOR_TYPE || kind == WF_UNRANKED_MEMREF_TYPE)
        wf_put(text, "*x");
    else if (shape.count)
        wf_put_char(text, 'x');
    wf_put_holes(text, children->count);
    wf_put_char(text, '>');
    return wf_term_get(module, kind, wf_text_str(text), shape, WF_TERMS_OF(*children));
}

const wf_term *wf_with_shape(const wf_term *type, wf_ints shape)
{
    if (wf_ints_equal(wf_shape(type), shape))
        return type;
    type = wf_resolve(type);
    return wf_shaped_type(type->module, type->kind, shape, wf_children(type));
}

const wf_term *wf_tensor_type(wf_ints shape, const wf_term *element)
{
    return wf_shaped_type(element->module, WF_TENSOR_TYPE, shape, WF_TERMS(element));
}

const wf_term *wf_function_type(weft_module *module, wf_terms inputs, wf_terms results)
{
    wf_text *text = wf_template(module);
    bool bare = results.count == 1 && !wf_as(results.items[0], WF_FUNCTION_TYPE);
    wf_put_char(text, '(');
    wf_put_holes(text, inputs.count);
    wf_put(text, bare ? ") -> " : ") -> (");
    wf_put_holes(text, results.count);
    wf_put(text, bare ? "" : ")");
    wf_term_vec *children = wf_term_buffer(module);
    wf_terms_append(module, children, inputs);
    wf_terms_append(module, children, results);
    return wf_term_get(module, WF_FUNCTION_TYPE, wf_text_str(text), WF_INTS((int64_t)inputs.count),
                       WF_TERMS_OF(*children));
}

const wf_term *wf_tile_type(weft_module *module, wf_str prefix, int64_t height, int64_t width,
                            wf_str data_type)
{
    const wf_term *data = wf_term_leaf(module, WF_TEXT, data_type);
    wf_text *text = wf_template(module);
    wf_put_str(text, prefix);
    wf_put_char(text, '<');
    wf_put_shape(text, WF_INTS(height, width));
    wf_put_str(text, WF_STR(", \0>"));
    return wf_term_get(module, WF_TILE_TYPE, wf_text_str(text), WF_INTS(height, width),
                       WF_TERMS(data));
}

bool wf_is_tensor(const wf_term *type)
{
    return wf_as(type, WF_TENSOR_TYPE) || wf_as(type, WF_UNRANKED_TENSOR_TYPE);
}

bool wf_is_memref(const wf_term *type)
{
    return wf_as(type, WF_MEMREF_TYPE) || wf_as(type, WF_UNRANKED_MEMREF_TYPE);
}

bool wf_can_be_element(const wf_term *type, bool in_memref)
{
    wf_kind kind = wf_resolve(type)->kind;
    return kind != WF_NONE_TYPE && kind != WF_TUPLE_TYPE && kind != WF_FUNCTION_TYPE &&
           !wf_is_tensor(type) && (in_memref || !wf_is_memref(type));
}

bool wf_has_static_shape(const wf_term *type)
{
    if (!wf_as(type, WF_TENSOR_TYPE) && !wf_as(type, WF_MEMREF_TYPE) &&
        !wf_as(type, WF_VECTOR_TYPE))
        return false;
    WF_EACH (const int64_t, size, wf_shape(type))
        if (*size == WF_UNKNOWN)
            return false;
    return true;
}

int64_t wf_element_count(const wf_term *type)
{
    return wf_has_static_shape(type) ? wf_product(wf_shape(type).items, wf_shape(type).count)
                                     : WF_UNKNOWN;
}

int64_t wf_scalar_bytes(const wf_term *type)
{
    type = wf_resolve(type);
    switch (type->kind) {
    case WF_INTEGER_TYPE:
    case WF_FLOAT_TYPE:
        return wf_ceil_div(wf_int_at(type, 0), 8);
    case WF_INDEX_TYPE:
        return 8;
    case WF_COMPLEX_TYPE:
        return wf_mul(2, wf_scalar_bytes(wf_element_type(type)));
    case WF_VECTOR_TYPE:
        return wf_mul(wf_element_count(type), wf_scalar_bytes(wf_element_type(type)));
    default:
        return WF_UNKNOWN;
    }
}

/* A memref's last attribute may be either a layout or a memory space. Only its
 * dialect can say which, so tt-mlir's layouts are known by name. */
static bool is_layout(const wf_term *attr)
{
    static const char *const names[] = {"shard", "view", "interleaved", "host_layout", "cb_layout"};
    if (wf_as(attr, WF_STRIDED) || wf_as(attr, WF_AFFINE_MAP))
        return true;
    for (size_t i = 0; i < WF_COUNT_OF(names); i++)
        if (wf_is_ttcore_attr(attr, names[i]))
            return true;
    return false;
}

const wf_term *wf_storage_type(const wf_term *element)
{
    const wf_term *type = wf_as(element, WF_DIALECT_TYPE);
    if (!type || !(wf_str_starts(wf_text_of(type), "!quant.uniform<") ||
                   wf_str_starts(wf_text_of(type), "!quant.any<")))
        return element;
    wf_str rest = wf_text_of(type);
    wf_str_split(&rest, '<');
    wf_str word = wf_str_trim(rest);
    size_t length = 0;
    while (length < word.length && wf_is_word(word.data[length]))
        length++;
    word.length = length;
    if (length > 1 && word.data[0] == 'u' && wf_is_digit(word.data[1])) {
        char name[16] = "ui";
        if (length >= sizeof name)
            return element;
        memcpy(name + 2, word.data + 1, length - 1);
        type = wf_scalar_type(type->module, (wf_str){name, length + 1});
    } else {
        type = wf_scalar_type(type->module, word);
    }
    return type ? type : element;
}

const wf_term *wf_signless_type(const wf_term *scalar)
{
    const wf_term *integer = wf_as(scalar, WF_INTEGER_TYPE);
    if (!integer || wf_int_at(integer, 1) == WF_SIGNLESS)
        return scalar;
    wf_str name = wf_text_of(integer); /* si8 or ui8 */
    return wf_scalar_type(integer->module, wf_str_slice(name, 1, name.length));
}

int64_t wf_natural_alignment(const wf_term *element)
{
    return wf_power_of_two_above(wf_scalar_bytes(wf_storage_type(element)));
}

const wf_term *wf_memref_layout(const wf_term *type)
{
    type = wf_resolve(type);
    size_t end = type->child_count - (wf_memref_space(type) != NULL);
    return end > 1 ? wf_child(type, end - 1) : NULL;
}

const wf_term *wf_memref_space(const wf_term *type)
{
    wf_terms parts = wf_children(wf_resolve(type));
    return parts.count > 1 && !is_layout(WF_LAST(parts)) ? WF_LAST(parts) : NULL;
}

bool wf_is_plain_memref(const wf_term *type)
{
    return wf_as(type, WF_MEMREF_TYPE) &&
           (!wf_memref_layout(type) || wf_is_identity_map(wf_memref_layout(type)));
}

size_t wf_count_dynamic(wf_ints values)
{
    size_t count = 0;
    WF_EACH (const int64_t, value, values)
        count += *value == WF_UNKNOWN;
    return count;
}

void wf_row_major_strides(wf_ints shape, int64_t *strides)
{
    int64_t stride = 1;
    for (size_t i = shape.count; i-- > 0;) {
        strides[i] = stride;
        stride = wf_mul(stride, shape.items[i]);
    }
}

bool wf_memref_strides(const wf_term *type, int64_t strides[WF_MAX_RANK], int64_t *offset)
{
    if (!wf_as(type, WF_MEMREF_TYPE))
        return false;
    wf_ints shape = wf_shape(type);
    const wf_term *layout = wf_resolve(wf_memref_layout(type));
    if (wf_is_plain_memref(type)) {
        wf_row_major_strides(shape, strides);
        *offset = 0;
        return true;
    }
    const int64_t *row = NULL;
    size_t symbols = 0;
    if (layout->kind == WF_STRIDED && layout->int_count == shape.count + 1)
        row = wf_ints_of(layout).items;
    if (layout->kind == WF_AFFINE_MAP) {
        wf_affine_map map = wf_affine_map_of(layout);
        if (map.linear && map.results == 1 && map.dims == shape.count)
            row = wf_affine_row(&map, 0);
        symbols = map.symbols;
    }
    if (!row)
        return false;
    memcpy(strides, row, shape.count * sizeof *row);
    *offset = row[shape.count + symbols];
    for (size_t i = 0; i < symbols; i++)
        if (row[shape.count + i])
            *offset = WF_UNKNOWN;
    return true;
}

wf_terms wf_function_inputs(const wf_term *type)
{
    type = wf_resolve(type);
    return (wf_terms){type->children, (size_t)wf_int_at(type, 0)};
}

wf_terms wf_function_results(const wf_term *type)
{
    size_t inputs = wf_function_inputs(type).count;
    type = wf_resolve(type);
    return (wf_terms){type->children + inputs, type->child_count - inputs};
}
