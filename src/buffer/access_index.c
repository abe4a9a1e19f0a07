/* The accesses are listed by alias group and then by time. Above the list stands a binary tree
 * whose nodes hold the range of positions below them, so that a search skips whole stretches that
 * concern other parts of a buffer. */
#include "buffer/access_index.h"

#include "ir/module.h"

enum {
    OWN_STEPS = 256,
    SHARED_STEPS = 1 << 22,
    SHARED_STEPS_PER_ACCESS = 16
};

typedef struct time_list {
    uint32_t *times;
    size_t *starts; /* by group; one more holds the ops that may access whatever escapes */
    wf_range *tree; /* node 1 is the top, and the leaves start at `leaves` */
    size_t leaves;
} time_list;

struct wf_access_index {
    const wf_buffers *buffers;
    wf_arena *arena;
    const bool *wanted;
    WF_VEC(wf_timed_access) entries;
    wf_time_span *op_spans, *block_spans; /* by id */
    time_list all, writes;
    int64_t steps_left;
};

static uint32_t now(const wf_access_index *index)
{
    return (uint32_t)index->entries.count;
}

static void add_entry(wf_access_index *index, weft_op *op, wf_access access)
{
    WF_PUSH(index->arena, index->entries,
            (wf_timed_access){.access = access, .op = op, .time = now(index)});
}

static void add_own_entries(wf_access_index *index, weft_op *op, wf_access_vec *accesses)
{
    wf_effect effect = wf_effect_of(op);
    if (effect == WF_EFFECT_UNKNOWN && wf_code(op) != WF_OP_FOR && wf_code(op) != WF_OP_YIELD)
        add_entry(index, op, (wf_access){.kind = WF_WRITE});
    accesses->count = 0;
    wf_append_own_accesses(index->buffers, op, index->arena, accesses);
    WF_EACH (const wf_access, access, *accesses)
        if (access->view.value && index->wanted[access->view.root->group])
            add_entry(index, op, *access);
}

/* NOLINTNEXTLINE(misc-no-recursion): one level for each region, which WF_MAX_NESTING limits */
static void add_entries(wf_access_index *index, weft_op *op, wf_access_vec *accesses)
{
    index->op_spans[op->id].begin = now(index);
    add_own_entries(index, op, accesses);
    WF_EACH_CHILD_BLOCK (block, op) {
        index->block_spans[block->id].begin = now(index);
        WF_EACH_OP (inner, block)
            add_entries(index, inner, accesses);
        index->block_spans[block->id].end = now(index);
    }
    index->op_spans[op->id].end = now(index);
}

static size_t group_of(const wf_access_index *index, const wf_root *root)
{
    return root ? root->group : index->buffers->group_count;
}

/* Positions mean nothing from one root to another that it may be. */
static wf_range reach_of(const wf_view *view)
{
    bool comparable = view->root && wf_is_distinct(view->root);
    return comparable ? wf_view_range(view) : WF_ALL_POSITIONS;
}

static void grow_tree(const wf_access_index *index, time_list *list, size_t count)
{
    for (list->leaves = 1; list->leaves < count;)
        list->leaves *= 2;
    list->tree = WF_NEW_ARRAY(index->arena, wf_range, 2 * list->leaves);
    for (size_t i = 0; i < list->leaves; i++)
        list->tree[list->leaves + i] =
            i < count ? reach_of(&index->entries.items[list->times[i]].access.view)
                      : WF_NO_POSITIONS;
    for (size_t node = list->leaves; --node > 0;)
        list->tree[node] = wf_range_join(list->tree[2 * node], list->tree[2 * node + 1]);
}

/* A counting sort, after which each group's cursor has become the start of the next. */
static time_list list_times(const wf_access_index *index, bool writes_only)
{
    wf_arena *arena = index->arena;
    size_t groups = index->buffers->group_count + 1;
    time_list list = {.starts = WF_NEW_ARRAY(arena, size_t, groups + 2)};
    WF_EACH (const wf_timed_access, entry, index->entries)
        if (!writes_only || entry->access.kind != WF_READ)
            list.starts[group_of(index, entry->access.view.root) + 2]++;
    for (size_t group = 0; group < groups; group++)
        list.starts[group + 2] += list.starts[group + 1];
    size_t count = list.starts[groups + 1];
    list.times = WF_NEW_ARRAY(arena, uint32_t, count);
    WF_EACH (const wf_timed_access, entry, index->entries)
        if (!writes_only || entry->access.kind != WF_READ)
            list.times[list.starts[group_of(index, entry->access.view.root) + 1]++] = entry->time;
    grow_tree(index, &list, count);
    return list;
}

wf_access_index *wf_access_index_of(wf_arena *arena, const wf_buffers *buffers, const bool *wanted)
{
    wf_access_index *index = WF_NEW(arena, wf_access_index);
    index->buffers = buffers;
    index->arena = arena;
    index->wanted = wanted;
    index->op_spans = WF_NEW_ARRAY(arena, wf_time_span, buffers->module->op_count);
    index->block_spans = WF_NEW_ARRAY(arena, wf_time_span, buffers->module->block_count);
    /* Room for the most there can be: growing would leave copies behind in the arena. */
    index->entries.capacity = 2 * buffers->use_count + buffers->module->op_count;
    index->entries.items = wf_alloc(arena, index->entries.capacity * sizeof(wf_timed_access));
    add_entries(index, buffers->module->root, &(wf_access_vec){0});
    index->all = list_times(index, false);
    index->writes = list_times(index, true);
    index->steps_left = SHARED_STEPS + SHARED_STEPS_PER_ACCESS * (int64_t)now(index);
    return index;
}

wf_time_span wf_times_of_op(const wf_access_index *index, const weft_op *op)
{
    return index->op_spans[op->id];
}

wf_time_span wf_times_of_block(const wf_access_index *index, const weft_block *block)
{
    return index->block_spans[block->id];
}

wf_timed_access *wf_access_at(const wf_access_index *index, uint32_t time)
{
    return &index->entries.items[time];
}

bool wf_search_spend(wf_search *search, int64_t steps)
{
    search->steps += steps;
    if (search->steps > OWN_STEPS) {
        search->index->steps_left -= steps;
        search->gave_up |= search->index->steps_left < 0;
    }
    return !search->gave_up;
}

/* The first place in the group's part of the list whose time is at least this. */
static size_t place_of(const time_list *list, size_t group, uint32_t time)
{
    size_t low = list->starts[group], high = list->starts[group + 1];
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (list->times[middle] < time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void clear_leaf(time_list *list, const wf_timed_access *entry)
{
    size_t node = list->leaves + place_of(list, entry->access.view.root->group, entry->time);
    list->tree[node] = WF_NO_POSITIONS;
    while (node /= 2)
        list->tree[node] = wf_range_join(list->tree[2 * node], list->tree[2 * node + 1]);
}

void wf_remove_access(wf_access_index *index, wf_timed_access *entry)
{
    entry->removed = true;
    clear_leaf(&index->all, entry);
    if (entry->access.kind != WF_READ)
        clear_leaf(&index->writes, entry);
}

/* Walks along the leaves from one end of the span, over the widest nodes that it can skip. */
static wf_timed_access *search_group(wf_search *search, size_t group, wf_time_span span,
                                     bool forwards)
{
    const wf_access_index *index = search->index;
    const time_list *list = search->writes_only ? &index->writes : &index->all;
    wf_range wanted = reach_of(search->view);
    size_t low = place_of(list, group, span.begin), high = place_of(list, group, span.end);
    for (unsigned level = 0; low < high && wf_search_spend(search, 1);) {
        size_t leaf = forwards ? low : high - 1;
        if (wf_ranges_meet(list->tree[(list->leaves + leaf) >> level], wanted)) {
            if (level > 0) {
                level--;
                continue;
            }
            wf_timed_access *entry = wf_access_at(index, list->times[leaf]);
            if (!entry->access.view.root || wf_views_overlap(&entry->access.view, search->view))
                return entry;
        }
        size_t edge = forwards ? (low += (size_t)1 << level) : (high -= (size_t)1 << level);
        if (edge % ((size_t)2 << level) == 0)
            level++;
    }
    return NULL;
}

static wf_timed_access *search_from_end(wf_search *search, bool forwards)
{
    const wf_root *root = search->view->root;
    wf_time_span span = search->span;
    wf_timed_access *found = NULL;
    if (!root->is_constant && (root->escapes || !wf_is_distinct(root)))
        found = search_group(search, group_of(search->index, NULL), span, forwards);
    if (found)
        *(forwards ? &span.end : &span.begin) = found->time;
    wf_timed_access *nearer = search_group(search, root->group, span, forwards);
    found = nearer ? nearer : found;
    if (!found || search->gave_up)
        return NULL;
    if (forwards)
        search->span.begin = found->time + 1;
    else
        search->span.end = found->time;
    return found;
}

wf_timed_access *wf_first_access(wf_search *search)
{
    return search_from_end(search, true);
}

wf_timed_access *wf_last_access(wf_search *search)
{
    return search_from_end(search, false);
}
