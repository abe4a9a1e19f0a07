#include "schedule/in_flight.h"

#include "dialect/weft/weft.h"
#include "ir/control.h"
#include "ir/module.h"
#include "ir/type.h"

enum {
    FEW_ACCESSES = 8 /* to try one by one */
};

/* Bounds on some accesses. */
typedef struct hull {
    uint32_t first_group, last_group;
    const wf_root *root; /* NULL if they have several */
    wf_range range;
    bool writes;
} hull;

/* A weft.copy_region may have thousands of accesses, so these are sorted, under a binary tree of
 * hulls. The hull of items [begin, end) is at their middle. */
typedef struct wf_access_set {
    wf_access *items;
    size_t count;
    hull *hulls;
} access_set;

static hull hull_of(const wf_access *access)
{
    const wf_root *root = access->view.root;
    return (hull){root->group, root->group, root, wf_conflict_range(access),
                  access->kind != WF_READ};
}

static int compare_accesses(const void *left, const void *right)
{
    const wf_access *a = left, *b = right;
    int order = wf_compare(a->view.root->group, b->view.root->group);
    order = order ? order : wf_compare(a->view.root->index, b->view.root->index);
    order = order ? order : wf_compare(a->kind, b->kind);
    order = order ? order : wf_compare(a->view.elements.offset, b->view.elements.offset);
    order = order ? order : wf_compare(a->view.value->id, b->view.value->id);
    return order ? order
                 : wf_compare(wf_index_count(&a->view.elements), wf_index_count(&b->view.elements));
}

static hull build_hulls(access_set *set, size_t begin, size_t end)
{
    if (end - begin == 1)
        return hull_of(&set->items[begin]);
    size_t middle = begin + (end - begin) / 2;
    hull low = build_hulls(set, begin, middle), high = build_hulls(set, middle, end);
    return set->hulls[middle] =
               (hull){low.first_group, high.last_group, low.root == high.root ? low.root : NULL,
                      wf_range_join(low.range, high.range), low.writes || high.writes};
}

static bool may_reach(const hull *all, const hull *one)
{
    return all->first_group <= one->first_group && one->first_group <= all->last_group &&
           (all->writes || one->writes) &&
           (all->root != one->root || wf_ranges_meet(all->range, one->range));
}

/* Which access of a copy in flight conflicts with this one? */
typedef struct question {
    const wf_in_flight *queue;
    const wf_flight *flight;
    const weft_op *op;
    const wf_access *access;
} question;

static bool conflicts(const question *q, const wf_access *theirs)
{
    const wf_flight *flight = q->flight;
    const wf_in_flight *queue = q->queue;
    if (flight->is_from_earlier_trip ? !wf_conflict_across_trips(theirs, q->access)
                                     : !wf_conflict(theirs, q->access))
        return false;
    if (flight->aliases && wf_is_other_buffer(queue->carried, flight->aliases, theirs->view.root,
                                              q->access->view.root))
        return false;
    return !flight->is_dated ||
           !wf_are_apart(queue->buffers, queue->exprs, flight->date,
                         (wf_op_access){flight->copy, theirs}, (wf_op_access){q->op, q->access});
}

static const wf_access *scan(const question *q, size_t begin, size_t end)
{
    const wf_root *root = q->access->view.root;
    for (size_t i = begin; i < end; i++) {
        const wf_access *theirs = &q->flight->accesses->items[i];
        if (theirs->view.root->group == root->group && conflicts(q, theirs))
            return theirs;
    }
    return NULL;
}

static const wf_access *descend(const question *q, size_t begin, size_t end, const hull *bounds)
{
    if (end - begin <= FEW_ACCESSES)
        return scan(q, begin, end);
    size_t middle = begin + (end - begin) / 2;
    if (!may_reach(&q->flight->accesses->hulls[middle], bounds))
        return NULL;
    const wf_access *found = descend(q, begin, middle, bounds);
    return found ? found : descend(q, middle, end, bounds);
}

static const wf_access *find_conflict(const question *q)
{
    const access_set *set = q->flight->accesses;
    if (!set->hulls)
        return scan(q, 0, set->count);
    hull bounds = hull_of(q->access);
    return descend(q, 0, set->count, &bounds);
}

static wf_access_vec accesses_of(wf_in_flight *queue, const weft_op *op)
{
    queue->scratch.count = 0;
    wf_append_own_accesses(queue->buffers, op, queue->arena, &queue->scratch);
    return queue->scratch;
}

void wf_issue_copy(wf_in_flight *queue, const weft_op *copy)
{
    wf_access_vec accesses = accesses_of(queue, copy);
    access_set *set = WF_NEW(queue->arena, access_set);
    set->items = wf_duplicate(queue->arena, accesses.items, accesses.count * sizeof(wf_access));
    set->count = accesses.count;
    if (set->count > FEW_ACCESSES) {
        wf_sort(set->items, set->count, sizeof(wf_access), compare_accesses);
        set->hulls = WF_NEW_ARRAY(queue->arena, hull, set->count);
        build_hulls(set, 0, set->count);
    }
    wf_age_copies(queue, queue->depth - 1, 1);
    const wf_aliases *aliases = queue->carried ? wf_aliases_of(queue->carried, copy) : NULL;
    WF_PUSH(queue->arena, queue->flights, (wf_flight){copy, set, .aliases = aliases});
}

void wf_age_copies(wf_in_flight *queue, int64_t limit, int64_t issued)
{
    size_t kept = 0;
    WF_EACH (const wf_flight, flight, queue->flights)
        if (flight->age < limit) {
            queue->flights.items[kept] = *flight;
            queue->flights.items[kept++].age += issued;
        }
    queue->flights.count = kept;
}

const wf_flight *wf_youngest_flight(const wf_in_flight *queue)
{
    const wf_flight *youngest = NULL;
    WF_EACH (const wf_flight, flight, queue->flights)
        youngest = youngest && youngest->age < flight->age ? youngest : flight;
    return youngest;
}

/* A select between buffers hides which is which, but touches neither. */
static bool only_picks(const weft_op *op)
{
    return wf_tag_of(op) == WF_ARITH_SELECT && wf_is_memref(wf_result(op, 0)->type);
}

wf_hazard wf_hazard_for(wf_in_flight *queue, const weft_op *op)
{
    wf_hazard hazard = {0};
    wf_effect effect = queue->flights.count ? wf_effect_of(op) : WF_EFFECT_PURE;
    if (effect == WF_EFFECT_UNKNOWN && !only_picks(op))
        return (wf_hazard){.flight = wf_youngest_flight(queue)};
    if (effect != WF_EFFECT_COMPUTE && effect != WF_EFFECT_DEALLOC)
        return hazard;
    wf_access_vec own = accesses_of(queue, op);
    for (size_t i = queue->flights.count; i-- > 0;) {
        const wf_flight *flight = &queue->flights.items[i];
        if (hazard.flight && hazard.flight->age <= flight->age)
            continue;
        for (size_t k = 0; k < own.count && hazard.flight != flight; k++) {
            const wf_access *theirs = find_conflict(&(question){queue, flight, op, &own.items[k]});
            if (theirs)
                hazard = (wf_hazard){flight, own.items[k], theirs};
        }
    }
    return hazard;
}

bool wf_streams(const weft_op *op)
{
    return wf_code(op) == WF_OP_COMPUTE && wf_compute_stream_cycles(op) > 0;
}

bool wf_drains_when_async(const weft_op *op)
{
    return wf_effect_of(op) == WF_EFFECT_UNKNOWN && !wf_lets_copies_pass(op) && !only_picks(op);
}

bool wf_has_control_regions(const weft_op *op)
{
    return wf_runs_regions(op) && wf_effect_of(op) == WF_EFFECT_UNKNOWN;
}

bool wf_has_tagged_copies(const weft_op *func)
{
    const weft_op *op = func;
    while (op && !wf_is_tagged_dma(op))
        op = wf_next_in_function(op, func);
    return op;
}

static void run_op(wf_in_flight *queue, const weft_op *op)
{
    if (wf_is_copy(op))
        wf_issue_copy(queue, op);
    else if (queue->flights.count && wf_streams(op))
        wf_await_copies(queue, 0);
}

wf_needed_waits wf_implied_waits(const wf_buffers *buffers, int64_t depth, const weft_block *block,
                                 wf_arena *arena)
{
    wf_in_flight queue = {.buffers = buffers, .arena = arena, .depth = depth};
    wf_needed_waits waits = {0};
    WF_EACH_OP (op, block) {
        const wf_flight *awaited = wf_hazard_for(&queue, op).flight;
        if (awaited) {
            WF_PUSH(arena, waits, (wf_needed_wait){op, awaited->age});
            wf_await_copies(&queue, WF_LAST(waits).pending);
        }
        run_op(&queue, op);
    }
    if (queue.flights.count)
        WF_PUSH(arena, waits, (wf_needed_wait){NULL, 0});
    return waits;
}

/* Any other missing wait is a plain race. */
static const weft_op *first_pipelined_in(wf_in_flight *queue, const weft_block *block)
{
    queue->flights.count = 0;
    WF_EACH_OP (op, block) {
        wf_hazard hazard = wf_hazard_for(queue, op);
        if (hazard.theirs ? hazard.own.view.value && !(wf_is_distinct(hazard.own.view.root) &&
                                                       wf_is_distinct(hazard.theirs->view.root))
                          : hazard.flight && wf_lets_copies_pass(op))
            return op;
        if (wf_code(op) == WF_OP_WAIT)
            wf_await_copies(queue, wf_wait_pending(op));
        run_op(queue, op);
    }
    const weft_op *owner = wf_block_owner(block);
    return queue->flights.count && wf_lets_copies_pass(owner) ? owner : NULL;
}

const weft_op *wf_first_pipelined_op(const wf_buffers *buffers, int64_t depth, const weft_op *func)
{
    wf_arena *arena = wf_scratch_open(wf_module_heap(wf_module_of(func)));
    wf_in_flight queue = {.buffers = buffers, .arena = arena, .depth = depth};
    const weft_op *found = NULL;
    for (const weft_op *op = func; op && !found; op = wf_next_in_function(op, func))
        if (op == func || wf_has_control_regions(op))
            WF_EACH_CHILD_BLOCK (block, op)
                found = found ? found : first_pipelined_in(&queue, block);
    wf_arena_close(arena);
    return found;
}
