/* The lowering of each kind of op. Each gets an op with as many operands and results as its row in
 * stablehlo.c says, of which no result is empty. It sets the results, unless it finds a fault. */
#ifndef WEFT_IMPORT_STABLEHLO_OPS_H
#define WEFT_IMPORT_STABLEHLO_OPS_H

#include "import/stablehlo/formulas.h"

typedef void wf_hlo_lower_fn(wf_hlo_writer *w, const wf_hlo_op *op, weft_value **results);

static inline wf_ints wf_hlo_result_shape(const wf_hlo_op *op)
{
    return wf_shape(op->result_types.items[0]);
}

static inline const wf_term *wf_hlo_result_element(const wf_hlo_op *op, size_t index)
{
    return wf_element_type(op->result_types.items[index]);
}

enum {
    /* The elements that a nest may need at once and still be sure of room in a small L1. An op that
     * would need more takes extra steps, each of which can be cut into tiles. */
    WF_HLO_MOST_UNCUT = 1 << 11
};

/* pointwise.c */
wf_hlo_lower_fn wf_hlo_lower_pointwise, wf_hlo_lower_bitcast, wf_hlo_lower_map,
    wf_hlo_lower_constant, wf_hlo_lower_iota, wf_hlo_lower_dimension_size, wf_hlo_lower_batch_norm;
weft_value *wf_hlo_convert_tensor(wf_hlo_writer *w, weft_value *tensor, const wf_term *element);

/* moves.c */
wf_hlo_lower_fn wf_hlo_lower_identity, wf_hlo_lower_broadcast, wf_hlo_lower_reshape,
    wf_hlo_lower_transpose, wf_hlo_lower_reverse, wf_hlo_lower_slice, wf_hlo_lower_pad,
    wf_hlo_lower_concatenate;

typedef struct wf_hlo_padding {
    int64_t low, high, interior; /* the first two may be negative */
} wf_hlo_padding;

static inline int64_t wf_hlo_padded_extent(int64_t extent, wf_hlo_padding padding)
{
    return padding.low + extent + wf_max(extent - 1, 0) * padding.interior + padding.high;
}

weft_value *wf_hlo_pad(wf_hlo_writer *w, weft_value *tensor, const wf_hlo_padding *paddings,
                       wf_hlo_scalar value);
/* Reshapes one dim into two, of which the second has `inner` elements. */
weft_value *wf_hlo_split_dim(wf_hlo_writer *w, weft_value *tensor, size_t dim, int64_t inner);
weft_value *wf_hlo_reverse(wf_hlo_writer *w, weft_value *tensor, const wf_hlo_list *dims);
weft_value *wf_hlo_concatenate(wf_hlo_writer *w, wf_values parts, size_t dim);

/* reductions.c */
wf_hlo_lower_fn wf_hlo_lower_dot, wf_hlo_lower_convolution, wf_hlo_lower_reduce,
    wf_hlo_lower_reduce_window;

/* lookups.c */
wf_hlo_lower_fn wf_hlo_lower_dynamic_slice, wf_hlo_lower_dynamic_update, wf_hlo_lower_gather,
    wf_hlo_lower_scatter;

/* sorts.c */
wf_hlo_lower_fn wf_hlo_lower_sort, wf_hlo_lower_top_k;

#endif
