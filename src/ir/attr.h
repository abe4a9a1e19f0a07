/* Making and reading attributes. Readers look through aliases, and take NULL for "absent". */
#ifndef WEFT_IR_ATTR_H
#define WEFT_IR_ATTR_H

#include "ir/affine_map.h"

const wf_term *wf_unit_attr(weft_module *module);
const wf_term *wf_bool_attr(weft_module *module, bool value);
/* With no type written, which means i64. */
const wf_term *wf_int_attr(weft_module *module, int64_t value);
/* `type` is "index" or "i32", say. */
const wf_term *wf_typed_int_attr(weft_module *module, int64_t value, const char *type);
const wf_term *wf_string_attr(weft_module *module, wf_str value);
const wf_term *wf_symbol_attr(weft_module *module, wf_str name);
const wf_term *wf_array_attr(weft_module *module, wf_terms elements);
/* array<TYPE: ...> for an integer type such as "i64". */
const wf_term *wf_dense_array_attr(weft_module *module, const char *type, wf_ints values);
const wf_term *wf_strided_attr(weft_module *module, wf_ints strides, int64_t offset);

/* The type of a number, a bool or anything written with ": type"; else NULL. */
const wf_term *wf_type_of_attr(const wf_term *attr);
/* False unless it is an integer that fits. */
bool wf_int_value(const wf_term *attr, int64_t *value);
int64_t wf_int_or(const wf_term *attr, int64_t fallback);
/* A unit attribute or `true`. */
bool wf_is_set(const wf_term *attr);
/* A number as it was written, without its type. */
wf_str wf_number_text(const wf_term *attr);
/* With escapes decoded, and as lasting as the module. `data` is NULL if it is no string. */
wf_str wf_string_value(const wf_term *attr);
/* The name in @name or @"name"; for @a::@b, the one at `index`. `data` is NULL past the end. */
wf_str wf_symbol_name(const wf_term *attr, size_t index);
/* The integers of an array<i64: ...> or of a [...], as lasting as the module. */
bool wf_int_list(const wf_term *attr, wf_ints *values);

/* "ttnn.buffer_type" for #ttnn.buffer_type<l1>, and "l1" for its body. Empty for other kinds. */
wf_str wf_dialect_name(const wf_term *attr);
wf_str wf_dialect_body(const wf_term *attr);
/* Whether it is #ttcore.NAME, or the older #tt.NAME. */
bool wf_is_ttcore_attr(const wf_term *attr, const char *name);

/* `key` is a bare identifier or a quoted string. A NULL value makes a unit entry. */
const wf_term *wf_entry_spelled(weft_module *module, wf_str key, const wf_term *value);
const wf_term *wf_entry(weft_module *module, const char *key, const wf_term *value);
wf_str wf_entry_key(const wf_term *entry);
const wf_term *wf_entry_value(const wf_term *entry);

const wf_term *wf_dictionary(weft_module *module, wf_terms entries);
wf_terms wf_entries(const wf_term *dictionary);
/* An alias lets any number of ops share one dictionary, so a large one that is read gets an index.
 */
void wf_index_if_large(const wf_term *dictionary);
/* The entries whose keys start with "DIALECT.", in order, and perhaps others. */
wf_terms wf_entries_to_search(const wf_term *dictionary, const char *dialect);
/* entries.count when the key is absent. */
size_t wf_find_entry(wf_terms entries, const char *key);
const wf_term *wf_lookup(const wf_term *dictionary, const char *key);
/* A dictionary with the key set in its old place or at the end, or with it removed if `value` is
 * NULL. Removing the last entry gives NULL. */
const wf_term *wf_dictionary_with(weft_module *module, const wf_term *dictionary, const char *key,
                                  const wf_term *value);

/* @name, or @"name" where it is no identifier. */
void wf_put_symbol(wf_text *text, wf_str name);
/* The value of the string literal that starts `literal`. */
wf_str wf_unquote(weft_module *module, wf_str literal);

#endif
