/* The parts of the memref dialect's ops, and builders for them. In each builder, `origin` lends its
 * location and may be NULL. */
#ifndef WEFT_DIALECT_MEMREF_MEMREF_H
#define WEFT_DIALECT_MEMREF_MEMREF_H

#include "dialect/tags.h"

/* A constant, or else an index value. */
typedef struct wf_mixed {
    int64_t constant; /* WF_UNKNOWN where there is a value */
    weft_value *value;
} wf_mixed;

typedef enum wf_view_list {
    WF_VIEW_OFFSETS,
    WF_VIEW_SIZES,
    WF_VIEW_STRIDES
} wf_view_list;

/* One list of a verified subview or reinterpret_cast, or the sizes of an expand_shape. Returns its
 * length. */
size_t wf_read_view_list(const weft_op *op, wf_view_list list, wf_mixed items[WF_MAX_RANK]);

/* 1 if it asks for none. */
int64_t wf_alloc_alignment(const weft_op *alloc);
/* How many dims a verified collapse_shape or expand_shape has in one group. */
size_t wf_reassociated_dims(const weft_op *op, size_t group);

/* A buffer and its indices, as places among an op's operands. */
typedef struct wf_subscripted {
    size_t buffer;
    wf_operand_group indices;
} wf_subscripted;

/* A memref.dma_wait has only the tag and the count. */
typedef struct wf_memref_dma {
    wf_subscripted source, target, tag;
    size_t count;    /* the operand that has the number of elements */
    bool is_strided; /* then the last two operands are the stride and the elements for each */
} wf_memref_dma;

/* False unless it is a well-formed memref.dma_start or dma_wait. */
bool wf_read_memref_dma(const weft_op *op, wf_memref_dma *dma);

/* The name in a memref.get_global or func.constant; `data` is NULL if it cannot be told. */
wf_str wf_referenced_symbol(const weft_op *op);
bool wf_is_constant_global(const weft_op *global);
/* Its initial value, or NULL. */
const wf_term *wf_global_elements(const weft_op *global);

/* Each list has an item for each dim of the source. */
weft_value *wf_build_subview(wf_cursor where, weft_value *source, const wf_mixed *offsets,
                             const wf_mixed *sizes, const wf_mixed *strides, const wf_term *type,
                             const weft_op *origin);
/* A box of a dense buffer, which starts at these offsets. */
weft_value *wf_build_box_view(wf_cursor where, weft_value *dense, const wf_mixed *offsets,
                              wf_ints shape, const weft_op *origin);
/* The same without its dims of one element. */
weft_value *wf_build_squeezed_view(wf_cursor where, weft_value *dense, const wf_mixed *offsets,
                                   wf_ints shape, const weft_op *origin);
/* A private one. It is constant if it has `elements`, and else uninitialized. An alignment of 0
 * is left out. */
weft_op *wf_build_global(wf_cursor where, wf_str name, const wf_term *type, const wf_term *elements,
                         int64_t alignment, const weft_op *origin);
weft_value *wf_build_get_global(wf_cursor where, wf_str name, const wf_term *type,
                                const weft_op *origin);

#endif
