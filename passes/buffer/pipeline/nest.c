/* Finds which buffers can rotate, and which loads can run ahead. */
#include "passes/buffer/pipeline/nest.h"

#include "ir/control.h"
#include "schedule/op_time.h"

enum {
    NOMINAL_CYCLES = 1000, /* for choosing buffers where a cost is not known */
    MOST_VIEWS = 256       /* of one buffer */
};

/* Of one op in an estimate, so that no sum of them overflows. */
#define MOST_CYCLES (INT64_C(1) << 40)

static bool is_within(const weft_op *op, const wf_nest_level *level)
{
    return wf_ancestor_in(op, wf_body(level->loop));
}

/* ---- Buffers ---- */

/* Whether all that uses the value outside the nest is views and deallocs. */
static bool is_unused_outside(const wf_for_nest *nest, const weft_value *value, int *views)
{
    WF_EACH_USE (use, value) {
        const weft_op *op = wf_user(use);
        if (wf_code(op) == WF_OP_DEALLOC || is_within(op, &nest->levels[0]))
            continue;
        if (!wf_is_view(op) || ++*views > MOST_VIEWS ||
            !is_unused_outside(nest, wf_result(op, 0), views))
            return false;
    }
    return true;
}

static bool is_view_of(const weft_value *value, const weft_value *whole)
{
    while (value != whole && wf_value_op(value) && wf_is_view(wf_value_op(value)) &&
           !wf_is_memref_view(wf_value_op(value)) &&
           wf_code(wf_value_op(value)) != WF_OP_REINTERPRET_CAST)
        value = wf_operand(wf_value_op(value), 0);
    return value == whole;
}

/* Whether the write replaces all of its operand, however large that is at run time. */
static bool fills_operand(const wf_loop_op *op, size_t buffer)
{
    return (wf_is_copy(op->op) && wf_copies_whole_operands(op->op)) ||
           (wf_code(op->op) == WF_OP_COMPUTE && !(op->reads >> buffer & 1));
}

static bool is_written_before(const wf_for_nest *nest, int level, const wf_loop_op *reader,
                              const wf_view *view, size_t buffer)
{
    const wf_loop_body *body = nest->body;
    wf_access_vec writes = {0};
    for (const wf_loop_op *op = body->ops.items; op < reader; op++) {
        if (!(op->writes >> buffer & 1) || op->op->block != wf_body(nest->levels[level].loop))
            continue;
        WF_EACH (const wf_access, access, op->accesses) {
            if (access->kind != WF_WRITE || access->view.root != view->root)
                continue;
            if (fills_operand(op, buffer) && is_view_of(view->value, access->view.value))
                return true;
            WF_PUSH(body->arena, writes, *access);
        }
    }
    const wf_view *whole = wf_view_of(body->buffers, view->root->value);
    return wf_writes_cover(body->buffers, writes.items, writes.count, view) ||
           wf_writes_cover(body->buffers, writes.items, writes.count, whole);
}

/* Whether each trip of the level reads only what it has written itself. */
static bool is_private_to(const wf_for_nest *nest, int level, size_t index)
{
    const wf_loop_buffer *buffer = &nest->body->roots.items[index];
    if (buffer->alloc->block == wf_body(nest->levels[level].loop))
        return true;
    WF_EACH (const wf_loop_op, op, nest->body->ops) {
        if (op->op == buffer->dealloc)
            continue;
        WF_EACH (const wf_access, access, op->accesses) {
            if (access->view.root != buffer->root)
                continue;
            bool reads =
                access->kind == WF_READ || !(access->overwrites || fills_operand(op, index));
            if (access->kind == WF_FREE || !is_within(op->op, &nest->levels[level]) ||
                (reads && !is_written_before(nest, level, op, &access->view, index)))
                return false;
        }
    }
    return true;
}

static int private_level(const wf_for_nest *nest, size_t index)
{
    const wf_loop_buffer *buffer = &nest->body->roots.items[index];
    if (!buffer->alloc ||
        (buffer->dealloc ? wf_code(wf_parent(buffer->alloc)) != WF_OP_FOR
                         : !is_unused_outside(nest, buffer->root->value, &(int){0})))
        return WF_NOT_PRIVATE;
    int level = nest->count - 1;
    while (level != WF_NOT_PRIVATE && !is_private_to(nest, level, index))
        level--;
    return level;
}

/* ---- Loads ---- */

/* An op that may write what the load reads, so many trips of a level before it; or NULL. With a gap
 * of 0, that is any op that comes before the load in the same trips. */
static const weft_op *earlier_writer(const wf_for_nest *nest, const wf_loop_op *load, int level,
                                     int64_t gap)
{
    wf_loop_body *body = nest->body;
    wf_trip_fact fact = {nest->levels[level].loop, WF_TRIPS_BETWEEN, gap, gap};
    wf_trip_facts facts = {&fact, gap > 0};
    wf_op_access read = {load->op, load->accesses.items};
    WF_EACH (const wf_loop_op, op, body->ops) {
        if (gap ? !is_within(op->op, &nest->levels[level]) : op >= load)
            continue;
        WF_EACH (const wf_access, access, op->accesses)
            if (wf_conflict_across_trips(access, read.access) &&
                !wf_are_apart(body->buffers, &body->exprs, facts, (wf_op_access){op->op, access},
                              read))
                return op->op;
    }
    return NULL;
}

/* How many trips ahead the load may be issued. Sets the holder if an op limits that. */
static int64_t reach_of(const wf_for_nest *nest, const wf_loop_op *load, int level,
                        const weft_op **holder)
{
    *holder = earlier_writer(nest, load, level, 0);
    for (int outer = 0; outer < level && !*holder; outer++)
        *holder = earlier_writer(nest, load, outer, 1);
    int64_t reach = 0, most = level == nest->count - 1 ? WF_MOST_STAGES - 1 : 1;
    while (!*holder && reach < most && !(*holder = earlier_writer(nest, load, level, reach + 1)))
        reach++;
    return reach;
}

/* Why the load cannot run ahead whatever the other trips write, or NULL. */
static const char *find_obstacle(const wf_for_nest *nest, const wf_loop_op *load, int level,
                                 const weft_op *earlier_user)
{
    const wf_loop_body *body = nest->body;
    if (level == WF_NOT_PRIVATE)
        return "its buffer cannot have a second copy: that takes an alloc that is not pinned, and "
               "that no other trip or op after the loop needs";
    if (load->op->block != wf_body(nest->levels[level].loop))
        return "it is not made exactly once for each use of its buffer";
    if (earlier_user)
        return "the trip uses its buffer before it";
    if ((wf_inputs_of(body, load->accesses.items[0].view.value) & ~(unsigned)WF_FROM_INDEX) ||
        (wf_inputs_of(body, load->accesses.items[1].view.value) & WF_FROM_STATE))
        return "what it copies does not follow from the loop indices";
    return NULL;
}

static void find_leading_loads(wf_for_nest *nest, size_t index)
{
    const wf_loop_body *body = nest->body;
    wf_nest_buffer *buffer = &nest->buffers[index];
    const weft_op *earlier_user = NULL;
    for (size_t i = 0; i < body->ops.count; i++) {
        const wf_loop_op *op = &body->ops.items[i];
        if (!((op->reads | op->writes) >> index & 1))
            continue;
        buffer->is_copied |= wf_is_copy(op->op);
        if (wf_is_simple_copy(op) && !(op->reads >> index & 1) && !buffer->held_load) {
            const weft_op *holder = buffer->level == WF_NOT_PRIVATE ? NULL : earlier_user;
            const char *why = find_obstacle(nest, op, buffer->level, earlier_user);
            int64_t reach = why ? 0 : reach_of(nest, op, buffer->level, &holder);
            if (reach) {
                nest->ops[i].is_leading = true;
                nest->ops[i].target = index;
                buffer->reach = buffer->reach ? wf_min(buffer->reach, reach) : reach;
                continue;
            }
            buffer->held_load = op->op;
            buffer->holder = holder;
            buffer->why_held =
                why ? why
                    : "it may read what an op just before it writes, on this trip or the last";
        }
        earlier_user = op->op;
    }
}

/* ---- Levels ---- */

static bool find_levels(wf_for_nest *nest, weft_op *innermost)
{
    const wf_loop_body *body = nest->body;
    nest->count = 1;
    for (const weft_op *op = innermost; op != body->loop; op = wf_parent(op))
        nest->count++;
    int loops = 1;
    WF_EACH (const wf_loop_op, op, body->ops)
        loops += wf_code(op->op) == WF_OP_FOR;
    if (loops != nest->count || loops > WF_MOST_LEVELS)
        return false;
    weft_op *loop = innermost;
    for (int level = nest->count; level-- > 0; loop = wf_parent(loop)) {
        if (wf_code(loop) != WF_OP_FOR || wf_trip_count(loop) == 0)
            return false;
        for (size_t i = 0; i < WF_FOR_CONTROL_OPERANDS; i++)
            if (wf_inputs_of(body, wf_operand(loop, i)))
                return false;
        nest->levels[level] = (wf_nest_level){loop, wf_trip_count(loop), wf_body(loop)->last};
    }
    return true;
}

static int64_t bounded(int64_t cycles)
{
    return cycles == WF_UNKNOWN ? NOMINAL_CYCLES : wf_min(cycles, MOST_CYCLES);
}

static void place_op(wf_for_nest *nest, wf_costs *costs, size_t index)
{
    weft_op *op = nest->body->ops.items[index].op;
    wf_nest_op *own = &nest->ops[index];
    own->level = nest->count - 1;
    while (!is_within(op, &nest->levels[own->level]))
        own->level--;
    own->is_copy = wf_is_copy(op);
    if (own->is_copy || wf_is_compute(op)) {
        wf_work_cost cost = wf_largest_cost(costs, op);
        int64_t runs = 1;
        for (weft_op *around = wf_parent(op); around != nest->levels[own->level].loop;
             around = wf_parent(around))
            runs = wf_mul(runs, wf_most_runs(around));
        own->cycles = bounded(wf_mul(cost.cycles, runs));
        own->stream_cycles = cost.stream_cycles ? bounded(wf_mul(cost.stream_cycles, runs)) : 0;
    }
    wf_nest_level *level = &nest->levels[own->level];
    if ((wf_is_compute(op) || wf_code(op) == WF_OP_FOR) && !level->prefetch_before->next)
        level->prefetch_before = wf_ancestor_in(op, wf_body(level->loop));
}

wf_for_nest *wf_read_nest(wf_loop_body *body, weft_op *innermost)
{
    wf_for_nest *nest = WF_NEW(body->arena, wf_for_nest);
    nest->body = body;
    if (!find_levels(nest, innermost))
        return NULL;
    nest->ops = WF_NEW_ARRAY(body->arena, wf_nest_op, body->ops.count);
    wf_costs costs = {body->buffers, body->device, &body->exprs};
    for (size_t i = 0; i < body->ops.count; i++)
        place_op(nest, &costs, i);
    for (size_t i = 0; i < body->roots.count; i++) {
        nest->buffers[i].level = private_level(nest, i);
        if (body->roots.items[i].root->space == WF_SPACE_L1)
            find_leading_loads(nest, i);
    }
    return nest;
}

bool wf_needs_fallback(const wf_for_nest *nest, const wf_loop_pipeline *pipeline)
{
    /* An outermost loop with less than one trip has nothing to do. */
    for (int level = 0; level < nest->count; level++)
        if (nest->levels[level].trips == WF_UNKNOWN && pipeline->distances[level] > (level == 0))
            return true;
    return false;
}
