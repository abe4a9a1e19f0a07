#include "ir/term.h"

#include "ir/module.h"

/* An arena never returns NULL. If it jumps out of an add, the table is whole either way: uthash
 * links an entry before it grows the buckets, and intern() hides a table until it is built. */
#define uthash_malloc(size) wf_alloc(module->arena, size)
#define uthash_free(memory, size) wf_release(module->arena, memory, size)
#define uthash_fatal(message) wf_out_of_memory(wf_module_heap(module))
#define HASH_KEYCMP(a, b, length) (!is_identical((const wf_term *)(a), (const wf_term *)(b)))
#include <uthash.h>

/* By itself uthash lets chains grow to ten entries, and in a large table each is a cache miss.
 * It reads this threshold within intern(), where it can follow the load instead. */
#undef HASH_BKT_CAPACITY_THRESH
#define HASH_BKT_CAPACITY_THRESH \
    (head->hh.tbl->num_items > 2 * head->hh.tbl->num_buckets ? 1U : 64U)

enum {
    LONGEST_CACHED_SPELLING = 512,
    LONGEST_QUOTE = 400
};

/* A term is what its kind, text, ints and children are, so the table's keys are terms. */
typedef struct wf_interned {
    UT_hash_handle hh;
    wf_term term;
} interned;

static bool is_identical(const wf_term *a, const wf_term *b)
{
    if (a->kind != b->kind || a->children.count != b->children.count)
        return false;
    for (size_t i = 0; i < a->children.count; i++)
        if (a->children.items[i] != b->children.items[i])
            return false;
    return wf_str_equal(a->text, b->text) && wf_ints_equal(a->ints, b->ints);
}

static unsigned hash_of(const wf_term *term)
{
    uint64_t hash = wf_hash(term->text);
    for (size_t i = 0; i < term->ints.count; i++)
        hash = wf_mix(hash, (uint64_t)term->ints.items[i]);
    for (size_t i = 0; i < term->children.count; i++)
        hash = wf_mix(hash, term->children.items[i]->id);
    return (unsigned)(hash ^ hash >> 32);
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

/* Copies the model's parts to just after the term, which is `offset` bytes into a new block. Its
 * text is the model's with `suffix` after it, and then a NUL. */
static wf_term *create(weft_module *module, const wf_term *model, wf_str suffix, size_t offset)
{
    size_t int_bytes = model->ints.count * sizeof(int64_t);
    size_t child_bytes = model->children.count * sizeof(wf_term *);
    size_t length = model->text.length + suffix.length;
    char *block =
        wf_alloc(module->arena, offset + sizeof(wf_term) + int_bytes + child_bytes + length + 1);
    wf_term *term = (wf_term *)(block + offset);
    int64_t *ints = (int64_t *)(term + 1);
    const wf_term **children = (const wf_term **)(ints + model->ints.count);
    char *text = (char *)(children + model->children.count);
    for (size_t i = 0; i < model->ints.count; i++)
        ints[i] = model->ints.items[i];
    for (size_t i = 0; i < model->children.count; i++)
        children[i] = model->children.items[i];
    if (model->text.length)
        memcpy(text, model->text.data, model->text.length);
    if (suffix.length)
        memcpy(text + model->text.length, suffix.data, suffix.length);
    text[length] = '\0';
    *term = (wf_term){.kind = model->kind,
                      .id = (uint32_t)module->term_count++,
                      .text = {text, length},
                      .ints = {ints, model->ints.count},
                      .children = {children, model->children.count},
                      .module = module};
    measure(term);
    return term;
}

static const wf_term *find_interned(const weft_module *module, const wf_term *model, unsigned hash)
{
    interned *found;
    HASH_FIND_BYHASHVALUE(hh, module->terms, model, sizeof *model, hash, found);
    return found ? &found->term : NULL;
}

static const wf_term *intern(weft_module *module, const wf_term *model, unsigned hash)
{
    char *term = (char *)create(module, model, WF_STR(""), offsetof(interned, term));
    interned *added = (interned *)(term - offsetof(interned, term)), *head = module->terms;
    HASH_ADD_KEYPTR_BYHASHVALUE(hh, head, &added->term, sizeof *model, hash, added);
    module->terms = head;
    return &added->term;
}

const wf_term *wf_term_get(weft_module *module, wf_kind kind, wf_str text, wf_ints ints,
                           wf_terms children)
{
    const wf_term model = {.kind = kind, .text = text, .ints = ints, .children = children};
    /* Most locations are unique, so looking for them would be wasted. */
    if (kind == WF_LOCATION || text.length > WF_LONG_TEXT)
        return create(module, &model, WF_STR(""), 0);
    /* A new number makes a new entry and a new dictionary. Each is found from the one before, so
     * only the first needs a place in the table. */
    wf_term *last = children.count ? (wf_term *)WF_LAST(children) : NULL;
    if (last && !last->first_parent)
        return last->first_parent = create(module, &model, WF_STR(""), 0);
    if (last && is_identical(last->first_parent, &model))
        return last->first_parent;
    unsigned hash = hash_of(&model);
    const wf_term *term = find_interned(module, &model, hash);
    return term ? term : intern(module, &model, hash);
}

const wf_term *wf_term_create(weft_module *module, wf_kind kind, wf_str text, wf_ints ints)
{
    return create(module, &(wf_term){.kind = kind, .text = text, .ints = ints}, WF_STR(""), 0);
}

const wf_term *wf_typed_term(wf_kind kind, wf_str text, wf_ints ints, const wf_term *type)
{
    if (text.length > WF_LONG_TEXT) {
        const wf_term model = {.kind = kind, .text = text, .ints = ints, .children = {&type, 1}};
        return create(type->module, &model, WF_STR(" : \0"), 0);
    }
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
    if (term->kind == WF_ALIAS)
        return wf_alias_create(term->module, term->text, children[0]);
    wf_terms replaced = {children, term->children.count};
    if (term->text.length <= WF_LONG_TEXT)
        return wf_term_get(term->module, term->kind, term->text, term->ints, replaced);
    wf_term *sharing =
        create(term->module, &(wf_term){.kind = term->kind, .children = replaced}, WF_STR(""), 0);
    sharing->text = term->text;
    sharing->ints = term->ints;
    measure(sharing);
    return sharing;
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
    weft_module *module = term->module;
    if (term->was_printed && length <= LONGEST_CACHED_SPELLING) {
        wf_str spelling = {wf_duplicate(module->arena, text->data + start, length), length};
        WF_PUSH(module->arena, module->spellings, spelling);
        term->spelling = (uint32_t)module->spellings.count;
    }
    term->was_printed = true;
}

void wf_put_term(wf_text *text, const wf_term *term)
{
    if (term->spelling)
        wf_put_str(text, term->module->spellings.items[term->spelling - 1]);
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
