/* A segment tree in an array: node 1 is the root, and node n has the children 2n and 2n + 1. */
#include "support/range_max.h"

#include "support/checked.h"

typedef struct span {
    size_t node, begin, end;
} span;

static span whole(const wf_range_max *tree)
{
    return (span){1, 0, tree->leaves};
}

static span lower_half(span s)
{
    return (span){2 * s.node, s.begin, (s.begin + s.end) / 2};
}

static span upper_half(span s)
{
    return (span){2 * s.node + 1, (s.begin + s.end) / 2, s.end};
}

static void refresh(wf_range_max *tree, size_t node)
{
    tree->largest[node] =
        tree->added[node] + wf_max(tree->largest[2 * node], tree->largest[2 * node + 1]);
}

wf_range_max wf_range_max_create(wf_arena *arena, size_t count)
{
    size_t leaves = 1;
    while (leaves < count)
        leaves *= 2;
    return (wf_range_max){leaves, WF_NEW_ARRAY(arena, int64_t, 2 * leaves),
                          WF_NEW_ARRAY(arena, int64_t, 2 * leaves)};
}

void wf_range_max_fill(wf_range_max *tree, const int64_t *values, size_t count)
{
    for (size_t i = 0; i < tree->leaves; i++)
        tree->largest[tree->leaves + i] = i < count ? values[i] : 0;
    for (size_t node = tree->leaves - 1; node > 0; node--) {
        tree->added[node] = 0;
        refresh(tree, node);
    }
}

static void add(wf_range_max *tree, span s, size_t begin, size_t end, int64_t amount)
{
    if (end <= s.begin || s.end <= begin)
        return;
    if (begin <= s.begin && s.end <= end) {
        tree->added[s.node] += amount;
        tree->largest[s.node] += amount;
        return;
    }
    add(tree, lower_half(s), begin, end, amount);
    add(tree, upper_half(s), begin, end, amount);
    refresh(tree, s.node);
}

void wf_range_max_add(wf_range_max *tree, size_t begin, size_t end, int64_t amount)
{
    if (begin < end)
        add(tree, whole(tree), begin, end, amount);
}

/* `above` is what was added at the nodes above this one. */
static int64_t get(const wf_range_max *tree, span s, size_t begin, size_t end, int64_t above)
{
    if (end <= s.begin || s.end <= begin)
        return INT64_MIN;
    if (begin <= s.begin && s.end <= end)
        return above + tree->largest[s.node];
    above += tree->added[s.node];
    return wf_max(get(tree, lower_half(s), begin, end, above),
                  get(tree, upper_half(s), begin, end, above));
}

int64_t wf_range_max_get(const wf_range_max *tree, size_t begin, size_t end)
{
    return begin < end ? get(tree, whole(tree), begin, end, 0) : INT64_MIN;
}

/* One past the last place in the range that is above the limit, or 0. */
static size_t last_above(const wf_range_max *tree, span s, size_t begin, size_t end, int64_t limit)
{
    if (end <= s.begin || s.end <= begin || tree->largest[s.node] <= limit)
        return 0;
    if (s.end - s.begin == 1)
        return s.end;
    limit -= tree->added[s.node];
    size_t found = last_above(tree, upper_half(s), begin, end, limit);
    return found ? found : last_above(tree, lower_half(s), begin, end, limit);
}

size_t wf_range_max_reach(const wf_range_max *tree, size_t begin, size_t end, int64_t limit)
{
    size_t found = begin < end ? last_above(tree, whole(tree), begin, end, limit) : 0;
    return found ? found : begin;
}
