/* A knapsack over time, solved greedily: homes take their turn by the DRAM traffic that they save
 * for each byte of L1 and each op that they hold it for. So the short-lived results of a chain of
 * ops go first, and a constant that waits long for its one reader goes last. No one order of turns
 * is best for all graphs, so a few are tried, and the one that saves the most traffic is kept. */
#include "plan/placement.h"

typedef enum turn_order {
    DENSEST_FIRST,
    BUSIEST_FIRST,      /* by traffic for each op, so that small homes do not shut out large ones */
    EARLIEST_END_FIRST, /* fits the most where there is room for one at a time */
    TURN_ORDERS
} turn_order;

typedef struct candidate {
    wf_home *home;
    size_t computes; /* in its life */
    double priority;
} candidate;
typedef WF_VEC(candidate) candidate_vec;

static double priority_of(const candidate *c, turn_order order)
{
    if (order == EARLIEST_END_FIRST)
        return -(double)c->home->last;
    double bytes = order == DENSEST_FIRST ? (double)c->home->l1_bytes : 1;
    return (double)c->home->traffic / (bytes * (double)c->computes);
}

static int by_priority(const void *left, const void *right)
{
    const candidate *a = left, *b = right;
    if (a->priority > b->priority || a->priority < b->priority)
        return a->priority > b->priority ? -1 : 1;
    return wf_compare((int64_t)a->home->index, (int64_t)b->home->index);
}

static bool is_keepable(const wf_home *home)
{
    return home->first->is_untiled && !home->is_pinned && home->space == WF_SPACE_DRAM;
}

static candidate_vec candidates_of(const wf_tensor_graph *graph, bool with_open, bool with_untiled)
{
    size_t *computes_before = WF_NEW_ARRAY(graph->arena, size_t, graph->nodes.count + 1);
    for (size_t i = 0; i < graph->nodes.count; i++)
        computes_before[i + 1] =
            computes_before[i] + (graph->nodes.items[i].kind == WF_NODE_COMPUTE);
    candidate_vec candidates = {0};
    WF_EACH (wf_home *, each, graph->homes) {
        wf_home *home = *each;
        if (!home->traffic || !(home->ruler ? with_untiled && is_keepable(home) : with_open))
            continue;
        size_t computes = computes_before[home->last + 1] - computes_before[home->begin];
        WF_PUSH(graph->arena, candidates, (candidate){home, computes, 0});
    }
    return candidates;
}

/* Whether the home would be the donor of a result that has room of its own so far. */
static bool would_donate(const wf_tensor_graph *graph, const wf_home *home)
{
    const wf_node *node = &graph->nodes.items[home->last];
    if (!node->may_reuse)
        return false;
    WF_EACH (const wf_input, input, node->inputs)
        if (input->is_reusable && input->tensor->home == home)
            return node->results[0]->home->space == WF_SPACE_L1 && !wf_donor_at(graph, home->last);
    return false;
}

/* Starts afresh. Returns the traffic of the homes that are left out. */
static int64_t take_turns(const wf_tensor_graph *graph, candidate_vec candidates, turn_order order,
                          int64_t budget, int64_t *rooms)
{
    WF_EACH (candidate, c, candidates) {
        c->home->space = WF_SPACE_DRAM;
        c->priority = priority_of(c, order);
    }
    wf_sort(candidates.items, candidates.count, sizeof(candidate), by_priority);
    wf_range_max taken = wf_l1_taken(graph);
    int64_t traffic = 0;
    WF_EACH (const candidate, c, candidates) {
        wf_home *home = c->home;
        size_t begin = wf_own_begin(graph, home), end = home->last + !would_donate(graph, home);
        rooms[home->index] = wf_max(budget - wf_max(wf_range_max_get(&taken, begin, end), 0), 0);
        if (home->l1_bytes <= rooms[home->index]) {
            home->space = WF_SPACE_L1;
            wf_range_max_add(&taken, begin, end, home->l1_bytes);
        } else {
            traffic = wf_add_saturating(traffic, home->traffic);
        }
    }
    return traffic;
}

static const int64_t *place(const wf_tensor_graph *graph, candidate_vec candidates, int64_t budget)
{
    int64_t *rooms = WF_NEW_ARRAY(graph->arena, int64_t, graph->homes.count);
    int64_t least = candidates.count ? INT64_MAX : 0;
    turn_order best = DENSEST_FIRST;
    for (turn_order order = DENSEST_FIRST; least && order < TURN_ORDERS; order++) {
        int64_t traffic = take_turns(graph, candidates, order, budget, rooms);
        best = traffic < least ? order : best;
        least = wf_min(traffic, least);
    }
    if (least)
        take_turns(graph, candidates, best, budget, rooms);
    return rooms;
}

const int64_t *wf_place_homes(wf_tensor_graph *graph, int64_t budget, bool leaves_room)
{
    candidate_vec candidates = candidates_of(graph, true, leaves_room);
    const int64_t *rooms = place(graph, candidates, budget);
    WF_EACH (const candidate, c, candidates)
        if (c->home->ruler)
            c->home->space = WF_SPACE_DRAM;
    return rooms;
}

void wf_keep_untiled_homes(wf_tensor_graph *graph, int64_t budget)
{
    place(graph, candidates_of(graph, false, true), budget);
}
