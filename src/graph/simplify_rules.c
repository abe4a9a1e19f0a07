/* Each rule removes an op, makes a tensor smaller, or moves a broadcast or a reshape towards the
 * results, so rewriting comes to an end. No rule changes what an element is computed from. */
#include "graph/simplify_rules.h"

#include "dialect/buffer_ops.h"
#include "graph/simplify_node.h"
#include "ir/type.h"

typedef wf_fold_node node;

typedef struct shape {
    int64_t items[WF_MOST_DIMS];
    size_t count;
} shape;

typedef wf_rewritten rule_fn(const wf_updates *updates, const node *n);

static const wf_rewritten unchanged = {NULL, NULL};

static bool has_one_use(const node *n)
{
    return !wf_result(n->op, 0)->uses->next;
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
    return wf_result(n->op, 0)->type;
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
    splat->row->piece(&(wf_piece){.op = op});
    return wf_result(op, 0);
}

/* A copy of `model` before the node, on another operand 0. */
static weft_value *rebuild(const node *n, const weft_op *model, weft_value *source,
                           const wf_term *type)
{
    weft_value *operands[WF_MOST_FOLD_OPERANDS] = {source};
    for (size_t i = 1; i < model->operand_count; i++)
        operands[i] = wf_operand(model, i);
    return wf_result(wf_build_like(wf_before(n->op), model,
                                   (wf_values){operands, model->operand_count}, WF_TERMS(type)),
                     0);
}

/* One op that does what two reshapes or permutes do in turn to `source`. */
static weft_value *build_both(const node *first, const node *second, weft_value *source)
{
    wf_builder b = wf_builder_before(second->op);
    if (first->kind != WF_FOLD_PERMUTE || second->kind != WF_FOLD_PERMUTE)
        return second->builders->reshape(b, source, result_type(second));
    shape order = {.count = second->to.count};
    for (size_t dim = 0; dim < order.count; dim++)
        order.items[dim] = first->dims[second->dims[dim]];
    return second->builders->permute(b, source, WF_INTS_OF(order), result_type(second));
}

static bool can_reshape(const node *n, wf_ints from, wf_ints to)
{
    return !n->builders->can_reshape || n->builders->can_reshape(from, to);
}

static bool can_merge(const node *first, const node *second)
{
    return (first->kind == WF_FOLD_PERMUTE && second->kind == WF_FOLD_PERMUTE) ||
           (keeps_order(first) && keeps_order(second) &&
            can_reshape(second, first->from, second->to));
}

/* ---- Rules ---- */

static wf_rewritten drop_identity(const wf_updates *updates, const node *n)
{
    (void)updates;
    bool may_be = wf_is_move_node(n) || ((n->kind == WF_FOLD_CAST || n->kind == WF_FOLD_CONCAT) &&
                                         n->op->operand_count == 1);
    if (!may_be || !wf_same(n->source->type, result_type(n)) ||
        (n->kind == WF_FOLD_PERMUTE && !keeps_order(n)))
        return unchanged;
    return (wf_rewritten){n->source, "is dropped: it changes nothing"};
}

static wf_rewritten move_splat(const wf_updates *updates, const node *n)
{
    node splat;
    if (!wf_is_move_node(n) || n->kind == WF_FOLD_PAD ||
        wf_read_producer(updates, n, 0, &splat) != WF_FOLD_SPLAT)
        return unchanged;
    return (wf_rewritten){build_splat(n, &splat, result_type(n)),
                          "becomes a literal: all its elements are the same"};
}

static wf_rewritten merge_moves(const wf_updates *updates, const node *n)
{
    node first;
    if (!wf_is_move_node(n) || !wf_read_producer(updates, n, 0, &first))
        return unchanged;
    if (can_merge(&first, n))
        return (wf_rewritten){build_both(&first, n, first.source),
                              "is merged with the op before it"};
    if (first.kind != WF_FOLD_BROADCAST || n->kind != WF_FOLD_BROADCAST || !n->builders->broadcast)
        return unchanged;
    return (wf_rewritten){
        n->builders->broadcast(wf_builder_before(n->op), first.source, result_type(n)),
        "is merged with the broadcast before it"};
}

/* reshape(f(reshape(x))) is reshape(f(x)), and likewise for permutes. */
static wf_rewritten merge_moves_around(const wf_updates *updates, const node *n)
{
    node between, first;
    if (!wf_is_move_node(n) || !wf_read_producer(updates, n, 0, &between) ||
        !wf_is_pointwise_node(&between) || between.op->operand_count != 1 ||
        !wf_ints_equal(between.from, between.to) || !has_one_use(&between) ||
        !wf_read_producer(updates, &between, 0, &first) || !can_merge(&first, n))
        return unchanged;
    weft_value *early =
        rebuild(n, between.op, first.source, wf_with_shape(result_type(n), first.from));
    return (wf_rewritten){build_both(&first, n, early),
                          "is merged with the op before the pointwise one"};
}

/* For each dim of `to`, a reshape of the permute's result: the first of the source's dims that it
 * is cut from. False if one would join dims that are no neighbours in the source. */
static bool trace_to_source(const node *permute, wf_ints to, int64_t *origins)
{
    size_t next = 0;
    int64_t run = 1, first = 0, last = 0; /* the elements left in the source's dims [first, last] */
    for (size_t dim = 0; dim < to.count; dim++) {
        for (; next < permute->to.count; next++) {
            int64_t extent = permute->to.items[next], own = permute->dims[next];
            if (extent == 1)
                continue;
            if (run > 1 && (own < last || wf_product(permute->from.items + last + 1,
                                                     (size_t)(own - last - 1)) > 1))
                break;
            first = run > 1 ? first : own;
            last = own;
            run *= extent;
        }
        if (run % to.items[dim])
            return false;
        run /= to.items[dim];
        origins[dim] = first;
    }
    return true;
}

/* permute(reshape(permute(x))) is permute(reshape(x)), and often only the reshape, as where an
 * image goes from NHWC to NCHW, is flattened, and gets its channels last again. */
static wf_rewritten merge_permutes_around(const wf_updates *updates, const node *n)
{
    node reshape, first;
    int64_t origins[WF_MOST_DIMS], places[WF_MOST_DIMS];
    if (n->kind != WF_FOLD_PERMUTE ||
        wf_read_producer(updates, n, 0, &reshape) != WF_FOLD_RESHAPE || !has_one_use(&reshape) ||
        wf_read_producer(updates, &reshape, 0, &first) != WF_FOLD_PERMUTE ||
        !trace_to_source(&first, reshape.to, origins))
        return unchanged;
    shape unpermuted = {.count = reshape.to.count}, order = {.count = reshape.to.count};
    for (size_t dim = 0; dim < order.count; dim++) {
        places[dim] = 0;
        for (size_t other = 0; other < order.count; other++)
            places[dim] +=
                origins[other] < origins[dim] || (origins[other] == origins[dim] && other < dim);
        unpermuted.items[places[dim]] = reshape.to.items[dim];
    }
    for (size_t dim = 0; dim < order.count; dim++)
        order.items[dim] = places[n->dims[dim]];
    if (!can_reshape(n, first.from, WF_INTS_OF(unpermuted)))
        return unchanged;
    wf_builder b = wf_builder_before(n->op);
    weft_value *value = n->builders->reshape(b, first.source,
                                             wf_with_shape(result_type(n), WF_INTS_OF(unpermuted)));
    return (wf_rewritten){n->builders->permute(b, value, WF_INTS_OF(order), result_type(n)),
                          "is merged with the permute before the reshape"};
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
    if ((n->kind != WF_FOLD_RESHAPE && n->kind != WF_FOLD_PERMUTE) || !n->builders->broadcast ||
        wf_read_producer(updates, n, 0, &broadcast) != WF_FOLD_BROADCAST)
        return unchanged;
    shape small = {.count = n->to.count};
    for (size_t dim = 0; n->kind == WF_FOLD_PERMUTE && dim < small.count; dim++)
        small.items[dim] = broadcast.from.items[n->dims[dim]];
    if (n->kind == WF_FOLD_RESHAPE &&
        !(has_one_use(&broadcast) && shape_before_broadcast(&broadcast, n->to, &small)))
        return unchanged;
    wf_builder b = wf_builder_before(n->op);
    const wf_term *type = wf_with_shape(result_type(n), WF_INTS_OF(small));
    weft_value *moved = n->kind == WF_FOLD_RESHAPE
                            ? n->builders->reshape(b, broadcast.source, type)
                            : n->builders->permute(b, broadcast.source, order_of(n), type);
    return (wf_rewritten){n->builders->broadcast(b, moved, result_type(n)),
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
    if (!wf_is_pointwise_node(n))
        return unchanged;
    wf_ints shapes[WF_MOST_FOLD_OPERANDS];
    wf_operand_set settings = n->row->immediate;
    for (size_t i = 0; i < count; i++)
        shapes[i] = wf_has_operand(settings, i) ? WF_NO_INTS : wf_operand_shape(n->op, i);
    if (!gives_shape(shapes, n))
        return unchanged;
    weft_value *operands[WF_MOST_FOLD_OPERANDS];
    const shape unit = ones(WF_MOST_DIMS);
    bool changed = false;
    for (size_t i = 0; i < count; i++) {
        node source;
        wf_ints whole = shapes[i];
        operands[i] = wf_operand(n->op, i);
        wf_fold_class kind = whole.count ? wf_read_producer(updates, n, i, &source) : WF_FOLD_OTHER;
        if (kind != WF_FOLD_SPLAT && kind != WF_FOLD_BROADCAST)
            continue;
        shapes[i] = kind == WF_FOLD_SPLAT ? (wf_ints){unit.items, whole.count} : source.from;
        if (wf_ints_equal(shapes[i], whole) ||
            (!n->builders->broadcast && !gives_shape(shapes, n))) {
            shapes[i] = whole;
            continue;
        }
        operands[i] = kind == WF_FOLD_SPLAT
                          ? build_splat(n, &source, wf_with_shape(result_type(&source), shapes[i]))
                          : source.source;
        changed = true;
    }
    if (!changed)
        return unchanged;
    shape common = common_shape(shapes, count, n->to.count);
    bool is_whole = wf_ints_equal(WF_INTS_OF(common), n->to);
    const wf_term *type =
        is_whole ? result_type(n) : wf_with_shape(result_type(n), WF_INTS_OF(common));
    weft_value *value = wf_result(
        wf_build_like(wf_before(n->op), n->op, (wf_values){operands, count}, WF_TERMS(type)), 0);
    if (is_whole || !n->builders->broadcast)
        return (wf_rewritten){value, "broadcasts its operands itself"};
    return (wf_rewritten){n->builders->broadcast(wf_builder_before(n->op), value, result_type(n)),
                          "is computed first and broadcast afterwards"};
}

static int64_t padded_rows(const node *n, wf_ints extents)
{
    int64_t planes = extents.count > 2 ? wf_product(extents.items, extents.count - 2) : 1;
    return wf_mul(planes, wf_round_up(extents.count > 1 ? extents.items[extents.count - 2] : 1,
                                      n->builders->tile_height));
}

static int64_t columns_of(wf_ints extents)
{
    return extents.count ? extents.items[extents.count - 1] : 1;
}

/* Whether the operand is a reshape that only regroups its rows, and adds padding in doing so. */
static bool regroups_rows(const wf_updates *updates, const node *n, size_t operand, node *reshape)
{
    return wf_read_producer(updates, n, operand, reshape) == WF_FOLD_RESHAPE &&
           wf_ints_equal(reshape->to, n->to) && columns_of(reshape->from) == columns_of(n->to) &&
           padded_rows(n, reshape->from) < padded_rows(n, n->to);
}

/* In tiles, 32x1x64 takes 32 times the room of 32x64. So an op on rows runs before such a reshape,
 * which often cancels with one further down. Its other operands must be such reshapes too, or one
 * row at most. */
static wf_rewritten run_before_reshape(const wf_updates *updates, const node *n)
{
    size_t count = n->op->operand_count,
           shaped = wf_is_pointwise_node(n) ? count : n->kind == WF_FOLD_NORM;
    wf_ints compact = WF_NO_INTS;
    for (size_t i = 0; i < shaped; i++) {
        node reshape;
        wf_ints own = wf_operand_shape(n->op, i);
        if (regroups_rows(updates, n, i, &reshape))
            compact = compact.count ? compact : reshape.from;
        else if (!wf_is_tensor(wf_operand_type(n->op, i)) ||
                 wf_product(own.items, own.count) != columns_of(own))
            return unchanged;
    }
    if (!compact.count)
        return unchanged;
    weft_value *operands[WF_MOST_FOLD_OPERANDS];
    wf_builder b = wf_builder_before(n->op);
    for (size_t i = 0; i < count; i++) {
        wf_ints own = wf_operand_shape(n->op, i);
        shape row = ones(compact.count);
        row.items[row.count - 1] = columns_of(own);
        operands[i] = wf_operand(n->op, i);
        if (i < shaped)
            operands[i] = n->builders->reshape(
                b, operands[i],
                wf_with_shape(operands[i]->type,
                              wf_ints_equal(own, n->to) ? compact : WF_INTS_OF(row)));
    }
    weft_op *early = wf_build_like(b.where, n->op, (wf_values){operands, count},
                                   WF_TERMS(wf_with_shape(result_type(n), compact)));
    return (wf_rewritten){n->builders->reshape(b, wf_result(early, 0), result_type(n)),
                          "is computed before a reshape that would pad it"};
}

/* Slices first, and pads only as much as the slice keeps. */
static wf_rewritten merge_slice_of_pad(const wf_updates *updates, const node *n)
{
    node pad;
    if (n->kind != WF_FOLD_SLICE || wf_read_producer(updates, n, 0, &pad) != WF_FOLD_PAD)
        return unchanged;
    int64_t begins[WF_MOST_DIMS], padding[2 * WF_MOST_DIMS];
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
        value = n->builders->slice(wf_builder_before(n->op), value, begins,
                                   wf_with_shape(result_type(n), WF_INTS_OF(kept)));
    }
    if (pads) {
        value = rebuild(n, pad.op, value, result_type(n));
        n->builders->set_padding(wf_value_op(value), (wf_ints){padding, 2 * kept.count});
    }
    return (wf_rewritten){value, "is merged with the pad before it"};
}

static wf_rewritten absorb_permute(const wf_updates *updates, const node *n)
{
    for (size_t i = 0; n->row->absorb_permute && i < 2; i++) {
        node permute;
        if (wf_read_producer(updates, n, i, &permute) == WF_FOLD_PERMUTE &&
            n->row->absorb_permute(n->op, i, order_of(&permute))) {
            wf_use_set(wf_use_at(n->op, i), permute.source);
            return (wf_rewritten){wf_result(n->op, 0), "permutes its operand itself"};
        }
    }
    return unchanged;
}

static wf_rewritten absorb_pad(const wf_updates *updates, const node *n)
{
    node pad;
    if (!n->row->absorb_pad || wf_read_producer(updates, n, 0, &pad) != WF_FOLD_PAD)
        return unchanged;
    int64_t padding[2 * WF_MOST_DIMS];
    for (size_t dim = 0; dim < pad.to.count; dim++) {
        padding[2 * dim] = -pad.dims[dim];
        padding[2 * dim + 1] = pad.to.items[dim] - pad.from.items[dim] + pad.dims[dim];
    }
    if (!n->row->absorb_pad(n->op, pad.op, (wf_ints){padding, 2 * pad.to.count}))
        return unchanged;
    wf_use_set(wf_use_at(n->op, 0), pad.source);
    return (wf_rewritten){wf_result(n->op, 0), "pads its input itself"};
}

wf_rewritten wf_apply_simplify_rules(const wf_updates *updates, weft_op *op)
{
    static rule_fn *const rules[] = {drop_identity,
                                     move_splat,
                                     merge_moves,
                                     merge_moves_around,
                                     merge_permutes_around,
                                     move_before_broadcast,
                                     shrink_operands,
                                     run_before_reshape,
                                     merge_slice_of_pad,
                                     absorb_permute,
                                     absorb_pad};
    node n;
    wf_read_fold_node(updates, op, &n);
    wf_rewritten done = unchanged;
    for (size_t i = 0; n.builders && !done.value && i < WF_COUNT_OF(rules); i++)
        done = rules[i](updates, &n);
    return done;
}
