#include "ir/elements.h"

#include "ir/floats.h"
#include "ir/module.h"
#include "ir/type.h"

bool wf_has_inline_elements(const wf_term *elements)
{
    wf_str rest = wf_text_of(elements);
    return wf_str_is(wf_str_trim(wf_str_split(&rest, '<')), "dense");
}

bool wf_is_splat(const wf_term *elements)
{
    wf_str rest = wf_text_of(elements);
    wf_str_split(&rest, '<');
    while (rest.length && wf_is_space(rest.data[0]))
        rest = wf_str_slice(rest, 1, rest.length);
    return wf_has_inline_elements(elements) && !wf_str_starts(rest, "[") &&
           !wf_str_starts(rest, "\"");
}

/* Puts the elements of a dense attribute, which the parser has checked, in one of two arrays. */
typedef struct reader {
    wf_arena *scratch;
    const wf_term *element;
    int64_t *ints;
    double *floats;
    size_t count, filled;
} reader;

/* As MLIR does, takes the bits of a signless integer as signed, but for i1. */
static bool take_bits(reader *in, uint64_t bits)
{
    if (in->floats) {
        if (!wf_is_common_float(in->element))
            return false;
        in->floats[in->filled++] = wf_float_from_bits(in->element, bits);
        return true;
    }
    const wf_term *integer = wf_as(in->element, WF_INTEGER_TYPE);
    int64_t width = integer ? wf_int_at(integer, 0) : 64;
    wf_signedness sign = integer ? (wf_signedness)wf_int_at(integer, 1) : WF_SIGNED;
    bool is_unsigned = sign == WF_UNSIGNED || (sign == WF_SIGNLESS && width == 1);
    uint64_t top = width ? UINT64_C(1) << (width - 1) : 0, low = top ? bits & (top - 1) : 0;
    if (!(bits & top))
        in->ints[in->filled++] = (int64_t)low;
    else if (!is_unsigned)
        in->ints[in->filled++] = -(int64_t)(top - 1 - low) - 1;
    else if (width < 64)
        in->ints[in->filled++] = (int64_t)(top | low);
    else
        return false;
    return true;
}

static bool take_word(reader *in, wf_str word)
{
    if (in->floats)
        return wf_parse_float(in->scratch, word, in->element, &in->floats[in->filled++]);
    bool negative = wf_str_starts(word, "-");
    uint64_t bits = wf_str_is(word, "true");
    if (!wf_is_letter(word.data[0]) &&
        !wf_parse_unsigned(wf_str_trim(wf_str_slice(word, negative, word.length)), &bits))
        return false;
    return take_bits(in, negative ? 0 - bits : bits);
}

static bool read_words(reader *in, wf_str body)
{
    while (body.length) {
        wf_str word = wf_str_split(&body, ',');
        while (word.length && (word.data[0] == '[' || wf_is_space(word.data[0])))
            word = wf_str_slice(word, 1, word.length);
        word = wf_str_trim(wf_str_split(&word, ']'));
        if (word.length && (in->filled == in->count || !take_word(in, word)))
            return false;
    }
    return true;
}

static uint64_t byte_at(wf_str digits, size_t index)
{
    return (uint64_t)wf_hex_digit(digits.data[2 * index]) * 16 +
           (uint64_t)wf_hex_digit(digits.data[2 * index + 1]);
}

/* Little-endian elements. Those of i1 may be packed eight to a byte. */
static bool read_bytes(reader *in, wf_str digits, int64_t element_count)
{
    size_t size = (size_t)wf_scalar_bytes(in->element), bytes = digits.length / 2;
    if (!size || size > sizeof(uint64_t))
        return false;
    bool is_packed = wf_str_is(wf_text_of(wf_resolve(in->element)), "i1") &&
                     (int64_t)bytes == wf_ceil_div(element_count, 8);
    size_t count = is_packed ? (size_t)element_count : bytes / size;
    for (size_t i = 0; i < count; i++) {
        uint64_t bits = is_packed ? byte_at(digits, i / 8) >> i % 8 : 0;
        for (size_t k = 0; !is_packed && k < size; k++)
            bits |= byte_at(digits, i * size + k) << 8 * k;
        if (in->filled == in->count || !take_bits(in, bits))
            return false;
    }
    return true;
}

static bool read_elements(reader *in, const wf_term *dense)
{
    wf_str rest = wf_text_of(dense);
    wf_str_split(&rest, '<');
    wf_str body = wf_str_trim(wf_str_split(&rest, '>'));
    bool read = wf_str_starts(body, "\"0x")
                    ? read_bytes(in, wf_str_slice(body, strlen("\"0x"), body.length - 1),
                                 wf_element_count(wf_child(dense, 0)))
                    : read_words(in, body);
    if (!read || in->filled != 1)
        return read && in->filled == in->count;
    for (size_t i = 1; i < in->count; i++) {
        if (in->floats)
            in->floats[i] = in->floats[0];
        else
            in->ints[i] = in->ints[0];
    }
    return true;
}

static bool read_dense(const wf_term *attr, reader in)
{
    attr = wf_as(attr, WF_ELEMENTS);
    if (!attr || !wf_has_inline_elements(attr) || !wf_has_static_shape(wf_child(attr, 0)))
        return false;
    in.element = wf_storage_type(wf_element_type(wf_child(attr, 0)));
    const wf_term *integer = wf_as(in.element, WF_INTEGER_TYPE);
    bool is_integer = wf_as(in.element, WF_INDEX_TYPE) || (integer && wf_int_at(integer, 0) <= 64);
    if ((in.floats ? !wf_as(in.element, WF_FLOAT_TYPE) : !is_integer) ||
        (in.count != 1 && (int64_t)in.count != wf_element_count(wf_child(attr, 0))))
        return false;
    return !in.count || read_elements(&in, attr);
}

bool wf_read_ints(const wf_term *attr, int64_t *values, size_t count)
{
    return read_dense(attr, (reader){.ints = values, .count = count});
}

bool wf_read_floats(const wf_term *attr, double *values, size_t count)
{
    wf_arena *scratch = wf_scratch_open(wf_module_heap(attr->module));
    bool read = read_dense(attr, (reader){scratch, .floats = values, .count = count});
    wf_arena_close(scratch);
    return read;
}

/* ---- As bytes ---- */

static bool ends_with_word(wf_str text, wf_str word)
{
    size_t start = text.length - word.length;
    return text.length >= word.length &&
           wf_str_equal(wf_str_slice(text, start, text.length), word) &&
           (text.length == word.length || !wf_is_word(text.data[start - 1]));
}

/* The digits of `name: "0x..."` among the resources, less the four bytes of its alignment. */
static wf_str resource_digits(const weft_module *module, wf_str name)
{
    enum {
        PREFIX = sizeof "0x" - 1 + 8
    };
    if (wf_str_starts(name, "\"") && name.length > 1)
        name = wf_str_slice(name, 1, name.length - 1);
    WF_EACH (const wf_str, resources, module->resources)
        for (wf_str rest = *resources, string = WF_STR(""); rest.length;) {
            wf_str quoted_key = string, before = wf_str_trim(wf_str_split(&rest, '"'));
            string = wf_str_split(&rest, '"');
            if (!wf_str_ends(before, ":") || string.length < PREFIX)
                continue;
            wf_str key = wf_str_trim(wf_str_slice(before, 0, before.length - 1));
            if (key.length ? ends_with_word(key, name) : wf_str_equal(quoted_key, name))
                return wf_str_slice(string, PREFIX, string.length);
        }
    return WF_STR("");
}

static wf_str bytes_of_numbers(wf_arena *arena, const wf_term *attr, size_t count, size_t size,
                               bool is_float)
{
    void *numbers = wf_alloc_zeroed(arena, count, sizeof(int64_t));
    if (is_float ? !wf_read_floats(attr, numbers, count) : !wf_read_ints(attr, numbers, count))
        return (wf_str){NULL, 0};
    char *bytes = wf_alloc(arena, count * size);
    for (size_t i = 0; i < count; i++) {
        float real = is_float ? (float)((const double *)numbers)[i] : 0;
        uint32_t real_bits;
        memcpy(&real_bits, &real, sizeof real);
        uint64_t bits = is_float ? real_bits : ((const uint64_t *)numbers)[i];
        for (size_t k = 0; k < size; k++)
            bytes[i * size + k] = (char)(bits >> 8 * k);
    }
    wf_release(arena, numbers, count * sizeof(int64_t));
    return (wf_str){bytes, count * size};
}

wf_str wf_read_raw_elements(wf_arena *arena, const wf_term *attr)
{
    const wf_term *type = wf_child(attr, 0), *element = wf_storage_type(wf_element_type(type));
    bool is_float = wf_as(element, WF_FLOAT_TYPE);
    int64_t count = wf_is_splat(attr) ? 1 : wf_element_count(type), size = wf_scalar_bytes(element);
    if (count < 1 || size < 1 || size > (int64_t)sizeof(int64_t) ||
        (is_float && !wf_str_is(wf_text_of(wf_resolve(element)), "f32")))
        return (wf_str){NULL, 0};
    wf_str rest = wf_text_of(attr), kind = wf_str_trim(wf_str_split(&rest, '<')),
           body = wf_str_trim(wf_str_split(&rest, '>'));
    wf_str digits = wf_str_is(kind, "dense_resource") ? resource_digits(attr->module, body)
                    : wf_str_starts(body, "\"0x")
                        ? wf_str_slice(body, strlen("\"0x"), body.length - 1)
                        : WF_STR("");
    bool is_single =
        (int64_t)digits.length == 2 * size && !wf_str_is(wf_text_of(wf_resolve(element)), "i1");
    if (!is_single && (int64_t)digits.length != wf_mul(2 * size, count))
        return bytes_of_numbers(arena, attr, (size_t)count, (size_t)size, is_float);
    char *bytes = wf_alloc(arena, digits.length / 2);
    for (size_t i = 0; i < digits.length / 2; i++)
        bytes[i] = (char)byte_at(digits, i);
    return (wf_str){bytes, digits.length / 2};
}

const wf_term *wf_raw_elements(wf_arena *arena, const wf_term *type, wf_str bytes)
{
    wf_text text = {.arena = arena};
    wf_put(&text, "dense<\"0x");
    wf_put_hex(&text, bytes);
    wf_put(&text, "\">");
    return wf_typed_term(WF_ELEMENTS, wf_text_str(&text), WF_NO_INTS, type);
}

const wf_term *wf_int_elements(const wf_term *type, wf_ints values)
{
    wf_text *text = wf_template(type->module);
    bool is_list = (int64_t)values.count == wf_element_count(type) && wf_shape(type).count == 1;
    wf_put(text, is_list ? "dense<[" : "dense<");
    for (size_t i = 0; i < values.count; i++) {
        wf_put(text, i ? ", " : "");
        wf_put_int(text, values.items[i]);
    }
    wf_put(text, is_list ? "]" : "");
    wf_put_str(text, WF_STR("> : \0"));
    return wf_term_get(type->module, WF_ELEMENTS, wf_text_str(text), WF_NO_INTS, WF_TERMS(type));
}
