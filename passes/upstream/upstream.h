/* What the parts of --lower-to-upstream share. */
#ifndef WEFT_PASSES_UPSTREAM_UPSTREAM_H
#define WEFT_PASSES_UPSTREAM_UPSTREAM_H

#include "buffer/buffers.h"
#include "dialect/func_edit.h"
#include "dialect/upstream.h"
#include "ir/module.h"
#include "target/device_lookup.h"

/* The lowering of the functions that stand directly in one module, or in the file. */
typedef struct wf_lowering {
    wf_arena *arena;
    weft_op *scope;
    wf_op_vec ops; /* of those functions, in order, as they were before any change */
    const wf_buffers *buffers;
    wf_devices *devices;
    wf_symbols *symbols;
    wf_map *foreign; /* by term: whether it is foreign (see below) */
} wf_lowering;

/* A name for a new symbol in the scope. Two stems must not differ only by a last _NUMBER. */
static inline wf_str wf_new_symbol(const wf_lowering *l, const char *stem)
{
    return wf_unused_symbol(l->arena, l->symbols, l->scope, wf_str_of(stem));
}

/* Where a new global goes. */
static inline wf_builder wf_scope_start(const wf_lowering *l)
{
    weft_block *body = wf_body(l->scope);
    return (wf_builder){{body, body->first}, NULL};
}

/* copies.c: all copies and waits. False after reporting one that has no such form. */
bool wf_lower_copies(const wf_lowering *l, bool as_dma);
/* computes.c: each weft.compute to a call. */
void wf_lower_computes(const wf_lowering *l);
/* l1_array.c: each L1 alloc to a view. False after reporting one that cannot be. */
bool wf_lower_l1_buffers(const wf_lowering *l);

/* foreign.c. A type, an attribute or an op is foreign if mlir-opt does not know it or a part of it.
 * `known` remembers the answers. */

/* The first op at or within `root` that is foreign by its name, types or properties, or NULL. */
weft_op *wf_first_foreign_op(wf_map *known, weft_op *root);
/* Drops memory spaces, weft's attributes, and foreign attributes and aliases. */
void wf_strip_foreign(wf_map *known, weft_module *module);

#endif
