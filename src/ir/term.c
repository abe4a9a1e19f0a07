#include "ir/term.h"

#include "ir/module.h"

enum {
    LONGEST_CACHED_SPELLING = 512,
    LONGEST_QUOTE = 400
};

/* What makes a term the one it is. */
typedef struct term_parts {
    wf_kind kind;
    wf_str text;
    wf_ints ints;
    wf_terms children;
} term_parts;

static bool has_parts(const void *item, const void *key)
{
    const wf_term *term = item;
    const term_parts *parts = key;
    if (term->kind != parts->kind || term->child_count != parts->children.count)
        return false;
    for (size_t i = 0; i < term->child_count; i++)
        if (term->children[i] != parts->children.items[i])
            return false;
    return wf_str_equal(wf_text_of(term), parts->text) &&
           wf_ints_equal(wf_ints_of(term), parts->ints);
}

static uint32_t hash_of(const term_parts *parts)
{
    uint64_t hash = wf_hash(parts->text);
    for (size_t i = 0; i < parts->ints.count; i++)
        hash = wf_mix(hash, (uint64_t)parts->ints.items[i]);
    for (size_t i = 0; i < parts->children.count; i++)
        hash = wf_mix(hash, parts->children.items[i]->id);
    return (uint32_t)(hash ^ hash >> 32) | UINT32_C(1) << 31;
}

static void measure(wf_term *term)
{
    uint64_t bytes = term->text_length;
    for (size_t i = 0; i < term->child_count; i++) {
        const wf_term *child = term->children[i];
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): no child is NULL */
        if (child->depth >= term->depth)
            term->depth = (uint16_t)wf_min(child->depth + 1, UINT16_MAX);
        bytes += child->expanded_bytes;
    }
    term->expanded_bytes = bytes < UINT32_MAX ? (uint32_t)bytes : UINT32_MAX;
}

/* A new term, not yet measured. Its text is that of the parts with
 * `suffix` after it. */
static wf_term *allocate(weft_module *module, const term_parts *parts, wf_str suffix)
{
    size_t length = parts->text.length + suffix.length;
    if ((length | parts->ints.count | parts->children.count) > UINT32_MAX)
        wf_out_of_memory(wf_module_heap(module));
    size_t list_bytes =
        (wf_child_words(parts->children.count) + parts->ints.count) * sizeof(int64_t);
    wf_term *term = wf_alloc(module->arena, sizeof(wf_term) + list_bytes + length + 1);
    *term = (wf_term){.kind = parts->kind,
                      .id = (uint32_t)module->term_count++,
                      .child_count = (uint32_t)parts->children.count,
                      .int_count = (uint32_t)parts->ints.count,
                      .text_length = (uint32_t)length,
                      .module = module};
    int64_t *ints = (int64_t *)wf_ints_of(term).items;
    char *text = (char *)wf_text_of(term).data;
    for (size_t i = 0; i < parts->children.count; i++)
        term->children[i] = parts->children.items[i];
    for (size_t i = 0; i < parts->ints.count; i++)
        ints[i] = parts->ints.items[i];
    if (parts->text.length)
        memcpy(text, parts->text.data, parts->text.length);
    if (suffix.length)
        memcpy(text + parts->text.length, suffix.data, suffix.length);
    text[length] = '\0';
    return term;
}

static wf_term *create(weft_module *module, const term_parts *parts, wf_str suffix)
{
    wf_term *term = allocate(module, parts, suffix);
    measure(term);
    return term;
}

const wf_term *wf_term_get(weft_module *module, wf_kind kind, wf_str text, wf_ints ints,
                           wf_terms children)
{
    const term_parts parts = {kind, text, ints, children};
    /* Most locations are unique, so looking for them would be wasted. */
    if (kind == WF_LOCATION || text.length > WF_LONG_TEXT)
        return create(module, &parts, WF_STR(""));
    /* A new number makes a new entry and a new dictionary. Each is found from the one before, so
     * only the first needs a place in the table. */
    wf_term *last = children.count ? (wf_term *)WF_LAST(children) : NULL;
    if (last && !last->first_parent)
        return last->first_parent = create(module, &parts, WF_STR(""));
    if (last && has_parts(last->first_parent, &parts))
        return last->first_parent;
    uint32_t hash = hash_of(&parts);
    wf_term *term = wf_table_find(&module->terms, hash, has_parts, &parts);
    if (!term) {
        term = create(module, &parts, WF_STR(""));
        wf_table_add(module->arena, &module->terms, hash, term);
    }
    return term;
}

const wf_term *wf_term_create(weft_module *module, wf_kind kind, wf_str text, wf_ints ints)
{
    return create(module, &(term_parts){kind, text, ints, WF_NO_TERMS}, WF_STR(""));
}

const wf_term *wf_typed_term(wf_kind kind, wf_str text, wf_ints ints, const wf_term *type)
{
    if (text.length > WF_LONG_TEXT)
        return create(type->module, &(term_parts){kind, text, ints, {&type, 1}}, WF_STR(" : \0"));
    wf_text *typed = wf_template(type->module);
    wf_put_str(typed, text);
    wf_put_str(typed, WF_STR(" : \0"));
    return wf_term_get(type->module, kind, wf_text_str(typed), ints, WF_TERMS(type));
}

const wf_term *wf_term_leaf(weft_module *module, wf_kind kind, wf_str text)
{
    return wf_term_get(module, kind, text, WF_NO_INTS, WF_NO_TERMS);
}

wf_text *wf_template(weft_module *module)
{
    module->draft.length = 0;
    return &module->draft;
}

wf_term_vec *wf_term_buffer(weft_module *module)
{
    module->children.count = 0;
    return &module->children;
}

void wf_terms_append(weft_module *module, wf_term_vec *list, wf_terms terms)
{
    for (size_t i = 0; i < terms.count; i++)
        WF_PUSH(module->arena, *list, terms.items[i]);
}

void wf_put_holes(wf_text *text, size_t count)
{
    for (size_t i = 0; i < count; i++)
        wf_put_str(text, i ? WF_STR(", \0") : WF_STR("\0"));
}

const wf_term *wf_term_list(weft_module *module, wf_kind kind, const char *open, wf_terms children,
                            const char *close)
{
    wf_text *text = wf_template(module);
    wf_put(text, open);
    wf_put_holes(text, children.count);
    wf_put(text, close);
    return wf_term_get(module, kind, wf_text_str(text), WF_NO_INTS, children);
}

const wf_term *wf_term_with_children(const wf_term *term, const wf_term *const *children)
{
    wf_str text = wf_text_of(term);
    if (term->kind == WF_ALIAS)
        return wf_alias_create(term->module, text, children[0]);
    wf_terms replaced = {children, term->child_count};
    if (text.length <= WF_LONG_TEXT)
        return wf_term_get(term->module, term->kind, text, wf_ints_of(term), replaced);
    const term_parts parts = {term->kind, WF_KEY(text.data), wf_ints_of(term), replaced};
    wf_term *sharing = allocate(term->module, &parts, WF_STR(""));
    sharing->shares_text = true;
    sharing->text_length = term->text_length;
    measure(sharing);
    return sharing;
}

const wf_term *wf_term_with_child(const wf_term *term, size_t index, const wf_term *child)
{
    if (term->children[index] == child)
        return term;
    const wf_term **children =
        wf_duplicate(term->module->arena, term->children, term->child_count * sizeof(wf_term *));
    children[index] = child;
    return wf_term_with_children(term, children);
}

wf_term *wf_alias_create(weft_module *module, wf_str name, const wf_term *value)
{
    const term_parts parts = {WF_ALIAS, name, WF_NO_INTS, {&value, 1}};
    wf_term *alias = allocate(module, &parts, WF_STR(""));
    if (value)
        wf_alias_define(alias, value);
    return alias;
}

void wf_alias_define(wf_term *alias, const wf_term *value)
{
    alias->children[0] = value;
    alias->depth = (uint16_t)wf_min(value->depth + 1, UINT16_MAX);
    alias->expanded_bytes = value->expanded_bytes;
}

bool wf_ints_equal(wf_ints a, wf_ints b)
{
    return a.count == b.count &&
           (!a.count || memcmp(a.items, b.items, a.count * sizeof(int64_t)) == 0);
}

static void put_filled(wf_text *text, const wf_term *term,
                       void (*put_child)(wf_text *, const wf_term *))
{
    wf_str rest = wf_text_of(term);
    for (size_t i = 0; i < term->child_count; i++) {
        wf_put_str(text, wf_str_split(&rest, '\0'));
        put_child(text, term->children[i]);
    }
    wf_put_str(text, rest);
}

static void put_location(wf_text *text, const wf_term *location,
                         void (*put_place)(wf_text *, const wf_term *))
{
    wf_put(text, "loc(");
    put_filled(text, location, put_place);
    wf_put_char(text, ')');
}

static void keep_spelling(const wf_term *term, wf_str spelling)
{
    weft_module *module = term->module;
    spelling.data = wf_duplicate(module->arena, spelling.data, spelling.length);
    WF_PUSH(module->arena, module->spellings, spelling);
    ((wf_term *)term)->spelling = (uint32_t)module->spellings.count;
}

/* Many terms are printed once and the rest very often, so the second time is the one to keep. */
static void put_and_cache(wf_text *text, wf_term *term)
{
    size_t start = text->length;
    put_filled(text, term, wf_put_term);
    if (term->was_printed && text->length - start <= LONGEST_CACHED_SPELLING)
        keep_spelling(term, wf_str_slice(wf_text_str(text), start, text->length));
    term->was_printed = true;
}

void wf_put_term(wf_text *text, const wf_term *term)
{
    if (term->spelling)
        wf_put_str(text, term->module->spellings.items[term->spelling - 1]);
    else if (term->kind == WF_LOCATION)
        put_location(text, term, wf_put_place);
    else if (term->kind == WF_ALIAS || !term->child_count)
        wf_put_str(text, wf_text_of(term));
    else
        put_and_cache(text, (wf_term *)term);
}

wf_str wf_spelling(const wf_term *type)
{
    if (!type->spelling) {
        if (type->kind == WF_ALIAS || !type->child_count)
            return wf_text_of(type);
        if (type->expanded_bytes > LONGEST_CACHED_SPELLING)
            return WF_STR("");
        wf_text *text = wf_template(type->module);
        put_filled(text, type, wf_put_term);
        keep_spelling(type, wf_text_str(text));
    }
    return type->module->spellings.items[type->spelling - 1];
}

void wf_put_place(wf_text *text, const wf_term *place)
{
    if (place->kind == WF_LOCATION)
        put_filled(text, place, wf_put_place);
    else
        wf_put_term(text, place);
}

void wf_put_expanded(wf_text *text, const wf_term *term)
{
    bool was_alias = term->kind == WF_ALIAS;
    term = wf_resolve(term);
    /* "-> !f" needs no parentheses, but the function type that it names does. */
    bool wraps = was_alias && term->kind == WF_FUNCTION_TYPE &&
                 wf_str_ends(wf_str_trim(wf_text_str(text)), "->");
    wf_put(text, wraps ? "(" : "");
    if (term->kind == WF_LOCATION)
        put_location(text, term, wf_put_expanded_place);
    else
        put_filled(text, term, wf_put_expanded);
    wf_put(text, wraps ? ")" : "");
}

void wf_put_expanded_place(wf_text *text, const wf_term *place)
{
    place = wf_resolve(place);
    put_filled(text, place, place->kind == WF_LOCATION ? wf_put_expanded_place : wf_put_expanded);
}

const char *wf_spell(wf_arena *arena, const wf_term *term)
{
    wf_text text = {.arena = arena};
    if (!term)
        return "an unknown type";
    wf_put_term(&text, term);
    if (text.length > LONGEST_QUOTE) {
        text.length = LONGEST_QUOTE;
        wf_put(&text, "...");
    }
    return wf_text_c(&text);
}
