#include "analysis/in_flight.h"

#include "ir/attr.h"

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

static const wf_access *scan(const wf_access *items, size_t count, const wf_access *access)
{
    for (size_t i = 0; i < count; i++)
        if (items[i].view.root->group == access->view.root->group && wf_conflict(&items[i], access))
            return &items[i];
    return NULL;
}

static const wf_access *descend(const access_set *set, size_t begin, size_t end,
                                const wf_access *access, const hull *bounds)
{
    if (end - begin <= FEW_ACCESSES)
        return scan(set->items + begin, end - begin, access);
    size_t middle = begin + (end - begin) / 2;
    if (!may_reach(&set->hulls[middle], bounds))
        return NULL;
    const wf_access *found = descend(set, begin, middle, access, bounds);
    return found ? found : descend(set, middle, end, access, bounds);
}

static const wf_access *find_conflict(const access_set *set, const wf_access *access)
{
    if (!set->hulls)
        return scan(set->items, set->count, access);
    hull bounds = hull_of(access);
    return descend(set, 0, set->count, access, &bounds);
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
    WF_PUSH(queue->arena, queue->flights, (wf_flight){copy, set, 0});
}

void wf_age_copies(wf_in_flight *queue, int64_t limit, int64_t issued)
{
    size_t kept = 0;
    WF_EACH (const wf_flight, flight, queue->flights)
        if (flight->age < limit)
            queue->flights.items[kept++] =
                (wf_flight){flight->copy, flight->accesses, flight->age + issued};
    queue->flights.count = kept;
}

wf_hazard wf_hazard_for(wf_in_flight *queue, const weft_op *op)
{
    wf_hazard hazard = {0};
    wf_effect effect = queue->flights.count ? wf_effect_of(op) : WF_EFFECT_PURE;
    bool waits_for_all = effect == WF_EFFECT_UNKNOWN;
    if (!waits_for_all && effect != WF_EFFECT_COMPUTE && effect != WF_EFFECT_DEALLOC)
        return hazard;
    wf_access_vec own = waits_for_all ? (wf_access_vec){0} : accesses_of(queue, op);
    for (size_t i = queue->flights.count; i-- > 0;) {
        const wf_flight *flight = &queue->flights.items[i];
        if (hazard.flight && hazard.flight->age <= flight->age)
            continue;
        if (waits_for_all)
            hazard.flight = flight;
        for (size_t k = 0; k < own.count && hazard.flight != flight; k++) {
            const wf_access *theirs = find_conflict(flight->accesses, &own.items[k]);
            if (theirs)
                hazard = (wf_hazard){flight, own.items[k], theirs};
        }
    }
    return hazard;
}

bool wf_streams(const weft_op *op)
{
    return wf_code(op) == WF_OP_COMPUTE && wf_int_or(wf_attr(op, "stream_cycles"), 0) > 0;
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
        if (wf_has_trait(op, WF_IS_COPY))
            wf_issue_copy(&queue, op);
        else if (queue.flights.count && wf_streams(op))
            wf_await_copies(&queue, 0);
    }
    if (queue.flights.count)
        WF_PUSH(arena, waits, (wf_needed_wait){NULL, 0});
    return waits;
}
