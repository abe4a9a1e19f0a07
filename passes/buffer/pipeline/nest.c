/* Finds which buffers can rotate, and which loads can run ahead. */
#include "passes/buffer/pipeline/nest.h"

#include "ir/control.h"
#include "schedule/op_time.h"

enum {
    NOMINAL_CYCLES = 1000, /* for choosing buffers where a cost is not known */
    MOST_STEPS = 1024      /* over the ops outside a nest that use one of its buffers */
};

/* Of one op in an estimate, so that no sum of them overflows. */
#define MOST_CYCLES (INT64_C(1) << 40)

static bool is_within(const weft_op *op, const wf_nest_level *level)
{
    return wf_ancestor_in(op, wf_body(level->loop));
}

/* ---- Buffers ---- */

static bool is_view_of(const weft_value *value, const weft_value *whole)
{
    while (value != whole && wf_value_op(value) && wf_is_view(wf_value_op(value)) &&
           !wf_is_memref_view(wf_value_op(value)) &&
           wf_code(wf_value_op(value)) != WF_OP_REINTERPRET_CAST)
        value = wf_operand(wf_value_op(value), 0);
    return value == whole;
}

/* Whether the write replaces all of its operand, however large that is at run time. */
static bool fills_operand(const weft_op *op, wf_access_vec accesses, const wf_access *write)
{
    bool is_read = false;
    WF_EACH (const wf_access, access, accesses)
        is_read |= access->kind == WF_READ && access->view.root == write->view.root;
    return write->kind == WF_WRITE && ((wf_is_copy(op) && wf_copies_whole_operands(op)) ||
                                       (wf_code(op) == WF_OP_COMPUTE && !is_read));
}

static bool needs_old_value(const weft_op *op, wf_access_vec accesses, const wf_access *access)
{
    return access->kind == WF_READ || !(access->overwrites || fills_operand(op, accesses, access));
}

static wf_access_vec accesses_of_work(const wf_loop_body *body, const weft_op *op)
{
    wf_access_vec accesses = {0};
    if (wf_is_copy(op) || wf_is_compute(op))
        wf_append_own_accesses(body->buffers, op, body->arena, &accesses);
    return accesses;
}

/* Whether an op that runs between the nest and the reader, however control goes, replaces all that
 * the reader sees. */
static bool is_replaced_before(const wf_loop_body *body, const weft_op *reader, const wf_view *view,
                               int *steps)
{
    const weft_op *op = reader;
    while (++*steps <= MOST_STEPS) {
        bool is_earlier = op->previous;
        op = is_earlier ? op->previous : wf_parent(op);
        if (wf_ancestor_in(body->loop, op->block) == op ||
            (!is_earlier && !wf_lets_copies_pass(op)))
            return false;
        wf_access_vec accesses = accesses_of_work(body, op);
        WF_EACH (const wf_access, access, accesses)
            if (!needs_old_value(op, accesses, access) &&
                is_view_of(view->value, access->view.value))
                return true;
    }
    return false;
}

/* Whether no op outside the nest can see what the nest leaves in a buffer or a view of it. */
static bool is_dead_outside(const wf_for_nest *nest, const weft_value *value, int *steps)
{
    WF_EACH_USE (use, value) {
        const weft_op *op = wf_user(use);
        if (wf_code(op) == WF_OP_DEALLOC || is_within(op, &nest->levels[0]))
            continue;
        wf_access_vec accesses = accesses_of_work(nest->body, op);
        if (++*steps > MOST_STEPS ||
            (wf_is_view(op) ? !is_dead_outside(nest, wf_result(op, 0), steps) : !accesses.count))
            return false;
        WF_EACH (const wf_access, access, accesses)
            if (access->view.root == wf_root_of(nest->body->buffers, value) &&
                needs_old_value(op, accesses, access) &&
                !is_replaced_before(nest->body, op, &access->view, steps))
                return false;
    }
    return true;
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
            if (fills_operand(op->op, op->accesses, access) &&
                is_view_of(view->value, access->view.value))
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
            bool reads = needs_old_value(op->op, op->accesses, access);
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
                         : !is_dead_outside(nest, buffer->root->value, &(int){0})))
        return WF_NO_LEVEL;
    int level = nest->count - 1;
    while (level != WF_NO_LEVEL && !is_private_to(nest, level, index))
        level--;
    return level;
}

/* ---- Loads ---- */

/* An op that may write what the load reads, so many trips of a level before it; or NULL. With a gap
 * of 0, that is any op that comes before the load in the same trip of the level. */
static const weft_op *earlier_writer(const wf_for_nest *nest, const wf_loop_op *load, int level,
                                     int64_t gap)
{
    wf_loop_body *body = nest->body;
    wf_trip_fact fact = {nest->levels[level].loop, WF_TRIPS_BETWEEN, gap, gap};
    wf_trip_facts facts = {&fact, gap > 0};
    wf_op_access read = {load->op, load->accesses.items};
    WF_EACH (const wf_loop_op, op, body->ops) {
        if (!is_within(op->op, &nest->levels[level]) || (!gap && op >= load))
            continue;
        WF_EACH (const wf_access, access, op->accesses)
            if (wf_conflict_across_trips(access, read.access) &&
                !wf_are_apart(body->buffers, &body->exprs, facts, (wf_op_access){op->op, access},
                              read))
                return op->op;
    }
    return NULL;
}

/* An op that keeps the load from being issued during the level's previous run, or NULL. */
static const weft_op *writer_across_runs(const wf_for_nest *nest, const wf_loop_op *load, int level)
{
    const weft_op *writer = earlier_writer(nest, load, 0, 0);
    while (!writer && (level = nest->levels[level].outer) != WF_NO_LEVEL)
        writer = earlier_writer(nest, load, level, 1);
    return writer;
}

/* How many trips ahead the load may be issued. Sets the holder if an op limits that. */
static int64_t reach_of(wf_for_nest *nest, const wf_loop_op *load, int level,
                        const weft_op **holder)
{
    bool is_innermost = !nest->levels[level].height;
    const weft_op *outside = level ? writer_across_runs(nest, load, level) : NULL;
    *holder = outside && !is_innermost ? outside : earlier_writer(nest, load, level, 0);
    int64_t reach = 0, most = is_innermost ? WF_MOST_STAGES - 1 : 1;
    while (!*holder && reach < most && !(*holder = earlier_writer(nest, load, level, reach + 1)))
        reach++;
    nest->levels[level].restarts |= reach && outside;
    return reach;
}

/* Why the load cannot run ahead whatever the other trips write, or NULL. */
static const char *find_obstacle(const wf_for_nest *nest, const wf_loop_op *load, int level,
                                 const weft_op *earlier_user)
{
    const wf_loop_body *body = nest->body;
    if (level == WF_NO_LEVEL)
        return "its buffer cannot have a second copy: that takes an alloc that is not pinned, and "
               "whose contents no other trip or op after the loop needs";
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
            const weft_op *holder = buffer->level == WF_NO_LEVEL ? NULL : earlier_user;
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

int wf_level_of_loop(const wf_for_nest *nest, const weft_op *op)
{
    int level = nest->count - 1;
    while (level != WF_NO_LEVEL && nest->levels[level].loop != op)
        level--;
    return level;
}

/* Returns why the loop cannot be a level, or NULL. */
static const char *add_level(wf_for_nest *nest, weft_op *loop)
{
    int outer = wf_level_of_loop(nest, wf_parent(loop));
    if (nest->count == WF_MOST_LEVELS)
        return "it holds too many loops with copies";
    if (nest->count && outer == WF_NO_LEVEL)
        return "a loop with copies within it runs only under a condition";
    if (wf_trip_count(loop) == 0)
        return nest->count ? "a loop within it has no trips" : "it has no trips";
    for (size_t i = 0; i < WF_FOR_CONTROL_OPERANDS; i++)
        if (wf_inputs_of(nest->body, wf_operand(loop, i)))
            return "the bounds of a loop within it change from trip to trip";
    nest->levels[nest->count++] = (wf_nest_level){loop, outer, .trips = wf_trip_count(loop),
                                                  .prefetch_before = wf_body(loop)->last};
    for (int height = 1; outer != WF_NO_LEVEL; outer = nest->levels[outer].outer)
        nest->levels[outer].height = (int)wf_max(nest->levels[outer].height, height++);
    return NULL;
}

static const char *find_levels(wf_for_nest *nest)
{
    const char *why_not = add_level(nest, nest->body->loop);
    WF_EACH (const wf_loop_op, op, nest->body->ops)
        if (!why_not && wf_code(op->op) == WF_OP_FOR)
            why_not = add_level(nest, op->op);
    return why_not;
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

wf_for_nest *wf_read_nest(wf_loop_body *body, const char **why_not)
{
    wf_for_nest *nest = WF_NEW(body->arena, wf_for_nest);
    nest->body = body;
    *why_not = body->obstacle ? body->obstacle : find_levels(nest);
    if (*why_not)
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
