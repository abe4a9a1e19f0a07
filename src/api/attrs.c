/* Making and reading attributes. */
#include "api/terms.h"
#include "ir/attr.h"

static const weft_attr *wrap(const wf_term *term)
{
    return (const weft_attr *)term;
}

const weft_attr *weft_attr_parse(weft_module *module, const char *text)
{
    return wrap(wf_parse_public_term(module, __func__, text));
}

const weft_attr *weft_attr_unit(weft_module *module)
{
    return module ? wrap(module->unit) : NULL;
}

const weft_attr *weft_attr_bool(weft_module *module, bool value)
{
    if (!module)
        return NULL;
    WF_GUARD(guard, module->context, NULL);
    const wf_term *attr = wf_bool_attr(module, value);
    wf_guard_leave(&guard);
    return wrap(attr);
}

const weft_attr *weft_attr_int(weft_module *module, int64_t value)
{
    if (!module)
        return NULL;
    WF_GUARD(guard, module->context, NULL);
    const wf_term *attr = wf_int_attr(module, value);
    wf_guard_leave(&guard);
    return wrap(attr);
}

const weft_attr *weft_attr_ints(weft_module *module, const int64_t *values, size_t count)
{
    if (!module || !wf_check_array(module->context, __func__, values, count, "the list"))
        return NULL;
    WF_GUARD(guard, module->context, NULL);
    const wf_term *attr = wf_dense_array_attr(module, "i64", (wf_ints){values, count});
    wf_guard_leave(&guard);
    return wrap(attr);
}

const weft_attr *weft_attr_string(weft_module *module, const char *value)
{
    if (!module || !wf_check_given(module->context, __func__, value, "the string"))
        return NULL;
    WF_GUARD(guard, module->context, NULL);
    const wf_term *attr = wf_string_attr(module, wf_str_of(value));
    wf_guard_leave(&guard);
    return wrap(attr);
}

const weft_attr *weft_attr_symbol(weft_module *module, const char *name)
{
    if (!module || !wf_check_given(module->context, __func__, name, "the name"))
        return NULL;
    WF_GUARD(guard, module->context, NULL);
    wf_text *text = wf_template(module);
    wf_put_symbol(text, wf_str_of(name));
    const wf_term *attr = wf_term_leaf(module, WF_SYMBOL, wf_text_str(text));
    wf_guard_leave(&guard);
    return wrap(attr);
}

const weft_attr *weft_attr_array(weft_module *module, const weft_attr *const *elements,
                                 size_t count)
{
    if (!module || !wf_check_array(module->context, __func__, elements, count, "the list"))
        return NULL;
    for (size_t i = 0; i < count; i++)
        if (!wf_check_term(module, __func__, elements[i]))
            return NULL;
    WF_GUARD(guard, module->context, NULL);
    wf_term_vec *children = wf_term_buffer(module);
    for (size_t i = 0; i < count; i++)
        WF_PUSH(module->arena, *children, wf_term_of(elements[i]));
    const wf_term *attr = wf_array_attr(module, WF_TERMS_OF(*children));
    wf_guard_leave(&guard);
    return wrap(wf_within_limits(__func__, attr));
}

const weft_attr *weft_attr_type(const weft_type *type)
{
    return wrap(wf_term_of(type));
}

weft_attr_kind weft_attr_kind_of(const weft_attr *attr)
{
    static const weft_attr_kind kinds[] = {
        [WF_UNIT] = WEFT_ATTR_UNIT,
        [WF_BOOL] = WEFT_ATTR_BOOL,
        [WF_INTEGER] = WEFT_ATTR_INTEGER,
        [WF_FLOAT] = WEFT_ATTR_FLOAT,
        [WF_STRING] = WEFT_ATTR_STRING,
        [WF_SYMBOL] = WEFT_ATTR_SYMBOL,
        [WF_ARRAY] = WEFT_ATTR_ARRAY,
        [WF_DENSE_ARRAY] = WEFT_ATTR_DENSE_ARRAY,
        [WF_DICTIONARY] = WEFT_ATTR_DICTIONARY,
    };
    if (weft_attr_as_type(attr))
        return WEFT_ATTR_TYPE;
    const wf_term *term = wf_resolve(wf_term_of(attr));
    return term && term->kind < WF_COUNT_OF(kinds) ? kinds[term->kind] : WEFT_ATTR_OTHER;
}

bool weft_attr_equal(const weft_attr *a, const weft_attr *b)
{
    return wf_public_terms_equal(__func__, wf_term_of(a), wf_term_of(b));
}

const char *weft_attr_text(const weft_attr *attr)
{
    return wf_public_term_text(wf_term_of(attr));
}

bool weft_attr_is_set(const weft_attr *attr)
{
    return wf_is_set(wf_term_of(attr));
}

bool weft_attr_as_int(const weft_attr *attr, int64_t *value)
{
    return value && wf_int_value(wf_term_of(attr), value);
}

bool weft_attr_as_ints(const weft_attr *attr, const int64_t **values, size_t *count)
{
    if (!attr || !values || !count)
        return false;
    WF_GUARD(guard, wf_term_of(attr)->module->context, false);
    wf_ints ints;
    bool found = wf_int_list(wf_term_of(attr), &ints);
    wf_guard_leave(&guard);
    *values = found ? ints.items : NULL;
    *count = found ? ints.count : 0;
    return found;
}

const char *weft_attr_as_string(const weft_attr *attr, size_t *length)
{
    if (length)
        *length = 0;
    if (!attr)
        return NULL;
    weft_module *module = wf_term_of(attr)->module;
    WF_GUARD(guard, module->context, NULL);
    wf_str value = wf_string_value(wf_term_of(attr));
    const char *text = wf_lasting_text(module, value);
    wf_guard_leave(&guard);
    if (length)
        *length = value.length;
    return text;
}

const char *weft_attr_as_symbol(const weft_attr *attr, size_t index)
{
    if (!attr)
        return NULL;
    weft_module *module = wf_term_of(attr)->module;
    WF_GUARD(guard, module->context, NULL);
    const char *name = wf_lasting_text(module, wf_symbol_name(wf_term_of(attr), index));
    wf_guard_leave(&guard);
    return name;
}

const weft_type *weft_attr_as_type(const weft_attr *attr)
{
    return attr && wf_is_type(wf_term_of(attr)) ? (const weft_type *)attr : NULL;
}

size_t weft_attr_count(const weft_attr *attr)
{
    const wf_term *array = wf_as(wf_term_of(attr), WF_ARRAY);
    return array ? array->child_count : wf_entries(wf_term_of(attr)).count;
}

const weft_attr *weft_attr_element(const weft_attr *attr, size_t index)
{
    if (index >= weft_attr_count(attr))
        return NULL;
    const wf_term *child = wf_child(wf_resolve(wf_term_of(attr)), index);
    return wrap(child->kind == WF_ENTRY ? wf_entry_value(child) : child);
}

const char *weft_attr_key(const weft_attr *dictionary, size_t index)
{
    wf_terms entries = wf_entries(wf_term_of(dictionary));
    if (index >= entries.count)
        return NULL;
    const wf_term *entry = entries.items[index];
    WF_GUARD(guard, entry->module->context, NULL);
    const char *key = wf_lasting_text(entry->module, wf_entry_key(entry));
    wf_guard_leave(&guard);
    return key;
}

const weft_attr *weft_attr_lookup(const weft_attr *dictionary, const char *key)
{
    if (!dictionary || !key)
        return NULL;
    WF_GUARD(guard, wf_term_of(dictionary)->module->context, NULL);
    const wf_term *value = wf_lookup(wf_term_of(dictionary), key);
    wf_guard_leave(&guard);
    return wrap(value);
}
