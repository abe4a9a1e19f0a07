/* The report of a function on tensors, from its layouts. */
#include "report/gather.h"

#include "graph/tensor_usage.h"

bool wf_gather_tensors(wf_gatherer *g, weft_op *func, wf_function_report *f)
{
    wf_tensor_usage usage = wf_tensor_usage_of(g->scratch, func, &f->device);
    if (!usage.tensor_count)
        return false;
    f->on_tensors = true;
    f->tensor_count = usage.tensor_count;
    f->placed_count = usage.placed_count;
    f->l1_count = usage.l1_count;
    f->length = (int64_t)usage.at.count;
    /* Where nothing is placed yet, 0 would be no answer. */
    if (!usage.placed_count)
        return true;
    f->figures[WF_FIGURE_L1_PEAK] = usage.peak;
    f->peak_op = wf_label_of_op(g, usage.peak_op);
    WF_EACH (const wf_op_usage, at, usage.at) {
        int64_t index = at - usage.at.items;
        WF_PUSH(g->lasting, f->needs,
                (wf_op_need){wf_label_of_op(g, at->op), at->bytes, index, index + 1});
    }
    WF_EACH (const wf_live_tensor, live, usage.live)
        wf_add_at_peak(g, f, wf_label_of_value(g, live->value), live->bytes);
    return true;
}
