/* A function's figures: from the timeline if it works on buffers, and from its layouts if it works
 * on tensors. */
#include "report/gather.h"

#include "graph/tensor_usage.h"
#include "ir/names.h"
#include "schedule/baseline.h"
#include "target/device_lookup.h"

static int compare_largest_first(const void *left, const void *right)
{
    const wf_holder *a = left, *b = right;
    return a->bytes != b->bytes ? wf_compare(b->bytes, a->bytes) : wf_compare(a->start, b->start);
}

static void add_at_peak(const wf_gatherer *g, wf_function_report *f, wf_label label, int64_t bytes)
{
    if (bytes > 0)
        WF_PUSH(g->lasting, f->at_peak,
                (wf_holder){.label = label, .start = (int64_t)f->at_peak.count, .bytes = bytes});
}

static void gather_l1(wf_gatherer *g, const weft_op *func, wf_function_report *f)
{
    const wf_function_l1 *l1 = wf_l1_of_function(g->usage, func);
    f->figures[WF_FIGURE_L1_PEAK] = l1->peak;
    WF_EACH (const wf_holder, holder, f->holders)
        if (f->addressed)
            f->figures[WF_FIGURE_L1_ADDRESS_END] = wf_max(f->figures[WF_FIGURE_L1_ADDRESS_END],
                                                          wf_add(holder->address, holder->bytes));
    if (l1->peak <= 0)
        return;
    uint32_t position = l1->peak_op->position;
    f->peak_op = wf_label_of_op(g, l1->peak_op);
    wf_lifetimes lifetimes = wf_l1_lifetimes(g->usage, func);
    WF_EACH (const wf_lifetime, lifetime, lifetimes)
        if (lifetime->start <= position && position < lifetime->end)
            add_at_peak(g, f, wf_label_of_value(g, lifetime->root->value), lifetime->bytes);
    if (l1->peak_op != func)
        add_at_peak(g, f, (wf_label){WF_STR("scratch"), f->peak_op.line},
                    wf_l1_at(g->usage, l1->peak_op)->scratch);
    wf_sort(f->at_peak.items, f->at_peak.count, sizeof(wf_holder), compare_largest_first);
}

static void gather_time(wf_gatherer *g, const weft_op *func, wf_function_report *f)
{
    const wf_function_time *time = wf_time_of_function(g->timeline, func);
    const wf_totals *totals = &time->totals;
    int64_t *figures = f->figures;
    f->gap = time->gap;
    f->gap_op = wf_label_of_op(g, time->gap_op);
    f->counted = time->counted;
    figures[WF_FIGURE_CYCLES] = totals->cycles;
    figures[WF_FIGURE_TIME_NS] = wf_nanoseconds(totals->cycles, &f->device);
    figures[WF_FIGURE_LOWER_BOUND] = wf_lower_bound(g->timeline, func);
    figures[WF_FIGURE_COMPUTE_CYCLES] = totals->compute_cycles;
    figures[WF_FIGURE_DMA_CYCLES] = totals->dma_cycles;
    figures[WF_FIGURE_STALL_CYCLES] = wf_add(totals->cycles, wf_mul(totals->compute_cycles, -1));
    figures[WF_FIGURE_DRAM_BYTES] = totals->dram_bytes;
    figures[WF_FIGURE_UNTIMED_OPS] = (int64_t)time->untimed_ops;
    const wf_baseline *before = wf_baseline_of(func);
    if (before) {
        figures[WF_FIGURE_CYCLES_BEFORE] = before->cycles;
        figures[WF_FIGURE_TIME_NS_BEFORE] = wf_nanoseconds(before->cycles, &f->device);
        figures[WF_FIGURE_L1_PEAK_BEFORE] = before->l1_peak;
    }
}

static void gather_tensors(wf_gatherer *g, const wf_tensor_usage *usage, wf_function_report *f)
{
    f->on_tensors = true;
    f->tensor_count = usage->tensor_count;
    f->placed_count = usage->placed_count;
    f->l1_count = usage->l1_count;
    f->length = (int64_t)usage->at.count;
    /* Where nothing is placed yet, 0 would be no answer. */
    if (!usage->placed_count)
        return;
    f->figures[WF_FIGURE_L1_PEAK] = usage->peak;
    f->peak_op = wf_label_of_op(g, usage->peak_op);
    WF_EACH (const wf_op_usage, at, usage->at)
        WF_PUSH(g->lasting, f->needs, (wf_op_need){wf_label_of_op(g, at->op), at->bytes});
    WF_EACH (const wf_live_tensor, live, usage->live)
        add_at_peak(g, f, wf_label_of_value(g, live->value), live->bytes);
}

static bool works_on_buffers(const wf_gatherer *g, const weft_op *func)
{
    for (const weft_op *op = func; op; op = wf_next_in_function(op, func))
        if (wf_has_trait(op, WF_IS_COPY) || wf_code(op) == WF_OP_COMPUTE)
            return true;
    return wf_l1_lifetimes(g->usage, func).count > 0;
}

static wf_function_report gather_function(wf_gatherer *g, weft_op *func, wf_str file)
{
    wf_function_report f = {.label = {wf_keep_text(g, wf_symbol_of(func)), wf_op_line(func)},
                            .file = file,
                            .device = *wf_l1_of_function(g->usage, func)->device};
    for (size_t i = 0; i < WF_FIGURE_COUNT; i++)
        f.figures[i] = WF_UNKNOWN;
    f.figures[WF_FIGURE_L1_BUDGET] = f.device.l1_bytes;
    wf_tensor_usage tensors = {0};
    if (!works_on_buffers(g, func))
        tensors = wf_tensor_usage_of(g->scratch, func, &f.device);
    if (tensors.tensor_count) {
        gather_tensors(g, &tensors, &f);
    } else {
        gather_time(g, func, &f);
        wf_gather_events(g, func, &f);
        gather_l1(g, func, &f);
    }
    return f;
}

static bool gather_module(wf_report_data *report, weft_module *module, wf_arena *scratch)
{
    wf_gatherer g = {.lasting = report->arena, .scratch = scratch, .draft = {.arena = scratch}};
    wf_settle_names(module);
    g.buffers = wf_buffers_of(scratch, module);
    g.usage = g.buffers ? wf_l1_usage_of(g.buffers) : NULL;
    if (!g.usage)
        return false;
    g.timeline = wf_timeline_of(g.usage);
    g.addresses = wf_addresses_of(g.usage, WF_ALL_ADDRESSES);
    g.loaded = WF_NEW_ARRAY(scratch, bool, g.buffers->roots.count);
    wf_str file = module->source ? wf_keep_text(&g, wf_str_of(module->source->name)) : (wf_str){0};
    WF_WALK (op, module->root)
        if (wf_code(op) == WF_OP_FUNC && wf_body(op))
            WF_PUSH(report->arena, report->functions, gather_function(&g, op, file));
    if (report->functions.count || report->device)
        return true;
    wf_devices devices = {.arena = scratch};
    const weft_op *first = wf_body(module->root)->first;
    const wf_device *device =
        wf_device_of(&devices, first && wf_has_trait(first, WF_IS_MODULE) ? first : module->root);
    report->device = device ? wf_duplicate(report->arena, device, sizeof *device) : NULL;
    return device != NULL;
}

bool wf_report_add(wf_report_data *report, weft_module *module)
{
    wf_arena *scratch = wf_scratch_open(wf_module_heap(module));
    bool gathered = gather_module(report, module, scratch);
    wf_arena_close(scratch);
    return gathered;
}
