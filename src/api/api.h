/* What the public functions share. Each of them has the same three parts: it checks its arguments
 * without allocating, sets a guard, and does its work. So running out of memory never jumps further
 * than the innermost public function, and never over a frame of the caller's. */
#ifndef WEFT_API_API_H
#define WEFT_API_API_H

#include "ir/module.h"

/* A function of the user's that is running on a module, such as a pass, and those around it. */
typedef struct wf_callback {
    weft_module *module;
    const struct wf_callback *outer;
    size_t memory_failures; /* before it began */
} wf_callback;

/* A context, with what only the public functions need. */
typedef struct wf_host {
    weft_context context;
    weft_status first_failure;
    size_t memory_failures;
    size_t owners; /* the caller, until it destroys the context, and each module, report,
                      analysis and stepper */
    wf_arena *device_arena, *op_table_arena;
    const wf_callback *running;
    weft_plugin_loader_fn *load_plugin;
    void *loader_user;
} wf_host;

static inline wf_host *wf_host_of(weft_context *context)
{
    return (wf_host *)context;
}

/* Lets the arena of a module or report outlive the current guard, and keeps the context alive until
 * the matching release. */
void wf_hand_over(weft_context *context, wf_arena *arena);
void wf_context_release(weft_context *context);

/* These two go around a call of the user's function. If memory ran out within it, the jump goes on
 * from wf_callback_leave, when the user's frames are gone. */
void wf_callback_enter(wf_callback *callback, weft_module *module);
void wf_callback_leave(const wf_callback *callback, weft_status status);

/* None of these allocates. */
/* Records a status that has been reported, and returns it. */
weft_status wf_record(weft_context *context, weft_status status);
/* Reports a bad call to the public function `caller`. Returns false. */
bool wf_misuse(weft_context *context, const char *caller, const char *format, ...) WF_PRINTF(3, 4);
/* The same, but returns WEFT_ERROR_USAGE. */
weft_status wf_refuse(weft_context *context, const char *caller, const char *why);
void wf_report_no_memory(wf_reporter *reporter);
/* Reports and records that a guard was jumped to. */
void wf_guard_tripped(const wf_guard *guard);

/* Declares and enters `guard`. If memory runs out, the enclosing function returns `failure`. */
#define WF_GUARD(guard, context, failure)     \
    wf_guard guard;                           \
    wf_guard_enter(&guard, &(context)->heap); \
    if (setjmp(guard.target)) {               \
        wf_guard_tripped(&guard);             \
        return failure;                       \
    }

/* Checks of arguments, which report a misuse by `caller` and return false. */
bool wf_check_given(weft_context *context, const char *caller, const void *pointer,
                    const char *what);
bool wf_check_count(weft_context *context, const char *caller, size_t count, const char *what);
/* An array may be NULL if it is empty. */
bool wf_check_array(weft_context *context, const char *caller, const void *items, size_t count,
                    const char *what);
bool wf_check_length(weft_context *context, const char *caller, size_t text_length);
/* A rank within the limit, and sizes that are 0 or more, or dynamic. */
bool wf_check_shape(weft_context *context, const char *caller, const int64_t *shape, size_t rank);
bool wf_check_op_name(weft_context *context, const char *caller, const char *name);
/* That no callback of the user's is running. */
bool wf_check_idle(weft_context *context, const char *caller);
/* These also refuse NULL, what belongs to another module, and what has been erased. */
bool wf_check_own_term(weft_module *module, const char *caller, const void *term);
/* A term that is also fit to be put in the IR. */
bool wf_check_term(weft_module *module, const char *caller, const void *term);
bool wf_check_types(weft_module *module, const char *caller, const weft_type *const *types,
                    size_t count);
bool wf_check_op(weft_module *module, const char *caller, const weft_op *op);
bool wf_check_block(weft_module *module, const char *caller, const weft_block *block);
bool wf_check_value(weft_module *module, const char *caller, const weft_value *value);
/* The op that a function works on. A NULL one is refused in silence, as it has no context. */
bool wf_check_subject(const char *caller, const weft_op *op);
/* A value whose type is known, as a new operand's must be. */
bool wf_check_operand(weft_module *module, const char *caller, const weft_value *value);
/* That an op with `height` levels of regions would stay within the limit in this block. */
bool wf_check_nesting(const char *caller, const weft_block *block, size_t height);
/* That the op is not kept as text. */
bool wf_check_editable(const char *caller, const weft_op *op);

/* After a change to ops, blocks or uses, which may break the IR or leave a value without a name. */
static inline void wf_mark_reshaped(weft_module *module)
{
    module->verified = false;
    module->names_unsettled = true;
}

/* Where an op that the user makes in this block goes. */
static inline wf_cursor wf_build_cursor(weft_block *block)
{
    weft_op *before = block->module->insertion_point;
    return before && before->block == block ? wf_before(before) : wf_at_end(block);
}

static inline weft_module *wf_value_module(const weft_value *value)
{
    return wf_module_of(wf_defining_op(value));
}

/* Whether `op` is `outer` or lies inside it. */
bool wf_is_within(const weft_op *op, const weft_op *outer);

/* weft_type and weft_attr are both wf_term under other names. */
static inline const wf_term *wf_term_of(const void *type_or_attr)
{
    return type_or_attr;
}

/* The rest need a guard. */
/* A copy with a NUL after it that lasts as long as the module; asking again costs no memory. NULL
 * if text.data is. */
const char *wf_lasting_text(weft_module *module, wf_str text);
wf_terms wf_terms_of_types(wf_arena *arena, const weft_type *const *types, size_t count);
/* NULL on an error, which is reported. The path "-" is standard input. */
wf_source *wf_read_file(weft_context *context, wf_arena *arena, const char *path);
/* Reports what is wrong with the text of a device. */
bool wf_check_device(weft_context *context, const char *spec);

#endif
