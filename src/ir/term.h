/* Terms: the one node behind every type, attribute and location.
 *
 * A term is a kind, numbers and children, which are its meaning, and a template, which is its
 * spelling: text with a NUL (a "hole") where each child goes. tensor<4x?xf32> has the numbers 4
 * and WF_UNKNOWN, the child f32 and the template "tensor<4x?x\0>". So one function prints all
 * terms, one rewrites them, and whatever was read prints as it was spelled.
 *
 * Terms never change, and nearly all are interned in their module.
 * Two spellings of one meaning (through an alias, say) are two terms with one canonical term, which
 * wf_same compares. */
#ifndef WEFT_IR_TERM_H
#define WEFT_IR_TERM_H

#include "support/checked.h"
#include "support/ints.h"
#include "support/text.h"
#include "weft.h"

enum {
    WF_MAX_NESTING = 256,     /* of regions, and of brackets within one op */
    WF_MAX_TERM_DEPTH = 1024, /* counted through aliases */
    WF_LONG_TEXT = 1 << 16 /* a term with more, such as weights, is neither interned nor copied */
};

typedef enum __attribute__((packed)) wf_kind {
    WF_INTEGER_TYPE, /* ints: width, wf_signedness */
    WF_FLOAT_TYPE,   /* ints: width */
    WF_INDEX_TYPE,
    WF_NONE_TYPE,
    WF_TENSOR_TYPE, /* ints: shape; children: element type, [encoding] */
    WF_MEMREF_TYPE, /* ints: shape; children: element type, layouts, [memory space] */
    WF_UNRANKED_TENSOR_TYPE,
    WF_UNRANKED_MEMREF_TYPE,
    WF_VECTOR_TYPE,
    WF_COMPLEX_TYPE,
    WF_TUPLE_TYPE,
    WF_FUNCTION_TYPE, /* ints: input count; children: inputs, results */
    WF_TILE_TYPE,     /* ints: height, width; children: the data type, as WF_TEXT */
    WF_DIALECT_TYPE,  /* children: the types and attributes found in its body */

    WF_UNIT,
    WF_BOOL,    /* ints: value */
    WF_INTEGER, /* ints: value, unless it needs over 64 bits; children: [type] */
    WF_FLOAT,   /* children: [type] */
    WF_STRING,  /* children: [type] */
    WF_SYMBOL,
    WF_ARRAY,
    WF_DICTIONARY,  /* children: entries */
    WF_ENTRY,       /* ints: length of the key as spelled; children: [value] */
    WF_DENSE_ARRAY, /* ints: values, if they are integers; children: element type */
    WF_ELEMENTS,    /* dense, sparse or dense_resource; children: type */
    WF_AFFINE_MAP,  /* ints: see wf_affine_map */
    WF_AFFINE_SET,
    WF_STRIDED, /* ints: strides, offset */
    WF_DISTINCT,
    WF_DIALECT_ATTR,
    WF_LAYOUT,   /* ints: index of the shard; children: map, grid, [mesh], shard, the rest */
    WF_GRID,     /* ints: extents */
    WF_LOCATION, /* the template is what stands inside loc(...) */

    WF_ALIAS,      /* the template is its name; children: what it names */
    WF_TEXT,       /* text that weft keeps without understanding it */
    WF_MENTION,    /* a %name in an opaque op; ints: index of the operand */
    WF_REGION_SLOT /* a region in an opaque op; ints: its index */
} wf_kind;

typedef struct wf_term wf_term;
typedef WF_VEC(const wf_term *) wf_term_vec;

typedef struct wf_terms {
    const wf_term *const *items;
    size_t count;
} wf_terms;

/* Lists written in place, and lists from anything with items and count. */
#define WF_TERMS(...)                             \
    ((wf_terms){(const wf_term *[]){__VA_ARGS__}, \
                sizeof((const wf_term *[]){__VA_ARGS__}) / sizeof(wf_term *)})
#define WF_TERMS_OF(vec) ((wf_terms){(vec).items, (vec).count})
#define WF_NO_TERMS ((wf_terms){NULL, 0})

/* Its children, ints and text follow it in one block, in that order. */
struct wf_term {
    wf_kind kind;
    bool was_printed : 1;
    bool is_indexed : 1;  /* see wf_index_if_large */
    bool shares_text : 1; /* a pointer to another term's long text stands in place of its own */
    uint16_t depth;
    uint32_t id;             /* dense within the module, for side tables */
    uint32_t expanded_bytes; /* of the spelling with no aliases; UINT32_MAX for any more */
    uint32_t child_count, int_count, text_length;
    /* Filled when first needed: 1 + an index in the module's spellings, and in its canonicals. */
    uint32_t spelling, canonical;
    weft_module *module;
    const wf_term *first_parent; /* the first term that was interned with this as its last child */
    const wf_term *children[];
};

static inline wf_terms wf_children(const wf_term *term)
{
    return (wf_terms){term->children, term->child_count};
}

/* The room that children take, in int64_t, which keeps the ints aligned on any machine. */
static inline size_t wf_child_words(size_t count)
{
    return (count * sizeof(wf_term *) + sizeof(int64_t) - 1) / sizeof(int64_t);
}

static inline wf_ints wf_ints_of(const wf_term *term)
{
    const int64_t *words = (const void *)term->children;
    return (wf_ints){words + wf_child_words(term->child_count), term->int_count};
}

static inline int64_t wf_int_at(const wf_term *term, size_t index)
{
    return wf_ints_of(term).items[index];
}

/* The template, which has a NUL after it. */
static inline wf_str wf_text_of(const wf_term *term)
{
    const void *place = wf_ints_of(term).items + term->int_count;
    return (wf_str){term->shares_text ? *(const char *const *)place : place, term->text_length};
}

/* Copies its arguments. `text` has one hole for each child. */
const wf_term *wf_term_get(weft_module *module, wf_kind kind, wf_str text, wf_ints ints,
                           wf_terms children);
/* A term without children that is not interned, for one that is likely to be unique. */
const wf_term *wf_term_create(weft_module *module, wf_kind kind, wf_str text, wf_ints ints);
/* "text : type", made with one copy of the text, which may be very long. */
const wf_term *wf_typed_term(wf_kind kind, wf_str text, wf_ints ints, const wf_term *type);
const wf_term *wf_term_leaf(weft_module *module, wf_kind kind, wf_str text);
/* The children between `open` and `close`, with commas. */
const wf_term *wf_term_list(weft_module *module, wf_kind kind, const char *open, wf_terms children,
                            const char *close);
const wf_term *wf_term_with_children(const wf_term *term, const wf_term *const *children);
const wf_term *wf_term_with_child(const wf_term *term, size_t index, const wf_term *child);

/* The module's buffer for building a template, emptied. Make the children first. */
wf_text *wf_template(weft_module *module);
/* Likewise, its buffer for a list of children. */
wf_term_vec *wf_term_buffer(weft_module *module);
void wf_terms_append(weft_module *module, wf_term_vec *list, wf_terms terms);
/* `count` holes with commas between. */
void wf_put_holes(wf_text *text, size_t count);

/* Aliases are not interned. The name has its sigil, and is copied. A location's alias can be used
 * before it is defined, so `value` may be NULL until wf_alias_define. */
wf_term *wf_alias_create(weft_module *module, wf_str name, const wf_term *value);
void wf_alias_define(wf_term *alias, const wf_term *value);

/* Looks through aliases. NULL stays NULL. */
static inline const wf_term *wf_resolve(const wf_term *term)
{
    while (term && term->kind == WF_ALIAS)
        term = term->children[0];
    return term;
}

/* The term behind any aliases if it has this kind, or else NULL. */
static inline const wf_term *wf_as(const wf_term *term, wf_kind kind)
{
    term = wf_resolve(term);
    return term && term->kind == kind ? term : NULL;
}

/* NULL when there is no such child. */
static inline const wf_term *wf_child(const wf_term *term, size_t index)
{
    return index < term->child_count ? term->children[index] : NULL;
}

static inline bool wf_is_type(const wf_term *term)
{
    return wf_resolve(term)->kind <= WF_DIALECT_TYPE;
}

bool wf_ints_equal(wf_ints a, wf_ints b);

const wf_term *wf_canonical(const wf_term *term);

static inline bool wf_same(const wf_term *a, const wf_term *b)
{
    return a == b || (a && b && wf_canonical(a) == wf_canonical(b));
}

void wf_put_term(wf_text *text, const wf_term *term);
/* What that would put, or nothing for a type that is too long to keep. Uses wf_template. */
wf_str wf_spelling(const wf_term *type);
/* With every alias replaced by what it names. Check expanded_bytes first. */
void wf_put_expanded(wf_text *text, const wf_term *term);
/* The same two for a place, which is what stands inside loc(...): a location or its alias. */
void wf_put_place(wf_text *text, const wf_term *place);
void wf_put_expanded_place(wf_text *text, const wf_term *place);
/* The spelling for a message, cut short if it is very long. */
const char *wf_spell(wf_arena *arena, const wf_term *term);

#endif
