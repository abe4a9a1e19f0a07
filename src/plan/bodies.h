/* The functions and globals that plans add to a module. Equal bodies are shared. */
#ifndef WEFT_PLAN_BODIES_H
#define WEFT_PLAN_BODIES_H

#include "plan/plan.h"

/* Start one as {arena, symbols, {.arena = arena}}. */
typedef struct wf_bodies {
    wf_arena *arena;
    wf_symbols *symbols;
    wf_map by_structure;
    size_t count;         /* of names given out */
    const weft_op *owner; /* the function that was last served */
    weft_op *last;        /* after which its next body goes */
} wf_bodies;

/* Whether the op's own attributes cannot say what the step does. */
bool wf_needs_body(const wf_step *step);
/* The name of a function that takes the spans of the step's inputs. */
wf_str wf_body_of_step(wf_bodies *bodies, const wf_plan *plan, const wf_step *step);
/* The name of a new constant global with the elements of a literal. */
wf_str wf_global_of_literal(wf_bodies *bodies, weft_op *func, const wf_tensor *literal,
                            const wf_term *type);

#endif
