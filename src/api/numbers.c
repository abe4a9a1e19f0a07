/* Float and dense attributes. They are made by parsing their text, so the parser's checks hold. */
#include "api/floats.h"
#include "api/terms.h"
#include "grammar/parse.h"
#include "ir/attr.h"
#include "ir/type.h"

/* The elements of a dense attribute: one of the arrays is NULL. */
typedef struct numbers {
    const int64_t *ints;
    const double *floats;
    size_t count;
} numbers;

static bool is_integer(const wf_term *type)
{
    const wf_term *integer = wf_as(type, WF_INTEGER_TYPE);
    return wf_as(type, WF_INDEX_TYPE) || (integer && wf_int_at(integer, 0) <= 64);
}

static bool is_float(const wf_term *type)
{
    return wf_as(type, WF_FLOAT_TYPE) != NULL;
}

/* Parses the text with ": type" after it, and closes its arena. */
static const weft_attr *finish(wf_text *text, const wf_term *type)
{
    wf_put(text, " : ");
    wf_put_term(text, type);
    weft_module *module = type->module;
    const wf_term *attr = NULL;
    if (text->length <= WF_MAX_SOURCE_BYTES)
        attr = wf_parse_term(module, wf_source_copy(text->arena, "<text>", wf_text_str(text)));
    else
        wf_complain(&module->context->reporter, "the attribute would print as 2 GiB or more");
    wf_arena_close(text->arena);
    wf_record(module->context, attr ? WEFT_OK : WEFT_ERROR_USAGE);
    return (const weft_attr *)attr;
}

const weft_attr *weft_attr_float(const weft_type *type, double value)
{
    const wf_term *term = wf_term_of(type);
    if (!term || !wf_check_term(term->module, __func__, term))
        return NULL;
    weft_context *context = term->module->context;
    if (!wf_is_common_float(term)) {
        wf_misuse(context, __func__, "the type is not f64, f32, f16 or bf16");
        return NULL;
    }
    WF_GUARD(guard, context, NULL);
    wf_text text = {.arena = wf_scratch_open(&context->heap)};
    wf_put_float(&text, term, value);
    const weft_attr *attr = finish(&text, term);
    wf_guard_leave(&guard);
    return attr;
}

bool weft_attr_as_float(const weft_attr *attr, double *value)
{
    const wf_term *term = wf_resolve(wf_term_of(attr));
    int64_t integer;
    if (!term || !value)
        return false;
    if (term->kind == WF_INTEGER && wf_int_value(term, &integer)) {
        *value = (double)integer;
        return true;
    }
    if (term->kind != WF_FLOAT)
        return false;
    WF_GUARD(guard, term->module->context, false);
    wf_arena *scratch = wf_scratch_open(wf_module_heap(term->module));
    bool read = wf_parse_float(scratch, wf_number_text(term), wf_child(term, 0), value);
    wf_arena_close(scratch);
    wf_guard_leave(&guard);
    return read;
}

static void put_element(wf_text *text, const wf_term *type, numbers all, size_t index)
{
    if (all.floats)
        wf_put_float(text, wf_element_type(type), all.floats[index]);
    else if (all.ints)
        wf_put_int(text, all.ints[index]);
}

/* The list for one dim, from element *next on. The recursion is bounded by WF_MAX_RANK. */
static void put_list(wf_text *text, const wf_term *type, size_t dim, numbers all, size_t *next)
{
    wf_ints shape = wf_shape(type);
    if (dim == shape.count) {
        put_element(text, type, all, (*next)++);
        return;
    }
    wf_put_char(text, '[');
    for (int64_t i = 0; i < shape.items[dim]; i++) {
        wf_put(text, i ? ", " : "");
        put_list(text, type, dim + 1, all, next);
    }
    wf_put_char(text, ']');
}

static bool check_dense(const char *caller, const wf_term *type, numbers all, bool wants_floats)
{
    weft_context *context = type->module->context;
    if (!wf_check_term(type->module, caller, type) ||
        !wf_check_array(context, caller, wants_floats ? (const void *)all.floats : all.ints,
                        all.count, "the list"))
        return false;
    if (!wf_is_tensor(type) || !wf_has_static_shape(type))
        return wf_misuse(context, caller, "the type is not a tensor of a static shape");
    const wf_term *element = wf_element_type(type);
    if (wants_floats ? !wf_is_common_float(element) : !is_integer(element))
        return wf_misuse(context, caller, "the tensor's elements are not %s",
                         wants_floats ? "f64, f32, f16 or bf16" : "integers of 64 bits or fewer");
    return all.count == 1 || (int64_t)all.count == wf_element_count(type) ||
           wf_misuse(context, caller, "the list has neither one item nor one for each element");
}

static const weft_attr *make_dense(const char *caller, const wf_term *type, numbers all,
                                   bool wants_floats)
{
    if (!type || !check_dense(caller, type, all, wants_floats))
        return NULL;
    WF_GUARD(guard, type->module->context, NULL);
    wf_text text = {.arena = wf_scratch_open(wf_module_heap(type->module))};
    wf_put(&text, "dense<");
    if (all.count == 1)
        put_element(&text, type, all, 0);
    else if (all.count)
        put_list(&text, type, 0, all, &(size_t){0});
    wf_put_char(&text, '>');
    const weft_attr *attr = finish(&text, type);
    wf_guard_leave(&guard);
    return attr;
}

const weft_attr *weft_attr_dense_ints(const weft_type *type, const int64_t *values, size_t count)
{
    return make_dense(__func__, wf_term_of(type), (numbers){values, NULL, count}, false);
}

const weft_attr *weft_attr_dense_floats(const weft_type *type, const double *values, size_t count)
{
    return make_dense(__func__, wf_term_of(type), (numbers){NULL, values, count}, true);
}

const weft_type *weft_attr_dense_type(const weft_attr *attr)
{
    const wf_term *term = wf_as(wf_term_of(attr), WF_ELEMENTS);
    if (!term || wf_str_starts(wf_text_of(term), "dense_") ||
        !wf_str_starts(wf_text_of(term), "dense"))
        return NULL;
    return wf_has_static_shape(wf_child(term, 0)) ? (const weft_type *)wf_child(term, 0) : NULL;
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

static bool read_dense(const weft_attr *attr, reader in)
{
    const wf_term *type = wf_term_of(weft_attr_dense_type(attr));
    if (!type || !(in.ints || in.floats))
        return false;
    in.element = wf_element_type(type);
    if ((in.floats ? !is_float(in.element) : !is_integer(in.element)) ||
        (in.count != 1 && (int64_t)in.count != wf_element_count(type)))
        return false;
    WF_GUARD(guard, type->module->context, false);
    in.scratch = wf_scratch_open(wf_module_heap(type->module));
    bool read = !in.count || read_elements(&in, wf_resolve(wf_term_of(attr)));
    wf_arena_close(in.scratch);
    wf_guard_leave(&guard);
    return read;
}

bool weft_attr_as_dense_ints(const weft_attr *attr, int64_t *values, size_t count)
{
    return read_dense(attr, (reader){.ints = values, .count = count});
}

bool weft_attr_as_dense_floats(const weft_attr *attr, double *values, size_t count)
{
    return read_dense(attr, (reader){.floats = values, .count = count});
}
