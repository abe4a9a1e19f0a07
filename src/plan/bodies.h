/* The functions and globals that plans add to a module. Equal bodies are shared. */
#ifndef WEFT_PLAN_BODIES_H
#define WEFT_PLAN_BODIES_H

#include "plan/plan.h"

typedef struct wf_bodies {
    wf_arena *arena;
    wf_symbols *symbols;
    wf_map by_structure, by_form;
    size_t count;         /* of names given out */
    const weft_op *owner; /* the function that was last served */
    weft_op *last;        /* after which its next body goes */
} wf_bodies;

wf_bodies wf_bodies_in(wf_arena *arena, wf_symbols *symbols);

/* A body is started, given its arguments, and finished, which returns its name or its twin's. */
weft_op *wf_start_body(wf_bodies *bodies, weft_op *owner, const wf_kernel *kernel);
weft_value *wf_add_body_argument(weft_block *entry, const wf_term *type, const wf_box *part);
/* For wf_piece_inputs. `is_literal` is by input, and may be NULL. */
weft_value **wf_add_piece_arguments(wf_arena *arena, weft_op *func, const wf_kernel_piece *piece,
                                    const bool *is_literal);
wf_str wf_finish_body(wf_bodies *bodies, wf_arena *arena, weft_op *func,
                      const wf_kernel_piece *piece, wf_piece_inputs inputs);

/* Whether the op's own attributes cannot say what the step does. */
bool wf_needs_body(const wf_step *step);
/* The name of a function that takes the spans of the step's inputs. */
wf_str wf_body_of_step(wf_bodies *bodies, const wf_plan *plan, const wf_step *step);
/* The name of a new constant global with the elements of a literal. */
wf_str wf_global_of_literal(wf_bodies *bodies, weft_op *func, const wf_tensor *literal,
                            const wf_term *type);

#endif
