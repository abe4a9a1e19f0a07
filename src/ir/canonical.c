/* Canonical terms. The first term seen with a given meaning stands for all that share it: a
 * meaning is the kind, the numbers, the canonical children and the text that is not mere spelling.
 * It is worked out only when two different terms are compared, which parsing seldom does. */
#include "ir/attr.h"
#include "ir/module.h"
#include "ir/type.h"

/* Text without the spaces that only lay it out. */
static void put_squeezed(wf_text *key, wf_str text)
{
    bool in_string = false;
    for (size_t i = 0; i < text.length; i++) {
        char c = text.data[i];
        bool parts_words = i > 0 && i + 1 < text.length && wf_is_word(text.data[i - 1]) &&
                           wf_is_word(text.data[i + 1]);
        if (in_string || !wf_is_space(c) || parts_words)
            wf_put_char(key, c);
        if (c == '\\' && in_string && i + 1 < text.length)
            wf_put_char(key, text.data[++i]);
        else if (c == '"')
            in_string = !in_string;
    }
}

static void put_meaningful_text(wf_text *key, const wf_term *term)
{
    switch (term->kind) {
    case WF_TENSOR_TYPE:
    case WF_MEMREF_TYPE:
    case WF_UNRANKED_MEMREF_TYPE:
    case WF_FUNCTION_TYPE:
    case WF_TILE_TYPE:
    case WF_STRIDED:
    case WF_AFFINE_MAP:
        return;
    case WF_INTEGER:
    case WF_DENSE_ARRAY:
        if (term->int_count)
            return;
        break;
    case WF_STRING:
        wf_put_str(key, wf_string_value(term));
        return;
    case WF_ENTRY:
        wf_put_str(key, wf_entry_key(term));
        return;
    default:
        break;
    }
    put_squeezed(key, wf_text_of(term));
}

static size_t meaningful_int_count(const wf_term *term)
{
    if (term->kind == WF_AFFINE_MAP && wf_affine_map_of(term).linear)
        return (size_t)(wf_affine_map_of(term).ends - wf_ints_of(term).items);
    return term->kind == WF_ENTRY ? 0 : term->int_count;
}

/* Whether a child only says what its absence would. */
static bool is_default(const wf_term *term, size_t index)
{
    const wf_term *child = term->children[index];
    int64_t value;
    switch (term->kind) {
    case WF_MEMREF_TYPE:
    case WF_UNRANKED_MEMREF_TYPE:
        return index > 0 && (wf_is_identity_map(child) || (wf_int_value(child, &value) && !value));
    case WF_INTEGER:
        return wf_str_is(wf_text_of(wf_resolve(child)), "i64");
    case WF_ENTRY:
        return wf_as(child, WF_UNIT);
    default:
        return false;
    }
}

/* Long text is compared as it is spelled, and stays out of the key, which would be a copy of it. */
static void **find_long_text(weft_module *module, const wf_term *term)
{
    wf_text *key = &module->key;
    uint32_t hash = wf_hash(wf_text_of(term));
    wf_put_bytes(key, &hash, sizeof hash);
    for (;; wf_put_char(key, '\0')) {
        void **first = wf_map_slot(&module->meanings, wf_text_str(key));
        if (!*first || wf_str_equal(wf_text_of(*first), wf_text_of(term)))
            return first;
    }
}

static int compare_ids(const void *a, const void *b)
{
    return wf_compare((int64_t)(*(const wf_term *const *)a)->id,
                      (int64_t)(*(const wf_term *const *)b)->id);
}

const wf_term *wf_canonical(const wf_term *term)
{
    term = wf_resolve(term);
    weft_module *module = term->module;
    if (term->canonical)
        return module->canonicals.items[term->canonical - 1];
    wf_term_vec children = {0};
    for (size_t i = 0; i < term->child_count; i++) {
        if (!is_default(term, i)) {
            const wf_term *child = wf_canonical(term->children[i]);
            WF_PUSH(module->arena, children, child);
        }
    }
    if (term->kind == WF_DICTIONARY)
        wf_sort(children.items, children.count, sizeof(wf_term *), compare_ids);

    size_t int_count = meaningful_int_count(term);
    size_t header[] = {term->kind, int_count, children.count};
    wf_text *key = &module->key;
    key->length = 0;
    wf_put_bytes(key, header, sizeof header);
    wf_put_bytes(key, wf_ints_of(term).items, int_count * sizeof(int64_t));
    wf_put_bytes(key, children.items, children.count * sizeof(wf_term *));
    bool is_long = term->kind == WF_ELEMENTS && wf_text_of(term).length > WF_LONG_TEXT;
    if (!is_long)
        put_meaningful_text(key, term);
    void **first =
        is_long ? find_long_text(module, term) : wf_map_slot(&module->meanings, wf_text_str(key));
    if (*first) {
        ((wf_term *)term)->canonical = ((const wf_term *)*first)->canonical;
    } else {
        WF_PUSH(module->arena, module->canonicals, term);
        ((wf_term *)term)->canonical = (uint32_t)module->canonicals.count;
        *first = (void *)term;
    }
    return *first;
}
