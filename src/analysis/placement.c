/* A knapsack over time, solved greedily: homes take their turn by the DRAM traffic that they save
 * for each byte of L1 and each op that they hold it for. So the short-lived results of a chain of
 * ops go first, and a constant that waits long for its one reader goes last. */
#include "analysis/placement.h"

typedef struct candidate {
    wf_home *home;
    double density;
} candidate;

static int densest_first(const void *left, const void *right)
{
    const candidate *a = left, *b = right;
    if (a->density > b->density || a->density < b->density)
        return a->density > b->density ? -1 : 1;
    return wf_compare((int64_t)a->home->index, (int64_t)b->home->index);
}

/* For each time, how many computes come before it. */
static const size_t *count_computes(const wf_tensor_graph *graph)
{
    size_t *before = WF_NEW_ARRAY(graph->arena, size_t, graph->nodes.count + 1);
    for (size_t i = 0; i < graph->nodes.count; i++)
        before[i + 1] = before[i] + (graph->nodes.items[i].kind == WF_NODE_COMPUTE);
    return before;
}

const int64_t *wf_place_homes(wf_tensor_graph *graph, int64_t budget)
{
    const size_t *computes = count_computes(graph);
    WF_VEC(candidate) candidates = {0};
    WF_EACH (wf_home *, each, graph->homes) {
        wf_home *home = *each;
        if (home->ruler || home->traffic == 0)
            continue;
        size_t span = computes[home->last + 1] - computes[home->begin];
        double density = (double)home->traffic / ((double)home->l1_bytes * (double)span);
        WF_PUSH(graph->arena, candidates, (candidate){home, density});
    }
    wf_sort(candidates.items, candidates.count, sizeof(candidate), densest_first);

    wf_range_max taken = wf_l1_taken(graph);
    int64_t *rooms = WF_NEW_ARRAY(graph->arena, int64_t, graph->homes.count);
    WF_EACH (const candidate, next, candidates) {
        wf_home *home = next->home;
        int64_t room = wf_max(budget - wf_range_max_get(&taken, home->begin, home->last + 1), 0);
        rooms[home->index] = room;
        if (home->l1_bytes <= room) {
            home->space = WF_SPACE_L1;
            wf_range_max_add(&taken, home->begin, home->last + 1, home->l1_bytes);
        }
    }
    return rooms;
}
