#include "support/held.h"

static void keep(void *user, const weft_diagnostic *diagnostic)
{
    wf_held *held = user;
    weft_diagnostic kept = *diagnostic;
    kept.message = wf_str_c(held->arena, wf_str_of(kept.message));
    WF_PUSH(held->arena, held->diagnostics, kept);
}

bool wf_hold(wf_held *held, bool (*work)(void *user), void *user)
{
    wf_reporter *reporter = held->reporter;
    const wf_reporter before = *reporter;
    wf_guard guard;
    wf_guard_enter(&guard, reporter->heap);
    if (setjmp(guard.target)) {
        *held->reporter = before;
        wf_out_of_memory(before.heap);
    }
    reporter->handler = keep;
    reporter->user = held;
    bool result = work(user);
    *reporter = before;
    wf_guard_leave(&guard);
    return result;
}

void wf_deliver_held(const wf_held *held)
{
    WF_EACH (const weft_diagnostic, diagnostic, held->diagnostics)
        wf_deliver(held->reporter, diagnostic);
}
