/* A function's figures: from the timeline if it works on buffers, and from its layouts if it works
 * on tensors. */
#include "report/gather.h"

#include "buffer/check.h"
#include "buffer/op_effect.h"
#include "dialect/affine_loop.h"
#include "dialect/weft/weft.h"
#include "ir/names.h"
#include "schedule/baseline.h"
#include "target/device_lookup.h"

static int compare_largest_first(const void *left, const void *right)
{
    const wf_holder *a = left, *b = right;
    return a->bytes != b->bytes ? wf_compare(b->bytes, a->bytes) : wf_compare(a->start, b->start);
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
            wf_add_at_peak(g, f, wf_label_of_value(g, lifetime->root->value), lifetime->bytes);
    if (l1->peak_op != func)
        wf_add_at_peak(g, f, (wf_report_label){WF_STR("scratch"), f->peak_op.line},
                       wf_l1_at(g->usage, l1->peak_op)->scratch);
}

static void gather_time(wf_gatherer *g, const weft_op *func, wf_function_report *f)
{
    const wf_function_time *time = wf_time_of_function(g->timeline, func);
    const wf_totals *totals = &time->totals;
    int64_t *figures = f->figures;
    f->timed = true;
    for (const weft_op *op = func; op; op = wf_next_in_function(op, func))
        f->has_loop |= wf_is_counted_loop(op);
    f->gap = time->gap;
    f->gap_op = wf_label_of_op(g, time->gap_op);
    f->counted = time->counted;
    figures[WF_FIGURE_CYCLES] = totals->cycles;
    figures[WF_FIGURE_LOWER_BOUND] = wf_lower_bound(g->timeline, func);
    figures[WF_FIGURE_COMPUTE_CYCLES] = totals->compute_cycles;
    figures[WF_FIGURE_DMA_CYCLES] = totals->dma_cycles;
    figures[WF_FIGURE_DRAM_BYTES] = totals->dram_bytes;
    figures[WF_FIGURE_SETUP_CYCLES] = time->setup_cycles;
    figures[WF_FIGURE_UNTIMED_OPS] = (int64_t)time->untimed_ops;
    const wf_baseline *before = wf_baseline_of(func);
    if (before) {
        figures[WF_FIGURE_CYCLES_BEFORE] = before->cycles;
        figures[WF_FIGURE_L1_PEAK_BEFORE] = before->l1_peak;
    }
}

static void derive_figures(wf_function_report *f)
{
    int64_t *figures = f->figures;
    figures[WF_FIGURE_TIME_NS] = wf_nanoseconds(figures[WF_FIGURE_CYCLES], &f->device);
    figures[WF_FIGURE_TIME_NS_BEFORE] =
        wf_nanoseconds(figures[WF_FIGURE_CYCLES_BEFORE], &f->device);
    figures[WF_FIGURE_STALL_CYCLES] =
        wf_add(figures[WF_FIGURE_CYCLES], wf_mul(figures[WF_FIGURE_COMPUTE_CYCLES], -1));
    figures[WF_FIGURE_L1_END] = figures[WF_FIGURE_L1_ADDRESS_END];
}

static int compare_names(const void *left, const void *right)
{
    const wf_str *a = &((const wf_kind_total *)left)->name,
                 *b = &((const wf_kind_total *)right)->name;
    int order = memcmp(a->data, b->data, a->length < b->length ? a->length : b->length);
    return order ? order : wf_compare((int64_t)a->length, (int64_t)b->length);
}

static int compare_slowest_first(const void *left, const void *right)
{
    const wf_kind_total *a = left, *b = right;
    return a->cycles != b->cycles ? wf_compare(b->cycles, a->cycles) : compare_names(a, b);
}

static void merge_kinds(wf_function_report *f)
{
    wf_sort(f->kinds.items, f->kinds.count, sizeof(wf_kind_total), compare_names);
    size_t count = 0;
    WF_EACH (const wf_kind_total, kind, f->kinds) {
        if (!count || !wf_str_equal(f->kinds.items[count - 1].name, kind->name)) {
            f->kinds.items[count++] = *kind;
            continue;
        }
        wf_kind_total *total = &f->kinds.items[count - 1];
        total->count = wf_add_saturating(total->count, kind->count);
        total->cycles = wf_add_saturating(total->cycles, kind->cycles);
        total->dram_bytes = wf_add_saturating(total->dram_bytes, kind->dram_bytes);
    }
    f->kinds.count = count;
    wf_sort(f->kinds.items, count, sizeof(wf_kind_total), compare_slowest_first);
}

static bool works_on_buffers(const wf_gatherer *g, const weft_op *func)
{
    for (const weft_op *op = func; op; op = wf_next_in_function(op, func))
        if (wf_is_copy(op) || wf_is_compute(op))
            return true;
    return wf_l1_lifetimes(g->usage, func).count > 0;
}

static wf_function_report gather_function(wf_gatherer *g, weft_op *func, wf_str file,
                                          wf_op_vec *on_buffers)
{
    wf_function_report f = {.label = {wf_keep_text(g, wf_symbol_of(func)), wf_op_line(func)},
                            .file = file,
                            .device = *wf_l1_of_function(g->usage, func)->device};
    for (size_t i = 0; i < WF_FIGURE_COUNT; i++)
        f.figures[i] = WF_UNKNOWN;
    f.figures[WF_FIGURE_L1_BUDGET] = f.device.l1_bytes;
    if (works_on_buffers(g, func) || !wf_gather_tensors(g, func, &f)) {
        WF_PUSH(g->scratch, *on_buffers, func);
        gather_time(g, func, &f);
        wf_events events = wf_events_of(g->timeline, func, g->scratch);
        wf_gather_events(g, func, events, &f);
        wf_gather_plan(g, func, events, &f);
        gather_l1(g, func, &f);
    }
    derive_figures(&f);
    merge_kinds(&f);
    wf_sort(f.at_peak.items, f.at_peak.count, sizeof(wf_holder), compare_largest_first);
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
    wf_op_vec on_buffers = {0};
    WF_WALK (op, module->root)
        if (wf_code(op) == WF_OP_FUNC && wf_body(op) && !wf_is_kernel_body(op))
            WF_PUSH(report->arena, report->functions, gather_function(&g, op, file, &on_buffers));
    wf_warn_of_unknown_spaces(g.buffers, on_buffers);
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
