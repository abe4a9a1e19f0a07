/* The attributes of TTNN ops that bear on shards: reading them once, and writing those that go
 * with a choice of shards. */
#ifndef WEFT_DIALECT_TT_SHARD_ATTRS_H
#define WEFT_DIALECT_TT_SHARD_ATTRS_H

#include "dialect/tt/matmul_config.h"

typedef struct wf_shard_attrs {
    int64_t dim;       /* of a concat or a softmax, counted from the end: -1 is the last */
    int64_t num_heads; /* or 0 */
    /* A matmul's: */
    bool transpose_a;
    bool sums_in_f32;
    int64_t registers;    /* the tiles that a subblock may have */
    bool fits_any_config; /* it has no activation, or one that a program config can hold */
    /* A convolution's: */
    int64_t window_rows, window_columns;
    wf_str shard_layout; /* such as "height_sharded", or empty */
} wf_shard_attrs;

wf_shard_attrs wf_shard_attrs_of(const weft_op *op);
/* NULL, or the attribute which ties the op to its tensors as they lie, since weft cannot write it
 * anew for others. */
const char *wf_attr_that_fixes_shards(const weft_op *op);

/* Gives a matmul a 1D or a 2D config, or none. Its activation moves into the config, or out. */
void wf_set_matmul_config(wf_arena *scratch, weft_op *op, const wf_matmul_config *config);

/* The part of a conv2d_config that depends on where the tensors lie. */
typedef struct wf_convolution_config {
    const char *shard_layout; /* NULL for an interleaved result */
    int64_t act_block_h;      /* with shard_layout: in rows, or 0 for a core's whole share */
    bool frees_input;
} wf_convolution_config;

/* For a convolution, or an op that prepares its weights or its bias. */
void wf_set_convolution_config(wf_arena *scratch, weft_op *op, wf_convolution_config config);

/* A ttnn.to_memory_config. With a `buffer_type` it has a memory_config, which says no more than
 * that until it is made to agree with the result. */
weft_op *wf_ttnn_build_reshard(wf_cursor where, weft_value *tensor, const wf_term *type,
                               const wf_term *buffer_type, const weft_op *origin);

#endif
