/* Each alias group keeps its open reads and writes: those that no later write has covered. A list
 * that grows long has its older half summed up in two entries, for the copies and for the rest,
 * which conflict with anything in their range. That keeps the time linear, and costs only the
 * freedom to cross an op that is dozens of accesses away. */
#include "schedule/dependences.h"

#include <string.h>

enum {
    MOST_OPEN = 64
};

typedef struct entry {
    wf_access access;
    wf_range range;
    uint32_t task;
} entry;

typedef struct summary {
    bool used;
    const wf_root *root; /* NULL if they have several */
    wf_range range;
    uint32_t newest;
} summary;

typedef struct open_list {
    WF_VEC(entry) entries;
    summary copies, others;
} open_list;

typedef struct group_state {
    size_t epoch;
    open_list *reads, *writes;
} group_state;

struct wf_dependences {
    group_state *groups;
    size_t epoch;
    bool only_certain;
    /* The lists are kept apart from the problem's arena, which the search then reads in order. */
    wf_arena *list_arena, *arena;
    wf_order_problem *problem;
    wf_index_vec found; /* the copies that the current task follows */
    uint32_t newest_other;
};

wf_dependences *wf_dependences_create(wf_arena *arena, const wf_buffers *buffers)
{
    wf_dependences *dependences = WF_NEW(arena, wf_dependences);
    dependences->groups = WF_NEW_ARRAY(arena, group_state, buffers->group_count);
    dependences->list_arena = arena;
    return dependences;
}

void wf_dependences_only_certain(wf_dependences *dependences)
{
    dependences->only_certain = true;
}

void wf_dependences_restart(wf_dependences *dependences, wf_arena *arena, wf_order_problem *problem)
{
    dependences->epoch++;
    dependences->arena = arena;
    dependences->problem = problem;
}

static void empty(open_list *list)
{
    if (list) {
        list->entries.count = 0;
        list->copies.used = list->others.used = false;
    }
}

static group_state *group_of(wf_dependences *d, const wf_access *access)
{
    group_state *group = &d->groups[access->view.root->group];
    if (group->epoch != d->epoch) {
        empty(group->reads);
        empty(group->writes);
        group->epoch = d->epoch;
    }
    return group;
}

static bool is_copy(const wf_dependences *d, uint32_t task)
{
    return wf_is_copy_task(&d->problem->tasks.items[task]);
}

/* The tasks that are no copies keep their order, so the newest of them implies the rest. */
static void follow(wf_dependences *d, uint32_t task)
{
    if (is_copy(d, task))
        WF_PUSH(d->list_arena, d->found, task);
    else if (d->newest_other == WF_NO_TASK || task > d->newest_other)
        d->newest_other = task;
}

static bool may_meet(const wf_root *root, wf_range range, const entry *other)
{
    return root != other->access.view.root || wf_ranges_meet(range, other->range);
}

/* Whether all that conflicts with the older access also conflicts with the newer. */
static bool covers(const entry *newer, const entry *older)
{
    const wf_view *outer = &newer->access.view, *inner = &older->access.view;
    if (newer->access.kind == WF_READ || outer->root != inner->root)
        return false;
    if (!wf_is_static(&outer->elements))
        return wf_is_distinct(outer->root) && wf_index_count(&outer->elements) != 0;
    if (!wf_same_base(outer, inner))
        return false;
    wf_range own = wf_range_of(&outer->elements), theirs = wf_range_of(&inner->elements);
    return wf_same_elements(&outer->elements, &inner->elements) ||
           (wf_is_dense(&outer->elements) == WF_YES && own.first <= theirs.first &&
            theirs.last <= own.last);
}

static void follow_conflicts(wf_dependences *d, open_list *list, const entry *newer)
{
    if (!list)
        return;
    const summary *summaries[] = {&list->copies, &list->others};
    for (size_t i = 0; i < WF_COUNT_OF(summaries); i++)
        if (summaries[i]->used && may_meet(summaries[i]->root, summaries[i]->range, newer))
            follow(d, summaries[i]->newest);
    size_t kept = 0;
    WF_EACH (const entry, older, list->entries) {
        bool conflicts = may_meet(older->access.view.root, older->range, newer) &&
                         wf_conflict(&older->access, &newer->access);
        if (conflicts)
            follow(d, older->task);
        if (!conflicts || !covers(newer, older))
            list->entries.items[kept++] = *older;
    }
    list->entries.count = kept;
}

static void tie(wf_dependences *d, uint32_t earlier, uint32_t later)
{
    wf_indices *follows = &d->problem->tasks.items[later].follows;
    if (wf_follows(&d->problem->tasks.items[later], earlier))
        return;
    uint32_t *longer = WF_NEW_ARRAY(d->arena, uint32_t, follows->count + 1);
    for (size_t i = 0; i < follows->count; i++)
        longer[i] = follows->items[i];
    longer[follows->count] = earlier;
    *follows = (wf_indices){longer, follows->count + 1};
}

static void sum_up(wf_dependences *d, open_list *list, const entry *old)
{
    summary *sum = is_copy(d, old->task) ? &list->copies : &list->others;
    const wf_root *root = old->access.view.root;
    if (!sum->used)
        *sum = (summary){true, root, old->range, old->task};
    if (sum == &list->copies && sum->newest != old->task)
        tie(d, sum->newest, old->task);
    *sum = (summary){true, sum->root == root ? root : NULL, wf_range_join(sum->range, old->range),
                     old->task};
}

static void record(wf_dependences *d, const entry *newest)
{
    group_state *group = group_of(d, &newest->access);
    open_list **slot = newest->access.kind == WF_READ ? &group->reads : &group->writes;
    if (!*slot) {
        /* Most buffers never have two open accesses. */
        *slot = WF_NEW(d->list_arena, open_list);
        (*slot)->entries.items = WF_NEW(d->list_arena, entry);
        (*slot)->entries.capacity = 1;
    }
    open_list *list = *slot;
    if (list->entries.count == MOST_OPEN) {
        list->entries.count = MOST_OPEN / 2;
        WF_EACH (const entry, old, list->entries)
            if (!d->only_certain)
                sum_up(d, list, old);
        memcpy(list->entries.items, list->entries.items + MOST_OPEN / 2,
               MOST_OPEN / 2 * sizeof(entry));
    }
    WF_PUSH(d->list_arena, list->entries, *newest);
}

void wf_dependences_add(wf_dependences *d, const wf_access *accesses, size_t count)
{
    uint32_t task = (uint32_t)d->problem->tasks.count - 1;
    d->found.count = 0;
    d->newest_other = WF_NO_TASK;
    for (size_t i = 0; i < count; i++) {
        entry newer = {accesses[i], wf_conflict_range(&accesses[i]), task};
        group_state *group = group_of(d, &accesses[i]);
        follow_conflicts(d, group->writes, &newer);
        if (accesses[i].kind != WF_READ)
            follow_conflicts(d, group->reads, &newer);
    }
    if (d->newest_other != WF_NO_TASK)
        WF_PUSH(d->list_arena, d->found, d->newest_other);
    wf_sort_indices(&d->found);
    d->problem->tasks.items[task].follows = wf_keep_indices(d->arena, d->found);
    for (size_t i = 0; i < count; i++)
        record(d, &(entry){accesses[i], wf_conflict_range(&accesses[i]), task});
}
