/* An op on tensors as a nest of loops, as in linalg. Its first loops are the dims of its result,
 * and the others are reductions. Each dim of each operand has an axis, which says how the loops
 * index it. For a convolution of stride 2 with one row of padding above:
 *
 *     loops   n y x f | h w c
 *     image   [n] [2y + h - 1] [2x + w] [c]
 *     filter  [f] [h] [w] [c]
 *
 * Fusing, cutting, halos and emitted loops all follow from this. */
#ifndef WEFT_DIALECT_NEST_H
#define WEFT_DIALECT_NEST_H

#include "dialect/box.h"
#include "ir/op.h"

#define WF_NO_LOOP SIZE_MAX

/* What an op does to each element, which says what it can share a kernel with. */
typedef enum wf_role {
    WF_ROLE_MAIN,      /* a kernel has one such op at most */
    WF_ROLE_POINTWISE, /* each element follows from one of each operand */
    WF_ROLE_MOVE,      /* each element is one of an operand, or padding */
    WF_ROLE_RESHAPE,   /* a move that keeps the elements in row-major order */
    WF_ROLE_LITERAL    /* it has no operands, and always gives the same */
} wf_role;

/* The trips [a, b) of `loop` read the indices
 *
 *     [floor((a * step + offset) / divisor), ceil((b * step + offset + halo) / divisor))
 *
 * What lies outside the operand is padding. A window's taps are the trips of a second loop. */
typedef struct wf_axis {
    size_t loop;   /* WF_NO_LOOP if any trip may read any index */
    size_t window; /* or WF_NO_LOOP */
    int64_t step, divisor, offset, halo;
    int64_t dilation; /* between two taps */
} wf_axis;

typedef enum wf_operand_use {
    WF_IS_READ,
    WF_IS_LOOKED_UP,   /* one element a trip, where data says in each dim that has no loop */
    WF_IS_DESTINATION, /* it only gives a result its shape */
    /* Only the first piece of a cut sum takes these two. */
    WF_IS_ACCUMULATOR, /* a result starts as this, and each trip updates it */
    WF_IS_ADDEND       /* it is added once to the whole sum, as a bias is */
} wf_operand_use;

typedef struct wf_indexing {
    const weft_value *value;
    wf_ints shape; /* empty for what is no tensor */
    wf_axis *axes;
    wf_operand_use use;
} wf_indexing;

typedef struct wf_nest_loop {
    int64_t extent;
    /* It can be cut at multiples of this, or not at all if that is 0. The parts of a reduction run
     * in order, and go on from what the part before has left. */
    int64_t granule;
    bool is_counted; /* the op computes with its index, so a piece must know where it begins */
    size_t own;      /* the op's own number for it, as in linalg.index */
} wf_nest_loop;

typedef struct wf_nest {
    const weft_op *op;
    wf_role role;
    size_t rank, loop_count; /* the parallel loops, and all */
    wf_nest_loop loops[WF_MOST_DIMS];
    /* For its operands, and then for each of wf_captures_of. */
    wf_indexing *inputs;
    size_t input_count;
} wf_nest;

/* Gets a nest with the loops of the result, the row's role, and axes that have no loops. Returns
 * false if the op's attributes and types do not agree, or are not what it expects. All the op's
 * tensors have static shapes. */
typedef bool wf_loops_fn(wf_nest *nest);

/* Some trips of an op's loops. */
typedef struct wf_piece {
    const wf_nest *nest; /* of the whole op */
    wf_box trips;
    unsigned cut_loops; /* a bit for each; in the dims of the others, it has all of its inputs */
    weft_op *op; /* a copy of the whole, on the needed parts of its inputs and with their types */
    /* By loop that is counted: where it begins, if only the running program knows. Else NULL. */
    weft_value *const *origins;
} wf_piece;

static inline bool wf_is_cut(const wf_piece *piece, size_t loop)
{
    return loop != WF_NO_LOOP && (piece->cut_loops >> loop & 1);
}

/* Brings the rest of the piece's attributes and operands in line. That of a splat needs only `op`.
 */
typedef void wf_piece_fn(const wf_piece *piece);

/* With the padding. The figures of the axis and the trips are below 2^31. */
static inline wf_interval wf_axis_reach(const wf_axis *axis, wf_interval trips)
{
    int64_t first = trips.begin * axis->step + axis->offset;
    int64_t end = trips.end * axis->step + axis->offset + axis->halo, divisor = axis->divisor;
    if (divisor == 1)
        return (wf_interval){first, end};
    return (wf_interval){first / divisor - (first % divisor < 0),
                         end / divisor + (end % divisor > 0)};
}

static inline bool wf_is_plain_axis(const wf_axis *axis, size_t loop)
{
    return axis->loop == loop && axis->step == 1 && axis->divisor == 1 && !axis->offset &&
           !axis->halo;
}

/* Whether each element of the input is read only for the element of the result in its place. */
bool wf_is_read_in_place(const wf_nest *nest, size_t input);
/* The padding that a piece needs before and after one dim of an input. */
wf_interval wf_padding_of_piece(const wf_piece *piece, size_t input, size_t dim);

/* ---- For the functions that give loops. Those that return bool check the operand's type. ---- */

/* Empty for an operand that is no ranked tensor, or that the op does not have. */
wf_ints wf_operand_shape(const weft_op *op, size_t operand);
wf_ints wf_result_shape(const weft_op *op);

static inline bool wf_has_rank(const wf_nest *nest, size_t input, size_t rank)
{
    return input < nest->input_count && nest->inputs[input].shape.count == rank;
}

/* One that cannot be cut. WF_NO_LOOP if there are too many, which all of the next refuse. */
size_t wf_add_reduction(wf_nest *nest, int64_t extent);
/* The dim is the loop's index. */
bool wf_follow(wf_nest *nest, size_t input, size_t dim, size_t loop);
/* The same, or the dim has one element. */
bool wf_follow_or_repeat(wf_nest *nest, size_t input, size_t dim, size_t loop);
/* The input is lined up with the result by its last dims, and those of one element repeat. */
bool wf_follow_result(wf_nest *nest, size_t input);
/* The dim is `begin + step * index`, within the operand. */
bool wf_follow_slice(wf_nest *nest, size_t input, size_t dim, int64_t begin, int64_t step);
/* The operand lies between so much padding. */
bool wf_follow_padded(wf_nest *nest, size_t input, size_t dim, wf_interval padding);
/* For all of input 0. `padding` has the amounts before and after each dim in turn. */
bool wf_follow_all_padded(wf_nest *nest, wf_ints padding);
/* Result dim i is the input's dim order[i]. */
bool wf_follow_permuted(wf_nest *nest, size_t input, wf_ints order);

typedef struct wf_window {
    int64_t taps, stride, dilation;
    wf_interval padding;
} wf_window;

/* Adds a loop over the taps, and returns it; or WF_NO_LOOP if the window does not give the
 * result's extent in that dim. */
size_t wf_slide_window(wf_nest *nest, size_t dim, wf_window window);
/* For operand 0, which is reduced over the dims whose bits are set. The result may keep them. */
bool wf_reduce_dims(wf_nest *nest, uint64_t dims);
/* All operands are like the result but in one dim, which cannot be cut. */
bool wf_follow_all_but(wf_nest *nest, size_t dim);
/* The same for operands that lie end to end along the dim. */
bool wf_concatenate(wf_nest *nest, int64_t dim);
/* Lets a reduction be cut, if the result has 32 bits of this kind of type. */
void wf_allow_partial_sums(wf_nest *nest, size_t loop, wf_kind kind);

wf_loops_fn wf_pointwise_loops;
/* Of operand 0, wherever a range of the result is a range of it. */
wf_loops_fn wf_reshape_loops;

#endif
