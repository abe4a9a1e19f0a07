/* The state and the functions shared by the files that turn a planned function into C statements.
 *
 * The function is walked twice. The first walk, a dry run, only finds how long each buffer outside
 * L1 lives, so that those can be packed. Calls are inlined, and cached calls go to the set-up
 * function. */
#ifndef WEFT_EMIT_EMITTER_H
#define WEFT_EMIT_EMITTER_H

#include "buffer/buffers.h"
#include "emit/constants.h"
#include "emit/kernels.h"
#include "emit/memory.h"
#include "emit/statements.h"
#include "ir/func.h"

/* A memref as C sees it. Its offset, sizes and strides are expressions of type index. */
typedef struct wf_c_view {
    const weft_value *value;
    const char *base; /* the name of a char pointer; NULL for a literal */
    const wf_array *literal;
    wf_dram_slot *slot;      /* NULL in L1, and where only the running program knows the base */
    const wf_scalar *origin; /* in bytes from the base: where offsets count from */
    const wf_scalar *offset; /* this and the strides count elements */
    const wf_scalar **sizes, **strides;
    size_t rank;
    int64_t element_bytes;
    bool has_lost_origin; /* the base points at its first element, at an unknown offset */
} wf_c_view;
typedef WF_VEC(const wf_c_view *) wf_c_views;

typedef struct wf_c_emitter {
    wf_arena *arena;
    const char *prefix;
    const wf_device *device;
    const wf_buffers *buffers;
    wf_symbols symbols;
    wf_pool pool;
    wf_literals literals;
    wf_map names;
    wf_c_constants constants;
    wf_c_kernels kernels;
    wf_dram_plan dram;
    int64_t l1_end, alignment;
    wf_map user_functions; /* the names of the user's kernels, by body or parameters */
    wf_map warned;         /* the kernels that have had a warning, by line and name */
    wf_text declarations;  /* of the user's kernels, for the header */

    /* Of one walk: */
    bool is_dry;
    wf_c_statements setup, run, *into;
    size_t depth, loop_depth, computes;
    wf_expander scalars;
    wf_map views, variables;
    wf_c_printer printer;
    wf_op_vec callers;
    wf_c_views inputs, outputs;
} wf_c_emitter;

/* ---- lines.c ---- */

/* Both add a statement to `into`. The text includes the closing ; or {. */
wf_c_statement *wf_add_line(wf_c_emitter *e, const char *format, ...) WF_PRINTF(2, 3);
void wf_emit_c_wait(wf_c_emitter *e, int64_t pending);
/* C for an expression. It may first add statements for the variables that it needs. */
const char *wf_c_text(wf_c_emitter *e, const wf_scalar *node);
/* The same, in parentheses unless it is a name or a number. */
const char *wf_c_operand(wf_c_emitter *e, const wf_scalar *node);
/* A C name after the value's, which no other variable of the function has. */
const char *wf_variable_name(wf_c_emitter *e, const weft_value *value);
/* The expression for a scalar value. NULL after reporting that C cannot compute it. */
const wf_scalar *wf_c_scalar_of(wf_c_emitter *e, const weft_value *value);
/* Binds the value to a new variable with this range. Returns its name; the caller declares it. */
const char *wf_bind_variable(wf_c_emitter *e, const weft_value *value);

/* ---- views.c ---- */

/* A view with the sizes and strides of the value's type, and no base yet. NULL after reporting that
 * they are dynamic. */
wf_c_view *wf_whole_view(wf_c_emitter *e, const weft_value *value, const weft_op *place);
void wf_bind_view(wf_c_emitter *e, const weft_value *value, const wf_c_view *view);
/* NULL unless the value is a buffer that the walk has passed. */
const wf_c_view *wf_c_view_of(const wf_c_emitter *e, const weft_value *value);
/* False after reporting an error. */
bool wf_emit_c_view(wf_c_emitter *e, const weft_op *op);
/* Where the view's first element lies, in bytes from its base. */
const wf_scalar *wf_first_byte(wf_c_emitter *e, const wf_c_view *view);
/* For a view whose sizes are constants: the bytes of its elements, without any gaps. */
int64_t wf_c_view_bytes(const wf_c_view *view);
bool wf_same_address(wf_c_emitter *e, const wf_c_view *a, const wf_c_view *b);
/* C for a char pointer to so many bytes from the view's base. */
const char *wf_c_address(wf_c_emitter *e, const wf_c_view *view, const wf_scalar *bytes);
/* C for a pointer to the view's first element: of that element's type, or else void. */
const char *wf_c_pointer(wf_c_emitter *e, const wf_c_view *view);
const char *wf_c_element_type(const wf_term *type);
/* Notes a use that keeps the view's buffer in DRAM: any but a plain copy to or from L1. */
void wf_pin_view(const wf_c_view *view);

/* ---- buffers.c ---- */

/* Both give memory to a value: an argument's lives from the start, and a new buffer's from this
 * point of the walk. NULL after reporting an error at `place`. */
const wf_c_view *wf_c_argument_buffer(wf_c_emitter *e, const weft_value *value,
                                      const weft_op *place);
const wf_c_view *wf_c_new_buffer(wf_c_emitter *e, const weft_value *value, const weft_op *place);
/* Declares a variable for the value, and reads it from this C lvalue. */
void wf_emit_c_scalar_load(wf_c_emitter *e, const weft_value *value, const char *lvalue);
void wf_emit_c_dealloc(wf_c_emitter *e, const weft_op *op);

/* From here on, each function is false after reporting an error. */

bool wf_emit_c_alloc(wf_c_emitter *e, const weft_op *op);
bool wf_emit_c_global(wf_c_emitter *e, const weft_op *op);
/* For a memref.load or a memref.store. */
bool wf_emit_c_element_access(wf_c_emitter *e, const weft_op *op);

/* ---- copies.c and computes.c ---- */

bool wf_emit_c_copy(wf_c_emitter *e, const weft_op *op);
bool wf_emit_c_compute(wf_c_emitter *e, const weft_op *op);
/* For a copy that changes the type of its elements, and so needs a kernel. */
bool wf_emit_c_cast(wf_c_emitter *e, const weft_op *op, const wf_c_view *source,
                    const wf_c_view *target);

/* ---- program.c, variables.c and entry.c ---- */

/* Refuses a function that has branches, or that still takes or gives tensors. */
bool wf_check_c_function(const weft_op *func);
/* Emits all of the block's ops but its terminator. */
bool wf_emit_c_block(wf_c_emitter *e, const weft_block *block);
/* Keeps the function's state between runs. Its inputs and outputs must have their views. */
bool wf_emit_c_variables(wf_c_emitter *e, const weft_op *func);
/* Makes one of the two walks, and leaves its statements in `setup` and `run`. */
bool wf_walk_entry(wf_c_emitter *e, const weft_op *func);

#endif
