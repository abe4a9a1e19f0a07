/* Which memory each memref value stands for.
 *
 * A value is a view: some elements of a root, which is where its chain of view ops starts.
 * Arguments and allocs are distinct from each other. Any other root, such as a loop's iter_arg
 * or a call's result, may be any root of its alias group. Values that come out of calls and
 * unknown ops are in their function's external group, with all that went into such ops, and with
 * the arguments that a caller may bind to a global or to a buffer that has escaped. */
#ifndef WEFT_BUFFER_ROOTS_H
#define WEFT_BUFFER_ROOTS_H

#include "buffer/callees.h"
#include "dialect/buffer_ops.h"
#include "solve/strided/overlap.h"
#include "support/source.h"
#include "target/device.h"

typedef enum wf_root_kind {
    WF_ROOT_ARGUMENT,
    WF_ROOT_ALLOC,
    WF_ROOT_OTHER,
    WF_ROOT_ALL_LOCAL /* has no value: it stands for all "local" memory of a function */
} wf_root_kind;

typedef struct wf_root {
    wf_root_kind kind;
    weft_value *value;
    wf_elements elements;
    const wf_term *layout; /* its weft.layout, or NULL */
    wf_space space;        /* on its device; DRAM where the type is unknown */
    uint32_t index;        /* dense, in order of appearance */
    uint32_t group;        /* dense; accesses in different groups never conflict */
    /* Returned, yielded, or given to a loop, a call or an unknown op, itself or through a view.
     * Its uses cannot all be seen, so it is never dead and no dealloc may be added for it. */
    bool escapes;
    /* Code that weft cannot see may have it: from here, from a callee, or from a caller. */
    bool is_given_away;
    /* Two kinds of WF_ROOT_OTHER whose storage is known, though not its lifetime. */
    bool on_stack;                /* a memref.alloca */
    const struct wf_root *global; /* a memref.get_global: the first of the same symbol */
    /* A constant global or a result of a cached call. Nothing writes it, so it conflicts with
     * nothing. */
    bool is_constant;
    bool hides_layout; /* it may be a buffer whose weft.layout is not `layout` */
    bool
        hides_tiles; /* an argument that may lie across tiles in a way that its type does not say */
    const wf_device *device; /* if it is in L1 or has a layout */
    /* In tiled L1, the tile that a write disturbs whole; else 0. */
    int64_t tile_height, tile_width;
} wf_root;

typedef struct wf_roots {
    const wf_root *const *items;
    size_t count;
} wf_roots;
typedef WF_VEC(const wf_root *) wf_root_vec;

/* A memref.view gives some bytes of a root another element type, and counts from the first. */
typedef struct wf_view_base {
    int64_t shift; /* in bytes from the start of the root's storage, or WF_UNKNOWN */
    const wf_term *element;
} wf_view_base;

typedef struct wf_view {
    const wf_root *root;
    weft_value *value;        /* the name it is reached by */
    wf_elements elements;     /* counted from the base */
    const wf_view_base *base; /* NULL for the root's own */
} wf_view;

/* Whether the elements of the two count from one place in one unit, and so can be compared. */
static inline bool wf_same_base(const wf_view *a, const wf_view *b)
{
    const wf_view_base *x = a->base, *y = b->base;
    return a->root == b->root &&
           (x == y || (x && y && x->shift == y->shift && x->shift != WF_UNKNOWN &&
                       wf_same(x->element, y->element)));
}

/* Whatever part of the root there may be, under this name. */
static inline wf_view wf_any_part_of(const wf_root *root, weft_value *value)
{
    return (wf_view){.root = root, .value = value, .elements = wf_unknown_elements()};
}

typedef struct wf_view_fault {
    const weft_op *op;
    const char *message;
} wf_view_fault;

typedef struct wf_buffers {
    weft_module *module;
    wf_arena *arena;
    WF_VEC(wf_root *) roots; /* by index */
    size_t group_count;
    size_t use_count;        /* of buffers, as operands */
    bool calls_with_buffers; /* whether any call passes two or more */
    const wf_callees *callees;

    WF_VEC(wf_view_fault) faults; /* for the verifier to report */
    wf_roots *groups;
    const wf_view **views; /* by value id */
    size_t view_count;
    struct wf_buffer_scope **scopes; /* by the id of a function, or of the file for the rest */
    struct wf_misuses **misuses;     /* a slot for freed.c, which looks at the whole module once */
} wf_buffers;

/* NULL for a value that is no buffer. One of unknown type may be a buffer. */
static inline const wf_view *wf_view_of(const wf_buffers *buffers, const weft_value *value)
{
    return value->id < buffers->view_count ? buffers->views[value->id] : NULL;
}

static inline const wf_root *wf_root_of(const wf_buffers *buffers, const weft_value *value)
{
    const wf_view *view = wf_view_of(buffers, value);
    return view ? view->root : NULL;
}

/* Whether it is known to be memory of its own. */
static inline bool wf_is_distinct(const wf_root *root)
{
    return root->kind == WF_ROOT_ARGUMENT || root->kind == WF_ROOT_ALLOC;
}

/* Whether it is one buffer, and not a name that others may flow into. */
static inline bool wf_has_own_storage(const wf_root *root)
{
    return wf_is_distinct(root) || root->on_stack || root->global || root->is_constant;
}

static inline bool wf_is_tiled(const wf_root *root)
{
    return root->tile_width || root->hides_tiles;
}

/* The roots of one group, in order of appearance. */
static inline wf_roots wf_group_roots(const wf_buffers *buffers, uint32_t group)
{
    return buffers->groups[group];
}

/* Where in the source a root that has a value is defined. */
static inline uint32_t wf_root_offset(const wf_root *root)
{
    const weft_value *value = root->value;
    if (wf_value_op(value))
        return wf_value_op(value)->offset;
    return value->offset == WF_NOWHERE ? wf_block_owner(wf_argument_block(value))->offset
                                       : value->offset;
}

#endif
