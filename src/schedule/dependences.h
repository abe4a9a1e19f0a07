/* Which earlier ops of a stretch of code each op must follow. The ops are given in order, as
 * numbered tasks, and each answer is a short list that implies all the rest. */
#ifndef WEFT_SCHEDULE_DEPENDENCES_H
#define WEFT_SCHEDULE_DEPENDENCES_H

#include "buffer/effects.h"
#include "solve/order/order.h"

typedef struct wf_dependences wf_dependences;

wf_dependences *wf_dependences_create(wf_arena *arena, const wf_buffers *buffers);
/* For a bound, which may miss a dependence but must see no false one: ties nothing. */
void wf_dependences_only_certain(wf_dependences *dependences);
/* Forgets all tasks, and works on this problem from now on, in its arena. */
void wf_dependences_restart(wf_dependences *dependences, wf_arena *arena,
                            wf_order_problem *problem);
/* Sets `follows` for the problem's last task, which has these accesses. Where very many copies
 * access one buffer, it may also tie the older ones to their order. */
void wf_dependences_add(wf_dependences *dependences, const wf_access *accesses, size_t count);

#endif
