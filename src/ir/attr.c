#include "ir/attr.h"

#include "ir/module.h"
#include "ir/type.h"

#include <inttypes.h>
#include <stdio.h>

const wf_term *wf_unit_attr(weft_module *module)
{
    return wf_term_leaf(module, WF_UNIT, WF_STR("unit"));
}

const wf_term *wf_bool_attr(weft_module *module, bool value)
{
    return wf_term_get(module, WF_BOOL, wf_str_of(value ? "true" : "false"), WF_INTS(value),
                       WF_NO_TERMS);
}

const wf_term *wf_int_attr(weft_module *module, int64_t value)
{
    wf_text *text = wf_template(module);
    wf_put_int(text, value);
    return wf_term_get(module, WF_INTEGER, wf_text_str(text), WF_INTS(value), WF_NO_TERMS);
}

const wf_term *wf_typed_int_attr(weft_module *module, int64_t value, const char *type)
{
    char digits[24];
    wf_str text = {digits, (size_t)snprintf(digits, sizeof digits, "%" PRId64, value)};
    return wf_typed_term(WF_INTEGER, text, WF_INTS(value), wf_scalar_type(module, wf_str_of(type)));
}

/* As a string literal. */
static void put_quoted(wf_text *text, wf_str value)
{
    wf_put_char(text, '"');
    for (size_t i = 0; i < value.length; i++) {
        unsigned char c = (unsigned char)value.data[i];
        if (c < ' ' || c >= 0x7f || c == '"' || c == '\\')
            wf_putf(text, "\\%02X", c);
        else
            wf_put_char(text, (char)c);
    }
    wf_put_char(text, '"');
}

void wf_put_symbol(wf_text *text, wf_str name)
{
    wf_put_char(text, '@');
    if (wf_str_is_identifier(name))
        wf_put_str(text, name);
    else
        put_quoted(text, name);
}

/* The length of the literal that starts `text`, with its quotes. */
static size_t literal_length(wf_str text)
{
    size_t i = 1;
    while (text.data[i] != '"')
        i += text.data[i] == '\\' ? 2 : 1;
    return i + 1;
}

wf_str wf_unquote(weft_module *module, wf_str literal)
{
    wf_str body = wf_str_slice(literal, 1, literal_length(literal) - 1);
    if (!memchr(body.data, '\\', body.length))
        return body;
    char *value = wf_alloc(module->arena, body.length);
    size_t length = 0;
    for (size_t i = 0; i < body.length; i++) {
        char c = body.data[i];
        if (c == '\\') {
            c = body.data[++i];
            if (wf_hex_digit(c) >= 0)
                c = (char)(wf_hex_digit(c) * 16 + wf_hex_digit(body.data[++i]));
            else if (c == 'n' || c == 't')
                c = c == 'n' ? '\n' : '\t';
        }
        value[length++] = c;
    }
    return (wf_str){value, length};
}

const wf_term *wf_string_attr(weft_module *module, wf_str value)
{
    wf_text *text = wf_template(module);
    put_quoted(text, value);
    return wf_term_leaf(module, WF_STRING, wf_text_str(text));
}

const wf_term *wf_symbol_attr(weft_module *module, wf_str name)
{
    wf_text *text = wf_template(module);
    wf_put_symbol(text, name);
    return wf_term_leaf(module, WF_SYMBOL, wf_text_str(text));
}

const wf_term *wf_array_attr(weft_module *module, wf_terms elements)
{
    return wf_term_list(module, WF_ARRAY, "[", elements, "]");
}

const wf_term *wf_dense_array_attr(weft_module *module, const char *type, wf_ints values)
{
    const wf_term *element = wf_scalar_type(module, wf_str_of(type));
    wf_text *text = wf_template(module);
    wf_put_str(text, WF_STR("array<\0"));
    for (size_t i = 0; i < values.count; i++) {
        wf_put(text, i ? ", " : ": ");
        wf_put_int(text, values.items[i]);
    }
    wf_put_char(text, '>');
    return wf_term_get(module, WF_DENSE_ARRAY, wf_text_str(text), values, WF_TERMS(element));
}

const wf_term *wf_strided_attr(weft_module *module, wf_ints strides, int64_t offset)
{
    int64_t ints[WF_MAX_RANK + 1];
    wf_text *text = wf_template(module);
    wf_put(text, "strided<[");
    for (size_t i = 0; i < strides.count; i++) {
        wf_put(text, i ? ", " : "");
        wf_put_extent(text, ints[i] = strides.items[i]);
    }
    wf_put_char(text, ']');
    ints[strides.count] = offset;
    if (offset) {
        wf_put(text, ", offset: ");
        wf_put_extent(text, offset);
    }
    wf_put_char(text, '>');
    return wf_term_get(module, WF_STRIDED, wf_text_str(text), (wf_ints){ints, strides.count + 1},
                       WF_NO_TERMS);
}

const wf_term *wf_type_of_attr(const wf_term *attr)
{
    attr = wf_resolve(attr);
    wf_str suffix = WF_STR(" : \0");
    size_t length = wf_text_of(attr).length;
    if (length > suffix.length &&
        wf_str_equal(wf_str_slice(wf_text_of(attr), length - suffix.length, length), suffix))
        return WF_LAST(wf_children(attr));
    const char *implied = attr->kind == WF_BOOL      ? "i1"
                          : attr->kind == WF_INTEGER ? "i64"
                          : attr->kind == WF_FLOAT   ? "f64"
                                                     : "";
    return wf_scalar_type(attr->module, wf_str_of(implied));
}

bool wf_int_value(const wf_term *attr, int64_t *value)
{
    attr = wf_as(attr, WF_INTEGER);
    if (!attr || !attr->int_count)
        return false;
    *value = wf_int_at(attr, 0);
    return true;
}

int64_t wf_int_or(const wf_term *attr, int64_t fallback)
{
    int64_t value;
    return wf_int_value(attr, &value) ? value : fallback;
}

bool wf_is_set(const wf_term *attr)
{
    const wf_term *flag = wf_as(attr, WF_BOOL);
    return flag ? wf_int_at(flag, 0) != 0 : wf_as(attr, WF_UNIT) != NULL;
}

wf_str wf_number_text(const wf_term *attr)
{
    wf_str text = wf_text_of(wf_resolve(attr));
    return wf_str_split(&text, ' ');
}

wf_str wf_string_value(const wf_term *attr)
{
    attr = wf_as(attr, WF_STRING);
    return attr ? wf_unquote(attr->module, wf_text_of(attr)) : (wf_str){NULL, 0};
}

wf_str wf_symbol_name(const wf_term *attr, size_t index)
{
    attr = wf_as(attr, WF_SYMBOL);
    for (wf_str rest = attr ? wf_text_of(attr) : WF_STR(""); rest.length; index--) {
        rest = wf_str_slice(rest, 1, rest.length);
        bool quoted = rest.data[0] == '"';
        size_t length = quoted ? literal_length(rest) : wf_str_find(rest, "::");
        if (!index)
            return quoted ? wf_unquote(attr->module, rest) : wf_str_slice(rest, 0, length);
        rest = wf_str_slice(rest, length < rest.length ? length + 2 : length, rest.length);
    }
    return (wf_str){NULL, 0};
}

bool wf_int_list(const wf_term *attr, wf_ints *values)
{
    attr = wf_resolve(attr);
    if (attr && attr->kind == WF_DENSE_ARRAY) {
        *values = wf_ints_of(attr);
        return wf_as(wf_child(attr, 0), WF_INTEGER_TYPE);
    }
    if (!attr || attr->kind != WF_ARRAY)
        return false;
    int64_t *items = WF_NEW_ARRAY(attr->module->arena, int64_t, attr->child_count);
    *values = (wf_ints){items, attr->child_count};
    for (size_t i = 0; i < values->count; i++)
        if (!wf_int_value(attr->children[i], &items[i]))
            return false;
    return true;
}

const wf_term *wf_entry_spelled(weft_module *module, wf_str key, const wf_term *value)
{
    wf_text *text = wf_template(module);
    wf_put_str(text, key);
    if (value)
        wf_put_str(text, WF_STR(" = \0"));
    return wf_term_get(module, WF_ENTRY, wf_text_str(text), WF_INTS((int64_t)key.length),
                       (wf_terms){&value, value != NULL});
}

const wf_term *wf_entry(weft_module *module, const char *key, const wf_term *value)
{
    wf_str spelled = wf_str_of(key);
    if (!wf_str_is_identifier(spelled))
        spelled = wf_text_of(wf_string_attr(module, spelled));
    return wf_entry_spelled(module, spelled, value && value->kind == WF_UNIT ? NULL : value);
}

wf_str wf_entry_key(const wf_term *entry)
{
    wf_str key = wf_str_slice(wf_text_of(entry), 0, (size_t)wf_int_at(entry, 0));
    return key.data[0] == '"' ? wf_unquote(entry->module, key) : key;
}

const wf_term *wf_entry_value(const wf_term *entry)
{
    return entry->child_count ? entry->children[0] : entry->module->unit;
}

const wf_term *wf_dictionary(weft_module *module, wf_terms entries)
{
    return wf_term_list(module, WF_DICTIONARY, "{", entries, "}");
}

wf_terms wf_entries(const wf_term *dictionary)
{
    dictionary = wf_as(dictionary, WF_DICTIONARY);
    return dictionary ? wf_children(dictionary) : WF_NO_TERMS;
}

size_t wf_find_entry(wf_terms entries, const char *key)
{
    wf_str wanted = wf_str_of(key);
    size_t i = 0;
    while (i < entries.count && !wf_str_equal(wf_entry_key(entries.items[i]), wanted))
        i++;
    return i;
}

/* Of a large dictionary: its entries by key, and by the dialect that their keys start with. */
typedef struct key_index {
    wf_map entries, dialects;
} key_index;

void wf_index_if_large(const wf_term *dictionary)
{
    enum {
        LARGE = 64
    };
    if (dictionary->child_count < LARGE || dictionary->is_indexed)
        return;
    wf_arena *arena = dictionary->module->arena;
    key_index *index = WF_NEW(arena, key_index);
    index->entries.arena = index->dialects.arena = arena;
    WF_EACH (const wf_term *const, entry, wf_children(dictionary)) {
        wf_str key = wf_entry_key(*entry);
        wf_map_add(&index->entries, key, *entry);
        if (wf_str_find(key, ".") == key.length)
            continue;
        void **slot = wf_map_slot(&index->dialects, wf_str_split(&key, '.'));
        wf_term_vec *entries = *slot = *slot ? *slot : WF_NEW(arena, wf_term_vec);
        WF_PUSH(arena, *entries, *entry);
    }
    wf_map_add(&dictionary->module->indexed_keys, WF_KEY(dictionary->id), index);
    ((wf_term *)dictionary)->is_indexed = true;
}

static const key_index *index_of(const wf_term *dictionary)
{
    dictionary = wf_resolve(dictionary);
    return dictionary && dictionary->is_indexed
               ? wf_map_get(&dictionary->module->indexed_keys, WF_KEY(dictionary->id))
               : NULL;
}

wf_terms wf_entries_to_search(const wf_term *dictionary, const char *dialect)
{
    const key_index *index = index_of(dictionary);
    if (!index)
        return wf_entries(dictionary);
    const wf_term_vec *entries = wf_map_get(&index->dialects, wf_str_of(dialect));
    return entries ? WF_TERMS_OF(*entries) : WF_NO_TERMS;
}

const wf_term *wf_lookup(const wf_term *dictionary, const char *key)
{
    const key_index *keys = index_of(dictionary);
    if (keys) {
        const wf_term *entry = wf_map_get(&keys->entries, wf_str_of(key));
        return entry ? wf_entry_value(entry) : NULL;
    }
    wf_terms entries = wf_entries(dictionary);
    size_t index = wf_find_entry(entries, key);
    return index < entries.count ? wf_entry_value(entries.items[index]) : NULL;
}
