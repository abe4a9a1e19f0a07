#include "dialect/scalar/arithmetic.h"

typedef struct range {
    int64_t low, high; /* either is WF_UNKNOWN if it overflows */
} range;

#define ANY_RANGE ((range){WF_UNKNOWN, WF_UNKNOWN})

/* An index has only 32 bits on some machines. */
static bool fits(range r, wf_number_type type, bool on_any_machine)
{
    wf_number_facts facts = wf_facts_of(type == WF_INDEX && on_any_machine ? WF_I32 : type);
    return r.low != WF_UNKNOWN && r.high != WF_UNKNOWN &&
           r.low >= (type == WF_U64 ? 0 : facts.low) && r.high <= facts.high;
}

static range range_of(const wf_scalar *node)
{
    return (range){node->low, node->high};
}

static range range_of_products(range a, range b)
{
    const int64_t corners[] = {wf_mul(a.low, b.low), wf_mul(a.low, b.high), wf_mul(a.high, b.low),
                               wf_mul(a.high, b.high)};
    range r = {corners[0], corners[0]};
    for (size_t i = 1; i < WF_COUNT_OF(corners); i++)
        r = (range){wf_min(r.low, corners[i]), wf_max(r.high, corners[i])};
    return r;
}

static int64_t shifted_down(int64_t value, int64_t count)
{
    return value < 0 ? ~(~value >> count) : value >> count;
}

/* Of the exact result. */
static range range_of_result(const wf_scalar *node)
{
    range a = range_of(node->operands[0]), b = range_of(node->operands[node->count > 1]);
    bool has_counts = b.low >= 0 && b.high < 63;
    switch (node->kind) {
    case WF_S_ADD:
        return (range){wf_add(a.low, b.low), wf_add(a.high, b.high)};
    case WF_S_SUB:
        return (range){wf_add(a.low, wf_mul(b.high, -1)), wf_add(a.high, wf_mul(b.low, -1))};
    case WF_S_MUL:
        return range_of_products(a, b);
    case WF_S_DIV:
        return b.low > 0 && a.low >= 0 ? (range){a.low / b.high, a.high / b.low} : ANY_RANGE;
    case WF_S_REM:
        return b.low > 0 ? (range){a.low >= 0 ? 0 : 1 - b.high, b.high - 1} : ANY_RANGE;
    case WF_S_AND:
        return b.low >= 0 ? (range){0, b.high} : a.low >= 0 ? (range){0, a.high} : ANY_RANGE;
    case WF_S_SHL:
        return has_counts ? range_of_products(a, (range){INT64_C(1) << b.low, INT64_C(1) << b.high})
                          : ANY_RANGE;
    case WF_S_SHR:
        return has_counts && a.low != WF_UNKNOWN
                   ? (range){shifted_down(a.low, a.low < 0 ? b.low : b.high),
                             shifted_down(a.high, a.high < 0 ? b.high : b.low)}
                   : ANY_RANGE;
    case WF_S_MIN:
        return (range){wf_min(a.low, b.low), wf_min(a.high, b.high)};
    case WF_S_MAX:
        return (range){wf_max(a.low, b.low), wf_max(a.high, b.high)};
    case WF_S_CONVERT:
        return a;
    case WF_S_CLZ:
        return (range){0, node->value.integer};
    case WF_S_SCALE: {
        range product = range_of_products(a, b), shift = range_of(node->operands[2]);
        if (shift.low < 1 || shift.high > 62)
            return ANY_RANGE;
        return (range){shifted_down(wf_min(product.low, 0), shift.low) - 1,
                       shifted_down(wf_max(product.high, 0), shift.low) + 2};
    }
    case WF_S_SELECT:
        return (range){wf_min(b.low, node->operands[2]->low),
                       wf_max(b.high, node->operands[2]->high)};
    default:
        return ANY_RANGE;
    }
}

/* ---- Simpler forms. Each of these gives NULL if it knows none. ---- */

static const wf_scalar *worked_out(wf_pool *pool, const wf_scalar *node)
{
    wf_number values[3];
    for (size_t i = 0; i < node->count; i++) {
        if (!wf_is_constant(node->operands[i]))
            return NULL;
        values[i] = node->operands[i]->value;
    }
    return wf_number_of(pool, node->type, wf_operate(node, values));
}

/* Whether a - b is always at most `most`. */
static bool exceeds_by_at_most(wf_pool *pool, const wf_scalar *a, const wf_scalar *b, int64_t most)
{
    if (wf_is_small_index(a) && wf_is_small_index(b) &&
        wf_add_multiple(pool, a, b, -1)->high <= most)
        return true;
    if (a->type == WF_U64 && wf_is_integer(a, 0) && most >= 0)
        return true;
    bool is_ordered = a->type != WF_U64 || (a->low >= 0 && b->low >= 0);
    return is_ordered && b->low != WF_UNKNOWN && a->high <= b->low + most;
}

static const wf_scalar *decided(wf_pool *pool, wf_scalar_kind kind, const wf_scalar *a,
                                const wf_scalar *b)
{
    bool is_less = exceeds_by_at_most(pool, a, b, -1), is_more = exceeds_by_at_most(pool, b, a, -1);
    bool is_at_most = a == b || exceeds_by_at_most(pool, a, b, 0),
         is_at_least = a == b || exceeds_by_at_most(pool, b, a, 0);
    switch (kind) {
    case WF_S_MIN:
        return is_at_most ? a : is_at_least ? b : NULL;
    case WF_S_MAX:
        return is_at_least ? a : is_at_most ? b : NULL;
    case WF_S_LT:
        return is_less || is_at_least ? wf_constant(pool, WF_BOOLEAN, is_less) : NULL;
    case WF_S_LE:
        return is_at_most || is_more ? wf_constant(pool, WF_BOOLEAN, is_at_most) : NULL;
    default:
        return is_less || is_more || a == b
                   ? wf_constant(pool, WF_BOOLEAN, (a == b) == (kind == WF_S_EQ))
                   : NULL;
    }
}

/* Where all that a scaling makes of a negative value is raised to `floor`, it may round as it
 * likes. */
static const wf_scalar *rounded_up(wf_pool *pool, const wf_scalar *a, const wf_scalar *floor)
{
    bool is_moved = a->kind == WF_S_ADD && !a->wraps && wf_is_constant(a->operands[1]);
    wf_scalar scale = *(is_moved ? a->operands[0] : a);
    int64_t zero = is_moved ? a->operands[1]->low : 0;
    if (scale.kind != WF_S_SCALE || scale.value.integer != WF_ROUND_TWICE || scale.wraps ||
        scale.operands[1]->low < 0 || floor->low < zero)
        return NULL;
    scale.value.integer = WF_ROUND_TWICE_UP;
    return wf_apply(pool, WF_S_MAX, wf_apply_int(pool, WF_S_ADD, wf_intern(pool, scale), zero),
                    floor);
}

static const wf_scalar *simpler_for_integers(wf_pool *pool, const wf_scalar *node)
{
    const wf_scalar *a = node->operands[0], *b = node->operands[1];
    bool are_indices = wf_is_small_index(a) && wf_is_small_index(b),
         is_boolean = node->type == WF_BOOLEAN;
    switch (node->kind) {
    case WF_S_ADD:
        return are_indices           ? wf_add_multiple(pool, a, b, 1)
               : wf_is_integer(b, 0) ? a
               : wf_is_integer(a, 0) ? b
                                     : NULL;
    case WF_S_SUB:
        return are_indices ? wf_add_multiple(pool, a, b, -1) : wf_is_integer(b, 0) ? a : NULL;
    case WF_S_MUL:
        if (are_indices && (wf_is_constant(a) || wf_is_constant(b)))
            return wf_is_constant(a) ? wf_affine(pool, b, a->low, 0)
                                     : wf_affine(pool, a, b->low, 0);
        return wf_is_integer(b, 1) ? a : wf_is_integer(a, 1) ? b : NULL;
    case WF_S_DIV:
    case WF_S_REM:
        if (are_indices && a->low >= 0 && wf_is_constant(b) && b->low > 0)
            return node->kind == WF_S_DIV ? wf_quotient(pool, a, b->low)
                                          : wf_modulo(pool, a, b->low);
        return NULL;
    case WF_S_AND:
        if (wf_is_constant(b) && b->low >= 0 && !((uint64_t)b->low & ((uint64_t)b->low + 1)) &&
            a->low >= 0 && a->high <= b->low)
            return a;
        return a == b || (is_boolean && wf_is_integer(a, 1)) ? b : NULL;
    case WF_S_OR:
        if (is_boolean && (wf_is_integer(a, 1) || wf_is_integer(b, 1)))
            return wf_constant(pool, WF_BOOLEAN, 1);
        return wf_is_integer(b, 0) || a == b ? a : wf_is_integer(a, 0) ? b : NULL;
    case WF_S_XOR:
    case WF_S_SHL:
    case WF_S_SHR:
        return wf_is_integer(b, 0) ? a : NULL;
    default: {
        const wf_scalar *known = decided(pool, node->kind, a, b);
        return known || node->kind != WF_S_MAX ? known : rounded_up(pool, a, b);
    }
    }
}

static const wf_scalar *simpler(wf_pool *pool, const wf_scalar *node)
{
    const wf_scalar *a = node->operands[0];
    if (node->kind == WF_S_SELECT && (wf_is_constant(a) || node->operands[1] == node->operands[2]))
        return node->operands[wf_is_integer(a, 0) ? 2 : 1];
    const wf_scalar *known = node->kind == WF_S_SELECT ? NULL : worked_out(pool, node);
    if (known || a->type == WF_F32)
        return known;
    if (node->kind == WF_S_CONVERT && a->kind == WF_S_CONVERT && !a->wraps &&
        a->operands[0]->type != WF_F32)
        return wf_convert(pool, a->operands[0], node->type);
    /* A power of two that only shifts left, as before TFLite adds. */
    if (node->kind == WF_S_SCALE && wf_is_integer(node->operands[1], 1 << 30) &&
        wf_is_constant(node->operands[2]) && node->operands[2]->low >= 1 &&
        node->operands[2]->low <= 30)
        return wf_apply_int(pool, WF_S_MUL, a, 1 << (30 - node->operands[2]->low));
    return node->kind <= WF_S_MAX ? simpler_for_integers(pool, node) : NULL;
}

/* A test of indices becomes `sum < constant` or `constant <= sum`, with a first factor above 0. */
static const wf_scalar *test_of_indices(wf_pool *pool, wf_scalar_kind kind, const wf_scalar *a,
                                        const wf_scalar *b)
{
    const wf_scalar *excess = wf_add_multiple(pool, a, wf_affine(pool, b, 1, kind == WF_S_LE), -1);
    int64_t constant = wf_sum_of(pool, excess).constant;
    bool is_flipped = excess->kind == WF_S_LINEAR && excess->factors[0] < 0;
    const wf_scalar *sum =
        is_flipped ? wf_affine(pool, excess, -1, constant) : wf_affine(pool, excess, 1, -constant);
    const wf_scalar *bound = wf_index(pool, is_flipped ? constant + 1 : -constant);
    const wf_scalar *sides[] = {is_flipped ? bound : sum, is_flipped ? sum : bound};
    return wf_intern(pool,
                     (wf_scalar){is_flipped ? WF_S_LE : WF_S_LT, WF_BOOLEAN, 2, sides, .high = 1});
}

static const wf_scalar *make(wf_pool *pool, wf_scalar model)
{
    const wf_scalar *found = simpler(pool, &model), *a = model.operands[0];
    if (found)
        return found;
    if ((model.kind == WF_S_LT || model.kind == WF_S_LE) && wf_is_small_index(a) &&
        wf_is_small_index(model.operands[1]))
        return test_of_indices(pool, model.kind, a, model.operands[1]);
    bool is_exact = model.type != WF_F32 && (model.kind == WF_S_SELECT || a->type != WF_F32);
    range r = is_exact ? range_of_result(&model) : ANY_RANGE;
    bool is_inside = fits(r, model.type, model.kind == WF_S_CONVERT);
    /* One bound of a minimum or a maximum holds even if the other is not known. */
    bool keeps_bounds = is_inside || (is_exact && model.type != WF_U64 &&
                                      (model.kind == WF_S_MIN || model.kind == WF_S_MAX));
    model.wraps = !is_inside || (model.kind == WF_S_SHL && a->low < 0);
    model.low = keeps_bounds ? r.low : wf_facts_of(model.type).low;
    model.high = keeps_bounds ? r.high : wf_facts_of(model.type).high;
    if (model.low == model.high && !model.operands[model.count - 1]->is_address)
        return wf_constant(pool, model.type, model.low);
    return wf_intern(pool, model);
}

const wf_scalar *wf_reapply(wf_pool *pool, const wf_scalar *node, const wf_scalar *const *operands)
{
    if (node->kind == WF_S_QUOTIENT)
        return wf_quotient(pool, operands[0], node->value.integer);
    if (node->kind != WF_S_LINEAR)
        return make(
            pool, (wf_scalar){node->kind, node->type, node->count, operands, .value = node->value});
    wf_sum sum = wf_sum_of(pool, wf_index(pool, node->value.integer));
    for (size_t i = 0; i < node->count; i++)
        wf_sum_add(pool, &sum, operands[i], node->factors[i]);
    return wf_total(pool, &sum);
}

/* ---- Operations ---- */

static const wf_scalar *unary(wf_pool *pool, wf_scalar_kind kind, wf_number_type type,
                              const wf_scalar *a, int64_t value)
{
    return make(pool, (wf_scalar){kind, type, 1, &a, .value = {value}});
}

static const wf_scalar *binary(wf_pool *pool, wf_scalar_kind kind, const wf_scalar *a,
                               const wf_scalar *b)
{
    bool is_test = kind >= WF_S_EQ && kind <= WF_S_LE;
    return make(pool, (wf_scalar){kind, is_test ? WF_BOOLEAN : a->type, .count = 2,
                                  .operands = (const wf_scalar *[]){a, b}});
}

const wf_scalar *wf_convert(wf_pool *pool, const wf_scalar *a, wf_number_type type)
{
    if (a->type == type)
        return a;
    if (a->type == WF_F32 && type != WF_I32 && type != WF_I64) {
        wf_number_facts facts = wf_facts_of(type);
        const wf_scalar *wide = wf_convert(pool, a, type < WF_I32 ? WF_I32 : WF_I64);
        return wf_convert(pool, wf_clamp(pool, wide, facts.is_unsigned ? 0 : facts.low, facts.high),
                          type);
    }
    if (type == WF_BOOLEAN)
        return wf_apply_int(pool, WF_S_NE, wf_apply_int(pool, WF_S_AND, a, 1), 0);
    return unary(pool, WF_S_CONVERT, type, a, 0);
}

static wf_number_type common_type(const wf_scalar *a, const wf_scalar *b, wf_number_type least)
{
    wf_number_type wider = a->type > b->type ? a->type : b->type;
    return wider > least ? wider : least;
}

/* Division by 0 gives the dividend, and the one quotient that overflows wraps. */
static const wf_scalar *divide(wf_pool *pool, wf_scalar_kind kind, const wf_scalar *a,
                               const wf_scalar *b)
{
    const wf_scalar *is_minus_one = wf_facts_of(b->type).is_unsigned
                                        ? wf_constant(pool, WF_BOOLEAN, 0)
                                        : wf_apply_int(pool, WF_S_EQ, b, -1);
    const wf_scalar *is_odd =
        wf_apply(pool, WF_S_OR, wf_apply_int(pool, WF_S_EQ, b, 0), is_minus_one);
    const wf_scalar *result =
        binary(pool, kind, a, wf_select(pool, is_odd, wf_constant(pool, b->type, 1), b));
    return kind == WF_S_DIV ? wf_select(pool, is_minus_one, wf_negate(pool, a), result) : result;
}

const wf_scalar *wf_apply(wf_pool *pool, wf_scalar_kind kind, const wf_scalar *a,
                          const wf_scalar *b)
{
    bool is_logic =
        kind >= WF_S_AND && kind <= WF_S_XOR && common_type(a, b, WF_BOOLEAN) == WF_BOOLEAN;
    wf_number_type type = common_type(a, b, is_logic ? WF_BOOLEAN : WF_I32);
    /* Only IR that is wrong asks for the bits of a float here. */
    if (type == WF_F32 && kind >= WF_S_AND && kind <= WF_S_SHR)
        type = WF_I32;
    a = wf_convert(pool, a, type);
    b = wf_convert(pool, b, type);
    if (type == WF_F32)
        return kind == WF_S_REM ? wf_call(pool, WF_STR("fmod"), a, b) : binary(pool, kind, a, b);
    if (kind == WF_S_DIV || kind == WF_S_REM)
        return divide(pool, kind, a, b);
    if (kind != WF_S_SHL && kind != WF_S_SHR)
        return binary(pool, kind, a, b);
    if (type == WF_INDEX)
        return wf_convert(pool, wf_apply(pool, kind, wf_convert(pool, a, WF_I64), b), type);
    return binary(pool, kind, a, wf_apply_int(pool, WF_S_AND, b, wf_facts_of(type).bits - 1));
}

const wf_scalar *wf_apply_int(wf_pool *pool, wf_scalar_kind kind, const wf_scalar *a, int64_t b)
{
    return wf_apply(pool, kind, a, wf_constant(pool, common_type(a, a, WF_I32), b));
}

const wf_scalar *wf_negate(wf_pool *pool, const wf_scalar *a)
{
    return a->type == WF_F32 ? unary(pool, WF_S_NEG, WF_F32, a, 0)
                             : wf_apply(pool, WF_S_SUB, wf_constant(pool, a->type, 0), a);
}

const wf_scalar *wf_clamp(wf_pool *pool, const wf_scalar *a, int64_t low, int64_t high)
{
    return wf_apply_int(pool, WF_S_MIN, wf_apply_int(pool, WF_S_MAX, a, low), high);
}

const wf_scalar *wf_select(wf_pool *pool, const wf_scalar *condition, const wf_scalar *a,
                           const wf_scalar *b)
{
    wf_number_type type = common_type(a, b, WF_BOOLEAN);
    const wf_scalar *operands[] = {wf_convert(pool, condition, WF_BOOLEAN),
                                   wf_convert(pool, a, type), wf_convert(pool, b, type)};
    return make(pool, (wf_scalar){WF_S_SELECT, type, .count = 3, .operands = operands});
}

const wf_scalar *wf_bitcast(wf_pool *pool, const wf_scalar *a, wf_number_type type)
{
    if ((a->type == WF_F32) == (type == WF_F32))
        return wf_convert(pool, a, type);
    if (type == WF_F32)
        return unary(pool, WF_S_BITCAST, WF_F32, wf_convert(pool, a, WF_I32), 0);
    return wf_convert(pool, unary(pool, WF_S_BITCAST, WF_I32, a, 0), type);
}

const wf_scalar *wf_with_sign(wf_pool *pool, const wf_scalar *a, bool is_signed)
{
    if (a->type == WF_F32 || wf_facts_of(a->type).is_unsigned != is_signed)
        return a;
    if (a->type == WF_BOOLEAN)
        return wf_negate(pool, a);
    if (a->type == WF_INDEX)
        return a->low >= 0 ? a : wf_convert(pool, a, WF_U64);
    /* Each unsigned type follows its signed one. */
    return wf_convert(pool, a, is_signed ? a->type - 1 : a->type + 1);
}

const wf_scalar *wf_leading_zeros(wf_pool *pool, const wf_scalar *a)
{
    return unary(pool, WF_S_CLZ, WF_I32, wf_convert(pool, wf_with_sign(pool, a, false), WF_U64),
                 wf_facts_of(a->type).bits);
}

const wf_scalar *wf_scale(wf_pool *pool, const wf_scalar *value, const wf_scalar *multiplier,
                          const wf_scalar *shift, bool rounds_twice)
{
    const wf_scalar *operands[] = {wf_convert(pool, value, WF_I32),
                                   wf_convert(pool, multiplier, WF_I32),
                                   wf_convert(pool, shift, WF_I32)};
    return make(pool, (wf_scalar){WF_S_SCALE, WF_I32, 3, operands, .value = {rounds_twice}});
}

const wf_scalar *wf_call(wf_pool *pool, wf_str function, const wf_scalar *a, const wf_scalar *b)
{
    size_t index = 0;
    while (wf_function_at(index) && !wf_str_is(function, wf_function_at(index)->name))
        index++;
    if (!wf_function_at(index) || !wf_function_at(index)->of_two != !b)
        return NULL;
    const wf_scalar *operands[] = {wf_convert(pool, a, WF_F32),
                                   b ? wf_convert(pool, b, WF_F32) : NULL};
    return make(pool,
                (wf_scalar){WF_S_FUNCTION, WF_F32, b ? 2 : 1, operands, .value = {(int64_t)index}});
}
