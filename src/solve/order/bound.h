/* A lower bound on the cycles of a problem of order.h. */
#ifndef WEFT_SOLVE_ORDER_BOUND_H
#define WEFT_SOLVE_ORDER_BOUND_H

#include "solve/order/problem.h"

/* No order that fits the budget takes fewer cycles, at any depth of the queue. It is at least the
 * busier engine's total. Takes O(n log n) time. */
int64_t wf_order_bound(wf_arena *arena, const wf_order_problem *problem);

#endif
