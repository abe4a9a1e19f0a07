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

static void add_at(wf_range_max *tree, size_t node, int64_t amount)
{
    tree->added[node] += amount;
    tree->largest[node] += amount;
}

/* This and wf_range_max_get climb from the range's two ends, and take in the siblings between. */
void wf_range_max_add(wf_range_max *tree, size_t begin, size_t end, int64_t amount)
{
    if (begin >= end)
        return;
    size_t left = tree->leaves + begin, right = tree->leaves + end - 1;
    add_at(tree, left, amount);
    if (left != right)
        add_at(tree, right, amount);
    for (; left / 2 != right / 2; left /= 2, right /= 2) {
        if (left % 2 == 0)
            add_at(tree, left + 1, amount);
        if (right % 2 == 1)
            add_at(tree, right - 1, amount);
        refresh(tree, left / 2);
        refresh(tree, right / 2);
    }
    for (size_t node = left / 2; node; node /= 2)
        refresh(tree, node);
}

int64_t wf_range_max_get(const wf_range_max *tree, size_t begin, size_t end)
{
    if (begin >= end)
        return INT64_MIN;
    size_t left = tree->leaves + begin, right = tree->leaves + end - 1;
    int64_t on_left = tree->largest[left], on_right = tree->largest[right];
    for (; left / 2 != right / 2; left /= 2, right /= 2) {
        on_left = wf_max(on_left, left % 2 == 0 ? tree->largest[left + 1] : INT64_MIN);
        on_right = wf_max(on_right, right % 2 == 1 ? tree->largest[right - 1] : INT64_MIN);
        on_left += tree->added[left / 2];
        on_right += tree->added[right / 2];
    }
    int64_t largest = wf_max(on_left, on_right);
    for (size_t node = left / 2; node; node /= 2)
        largest += tree->added[node];
    return largest;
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
