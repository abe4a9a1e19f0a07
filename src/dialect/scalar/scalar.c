#include "dialect/scalar/scalar.h"

wf_pool wf_pool_in(wf_arena *arena)
{
    return (wf_pool){arena, {.arena = arena}, {.arena = arena}, {.arena = arena}, .node_count = 0};
}

static wf_str key_of(wf_pool *pool, const wf_scalar *model, int64_t *room, size_t room_count)
{
    bool is_leaf =
        model->kind == WF_S_LOOP || model->kind == WF_S_SYMBOL || model->kind == WF_S_CARRIED;
    size_t count = 0, most = 6 + 2 * model->count;
    int64_t *words = most <= room_count ? room : WF_NEW_ARRAY(pool->arena, int64_t, most);
    words[count++] = model->kind << 8 | model->type;
    words[count++] = model->value.integer;
    if (model->array || model->name)
        words[count++] = (int64_t)(model->array ? (uintptr_t)model->array : (uintptr_t)model->name);
    if (is_leaf) {
        words[count++] = model->low;
        words[count++] = model->high;
        words[count++] = (int64_t)model->loops;
    }
    for (size_t i = 0; i < model->count; i++) {
        words[count++] = model->operands[i]->id;
        if (model->factors)
            words[count++] = model->factors[i];
    }
    return (wf_str){(const char *)words, count * sizeof *words};
}

const wf_scalar *wf_intern(wf_pool *pool, wf_scalar model)
{
    int64_t room[32];
    void **slot = wf_map_slot(&pool->nodes, key_of(pool, &model, room, WF_COUNT_OF(room)));
    if (*slot)
        return *slot;
    if (model.count) {
        model.loops = model.carries = 0;
        model.varies = false;
        model.loads = model.kind == WF_S_LOAD;
        model.is_address = model.kind == WF_S_OFFSET || model.kind == WF_S_GATHER ||
                           (model.kind == WF_S_SELECT && model.operands[1]->is_address);
        model.operands = wf_duplicate(pool->arena, (const void *)model.operands,
                                      model.count * sizeof *model.operands);
    }
    if (model.factors)
        model.factors =
            wf_duplicate(pool->arena, model.factors, model.count * sizeof *model.factors);
    for (size_t i = 0; i < model.count; i++) {
        const wf_scalar *operand = model.operands[i];
        bool is_first = model.kind == WF_S_REDUCTION && i > 0 && i <= model.count / 3;
        uint64_t bound = model.kind == WF_S_REDUCTION && !is_first ? model.operands[0]->loops : 0;
        model.loops = model.kind == WF_S_GATHER && i ? model.loops & ~operand->loops
                                                     : model.loops | (operand->loops & ~bound);
        model.carries |= operand->carries & ~bound;
        model.varies |= operand->varies;
        model.loads |= operand->loads;
    }
    model.id = pool->node_count++;
    *slot = wf_duplicate(pool->arena, &model, sizeof model);
    return *slot;
}

const wf_scalar *wf_number_of(wf_pool *pool, wf_number_type type, wf_number value)
{
    wf_number_facts facts = wf_facts_of(type);
    wf_scalar model = {WF_S_CONSTANT, type, .low = facts.low, .high = facts.high};
    if (type == WF_F32)
        memcpy(&model.value, &value.real, sizeof value.real);
    else
        model.value = value;
    if (type != WF_F32 && (type != WF_U64 || value.integer >= 0))
        model.low = model.high = value.integer;
    return wf_intern(pool, model);
}

const wf_scalar *wf_constant(wf_pool *pool, wf_number_type type, int64_t value)
{
    const wf_scalar wide = {.type = WF_I64}, *from = &wide,
                    conversion = {WF_S_CONVERT, type, .count = 1, .operands = &from};
    return wf_number_of(pool, type, wf_operate(&conversion, &(wf_number){value}));
}

const wf_scalar *wf_real(wf_pool *pool, float value)
{
    return wf_number_of(pool, WF_F32, (wf_number){.real = value});
}

const wf_scalar *wf_symbol(wf_pool *pool, wf_number_type type, const char *name, int64_t low,
                           int64_t high)
{
    return wf_intern(pool, (wf_scalar){WF_S_SYMBOL, type, .name = name, .low = low, .high = high,
                                       .varies = true});
}

static const wf_scalar *loop_in_slot(wf_pool *pool, size_t slot, int64_t extent)
{
    if (extent == 1)
        return wf_index(pool, 0);
    return wf_intern(pool, (wf_scalar){WF_S_LOOP, WF_INDEX, .value = {(int64_t)slot},
                                       .high = extent - 1, .loops = UINT64_C(1) << slot});
}

/* A loop of one trip takes a slot too, so that the pieces of a kernel have their other loops in
 * common, and with those their tables. */
const wf_scalar *wf_new_loop(wf_pool *pool, int64_t extent)
{
    return loop_in_slot(pool, pool->slot_count++ % WF_LOOP_SLOTS, extent);
}

const wf_scalar *wf_resized_loop(wf_pool *pool, const wf_scalar *loop, int64_t extent)
{
    return loop_in_slot(pool, (size_t)loop->value.integer, extent);
}

const wf_scalar *wf_carried_by(wf_pool *pool, const wf_scalar *loop, size_t index,
                               const wf_scalar *like, uint64_t lanes)
{
    return wf_intern(pool,
                     (wf_scalar){WF_S_CARRIED, like->type,
                                 .value = {(int64_t)index * WF_LOOP_SLOTS + loop->value.integer},
                                 .low = like->low, .high = like->high, .loops = loop->loops | lanes,
                                 .carries = loop->loops});
}

void wf_reduce(wf_pool *pool, wf_reduction reduction, const wf_scalar **results)
{
    size_t count = reduction.count, size = count * sizeof *results;
    if (wf_is_constant(reduction.loop)) {
        memmove((void *)results, (const void *)reduction.nexts, size);
        return;
    }
    const wf_scalar **operands = WF_NEW_ARRAY(pool->arena, const wf_scalar *, 1 + 3 * count);
    operands[0] = reduction.loop;
    memcpy((void *)(operands + 1), (const void *)reduction.firsts, size);
    memcpy((void *)(operands + 1 + count), (const void *)reduction.carried, size);
    memcpy((void *)(operands + 1 + 2 * count), (const void *)reduction.nexts, size);
    const wf_scalar *all =
        wf_intern(pool, (wf_scalar){WF_S_REDUCTION, .count = 1 + 3 * count, .operands = operands});
    for (size_t i = 0; i < count; i++) {
        const wf_scalar *carried = wf_reduced(all).carried[i];
        results[i] =
            wf_intern(pool, (wf_scalar){WF_S_RESULT, carried->type, 1, &all, .value = {(int64_t)i},
                                        .low = carried->low, .high = carried->high});
    }
}
