/* Changing a dictionary. It compares values, which attr.c cannot: canonical.c is built on that. */
#include "ir/attr.h"
#include "ir/module.h"

const wf_term *wf_dictionary_with(weft_module *module, const wf_term *dictionary, const char *key,
                                  const wf_term *value)
{
    wf_terms old = wf_entries(dictionary);
    size_t index = wf_find_entry(old, key);
    if (wf_same(index < old.count ? wf_entry_value(old.items[index]) : NULL, value))
        return dictionary;
    const wf_term *entry = value ? wf_entry(module, key, value) : NULL;
    wf_term_vec *entries = wf_term_buffer(module);
    for (size_t i = 0; i <= old.count; i++) {
        const wf_term *kept = i == index ? entry : i < old.count ? old.items[i] : NULL;
        if (kept)
            WF_PUSH(module->arena, *entries, kept);
    }
    return entries->count ? wf_dictionary(module, WF_TERMS_OF(*entries)) : NULL;
}
