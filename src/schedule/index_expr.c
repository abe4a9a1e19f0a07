#include "schedule/index_expr.h"

#include "buffer/op_effect.h"
#include "dialect/affine.h"
#include "dialect/affine_loop.h"
#include "dialect/arith.h"
#include "dialect/memref/memref.h"
#include "ir/func.h"
#include "ir/type.h"

enum {
    DEEPEST_EXPR = 48, /* ops between a value and what it is computed from; past it, opaque */
    DEEPEST_LOOP = 63,
    WIDEST_NARROW = 62, /* bits of an integer whose period is an int64_t */
    LONGEST_CYCLE = 8,
    MOST_TRIED_VALUES = 1 << 16,
    LONGEST_AFFINE_RESULT = 256
};

static const wf_trip_facts no_facts = {0};

static void depend_on(wf_expr *expr, const wf_expr *other)
{
    /* All are around one place, so the one with the highest bit is the innermost. */
    if (other->loop_depths > expr->loop_depths)
        expr->loop = other->loop;
    expr->loop_depths |= other->loop_depths;
    expr->has_opaque |= other->has_opaque;
}

static wf_expr *make(wf_exprs *exprs, wf_expr fields)
{
    for (size_t i = 0; i < WF_COUNT_OF(fields.operands) && fields.operands[i]; i++)
        depend_on(&fields, fields.operands[i]);
    return wf_duplicate(exprs->arena, &fields, sizeof fields);
}

uint64_t wf_depth_bit(const weft_op *loop)
{
    int depth = 0;
    while ((loop = wf_parent(loop)))
        depth += wf_is_counted_loop(loop);
    return UINT64_C(1) << wf_min(depth, DEEPEST_LOOP);
}

static wf_expr *within_loop(wf_exprs *exprs, wf_expr_kind kind, const weft_op *loop)
{
    return make(exprs, (wf_expr){kind, .loop = loop, .loop_depths = loop ? wf_depth_bit(loop) : 0,
                                 .has_opaque = kind == WF_EXPR_OPAQUE});
}

/* 0 for a type whose values are not followed. */
static int64_t width_of(const wf_term *type)
{
    const wf_term *integer = wf_as(type, WF_INTEGER_TYPE);
    int64_t width = integer ? wf_int_at(integer, 0) : wf_as(type, WF_INDEX_TYPE) ? 64 : 0;
    return width <= WIDEST_NARROW || width == 64 ? width : 0;
}

static wf_expr *opaque(wf_exprs *exprs, const weft_value *value)
{
    const weft_op *loop = value->bound ? wf_value_op(value) : wf_block_owner(wf_value_block(value));
    while (loop && !wf_is_counted_loop(loop))
        loop = wf_parent(loop);
    wf_expr *expr = within_loop(exprs, WF_EXPR_OPAQUE, loop);
    expr->width = width_of(value->type);
    return expr;
}

const wf_expr *wf_constant_expr(wf_exprs *exprs, int64_t number)
{
    return make(exprs, (wf_expr){WF_EXPR_CONSTANT, .number = number});
}

const wf_expr *wf_binary_expr(wf_exprs *exprs, wf_expr_kind kind, const wf_expr *left,
                              const wf_expr *right)
{
    return make(exprs, (wf_expr){kind, .operands = {left, right}});
}

static const wf_expr *unsigned_expr(wf_exprs *exprs, wf_expr_kind kind, const wf_expr *left,
                                    const wf_expr *right)
{
    return make(exprs, (wf_expr){kind, {left, right}, .is_unsigned = true});
}

static const wf_expr *subtract_from(wf_exprs *exprs, int64_t number, const wf_expr *expr)
{
    return wf_binary_expr(exprs, WF_EXPR_SUB, wf_constant_expr(exprs, number), expr);
}

static const wf_expr *ceil_div(wf_exprs *exprs, const wf_expr *left, const wf_expr *right)
{
    return subtract_from(
        exprs, 0, wf_binary_expr(exprs, WF_EXPR_FLOOR_DIV, subtract_from(exprs, 0, left), right));
}

static const wf_expr *operand_expr(wf_exprs *exprs, const weft_op *op, size_t index)
{
    return wf_expr_of(exprs, wf_operand(op, index));
}

/* Arithmetic on integers narrower than an index wraps. NULL stays NULL. */
static const wf_expr *wrapped(wf_exprs *exprs, const wf_expr *expr, const wf_term *type)
{
    int64_t width = width_of(type);
    if (!expr || width == 1 || width == 64)
        return expr;
    return make(exprs, (wf_expr){WF_EXPR_WRAP, {expr}, .width = width});
}

/* For 64 bits, it is followed only where it is not negative. */
static const wf_expr *as_unsigned(wf_exprs *exprs, const wf_expr *expr, int64_t width)
{
    if (width == 64)
        return unsigned_expr(exprs, WF_EXPR_ADD, expr, wf_constant_expr(exprs, 0));
    if (expr->kind == WF_EXPR_WRAP && expr->width >= width)
        expr = expr->operands[0];
    return wf_binary_expr(exprs, WF_EXPR_MOD, expr, wf_constant_expr(exprs, INT64_C(1) << width));
}

/* ---- Ops; each of these gives NULL for what it cannot follow ---- */

static const wf_expr *from_bitwise(wf_exprs *exprs, wf_tag tag, const wf_expr *a, const wf_expr *b)
{
    int64_t bits = wf_expr_value(no_facts, b, WF_NOW);
    if (tag == WF_ARITH_XORI)
        return wf_binary_expr(exprs, WF_EXPR_XOR, a, b);
    if (tag == WF_ARITH_ANDI && bits >= 0 && bits < INT64_MAX && !(bits & (bits + 1)))
        return wf_binary_expr(exprs, WF_EXPR_MOD, a, wf_constant_expr(exprs, bits + 1));
    if (tag == WF_ARITH_ANDI || tag == WF_ARITH_ORI || bits < 0 || bits > 62)
        return NULL;
    return make(exprs, (wf_expr){tag == WF_ARITH_SHLI ? WF_EXPR_MUL : WF_EXPR_FLOOR_DIV,
                                 {a, wf_constant_expr(exprs, INT64_C(1) << bits)},
                                 .is_unsigned = tag == WF_ARITH_SHRUI});
}

static const wf_expr *from_binary(wf_exprs *exprs, const weft_op *op, wf_tag tag)
{
    /* Signed division rounds toward zero, so it too is a floor only for what is not negative. */
    static const struct {
        wf_tag tag;
        wf_expr_kind kind;
        bool is_unsigned;
    } kinds[] = {
        {WF_ARITH_ADDI, WF_EXPR_ADD, false},       {WF_ARITH_SUBI, WF_EXPR_SUB, false},
        {WF_ARITH_MULI, WF_EXPR_MUL, false},       {WF_ARITH_FLOORDIVSI, WF_EXPR_FLOOR_DIV, false},
        {WF_ARITH_DIVSI, WF_EXPR_FLOOR_DIV, true}, {WF_ARITH_DIVUI, WF_EXPR_FLOOR_DIV, true},
        {WF_ARITH_REMSI, WF_EXPR_MOD, true},       {WF_ARITH_REMUI, WF_EXPR_MOD, true},
        {WF_ARITH_MINSI, WF_EXPR_MIN, false},      {WF_ARITH_MINUI, WF_EXPR_MIN, true},
        {WF_ARITH_MAXSI, WF_EXPR_MAX, false},      {WF_ARITH_MAXUI, WF_EXPR_MAX, true}};
    const wf_expr *a = operand_expr(exprs, op, 0), *b = operand_expr(exprs, op, 1);
    int64_t width = width_of(wf_result(op, 0)->type);
    if (width == 1 && tag >= WF_ARITH_ANDI && tag <= WF_ARITH_XORI)
        return wf_binary_expr(exprs,
                              tag == WF_ARITH_ANDI  ? WF_EXPR_MIN
                              : tag == WF_ARITH_ORI ? WF_EXPR_MAX
                                                    : WF_EXPR_XOR,
                              a, b);
    if (width == 1)
        return NULL;
    for (size_t i = 0; i < WF_COUNT_OF(kinds); i++)
        if (kinds[i].tag == tag)
            return make(exprs,
                        (wf_expr){kinds[i].kind, {a, b}, .is_unsigned = kinds[i].is_unsigned});
    if (tag == WF_ARITH_CEILDIVUI)
        a = as_unsigned(exprs, a, width);
    return tag == WF_ARITH_CEILDIVSI || tag == WF_ARITH_CEILDIVUI ? ceil_div(exprs, a, b)
                                                                  : from_bitwise(exprs, tag, a, b);
}

static const wf_expr *from_comparison(wf_exprs *exprs, const weft_op *op)
{
    wf_predicate predicate = wf_cmpi_predicate(op);
    if (width_of(wf_operand(op, 0)->type) < 2)
        return NULL;
    bool is_unsigned = predicate >= WF_CMP_ULT;
    if (is_unsigned)
        predicate = (wf_predicate)(predicate - WF_CMP_ULT + WF_CMP_SLT);
    bool swaps = predicate == WF_CMP_SGT || predicate == WF_CMP_SLE;
    const wf_expr *test =
        make(exprs, (wf_expr){predicate <= WF_CMP_NE ? WF_EXPR_EQUAL : WF_EXPR_LESS,
                              {operand_expr(exprs, op, swaps), operand_expr(exprs, op, !swaps)},
                              .is_unsigned = is_unsigned});
    bool negates = predicate == WF_CMP_NE || predicate == WF_CMP_SLE || predicate == WF_CMP_SGE;
    return negates ? subtract_from(exprs, 1, test) : test;
}

static const wf_expr *from_conversion(wf_exprs *exprs, const weft_op *op, wf_tag tag)
{
    int64_t from = width_of(wf_operand(op, 0)->type), to = width_of(wf_result(op, 0)->type);
    if (!from)
        return NULL;
    const wf_expr *source = operand_expr(exprs, op, 0);
    if (to == 1)
        return as_unsigned(exprs, source, 1);
    if (tag == WF_ARITH_UNSIGNED_CAST && from < to)
        return as_unsigned(exprs, source, from);
    if (from == 1)
        return subtract_from(exprs, 0, source);
    return from > to ? wrapped(exprs, source, wf_result(op, 0)->type) : source;
}

/* The map's inputs are the op's operands from `first` on. */
static const wf_expr *from_affine_result(wf_exprs *exprs, const weft_op *op, size_t first,
                                         wf_affine_expression result)
{
    static const wf_expr_kind kinds[] = {[WF_AFFINE_ADD] = WF_EXPR_ADD,
                                         [WF_AFFINE_SUBTRACT] = WF_EXPR_SUB,
                                         [WF_AFFINE_MULTIPLY] = WF_EXPR_MUL,
                                         [WF_AFFINE_FLOORDIV] = WF_EXPR_FLOOR_DIV,
                                         [WF_AFFINE_MOD] = WF_EXPR_MOD};
    if (!result.count || result.count > LONGEST_AFFINE_RESULT)
        return NULL;
    const wf_expr **stack = WF_NEW_ARRAY(exprs->arena, const wf_expr *, result.count);
    size_t count = 0;
    WF_EACH (const wf_affine_item, item, result) {
        if (item->kind == WF_AFFINE_CONSTANT || item->kind == WF_AFFINE_INPUT) {
            stack[count++] = item->kind == WF_AFFINE_INPUT
                                 ? operand_expr(exprs, op, first + (size_t)item->value)
                                 : wf_constant_expr(exprs, item->value);
            continue;
        }
        const wf_expr *right = stack[--count], *left = stack[count - 1];
        stack[count - 1] = item->kind == WF_AFFINE_CEILDIV
                               ? ceil_div(exprs, left, right)
                               : wf_binary_expr(exprs, kinds[item->kind], left, right);
    }
    return stack[0];
}

static const wf_expr *from_map(wf_exprs *exprs, const weft_op *op, size_t first, wf_affine_map map,
                               wf_expr_kind joiner)
{
    const wf_expr *all = NULL;
    for (size_t i = 0; i < map.results; i++) {
        const wf_expr *own = from_affine_result(exprs, op, first, wf_affine_result(&map, i));
        if (!own)
            return NULL;
        all = all ? wf_binary_expr(exprs, joiner, all, own) : own;
    }
    return all;
}

static const wf_expr *from_op(wf_exprs *exprs, const weft_op *op)
{
    wf_tag tag = wf_tag_of(op);
    wf_affine_map map;
    if (wf_is_integer_binary(tag))
        return wrapped(exprs, from_binary(exprs, op, tag), wf_result(op, 0)->type);
    if (wf_is_conversion(tag))
        return from_conversion(exprs, op, tag);
    if (wf_applied_map(op, &map))
        return from_map(exprs, op, 0, map, tag == WF_AFFINE_MIN ? WF_EXPR_MIN : WF_EXPR_MAX);
    switch (tag) {
    case WF_ARITH_CMPI:
        return from_comparison(exprs, op);
    case WF_ARITH_SELECT:
        return make(exprs, (wf_expr){WF_EXPR_SELECT, .operands = {operand_expr(exprs, op, 0),
                                                                  operand_expr(exprs, op, 1),
                                                                  operand_expr(exprs, op, 2)}});
    case WF_MEMREF_DIM: {
        const wf_term *type = wf_as(wf_operand(op, 0)->type, WF_MEMREF_TYPE);
        int64_t dim = wf_constant_value(wf_operand(op, 1));
        return type && dim >= 0 && (size_t)dim < wf_shape(type).count
                   ? wf_size_expr(exprs, wf_operand(op, 0), (size_t)dim)
                   : NULL;
    }
    default:
        return NULL;
    }
}

/* ---- Loops ---- */

static const wf_expr *from_affine_bound(wf_exprs *exprs, const weft_op *loop, wf_affine_bound bound,
                                        wf_expr_kind joiner)
{
    if (bound.map)
        return from_map(exprs, loop, bound.operands.first, wf_affine_map_of(bound.map), joiner);
    return bound.operands.count ? operand_expr(exprs, loop, bound.operands.first)
                                : wf_constant_expr(exprs, bound.constant);
}

/* The lower bound, the upper bound and the step, as the loop compares them. */
static bool find_bounds(wf_exprs *exprs, const weft_op *loop, const wf_expr **bounds)
{
    wf_affine_loop affine;
    if (wf_read_affine_loop(loop, &affine)) {
        bounds[0] = from_affine_bound(exprs, loop, affine.lower, WF_EXPR_MAX);
        bounds[1] = from_affine_bound(exprs, loop, affine.upper, WF_EXPR_MIN);
        bounds[2] = wf_constant_expr(exprs, affine.step);
        return bounds[0] && bounds[1];
    }
    int64_t width = wf_code(loop) == WF_OP_FOR ? width_of(wf_operand(loop, 0)->type) : 0;
    for (size_t i = 0; width > 1 && i < WF_FOR_CONTROL_OPERANDS; i++) {
        bounds[i] = operand_expr(exprs, loop, i);
        if (wf_is_unsigned_loop(loop))
            bounds[i] = as_unsigned(exprs, bounds[i], width);
    }
    return width > 1;
}

static const wf_expr *from_index(wf_exprs *exprs, const weft_op *loop)
{
    wf_expr *index = within_loop(exprs, WF_EXPR_INDEX, loop);
    if (!find_bounds(exprs, loop, index->operands))
        return NULL;
    depend_on(index, index->operands[0]);
    depend_on(index, index->operands[2]);
    return wf_is_unsigned_loop(loop) && wf_code(loop) == WF_OP_FOR
               ? wrapped(exprs, index, wf_operand(loop, 0)->type)
               : index;
}

/* The values that `self` takes from `first` on, until they repeat. 0 if they do not soon. */
static size_t find_cycle(wf_expr *self, const wf_expr *next, int64_t first, int64_t *table)
{
    size_t count = 0;
    wf_expr saved = *self;
    *self = (wf_expr){WF_EXPR_CONSTANT, .number = first};
    while (self->number != WF_UNKNOWN && count < LONGEST_CYCLE &&
           (!count || self->number != first)) {
        table[count++] = self->number;
        self->number = wf_expr_value(no_facts, next, WF_NOW);
    }
    count = self->number == first ? count : 0;
    *self = saved;
    return count;
}

/* A carried value is a function of the trip's number if it counts, or goes round a short cycle. */
static const wf_expr *from_carried(wf_exprs *exprs, const weft_op *loop, size_t index,
                                   const wf_expr *trip)
{
    if (exprs->tried_values > MOST_TRIED_VALUES)
        return NULL;
    const wf_expr *first = operand_expr(exprs, loop, WF_FOR_CONTROL_OPERANDS + index);
    wf_expr *self = within_loop(exprs, WF_EXPR_OPAQUE, loop);
    /* What is built on `self` must not be remembered. */
    wf_exprs trial = {exprs->arena,
                      {.arena = exprs->arena},
                      exprs->depth + DEEPEST_EXPR / 4,
                      exprs->tried_values};
    wf_map_add(&trial.of_value, WF_KEY(wf_body(loop)->arguments.items[index + 1]->id), self);
    const wf_expr *next = operand_expr(&trial, wf_body(loop)->last, index);
    exprs->tried_values = trial.tried_values + trial.of_value.count;
    /* A narrow count may wrap once, at the end, as well as on each trip. */
    const wf_term *type = wf_result(loop, index)->type;
    bool wraps = next->kind == WF_EXPR_WRAP && next->width == width_of(type);
    int64_t step = wf_expr_value(
        no_facts, wf_binary_expr(exprs, WF_EXPR_SUB, wraps ? next->operands[0] : next, self),
        WF_NOW);
    if (step != WF_UNKNOWN) {
        const wf_expr *added =
            wf_binary_expr(exprs, WF_EXPR_MUL, trip, wf_constant_expr(exprs, step));
        return wrapped(exprs, wf_binary_expr(exprs, WF_EXPR_ADD, first, added), type);
    }
    int64_t *table = WF_NEW_ARRAY(exprs->arena, int64_t, LONGEST_CYCLE);
    size_t count = find_cycle(self, next, wf_expr_value(no_facts, first, WF_NOW), table);
    if (!count)
        return NULL;
    const wf_expr *place =
        wf_binary_expr(exprs, WF_EXPR_MOD, trip, wf_constant_expr(exprs, (int64_t)count));
    return make(exprs, (wf_expr){WF_EXPR_CYCLE, {place}, .table = table});
}

static const wf_expr *follow(wf_exprs *exprs, const weft_value *value)
{
    const weft_op *op = wf_defining_op(value);
    int64_t number = wf_constant_value(value), width = width_of(value->type);
    if (wf_is_affine_index(value))
        return from_index(exprs, op);
    if (!width)
        return NULL;
    if (number != WF_UNKNOWN)
        return wrapped(exprs, wf_constant_expr(exprs, width == 1 ? number & 1 : number),
                       value->type);
    if (wf_code(op) != WF_OP_FOR)
        return wf_value_op(value) ? from_op(exprs, op) : NULL;
    if (wf_value_op(value))
        return from_carried(exprs, op, value->index, wf_trips_expr(exprs, op));
    return value->index
               ? from_carried(exprs, op, value->index - 1, within_loop(exprs, WF_EXPR_TRIP, op))
               : from_index(exprs, op);
}

static wf_map *table_of(wf_exprs *exprs)
{
    exprs->of_value.arena = exprs->arena;
    return &exprs->of_value;
}

const wf_expr *wf_expr_of(wf_exprs *exprs, const weft_value *value)
{
    void **known = wf_map_slot(table_of(exprs), WF_KEY(value->id));
    if (*known)
        return *known;
    wf_expr *stand_in = *known = opaque(exprs, value);
    const wf_expr *found = exprs->depth++ < DEEPEST_EXPR ? follow(exprs, value) : NULL;
    exprs->depth--;
    return found ? *known = (void *)found : stand_in;
}

const wf_expr *wf_trips_expr(wf_exprs *exprs, const weft_op *loop)
{
    void **known = wf_map_slot(table_of(exprs), WF_KEY(loop));
    const wf_expr *bounds[WF_FOR_CONTROL_OPERANDS];
    if (*known)
        return *known;
    if (!find_bounds(exprs, loop, bounds))
        return wf_constant_expr(exprs, wf_trip_count(loop));
    const wf_expr *span = wf_binary_expr(exprs, WF_EXPR_SUB, bounds[1], bounds[0]);
    return *known = (void *)wf_binary_expr(exprs, WF_EXPR_MAX, ceil_div(exprs, span, bounds[2]),
                                           wf_constant_expr(exprs, 0));
}

/* ---- Views ---- */

static const wf_expr *mixed_expr(wf_exprs *exprs, wf_mixed item)
{
    return item.value ? wf_expr_of(exprs, item.value) : wf_constant_expr(exprs, item.constant);
}

bool wf_slice_dims(wf_exprs *exprs, const weft_op *subview, wf_slice_dim *dims)
{
    wf_mixed offsets[WF_MAX_RANK], sizes[WF_MAX_RANK], strides[WF_MAX_RANK];
    size_t rank = wf_read_view_list(subview, WF_VIEW_OFFSETS, offsets), kept = 0;
    wf_read_view_list(subview, WF_VIEW_SIZES, sizes);
    wf_read_view_list(subview, WF_VIEW_STRIDES, strides);
    wf_ints shape = wf_shape(wf_result(subview, 0)->type);
    /* Which of several dims of size 1 is the dropped one makes no difference. */
    for (size_t i = 0; i < rank; i++) {
        bool is_kept = kept < shape.count && shape.items[kept] == sizes[i].constant;
        dims[i] = (wf_slice_dim){mixed_expr(exprs, offsets[i]), mixed_expr(exprs, sizes[i]),
                                 mixed_expr(exprs, strides[i]), !is_kept};
        kept += is_kept;
    }
    return kept == shape.count;
}

const wf_expr *wf_offset_expr(wf_exprs *exprs, const weft_op *cast)
{
    wf_mixed offsets[WF_MAX_RANK];
    wf_read_view_list(cast, WF_VIEW_OFFSETS, offsets);
    return mixed_expr(exprs, offsets[0]);
}

/* Each of these ops gives its result's dynamic sizes as operands, in order. */
static const weft_value *given_size(const weft_op *op, size_t nth)
{
    wf_mixed sizes[WF_MAX_RANK];
    if (wf_code(op) == WF_OP_ALLOC || wf_is_memref_view(op))
        return wf_operand(op, nth + (wf_code(op) == WF_OP_ALLOC ? 0 : 2));
    if (wf_code(op) != WF_OP_SUBVIEW && wf_code(op) != WF_OP_REINTERPRET_CAST &&
        wf_code(op) != WF_OP_EXPAND_SHAPE)
        return NULL;
    for (size_t i = 0, count = wf_read_view_list(op, WF_VIEW_SIZES, sizes); i < count; i++)
        if (sizes[i].value && !nth--)
            return sizes[i].value;
    return NULL;
}

const wf_expr *wf_size_expr(wf_exprs *exprs, const weft_value *buffer, size_t dim)
{
    if (wf_shape(buffer->type).items[dim] == WF_UNKNOWN && wf_value_op(buffer) &&
        wf_code(wf_value_op(buffer)) == WF_OP_CAST &&
        wf_as(wf_operand(wf_value_op(buffer), 0)->type, WF_MEMREF_TYPE))
        buffer = wf_operand(wf_value_op(buffer), 0);
    wf_ints shape = wf_shape(buffer->type);
    if (shape.items[dim] != WF_UNKNOWN)
        return wf_constant_expr(exprs, shape.items[dim]);
    const weft_value *size =
        wf_value_op(buffer)
            ? given_size(wf_value_op(buffer), wf_count_dynamic((wf_ints){shape.items, dim}))
            : NULL;
    return size ? wf_expr_of(exprs, size) : opaque(exprs, buffer);
}
