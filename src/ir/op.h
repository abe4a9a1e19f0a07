/* Ops, regions, blocks and values, as in MLIR.
 *
 * An op read in a custom form holds the same operands and properties as its generic form would,
 * so passes need not know which was written. An op in a custom form that weft does not know is
 * opaque: its wf_syntax is the text, its operands are the values that the text mentions, and the
 * types of its results, and of names that it binds, are NULL until a typed use reveals them. */
#ifndef WEFT_IR_OP_H
#define WEFT_IR_OP_H

#include "ir/descriptor.h"

#define WF_MAX_GROUP_INDEX ((1U << 29) - 1)

/* One operand of an op, and a link in its value's list of uses. */
typedef struct wf_use {
    weft_value *value;
    weft_op *op;
    struct wf_use *next, **link;
    uint32_t offset;    /* in the source */
    bool respells_type; /* see wf_use_type */
    bool spells_zero;   /* %x#0 where %x would do */
    bool omits_zero;    /* %x for the first of %x:2 */
} wf_use;

struct weft_value {
    const wf_term *type;
    wf_use *uses;
    weft_op *op;       /* the op it is a result of, or that binds it; else NULL */
    weft_block *block; /* the block it is an argument of, or NULL */
    wf_str name;       /* without the %, and shared by all the results of %name:count */
    uint32_t id;
    uint32_t index;            /* among the results or arguments */
    uint32_t offset;           /* in the source */
    unsigned group_index : 29; /* the 1 in %name#1 */
    bool is_grouped : 1;       /* its name is written with a :count */
    bool bound : 1;            /* by the text of an opaque op, for its regions */
    bool name_is_hint : 1;     /* see wf_settle_names */
};

/* Only the arguments of blocks have a location of their own. */
typedef struct wf_block_argument {
    weft_value value;
    const wf_term *location;
} wf_block_argument;

static inline const wf_term **wf_argument_location(const weft_value *argument)
{
    return &((wf_block_argument *)argument)->location;
}

typedef enum wf_form {
    WF_FORM_GENERIC,
    WF_FORM_CUSTOM,
    WF_FORM_IMPLICIT, /* an scf.yield that the text leaves out */
    WF_FORM_OPAQUE
} wf_form;

struct weft_op {
    const wf_op_name *name;
    weft_module *module;
    weft_block *block; /* NULL for the root, and once erased */
    weft_op *previous, *next;
    wf_use *operands;
    weft_value *results;
    weft_region **regions; /* those of its wf_op_extras, or NULL if it has none */
    uint32_t operand_count, result_count, region_count, successor_count;
    const wf_term *properties, *attributes; /* dictionaries, or NULL */
    const wf_term *location;                /* a place (see wf_put_place), or NULL */
    uint32_t id;
    uint32_t position; /* see wf_number_ops */
    uint32_t offset;   /* in the source, or that of the op it was made from; or WF_NOWHERE */
    wf_form form;
};

/* What few ops have. */
typedef struct wf_op_extras {
    const wf_term *syntax;
    weft_block **successors;
    weft_region *regions[];
} wf_op_extras;

static inline wf_op_extras *wf_extras_of(const weft_op *op)
{
    return op->regions ? (wf_op_extras *)((char *)op->regions - offsetof(wf_op_extras, regions))
                       : NULL;
}

/* Of an opaque op, the text after its name. Of a custom form, the symbol that it defines as it was
 * spelled, or what ir/format.h says. Else NULL. */
static inline const wf_term *wf_syntax(const weft_op *op)
{
    return op->regions ? wf_extras_of(op)->syntax : NULL;
}

/* Only of an op that has some. */
static inline weft_block **wf_successors(const weft_op *op)
{
    return wf_extras_of(op)->successors;
}

struct weft_block {
    weft_module *module;
    weft_region *region;
    weft_block *next;
    weft_op *first, *last;
    WF_VEC(weft_value *) arguments;
    wf_str label; /* without the ^; empty if none was written */
    uint32_t id;
};

struct weft_region {
    weft_op *op;
    weft_block *first, *last;
    weft_block *declared; /* holds the named arguments of a function that has no body */
    uint32_t index;
};

static inline wf_opcode wf_code(const weft_op *op)
{
    return op->name->code;
}

static inline const wf_descriptor *wf_descriptor_of(const weft_op *op)
{
    return op->name->descriptor;
}

static inline bool wf_has_trait(const weft_op *op, unsigned trait)
{
    return (op->name->traits & trait) != 0;
}

static inline weft_value *wf_operand(const weft_op *op, size_t index)
{
    return op->operands[index].value;
}

/* Whether other results have its name, so that a use must say which it means. */
static inline bool wf_shares_name(const weft_value *value)
{
    return value->is_grouped &&
           (value->group_index ||
            (value->index + 1 < value->op->result_count && value[1].group_index));
}

/* The count in %name:count for the first of those results, and 1 for a value without one. */
size_t wf_group_size(const weft_value *first);

const wf_term *wf_respelled_type(const wf_use *use);
/* Gives the use a spelling of the type that need not be the value's. */
void wf_use_set_type(wf_use *use, const wf_term *type);

/* The type as this use spells it. */
static inline const wf_term *wf_use_type(const wf_use *use)
{
    return use->respells_type ? wf_respelled_type(use) : use->value->type;
}

static inline const wf_term *wf_operand_type(const weft_op *op, size_t index)
{
    return wf_use_type(&op->operands[index]);
}

static inline weft_op *wf_block_owner(const weft_block *block)
{
    return block->region ? block->region->op : NULL;
}

static inline weft_op *wf_parent(const weft_op *op)
{
    return op->block ? wf_block_owner(op->block) : NULL;
}

/* The first block of the first region, or NULL. */
static inline weft_block *wf_body(const weft_op *op)
{
    return op->region_count ? op->regions[0]->first : NULL;
}

/* The op that has the value as a result, or as an argument of one of its blocks. */
static inline weft_op *wf_defining_op(const weft_value *value)
{
    return value->op ? value->op : wf_block_owner(value->block);
}

/* The block that defines the value. */
static inline weft_block *wf_value_block(const weft_value *value)
{
    return value->block ? value->block : value->op->block;
}

/* The op itself or the nearest one around it with this code, or NULL. */
weft_op *wf_enclosing(const weft_op *op, wf_opcode code);
/* The op itself or the one around it that stands in `block`, or NULL. */
weft_op *wf_ancestor_in(const weft_op *op, const weft_block *block);

/* The op after this one in source order, or NULL at the end of `root`. */
weft_op *wf_walk_next(const weft_op *op, const weft_op *root);
/* The same, without entering the op's own regions. */
weft_op *wf_walk_past(const weft_op *op, const weft_op *root);
/* Sets each op's `position` to its place in source order. Valid until an op is added or moved. */
void wf_number_ops(weft_op *root);
/* The blocks of all of an op's regions, in order; start with `block` NULL. */
weft_block *wf_next_child_block(const weft_op *op, const weft_block *block);

/* `root` and all ops within it. The body must not erase or move the current op. */
#define WF_WALK(op, root) for (weft_op *op = (root); op; op = wf_walk_next(op, root))
#define WF_EACH_OP(op, block) for (weft_op *op = (block)->first; op; op = op->next)
/* The body may erase or move the current op. */
#define WF_EACH_OP_SAFE(op, block)                                            \
    for (weft_op *op = (block)->first, *op##_next = op ? op->next : NULL; op; \
         op = op##_next, op##_next = op ? op->next : NULL)
#define WF_EACH_BLOCK(block, region) \
    for (weft_block *block = (region)->first; block; block = block->next)
#define WF_EACH_CHILD_BLOCK(block, op)                             \
    for (weft_block *block = wf_next_child_block(op, NULL); block; \
         block = wf_next_child_block(op, block))
#define WF_EACH_USE(use, value) for (wf_use *use = (value)->uses; use; use = use->next)

/* Looks among the properties and then the attributes. */
const wf_term *wf_attr(const weft_op *op, const char *key);
/* The integers of a list that the verifier has required of the op. */
wf_ints wf_op_ints(const weft_op *op, const char *key);
/* Changes the key where it is, or adds it to the attributes; a NULL value removes it. */
void wf_set_attr(weft_op *op, const char *key, const wf_term *value);
/* Changes the key where it is, or adds it to the properties. */
void wf_set_property(weft_op *op, const char *key, const wf_term *value);

/* A place for an op: before `before`, or at the end of the block if that is NULL. */
typedef struct wf_cursor {
    weft_block *block;
    weft_op *before;
} wf_cursor;

static inline wf_cursor wf_before(weft_op *op)
{
    return (wf_cursor){op->block, op};
}

static inline wf_cursor wf_after(const weft_op *op)
{
    return (wf_cursor){op->block, op->next};
}

static inline wf_cursor wf_at_end(weft_block *block)
{
    return (wf_cursor){block, NULL};
}

typedef struct wf_values {
    weft_value *const *items;
    size_t count;
} wf_values;
typedef WF_VEC(weft_value *) wf_value_vec;
typedef WF_VEC(weft_op *) wf_op_vec;

#define WF_VALUES(...)                          \
    ((wf_values){(weft_value *[]){__VA_ARGS__}, \
                 sizeof((weft_value *[]){__VA_ARGS__}) / sizeof(void *)})
#define WF_VALUES_OF(vec) ((wf_values){(vec).items, (vec).count})

typedef struct wf_op_parts {
    wf_opcode code;
    unsigned tag;           /* in place of the code, for an op that has a tag */
    const wf_op_name *name; /* or this, for other ops and spellings */
    wf_values operands;
    wf_terms result_types;
    const wf_term *properties, *attributes;
    size_t region_count;   /* each is made empty */
    const weft_op *origin; /* lends its location and its place in the source; may be NULL */
} wf_op_parts;

/* Makes an op and puts it in place. It needs the properties that MLIR gives it, and prints in
 * its custom form if it fits one. Its results are numbered unless wf_name_value names them. */
weft_op *wf_op_create(wf_cursor where, const wf_op_parts *parts);
/* Also places an op that is in no block. */
void wf_op_move(weft_op *op, wf_cursor where);
/* Takes it and all within it out of the IR. Its results must have no uses left by the time the
 * IR is next verified. The memory stays valid, with `block` NULL. */
void wf_op_erase(weft_op *op);

/* The use takes the value's spelling of the type. A NULL value just unlinks it. */
void wf_use_set(wf_use *use, weft_value *value);
void wf_replace_uses(weft_value *old, weft_value *replacement);
/* Also respells it at each use. */
void wf_value_set_type(weft_value *value, const wf_term *type);

weft_region *wf_region_create(weft_module *module);
weft_block *wf_block_create(weft_module *module);
void wf_region_append(weft_region *region, weft_block *block);
weft_value *wf_block_add_argument(weft_block *block, const wf_term *type);

/* For the parser, which fills in an op piece by piece. */
weft_op *wf_op_allocate(weft_module *module, const wf_op_name *name, size_t operand_count,
                        size_t result_count);
void wf_op_set_regions(weft_op *op, weft_region *const *regions, size_t count);
void wf_op_set_successors(weft_op *op, weft_block *const *blocks, size_t count);
void wf_op_set_syntax(weft_op *op, const wf_term *syntax);
weft_value *wf_value_create(weft_module *module);

#endif
