/* The orders that weft finds for a problem. */
#ifndef WEFT_SOLVE_ORDER_ORDER_H
#define WEFT_SOLVE_ORDER_ORDER_H

#include "solve/order/problem.h"

/* If no order was found that fits, it is the one that came closest. */
typedef struct wf_order {
    uint32_t *tasks;        /* by position */
    uint32_t *freed_before; /* by buffer: a position, which may be the end; unless it is live out */
    int64_t *room;          /* by position: the L1 that could still be taken there */
    int64_t cycles, peak;
    bool fits;
} wf_order;

/* The fewest cycles that about `effort` counted steps can find, and then the least L1. It is the
 * input's order unless another is better. Time is near linear in the tasks and the effort. */
wf_order wf_order_fastest(wf_arena *arena, const wf_order_problem *problem, int64_t effort);
/* Each copy in turn goes up past at most `most_moves` computes, and stops at any copy, a
 * dependence or the budget. */
wf_order wf_order_by_moves(wf_arena *arena, const wf_order_problem *problem, int64_t most_moves);

#endif
