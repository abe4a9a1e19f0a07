#include "ir/term.h"

#include "ir/module.h"

enum {
    LONGEST_CACHED_SPELLING = 512,
    LONGEST_INTERNED_TEXT = 1 << 16, /* past this, a second copy costs less than the search */
    LONGEST_QUOTE = 400
};

/* A term's key is this header, its ints, its children and its text, and is also their storage. */
typedef struct key_header {
    uint32_t kind, int_count;
    uint64_t child_count;
} key_header;

static void write_key(wf_text *key, wf_kind kind, wf_str text, wf_ints ints, wf_terms children)
{
    key_header header = {kind, (uint32_t)ints.count, children.count};
    wf_put_bytes(key, &header, sizeof header);
    wf_put_bytes(key, ints.items, ints.count * sizeof(int64_t));
    wf_put_bytes(key, children.items, children.count * sizeof(wf_term *));
    wf_put_str(key, text);
}

static void cache_spelling(wf_term *term)
{
    size_t length = term->text.length;
    if (!term->children.count) {
        term->spelling = term->text;
        return;
    }
    for (size_t i = 0; i < term->children.count; i++) {
        wf_str child = term->children.items[i]->spelling;
        length += child.length;
        if (!child.data || length > LONGEST_CACHED_SPELLING)
            return;
    }
    wf_arena *arena = term->module->arena;
    wf_text text = {arena, wf_alloc(arena, length + 1), 0, length + 1};
    wf_put_term(&text, term);
    term->spelling = wf_text_str(&text);
}

static void measure(wf_term *term)
{
    term->expanded_bytes = (int64_t)term->text.length;
    for (size_t i = 0; i < term->children.count; i++) {
        const wf_term *child = term->children.items[i];
        if (child->depth >= term->depth)
            term->depth = child->depth + 1;
        term->expanded_bytes = wf_add_saturating(term->expanded_bytes, child->expanded_bytes);
    }
}

const wf_term *wf_term_get(weft_module *module, wf_kind kind, wf_str text, wf_ints ints,
                           wf_terms children)
{
    bool interned = text.length <= LONGEST_INTERNED_TEXT;
    size_t ints_at = sizeof(key_header), children_at = ints_at + ints.count * sizeof(int64_t);
    size_t text_at = children_at + children.count * sizeof(wf_term *);
    if (interned) {
        module->key.length = 0;
        write_key(&module->key, kind, text, ints, children);
        const wf_term *known = wf_map_get(&module->terms, wf_text_str(&module->key));
        if (known)
            return known;
    }
    size_t size = text_at + text.length + 1;
    wf_text key = {module->arena, wf_alloc(module->arena, size), 0, size};
    write_key(&key, kind, text, ints, children);
    key.data[key.length] = '\0';
    wf_term *term = wf_alloc(module->arena, sizeof *term);
    *term = (wf_term){.kind = kind,
                      .id = module->term_count++,
                      .text = {key.data + text_at, text.length},
                      .ints = {(const void *)(key.data + ints_at), ints.count},
                      .children = {(const void *)(key.data + children_at), children.count},
                      .module = module};
    measure(term);
    cache_spelling(term);
    if (interned)
        wf_map_add(&module->terms, wf_text_str(&key), term);
    return term;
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
    if (term->kind == WF_ALIAS)
        return wf_alias_create(term->module, term->text, children[0]);
    return wf_term_get(term->module, term->kind, term->text, term->ints,
                       (wf_terms){children, term->children.count});
}

const wf_term *wf_term_with_child(const wf_term *term, size_t index, const wf_term *child)
{
    if (term->children.items[index] == child)
        return term;
    const wf_term **children = wf_duplicate(term->module->arena, term->children.items,
                                            term->children.count * sizeof(wf_term *));
    children[index] = child;
    return wf_term_with_children(term, children);
}

typedef struct alias_storage {
    wf_term term;
    const wf_term *value;
} alias_storage;

wf_term *wf_alias_create(weft_module *module, wf_str name, const wf_term *value)
{
    alias_storage *alias = wf_alloc(module->arena, sizeof *alias);
    *alias = (alias_storage){.term = {.kind = WF_ALIAS,
                                      .id = module->term_count++,
                                      .text = name,
                                      .children = {&alias->value, 1},
                                      .spelling = name,
                                      .module = module}};
    if (value)
        wf_alias_define(&alias->term, value);
    return &alias->term;
}

void wf_alias_define(wf_term *alias, const wf_term *value)
{
    ((alias_storage *)alias)->value = value;
    measure(alias);
}

bool wf_ints_equal(wf_ints a, wf_ints b)
{
    return a.count == b.count &&
           (!a.count || memcmp(a.items, b.items, a.count * sizeof(int64_t)) == 0);
}

static void put_filled(wf_text *text, const wf_term *term,
                       void (*put_child)(wf_text *, const wf_term *))
{
    wf_str rest = term->text;
    for (size_t i = 0; i < term->children.count; i++) {
        wf_put_str(text, wf_str_split(&rest, '\0'));
        put_child(text, term->children.items[i]);
    }
    wf_put_str(text, rest);
}

void wf_put_term(wf_text *text, const wf_term *term)
{
    if (term->spelling.data)
        wf_put_str(text, term->spelling);
    else
        put_filled(text, term, wf_put_term);
}

void wf_put_expanded(wf_text *text, const wf_term *term)
{
    term = wf_resolve(term);
    bool holds_places = term->kind == WF_LOCATION || term->kind == WF_PLACE;
    put_filled(text, term, holds_places ? wf_put_expanded_place : wf_put_expanded);
}

void wf_put_expanded_place(wf_text *text, const wf_term *place)
{
    /* An alias names a whole loc(...), and here only its inside belongs. */
    while (wf_as(place, WF_LOCATION))
        place = wf_child(wf_resolve(place), 0);
    wf_put_expanded(text, place);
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
