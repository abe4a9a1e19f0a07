/* Memory spaces, and the parts of the ops on buffers. */
#ifndef WEFT_DIALECT_BUFFER_OPS_H
#define WEFT_DIALECT_BUFFER_OPS_H

#include "ir/op.h"

typedef enum wf_space {
    WF_SPACE_DRAM,
    WF_SPACE_L1,
    WF_SPACE_HOST,
    WF_SPACE_LOCAL,
    WF_SPACE_OTHER /* passes take it for DRAM, and warn */
} wf_space;

/* Of a memref type. Knows the strings in any letter case, and the attributes of gpu and tt-mlir. */
wf_space wf_space_of(const wf_term *memref);
/* "dram", "l1", "host" or "local". */
const char *wf_space_name(wf_space space);
/* A row-major memref whose memory space is that string. */
const wf_term *wf_buffer_type(weft_module *module, wf_ints shape, const wf_term *element,
                              wf_space space);

/* Whether a copy of any kind writes "local" memory. */
bool wf_is_local_copy(const weft_op *copy);
/* How many of a verified weft.compute's operands are ins; the rest are outs. */
size_t wf_compute_in_count(const weft_op *compute);

/* The operandSegmentSizes property, alone in a dictionary. */
const wf_term *wf_segment_properties(weft_module *module, wf_ints sizes);

/* Of a static type. `attributes` and `origin` may be NULL. */
weft_op *wf_build_alloc(wf_cursor where, const wf_term *type, const wf_term *attributes,
                        const weft_op *origin);
weft_op *wf_build_dealloc(wf_cursor where, weft_value *buffer, const weft_op *origin);
/* To a type of static shape, with a stride for each of its dims. */
weft_op *wf_build_reinterpret_cast(wf_cursor where, weft_value *source, const wf_term *type,
                                   int64_t offset, const int64_t *strides, const weft_op *origin);
/* A copy of an op that has no regions, on other operands, and with other result types. */
weft_op *wf_build_like(wf_cursor where, const weft_op *model, wf_values operands,
                       wf_terms result_types);

#endif
