/* The report of a function on tensors, from its layouts. */
#include "report/gather.h"

#include "graph/usage.h"
#include "ir/calls.h"
#include "ir/type.h"
#include "schedule/baseline.h"
#include "target/cost.h"
#include "target/layout.h"

struct wf_tensor_gatherer {
    const wf_tensor_usages *usages; /* NULL after an error */
    wf_map warned;
};

/* Where a node lies on the report's axis: in cycles, or by its number if those are unknown. */
typedef struct axis {
    int64_t *starts, *ends;
} axis;

static bool takes_a_place(const wf_node *node)
{
    return node->kind != WF_NODE_DEALLOCATE && node->kind != WF_NODE_OTHER &&
           node->kind != WF_NODE_SCALAR;
}

static axis axis_of(const wf_gatherer *g, const wf_function_usage *usage, wf_function_report *f)
{
    size_t count = usage->lifetimes.graph->nodes.count;
    axis a = {WF_NEW_ARRAY(g->scratch, int64_t, count), WF_NEW_ARRAY(g->scratch, int64_t, count)};
    for (size_t i = 0; i < count; i++) {
        a.starts[i] = f->timed ? usage->at[i].start : f->length;
        f->length = a.ends[i] =
            a.starts[i] + (f->timed ? usage->at[i].cost.cycles
                                    : takes_a_place(&usage->lifetimes.graph->nodes.items[i]));
    }
    return a;
}

static void gather_time(wf_gatherer *g, const wf_function_usage *usage, wf_function_report *f)
{
    int64_t busy = 0, streaming = 0, gaps = 0;
    for (size_t i = 0; i < usage->lifetimes.graph->nodes.count; i++) {
        const wf_node *node = &usage->lifetimes.graph->nodes.items[i];
        const wf_node_usage *at = &usage->at[i];
        if (!at->cost.cycles)
            continue;
        wf_report_label label = wf_label_of_op(g, node->op);
        wf_activity activity = {.kind =
                                    wf_is_call_node(node) ? WF_ACTIVITY_CALL : WF_ACTIVITY_COMPUTE,
                                .op = label,
                                .start = at->start,
                                .end = at->start + at->cost.cycles};
        gaps += f->compute_lane.count && WF_LAST(f->compute_lane).end < at->start;
        WF_PUSH(g->lasting, f->compute_lane, activity);
        int64_t bytes = wf_max(at->cost.dram_bytes, 0);
        WF_PUSH(g->lasting, f->kinds, (wf_kind_total){label.name, 1, at->cost.cycles, bytes});
        busy += at->cost.cycles;
        if (!bytes)
            continue;
        int64_t cycles = wf_min(wf_max(wf_stream_cycles(&f->device, bytes), 1), at->cost.cycles);
        activity.kind = WF_ACTIVITY_STREAM;
        activity.end = at->start + cycles;
        activity.bytes = bytes;
        WF_PUSH(g->lasting, f->dma_lane, activity);
        streaming += cycles;
    }
    wf_tensor_cost total = usage->total;
    if (gaps)
        WF_PUSH(g->lasting, f->kinds,
                (wf_kind_total){WF_STR("gaps between ops"), gaps, total.cycles - busy, 0});
    f->counted = (wf_totals){.cycles = total.cycles,
                             .compute_cycles = busy,
                             .dma_cycles = streaming,
                             .dram_bytes = wf_max(total.dram_bytes, 0)};
    f->figures[WF_FIGURE_CYCLES] = total.cycles;
    f->figures[WF_FIGURE_COMPUTE_CYCLES] = busy;
    f->figures[WF_FIGURE_DMA_CYCLES] = streaming;
    f->figures[WF_FIGURE_DRAM_BYTES] = total.dram_bytes;
    f->figures[WF_FIGURE_SETUP_CYCLES] = usage->setup_cycles;
    f->figures[WF_FIGURE_FULL_CACHE_OPS] = (int64_t)usage->full_cache_ops;
    f->figures[WF_FIGURE_UNTIMED_OPS] = (int64_t)usage->untimed_ops;
}

static void explain_no_time(wf_gatherer *g, const wf_function_usage *usage, wf_function_report *f)
{
    const weft_op *op = usage->unknown_since;
    const weft_block *body = wf_body(usage->lifetimes.graph->func);
    f->gap = op->block != body || body->next ? WF_GAP_TRIPS
             : wf_is_call(op)                ? WF_GAP_CALLEE
                                             : WF_GAP_COST;
    f->gap_op = wf_label_of_op(g, op);
}

static int earliest_first(const void *left, const void *right)
{
    const wf_holder *a = left, *b = right;
    return a->start != b->start ? wf_compare(a->start, b->start)
                                : wf_compare(a->address, b->address);
}

static void add_holder(const wf_gatherer *g, wf_function_report *f, wf_holder holder)
{
    holder.address = (int64_t)f->holders.count; /* breaks ties until they are sorted */
    if (holder.bytes > 0 && holder.start < holder.end)
        WF_PUSH(g->lasting, f->holders, holder);
}

/* Of a tensor in L1. One with an ND layout is in blocks. */
static wf_holder_kind kind_of(const wf_term *type)
{
    wf_layout layout;
    if (!wf_as(type, WF_TENSOR_TYPE) || !wf_layout_read(wf_tensor_encoding(type), &layout))
        return WF_HOLDS_BLOCK_SHARDS;
    if (layout.interleaved)
        return WF_HOLDS_INTERLEAVED;
    return layout.axis == WF_SHARD_ROWS      ? WF_HOLDS_HEIGHT_SHARDS
           : layout.axis == WF_SHARD_COLUMNS ? WF_HOLDS_WIDTH_SHARDS
                                             : WF_HOLDS_BLOCK_SHARDS;
}

static void gather_holders(wf_gatherer *g, const wf_function_usage *usage, axis a,
                           wf_function_report *f)
{
    const wf_tensor_lifetimes *l = &usage->lifetimes;
    WF_EACH (wf_alias_set *const, each, l->sets) {
        const wf_alias_set *held = *each;
        if (l->l1_bytes[held->index] <= 0 || held->begin >= held->end)
            continue;
        const weft_value *value = held->first->value;
        wf_placed_tensor placed = wf_placed_tensor_of(value->type, &f->device);
        add_holder(g, f,
                   (wf_holder){.kind = kind_of(value->type),
                               .label = wf_label_of_value(g, value),
                               .start = a.starts[held->begin],
                               .end = a.ends[held->end - 1],
                               .bytes = l->l1_bytes[held->index],
                               .cores = wf_is_in_l1_shards(&placed) ? wf_shard_count(&placed) : 0});
    }
    for (size_t i = 0; i < l->graph->nodes.count; i++)
        if (usage->at[i].l1_bytes > usage->at[i].live_bytes)
            add_holder(g, f,
                       (wf_holder){.kind = WF_HOLDS_CALLEE,
                                   .label = wf_label_of_op(g, l->graph->nodes.items[i].op),
                                   .start = a.starts[i],
                                   .end = a.ends[i],
                                   .bytes = usage->at[i].l1_bytes - usage->at[i].live_bytes});
    wf_sort(f->holders.items, f->holders.count, sizeof(wf_holder), earliest_first);
    WF_EACH (wf_holder, holder, f->holders)
        holder->address = WF_UNKNOWN;
}

static void gather_l1(wf_gatherer *g, const wf_function_usage *usage, wf_function_report *f)
{
    const wf_tensor_lifetimes *l = &usage->lifetimes;
    axis a = axis_of(g, usage, f);
    f->figures[WF_FIGURE_L1_PEAK] = usage->peak;
    for (size_t i = 0; i < l->graph->nodes.count; i++)
        if (takes_a_place(&l->graph->nodes.items[i]))
            WF_PUSH(g->lasting, f->needs,
                    (wf_op_need){wf_label_of_op(g, l->graph->nodes.items[i].op),
                                 usage->at[i].l1_bytes, a.starts[i], a.ends[i]});
    if (f->timed)
        gather_holders(g, usage, a, f);
    if (usage->peak <= 0)
        return;
    size_t peak = usage->peak_node;
    f->peak_op = wf_label_of_op(g, l->graph->nodes.items[peak].op);
    WF_EACH (wf_alias_set *const, each, l->sets)
        if (l->l1_bytes[(*each)->index] > 0 && (*each)->begin <= peak && peak < (*each)->end)
            wf_add_at_peak(g, f, wf_label_of_value(g, (*each)->first->value),
                           l->l1_bytes[(*each)->index]);
    wf_add_at_peak(g, f, (wf_report_label){WF_STR("the callee's tensors"), f->peak_op.line},
                   usage->peak - usage->at[peak].live_bytes);
}

bool wf_gather_tensors(wf_gatherer *g, weft_op *func, wf_function_report *f)
{
    if (!g->tensors) {
        g->tensors = WF_NEW(g->scratch, struct wf_tensor_gatherer);
        *g->tensors = (struct wf_tensor_gatherer){
            wf_tensor_usages_of(g->scratch, wf_module_of(func)), {.arena = g->scratch}};
    }
    const wf_function_usage *usage =
        g->tensors->usages ? wf_usage_of_function(g->tensors->usages, func) : NULL;
    if (!usage || !usage->lifetimes.graph->tensors.count)
        return false;
    wf_warn_of_uncounted_tensors(usage, true, &g->tensors->warned);
    f->on_tensors = true;
    f->only_captures = wf_only_captures(usage);
    f->only_sets_up = wf_only_sets_up(usage) || f->only_captures;
    f->tensor_count = usage->lifetimes.graph->tensors.count;
    f->placed_count = usage->placed_count;
    f->l1_count = usage->l1_count;
    /* Where nothing is placed yet, any figure would be a guess. */
    if (!usage->placed_count)
        return true;
    f->timed = !usage->unknown_since;
    if (f->timed)
        gather_time(g, usage, f);
    else
        explain_no_time(g, usage, f);
    gather_l1(g, usage, f);
    const wf_baseline *before = wf_baseline_of(func);
    if (before) {
        f->figures[WF_FIGURE_CYCLES_BEFORE] = before->cycles;
        f->figures[WF_FIGURE_L1_PEAK_BEFORE] = before->l1_peak;
    }
    return true;
}
