/* Ops, regions, blocks and values, as in MLIR.
 *
 * An op read in a custom form holds the same operands and properties as its generic form would,
 * so passes need not know which was written. An op in a custom form that weft does not know is
 * opaque: its wf_syntax is the text, its operands are the values that the text mentions, and the
 * types of its results, and of names that it binds, are NULL until a typed use reveals them.
 *
 * Reading a large file costs about as much as the memory it fills, so nothing is stored that an
 * address implies. An op, its results and its operands are one block, in that order, and the
 * accessors go between them. So none of the three can be copied or moved. */
#ifndef WEFT_IR_OP_H
#define WEFT_IR_OP_H

#include "ir/descriptor.h"

#define WF_MAX_GROUP_INDEX ((1U << 28) - 1)

/* One operand of an op, and a link in its value's list of uses. */
typedef struct wf_use {
    weft_value *value;
    struct wf_use *next, **link;
    uint32_t offset;        /* in the source */
    unsigned distance : 29; /* from its op, in pointers */
    bool respells_type : 1; /* see wf_use_type */
    bool spells_zero : 1;   /* %x#0 where %x would do */
    bool omits_zero : 1;    /* %x for the first of %x:2 */
} wf_use;

struct weft_value {
    const wf_term *type;
    wf_use *uses;
    const wf_str *name; /* see wf_name_of; NULL for none */
    uint32_t id;
    uint32_t index;            /* among the results or arguments */
    uint32_t offset;           /* in the source */
    unsigned group_index : 28; /* the 1 in %name#1 */
    bool is_result : 1;        /* or else it is the start of a wf_argument_value */
    bool is_grouped : 1;       /* its name is written with a :count */
    bool bound : 1;            /* by the text of an opaque op, for its regions */
    bool name_is_hint : 1;     /* see wf_settle_names */
};

/* An argument of a block, or a name that the text of an opaque op binds. */
typedef struct wf_argument_value {
    weft_value value;
    weft_block *block;
    weft_op *binder;
    const wf_term *location;
} wf_argument_value;

typedef enum wf_form {
    WF_FORM_GENERIC,
    WF_FORM_CUSTOM,
    WF_FORM_IMPLICIT, /* an scf.yield that the text leaves out */
    WF_FORM_OPAQUE
} wf_form;

struct weft_op {
    const wf_op_name *name;
    weft_block *block; /* NULL for the root, and once erased */
    weft_op *previous, *next;
    const wf_term *properties, *attributes; /* dictionaries, or NULL */
    const wf_term *location;                /* a place (see wf_put_place), or NULL */
    uint32_t operand_count, result_count;
    uint32_t id;
    uint32_t position;    /* see wf_number_ops */
    uint32_t offset;      /* in the source, or that of the op it was made from; or WF_NOWHERE */
    unsigned extras : 30; /* 1 + its index among the module's, or 0 */
    unsigned form : 2;    /* a wf_form */
};

/* What few ops have, kept in a side table of the module. */
typedef struct wf_op_extras {
    const wf_term *syntax;
    weft_region **regions;
    weft_block **successors;
    uint32_t region_count, successor_count;
} wf_op_extras;

/* Only of an op that has some. Valid until another op gets its own. */
const wf_op_extras *wf_extras_of(const weft_op *op);

static inline weft_module *wf_module_of(const weft_op *op)
{
    return op->name->module;
}

/* The results are an array, and so are the uses. */
static inline weft_value *wf_result(const weft_op *op, size_t index)
{
    return (weft_value *)(op + 1) + index;
}

static inline wf_use *wf_use_at(const weft_op *op, size_t index)
{
    return (wf_use *)wf_result(op, op->result_count) + index;
}

/* The op that has this operand. */
static inline weft_op *wf_user(const wf_use *use)
{
    return (weft_op *)((void **)use - use->distance);
}

static inline size_t wf_operand_index(const wf_use *use)
{
    return (size_t)(use - wf_use_at(wf_user(use), 0));
}

static inline uint32_t wf_region_count(const weft_op *op)
{
    return op->extras ? wf_extras_of(op)->region_count : 0;
}

static inline weft_region *wf_region(const weft_op *op, size_t index)
{
    return wf_extras_of(op)->regions[index];
}

static inline uint32_t wf_successor_count(const weft_op *op)
{
    return op->extras ? wf_extras_of(op)->successor_count : 0;
}

/* Only of an op that has some. */
static inline weft_block **wf_successors(const weft_op *op)
{
    return wf_extras_of(op)->successors;
}

/* Of an opaque op, the text after its name. Of a custom form, the symbol that it defines as it was
 * spelled, or what ir/format.h says. Else NULL. */
static inline const wf_term *wf_syntax(const weft_op *op)
{
    return op->extras ? wf_extras_of(op)->syntax : NULL;
}

/* Only of a value that is not a result. */
static inline wf_argument_value *wf_as_argument(const weft_value *value)
{
    return (wf_argument_value *)value;
}

/* The op that the value is a result of, or that binds it; else NULL. */
static inline weft_op *wf_value_op(const weft_value *value)
{
    return value->is_result ? (weft_op *)(value - value->index) - 1 : wf_as_argument(value)->binder;
}

/* The block that the value is an argument of, or NULL. */
static inline weft_block *wf_argument_block(const weft_value *value)
{
    return value->is_result ? NULL : wf_as_argument(value)->block;
}

/* Without the %, and shared by all the results of %name:count. Empty if there is none. */
static inline wf_str wf_name_of(const weft_value *value)
{
    return value->name ? *value->name : WF_STR("");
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
    return wf_use_at(op, index)->value;
}

/* Whether other results have its name, so that a use must say which it means. */
static inline bool wf_shares_name(const weft_value *value)
{
    return value->is_grouped &&
           (value->group_index ||
            (value->index + 1 < wf_value_op(value)->result_count && value[1].group_index));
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
    return wf_use_type(wf_use_at(op, index));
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
    return wf_region_count(op) ? wf_region(op, 0)->first : NULL;
}

/* The op that has the value as a result, or as an argument of one of its blocks. */
static inline weft_op *wf_defining_op(const weft_value *value)
{
    weft_op *op = wf_value_op(value);
    return op ? op : wf_block_owner(wf_argument_block(value));
}

static inline bool wf_is_result_of(const weft_value *value, wf_opcode code)
{
    return value->is_result && wf_code(wf_value_op(value)) == code;
}

/* Where a message about the value should point: at its op, or at the name of an argument. */
static inline uint32_t wf_definition_offset(const weft_value *value)
{
    const weft_op *op = wf_value_op(value);
    return op ? op->offset : value->offset;
}

/* The block that defines the value. */
static inline weft_block *wf_value_block(const weft_value *value)
{
    weft_block *block = wf_argument_block(value);
    return block ? block : wf_value_op(value)->block;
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

/* The uses, within the op's regions, of values that are defined outside it; in source order. */
typedef WF_VEC(wf_use *) wf_use_vec;
wf_use_vec wf_captures_of(wf_arena *arena, const weft_op *op);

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
weft_op *wf_op_allocate(const wf_op_name *name, wf_form form, size_t operand_count,
                        size_t result_count);
void wf_op_set_regions(weft_op *op, weft_region *const *regions, size_t count);
void wf_op_set_successors(weft_op *op, weft_block *const *blocks, size_t count);
void wf_op_set_syntax(weft_op *op, const wf_term *syntax);
/* A wf_argument_value that has no block or binder yet. */
weft_value *wf_value_create(weft_module *module);
/* A copy that lasts as long as the module, for the `name` of values. */
const wf_str *wf_keep_name(weft_module *module, wf_str name);

#endif
