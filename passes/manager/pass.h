/* What a pass is. Each is one `const wf_pass wf_pass_NAME` in its own file. */
#ifndef WEFT_PASSES_MANAGER_PASS_H
#define WEFT_PASSES_MANAGER_PASS_H

#include "ir/module.h"

typedef enum wf_option_kind {
    WF_OPTION_BOOL,
    WF_OPTION_COUNT, /* an integer, 0 or more */
    WF_OPTION_STRING
} wf_option_kind;

typedef struct wf_option {
    const char *name;
    wf_option_kind kind;
    const char *fallback; /* as a user would type it; NULL leaves the option unset */
    const char *help;
    const char *choices; /* "a|b" for a string that must be one of these, or NULL */
} wf_option;

typedef struct wf_option_value {
    bool set;
    int64_t number; /* 0 or 1 for a bool */
    const char *text;
} wf_option_value;

typedef struct wf_pass_run {
    weft_module *module;
    wf_op_vec functions;            /* those to work on: each has a body; in source order */
    wf_arena *arena;                /* closed when the pass returns */
    const wf_option_value *options; /* in the order of the pass's table */
    const struct wf_pass *pass;
    const struct wf_observer *observer; /* for a pass that runs others; see manager.h */
    bool changed_nothing; /* a pass may set it, so that the IR is not verified again */
} wf_pass_run;

/* A pass gets verified IR, and runs once for a module: a pipeline's anchors only narrow
 * `functions`. It returns false after reporting an error, and then leaves IR that is safe to print
 * generically. */
typedef struct wf_pass {
    const char *name, *summary;
    const wf_option *options;
    size_t option_count;
    bool (*run)(wf_pass_run *run);
    bool changes_nothing; /* so the IR need not be verified again */
} wf_pass;

/* The built-in passes, in the order of --help, and then NULL. */
extern const wf_pass *const wf_builtin_passes[];

#endif
