/* For --elide-copies: the view of a copy's source that stands for a view of its target.
 *
 * A reader's operand ends a chain of views. Some value on that chain, the base, has a counterpart
 * in the source: one that exists already, or else a new memref.reinterpret_cast. The views below
 * the base are made again on the counterpart, so they may well be dynamic. */
#include "passes/buffer/elide/elide.h"

#include "dialect/weft/weft.h"
#include "ir/attr.h"
#include "ir/names.h"
#include "ir/type.h"

enum {
    LONGEST_CHAIN = 64
};

typedef struct chain {
    weft_value *values[LONGEST_CHAIN]; /* the operand, and then its sources */
    size_t length;
    size_t base;
    weft_value *counterpart; /* NULL if it has to be made */
    wf_elements elements;    /* of the counterpart */
    const wf_term *type;
} chain;

typedef struct layout {
    int64_t offset, strides[WF_MAX_RANK];
    bool is_plain;
} layout;

static bool read_layout(const wf_term *type, layout *l)
{
    l->is_plain = wf_is_plain_memref(type);
    return wf_memref_strides(type, l->strides, &l->offset);
}

/* Whether each view of one type is a view of the other, but for its offset and memory space. */
static bool differ_in_offset(const wf_term *old, const wf_term *new)
{
    layout before, after;
    if (!read_layout(old, &before) || !read_layout(new, &after) || before.offset == WF_UNKNOWN ||
        !wf_ints_equal(wf_shape(old), wf_shape(new)))
        return false;
    for (size_t i = 0; i < wf_shape(old).count; i++)
        if (before.strides[i] != after.strides[i] ||
            (before.strides[i] == WF_UNKNOWN && !(before.is_plain && after.is_plain)))
            return false;
    return true;
}

static bool can_remake(const wf_buffer_copy *pair, const weft_value *value)
{
    if (!wf_value_op(value) || !wf_has_trait(wf_value_op(value), WF_IS_VIEW) ||
        !read_layout(value->type, &(layout){0}))
        return false;
    wf_opcode code = wf_code(wf_value_op(value));
    /* In tiles, a reshape is not always a view. */
    return code == WF_OP_SUBVIEW || code == WF_OP_CAST ||
           (code != WF_OP_REINTERPRET_CAST && !wf_is_tiled(pair->sides.source.root));
}

static bool is_counterpart(wf_elider *e, const wf_buffer_copy *pair, const wf_view *view,
                           const weft_value *candidate)
{
    if (pair->whole && candidate == pair->sides.source.value &&
        wf_same_side(pair, &pair->sides.target, pair, view))
        return wf_as(view->value->type, WF_MEMREF_TYPE) && wf_as(candidate->type, WF_MEMREF_TYPE) &&
               wf_ints_equal(wf_shape(view->value->type), wf_shape(candidate->type));
    wf_elements origin;
    return wf_has_static_shape(view->value->type) && wf_has_static_shape(candidate->type) &&
           wf_origin_in(e, &pair->sides, view, &origin) &&
           wf_same_elements(&origin, &wf_view_of(e->buffers, candidate)->elements);
}

static bool find_existing(wf_elider *e, const wf_buffer_copy *pair, chain *c)
{
    const wf_view *view = wf_view_of(e->buffers, c->values[c->base]);
    c->counterpart = pair->sides.source.value;
    if (!is_counterpart(e, pair, view, c->counterpart))
        return false;
    c->elements = wf_view_of(e->buffers, c->counterpart)->elements;
    c->type = c->counterpart->type;
    return true;
}

static const wf_term *in_space_of(const wf_buffer_copy *pair, const wf_term *model, wf_ints shape,
                                  const wf_term *strided)
{
    const wf_term *space = wf_memref_space(pair->sides.source.value->type);
    return wf_shaped_type(wf_module_of(pair->copy), WF_MEMREF_TYPE, shape,
                          WF_TERMS(wf_element_type(model), strided, space));
}

static bool plan_new(wf_elider *e, const wf_buffer_copy *pair, chain *c)
{
    const wf_view *view = wf_view_of(e->buffers, c->values[c->base]);
    wf_elements *origin = &c->elements;
    if (wf_is_tiled(pair->sides.source.root) || !wf_is_memref(pair->sides.source.value->type) ||
        !wf_origin_in(e, &pair->sides, view, origin) || origin->offset < 0)
        return false;
    c->counterpart = NULL;
    c->type = in_space_of(
        pair, view->value->type, (wf_ints){origin->sizes, origin->rank},
        wf_strided_attr(e->module, (wf_ints){origin->strides, origin->rank}, origin->offset));
    return true;
}

static bool find_base(wf_elider *e, const wf_buffer_copy *pair, const wf_timed_access *reader,
                      chain *c)
{
    c->values[0] = reader->access.view.value;
    for (c->length = 1; c->length < LONGEST_CHAIN && can_remake(pair, c->values[c->length - 1]);
         c->length++)
        c->values[c->length] = wf_operand(wf_value_op(c->values[c->length - 1]), 0);
    for (int may_make = 0; may_make <= 1; may_make++)
        for (c->base = 0; c->base < c->length; c->base++)
            if ((may_make ? plan_new(e, pair, c) : find_existing(e, pair, c)) &&
                (c->base == 0 || differ_in_offset(c->values[c->base]->type, c->type)))
                return true;
    return false;
}

bool wf_can_redirect(wf_elider *e, const wf_buffer_copy *pair, const wf_timed_access *reader)
{
    chain c;
    if (!find_base(e, pair, reader, &c))
        return false;
    const wf_elements *old = &wf_view_of(e->buffers, c.values[c.base])->elements;
    if (wf_code(reader->op) == WF_OP_COPY_REGION)
        return c.base > 0 || wf_is_dense(&c.elements) == WF_YES;
    if (wf_code(reader->op) != WF_OP_DMA)
        return true;
    /* Its tables address the storage, and stay right if all of it moves by one distance. */
    wf_elements moved = c.elements;
    moved.offset = old->offset;
    return wf_is_static(&c.elements) && wf_same_elements(old, &moved) &&
           wf_is_static(&wf_view_of(e->buffers, c.values[0])->elements);
}

static weft_value *adopt(wf_elider *e, weft_op *view, const weft_value *model)
{
    view->position = view->next->position;
    wf_name_after(wf_result(view, 0), model, "");
    wf_add_view(e->buffers, wf_result(view, 0));
    return wf_result(view, 0);
}

static weft_value *make_counterpart(wf_elider *e, const wf_buffer_copy *pair, const chain *c)
{
    weft_op *view =
        wf_build_reinterpret_cast(wf_before(pair->copy), pair->sides.source.value, c->type,
                                  c->elements.offset, c->elements.strides, pair->copy);
    return adopt(e, view, c->values[c->base]);
}

/* To MLIR, strided<[1]> is the identity, but strided<[4, 1]> is not. */
static bool has_identity_layout(const wf_term *type)
{
    layout l;
    size_t rank = wf_shape(type).count;
    return read_layout(type, &l) &&
           (l.is_plain || (l.offset == 0 && (rank == 0 || (rank == 1 && l.strides[0] == 1))));
}

/* The type that MLIR expects of the view when its source is `source`, `shift` elements away. */
static const wf_term *shifted_type(const wf_buffer_copy *pair, const weft_value *old,
                                   const weft_value *source, int64_t shift)
{
    layout l = {0};
    read_layout(old->type, &l);
    wf_ints shape = wf_shape(old->type);
    bool reshapes =
        wf_code(wf_value_op(old)) != WF_OP_SUBVIEW && wf_code(wf_value_op(old)) != WF_OP_CAST;
    bool is_plain = reshapes ? has_identity_layout(source->type) : l.is_plain && shift == 0;
    const wf_term *strided = wf_strided_attr(
        wf_module_of(pair->copy), (wf_ints){l.strides, shape.count}, wf_add(l.offset, shift));
    return in_space_of(pair, old->type, shape, is_plain ? NULL : strided);
}

static weft_value *remake(wf_elider *e, const wf_buffer_copy *pair, const weft_value *old,
                          weft_value *source, int64_t shift)
{
    weft_op *model = wf_value_op(old);
    weft_value **operands = WF_NEW_ARRAY(e->arena, weft_value *, model->operand_count);
    for (size_t i = 0; i < model->operand_count; i++)
        operands[i] = i ? wf_operand(model, i) : source;
    /* Where both the copy's source and the view's own operands are defined. */
    bool follows_copy =
        wf_ancestor_in(model, pair->copy->block) && model->position > pair->copy->position;
    weft_op *view = wf_build_like(wf_before(follows_copy ? model : pair->copy), model,
                                  (wf_values){operands, model->operand_count},
                                  WF_TERMS(shifted_type(pair, old, source, shift)));
    return adopt(e, view, old);
}

static int64_t offset_in_type(const wf_term *type)
{
    layout l;
    return read_layout(type, &l) ? l.offset : WF_UNKNOWN;
}

static void **stand_in_slot(wf_elider *e, const wf_buffer_copy *pair, const chain *c, size_t link)
{
    const uint32_t key[] = {pair->write->time, c->values[c->base]->id, c->values[link]->id};
    return wf_map_slot(&e->stand_ins, WF_KEY(key));
}

static weft_value *stand_in(wf_elider *e, const wf_buffer_copy *pair, const chain *c)
{
    weft_value *value = c->counterpart;
    int64_t shift = c->base ? wf_add(offset_in_type(c->type),
                                     wf_mul(offset_in_type(c->values[c->base]->type), -1))
                            : 0;
    for (size_t link = c->base + !value; link-- > 0;) {
        void **made = stand_in_slot(e, pair, c, link);
        if (!*made)
            *made = value ? remake(e, pair, c->values[link], value, shift)
                          : make_counterpart(e, pair, c);
        value = *made;
    }
    return value;
}

void wf_redirect(wf_elider *e, const wf_buffer_copy *pair, const wf_timed_access *reader)
{
    weft_op *op = reader->op;
    weft_value *old = reader->access.view.value;
    /* The regions of one op share their source. */
    if (wf_operand(op, reader->access.operand) != old)
        return;
    chain c;
    find_base(e, pair, reader, &c);
    weft_value *new = stand_in(e, pair, &c);
    bool is_copy = wf_is_copy(op);
    int64_t estimate = is_copy ? wf_estimate_of(e, op) : WF_UNKNOWN;
    wf_use_set(wf_use_at(op, reader->access.operand), new);
    WF_PUSH(e->arena, e->released, old);
    if (wf_code(op) == WF_OP_DMA) {
        int64_t shift =
            c.elements.offset - wf_view_of(e->buffers, c.values[c.base])->elements.offset;
        wf_dma_tables tables = wf_dma_tables_of(op);
        tables.source.offset += shift;
        wf_set_dma_tables(op, &tables);
    }
    if (is_copy)
        wf_revise_estimate(e, op, estimate);
}
