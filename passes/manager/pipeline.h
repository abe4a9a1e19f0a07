/* A list of passes with their options, and its text form. */
#ifndef WEFT_PASSES_MANAGER_PIPELINE_H
#define WEFT_PASSES_MANAGER_PIPELINE_H

#include "passes/manager/pass.h"

/* The `func.func` of "func.func(...)". */
typedef struct wf_anchor {
    const char *name; /* of an op, or "any" */
    const struct wf_anchor *outer;
} wf_anchor;

typedef struct wf_pipeline_step {
    const wf_pass *pass;
    const wf_option_value *options;
    const wf_anchor *anchor; /* the innermost around it, or NULL */
} wf_pipeline_step;

/* Start one as {.context = context, .arena = arena}. */
typedef struct wf_pipeline {
    weft_context *context;
    wf_arena *arena;
    WF_VEC(wf_pipeline_step) steps;
} wf_pipeline;

/* Both append, and return false after reporting a mistake. */
bool wf_pipeline_add(wf_pipeline *pipeline, const wf_pass *pass, wf_str options,
                     const wf_anchor *anchor);
bool wf_pipeline_parse(wf_pipeline *pipeline, const char *text);

#endif
