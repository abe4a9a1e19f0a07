#include "dialect/scalar/access.h"

enum {
    LONGEST_FILL = 2048 /* in elements */
};

const wf_scalar *wf_address_of(wf_pool *pool, const wf_array *array)
{
    return wf_intern(pool,
                     (wf_scalar){WF_S_ARRAY, array->type, .array = array, .low = array->low,
                                 .high = array->high, .is_address = true, .varies = !array->data});
}

static const wf_scalar *at(wf_pool *pool, wf_scalar_kind kind, const wf_scalar *address,
                           const wf_scalar *index, const wf_scalar *value)
{
    if (address->kind == WF_S_OFFSET)
        return at(pool, kind, address->operands[0],
                  wf_add_multiple(pool, address->operands[1], index, 1), value);
    if (kind == WF_S_OFFSET && wf_is_integer(index, 0))
        return address;
    if (kind == WF_S_LOAD && address->low == address->high)
        return wf_constant(pool, address->type, address->low);
    /* A fill has one value throughout. */
    const wf_array *array = address->array;
    if (kind == WF_S_LOAD && array && array->data && (wf_is_constant(index) || !array->name))
        return wf_number_of(pool, array->type,
                            wf_array_item(array, array->name ? index->value.integer : 0));
    const wf_scalar *operands[] = {address, index, value};
    return wf_intern(pool, (wf_scalar){kind, address->type, value ? 3 : 2, operands,
                                       .low = address->low, .high = address->high});
}

const wf_scalar *wf_offset(wf_pool *pool, const wf_scalar *address, const wf_scalar *index)
{
    return at(pool, WF_S_OFFSET, address, index, NULL);
}

int64_t wf_constant_offset(wf_pool *pool, const wf_scalar *address)
{
    return address->kind == WF_S_OFFSET ? wf_sum_of(pool, address->operands[1]).constant : 0;
}

const wf_scalar *wf_load(wf_pool *pool, const wf_scalar *address, const wf_scalar *index)
{
    return at(pool, WF_S_LOAD, address, index, NULL);
}

const wf_scalar *wf_store(wf_pool *pool, const wf_scalar *address, const wf_scalar *index,
                          const wf_scalar *value)
{
    return at(pool, WF_S_STORE, address, index, wf_convert(pool, value, address->type));
}

bool wf_is_plain_read(const wf_scalar *node)
{
    return wf_is_constant(node) ||
           (node->kind == WF_S_LOAD && !node->operands[0]->loads && !node->operands[1]->loads);
}

/* `count` copies of a constant. It has no name. */
static const wf_scalar *fill_of(wf_pool *pool, const wf_scalar *constant, int64_t count)
{
    const int64_t key[] = {constant->id, count};
    void **slot = wf_map_slot(&pool->fills, WF_KEY(key));
    if (!*slot) {
        size_t size = wf_number_bytes(constant->type);
        uint8_t *data = wf_alloc(pool->arena, (size_t)count * size);
        for (size_t i = 0; i < (size_t)count; i++)
            wf_store_number(data + i * size, constant->type, constant->value);
        *slot = (void *)wf_literal_array(pool->arena, constant->type, NULL, data, count);
    }
    return wf_address_of(pool, *slot);
}

/* The addends that both indices have, and that the condition does not depend on. */
static const wf_scalar *shared_part(wf_pool *pool, const wf_scalar *condition, const wf_scalar *a,
                                    const wf_scalar *b, int64_t longest)
{
    wf_sum all = wf_sum_of(pool, a);
    const wf_scalar *shared = wf_index(pool, 0);
    for (size_t i = all.count; i-- > 0;) {
        const wf_scalar *atom = all.atoms[i];
        if (atom->loops & condition->loops || wf_factor_of(b, atom) != all.factors[i])
            continue;
        const wf_scalar *more = wf_add_multiple(pool, shared, atom, all.factors[i]);
        /* What only an outer loop changes is as well in the address. */
        if (atom->loops && (longest == INT64_MAX || all.factors[i] <= 2 * (shared->high + 1)) &&
            wf_is_small_index(more) && more->high - more->low < longest)
            shared = more;
    }
    return wf_affine(pool, shared, 1, -shared->low);
}

const wf_scalar *wf_select_place(wf_pool *pool, const wf_scalar *condition, const wf_scalar *a,
                                 const wf_scalar *b)
{
    if (wf_is_constant(condition) || (wf_is_constant(a) && wf_is_constant(b)))
        return wf_select(pool, condition, a, b);
    const wf_scalar *sides[] = {a, b}, *places[2];
    bool has_fill = wf_is_constant(a) || wf_is_constant(b);
    const wf_scalar *shared =
        shared_part(pool, condition, sides[wf_is_constant(a)]->operands[1],
                    sides[!wf_is_constant(b)]->operands[1], has_fill ? LONGEST_FILL : INT64_MAX);
    for (size_t i = 0; i < 2; i++)
        places[i] = wf_is_constant(sides[i])
                        ? fill_of(pool, sides[i], shared->high + 1)
                        : wf_offset(pool, sides[i]->operands[0],
                                    wf_add_multiple(pool, sides[i]->operands[1], shared, -1));
    return wf_load(pool, wf_select(pool, condition, places[0], places[1]), shared);
}

bool wf_is_dense_along(wf_pool *pool, const wf_scalar *access, const wf_scalar *loop)
{
    return !(access->operands[0]->loops & loop->loops) && wf_is_small_index(access->operands[1]) &&
           !(wf_add_multiple(pool, access->operands[1], loop, -1)->loops & loop->loops);
}

const wf_scalar *wf_place_on_trip(wf_pool *pool, const wf_scalar *access, const wf_scalar *loop,
                                  const wf_scalar *trip)
{
    const wf_scalar *start = wf_add_multiple(pool, access->operands[1], loop, -1);
    return wf_offset(pool, access->operands[0], wf_add_multiple(pool, start, trip, 1));
}

const wf_scalar *wf_gather(wf_pool *pool, const wf_scalar *const *operands, size_t count)
{
    wf_number_facts facts = wf_facts_of(operands[0]->type);
    return wf_intern(pool, (wf_scalar){WF_S_GATHER, operands[0]->type, count, operands,
                                       .low = facts.low, .high = facts.high});
}

const wf_scalar *wf_helper_like(wf_pool *pool, const wf_scalar *like, const char *name,
                                const wf_scalar *const *operands, size_t count)
{
    return wf_intern(pool, (wf_scalar){WF_S_HELPER, like->type, count, operands, .name = name,
                                       .low = like->low, .high = like->high});
}

const wf_scalar *wf_helper(wf_pool *pool, wf_number_type type, const char *name,
                           const wf_scalar *const *operands, size_t count)
{
    wf_number_facts facts = wf_facts_of(type);
    return wf_helper_like(pool, &(wf_scalar){.type = type, .low = facts.low, .high = facts.high},
                          name, operands, count);
}

const wf_scalar *wf_remake(wf_pool *pool, const wf_scalar *node, const wf_scalar *const *operands)
{
    if (node->kind < WF_S_ARRAY)
        return wf_reapply(pool, node, operands);
    if (node->kind == WF_S_GATHER)
        return wf_gather(pool, operands, node->count);
    if (node->kind == WF_S_HELPER)
        return wf_helper_like(pool, node, node->name, operands, node->count);
    return at(pool, node->kind, operands[0], operands[1],
              node->kind == WF_S_STORE ? operands[2] : NULL);
}
