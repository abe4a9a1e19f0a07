#include "ir/term.h"

#include "ir/module.h"

/* An arena never returns NULL. If it jumps out of an add, the table is whole either way: uthash
 * links an entry before it grows the buckets, and intern() hides a table until it is built. */
#define uthash_malloc(size) wf_alloc(module->arena, size)
#define uthash_free(memory, size) wf_release(module->arena, memory, size)
#define uthash_fatal(message) wf_out_of_memory(wf_module_heap(module))
#include <uthash.h>

/* By itself uthash lets chains grow to ten entries, and in a large table each is a cache miss.
 * It reads this threshold within intern(), where it can follow the load instead. */
#undef HASH_BKT_CAPACITY_THRESH
#define HASH_BKT_CAPACITY_THRESH \
    (head->hh.tbl->num_items > 2 * head->hh.tbl->num_buckets ? 1U : 64U)

enum {
    LONGEST_CACHED_SPELLING = 512,
    LONGEST_INTERNED_TEXT = 1 << 16, /* past this, a second copy costs less than the search */
    LONGEST_QUOTE = 400
};

typedef struct wf_interned {
    const wf_term *term;
    UT_hash_handle hh;
} interned;

/* A term's key is its ints, its children, its text and this, and is also their storage. */
typedef struct key_trailer {
    uint16_t nul, kind; /* the text ends with a NUL */
    uint32_t int_count, child_count;
} key_trailer;

static void put_contents(wf_text *key, wf_str text, wf_ints ints, wf_terms children)
{
    wf_put_bytes(key, ints.items, ints.count * sizeof(int64_t));
    wf_put_bytes(key, children.items, children.count * sizeof(wf_term *));
    wf_put_str(key, text);
}

static void measure(wf_term *term)
{
    uint64_t bytes = term->text.length;
    for (size_t i = 0; i < term->children.count; i++) {
        const wf_term *child = term->children.items[i];
        if (child->depth >= term->depth)
            term->depth = (uint16_t)wf_min(child->depth + 1, UINT16_MAX);
        bytes += child->expanded_bytes;
    }
    term->expanded_bytes = bytes < UINT32_MAX ? (uint32_t)bytes : UINT32_MAX;
}

/* `contents` are as put_contents writes them, and last as long as the module. */
static wf_term *create(weft_module *module, wf_kind kind, const char *contents, size_t text_length,
                       size_t int_count, size_t child_count)
{
    const char *children = contents + int_count * sizeof(int64_t);
    wf_term *term = wf_alloc(module->arena, sizeof *term);
    *term = (wf_term){.kind = kind,
                      .id = (uint32_t)module->term_count++,
                      .text = {children + child_count * sizeof(wf_term *), text_length},
                      .ints = {(const void *)contents, int_count},
                      .children = {(const void *)children, child_count},
                      .module = module};
    measure(term);
    return term;
}

static const wf_term *find_interned(const weft_module *module, wf_str key, unsigned hash)
{
    interned *found;
    HASH_FIND_BYHASHVALUE(hh, module->terms, key.data, (unsigned)key.length, hash, found);
    return found ? found->term : NULL;
}

static void intern(weft_module *module, wf_str key, unsigned hash, const wf_term *term)
{
    interned *added = WF_NEW(module->arena, interned), *head = module->terms;
    added->term = term;
    HASH_ADD_KEYPTR_BYHASHVALUE(hh, head, key.data, (unsigned)key.length, hash, added);
    module->terms = head;
}

const wf_term *wf_term_get(weft_module *module, wf_kind kind, wf_str text, wf_ints ints,
                           wf_terms children)
{
    /* Most locations are unique, so looking for them would be wasted. */
    if (kind == WF_LOCATION || text.length > LONGEST_INTERNED_TEXT) {
        size_t size =
            ints.count * sizeof(int64_t) + children.count * sizeof(wf_term *) + text.length + 2;
        wf_text contents = {module->arena, wf_alloc(module->arena, size), 0, size};
        put_contents(&contents, text, ints, children);
        wf_put_char(&contents, '\0');
        return create(module, kind, contents.data, text.length, ints.count, children.count);
    }
    key_trailer trailer = {0, (uint16_t)kind, (uint32_t)ints.count, (uint32_t)children.count};
    module->key.length = 0;
    put_contents(&module->key, text, ints, children);
    wf_put_bytes(&module->key, &trailer, sizeof trailer);
    wf_str key = wf_text_str(&module->key);
    unsigned hash = wf_hash(key);
    /* Nothing can hold the newest term yet. */
    bool is_new = children.count && WF_LAST(children)->id + 1 == module->term_count;
    const wf_term *term = is_new ? NULL : find_interned(module, key, hash);
    if (term)
        return term;
    key.data = wf_duplicate(module->arena, key.data, key.length);
    term = create(module, kind, key.data, text.length, ints.count, children.count);
    intern(module, key, hash, term);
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

wf_term *wf_alias_create(weft_module *module, wf_str name, const wf_term *value)
{
    wf_term *alias = wf_alloc(module->arena, sizeof *alias);
    *alias = (wf_term){.kind = WF_ALIAS,
                       .id = (uint32_t)module->term_count++,
                       .text = name,
                       .children = {&alias->canonical, 1},
                       .module = module};
    if (value)
        wf_alias_define(alias, value);
    return alias;
}

void wf_alias_define(wf_term *alias, const wf_term *value)
{
    alias->canonical = value;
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
    wf_str rest = term->text;
    for (size_t i = 0; i < term->children.count; i++) {
        wf_put_str(text, wf_str_split(&rest, '\0'));
        put_child(text, term->children.items[i]);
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

/* Many terms are printed once and the rest very often, so the second time is the one to keep. */
static void put_and_cache(wf_text *text, wf_term *term)
{
    size_t start = text->length;
    put_filled(text, term, wf_put_term);
    size_t length = text->length - start;
    if (length > LONGEST_CACHED_SPELLING)
        return;
    if (term->spelling_length)
        term->spelling = wf_duplicate(term->module->arena, text->data + start, length);
    term->spelling_length = (uint16_t)length;
}

void wf_put_term(wf_text *text, const wf_term *term)
{
    if (term->spelling)
        wf_put_bytes(text, term->spelling, term->spelling_length);
    else if (term->kind == WF_LOCATION)
        put_location(text, term, wf_put_place);
    else if (term->kind == WF_ALIAS || !term->children.count)
        wf_put_str(text, term->text);
    else
        put_and_cache(text, (wf_term *)term);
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
