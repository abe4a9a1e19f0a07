/* With a distance of D, a loop becomes a loop over all but its last D trips, and those trips one by
 * one. The first prefetches its own later trips. The last ones prefetch the first trips of the
 * loop's next run, if the loops around it have another trip. So no trip has to test its index, and
 * one wait is right for all. Buffers rotate through iter_args. */
#include "passes/buffer/pipeline/emit.h"

#include "dialect/arith.h"
#include "dialect/scf.h"
#include "ir/func.h"
#include "ir/names.h"
#include "ir/type.h"
#include "passes/buffer/pipeline/cloner.h"

typedef struct bounds {
    weft_value *lower, *upper, *step;
    weft_value *stride;                /* from a trip's index to that of the trip it prefetches */
    weft_value *first[WF_MOST_STAGES]; /* the indices of the first D trips */
    weft_value *last[WF_MOST_STAGES];  /* and of the last D */
} bounds;

typedef struct emitter {
    const wf_for_nest *nest;
    const wf_loop_pipeline *pipeline;
    const wf_loop_body *body;
    wf_cursor constants_at;
    wf_map constants; /* by value */
    wf_op_vec casts;  /* of indices, to the type that a loop counted in */
    bounds bounds[WF_MOST_LEVELS];
    /* By buffer, what its copies are called now: first this trip's, then the next's. */
    weft_value *names[WF_MOST_LOOP_BUFFERS][WF_MOST_STAGES];
} emitter;

/* One trip of a level, and of each around it. */
typedef struct indices {
    weft_value *of[WF_MOST_LEVELS];
} indices;

/* ---- Indices ---- */

/* A number, or else a value. Constants are built only once something uses them. */
typedef struct operand {
    int64_t number;
    weft_value *value;
} operand;

static operand operand_of(weft_value *value)
{
    return (operand){wf_constant_value(value), value};
}

static weft_value *value_of(emitter *e, operand x)
{
    if (x.value)
        return x.value;
    void **known = wf_map_slot(&e->constants, WF_KEY(x.number));
    if (!*known)
        *known = wf_build_index(e->constants_at, x.number, e->body->loop);
    return *known;
}

/* base + count * step */
static operand advance(emitter *e, wf_cursor where, operand base, operand count, operand step)
{
    operand product = {.number = wf_mul(count.number, step.number)};
    if (count.number == 0)
        return base;
    if (count.number == 1 || step.number == 1)
        product = count.number == 1 ? step : count;
    else if (product.number == WF_UNKNOWN)
        product.value = wf_build_binary(where, WF_ARITH_MULI, value_of(e, count), value_of(e, step),
                                        e->body->loop);
    operand sum = {.number = wf_add(base.number, product.number)};
    if (base.number == 0)
        return product;
    if (sum.number == WF_UNKNOWN)
        sum.value = wf_build_binary(where, WF_ARITH_ADDI, value_of(e, base), value_of(e, product),
                                    e->body->loop);
    return sum;
}

static operand number(int64_t value)
{
    return (operand){.number = value};
}

/* For a loop that has at least D trips. */
static void find_indices(emitter *e, wf_cursor where, int level)
{
    bounds *b = &e->bounds[level];
    int64_t distance = e->pipeline->distances[level];
    operand lower = operand_of(b->lower), step = operand_of(b->step);
    operand main_trips = number(wf_add(e->nest->levels[level].trips, -distance));
    if (main_trips.number == WF_UNKNOWN) {
        /* The last index that has D - 1 trips after it is the highest below this. */
        operand end = advance(e, where, operand_of(b->upper), number(1 - distance), step);
        operand span =
            advance(e, where, advance(e, where, end, number(-1), lower), number(-1), number(1));
        main_trips = step.number == 1
                         ? span
                         : operand_of(wf_build_binary(where, WF_ARITH_DIVUI, value_of(e, span),
                                                      b->step, e->body->loop));
    }
    operand tail = advance(e, where, lower, main_trips, step);
    b->last[0] = tail.value = value_of(e, tail);
    for (int64_t trip = 0; trip < distance; trip++) {
        if (!b->first[trip])
            b->first[trip] = value_of(e, advance(e, where, lower, number(trip), step));
        b->last[trip] = value_of(e, advance(e, where, tail, number(trip), step));
    }
    b->stride = value_of(e, advance(e, where, number(0), number(distance), step));
}

/* Whether each loop has at least D trips; NULL if that is known. */
static weft_value *build_guard(emitter *e, wf_cursor where)
{
    weft_value *all = NULL;
    for (int level = 0; level < e->nest->count; level++) {
        bounds *b = &e->bounds[level];
        int64_t trip = e->pipeline->distances[level] - 1;
        if (trip < 0 || e->nest->levels[level].trips != WF_UNKNOWN)
            continue;
        b->first[trip] =
            value_of(e, advance(e, where, operand_of(b->lower), number(trip), operand_of(b->step)));
        weft_value *own = wf_build_cmpi(where, WF_CMP_SLT, b->first[trip], b->upper, e->body->loop);
        all = all ? wf_build_binary(where, WF_ARITH_ANDI, all, own, e->body->loop) : own;
    }
    return all;
}

/* ---- Trips ---- */

static weft_value *index_of(const emitter *e, int level)
{
    return wf_body(e->nest->levels[level].loop)->arguments.items[0];
}

/* The new loops count in indices, whose sums cannot wrap as those of a narrow type might. */
static void set_index(emitter *e, wf_cloner *cloner, int level, weft_value *index)
{
    weft_value *old = index_of(e, level);
    if (!wf_as(old->type, WF_INDEX_TYPE)) {
        index = wf_build_index_cast(cloner->where, index, old->type, false, wf_defining_op(old));
        wf_name_after(index, old, "");
        WF_PUSH(e->body->arena, e->casts, wf_value_op(index));
    }
    wf_substitute(cloner, old, index);
}

/* The loads of one trip of the level, into each buffer's copy number `slot`. */
static void prefetch(emitter *e, wf_cursor where, int level, const indices *trip, int64_t slot)
{
    wf_cloner cloner = wf_cloner_at(e->body, where, NULL);
    for (int outer = level; outer != WF_NO_LEVEL; outer = e->nest->levels[outer].outer)
        set_index(e, &cloner, outer, trip->of[outer]);
    /* Only a level that restarts can load from what this trip of a loop around it has written. */
    for (size_t i = 0; i < e->body->roots.count && e->nest->levels[level].restarts; i++)
        if (e->pipeline->copies[i])
            wf_substitute(&cloner, e->body->roots.items[i].root->value, e->names[i][0]);
    for (size_t i = 0; i < e->body->ops.count; i++) {
        const wf_nest_op *op = &e->nest->ops[i];
        if (op->level != level || !wf_is_prefetched(e->pipeline, op))
            continue;
        wf_substitute(&cloner, e->body->roots.items[op->target].root->value,
                      e->names[op->target][slot]);
        wf_clone_with_inputs(&cloner, e->body->ops.items[i].op);
    }
}

/* `around` has the trips of the levels around it. */
static void prefetch_first_trips(emitter *e, wf_cursor where, int level, indices around)
{
    for (int64_t trip = 0; trip < e->pipeline->distances[level]; trip++) {
        around.of[level] = e->bounds[level].first[trip];
        prefetch(e, where, level, &around, trip);
    }
}

/* Whether the pipeline does the op's work elsewhere. */
static bool is_moved(const emitter *e, const weft_op *op)
{
    for (size_t i = 0; i < e->body->roots.count; i++) {
        const wf_loop_buffer *buffer = &e->body->roots.items[i];
        if (e->pipeline->copies[i] && (op == buffer->alloc || op == buffer->dealloc))
            return true;
    }
    for (size_t i = 0; i < e->body->ops.count; i++)
        if (e->body->ops.items[i].op == op)
            return wf_is_prefetched(e->pipeline, &e->nest->ops[i]);
    return wf_effect_of(op) == WF_EFFECT_PURE || wf_code(op) == WF_OP_WAIT;
}

static wf_value_vec clone_operands(wf_cloner *cloner, const weft_op *op, size_t first)
{
    wf_value_vec values = {0};
    for (size_t i = first; i < op->operand_count; i++)
        WF_PUSH(cloner->body->arena, values, wf_clone_value(cloner, wf_operand(op, i)));
    return values;
}

static void emit_level(emitter *e, wf_cloner *cloner, int level, indices now,
                       const indices *next_run);

/* Takes the values that the loop as written carries, and returns them for the next trip. `ahead` is
 * the trip to prefetch, or NULL. */
static wf_value_vec emit_trip(emitter *e, wf_cloner cloner, int level, indices now,
                              const indices *ahead, wf_value_vec carried)
{
    const weft_block *block = wf_body(e->nest->levels[level].loop);
    set_index(e, &cloner, level, now.of[level]);
    WF_EACH (weft_value *, value, carried)
        wf_substitute(&cloner, block->arguments.items[value - carried.items + 1], *value);
    for (size_t i = 0; i < e->body->roots.count; i++)
        if (e->pipeline->copies[i] && e->nest->buffers[i].level == level)
            wf_substitute(&cloner, e->body->roots.items[i].root->value, e->names[i][0]);
    WF_EACH_OP (op, block) {
        if (ahead && op == e->nest->levels[level].prefetch_before)
            prefetch(e, cloner.where, level, ahead, e->pipeline->distances[level]);
        int inner = wf_level_of_loop(e->nest, op);
        if (inner != WF_NO_LEVEL)
            emit_level(e, &cloner, inner, now, ahead);
        else if (op->next && !is_moved(e, op))
            wf_clone_with_inputs(&cloner, op);
    }
    for (size_t i = 0; i < e->body->roots.count; i++) {
        size_t copies = (size_t)e->pipeline->copies[i];
        if (copies < 2 || e->nest->buffers[i].level != level)
            continue;
        weft_value *used = e->names[i][0];
        memmove(e->names[i], e->names[i] + 1, (copies - 1) * sizeof(weft_value *));
        e->names[i][copies - 1] = used;
    }
    return clone_operands(&cloner, block->last, 0);
}

/* ---- Loops ---- */

static int64_t rotating_copies(const emitter *e, size_t buffer, int level)
{
    int64_t copies = e->pipeline->copies[buffer];
    return copies > 1 && wf_is_level_within(e->nest, e->nest->buffers[buffer].level, level) ? copies
                                                                                            : 0;
}

static wf_values with_buffers(const emitter *e, int level, wf_value_vec values)
{
    for (size_t i = 0; i < e->body->roots.count; i++)
        for (int64_t slot = 0; slot < rotating_copies(e, i, level); slot++)
            WF_PUSH(e->body->arena, values, e->names[i][slot]);
    return WF_VALUES_OF(values);
}

/* Takes the buffers' names from the arguments or results of a new loop, and returns the rest. */
static wf_value_vec take_buffers(emitter *e, int level, const weft_op *loop, bool from_results)
{
    static const char *const suffixes[] = {"_now", "_next", "_later"};
    wf_value_vec values = {0};
    for (size_t i = 0; i < loop->result_count; i++)
        WF_PUSH(e->body->arena, values,
                from_results ? wf_result(loop, i) : wf_body(loop)->arguments.items[i + 1]);
    size_t next = values.count = e->nest->levels[level].loop->result_count;
    for (size_t i = 0; i < e->body->roots.count; i++)
        for (int64_t slot = 0; slot < rotating_copies(e, i, level); slot++) {
            e->names[i][slot] = values.items[next++];
            if (!from_results)
                wf_name_after(e->names[i][slot], e->body->roots.items[i].root->value,
                              suffixes[wf_min(slot, 2)]);
        }
    return values;
}

static wf_value_vec emit_loop(emitter *e, const wf_cloner *outer, int level, indices now,
                              wf_value_vec carried)
{
    const bounds *b = &e->bounds[level];
    const weft_op *original = e->nest->levels[level].loop;
    weft_op *loop = wf_build_for(outer->where, b->lower, b->stride ? b->last[0] : b->upper, b->step,
                                 with_buffers(e, level, carried), original);
    loop->attributes = original->attributes;
    weft_block *block = wf_body(loop);
    WF_EACH (weft_value *, argument, wf_body(original)->arguments)
        wf_name_after(block->arguments.items[(*argument)->index], *argument, "");
    now.of[level] = block->arguments.items[0];
    indices ahead = now;
    if (b->stride) {
        ahead.of[level] =
            wf_build_binary(wf_at_end(block), WF_ARITH_ADDI, now.of[level], b->stride, original);
        wf_name_after(ahead.of[level], index_of(e, level), "_ahead");
    }
    carried = emit_trip(e, wf_cloner_at(e->body, wf_at_end(block), outer), level, now,
                        b->stride ? &ahead : NULL, take_buffers(e, level, loop, false));
    wf_build_yield(block, with_buffers(e, level, carried), original);
    return take_buffers(e, level, loop, true);
}

/* `next_run` is the next trip of the loops around it, or NULL. */
static void emit_level(emitter *e, wf_cloner *cloner, int level, indices now,
                       const indices *next_run)
{
    const weft_op *original = e->nest->levels[level].loop;
    int64_t distance = e->pipeline->distances[level];
    wf_value_vec carried = clone_operands(cloner, original, WF_FOR_CONTROL_OPERANDS);
    if (e->nest->levels[level].restarts) {
        prefetch_first_trips(e, cloner->where, level, now);
        next_run = NULL;
    }
    if (e->nest->levels[level].trips != distance)
        carried = emit_loop(e, cloner, level, now, carried);
    for (int64_t trip = 0; trip < distance; trip++) {
        indices ahead = next_run ? *next_run : now;
        ahead.of[level] = e->bounds[level].first[trip];
        now.of[level] = e->bounds[level].last[trip];
        carried = emit_trip(e, wf_cloner_at(e->body, cloner->where, cloner), level, now,
                            next_run ? &ahead : NULL, carried);
    }
    WF_EACH (weft_value *, value, carried)
        wf_substitute(cloner, wf_result(original, (size_t)(value - carried.items)), *value);
}

/* Returns the new allocs. */
static wf_value_vec allocate_copies(emitter *e, wf_cursor where)
{
    wf_value_vec made = {0};
    for (size_t i = 0; i < e->body->roots.count; i++) {
        const wf_loop_buffer *buffer = &e->body->roots.items[i];
        e->names[i][0] = buffer->root->value;
        for (int64_t slot = !buffer->dealloc; slot < e->pipeline->copies[i]; slot++) {
            wf_cloner cloner = wf_cloner_at(e->body, where, NULL);
            e->names[i][slot] = wf_result(wf_clone_with_inputs(&cloner, buffer->alloc), 0);
            if (slot)
                wf_name_after(e->names[i][slot], buffer->root->value,
                              wf_format(e->body->arena, "_%d", (int)slot + 1));
            WF_PUSH(e->body->arena, made, e->names[i][slot]);
        }
    }
    return made;
}

/* Returns what stands for the results of the outermost loop. */
static wf_value_vec emit_nest(emitter *e, wf_cursor where)
{
    weft_op *loop = e->body->loop;
    wf_value_vec allocs = allocate_copies(e, where), results = {0};
    indices first = {0};
    for (int level = 0; level < e->nest->count; level++) {
        if (!e->pipeline->distances[level])
            continue;
        find_indices(e, where, level);
        first.of[level] = e->bounds[level].first[0];
        if (!e->nest->levels[level].restarts)
            prefetch_first_trips(e, where, level, first);
    }
    wf_cloner cloner = wf_cloner_at(e->body, where, NULL);
    emit_level(e, &cloner, 0, first, NULL);
    WF_EACH (weft_value *, buffer, allocs)
        wf_build_dealloc(where, *buffer, wf_value_op(*buffer));
    for (size_t i = 0; i < loop->result_count; i++)
        WF_PUSH(e->body->arena, results, wf_clone_value(&cloner, wf_result(loop, i)));
    WF_EACH (weft_op *, cast, e->casts)
        if (!wf_result(*cast, 0)->uses)
            wf_op_erase(*cast);
    return results;
}

static void emit_guarded(emitter *e, weft_value *guard)
{
    weft_op *loop = e->body->loop;
    wf_term_vec types = {0};
    for (size_t i = 0; i < loop->result_count; i++)
        WF_PUSH(e->body->arena, types, wf_result(loop, i)->type);
    bool keeps_loop = wf_needs_fallback(e->nest, e->pipeline);
    weft_op *choice =
        wf_build_if(wf_before(loop), guard, WF_TERMS_OF(types), keeps_loop || types.count, loop);
    e->constants_at = wf_before(choice);
    wf_value_vec results = emit_nest(e, wf_at_end(wf_body(choice)));
    wf_build_yield(wf_body(choice), WF_VALUES_OF(results), loop);
    for (size_t i = 0; i < loop->result_count; i++) {
        wf_replace_uses(wf_result(loop, i), wf_result(choice, i));
        results.items[i] =
            keeps_loop ? wf_result(loop, i) : wf_operand(loop, WF_FOR_CONTROL_OPERANDS + i);
    }
    weft_block *otherwise = wf_region(choice, 1)->first;
    if (keeps_loop)
        wf_op_move(loop, wf_at_end(otherwise));
    else
        wf_op_erase(loop);
    if (otherwise)
        wf_build_yield(otherwise, WF_VALUES_OF(results), choice);
}

static weft_value *bound_as_index(emitter *e, wf_cloner *cloner, const weft_op *loop, size_t which)
{
    const wf_term *index = wf_scalar_type(wf_module_of(loop), WF_STR("index"));
    bool is_index = wf_same(wf_operand(loop, which)->type, index);
    if (!is_index && wf_loop_bound(loop, which) != WF_UNKNOWN)
        return value_of(e, number(wf_loop_bound(loop, which)));
    weft_value *bound = wf_clone_value(cloner, wf_operand(loop, which));
    return is_index
               ? bound
               : wf_build_index_cast(cloner->where, bound, index, wf_is_unsigned_loop(loop), loop);
}

void wf_emit_pipeline(const wf_for_nest *nest, const wf_loop_pipeline *pipeline)
{
    weft_op *loop = nest->body->loop;
    emitter *e = WF_NEW(nest->body->arena, emitter);
    *e = (emitter){nest, pipeline, nest->body, wf_before(loop),
                   .constants = {.arena = nest->body->arena}};
    wf_cloner cloner = wf_cloner_at(e->body, wf_before(loop), NULL);
    for (int level = 0; level < nest->count; level++) {
        const weft_op *own = nest->levels[level].loop;
        e->bounds[level].lower = bound_as_index(e, &cloner, own, 0);
        e->bounds[level].upper = bound_as_index(e, &cloner, own, 1);
        e->bounds[level].step = bound_as_index(e, &cloner, own, 2);
    }
    weft_value *guard = build_guard(e, wf_before(loop));
    if (guard) {
        emit_guarded(e, guard);
        return;
    }
    wf_value_vec results = emit_nest(e, wf_before(loop));
    for (size_t i = 0; i < results.count; i++)
        wf_replace_uses(wf_result(loop, i), results.items[i]);
    wf_op_erase(loop);
}
