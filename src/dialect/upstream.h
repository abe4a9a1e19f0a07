/* Building ops of MLIR's own dialects, and telling them from those that mlir-opt does not know. */
#ifndef WEFT_DIALECT_UPSTREAM_H
#define WEFT_DIALECT_UPSTREAM_H

#include "dialect/arith.h"
#include "dialect/tensor_build.h"

/* Whether a name such as "linalg.matmul" or "quant.uniform" belongs to one of MLIR's dialects. */
bool wf_is_upstream_name(wf_str name);

const wf_term *wf_index_type(weft_module *module);
/* Row-major, and in no memory space. */
const wf_term *wf_plain_memref(wf_ints shape, const wf_term *element);

static inline weft_value *wf_emit_index(wf_builder b, int64_t value)
{
    return wf_build_index(b.where, value, b.origin);
}

static inline weft_value *wf_emit_binary(wf_builder b, wf_tag tag, weft_value *left,
                                         weft_value *right)
{
    return wf_build_binary(b.where, tag, left, right, b.origin);
}

/* Between integer and float types, as a casting copy does. */
weft_value *wf_emit_scalar_cast(wf_builder b, weft_value *value, const wf_term *type);
/* An scf.for by steps of 1. Moves the builder into it, and gives its index. */
weft_value *wf_emit_loop(wf_builder *b, weft_value *begin, weft_value *end);

/* A private memref.global, of zeros or else uninitialised. */
void wf_emit_global(wf_builder b, wf_str name, const wf_term *type, int64_t alignment,
                    bool is_zero);
weft_value *wf_emit_get_global(wf_builder b, wf_str name, const wf_term *type);
/* `sizes` are the type's dynamic ones. */
weft_value *wf_emit_alloc(wf_builder b, const wf_term *type, wf_values sizes);
weft_value *wf_emit_view(wf_builder b, weft_value *bytes, int64_t address, const wf_term *type,
                         wf_values sizes);
/* A constant, or a memref.dim. */
weft_value *wf_emit_extent(wf_builder b, weft_value *buffer, size_t dim);
weft_value *wf_emit_load(wf_builder b, weft_value *buffer, wf_values indices);
void wf_emit_store(wf_builder b, weft_value *value, weft_value *buffer, wf_values indices);
void wf_emit_copy(wf_builder b, weft_value *source, weft_value *target);
/* Of `count` consecutive elements, from the indices `first` on both sides. `tags` is a list, and
 * `slot` an index into it. */
void wf_emit_dma_start(wf_builder b, weft_value *source, weft_value *target, wf_values first,
                       weft_value *count, weft_value *tags, weft_value *slot);
void wf_emit_dma_wait(wf_builder b, weft_value *count, weft_value *tags, weft_value *slot);

/* A view of just the elements that a copy reads or writes. `part` counts the regions of a
 * weft.copy_region, and is 0 for any other copy. */
weft_value *wf_emit_copy_side(wf_builder b, const weft_op *copy, size_t part, bool is_target);

/* Whether a well-formed memref.dma_start moves one run of a dense buffer to another, and so has
 * such sides. */
bool wf_is_dense_dma_start(const weft_op *start);

/* A tensor or memref type with the integers that store its quantised elements, since upstream has
 * no memref of those. The next two convert. */
const wf_term *wf_with_stored_elements(const wf_term *type);
weft_value *wf_emit_to_tensor(wf_builder b, weft_value *buffer, const wf_term *type);
void wf_emit_materialize(wf_builder b, weft_value *tensor, weft_value *buffer);

/* The attributes of a compute that say what its kernel does, as a dictionary. */
const wf_term *wf_kernel_description(const weft_op *compute);

#endif
