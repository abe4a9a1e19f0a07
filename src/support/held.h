/* Holding diagnostics back, for work that may be thrown away. */
#ifndef WEFT_SUPPORT_HELD_H
#define WEFT_SUPPORT_HELD_H

#include "support/diagnostic.h"

/* Start one as {.reporter = reporter, .arena = arena}. */
typedef struct wf_held {
    wf_reporter *reporter;
    wf_arena *arena;
    WF_VEC(weft_diagnostic) diagnostics;
} wf_held;

/* Returns work(user). What it reports is kept, and neither delivered nor counted. The sources
 * that it reports on must last until it is delivered. */
bool wf_hold(wf_held *held, bool (*work)(void *user), void *user);
/* Delivers all that was kept, in order. */
void wf_deliver_held(const wf_held *held);

#endif
