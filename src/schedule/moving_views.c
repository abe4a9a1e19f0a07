/* Two views of one memref are boxes in its dims, and are apart if one dim separates them. */
#include "schedule/moving_views.h"

#include "dialect/memref/memref.h"
#include "ir/control.h"
#include "ir/type.h"

enum {
    LONGEST_CHAIN = 16,
    NO_DIM = -1
};

/* The root's value, and then each view down to the accessed one. */
typedef struct chain {
    const weft_value *values[LONGEST_CHAIN];
    size_t count;
} chain;

/* In one dim, the indices from `first` on. `first` is NULL where nothing is known. */
typedef struct extent {
    const wf_expr *first, *count;
} extent;

typedef struct box {
    extent extents[WF_MAX_RANK];
    /* For each dim of the view so far, the dim of the box that it runs along in steps of 1. */
    int box_dims[WF_MAX_RANK];
    size_t rank, view_rank;
} box;

static bool read_chain(const wf_view *view, chain *found)
{
    found->count = 1;
    for (const weft_value *v = view->value; v != view->root->value;
         v = wf_operand(wf_value_op(v), 0))
        if (!v || !wf_value_op(v) || !wf_is_view(wf_value_op(v)) || found->count++ == LONGEST_CHAIN)
            return false;
    const weft_value *value = view->value;
    for (size_t i = found->count; i-- > 0; value = i ? wf_operand(wf_value_op(value), 0) : NULL)
        found->values[i] = value;
    return view->value != NULL;
}

static void narrow(wf_exprs *exprs, box *b, int dim, const wf_expr *offset, const wf_expr *count)
{
    if (dim == NO_DIM)
        return;
    const wf_expr *first = b->extents[dim].first;
    b->extents[dim] =
        (extent){first ? wf_binary_expr(exprs, WF_EXPR_ADD, first, offset) : offset, count};
}

static bool narrow_to_subview(wf_exprs *exprs, box *b, const weft_op *subview)
{
    wf_slice_dim dims[WF_MAX_RANK];
    if (!wf_slice_dims(exprs, subview, dims))
        return false;
    size_t kept = 0;
    for (size_t i = 0; i < b->view_rank; i++) {
        int dim = b->box_dims[i];
        int64_t stride = wf_expr_value((wf_trip_facts){0}, dims[i].stride, WF_NOW);
        if (stride == 1)
            narrow(exprs, b, dim, dims[i].offset, dims[i].size);
        else if (stride > 1)
            narrow(exprs, b, dim, dims[i].offset,
                   wf_binary_expr(exprs, WF_EXPR_MUL, dims[i].size, dims[i].stride));
        if (!dims[i].is_dropped)
            b->box_dims[kept++] = stride == 1 ? dim : NO_DIM;
    }
    b->view_rank = kept;
    return true;
}

/* A memref.dma_start moves consecutive elements from one position on. */
static void narrow_to_dma(wf_exprs *exprs, box *b, const wf_buffers *buffers, wf_op_access side)
{
    wf_memref_dma dma;
    wf_read_memref_dma(side.op, &dma);
    wf_operand_group indices =
        side.access->kind == WF_READ ? dma.source.indices : dma.target.indices;
    const wf_elements *all = &wf_view_of(buffers, side.access->view.value)->elements;
    int64_t count =
        wf_expr_range((wf_trip_facts){0}, wf_expr_of(exprs, wf_operand(side.op, dma.count)), WF_NOW)
            .last;
    if (dma.is_strided || indices.count != b->view_rank || count <= 0 || wf_is_dense(all) != WF_YES)
        return;
    for (size_t i = indices.count; i-- > 0;) {
        const wf_expr *index = wf_expr_of(exprs, wf_operand(side.op, indices.first + i));
        int64_t end = wf_add(wf_expr_range((wf_trip_facts){0}, index, WF_NOW).last, count);
        if (i == 0 || count == 1 || (end != WF_UNKNOWN && end <= all->sizes[i])) {
            narrow(exprs, b, b->box_dims[i], index, wf_constant_expr(exprs, count));
            count = 1;
        } else if ((count = wf_ceil_div(end, all->sizes[i])) == WF_UNKNOWN) {
            return;
        }
    }
}

/* In the dims of `path->values[base]`. False if the access may reach outside that value. */
static bool box_of(const wf_buffers *buffers, wf_exprs *exprs, wf_op_access side, const chain *path,
                   size_t base, box *b)
{
    b->rank = b->view_rank = wf_shape(path->values[base]->type).count;
    for (size_t i = 0; i < b->rank; i++) {
        b->extents[i] = (extent){0};
        b->box_dims[i] = (int)i;
    }
    bool is_followed = true;
    for (size_t i = base + 1; i < path->count; i++) {
        const weft_op *op = wf_value_op(path->values[i]);
        const wf_term *type = wf_as(wf_result(op, 0)->type, WF_MEMREF_TYPE);
        if (wf_code(op) == WF_OP_REINTERPRET_CAST)
            return false;
        if (!is_followed || !type) {
            is_followed = false;
        } else if (wf_is_memref_view(op)) {
            int64_t bytes = wf_mul(wf_element_count(type), wf_scalar_bytes(wf_element_type(type)));
            narrow(exprs, b, b->box_dims[0], wf_expr_of(exprs, wf_operand(op, 1)),
                   wf_constant_expr(exprs, bytes));
            is_followed = false;
        } else if (wf_code(op) != WF_OP_CAST) {
            is_followed = wf_code(op) == WF_OP_SUBVIEW && narrow_to_subview(exprs, b, op);
        }
    }
    if (is_followed && wf_is_tagged_dma(side.op))
        narrow_to_dma(exprs, b, buffers, side);
    return true;
}

/* A box of one dim around the access, in positions of the root's storage. */
static bool flat_box_of(wf_exprs *exprs, const wf_buffers *buffers, const chain *path, box *b)
{
    const wf_view *view = wf_view_of(buffers, path->values[path->count - 1]);
    const wf_expr *offset = wf_constant_expr(exprs, view->elements.offset);
    for (size_t i = 1; i < path->count && view->elements.offset == WF_UNKNOWN; i++)
        if (wf_code(wf_value_op(path->values[i])) == WF_OP_REINTERPRET_CAST)
            offset = NULL;
    for (size_t i = path->count; !offset && i-- > 1;)
        if (wf_code(wf_value_op(path->values[i])) == WF_OP_REINTERPRET_CAST) {
            view = wf_view_of(buffers, path->values[i]);
            offset = wf_offset_expr(exprs, wf_value_op(path->values[i]));
        }
    wf_elements from_zero = view->elements;
    from_zero.offset = 0;
    wf_range span = wf_range_of(&from_zero);
    if (view->base || !wf_is_static(&from_zero) || span.first != 0)
        return false;
    b->rank = 1;
    b->extents[0] = (extent){offset, wf_constant_expr(exprs, span.last + 1)};
    return true;
}

typedef struct box_pair {
    box boxes[2]; /* by moment */
    const wf_root *root;
} box_pair;

/* Two boxes in one tile conflict, so the upper one must start a tile. */
static int64_t granule_of(const box_pair *pair, size_t dim)
{
    size_t from_last = pair->boxes[0].rank - 1 - dim;
    return wf_max(from_last == 0   ? pair->root->tile_width
                  : from_last == 1 ? pair->root->tile_height
                                   : 1,
                  1);
}

static bool some_dim_separates(wf_evaluator *e, const void *subject)
{
    const box_pair *pair = subject;
    for (size_t dim = 0; dim < pair->boxes[0].rank; dim++) {
        extent extents[2];
        wf_linear firsts[2] = {0};
        for (wf_moment m = WF_THEN; m <= WF_NOW; m++) {
            extents[m] = pair->boxes[m].extents[dim];
            if (extents[m].first)
                firsts[m] = wf_evaluate(e, extents[m].first, m);
        }
        for (wf_moment low = WF_THEN; low <= WF_NOW; low++)
            if (extents[low].first && extents[!low].first &&
                wf_is_multiple(firsts[!low], granule_of(pair, dim)) &&
                wf_is_at_most(e, extents[low].count, low,
                              wf_linear_sum(firsts[!low], -1, firsts[low])))
                return true;
    }
    return false;
}

/* Whether different indices of the value are different elements. */
static bool is_one_to_one(const wf_buffers *buffers, const weft_value *value)
{
    wf_elements elements = wf_view_of(buffers, value)->elements;
    elements.offset = 0;
    return wf_as(value->type, WF_MEMREF_TYPE) &&
           (wf_is_plain_memref(value->type) || wf_overlaps_itself(&elements) == WF_NO);
}

bool wf_is_picked(const wf_root *root)
{
    const weft_op *op = root->value ? wf_value_op(root->value) : NULL;
    return op && !root->value->bound && (wf_is_choice(op) || wf_tag_of(op) == WF_ARITH_SELECT);
}

typedef struct root_pair {
    const wf_buffers *buffers;
    wf_exprs *exprs;
    const wf_root *roots[2]; /* by moment */
} root_pair;

static const wf_root *picked_at(wf_evaluator *e, const root_pair *pair, wf_moment moment)
{
    const wf_root *root = pair->roots[moment];
    for (int depth = 0; depth < LONGEST_CHAIN && wf_is_picked(root); depth++) {
        const weft_op *op = wf_value_op(root->value);
        wf_range condition =
            wf_linear_range(e, wf_evaluate(e, wf_expr_of(pair->exprs, wf_operand(op, 0)), moment));
        if (condition.first == WF_UNKNOWN || condition.first != condition.last)
            break;
        size_t side = !condition.first, index = wf_is_choice(op) ? root->value->index : side + 1;
        if (wf_is_choice(op))
            op = side < wf_region_count(op) && wf_region(op, side)->first
                     ? wf_region(op, side)->first->last
                     : NULL;
        const wf_root *picked = op && index < op->operand_count
                                    ? wf_root_of(pair->buffers, wf_operand(op, index))
                                    : NULL;
        if (!picked)
            break;
        root = picked;
    }
    return root;
}

static bool pick_different_buffers(wf_evaluator *e, const void *subject)
{
    return !wf_may_alias(picked_at(e, subject, WF_THEN), picked_at(e, subject, WF_NOW));
}

bool wf_are_apart(const wf_buffers *buffers, wf_exprs *exprs, wf_trip_facts facts,
                  wf_op_access then, wf_op_access now)
{
    box_pair pair;
    const wf_root *root = pair.root = then.access->view.root;
    chain a, b;
    if (wf_is_picked(root) || wf_is_picked(now.access->view.root))
        return wf_always_holds(facts, pick_different_buffers,
                               &(root_pair){buffers, exprs, {root, now.access->view.root}});
    if (root != now.access->view.root || then.access->kind == WF_FREE ||
        now.access->kind == WF_FREE || !read_chain(&then.access->view, &a) ||
        !read_chain(&now.access->view, &b) || (wf_is_tiled(root) && !wf_is_distinct(root)))
        return false;
    for (size_t base = 0; base < a.count && base < b.count && a.values[base] == b.values[base] &&
                          wf_is_same_at_both(facts, a.values[base]);
         base++) {
        if (is_one_to_one(buffers, a.values[base]) &&
            box_of(buffers, exprs, then, &a, base, &pair.boxes[WF_THEN]) &&
            box_of(buffers, exprs, now, &b, base, &pair.boxes[WF_NOW]) &&
            wf_always_holds(facts, some_dim_separates, &pair))
            return true;
        if (wf_is_tiled(root))
            return false;
    }
    return wf_is_same_at_both(facts, root->value) &&
           flat_box_of(exprs, buffers, &a, &pair.boxes[WF_THEN]) &&
           flat_box_of(exprs, buffers, &b, &pair.boxes[WF_NOW]) &&
           wf_always_holds(facts, some_dim_separates, &pair);
}

/* ---- Tags and conditions ---- */

typedef struct index_pair {
    const wf_expr *then, *now;
} index_pair;

static bool are_equal(wf_evaluator *e, const void *subject)
{
    const index_pair *pair = subject;
    wf_linear then = wf_evaluate(e, pair->then, WF_THEN);
    wf_range gap = wf_linear_range(e, wf_linear_sum(then, -1, wf_evaluate(e, pair->now, WF_NOW)));
    return gap.first == 0 && gap.last == 0;
}

bool wf_is_same_tag(wf_exprs *exprs, wf_trip_facts facts, const weft_op *start, const weft_op *wait)
{
    wf_memref_dma then, now;
    bool same = wf_read_memref_dma(start, &then) && wf_read_memref_dma(wait, &now) &&
                wf_operand(start, then.tag.buffer) == wf_operand(wait, now.tag.buffer) &&
                wf_is_same_at_both(facts, wf_operand(wait, now.tag.buffer)) &&
                then.tag.indices.count == now.tag.indices.count;
    for (size_t i = 0; same && i < then.tag.indices.count; i++)
        same = wf_always_holds(
            facts, are_equal,
            &(index_pair){wf_expr_of(exprs, wf_operand(start, then.tag.indices.first + i)),
                          wf_expr_of(exprs, wf_operand(wait, now.tag.indices.first + i))});
    return same;
}

typedef struct outcome {
    const wf_expr *condition;
    wf_moment moment;
    int64_t value;
} outcome;

static bool has_outcome(wf_evaluator *e, const void *subject)
{
    const outcome *o = subject;
    wf_range range = wf_linear_range(e, wf_evaluate(e, o->condition, o->moment));
    return range.first == o->value && range.last == o->value;
}

bool wf_is_skipped(wf_exprs *exprs, wf_trip_facts facts, const weft_op *choice, bool is_else,
                   wf_moment moment)
{
    const wf_expr *condition = wf_expr_of(exprs, wf_operand(choice, 0));
    return wf_always_holds(facts, has_outcome, &(outcome){condition, moment, is_else});
}
