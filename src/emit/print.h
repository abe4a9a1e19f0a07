/* Scalar expressions and their loops as C. A node that is used twice, or that an inner loop does
 * not change, gets a variable in the outermost loop that can compute it. */
#ifndef WEFT_EMIT_PRINT_H
#define WEFT_EMIT_PRINT_H

#include "emit/loops.h"
#include "ir/term.h"

/* The body of a loop, or the code around all loops. */
typedef struct wf_c_scope {
    struct wf_c_scope *outer;
    const wf_scalar *loop; /* NULL for the outermost */
    const char *index;
    wf_text text;
    size_t depth; /* of its lines */
    bool is_hot;  /* an innermost loop, whose numbers stay constants (see patterns.h) */
} wf_c_scope;

/* How tightly an expression binds. */
typedef enum wf_precedence {
    WF_BINDS_LOOSELY,
    WF_BINDS_AS_SUM,
    WF_BINDS_AS_PRODUCT,
    WF_BINDS_AS_CAST,
    WF_BINDS_AS_NAME
} wf_precedence;

typedef struct wf_c_expression {
    const char *text;
    wf_precedence binding;
} wf_c_expression;

typedef struct wf_c_printer {
    wf_pool *pool;
    weft_module *module;
    const char *(*name_array)(void *user, const wf_array *array);
    void *user;
    wf_map *used_symbols; /* gets their names; may be NULL */
    size_t variable_count;

    wf_map uses, variables, bases;
    const wf_scalar *lane;
} wf_c_printer;

/* Begins a new piece of code: forgets all variables, and counts the uses within these roots. */
void wf_start_printing(wf_c_printer *p, const wf_scalar *const *roots, size_t count);
/* C for the node. The statements that it needs go to the scope, or to those around it. */
const char *wf_print_scalar(wf_c_printer *p, wf_c_scope *scope, const wf_scalar *node);
void wf_print_nest(wf_c_printer *p, wf_c_scope *scope, const wf_store_nest *nest,
                   wf_loop_aims aims);
/* Prints `if (call) return;`, for a helper that says whether it has done all of a function's
 * work. */
void wf_print_early_return(wf_c_printer *p, wf_c_scope *scope, const wf_scalar *call);
const char *wf_print_number(wf_c_printer *p, wf_number_type type, wf_number value);

/* operators.c: C for the node's operation, given C for its operands. */
wf_c_expression wf_print_operation(wf_arena *arena, const wf_scalar *node,
                                   const wf_c_expression *operands);
/* The expression's text, in parentheses if it binds less tightly than that. */
const char *wf_parenthesize(wf_arena *arena, wf_c_expression expression, wf_precedence binding);

#endif
