/* Builders for what a plan writes. In each, `origin` lends its location. */
#ifndef WEFT_DIALECT_WEFT_BUILD_H
#define WEFT_DIALECT_WEFT_BUILD_H

#include "dialect/weft/weft.h"

/* A figure of 0 is left out, but for cycles. */
typedef struct wf_compute_parts {
    const weft_op *main; /* names the kernel */
    wf_str body;         /* if `data` is NULL, the main op's attributes become `params` */
    wf_values operands;
    size_t out_count;
    int64_t cycles, stream_cycles, stream_bytes, scratch;
    bool is_estimated; /* the cycles are not the user's */
} wf_compute_parts;

weft_op *wf_build_compute(wf_arena *arena, wf_cursor where, const wf_compute_parts *parts);
weft_op *wf_build_estimated_copy(wf_cursor where, weft_value *from, weft_value *to, int64_t cycles,
                                 const weft_op *origin);
/* A weft.kernel function with an empty entry block and no name yet. */
weft_op *wf_build_kernel_body(wf_cursor where, const weft_op *origin);
/* The attributes of an alloc with this weft.layout, which may be NULL. */
const wf_term *wf_layout_attributes(weft_module *module, const wf_term *layout);

/* The weft.layout of a function's result, or NULL. */
const wf_term *wf_result_layout(const weft_op *func, size_t index);
/* Both leave an argument or result whose layout is NULL as it is. */
void wf_set_argument_layouts(wf_arena *arena, weft_op *func, wf_terms layouts);
void wf_set_result_layouts(wf_arena *arena, weft_op *func, wf_terms layouts);

/* Whose memory a function returns. The caller frees only what is new. */
typedef struct wf_result_owner {
    enum {
        WF_RESULT_IS_NEW,
        WF_RESULT_IS_ARGUMENT, /* the one at `index`, perhaps in another shape */
        WF_RESULT_IS_RESULT,   /* likewise */
        WF_RESULT_IS_STATIC    /* a global, or what a set-up function has left */
    } kind;
    size_t index;
} wf_result_owner;

wf_result_owner wf_owner_of_result(const weft_op *func, size_t index);
void wf_set_owner_of_result(wf_arena *arena, weft_op *func, size_t index, wf_result_owner owner);
/* Whether an entry of a dictionary is one of weft's that has no meaning outside a plan. */
bool wf_is_plan_attribute(const wf_term *entry);

#endif
