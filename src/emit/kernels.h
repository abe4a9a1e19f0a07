/* Writes the body of a compute as a C function. Calls with the same body, strides and literals
 * share one. */
#ifndef WEFT_EMIT_KERNELS_H
#define WEFT_EMIT_KERNELS_H

#include "dialect/element.h"
#include "emit/patterns.h"
#include "target/device.h"

/* What a kernel knows of an operand. Its address comes with each call. */
typedef struct wf_kernel_operand {
    const wf_term *type; /* a memref of static shape, or a scalar */
    wf_ints strides;
    const wf_array *literal; /* the literal that it views, from `offset` on; or NULL */
    int64_t offset;
    size_t alias; /* the last operand with the same address, which may be itself */
} wf_kernel_operand;

typedef struct wf_kernel_call {
    const weft_op *body; /* NULL for a copy that casts */
    const wf_kernel_operand *operands;
    size_t count, outs;
    int64_t scratch; /* bytes at the start of L1 */
} wf_kernel_call;

typedef struct wf_kernel_argument {
    const wf_array *literal; /* or NULL for the operand */
    size_t operand;          /* one past the last is the scratch */
} wf_kernel_argument;

/* The function for the calls that are alike. Kernels that differ only in numbers share a pattern,
 * and so one C function. */
typedef struct wf_c_kernel {
    wf_pattern *pattern; /* its parameters, a newline and its statements; NULL on failure */
    size_t member;       /* its place among the members of the pattern */
    WF_VEC(wf_kernel_argument) arguments;
    const weft_op *stuck; /* on failure: the op and the reason, as in wf_expander */
    const char *why;
} wf_c_kernel;

typedef struct wf_c_kernels {
    weft_module *module;
    wf_literals *literals;
    const wf_device *device;
    wf_map by_call, patterns;
} wf_c_kernels;

const wf_c_kernel *wf_kernel_for(wf_c_kernels *kernels, const wf_kernel_call *call);

#endif
