/* The methods that wf_order_fastest combines. Each works at the runner's budget, and those with a
 * `limit` stop once the runner has spent that many steps. */
#ifndef WEFT_SOLVE_ORDER_SEARCH_H
#define WEFT_SOLVE_ORDER_SEARCH_H

#include "solve/order/runner.h"

/* The order with no overlap and next to the least L1: loads just in time, and stores at once. */
uint32_t *wf_frugal_order(wf_runner *runner);

/* Whether a copy may go ahead of a compute that it would hold up. */
typedef enum wf_patience {
    WF_NEVER_DELAY,
    WF_DELAY_FOR_NEXT, /* if the next compute needs it */
    WF_DELAY_FOR_ANY
} wf_patience;

typedef struct wf_greedy_rule {
    wf_patience patience;
    bool stores_first;
    bool backfill; /* a load may overtake a more urgent one that does not fit */
} wf_greedy_rule;

/* Runs a new order, made from one that fits by filling the queue's idle time. It fits too. */
wf_order_score wf_run_greedily(wf_runner *runner, const uint32_t *base, wf_greedy_rule rule);

/* These two change an order that fits, and never make it slower. */
/* Moves single tasks by up to `reach` places. True if that saved cycles. */
bool wf_improve_locally(wf_runner *runner, uint32_t *order, size_t reach, int64_t limit);
/* Moves each load down as far as costs no cycle. */
void wf_sink_loads(wf_runner *runner, uint32_t *order);

enum {
    WF_MOST_EXACT_TASKS = 32
};
/* Overwrites `order` with the fastest that fits in fewer than `cycles`, if it finds any. */
bool wf_search_exactly(wf_runner *runner, uint32_t *order, int64_t cycles, int64_t limit);

/* Runs the order of wf_order_by_moves. */
void wf_run_by_moves(wf_runner *runner, int64_t most_moves);

#endif
