/* Views of every kind, with the types that MLIR would infer for them. */
#include "interpreter/writer.h"

#include <inttypes.h>

/* One dim of a subview. */
typedef struct cut {
    int64_t offset, size, step;
    const char *dynamic_offset; /* an index to use instead, or NULL */
    bool is_dropped;
} cut;

static memref view_of(const memref *source)
{
    memref view = *source;
    view.is_root = view.hides_sizes = false;
    view.shape.rank = 0;
    return view;
}

static const memref *write_cuts(writer *w, const memref *source, const cut *cuts)
{
    memref view = view_of(source);
    wf_text offsets = {.arena = w->g->arena};
    int64_t sizes[WRITER_MAX_RANK], steps[WRITER_MAX_RANK];
    size_t rank = source->shape.rank;
    for (size_t i = 0; i < rank; i++) {
        const char *dynamic = cuts[i].dynamic_offset;
        wf_putf(&offsets, "%s%s", i ? ", " : "",
                dynamic ? dynamic : join_ints(w, &cuts[i].offset, 1));
        int64_t offset = dynamic ? WF_UNKNOWN : cuts[i].offset;
        if (offset && source->strides[i]) /* for MLIR, 0 times anything is 0 */
            view.offset = wf_add(view.offset, wf_mul(offset, source->strides[i]));
        sizes[i] = cuts[i].size;
        steps[i] = cuts[i].step;
        if (!cuts[i].is_dropped) {
            view.shape.sizes[view.shape.rank] = sizes[i];
            view.strides[view.shape.rank++] = wf_mul(steps[i], source->strides[i]);
        }
    }
    const memref *result = define_memref(w, view, "view");
    write_line(w, "%s = memref.subview %s[%s] [%s] [%s] : %s to %s", result->name, source->name,
               wf_text_c(&offsets), join_ints(w, sizes, rank), join_ints(w, steps, rank),
               source->type, result->type);
    return result;
}

static cut random_cut(writer *w, int64_t extent, int64_t size, bool dense)
{
    static const int64_t steps[] = {1, 1, 1, 1, 2, 3, -1, -2};
    cut dim = {.size = size, .step = dense || !size ? 1 : PICK(w->g, steps)};
    int64_t reach = wf_max(size - 1, 0) * dim.step;
    if (reach >= extent || -reach >= extent) {
        dim.step = dim.step > 0 ? 1 : -1;
        reach = (size - 1) * dim.step;
    }
    int64_t lowest = wf_max(0, -reach), highest = extent - 1 - wf_max(0, reach);
    dim.offset = lowest + random_up_to(w, highest - lowest);
    WF_EACH (const induction, variable, w->f.inductions)
        if (!lowest && variable->last <= highest && !one_in(w->g, 3))
            dim.dynamic_offset = variable->name;
    if (!dim.dynamic_offset && one_in(w->g, 16))
        dim.dynamic_offset = write_index(w, dim.offset);
    return dim;
}

const memref *write_subview(writer *w, const memref *source, extents shape, bool dense)
{
    size_t rank = source->shape.rank;
    if (shape.rank > rank || !element_count(source))
        return NULL;
    int64_t sizes[WRITER_MAX_RANK];
    bool is_dropped[WRITER_MAX_RANK];
    for (size_t i = 0, kept = 0; i < rank; i++) {
        size_t to_drop = rank - i - (shape.rank - kept);
        is_dropped[i] = to_drop && (dense || random_below(w->g, rank - i) < to_drop);
        sizes[i] = is_dropped[i] ? 1 : shape.sizes[kept++];
        if (sizes[i] > source->shape.sizes[i])
            return NULL;
    }
    cut cuts[WRITER_MAX_RANK];
    for (size_t i = 0; i < rank; i++) {
        cuts[i] = random_cut(w, source->shape.sizes[i], sizes[i], dense);
        cuts[i].is_dropped = is_dropped[i];
    }
    return write_cuts(w, source, cuts);
}

const memref *write_rows(writer *w, const memref *source, int64_t first, int64_t count)
{
    cut cuts[WRITER_MAX_RANK] = {{.offset = first, .size = count, .step = 1}};
    for (size_t i = 1; i < source->shape.rank; i++)
        cuts[i] = (cut){.size = source->shape.sizes[i], .step = 1};
    return source->shape.rank && count && element_count(source) ? write_cuts(w, source, cuts)
                                                                : NULL;
}

/* In tiled L1 a reshape could change the padding, which is an error. */
static bool may_reshape(const writer *w, const memref *source)
{
    return !(w->device.tile && source->space == WF_SPACE_L1) && is_dense(source);
}

/* Row-major or column-major, and now and then reversed, padded or broadcast in a dim. */
const memref *write_reinterpret_cast(writer *w, const memref *source, extents shape, bool dense)
{
    static const int64_t factors[] = {1, 1, 1, 1, 1, -1, -1, 2, 0};
    if (!may_reshape(w, source) || source->offset == WF_UNKNOWN)
        return NULL;
    memref view = view_of(source);
    view.shape = shape;
    bool is_column_major = !dense && one_in(w->g, 2);
    int64_t stride = 1, reach = 0;
    for (size_t i = 0; i < shape.rank; i++) {
        size_t dim = is_column_major ? i : shape.rank - 1 - i;
        int64_t factor = dense ? 1 : PICK(w->g, factors), last = wf_max(shape.sizes[dim] - 1, 0);
        view.strides[dim] = factor * stride;
        view.repeats |= factor == 0;
        stride *= wf_max(factor, -factor) + (factor == 0);
        reach += factor ? last * stride : 0;
        view.offset += factor < 0 ? last * stride : 0;
        stride *= factor ? last + 1 : 1;
    }
    if (reach >= element_count(source))
        return NULL;
    view.offset += random_up_to(w, element_count(source) - 1 - reach);
    const memref *result = define_memref(w, view, "view");
    write_line(w,
               "%s = memref.reinterpret_cast %s to offset: [%" PRId64
               "], sizes: [%s], strides: [%s] : %s to %s",
               result->name, source->name, view.offset, join_ints(w, shape.sizes, shape.rank),
               join_ints(w, view.strides, shape.rank), source->type, result->type);
    return result;
}

const memref *write_cast(writer *w, const memref *source, const memref *model)
{
    memref view = *source;
    view.is_root = false;
    view.hides_sizes = model->hides_sizes;
    view.offset = model->offset;
    memcpy(view.strides, model->strides, sizeof view.strides);
    const memref *result = define_memref(w, view, "view");
    write_line(w, "%s = memref.cast %s : %s to %s", result->name, source->name, source->type,
               result->type);
    return result;
}

static const memref *write_forgetful_cast(writer *w, const memref *source)
{
    memref model = *source;
    model.offset = WF_UNKNOWN;
    model.hides_sizes = one_in(w->g, 3);
    for (size_t i = 0; i < model.shape.rank; i++)
        if (model.hides_sizes || one_in(w->g, 2))
            model.strides[i] = WF_UNKNOWN;
    return write_cast(w, source, &model);
}

/* Collapses all dims into one, or splits a lone dim in two. */
static const memref *write_reshape(writer *w, const memref *source)
{
    static const char *const groups[] = {"0, 1", "0, 1, 2"};
    size_t rank = source->shape.rank;
    int64_t count = element_count(source);
    if (!may_reshape(w, source) || !is_row_major(source) || !rank || count % 2)
        return NULL;
    memref view = view_of(source);
    view.shape = rank > 1 ? (extents){1, {count}} : (extents){2, {2, count / 2}};
    view.strides[0] = rank > 1 ? 1 : count / 2;
    view.strides[1] = 1;
    const memref *result = define_memref(w, view, "view");
    if (rank > 1)
        write_line(w, "%s = memref.collapse_shape %s [[%s]] : %s into %s", result->name,
                   source->name, groups[rank - 2], source->type, result->type);
    else
        write_line(w, "%s = memref.expand_shape %s [[0, 1]] output_shape [%s] : %s into %s",
                   result->name, source->name, join_ints(w, view.shape.sizes, 2), source->type,
                   result->type);
    return result;
}

/* It may have fewer dims, and is seldom empty. */
static extents smaller_shape(writer *w, extents whole)
{
    extents part = {0};
    for (size_t i = whole.rank && one_in(w->g, 5); i < whole.rank; i++) {
        int64_t size = whole.sizes[i];
        if (size && one_in(w->g, 2))
            size = one_in(w->g, 30) ? 0 : 1 + random_up_to(w, size - 1);
        part.sizes[part.rank++] = size;
    }
    return part;
}

const memref *write_any_view(writer *w, const memref *source)
{
    const memref *view;
    extents shape = smaller_shape(w, source->shape);
    switch (random_below(w->g, 8)) {
    case 0:
        view = write_forgetful_cast(w, source);
        break;
    case 1:
        view = write_reinterpret_cast(w, source, shape, false);
        break;
    case 2:
        view = write_reshape(w, source);
        break;
    default:
        view = write_subview(w, source, shape, one_in(w->g, 2));
    }
    return view ? view : source;
}
