/* Building the ops that rearrange tensors, in the dialect of the op that needs them. */
#ifndef WEFT_DIALECT_TENSOR_BUILD_H
#define WEFT_DIALECT_TENSOR_BUILD_H

#include "dialect/row.h"

/* Where ops go, one after another. */
typedef struct wf_builder {
    wf_cursor where;
    const weft_op *origin; /* lends its location; may be NULL */
} wf_builder;

/* A builder for the ops that replace this one. */
static inline wf_builder wf_builder_before(weft_op *op)
{
    return (wf_builder){wf_before(op), op};
}

/* Each builder gives the result, which has `type`. */
typedef weft_value *wf_rearrange_fn(wf_builder b, weft_value *source, const wf_term *type);

typedef struct wf_tensor_builders {
    weft_value *(*slice)(wf_builder b, weft_value *whole, const int64_t *begins,
                         const wf_term *type);
    weft_value *(*concat)(wf_builder b, wf_values parts, size_t dim, const wf_term *type);
    /* Whether those two take such elements; NULL if they take any. */
    bool (*can_slice)(const wf_term *element);
    wf_rearrange_fn *reshape;
    /* Whether `reshape` can make one shape of the other; NULL if it always can. */
    bool (*can_reshape)(wf_ints from, wf_ints to);
    wf_rearrange_fn *broadcast; /* NULL where that would take a kernel of its own */
    /* Result dim i is the source's dim order[i]. */
    weft_value *(*permute)(wf_builder b, weft_value *source, wf_ints order, const wf_term *type);
    /* `padding` has the amounts before and after each dim in turn. */
    void (*set_padding)(weft_op *pad, wf_ints padding);
    /* NULL where weft does not know the arithmetic of the dialect's ops. Gives NULL for a type that
     * the dialect's literals cannot have. */
    weft_value *(*literal)(wf_builder b, const wf_term *elements, const wf_term *type);
    /* For the parts of a sum whose op takes no accumulator. With a `cast`, they are in f32. */
    weft_value *(*add)(wf_builder b, weft_value *left, weft_value *right);
    weft_value *(*zeros)(wf_builder b, const wf_term *type);
    wf_rearrange_fn *cast;
    int64_t tile_height; /* to which its devices pad the second last dim; 1 for none */
} wf_tensor_builders;

extern const wf_tensor_builders wf_ttir_builders, wf_tosa_builders, wf_upstream_builders;

static inline const wf_tensor_builders *wf_builders_of(const wf_op_row *row)
{
    return row->builders ? row->builders : &wf_upstream_builders;
}

/* An op with one result. `properties` are entries. */
weft_value *wf_build_named(wf_builder b, const char *name, wf_values operands, const wf_term *type,
                           wf_terms properties);
weft_value *wf_build_empty(wf_builder b, const wf_term *type);

/* For a pad of any dialect, whose row names its builders. */
wf_piece_fn wf_pad_piece;

#endif
