/* Dims of size 1 go; each other is turned so that the destination runs forwards; they are sorted
 * by destination stride; and two become one where the outer steps over exactly the whole of the
 * inner, on both sides. */
#include "solve/strided/transfer_shape.h"

#include <string.h>

void wf_transfer_between(const wf_elements *from, const wf_elements *to, wf_transfer_shape *shape)
{
    shape->src_offset = from->offset;
    shape->dst_offset = to->offset;
    shape->rank = from->rank;
    for (size_t i = 0; i < shape->rank; i++)
        shape->dims[i] = (wf_transfer_dim){wf_max(from->sizes[i], to->sizes[i]), from->strides[i],
                                           to->strides[i]};
}

static bool move_offset(int64_t *offset, int64_t size, int64_t stride)
{
    bool was_known = *offset != WF_UNKNOWN;
    *offset = wf_add(*offset, wf_mul(size - 1, stride));
    return !was_known || *offset != WF_UNKNOWN;
}

static bool turn_forwards(wf_transfer_shape *shape, wf_transfer_dim *dim)
{
    if (dim->src_stride == WF_UNKNOWN || dim->dst_stride == WF_UNKNOWN)
        return false;
    if (dim->dst_stride >= 0)
        return true;
    bool fits = move_offset(&shape->src_offset, dim->size, dim->src_stride) &&
                move_offset(&shape->dst_offset, dim->size, dim->dst_stride);
    dim->src_stride = -dim->src_stride;
    dim->dst_stride = -dim->dst_stride;
    return fits;
}

static bool continues(wf_transfer_dim outer, wf_transfer_dim inner)
{
    return outer.src_stride == wf_mul(inner.src_stride, inner.size) &&
           outer.dst_stride == wf_mul(inner.dst_stride, inner.size);
}

/* Dims that continue each other need not be neighbours: a third may interleave with them. */
static bool merge_dims(wf_transfer_shape *shape)
{
    wf_transfer_dim *dims = shape->dims;
    for (size_t inner = shape->rank; inner-- > 0;) {
        for (size_t outer = inner; outer-- > 0;) {
            if (!continues(dims[outer], dims[inner]))
                continue;
            dims[inner].size = wf_mul(dims[inner].size, dims[outer].size);
            if (dims[inner].size == WF_UNKNOWN)
                return false;
            memmove(&dims[outer], &dims[outer + 1], (--shape->rank - outer) * sizeof *dims);
            inner--;
        }
    }
    return true;
}

static bool make_flat(wf_transfer_shape *shape, int64_t size)
{
    shape->rank = 1;
    shape->dims[0] = (wf_transfer_dim){size, 1, 1};
    return true;
}

bool wf_simplify_transfer(wf_transfer_shape *shape)
{
    int64_t smallest = 1;
    for (size_t i = 0; i < shape->rank; i++)
        smallest = wf_min(smallest, shape->dims[i].size);
    if (smallest <= 0)
        return smallest == 0 && make_flat(shape, 0);

    size_t kept = 0;
    for (size_t i = 0; i < shape->rank; i++) {
        wf_transfer_dim dim = shape->dims[i];
        if (dim.size == 1)
            continue;
        if (!turn_forwards(shape, &dim))
            return false;
        size_t at = kept++;
        for (; at > 0 && shape->dims[at - 1].dst_stride < dim.dst_stride; at--)
            shape->dims[at] = shape->dims[at - 1];
        shape->dims[at] = dim;
    }
    shape->rank = kept;
    return kept ? merge_dims(shape) : make_flat(shape, 1);
}

wf_transfer_kind wf_transfer_kind_of(const wf_transfer_shape *shape)
{
    wf_transfer_dim innermost = shape->dims[shape->rank - 1];
    if (innermost.src_stride != 1 || innermost.dst_stride != 1)
        return WF_TRANSFER_STRIDED;
    return shape->rank == 1 ? WF_TRANSFER_CONTIGUOUS : WF_TRANSFER_BURST;
}

int64_t wf_transfer_runs(const wf_transfer_shape *shape)
{
    size_t outer_dims = shape->rank - (wf_transfer_kind_of(shape) != WF_TRANSFER_STRIDED);
    int64_t runs = shape->dims[0].size != 0;
    for (size_t i = 0; i < outer_dims; i++)
        runs = wf_mul(runs, shape->dims[i].size);
    return runs;
}

/* Splits a distance in the destination into steps along each dim, and takes them `times` times out
 * of the steps that are `left`. Returns the same distance in the source, or WF_UNKNOWN. */
static int64_t trace_back(const wf_transfer_shape *shape, int64_t distance, int64_t times,
                          int64_t *left)
{
    int64_t in_source = 0;
    for (size_t i = 0; i < shape->rank; i++) {
        int64_t steps = distance / shape->dims[i].dst_stride;
        distance %= shape->dims[i].dst_stride;
        left[i] = wf_add(left[i], wf_mul(-steps, times));
        if (left[i] < 0)
            return WF_UNKNOWN;
        in_source = wf_add(in_source, wf_mul(steps, shape->dims[i].src_stride));
    }
    return distance == 0 ? in_source : WF_UNKNOWN;
}

bool wf_transfer_origin(const wf_transfer_shape *shape, const wf_elements *part, int64_t *strides,
                        wf_elements *origin)
{
    if (!wf_is_static(part) || wf_index_count(part) == 0)
        return false;
    int64_t left[WF_MAX_RANK], start = wf_add(wf_range_of(part).first, -shape->dst_offset);
    if (start < 0)
        return false;
    for (size_t i = 0; i < shape->rank; i++)
        left[i] = shape->dims[i].size - 1;
    int64_t offset = wf_add(shape->src_offset, trace_back(shape, start, 1, left));
    for (size_t i = 0; i < part->rank; i++) {
        int64_t stride = strides[i] = part->strides[i], last = part->sizes[i] - 1;
        if (last == 0)
            continue;
        int64_t step = trace_back(shape, stride < 0 ? -stride : stride, last, left);
        if (step == WF_UNKNOWN)
            return false;
        strides[i] = stride < 0 ? -step : step;
        if (stride < 0)
            offset = wf_add(offset, wf_mul(step, last));
    }
    *origin = (wf_elements){offset, part->rank, part->sizes, strides};
    return offset != WF_UNKNOWN;
}

const char *wf_transfer_kind_name(wf_transfer_kind kind)
{
    static const char *const names[] = {[WF_TRANSFER_CONTIGUOUS] = "contiguous",
                                        [WF_TRANSFER_BURST] = "burst",
                                        [WF_TRANSFER_STRIDED] = "strided"};
    return names[kind];
}
