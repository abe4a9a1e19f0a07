/* The statements of a C function, before they are text. A kernel's name and its last arguments are
 * known only once all kernels are written. */
#ifndef WEFT_EMIT_STATEMENTS_H
#define WEFT_EMIT_STATEMENTS_H

#include "emit/kernels.h"

typedef struct wf_c_statement {
    size_t depth;
    const char *text;          /* with holes (see patterns.h); for a kernel, only its arguments */
    const wf_c_kernel *kernel; /* or NULL */
    const char *comment;       /* or NULL */
    const char *declares;      /* its variable, which is cast to void if unused; or NULL */
    bool is_step;              /* it is one call, and so can be a row of a table */
    bool is_for_queue;         /* it is left out of a function that has no copies */
} wf_c_statement;

typedef struct wf_c_statements {
    WF_VEC(wf_c_statement) all;
    wf_map used; /* the names of the variables that are read */
    bool has_copies;
} wf_c_statements;

/* What a kernel's pattern has as its `user`. */
typedef struct wf_kernel_label {
    const char *name, *comment;
    bool is_defined;
} wf_kernel_label;

/* Defines the kernels that the statements call, but for those that are defined already. */
void wf_put_kernels(wf_text *out, const wf_c_statements *statements);
/* Puts the body of a function. A long run of similar calls becomes a loop over a table. */
void wf_put_statements(wf_text *out, const wf_c_statements *statements);

#endif
