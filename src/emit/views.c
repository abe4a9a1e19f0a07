/* Buffers and their views as addresses. A view is no statement, but a part of each pointer that is
 * made from it. */
#include "emit/emitter.h"

#include "dialect/memref/memref.h"
#include "ir/module.h"
#include "ir/type.h"

static wf_c_view *new_view(wf_c_emitter *e, const wf_c_view *like, const weft_value *value)
{
    wf_c_view *view = wf_duplicate(e->arena, like, sizeof *like);
    bool is_buffer = wf_is_memref(value->type);
    view->value = value;
    view->rank = is_buffer ? wf_shape(value->type).count : 0;
    view->element_bytes = wf_scalar_bytes(is_buffer ? wf_element_type(value->type) : value->type);
    view->sizes = WF_NEW_ARRAY(e->arena, const wf_scalar *, view->rank);
    view->strides = WF_NEW_ARRAY(e->arena, const wf_scalar *, view->rank);
    return view;
}

wf_c_view *wf_whole_view(wf_c_emitter *e, const weft_value *value, const weft_op *place)
{
    const wf_term *type = value->type;
    int64_t strides[WF_MAX_RANK], offset = 0;
    wf_c_view *view = new_view(e, &(wf_c_view){.origin = wf_index(&e->pool, 0)}, value);
    bool is_static = !wf_is_memref(type) ||
                     (wf_has_static_shape(type) && wf_memref_strides(type, strides, &offset) &&
                      !wf_count_dynamic((wf_ints){strides, view->rank}));
    if (!is_static || view->element_bytes < 1) {
        wf_op_error(place, "cannot emit C for %s: %s", wf_spell(e->arena, type),
                    is_static ? "its elements are no whole bytes"
                              : "its sizes and strides must be static here");
        return NULL;
    }
    view->has_lost_origin = offset == WF_UNKNOWN;
    view->offset = wf_index(&e->pool, view->has_lost_origin ? 0 : offset);
    for (size_t dim = 0; dim < view->rank; dim++) {
        view->sizes[dim] = wf_index(&e->pool, wf_shape(type).items[dim]);
        view->strides[dim] = wf_index(&e->pool, strides[dim]);
    }
    return view;
}

void wf_bind_view(wf_c_emitter *e, const weft_value *value, const wf_c_view *view)
{
    *wf_map_slot(&e->views, WF_KEY(value->id)) = (void *)view;
}

const wf_c_view *wf_c_view_of(const wf_c_emitter *e, const weft_value *value)
{
    return wf_map_get(&e->views, WF_KEY(value->id));
}

/* ---- The ops ---- */

static bool read_list(wf_c_emitter *e, const weft_op *op, wf_view_list list,
                      const wf_scalar **items)
{
    wf_mixed mixed[WF_MAX_RANK];
    for (size_t i = 0, count = wf_read_view_list(op, list, mixed); i < count; i++) {
        items[i] = mixed[i].value ? wf_c_scalar_of(e, mixed[i].value)
                                  : wf_index(&e->pool, mixed[i].constant);
        if (!items[i])
            return false;
    }
    return true;
}

static const wf_scalar *times(wf_c_emitter *e, const wf_scalar *a, const wf_scalar *b)
{
    return wf_apply(&e->pool, WF_S_MUL, a, b);
}

static bool take_subview(wf_c_emitter *e, const weft_op *op, const wf_c_view *source,
                         wf_c_view *view)
{
    const wf_scalar *offsets[WF_MAX_RANK] = {NULL}, *sizes[WF_MAX_RANK] = {NULL},
                    *steps[WF_MAX_RANK] = {NULL};
    wf_mixed written[WF_MAX_RANK];
    if (!read_list(e, op, WF_VIEW_OFFSETS, offsets) || !read_list(e, op, WF_VIEW_SIZES, sizes) ||
        !read_list(e, op, WF_VIEW_STRIDES, steps))
        return false;
    wf_read_view_list(op, WF_VIEW_SIZES, written);
    wf_ints shape = wf_shape(view->value->type);
    for (size_t dim = 0, kept = 0; dim < source->rank; dim++) {
        view->offset = wf_apply(&e->pool, WF_S_ADD, view->offset,
                                times(e, offsets[dim], source->strides[dim]));
        if (kept == view->rank || (written[dim].constant == 1 && shape.items[kept] != 1))
            continue;
        view->sizes[kept] = sizes[dim];
        view->strides[kept++] = times(e, steps[dim], source->strides[dim]);
    }
    return true;
}

static void collapse(wf_c_emitter *e, const weft_op *op, const wf_c_view *source, wf_c_view *view)
{
    for (size_t group = 0, dim = 0; group < view->rank; group++) {
        view->sizes[group] = wf_index(&e->pool, 1);
        for (size_t left = wf_reassociated_dims(op, group); left > 0; left--, dim++) {
            view->sizes[group] = times(e, view->sizes[group], source->sizes[dim]);
            if (!view->strides[group] || !wf_is_integer(source->sizes[dim], 1))
                view->strides[group] = source->strides[dim];
        }
    }
}

static bool expand(wf_c_emitter *e, const weft_op *op, const wf_c_view *source, wf_c_view *view)
{
    wf_ints shape = wf_shape(view->value->type);
    for (size_t dim = 0; dim < view->rank; dim++) {
        view->sizes[dim] = wf_index(&e->pool, shape.items[dim]);
        view->strides[dim] = wf_index(&e->pool, 1);
    }
    if (wf_count_dynamic(shape) && !read_list(e, op, WF_VIEW_SIZES, view->sizes))
        return false;
    for (size_t group = source->rank, dim = view->rank; group-- > 0;) {
        const wf_scalar *stride = source->strides[group];
        for (size_t left = wf_reassociated_dims(op, group); left > 0; left--) {
            view->strides[--dim] = stride;
            stride = times(e, stride, view->sizes[dim]);
        }
    }
    return true;
}

static bool view_bytes(wf_c_emitter *e, const weft_op *op, const wf_c_view *source, wf_c_view *view)
{
    const wf_c_view *whole = wf_whole_view(e, view->value, op);
    const wf_scalar *shift = whole ? wf_c_scalar_of(e, wf_operand(op, 1)) : NULL;
    if (!shift)
        return false;
    view->origin = wf_apply(&e->pool, WF_S_ADD, wf_first_byte(e, source), shift);
    view->offset = whole->offset;
    view->sizes = whole->sizes;
    view->strides = whole->strides;
    view->has_lost_origin = false;
    return true;
}

bool wf_emit_c_view(wf_c_emitter *e, const weft_op *op)
{
    const wf_c_view *source = wf_c_view_of(e, wf_operand(op, 0));
    const weft_value *result = wf_result(op, 0);
    if (!wf_as(result->type, WF_MEMREF_TYPE))
        return wf_op_error(op, "cannot emit C for a buffer of unknown rank");
    wf_c_view *view = new_view(e, source, result);
    wf_bind_view(e, result, view);
    switch (wf_code(op)) {
    case WF_OP_SUBVIEW:
        return take_subview(e, op, source, view);
    case WF_OP_EXPAND_SHAPE:
        return expand(e, op, source, view);
    case WF_OP_COLLAPSE_SHAPE:
        collapse(e, op, source, view);
        return true;
    case WF_OP_CAST:
        view->sizes = source->sizes;
        view->strides = source->strides;
        return true;
    case WF_OP_REINTERPRET_CAST:
        if (source->has_lost_origin)
            return wf_op_error(
                op,
                "cannot emit C: a loop or a choice has lost the start of this buffer's storage");
        return read_list(e, op, WF_VIEW_OFFSETS, &view->offset) &&
               read_list(e, op, WF_VIEW_SIZES, view->sizes) &&
               read_list(e, op, WF_VIEW_STRIDES, view->strides);
    default:
        return view_bytes(e, op, source, view);
    }
}

/* ---- Pointers ---- */

const wf_scalar *wf_first_byte(wf_c_emitter *e, const wf_c_view *view)
{
    return wf_apply(&e->pool, WF_S_ADD, view->origin,
                    wf_apply_int(&e->pool, WF_S_MUL, view->offset, view->element_bytes));
}

int64_t wf_c_view_bytes(const wf_c_view *view)
{
    int64_t bytes = view->element_bytes;
    for (size_t dim = 0; dim < view->rank; dim++)
        bytes *= view->sizes[dim]->low;
    return bytes;
}

bool wf_same_address(wf_c_emitter *e, const wf_c_view *a, const wf_c_view *b)
{
    return a->base && b->base && strcmp(a->base, b->base) == 0 &&
           wf_first_byte(e, a) == wf_first_byte(e, b);
}

const char *wf_c_address(wf_c_emitter *e, const wf_c_view *view, const wf_scalar *bytes)
{
    const char *base = view->base;
    if (base)
        *wf_map_slot(&e->into->used, wf_str_of(base)) = (void *)view;
    else
        base = wf_format(e->arena, "(const char *)%s",
                         wf_name_constant(&e->constants, view->literal, !e->is_dry));
    if (wf_is_integer(bytes, 0) && (!view->base || wf_str_starts(wf_str_of(base), "v_")))
        return base;
    return wf_format(e->arena, "%s + %s", base, wf_c_operand(e, bytes));
}

const char *wf_c_element_type(const wf_term *type)
{
    wf_number_type number;
    return wf_number_type_of(type, &number) ? wf_facts_of(wf_stored_type(number)).c_name : "void";
}

const char *wf_c_pointer(wf_c_emitter *e, const wf_c_view *view)
{
    const char *address = wf_c_address(e, view, wf_first_byte(e, view));
    return wf_format(e->arena, strchr(address, '+') ? "(%s%s *)(%s)" : "(%s%s *)%s",
                     view->base ? "" : "const ", wf_c_element_type(view->value->type), address);
}

void wf_pin_view(const wf_c_view *view)
{
    if (view->slot)
        view->slot->is_pinned = true;
}
