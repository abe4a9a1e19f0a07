/* What the planner saved about a function, which its IR does not show. */
#include "report/gather.h"

#include "ir/func.h"
#include "schedule/baseline.h"

/* When each compute has the engine, in program order. */
typedef struct compute_time {
    const weft_op *op;
    int64_t start, end;
} compute_time;
typedef WF_VEC(compute_time) compute_times;

static compute_times time_computes(wf_arena *arena, wf_events events)
{
    compute_times times = {0};
    WF_EACH (const wf_event, event, events) {
        if (event->kind == WF_EVENT_COMPUTE)
            WF_PUSH(arena, times, (compute_time){event->op, event->start, event->end});
        else if (event->kind == WF_EVENT_STREAM && times.count && WF_LAST(times).op == event->op)
            WF_LAST(times).end = wf_max(WF_LAST(times).end, event->end);
    }
    return times;
}

void wf_gather_plan(wf_gatherer *g, const weft_op *func, wf_events events, wf_function_report *f)
{
    const wf_plan_summary *plan = wf_plan_summary_of(func);
    if (!plan)
        return;
    f->figures[WF_FIGURE_NEEDED_BYTES] = plan->needed_bytes;
    f->figures[WF_FIGURE_ROOFLINE_CYCLES] = plan->roofline_cycles;
    WF_EACH (const wf_excess_traffic, row, plan->excess)
        WF_PUSH(g->lasting, f->excess,
                (wf_excess_row){{wf_keep_text(g, row->name), row->line}, row->bytes});
    WF_EACH (const wf_sweep_point, point, plan->sweep)
        WF_PUSH(g->lasting, f->sweep, *point);
    compute_times times = time_computes(g->scratch, events);
    WF_EACH (const wf_cascade, cascade, plan->cascades) {
        if (cascade->last_compute >= times.count)
            break;
        const compute_time *first = &times.items[cascade->first_compute],
                           *last = &times.items[cascade->last_compute];
        WF_PUSH(g->lasting, f->cascades,
                (wf_cascade_bar){wf_label_of_op(g, first->op), wf_label_of_op(g, last->op),
                                 first->start, last->end, (int64_t)cascade->op_count,
                                 cascade->stripes});
    }
}
