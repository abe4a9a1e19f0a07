/* The copies that may be in flight at each op of a function whose waits are explicit, through its
 * loops and choices. Waits are chosen and checked on this one analysis. */
#ifndef WEFT_SCHEDULE_IN_FLIGHT_FLOW_H
#define WEFT_SCHEDULE_IN_FLIGHT_FLOW_H

#include "schedule/in_flight.h"

enum {
    WF_MOST_FLIGHTS = 1024 /* on all paths together; one path has no more than the queue's depth */
};

typedef struct wf_flow wf_flow;

/* Needs the positions of wf_number_ops, and stays valid while waits are added and erased. In a
 * function that is not weft.async, it follows only each memref.dma_start. */
wf_flow *wf_flow_of(wf_arena *arena, const wf_buffers *buffers, wf_carried *carried,
                    const weft_op *func, int64_t dma_depth);

wf_in_flight wf_empty_queue(wf_flow *flow);
/* At the start of a block, from the queue before its op. For a loop that is of any trip. */
wf_in_flight wf_flow_into(wf_flow *flow, const wf_in_flight *before, const weft_block *block);
/* Takes the queue from before an op to after it. */
void wf_flow_past(wf_flow *flow, wf_in_flight *queue, const weft_op *op);
/* Call it after changing the waits of a block. */
void wf_flow_forget(wf_flow *flow, const weft_block *block);
/* The first op after which there were over WF_MOST_FLIGHTS, which ends the analysis; or NULL. */
const weft_op *wf_flow_overflow(const wf_flow *flow);

#endif
