/* Each kind of view computes its result from the source and the op's own figures. The result's
 * type is then held against that, so a type never hides what is known, nor contradicts it. */
#include "buffer/views.h"

#include "buffer/op_effect.h"
#include "dialect/buffer_ops.h"
#include "dialect/memref/memref.h"
#include "ir/attr.h"
#include "ir/func.h"
#include "ir/type.h"

#include <inttypes.h>

enum {
    VIEW_SIZES = 2 /* the operands of a memref.view: its source, its shift, and then its sizes */
};

/* wf_elements that can be written. */
typedef struct figures {
    int64_t offset;
    size_t rank;
    int64_t sizes[WF_MAX_RANK], strides[WF_MAX_RANK];
} figures;

static wf_elements keep(wf_arena *arena, const figures *f)
{
    size_t bytes = f->rank * sizeof(int64_t);
    return (wf_elements){f->offset, f->rank, wf_duplicate(arena, f->sizes, bytes),
                         wf_duplicate(arena, f->strides, bytes)};
}

static void forget_layout(figures *f)
{
    f->offset = WF_UNKNOWN;
    for (size_t i = 0; i < f->rank; i++)
        f->strides[i] = WF_UNKNOWN;
}

bool wf_space_may_be_layout(const wf_term *type)
{
    static const char *const endings[] = {"space", ".storage_class", ".descriptor_type"};
    const wf_term *attr = wf_as(wf_memref_space(type), WF_DIALECT_ATTR);
    if (!attr || wf_memref_layout(type) || wf_space_of(type) != WF_SPACE_OTHER)
        return false;
    for (size_t i = 0; i < WF_COUNT_OF(endings); i++)
        if (wf_str_ends(wf_dialect_name(attr), endings[i]))
            return false;
    return true;
}

bool wf_may_have_unknown_layout(const wf_term *type)
{
    int64_t strides[WF_MAX_RANK], offset;
    return wf_as(type, WF_MEMREF_TYPE) &&
           (wf_space_may_be_layout(type) || !wf_memref_strides(type, strides, &offset));
}

/* Of a ranked memref. False, with only the sizes known, if its layout is not strided. */
static bool read_type(const wf_term *type, figures *f)
{
    wf_ints shape = wf_shape(type);
    f->rank = shape.count;
    for (size_t i = 0; i < f->rank; i++)
        f->sizes[i] = shape.items[i];
    bool strided = !wf_space_may_be_layout(type) && wf_memref_strides(type, f->strides, &f->offset);
    if (!strided)
        forget_layout(f);
    return strided;
}

static int64_t known_value(const weft_value *value, const int64_t *integers)
{
    return integers ? integers[value->id] : wf_constant_value(value);
}

/* Replaces each dynamic figure by the next operand's value, which may be as unknown. */
static void fill_from_operands(const weft_op *op, size_t operand, const int64_t *integers,
                               int64_t *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (values[i] == WF_UNKNOWN)
            values[i] = known_value(wf_operand(op, operand++), integers);
}

/* Returns its length. */
static size_t read_list(const weft_op *op, wf_view_list list, const int64_t *integers,
                        int64_t *values)
{
    wf_mixed items[WF_MAX_RANK];
    size_t count = wf_read_view_list(op, list, items);
    for (size_t i = 0; i < count; i++)
        values[i] = items[i].value ? known_value(items[i].value, integers) : items[i].constant;
    return count;
}

/* A negative size is a fault at run time, where the op may never be reached. */
static void forget_negative_sizes(figures *f)
{
    for (size_t i = 0; i < f->rank; i++)
        if (f->sizes[i] < 0)
            f->sizes[i] = WF_UNKNOWN;
}

wf_elements wf_declared_elements(wf_arena *arena, const weft_value *value, const int64_t *integers)
{
    if (!wf_as(value->type, WF_MEMREF_TYPE))
        return wf_unknown_elements();
    figures f;
    read_type(value->type, &f);
    const weft_op *op = wf_value_op(value);
    size_t first_size = op && wf_is_memref_view(op) ? VIEW_SIZES : 0;
    size_t dynamic = wf_count_dynamic(wf_shape(value->type));
    if (op && (first_size || wf_code(op) == WF_OP_ALLOC) && dynamic &&
        first_size + dynamic <= op->operand_count) {
        fill_from_operands(op, first_size, integers, f.sizes, f.rank);
        forget_negative_sizes(&f);
        if (wf_is_plain_memref(value->type) && !wf_space_may_be_layout(value->type))
            wf_row_major_strides((wf_ints){f.sizes, f.rank}, f.strides);
    }
    return keep(arena, &f);
}

/* Zero times anything is known. */
static int64_t times(int64_t a, int64_t b)
{
    return a == 0 || b == 0 ? 0 : wf_mul(a, b);
}

static const char *slice_fault(wf_arena *arena, size_t dim, int64_t extent, int64_t first,
                               int64_t size, int64_t step)
{
    if (first == WF_UNKNOWN || size <= 0)
        return NULL;
    int64_t last = step == WF_UNKNOWN ? first : wf_add(first, times(size - 1, step));
    if (last == WF_UNKNOWN)
        return wf_format(arena, "the indices of dim %zu do not fit in 64 bits", dim);
    int64_t lowest = wf_min(first, last), highest = wf_max(first, last);
    if (lowest >= 0 && (extent == WF_UNKNOWN || highest < extent))
        return NULL;
    return wf_format(arena, "it reaches index %" PRId64 " of dim %zu, whose size is %s",
                     lowest < 0 ? lowest : highest, dim, wf_grouped(extent).text);
}

static const char *subview(wf_arena *arena, const weft_op *op, wf_elements source,
                           const int64_t *integers, figures *f)
{
    int64_t firsts[WF_MAX_RANK] = {0}, sizes[WF_MAX_RANK] = {0}, steps[WF_MAX_RANK] = {0};
    wf_mixed written[WF_MAX_RANK];
    size_t rank = wf_read_view_list(op, WF_VIEW_SIZES, written);
    read_list(op, WF_VIEW_OFFSETS, integers, firsts);
    read_list(op, WF_VIEW_SIZES, integers, sizes);
    read_list(op, WF_VIEW_STRIDES, integers, steps);

    wf_ints shape = wf_shape(wf_result(op, 0)->type);
    f->offset = source.offset;
    f->rank = 0;
    for (size_t i = 0; i < rank; i++) {
        const char *fault = slice_fault(arena, i, source.sizes[i], firsts[i], sizes[i], steps[i]);
        if (fault)
            return wf_format(arena, "is out of bounds: %s", fault);
        f->offset = wf_add(f->offset, times(firsts[i], source.strides[i]));
        /* Which of several dims of size 1 is the dropped one makes no difference. */
        if (f->rank < shape.count && shape.items[f->rank] == written[i].constant) {
            f->sizes[f->rank] = sizes[i];
            f->strides[f->rank++] = times(steps[i], source.strides[i]);
        }
    }
    return NULL;
}

static void reinterpret(const weft_op *op, const int64_t *integers, figures *f)
{
    read_list(op, WF_VIEW_OFFSETS, integers, &f->offset);
    f->rank = read_list(op, WF_VIEW_SIZES, integers, f->sizes);
    read_list(op, WF_VIEW_STRIDES, integers, f->strides);
}

static void cast(wf_elements source, figures *f)
{
    /* Ranks differ after a detour through an unranked type. */
    if (source.rank != f->rank)
        return;
    f->offset = source.offset;
    for (size_t i = 0; i < f->rank; i++) {
        f->sizes[i] = source.sizes[i];
        f->strides[i] = source.strides[i];
    }
}

/* Makes one dim of source dims [first, end). False if they are known not to be contiguous. */
static bool collapse_group(wf_elements source, size_t first, size_t end, int64_t *size,
                           int64_t *stride)
{
    *size = 1;
    *stride = source.strides[end - 1];
    for (size_t i = end; i-- > first;) {
        if (source.sizes[i] == 1)
            continue;
        int64_t wanted = wf_mul(*stride, *size);
        if (*size == 1)
            *stride = source.strides[i];
        else if (*size == WF_UNKNOWN) /* it may be 1, and then its stride means nothing */
            *stride = WF_UNKNOWN;
        else if (wanted != WF_UNKNOWN && source.strides[i] != WF_UNKNOWN &&
                 source.sizes[i] != WF_UNKNOWN && source.strides[i] != wanted)
            return false;
        *size = times(*size, source.sizes[i]);
    }
    return true;
}

static const char *collapse(wf_arena *arena, const weft_op *op, wf_elements source, figures *f)
{
    f->offset = source.offset;
    for (size_t dim = 0, first = 0; dim < f->rank; dim++) {
        size_t end = first + wf_reassociated_dims(op, dim);
        if (!collapse_group(source, first, end, &f->sizes[dim], &f->strides[dim])) {
            if (wf_index_count(&source) == 0)
                break;
            return wf_format(arena, "cannot join dims %zu to %zu, which are not contiguous", first,
                             end - 1);
        }
        first = end;
    }
    return NULL;
}

static const char *expand(wf_arena *arena, const weft_op *op, wf_elements source,
                          const int64_t *integers, figures *f)
{
    read_list(op, WF_VIEW_SIZES, integers, f->sizes);
    forget_negative_sizes(f);
    f->offset = source.offset;
    for (size_t dim = 0, first = 0; dim < source.rank; dim++) {
        size_t end = first + wf_reassociated_dims(op, dim);
        int64_t size = 1;
        for (size_t i = end; i-- > first;) {
            f->strides[i] = times(source.strides[dim], size);
            size = times(size, f->sizes[i]);
        }
        if (size != WF_UNKNOWN && source.sizes[dim] != WF_UNKNOWN && size != source.sizes[dim])
            return wf_format(arena, "splits dim %zu, of size %s, into %s elements", dim,
                             wf_grouped(source.sizes[dim]).text, wf_grouped(size).text);
        first = end;
    }
    return NULL;
}

/* Whether a figure of the type can be the one that was worked out. If the type is `trusted`, it
 * also supplies the figure where that is unknown. */
static bool reconcile(int64_t *found, int64_t declared, bool trusted)
{
    if (trusted && *found == WF_UNKNOWN)
        *found = declared;
    return declared == WF_UNKNOWN || declared == *found;
}

static bool reconcile_all(figures *f, const figures *declared, bool trusted)
{
    bool agree = true;
    for (size_t i = 0; i < f->rank; i++)
        agree &= reconcile(&f->sizes[i], declared->sizes[i], trusted);
    if (wf_product(f->sizes, f->rank) == 0)
        return agree;
    for (size_t i = 0; i < f->rank; i++)
        agree &= reconcile(&f->strides[i], declared->strides[i], trusted) || f->sizes[i] == 1;
    return reconcile(&f->offset, declared->offset, trusted) && agree;
}

static const char *wrong_type(wf_arena *arena, const weft_op *op, const figures *f)
{
    const wf_term *layout =
        wf_strided_attr(wf_module_of(op), (wf_ints){f->strides, f->rank}, f->offset);
    return wf_format(arena, "gives shape [%s] with %s, which its result type %s contradicts",
                     wf_spell_shape(arena, (wf_ints){f->sizes, f->rank}), wf_spell(arena, layout),
                     wf_spell(arena, wf_result(op, 0)->type));
}

static const char *work_out(wf_arena *arena, const weft_op *op, wf_elements source,
                            const int64_t *integers, figures *f)
{
    switch (wf_code(op)) {
    case WF_OP_SUBVIEW:
        return subview(arena, op, source, integers, f);
    case WF_OP_COLLAPSE_SHAPE:
        return collapse(arena, op, source, f);
    case WF_OP_EXPAND_SHAPE:
        return expand(arena, op, source, integers, f);
    case WF_OP_REINTERPRET_CAST:
        reinterpret(op, integers, f);
        return NULL;
    default:
        cast(source, f);
        return NULL;
    }
}

const char *wf_view_elements(wf_arena *arena, const weft_op *view, wf_elements source,
                             const int64_t *integers, wf_elements *result)
{
    *result = source;
    if (!wf_as(wf_result(view, 0)->type, WF_MEMREF_TYPE))
        return NULL;
    figures from, declared;
    const wf_term *source_type = wf_as(wf_operand_type(view, 0), WF_MEMREF_TYPE);
    bool strided = !source_type || read_type(source_type, &from);
    /* An attribute that the result has after a layout is a memory space after all. */
    bool is_space =
        !strided && wf_space_may_be_layout(source_type) &&
        wf_memref_layout(wf_result(view, 0)->type) &&
        wf_same(wf_memref_space(source_type), wf_memref_space(wf_result(view, 0)->type));
    if (is_space)
        strided = wf_memref_strides(source_type, from.strides, &from.offset);
    if (source_type && (is_space || source.rank != from.rank))
        source = (wf_elements){from.offset, from.rank, from.sizes, from.strides};
    strided &= read_type(wf_result(view, 0)->type, &declared);

    figures f = declared;
    const char *fault = work_out(arena, view, source, integers, &f);
    forget_negative_sizes(&f);
    /* A cast asserts its type, and so does a reshape of what is dynamic. The others spell out
     * every figure, so a type that knows more is wrong. */
    bool trusted = wf_code(view) != WF_OP_SUBVIEW && wf_code(view) != WF_OP_REINTERPRET_CAST;
    if (!fault && strided && !reconcile_all(&f, &declared, trusted))
        fault = wrong_type(arena, view, &f);
    if (fault)
        f = declared;
    if (fault || !strided)
        forget_layout(&f);
    *result = keep(arena, &f);
    return fault;
}
