/* Each rule removes an op, makes a tensor smaller, or moves a broadcast towards the results, so
 * rewriting comes to an end. No rule changes what an element is computed from. */
#include "graph/simplify_rules.h"

#include "dialect/buffer_ops.h"
#include "dialect/tensor_access.h"
#include "dialect/tensor_build.h"
#include "dialect/tensor_fold.h"
#include "ir/type.h"

enum {
    MOST_OPERANDS = 8 /* of an op that any rule fits */
};

/* An op as the rules see it. One that they must leave alone has no `folds`. */
typedef struct node {
    weft_op *op;
    const wf_folds *folds;
    wf_fold_class kind;
    weft_value *source; /* operand 0 */
    wf_ints from, to;   /* its shape, and the result's */
    /* By dim of the result. A permute: the source's dim. A slice or a pad: the index in the source
     * of the first element. */
    int64_t dims[WF_MAX_RANK];
} node;

typedef struct shape {
    int64_t items[WF_MAX_RANK];
    size_t count;
} shape;

typedef wf_rewritten rule_fn(const wf_updates *updates, const node *n);

static const wf_rewritten unchanged = {NULL, NULL};

/* ---- Reading ops ---- */

/* A layout would have to change with the shape. TTIR spells extents in 32 bits. */
static bool is_plain_tensor(const wf_term *type)
{
    if (!wf_is_tensor(type) || !wf_has_static_shape(type) || wf_tensor_encoding(type))
        return false;
    wf_ints extents = wf_shape(type);
    WF_EACH (const int64_t, extent, extents)
        if (*extent > INT32_MAX)
            return false;
    return wf_element_count(type) > 0;
}

static bool has_plain_types(const wf_updates *updates, const weft_op *op)
{
    for (size_t i = 0; i < op->operand_count; i++) {
        const wf_term *type = wf_operand_type(op, i);
        if (!type || ((!i || wf_is_tensor(type)) && !is_plain_tensor(type)))
            return false;
    }
    return op->result_count == 1 && !op->region_count && op->operand_count <= MOST_OPERANDS &&
           is_plain_tensor(op->results[0].type) &&
           wf_input_count(wf_op_row_of(updates->table, op), op) == op->operand_count;
}

static bool read_axis(node *n, size_t dim)
{
    wf_axis axis = wf_same_axis(WF_NO_DIM);
    wf_access_fn *access = n->op->name->descriptor->row->access;
    if (!access || !access(n->op, dim, 0, &axis) || axis.step != 1 || axis.dim >= n->from.count)
        return false;
    int64_t from = n->from.items[axis.dim], end = wf_add(axis.offset, n->to.items[dim]);
    n->dims[dim] = n->kind == WF_FOLD_PERMUTE ? (int64_t)axis.dim : axis.offset;
    if (n->kind == WF_FOLD_PERMUTE) {
        for (size_t i = 0; i < dim; i++)
            if (n->dims[i] == n->dims[dim])
                return false;
        return from == n->to.items[dim];
    }
    if (n->kind == WF_FOLD_PAD)
        return axis.offset <= 0 && end >= from;
    return axis.offset >= 0 && end > 0 && end <= from;
}

/* Fills in `dims`. False if the types are not those that an op of its kind should have. */
static bool read_move(node *n)
{
    if (!wf_same(wf_element_type(n->source->type), wf_element_type(n->op->results[0].type)))
        return false;
    if (n->kind == WF_FOLD_RESHAPE)
        return wf_element_count(n->source->type) == wf_element_count(n->op->results[0].type);
    bool fits = n->from.count == n->to.count;
    for (size_t dim = 0; fits && dim < n->to.count; dim++)
        fits = n->kind == WF_FOLD_BROADCAST
                   ? n->from.items[dim] == 1 || n->from.items[dim] == n->to.items[dim]
                   : read_axis(n, dim);
    return fits;
}

static bool is_move(const node *n)
{
    return n->kind >= WF_FOLD_RESHAPE && n->kind <= WF_FOLD_PAD;
}

static bool is_pointwise(const node *n)
{
    return n->kind == WF_FOLD_CAST || n->kind == WF_FOLD_POINTWISE;
}

static void read_node(const wf_updates *updates, weft_op *op, node *n)
{
    *n = (node){.op = op};
    if (!op || !wf_folds_of(op) || !wf_is_movable(updates, op) || !has_plain_types(updates, op))
        return;
    n->folds = wf_folds_of(op);
    n->kind = n->folds->classify(op);
    n->source = op->operand_count ? wf_operand(op, 0) : NULL;
    n->from = wf_operand_shape(op, 0);
    n->to = wf_result_shape(op);
    if ((n->kind == WF_FOLD_SPLAT) == (n->source != NULL) || (is_move(n) && !read_move(n)))
        n->kind = WF_FOLD_OTHER;
}

/* Reads the op that makes an operand, and gives its kind. */
static wf_fold_class read_producer(const wf_updates *updates, const node *user, size_t operand,
                                   node *n)
{
    weft_op *op = operand < user->op->operand_count ? wf_operand(user->op, operand)->op : NULL;
    read_node(updates, op && wf_folds_of(op) == user->folds ? op : NULL, n);
    return n->kind;
}

static bool has_one_use(const node *n)
{
    return !n->op->results[0].uses->next;
}

/* A permute that moves only dims of 1 is a reshape too. */
static bool keeps_order(const node *n)
{
    int64_t previous = -1;
    for (size_t dim = 0; n->kind == WF_FOLD_PERMUTE && dim < n->to.count; dim++) {
        if (n->to.items[dim] > 1 && n->dims[dim] < previous)
            return false;
        previous = n->to.items[dim] > 1 ? n->dims[dim] : previous;
    }
    return n->kind == WF_FOLD_RESHAPE || n->kind == WF_FOLD_PERMUTE;
}

static wf_ints order_of(const node *permute)
{
    return (wf_ints){permute->dims, permute->to.count};
}

/* ---- Building ops ---- */

static const wf_term *result_type(const node *n)
{
    return n->op->results[0].type;
}

static const wf_term *with_shape(const wf_term *type, wf_ints extents)
{
    return wf_shaped_type(type->module, WF_TENSOR_TYPE, extents, wf_resolve(type)->children);
}

static shape ones(size_t rank)
{
    shape all = {.count = rank};
    for (size_t dim = 0; dim < rank; dim++)
        all.items[dim] = 1;
    return all;
}

static weft_value *build_splat(const node *user, const node *splat, const wf_term *type)
{
    weft_op *op = wf_build_like(wf_before(user->op), splat->op, (wf_values){0}, WF_TERMS(type));
    user->folds->resize_splat(op);
    return op->results;
}

/* A copy of `model` before the node, on another operand 0. */
static weft_value *rebuild(const node *n, const weft_op *model, weft_value *source,
                           const wf_term *type)
{
    weft_value *operands[MOST_OPERANDS] = {source};
    for (size_t i = 1; i < model->operand_count; i++)
        operands[i] = wf_operand(model, i);
    return wf_build_like(wf_before(n->op), model, (wf_values){operands, model->operand_count},
                         WF_TERMS(type))
        ->results;
}

/* One op that does what two reshapes or permutes do in turn to `source`. */
static weft_value *build_both(const node *first, const node *second, weft_value *source)
{
    wf_cursor where = wf_before(second->op);
    if (first->kind != WF_FOLD_PERMUTE || second->kind != WF_FOLD_PERMUTE)
        return second->folds->reshape(where, source, result_type(second), second->op);
    shape order = {.count = second->to.count};
    for (size_t dim = 0; dim < order.count; dim++)
        order.items[dim] = first->dims[second->dims[dim]];
    return second->folds->permute(where, source, WF_INTS_OF(order), result_type(second),
                                  second->op);
}

static bool can_merge(const node *first, const node *second)
{
    return (first->kind == WF_FOLD_PERMUTE && second->kind == WF_FOLD_PERMUTE) ||
           (keeps_order(first) && keeps_order(second));
}

/* ---- Rules ---- */

static wf_rewritten drop_identity(const wf_updates *updates, const node *n)
{
    (void)updates;
    bool may_be = is_move(n) || ((n->kind == WF_FOLD_CAST || n->kind == WF_FOLD_CONCAT) &&
                                 n->op->operand_count == 1);
    if (!may_be || !wf_same(n->source->type, result_type(n)) ||
        (n->kind == WF_FOLD_PERMUTE && !keeps_order(n)))
        return unchanged;
    return (wf_rewritten){n->source, "is dropped: it changes nothing"};
}

static wf_rewritten move_splat(const wf_updates *updates, const node *n)
{
    node splat;
    if (!is_move(n) || n->kind == WF_FOLD_PAD ||
        read_producer(updates, n, 0, &splat) != WF_FOLD_SPLAT)
        return unchanged;
    return (wf_rewritten){build_splat(n, &splat, result_type(n)),
                          "becomes a literal: all its elements are the same"};
}

static wf_rewritten merge_moves(const wf_updates *updates, const node *n)
{
    node first;
    if (!is_move(n) || !read_producer(updates, n, 0, &first))
        return unchanged;
    if (can_merge(&first, n))
        return (wf_rewritten){build_both(&first, n, first.source),
                              "is merged with the op before it"};
    if (first.kind != WF_FOLD_BROADCAST || n->kind != WF_FOLD_BROADCAST || !n->folds->broadcast)
        return unchanged;
    return (wf_rewritten){
        n->folds->broadcast(wf_before(n->op), first.source, result_type(n), n->op),
        "is merged with the broadcast before it"};
}

/* reshape(f(reshape(x))) is reshape(f(x)), and likewise for permutes. */
static wf_rewritten merge_moves_around(const wf_updates *updates, const node *n)
{
    node between, first;
    if (!is_move(n) || !read_producer(updates, n, 0, &between) || !is_pointwise(&between) ||
        between.op->operand_count != 1 || !wf_ints_equal(between.from, between.to) ||
        !has_one_use(&between) || !read_producer(updates, &between, 0, &first) ||
        !can_merge(&first, n))
        return unchanged;
    weft_value *early =
        rebuild(n, between.op, first.source, with_shape(result_type(n), first.from));
    return (wf_rewritten){build_both(&first, n, early),
                          "is merged with the op before the pointwise one"};
}

/* The shape that the source of a broadcast needs for it to give `to`, a reshape of its result.
 * False if a dim of `to` would hold both repeated and distinct elements. */
static bool shape_before_broadcast(const node *broadcast, wf_ints to, shape *before)
{
    size_t next = 0;
    int64_t run = 1; /* the elements left in neighbouring dims that all repeat, or all do not */
    bool repeats = false;
    for (size_t dim = 0; dim < to.count; dim++) {
        for (; next < broadcast->to.count; next++) {
            int64_t extent = broadcast->to.items[next];
            if (extent > 1 && run > 1 && repeats != (broadcast->from.items[next] == 1))
                break;
            repeats = extent > 1 ? broadcast->from.items[next] == 1 : repeats;
            run *= extent;
        }
        if (run % to.items[dim])
            return false;
        run /= to.items[dim];
        before->items[dim] = repeats ? 1 : to.items[dim];
    }
    return true;
}

/* Rearranges the small tensor and broadcasts afterwards, where a user may absorb it. */
static wf_rewritten move_before_broadcast(const wf_updates *updates, const node *n)
{
    node broadcast;
    if ((n->kind != WF_FOLD_RESHAPE && n->kind != WF_FOLD_PERMUTE) || !n->folds->broadcast ||
        read_producer(updates, n, 0, &broadcast) != WF_FOLD_BROADCAST)
        return unchanged;
    shape small = {.count = n->to.count};
    for (size_t dim = 0; n->kind == WF_FOLD_PERMUTE && dim < small.count; dim++)
        small.items[dim] = broadcast.from.items[n->dims[dim]];
    if (n->kind == WF_FOLD_RESHAPE &&
        !(has_one_use(&broadcast) && shape_before_broadcast(&broadcast, n->to, &small)))
        return unchanged;
    wf_cursor where = wf_before(n->op);
    const wf_term *type = with_shape(result_type(n), WF_INTS_OF(small));
    weft_value *moved = n->kind == WF_FOLD_RESHAPE
                            ? n->folds->reshape(where, broadcast.source, type, n->op)
                            : n->folds->permute(where, broadcast.source, order_of(n), type, n->op);
    return (wf_rewritten){n->folds->broadcast(where, moved, result_type(n), n->op),
                          "is rearranged before it is broadcast"};
}

/* The shape that a pointwise op gives when operands of these shapes are lined up by their ends. */
static shape common_shape(const wf_ints *shapes, size_t count, size_t rank)
{
    shape common = ones(rank);
    for (size_t i = 0; i < count; i++)
        for (size_t back = 1; back <= shapes[i].count && back <= rank; back++)
            common.items[rank - back] =
                wf_max(common.items[rank - back], shapes[i].items[shapes[i].count - back]);
    return common;
}

static bool gives_shape(const wf_ints *shapes, const node *n)
{
    shape common = common_shape(shapes, n->op->operand_count, n->to.count);
    return wf_ints_equal(WF_INTS_OF(common), n->to);
}

/* A pointwise op reads the source of a broadcast, and a splat at size 1. Where its operands then
 * no longer give its shape, the broadcast follows it. */
static wf_rewritten shrink_operands(const wf_updates *updates, const node *n)
{
    size_t count = n->op->operand_count;
    if (!is_pointwise(n))
        return unchanged;
    wf_ints shapes[MOST_OPERANDS];
    wf_operand_set settings = n->op->name->descriptor->row->immediate;
    for (size_t i = 0; i < count; i++)
        shapes[i] = wf_has_operand(settings, i) ? WF_NO_INTS : wf_operand_shape(n->op, i);
    if (!gives_shape(shapes, n))
        return unchanged;
    weft_value *operands[MOST_OPERANDS];
    const shape unit = ones(WF_MAX_RANK);
    bool changed = false;
    for (size_t i = 0; i < count; i++) {
        node source;
        wf_ints whole = shapes[i];
        operands[i] = wf_operand(n->op, i);
        wf_fold_class kind = whole.count ? read_producer(updates, n, i, &source) : WF_FOLD_OTHER;
        if (kind != WF_FOLD_SPLAT && kind != WF_FOLD_BROADCAST)
            continue;
        shapes[i] = kind == WF_FOLD_SPLAT ? (wf_ints){unit.items, whole.count} : source.from;
        if (wf_ints_equal(shapes[i], whole) || (!n->folds->broadcast && !gives_shape(shapes, n))) {
            shapes[i] = whole;
            continue;
        }
        operands[i] = kind == WF_FOLD_SPLAT
                          ? build_splat(n, &source, with_shape(result_type(&source), shapes[i]))
                          : source.source;
        changed = true;
    }
    if (!changed)
        return unchanged;
    shape common = common_shape(shapes, count, n->to.count);
    bool is_whole = wf_ints_equal(WF_INTS_OF(common), n->to);
    const wf_term *type =
        is_whole ? result_type(n) : with_shape(result_type(n), WF_INTS_OF(common));
    weft_value *value =
        wf_build_like(wf_before(n->op), n->op, (wf_values){operands, count}, WF_TERMS(type))
            ->results;
    if (is_whole || !n->folds->broadcast)
        return (wf_rewritten){value, "broadcasts its operands itself"};
    return (wf_rewritten){n->folds->broadcast(wf_before(n->op), value, result_type(n), n->op),
                          "is computed first and broadcast afterwards"};
}

/* Slices first, and pads only as much as the slice keeps. */
static wf_rewritten merge_slice_of_pad(const wf_updates *updates, const node *n)
{
    node pad;
    if (n->kind != WF_FOLD_SLICE || read_producer(updates, n, 0, &pad) != WF_FOLD_PAD)
        return unchanged;
    int64_t begins[WF_MAX_RANK], padding[2 * WF_MAX_RANK];
    shape kept = {.count = n->to.count};
    bool pads = false;
    for (size_t dim = 0; dim < kept.count; dim++) {
        int64_t begin = n->dims[dim] + pad.dims[dim], end = begin + n->to.items[dim];
        begins[dim] = wf_max(begin, 0);
        kept.items[dim] = wf_min(end, pad.from.items[dim]) - begins[dim];
        padding[2 * dim] = begins[dim] - begin;
        padding[2 * dim + 1] = end - begins[dim] - kept.items[dim];
        pads |= kept.items[dim] != n->to.items[dim];
        if (kept.items[dim] <= 0)
            return unchanged;
    }
    weft_value *value = pad.source;
    if (!wf_ints_equal(WF_INTS_OF(kept), pad.from)) {
        if (pads && !has_one_use(&pad))
            return unchanged;
        value = n->op->name->descriptor->row->builders->slice(
            wf_before(n->op), value, begins, with_shape(result_type(n), WF_INTS_OF(kept)), n->op);
    }
    if (pads) {
        value = rebuild(n, pad.op, value, result_type(n));
        n->folds->set_padding(value->op, (wf_ints){padding, 2 * kept.count});
    }
    return (wf_rewritten){value, "is merged with the pad before it"};
}

static wf_rewritten absorb_permute(const wf_updates *updates, const node *n)
{
    for (size_t i = 0;
         n->folds->absorb_permute && n->kind == WF_FOLD_OTHER && i < n->op->operand_count; i++) {
        node permute;
        if (read_producer(updates, n, i, &permute) == WF_FOLD_PERMUTE &&
            n->folds->absorb_permute(n->op, i, order_of(&permute))) {
            wf_use_set(&n->op->operands[i], permute.source);
            return (wf_rewritten){n->op->results, "permutes its operand itself"};
        }
    }
    return unchanged;
}

static wf_rewritten absorb_pad(const wf_updates *updates, const node *n)
{
    node pad;
    if (n->kind != WF_FOLD_OTHER || read_producer(updates, n, 0, &pad) != WF_FOLD_PAD)
        return unchanged;
    int64_t padding[2 * WF_MAX_RANK];
    for (size_t dim = 0; dim < pad.to.count; dim++) {
        padding[2 * dim] = -pad.dims[dim];
        padding[2 * dim + 1] = pad.to.items[dim] - pad.from.items[dim] + pad.dims[dim];
    }
    if (!n->folds->absorb_pad(n->op, pad.op, (wf_ints){padding, 2 * pad.to.count}))
        return unchanged;
    wf_use_set(&n->op->operands[0], pad.source);
    return (wf_rewritten){n->op->results, "pads its input itself"};
}

wf_rewritten wf_apply_simplify_rules(const wf_updates *updates, weft_op *op)
{
    static rule_fn *const rules[] = {drop_identity,
                                     move_splat,
                                     merge_moves,
                                     merge_moves_around,
                                     move_before_broadcast,
                                     shrink_operands,
                                     merge_slice_of_pad,
                                     absorb_permute,
                                     absorb_pad};
    node n;
    read_node(updates, op, &n);
    wf_rewritten done = unchanged;
    for (size_t i = 0; n.folds && !done.value && i < WF_COUNT_OF(rules); i++)
        done = rules[i](updates, &n);
    return done;
}
