/* linalg's structured ops, on tensors and on buffers, in the custom and the generic form. Each is a
 * nest of loops around a scalar body. Its operands are its ins, and then its outs. */
#ifndef WEFT_DIALECT_LINALG_LINALG_H
#define WEFT_DIALECT_LINALG_LINALG_H

#include "dialect/tags.h"
#include "dialect/tensor_build.h"

typedef struct wf_linalg_row {
    /* The indices of the first ins and of the out, as in "mk kn mn": a letter for a loop, * for a
     * sliding window, and - for an operand of rank 0. The last window is x + w, and those before it
     * are y + h and z + d. NULL if there is a loop for each dim of the
     * largest operand. An op's own indexing_maps come first. */
    const char *loops;
    int64_t ops;         /* scalar operations in one iteration, unless it has a body of its own */
    bool has_own_body;   /* which the user writes */
    bool accumulates;    /* into its out */
    bool pairs_operands; /* it has an out for each in; others have one, or say how many */
    bool is_multiply_add;
} wf_linalg_row;

/* Whether it is such an op, and well formed. The functions below take no other. */
bool wf_is_linalg_op(const weft_op *op);

size_t wf_linalg_in_count(const weft_op *op);
/* These two take the index of an out among all the operands, and err on the safe side. */
bool wf_linalg_reads_out(const weft_op *op, size_t operand);
bool wf_linalg_writes_whole_out(const weft_op *op, size_t operand);

typedef struct wf_linalg_work {
    int64_t iterations; /* WF_UNKNOWN if a loop's length is dynamic, or cannot be told */
    int64_t ops; /* scalar operations in each: 0 if it only moves data; a multiply-add is 2 */
    bool is_multiply_add; /* each iteration adds a product to an out, as a matmul does */
} wf_linalg_work;

/* `shapes` has one for each operand, to stand in for those of its types; or it is NULL. */
wf_linalg_work wf_linalg_work_of(const weft_op *op, const wf_ints *shapes);
/* Empty unless the op has some. */
wf_terms wf_linalg_maps(const weft_op *op);

/* For the rows. A move of one operand or of a scalar has the role WF_ROLE_MOVE, and any other op
 * without a reduction is pointwise. */
wf_loops_fn wf_linalg_loops, wf_linalg_pack_loops, wf_linalg_unpack_loops;
wf_piece_fn wf_linalg_piece;
wf_element_fn wf_linalg_element, wf_linalg_softmax_element, wf_linalg_pack_element,
    wf_linalg_unpack_element;

weft_value *wf_build_linalg_transpose(wf_builder b, weft_value *source, wf_ints order,
                                      const wf_term *type);

/* The descriptor of pack or unpack, which were in the tensor dialect until MLIR 20. The destination
 * is the last operand here, and the second in the generic form. */
#define WF_PACK_TILES                                                                       \
    "$[ outer_dims_perm = $ints<outer_dims_perm>$] inner_dims_pos = $ints<inner_dims_pos> " \
    "inner_tiles = $ints<static_inner_tiles> into $value$attrs : $type<0> -> "
#define WF_PACK_FORMAT                                 \
    "$custom_only $value" WF_PACK_TILES "$type<1,r>$|" \
    "$custom_only $value padding_value($value : $type<1>)" WF_PACK_TILES "$type<2,r>"
#define WF_PACKING(name)                                                                  \
    .format = WF_PACK_FORMAT,                                                             \
    WF_ROW(WF_MOVE_ROW(WF_VARIES), .needs_body = true, .loops = wf_linalg_##name##_loops, \
           .element = wf_linalg_##name##_element,                                         \
           .keys = "outer_dims_perm inner_dims_pos static_inner_tiles")

#endif
