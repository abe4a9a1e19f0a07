/* weft's own ops and attributes. The readers expect verified IR. */
#ifndef WEFT_DIALECT_WEFT_WEFT_H
#define WEFT_DIALECT_WEFT_WEFT_H

#include "ir/attr.h"
#include "ir/func.h"

/* The weft.* attributes of an op of any kind and, for a function, of its arguments. */
bool wf_verify_weft_attrs(wf_arena *scratch, const weft_op *op);

/* The weft.device of a module or a function, or NULL. */
static inline const wf_term *wf_device_attr_of(const weft_op *op)
{
    return wf_attr(op, "weft.device");
}

/* NULL removes it. */
static inline void wf_set_device_attr(weft_op *op, const wf_term *device)
{
    wf_set_attr(op, "weft.device", device);
}

/* Whether the function's waits are explicit. */
static inline bool wf_is_async(const weft_op *func)
{
    return wf_is_set(wf_attr(func, "weft.async"));
}

static inline void wf_mark_async(weft_op *func)
{
    wf_set_attr(func, "weft.async", wf_unit_attr(wf_module_of(func)));
}

/* Whether the function's activations never leave L1, so that its inputs and results can lie there.
 */
static inline bool wf_holds_activations(const weft_op *func)
{
    return wf_is_set(wf_attr(func, "weft.holds_activations"));
}

static inline void wf_mark_holding_activations(weft_op *func)
{
    wf_set_attr(func, "weft.holds_activations", wf_unit_attr(wf_module_of(func)));
}

/* Whether an scf.if has copies on its first side, and takes the other only as its loops end. */
static inline bool wf_is_prefetch(const weft_op *choice)
{
    return wf_is_set(wf_attr(choice, "weft.prefetch"));
}

static inline void wf_mark_prefetch(weft_op *choice)
{
    wf_set_attr(choice, "weft.prefetch", wf_unit_attr(wf_module_of(choice)));
}

/* Whether the function is the body of a compute. */
static inline bool wf_is_kernel_body(const weft_op *func)
{
    return wf_is_set(wf_attr(func, "weft.kernel"));
}

/* Whether the call runs once, before the caller first does, and its results are kept. */
static inline bool wf_is_cached_call(const weft_op *op)
{
    return wf_code(op) == WF_OP_LOAD_CACHED ||
           (wf_code(op) == WF_OP_CALL && wf_is_set(wf_attr(op, "weft.cached")));
}

/* These take an argument or the result of an alloc. */

static inline bool wf_is_pinned(const weft_value *buffer)
{
    return wf_is_set(wf_value_attr(buffer, "weft.pinned"));
}

static inline bool wf_is_resident(const weft_value *buffer)
{
    return wf_is_set(wf_value_attr(buffer, "weft.resident"));
}

/* NULL if it has none. */
static inline const wf_term *wf_given_layout(const weft_value *buffer)
{
    return wf_value_attr(buffer, "weft.layout");
}

static inline int64_t wf_given_address(const weft_value *buffer, int64_t fallback)
{
    return wf_int_or(wf_value_attr(buffer, "weft.address"), fallback);
}

static inline int64_t wf_given_bytes(const weft_value *buffer, int64_t fallback)
{
    return wf_int_or(wf_value_attr(buffer, "weft.bytes"), fallback);
}

/* Each figure is WF_UNKNOWN where the attribute is absent, or is to be removed. */
typedef struct wf_l1_range {
    int64_t address, bytes;
} wf_l1_range;

#define WF_NO_L1_RANGE ((wf_l1_range){WF_UNKNOWN, WF_UNKNOWN})

static inline wf_l1_range wf_given_range(const weft_value *buffer)
{
    return (wf_l1_range){wf_given_address(buffer, WF_UNKNOWN), wf_given_bytes(buffer, WF_UNKNOWN)};
}

void wf_set_alloc_range(weft_op *alloc, wf_l1_range range);
/* Takes a range for each argument, as setting them one by one would be quadratic. */
void wf_set_argument_ranges(weft_op *func, const wf_l1_range *ranges);

/* The lists of a weft.copy_region, with an item for each region. */
typedef struct wf_copy_regions {
    wf_ints src_offsets, dst_offsets, counts;
} wf_copy_regions;

wf_copy_regions wf_copy_regions_of(const weft_op *copy);
/* Empty lists are removed. */
void wf_set_copy_regions(weft_op *op, wf_copy_regions regions);

typedef struct wf_dma_side {
    int64_t offset;
    wf_ints strides; /* none if it is contiguous */
} wf_dma_side;

typedef struct wf_dma_tables {
    wf_str kind;
    wf_ints sizes;
    wf_dma_side source, target;
} wf_dma_tables;

wf_dma_tables wf_dma_tables_of(const weft_op *dma);
void wf_set_dma_tables(weft_op *dma, const wf_dma_tables *tables);

static inline bool wf_is_weft_op(const weft_op *op)
{
    return wf_str_starts(op->name->spelled, "weft.");
}

/* These take a copy, a compute, or an op on tensors. */

/* WF_UNKNOWN if it gives none. */
static inline int64_t wf_given_cycles(const weft_op *op)
{
    int64_t cycles = wf_int_or(wf_attr(op, "cycles"), WF_UNKNOWN);
    return cycles < 0 ? WF_UNKNOWN : cycles;
}

static inline void wf_set_cycles(weft_op *op, int64_t cycles)
{
    wf_set_attr(op, "cycles", wf_int_attr(wf_module_of(op), cycles));
}

/* Whether weft wrote its cycles. */
static inline bool wf_is_estimated(const weft_op *op)
{
    return wf_is_set(wf_attr(op, "estimated"));
}

/* A string attribute. */
static inline const wf_term *wf_compute_kernel(const weft_op *compute)
{
    return wf_attr(compute, "kernel");
}

/* A dictionary, or NULL. */
static inline const wf_term *wf_compute_params(const weft_op *compute)
{
    return wf_attr(compute, "params");
}

static inline int64_t wf_compute_scratch(const weft_op *compute)
{
    return wf_int_or(wf_attr(compute, "scratch"), 0);
}

static inline int64_t wf_compute_stream_cycles(const weft_op *compute)
{
    return wf_int_or(wf_attr(compute, "stream_cycles"), 0);
}

/* WF_UNKNOWN if it gives none. */
static inline int64_t wf_compute_stream_bytes(const weft_op *compute)
{
    return wf_int_or(wf_attr(compute, "stream_bytes"), WF_UNKNOWN);
}

static inline bool wf_has_body(const weft_op *op)
{
    return wf_code(op) == WF_OP_COMPUTE && wf_attr(op, "body");
}

/* The weft.kernel function that says what a compute does, or NULL if it names none. */
weft_op *wf_compute_body(wf_symbols *symbols, const weft_op *compute);

static inline void wf_set_pending(weft_op *wait, int64_t pending)
{
    wf_set_attr(wait, "pending", wf_int_attr(wf_module_of(wait), pending));
}

static inline int64_t wf_wait_pending(const weft_op *wait)
{
    return wf_int_or(wf_attr(wait, "pending"), 0);
}

#endif
