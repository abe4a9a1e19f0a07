/* Which part of each operand a part of an op's result needs. This one question drives splitting,
 * fusing and halos. A part is a range along one dim, and all of the others. */
#ifndef WEFT_DIALECT_ACCESS_H
#define WEFT_DIALECT_ACCESS_H

#include "ir/op.h"

/* The indices [begin, end). */
typedef struct wf_interval {
    int64_t begin, end;
} wf_interval;

#define WF_NO_DIM SIZE_MAX

/* How an operand follows one dim of the result. The result's [a, b) needs the operand's
 *
 *     [floor((a * step + offset) / divisor), ceil((b * step + offset + halo) / divisor))
 *
 * along `dim`. What lies outside the operand is padding. */
typedef struct wf_axis {
    size_t dim; /* WF_NO_DIM if every part needs the whole operand */
    int64_t step, divisor, offset, halo;
    int64_t granule; /* the result can be cut only at multiples of this */
} wf_axis;

static inline wf_axis wf_same_axis(size_t dim)
{
    return (wf_axis){.dim = dim, .step = 1, .divisor = 1, .granule = 1};
}

/* For a window of `taps` that moves by `stride`, and starts `padding` before the operand. */
static inline wf_axis wf_window_axis(size_t dim, int64_t taps, int64_t stride, int64_t dilation,
                                     int64_t padding)
{
    return (wf_axis){dim,
                     stride,
                     1,
                     wf_mul(padding, -1),
                     wf_add(wf_mul(wf_add(taps, -1), dilation), wf_add(wf_mul(stride, -1), 1)),
                     1};
}

/* With the padding. The figures of the axis and the part are below 2^31. */
static inline wf_interval wf_axis_reach(const wf_axis *axis, wf_interval part)
{
    int64_t first = part.begin * axis->step + axis->offset;
    int64_t end = part.end * axis->step + axis->offset + axis->halo, divisor = axis->divisor;
    if (divisor == 1)
        return (wf_interval){first, end};
    return (wf_interval){first / divisor - (first % divisor < 0),
                         end / divisor + (end % divisor > 0)};
}

/* Fills in the axis of one operand, which starts as the whole operand. False if the op cannot be
 * cut along that dim of its result. The op has one result, and all its tensors have static shapes.
 */
typedef bool wf_access_fn(const weft_op *op, size_t dim, size_t operand, wf_axis *axis);

/* `piece` is a copy of `whole` on the needed parts of its operands, with the part's type. This
 * brings its other attributes and operands in line. */
typedef void wf_piece_fn(weft_op *piece, const weft_op *whole, size_t dim, wf_interval part);

#endif
