/* A module is one parsed file. Its arena holds its ops and its interned terms, so that destroying
 * it returns all it ever took, and nothing in it is freed before then. */
#ifndef WEFT_IR_MODULE_H
#define WEFT_IR_MODULE_H

#include "ir/context.h"
#include "ir/op.h"
#include "support/map.h"
#include "support/table.h"

typedef struct wf_alias_definition {
    const wf_term *alias;
    uint32_t offset;
    bool trailing; /* printed after the ops, so that only their locations can use it */
} wf_alias_definition;

enum {
    WF_ALIAS_HINTS = 256
};

struct weft_module {
    weft_context *context;
    wf_arena *arena;
    wf_source *source; /* NULL if it was built without text */
    weft_op *root;     /* a WF_OP_FILE, whose one block holds the top-level ops */
    WF_VEC(wf_alias_definition) aliases;
    uint32_t alias_hints[WF_ALIAS_HINTS]; /* by the hash of a name, where it was last found */
    WF_VEC(wf_str) resources;             /* each a whole {-# ... #-} */

    /* Ids are handed out in order and never reused, so these size any side table. */
    size_t term_count, op_count, value_count, block_count;
    bool names_unsettled;     /* see wf_settle_names */
    bool verified;            /* set by wf_verify; whoever then changes the IR must clear it */
    wf_map analyses;          /* see ir/analyses.h */
    weft_op *insertion_point; /* where the C API builds, or NULL */
    struct wf_baselines *baselines; /* figures saved before reordering, for reports */
    wf_map warned_spaces;           /* so that a pipeline warns once of each unknown space */

    wf_table terms;
    wf_map meanings, op_names, names_by_tag;
    const wf_op_name *names_by_code[WF_OPCODE_COUNT];
    WF_VEC(wf_op_extras) op_extras;
    wf_term_vec canonicals;   /* see wf_canonical */
    wf_map respelled_types;   /* by the address of a use */
    wf_map indexed_keys;      /* see wf_index_if_large */
    WF_VEC(wf_str) spellings; /* of the terms that are printed often, with the holes filled */
    const wf_term *unit;
    wf_text key, draft; /* buffers for interning */
    wf_term_vec children;
};

/* The module's arena is a scratch arena: call wf_arena_keep on it before handing the module to a
 * caller beyond the current guard. */
weft_module *wf_module_create(weft_context *context);
void wf_module_destroy(weft_module *module);

/* What defines this name, sigil included, or NULL. Allocates nothing, and is quick for a name that
 * was asked for before, however passes have changed the list. */
const wf_alias_definition *wf_alias_definition_of(weft_module *module, wf_str name);

static inline wf_heap *wf_module_heap(const weft_module *module)
{
    return &module->context->heap;
}

/* Work done only to word a remark can be skipped when this is false. */
static inline bool wf_wants_remarks(const weft_module *module)
{
    return module->context->reporter.remarks;
}

/* Diagnostics at an op, or at a byte offset of the module's source. Errors return false, so that
 * a caller can return the call. A note belongs to the diagnostic before it. */
bool wf_op_error(const weft_op *op, const char *format, ...) WF_PRINTF(2, 3);
void wf_op_warning(const weft_op *op, const char *format, ...) WF_PRINTF(2, 3);
void wf_op_remark(const weft_op *op, const char *format, ...) WF_PRINTF(2, 3);
void wf_op_note(const weft_op *op, const char *format, ...) WF_PRINTF(2, 3);
bool wf_error_at(weft_module *module, uint32_t offset, const char *format, ...) WF_PRINTF(3, 4);
void wf_note_at(weft_module *module, uint32_t offset, const char *format, ...) WF_PRINTF(3, 4);
/* 0 if the op was not read from text, nor made from one that was. */
uint32_t wf_op_line(const weft_op *op);

#endif
