/* Builtin types, attributes and locations, checked as MLIR checks them. */
#include "grammar/build.h"
#include "ir/attr.h"
#include "ir/type.h"

static void put_without_blanks(wf_parser *p, wf_text *text, wf_source_span span)
{
    for (uint32_t at = span.begin, end; at < span.end; at = wf_skip_blanks(p, end)) {
        end = p->text[at] == '"' ? wf_skip_string(p, at) : at + 1;
        wf_put_str(text, wf_span_text(p, (wf_source_span){at, end}));
    }
}

static void check_element(wf_parser *p, wf_source_span span, const wf_term *element, bool in_memref)
{
    if (!wf_can_be_element(element, in_memref))
        wf_fail(p, span.begin, "%s cannot be an element type here", wf_spell(p->scratch, element));
}

const wf_term *wf_read_tensor(wf_parser *p, wf_source_span span, const wf_dimensions *dimensions,
                              const wf_term *element, const wf_term *encoding)
{
    check_element(p, span, element, false);
    if (dimensions->unranked && encoding)
        wf_fail(p, span.begin, "an unranked tensor cannot have an encoding");
    wf_kind kind = dimensions->unranked ? WF_UNRANKED_TENSOR_TYPE : WF_TENSOR_TYPE;
    const wf_term *type =
        wf_shaped_type(p->module, kind, dimensions->sizes, WF_TERMS(element, encoding));
    return wf_remember(p, span, wf_check_depth(p, span, type));
}

/* Every attribute but the last must be a layout. MLIR takes several, and keeps the last of them. */
static void check_memref_attr(wf_parser *p, wf_source_span span, const wf_dimensions *dimensions,
                              const wf_term *attr, bool is_last)
{
    const wf_term *strided = wf_as(attr, WF_STRIDED), *map = wf_as(attr, WF_AFFINE_MAP);
    if (!is_last && !strided && !map && !wf_as(attr, WF_DIALECT_ATTR))
        wf_fail(p, span.begin, "a memref has one memory space, which comes after its layout");
    if ((strided || map || !is_last) && dimensions->unranked)
        wf_fail(p, span.begin, "an unranked memref cannot have a layout");
    size_t rank = dimensions->sizes.count;
    size_t given = strided ? strided->int_count - 1 : map ? wf_affine_map_of(map).dims : rank;
    if (given != rank)
        wf_fail(p, span.begin, "the memref has rank %zu, but its layout has rank %zu", rank, given);
}

const wf_term *wf_read_memref(wf_parser *p, wf_source_span span, const wf_dimensions *dimensions,
                              size_t count)
{
    check_element(p, span, p->terms.items[p->terms.count - count], true);
    wf_terms parts = wf_pop_terms(p, count);
    for (size_t i = 1; i < count; i++)
        check_memref_attr(p, span, dimensions, parts.items[i], i + 1 == count);
    wf_kind kind = dimensions->unranked ? WF_UNRANKED_MEMREF_TYPE : WF_MEMREF_TYPE;
    const wf_term *type = wf_shaped_type(p->module, kind, dimensions->sizes, parts);
    return wf_remember(p, span, wf_check_depth(p, span, type));
}

const wf_term *wf_read_vector(wf_parser *p, wf_source_span span, const wf_dimensions *dimensions,
                              const wf_term *element)
{
    check_element(p, span, element, false);
    WF_EACH (const int64_t, size, dimensions->sizes)
        if (*size <= 0)
            wf_fail(p, span.begin, "a vector's sizes must be positive constants");
    wf_text *text = wf_template(p->module);
    wf_put(text, "vector<");
    put_without_blanks(p, text, dimensions->span);
    wf_put_str(text, WF_STR("\0>"));
    return wf_check_depth(p, span,
                          wf_term_get(p->module, WF_VECTOR_TYPE, wf_text_str(text),
                                      dimensions->sizes, WF_TERMS(element)));
}

const wf_term *wf_read_function_type(wf_parser *p, wf_source_span span, wf_signature signature)
{
    wf_terms results = wf_pop_terms(p, signature.results);
    return wf_check_depth(p, span,
                          wf_function_type(p->module, wf_pop_terms(p, signature.inputs), results));
}

const wf_term *wf_read_list(wf_parser *p, wf_source_span span, wf_kind kind, const char *open,
                            size_t count, const char *close)
{
    return wf_check_depth(p, span,
                          wf_term_list(p->module, kind, open, wf_pop_terms(p, count), close));
}

/* A number's text, with no blank after its sign. */
static wf_str number_text(wf_parser *p, wf_source_span span)
{
    uint32_t digits = wf_skip_blanks(p, span.begin + 1);
    if (p->text[span.begin] != '-' || digits == span.begin + 1)
        return wf_span_text(p, span);
    return wf_str_of(wf_format(p->scratch, "-%.*s", (int)(span.end - digits), p->text + digits));
}

int64_t wf_read_int(wf_parser *p, wf_source_span span)
{
    int64_t value;
    if (!wf_parse_int(number_text(p, span), &value) || value == WF_UNKNOWN)
        wf_fail(p, span.begin, "this integer does not fit in 64 bits");
    return value;
}

static const wf_term *typed_literal(wf_parser *p, wf_source_span span, wf_kind kind, wf_str text,
                                    wf_ints ints, const wf_term *type)
{
    if (!type)
        return wf_term_get(p->module, kind, text, ints, WF_NO_TERMS);
    return wf_check_depth(p, span, wf_typed_term(kind, text, ints, type));
}

void wf_check_integer(wf_parser *p, uint32_t offset, wf_str text, const wf_term *type)
{
    const wf_term *integer = wf_as(type, WF_INTEGER_TYPE), *real = wf_as(type, WF_FLOAT_TYPE);
    bool negative = text.data[0] == '-';
    if (real && !wf_str_starts(text, "0x"))
        wf_fail(p, offset, "a value of type %s needs a '.', or its bits in hexadecimal",
                wf_spell(p->scratch, type));
    if (type && !integer && !real && !wf_as(type, WF_INDEX_TYPE))
        wf_fail(p, offset, "an integer cannot have type %s", wf_spell(p->scratch, type));
    int64_t width = integer || real ? wf_int_at(wf_resolve(type), 0) : 64;
    int64_t sign = integer ? wf_int_at(integer, 1) : WF_SIGNLESS;
    uint64_t magnitude;
    bool fits = wf_parse_unsigned(wf_str_slice(text, negative, text.length), &magnitude);
    if (width > 64) {
        fits = true;
    } else if (fits && magnitude) {
        uint64_t most = width ? UINT64_MAX >> (64 - width) : 0;
        fits = width && magnitude <= (negative            ? most / 2 + 1
                                      : sign == WF_SIGNED ? most / 2
                                                          : most);
    }
    if (!fits || (negative && sign == WF_UNSIGNED))
        wf_fail(p, offset, "this integer does not fit in %s",
                type ? wf_spell(p->scratch, type) : "i64");
}

const wf_term *wf_read_integer(wf_parser *p, wf_source_span span, const wf_term *type)
{
    wf_str text = number_text(p, span);
    wf_check_integer(p, span.begin, text, type);
    if (wf_as(type, WF_FLOAT_TYPE))
        return typed_literal(p, span, WF_FLOAT, text, WF_NO_INTS, type);
    int64_t value;
    bool fits = wf_parse_int(text, &value);
    return typed_literal(p, span, WF_INTEGER, text, (wf_ints){&value, fits}, type);
}

const wf_term *wf_read_float(wf_parser *p, wf_source_span span, const wf_term *type)
{
    if (type && !wf_as(type, WF_FLOAT_TYPE))
        wf_fail(p, span.begin, "a float cannot have type %s", wf_spell(p->scratch, type));
    return typed_literal(p, span, WF_FLOAT, number_text(p, span), WF_NO_INTS, type);
}

const wf_term *wf_read_literal(wf_parser *p, wf_kind kind, wf_source_span span, const wf_term *type)
{
    return typed_literal(p, span, kind, wf_one_line(p, span), WF_NO_INTS, type);
}

const wf_term *wf_add_type(wf_parser *p, wf_source_span span, const wf_term *attr,
                           const wf_term *type)
{
    if (!type)
        return attr;
    size_t raw = p->raw.length, terms = p->terms.count;
    wf_put_str(&p->raw, wf_text_of(attr));
    wf_put(&p->raw, " : ");
    WF_EACH (const wf_term *const, child, wf_children(attr))
        wf_push_term(p, *child);
    wf_put_hole(p, type);
    return wf_check_depth(p, span, wf_take_raw(p, WF_DIALECT_ATTR, WF_NO_INTS, raw, terms));
}

const wf_term *wf_read_symbol(wf_parser *p, wf_source_span span)
{
    wf_text *text = wf_template(p->module);
    put_without_blanks(p, text, span);
    return wf_term_leaf(p->module, WF_SYMBOL, wf_text_str(text));
}

const wf_term *wf_read_entry(wf_parser *p, wf_source_span key, const wf_term *value)
{
    if (wf_str_is(wf_span_text(p, key), "\"\""))
        wf_fail(p, key.begin, "a key cannot be empty");
    return wf_entry_spelled(p->module, wf_span_text(p, key), value);
}

static void check_keys(wf_parser *p, wf_source_span span, wf_terms entries)
{
    enum {
        FEW = 12
    };
    wf_map seen = {.arena = p->scratch};
    for (size_t i = 0; entries.count > 1 && i < entries.count; i++) {
        wf_str key = wf_entry_key(entries.items[i]);
        bool repeated = false;
        if (entries.count > FEW) {
            repeated = wf_map_get(&seen, key);
            wf_map_add(&seen, key, entries.items[i]);
        } else {
            for (size_t j = 0; j < i; j++)
                repeated |= wf_str_equal(key, wf_entry_key(entries.items[j]));
        }
        if (repeated)
            wf_fail(p, span.begin, "this dictionary has the key '%.*s' twice", WF_STR_ARG(key));
    }
}

const wf_term *wf_read_entries(wf_parser *p, wf_source_span span, size_t count)
{
    wf_terms entries = wf_pop_terms(p, count);
    check_keys(p, span, entries);
    const wf_term *dictionary = wf_check_depth(p, span, wf_dictionary(p->module, entries));
    wf_index_if_large(dictionary);
    return dictionary;
}

const wf_term *wf_read_dictionary(wf_parser *p, wf_source_span span, size_t count)
{
    size_t known_terms = p->module->term_count;
    const wf_term *dictionary = wf_read_entries(p, span, count);
    /* Braces that start with "key =" are no region, so the scanner may recall them anywhere. */
    bool unmistakable = count && wf_child(dictionary, 0)->child_count;
    bool recurs = dictionary->id < known_terms;
    return unmistakable && recurs ? wf_remember(p, span, dictionary) : dictionary;
}

void wf_read_array_element(wf_parser *p, const wf_term *type, wf_source_span span)
{
    wf_str text = number_text(p, span);
    bool is_bool = wf_is_letter(text.data[0]), is_float = wf_str_find(text, ".") < text.length;
    const wf_term *integer = wf_as(type, WF_INTEGER_TYPE);
    if (is_bool ? !integer || wf_int_at(integer, 0) != 1 : is_float && integer)
        wf_fail(p, span.begin, "this is not a value of type %s", wf_spell(p->scratch, type));
    uint64_t bits = text.data[0] == 't';
    int64_t value = 0;
    if (integer && !is_bool) {
        wf_check_integer(p, span.begin, text, type);
        if (!wf_parse_int(text, &value) && !wf_parse_unsigned(text, &bits))
            wf_fail(p, span.begin, "this integer does not fit in 64 bits");
    }
    wf_push_int(p, value ? value : (int64_t)bits);
}

const wf_term *wf_read_dense_array(wf_parser *p, const wf_term *type, size_t count,
                                   wf_source_span values)
{
    wf_ints ints = wf_pop_ints(p, count);
    if (!wf_as(type, WF_INTEGER_TYPE) && !wf_as(type, WF_FLOAT_TYPE))
        wf_fail(p, values.begin, "an array<...> holds integers or floats");
    wf_text *text = wf_template(p->module);
    wf_put_str(text, count ? WF_STR("array<\0: ") : WF_STR("array<\0"));
    if (count)
        wf_put_str(text, wf_one_line(p, values));
    wf_put_char(text, '>');
    return wf_term_get(p->module, WF_DENSE_ARRAY, wf_text_str(text),
                       wf_as(type, WF_INTEGER_TYPE) ? ints : WF_NO_INTS, WF_TERMS(type));
}

const wf_term *wf_read_strided(wf_parser *p, wf_source_span span, size_t count, int64_t offset)
{
    wf_push_int(p, offset);
    return wf_term_get(p->module, WF_STRIDED, wf_one_line(p, span), wf_pop_ints(p, count + 1),
                       WF_NO_TERMS);
}

const wf_term *wf_read_prefixed(wf_parser *p, wf_kind kind, wf_source_span prefix, wf_str rest,
                                wf_terms children)
{
    wf_text *text = wf_template(p->module);
    put_without_blanks(p, text, prefix);
    wf_put_str(text, rest);
    return wf_check_depth(p, prefix,
                          wf_term_get(p->module, kind, wf_text_str(text), WF_NO_INTS, children));
}

const wf_term *wf_read_fused(wf_parser *p, wf_source_span span, const wf_term *metadata,
                             size_t count)
{
    if (!metadata)
        return wf_read_list(p, span, WF_LOCATION, "fused[", count, "]");
    /* Wrapped, so that metadata that is a location is not taken for a place. */
    const wf_term *wrapped = wf_term_list(p->module, WF_TEXT, "<", WF_TERMS(metadata), ">");
    const wf_term *places = wf_read_list(p, span, WF_LOCATION, "[", count, "]");
    return wf_check_depth(p, span,
                          wf_term_get(p->module, WF_LOCATION, WF_STR("fused\0\0"), WF_NO_INTS,
                                      WF_TERMS(wrapped, places)));
}

const wf_term *wf_read_location(wf_parser *p, wf_source_span span, const wf_term *place)
{
    if (place->kind != WF_LOCATION)
        return wf_check_depth(p, span,
                              wf_term_list(p->module, WF_LOCATION, "", WF_TERMS(place), ""));
    return place->child_count ? place : wf_remember(p, span, place);
}
