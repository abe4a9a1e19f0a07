/* Rewrites a nest for Helium. A value that depends on the lane becomes a vector of four int32. An
 * operation that has no vector instruction is computed lane by lane, and so is a dot product, which
 * has better instructions of its own. */
#include "emit/simd.h"

#include "dialect/scalar/tabulate.h"

enum {
    FRACTION_BITS = 31 /* of a multiplier */
};

typedef struct lowering {
    wf_pool *pool;
    const wf_scalar *lane;
    wf_map vectors; /* by node; for a reduction, a list of its results */
    wf_rewriter apart;
} lowering;

#define CALL(l, name, ...)                                                   \
    wf_helper((l)->pool, WF_LANES, name, (const wf_scalar *[]){__VA_ARGS__}, \
              sizeof((const wf_scalar *[]){__VA_ARGS__}) / sizeof(const wf_scalar *))

static const wf_scalar *vector_of(lowering *l, const wf_scalar *node);

static bool is_uniform(const lowering *l, const wf_scalar *node)
{
    return !(node->loops & l->lane->loops);
}

static bool fits_a_lane(const wf_scalar *node)
{
    return node->type != WF_F32 && node->low >= INT32_MIN && node->high <= INT32_MAX;
}

/* For a load from a table of int8: the number in its index that differs by lane. Else NULL. */
static const wf_scalar *key_of(const lowering *l, const wf_scalar *load)
{
    const wf_scalar *index = load->operands[1];
    if (load->type != WF_I8 || !is_uniform(l, load->operands[0]) || !wf_is_small_index(index))
        return NULL;
    wf_sum sum = wf_sum_of(l->pool, index);
    const wf_scalar *key = sum.count == 1 && sum.factors[0] == 1 ? sum.atoms[0] : NULL;
    return key && key->loads && fits_a_lane(key) ? key : NULL;
}

/* The instructions take a multiplier of 31 bits, so a smaller shift must move the value up. */
static bool can_scale(const wf_scalar *node)
{
    const wf_scalar *value = node->operands[0], *shift = node->operands[2];
    if (node->operands[1]->low < 0 || shift->low < 1 || shift->high > 62)
        return false;
    int64_t rise = wf_max(FRACTION_BITS - shift->low, 0);
    if (node->value.integer == WF_ROUND_ONCE && shift->high > FRACTION_BITS)
        return shift->low > FRACTION_BITS + 1;
    return value->low >= INT32_MIN >> rise && value->high <= INT32_MAX >> rise;
}

static bool is_vector_reduction(const lowering *l, wf_reduction reduction);

/* Whether an instruction does this node, given vectors of its operands. */
static bool has_instruction(const lowering *l, const wf_scalar *node)
{
    if (node->kind == WF_S_LOAD)
        return node->type != WF_U32 && fits_a_lane(node) &&
               (wf_is_dense_along(l->pool, node, l->lane) || key_of(l, node));
    if (node->kind == WF_S_RESULT)
        return is_vector_reduction(l, wf_reduced(node->operands[0]));
    if (node->kind == WF_S_CONVERT)
        return !node->wraps && fits_a_lane(node->operands[0]);
    if (node->kind == WF_S_SELECT) {
        const wf_scalar *test = node->operands[0];
        return fits_a_lane(node) && (test->kind == WF_S_LT || test->kind == WF_S_LE) &&
               fits_a_lane(test->operands[0]) && fits_a_lane(test->operands[1]) && !test->carries;
    }
    if (node->kind == WF_S_CARRIED || node->kind == WF_S_SCALE)
        return node->kind == WF_S_CARRIED ? fits_a_lane(node) : can_scale(node);
    return node->type == WF_I32 &&
           (node->kind == WF_S_ADD || node->kind == WF_S_SUB || node->kind == WF_S_MUL ||
            node->kind == WF_S_MIN || node->kind == WF_S_MAX);
}

static bool is_all_vectors(const lowering *l, const wf_scalar *node, wf_map *seen)
{
    void **slot = wf_map_slot(seen, WF_KEY(node->id));
    if (*slot || is_uniform(l, node))
        return *slot || fits_a_lane(node);
    *slot = seen;
    if (!has_instruction(l, node))
        return false;
    if (node->kind == WF_S_LOAD || node->kind == WF_S_RESULT)
        return node->kind == WF_S_RESULT ? !(node->carries & ~node->loops) &&
                                               is_vector_reduction(l, wf_reduced(node->operands[0]))
                                         : !node->carries;
    for (size_t i = node->kind == WF_S_SELECT; i < node->count; i++)
        if (!is_all_vectors(l, node->operands[i], seen))
            return false;
    return true;
}

/* A join within a loop would cost more than its vectors save. */
static bool is_vector_reduction(const lowering *l, wf_reduction reduction)
{
    wf_map seen = {.arena = l->pool->arena};
    for (size_t i = 0; i < reduction.count; i++)
        if (is_uniform(l, reduction.carried[i]) || !fits_a_lane(reduction.carried[i]) ||
            !is_all_vectors(l, reduction.nexts[i], &seen) ||
            (reduction.firsts[i]->carries && !is_all_vectors(l, reduction.firsts[i], &seen)))
            return false;
    return true;
}

static const wf_scalar *const *results_of(lowering *l, const wf_scalar *node)
{
    void **slot = wf_map_slot(&l->vectors, WF_KEY(node->id));
    if (*slot)
        return *slot;
    wf_reduction old = wf_reduced(node);
    const wf_scalar **firsts = WF_NEW_ARRAY(l->pool->arena, const wf_scalar *, 4 * old.count),
                    **carried = firsts + old.count, **nexts = carried + old.count,
                    **results = nexts + old.count;
    for (size_t i = 0; i < old.count; i++) {
        firsts[i] = vector_of(l, old.firsts[i]);
        carried[i] = wf_carried_by(l->pool, old.loop, i, firsts[i], 0);
    }
    for (size_t i = 0; i < old.count; i++)
        *wf_map_slot(&l->vectors, WF_KEY(old.carried[i]->id)) = (void *)carried[i];
    for (size_t i = 0; i < old.count; i++)
        nexts[i] = vector_of(l, old.nexts[i]);
    wf_reduce(l->pool, (wf_reduction){old.loop, old.count, firsts, carried, nexts}, results);
    return *slot = (void *)results;
}

static const wf_scalar *scaled(lowering *l, const wf_scalar *node)
{
    wf_pool *pool = l->pool;
    const wf_scalar *value = vector_of(l, node->operands[0]),
                    *multiplier = vector_of(l, node->operands[1]), *shift = node->operands[2];
    bool is_halved = node->value.integer == WF_ROUND_ONCE && shift->high > FRACTION_BITS;
    const wf_scalar *power =
        wf_apply(pool, WF_S_SUB, wf_constant(pool, WF_I32, FRACTION_BITS + is_halved), shift);
    const wf_scalar *table = power->varies || !power->count ? NULL : wf_tabulate(pool, power);
    power = table ? table : power;
    if (is_halved)
        return CALL(l, "weft_shift", CALL(l, "weft_high_half", value, multiplier),
                    vector_of(l, power));
    if (power->high > 0)
        value = CALL(l, "weft_shift", value, vector_of(l, wf_apply_int(pool, WF_S_MAX, power, 0)));
    const wf_scalar *product = CALL(l, "weft_fraction", value, multiplier);
    if (power->low >= 0)
        return product;
    const wf_scalar *fall = vector_of(l, wf_apply_int(pool, WF_S_MIN, power, 0));
    /* The second rounding takes a half away from 0. */
    if (node->value.integer == WF_ROUND_TWICE && node->operands[0]->low < 0)
        product = CALL(l, "weft_add", product,
                       power->high < 0 ? CALL(l, "weft_sign", value)
                                       : CALL(l, "weft_both_negative", value, fall));
    return CALL(l, "weft_shift", product, fall);
}

static const wf_scalar *loaded(lowering *l, const wf_scalar *load)
{
    const wf_scalar *zero = wf_index(l->pool, 0);
    if (wf_is_dense_along(l->pool, load, l->lane))
        return CALL(l, "weft_load", wf_place_on_trip(l->pool, load, l->lane, zero));
    const wf_scalar *key = key_of(l, load);
    return CALL(
        l, "weft_look_up",
        wf_offset(l->pool, load->operands[0], wf_add_multiple(l->pool, load->operands[1], key, -1)),
        vector_of(l, key));
}

static const wf_scalar *added(lowering *l, const wf_scalar *a, const wf_scalar *b)
{
    for (size_t side = 0; b->kind == WF_S_MUL && !is_uniform(l, b) && side < 2; side++)
        if (is_uniform(l, b->operands[side]))
            return CALL(l, "weft_add_multiple", vector_of(l, a), vector_of(l, b->operands[!side]),
                        b->operands[side]);
    return CALL(l, "weft_add", vector_of(l, a), vector_of(l, b));
}

static const wf_scalar *chosen(lowering *l, const wf_scalar *node)
{
    const wf_scalar *test = node->operands[0], *operands[4];
    bool is_flipped = test->kind == WF_S_LE;
    for (size_t i = 0; i < 2; i++) {
        operands[i] = vector_of(l, test->operands[i ^ is_flipped]);
        operands[2 + i] = vector_of(l, node->operands[1 + (i ^ is_flipped)]);
    }
    return wf_helper(l->pool, WF_LANES, "weft_if_less", operands, WF_COUNT_OF(operands));
}

static const wf_scalar *lowered(lowering *l, const wf_scalar *node)
{
    if (is_uniform(l, node))
        return CALL(l, "weft_splat", wf_convert(l->pool, node, WF_I32));
    if (!has_instruction(l, node)) {
        const wf_scalar *const *each = wf_versions_of(&l->apart, wf_convert(l->pool, node, WF_I32));
        return wf_helper(l->pool, WF_LANES, "weft_join", each, WF_VECTOR_LANES);
    }
    const wf_scalar *a = node->operands[0];
    switch (node->kind) {
    case WF_S_LOAD:
        return loaded(l, node);
    case WF_S_RESULT:
        return results_of(l, a)[node->value.integer];
    case WF_S_CONVERT:
        return vector_of(l, a);
    case WF_S_SELECT:
        return chosen(l, node);
    case WF_S_SCALE:
        return scaled(l, node);
    case WF_S_ADD:
        return added(l, a, node->operands[1]);
    default:
        a = vector_of(l, a);
        return CALL(l,
                    node->kind == WF_S_SUB   ? "weft_subtract"
                    : node->kind == WF_S_MUL ? "weft_multiply"
                    : node->kind == WF_S_MIN ? "weft_lower"
                                             : "weft_higher",
                    a, vector_of(l, node->operands[1]));
    }
}

static const wf_scalar *vector_of(lowering *l, const wf_scalar *node)
{
    void **slot = wf_map_slot(&l->vectors, WF_KEY(node->id));
    if (!*slot)
        *slot = (void *)lowered(l, node);
    return *slot;
}

/* A store keeps only the low bits anyway. */
static const wf_scalar *stored_value(const wf_scalar *store)
{
    const wf_scalar *value = store->operands[2];
    return value->kind == WF_S_CONVERT && fits_a_lane(value->operands[0]) ? value->operands[0]
                                                                          : value;
}

bool wf_use_vectors(wf_pool *pool, wf_store_nest *nest)
{
    lowering l = {pool, nest->lane, {.arena = pool->arena}, wf_rewriter_of(pool, WF_VECTOR_LANES)};
    const wf_scalar *trips[WF_VECTOR_LANES],
        **stores = WF_NEW_ARRAY(pool->arena, const wf_scalar *, nest->count);
    for (int64_t i = 0; i < WF_VECTOR_LANES; i++)
        trips[i] = wf_index(pool, i);
    wf_replace_leaf(&l.apart, l.lane, trips);
    for (size_t i = 0; i < nest->count; i++) {
        const wf_scalar *store = nest->stores[i], *value = stored_value(store);
        if (!fits_a_lane(store) || !wf_is_dense_along(pool, store, l.lane) ||
            is_uniform(&l, value) || !has_instruction(&l, value))
            return false;
        stores[i] = CALL(&l, "weft_store", wf_place_on_trip(pool, store, l.lane, trips[0]),
                         vector_of(&l, value));
    }
    nest->stores = stores;
    nest->lane = NULL;
    return true;
}
