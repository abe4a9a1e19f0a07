/* What the user is told of a plan: remarks, and the summary that reports show. */
#include "plan/emit.h"

#include "ir/module.h"
#include "ir/names.h"
#include "plan/tile/explain.h"
#include "schedule/baseline.h"
#include "target/cost.h"

enum {
    MOST_EXCESS = 5 /* tensors that a report names */
};

static const char *name_of(const wf_plan *plan, const wf_tensor *tensor)
{
    return wf_spell_value(plan->arena, tensor->value);
}

/* ---- Remarks ---- */

static void explain_kernel(const wf_plan *plan, const wf_kernel *kernel)
{
    const weft_op *op = kernel->main->op;
    if (kernel->is_copy) {
        const wf_tensor *from = kernel->inputs.items[0].tensor;
        wf_op_remark(op, "%s is copied before its update, since %s", name_of(plan, from),
                     from->set->space == kernel->outputs.items[0]->set->space
                         ? "its old value is still needed"
                         : "the result is in another memory");
    }
    if (!kernel->is_copy && kernel->main->row->known && !kernel->main->is_explained)
        wf_op_remark(op, "'%s' is neither fused nor cut: %s", op->name->full,
                     wf_why_unexplained(plan->arena, kernel->main->row, op));
    if (kernel->is_nested)
        wf_op_remark(op, "'%s' needs no kernel: its inputs are made in their places",
                     op->name->full);
    if (kernel->why)
        wf_op_remark(op, "'%s' is no view: %s", op->name->full, kernel->why);
    wf_text others = {.arena = plan->arena};
    WF_EACH (const wf_kernel_op, each, kernel->ops)
        if (each->node != kernel->main && each->node->kind == WF_NODE_COMPUTE &&
            each->node->inputs.count)
            wf_putf(&others, "%s'%s' on line %u", others.length ? ", " : "",
                    each->node->op->name->full, wf_op_line(each->node->op));
    if (others.length)
        wf_op_remark(op, "'%s' is one kernel with %s", op->name->full, wf_text_c(&others));
}

static const char *why_streamed(const wf_plan *plan, const wf_step *step,
                                const wf_operand_part *operand)
{
    const wf_tensor *tensor = operand->tensor;
    if (operand->input && operand->input->why_streams)
        return operand->input->why_streams;
    if (tensor->set->is_updated)
        return "it is updated in place";
    if (tensor->storage.kind == WF_STORED_SHARDED)
        return "it is sharded in DRAM";
    if (!wf_can_stage(plan, operand))
        return tensor->pin ? tensor->pin
               : operand->input && operand->input->touched != WF_UNKNOWN
                   ? "only a part of it is read"
                   : "it can have no copy in L1";
    int64_t bytes = wf_buffer_bytes(plan->planner->device, tensor, operand->spans[0].part);
    int64_t l1_bytes = plan->planner->device->l1_bytes, budget = wf_min(plan->budget, l1_bytes);
    int64_t room = wf_max(budget - plan->taken[step - plan->steps.items], 0);
    if (bytes <= room)
        return "a copy would not make it faster";
    const char *within =
        budget < l1_bytes
            ? wf_format(plan->arena, " within the plan's budget of %s B", wf_grouped(budget).text)
            : "";
    return wf_format(plan->arena, "it needs %s B on each core, and %s B are free%s",
                     wf_grouped(bytes).text, wf_grouped(room).text, within);
}

/* What happens to a buffer. */
typedef struct history {
    size_t loads;
    bool is_stored, is_told;
} history;

static history *histories_of(const wf_plan *plan)
{
    history *histories = WF_NEW_ARRAY(plan->arena, history, plan->buffers.count);
    WF_EACH (const wf_plan_copy, copy, plan->copies) {
        histories[copy->to].loads++;
        histories[copy->from].is_stored = true;
    }
    return histories;
}

/* For an operand that is whole in L1. NULL if there is nothing new to say. */
static const char *how_held(const wf_plan *plan, const wf_step *step,
                            const wf_operand_part *operand, const history *past)
{
    const wf_plan_buffer *buffer = &plan->buffers.items[operand->spans[0].buffer];
    if (!operand->input)
        return past->is_stored ? "made in L1 and then stored" : "made in L1 and never stored";
    if (buffer->is_primary)
        return NULL;
    if (past->is_told || !past->loads)
        return "still in L1";
    if (past->loads > 1)
        return wf_format(plan->arena, "prefetched into L1 in %zu slices", past->loads);
    return buffer->first < (size_t)(step - plan->steps.items) ? "prefetched into L1"
                                                              : "loaded into L1";
}

static void explain_part_load(const weft_op *op, const char *name, const wf_operand_part *operand)
{
    size_t dim = wf_joined_dim(operand);
    int64_t loaded = wf_length(operand->spans[0].part->dims[dim]);
    wf_op_remark(op,
                 "%s of the %s indices of %s along dim %zu are loaded into L1 while the queue "
                 "would idle, and the rest is streamed",
                 wf_grouped(loaded).text,
                 wf_grouped(loaded + wf_length(operand->spans[1].part->dims[dim])).text, name, dim);
}

static void explain_ring(const weft_op *op, const char *name, const wf_plan_buffer *ring,
                         size_t dim)
{
    wf_op_remark(op, "%s is held %s of its %s indices along dim %zu at a time", name,
                 wf_grouped(wf_length(ring->part->dims[dim])).text,
                 wf_grouped(wf_shape(ring->tensor->type).items[dim]).text, dim);
}

static void explain_operand(const wf_plan *plan, const wf_step *step,
                            const wf_operand_part *operand, history *histories)
{
    const weft_op *op = step->kernel->main->op;
    const wf_plan_buffer *buffer = &plan->buffers.items[operand->spans[0].buffer];
    history *past = &histories[operand->spans[0].buffer];
    const char *name = name_of(plan, operand->tensor),
               *how = wf_is_cut_step(step) ? NULL : how_held(plan, step, operand, past);
    past->is_told = true;
    if (!buffer->in_l1)
        wf_op_remark(op, "%s is streamed: %s", name, why_streamed(plan, step, operand));
    else if (!operand->input && buffer->overwrites != WF_NONE)
        wf_op_remark(op, "%s overwrites %s in L1", name,
                     name_of(plan, plan->buffers.items[buffer->overwrites].tensor));
    else if (!plan->buffers.items[operand->spans[operand->span_count - 1].buffer].in_l1)
        explain_part_load(op, name, operand);
    else if (!operand->input && buffer->part && !wf_same_box(buffer->part, operand->spans[0].part))
        explain_ring(op, name, buffer, step->work->piece->loops->cut->loop);
    else if (how)
        wf_op_remark(op, "%s is %s", name, how);
}

static int64_t most_pieces(const wf_plan *plan, const wf_planned_chain *chain)
{
    int64_t counts[WF_LONGEST_CHAIN] = {0}, most = 0;
    for (size_t i = chain->first_step; i <= chain->last_step; i++)
        most = wf_max(most, ++counts[plan->steps.items[i].kernel->index - chain->spec.first]);
    return most;
}

void wf_explain_chains(const wf_plan *plan)
{
    wf_kernel *const *kernels = plan->planner->kernels->all.items;
    WF_EACH (const wf_planned_chain, chain, plan->chains) {
        const weft_op *first = kernels[chain->spec.first]->main->op,
                      *last = kernels[chain->spec.last]->main->op;
        int64_t pieces = most_pieces(plan, chain);
        if (chain->spec.first == chain->spec.last)
            wf_op_remark(first, "'%s' runs in %s pieces, to hold less in L1", first->name->full,
                         wf_grouped(pieces).text);
        else
            wf_op_remark(first,
                         "the kernels from '%s' to '%s' on line %u alternate, in up to %s "
                         "pieces each, to hold less in L1",
                         first->name->full, last->name->full, wf_op_line(last),
                         wf_grouped(pieces).text);
    }
}

static void explain_loops(const wf_plan *plan, const wf_step *step)
{
    const wf_tiling *tiling = step->loops->tiling;
    if (!tiling)
        wf_explain_copy_form(step);
    for (size_t i = 0; tiling && i < tiling->cascade->member_count; i++) {
        explain_kernel(plan, tiling->cascade->members[i].kernel);
        wf_explain_member(plan, step, i);
    }
}

void wf_explain_plan(const wf_plan *plan)
{
    if (!wf_wants_remarks(wf_module_of(plan->planner->kernels->graph->func)))
        return;
    wf_explain_chains(plan);
    history *histories = histories_of(plan);
    WF_EACH (const wf_step, step, plan->steps) {
        if (!wf_is_first_step(step) || (step->kernel->is_copy && wf_is_cut_step(step)))
            continue;
        if (step->loops) {
            explain_loops(plan, step);
            continue;
        }
        explain_kernel(plan, step->kernel);
        int64_t reread = wf_cost_of_step(plan, step).reread_bytes;
        if (reread)
            wf_op_remark(step->kernel->main->op,
                         "'%s' reads %s B again, since its own buffers and scratch hold too little",
                         step->kernel->main->op->name->full, wf_grouped(reread).text);
        for (size_t i = 0; !step->kernel->is_copy && i < step->operand_count; i++)
            if (step->operands[i].tensor && !step->operands[i].repeats)
                explain_operand(plan, step, &step->operands[i], histories);
    }
}

/* ---- The summary ---- */

static void add_copy_traffic(const wf_plan *plan, const wf_plan_copy *copy, int64_t *bytes)
{
    const wf_plan_buffer *sides[] = {&plan->buffers.items[copy->from],
                                     &plan->buffers.items[copy->to]};
    for (size_t i = 0; i < WF_COUNT_OF(sides); i++)
        if (!sides[i]->in_l1)
            bytes[sides[i]->tensor->set->index] = wf_add(bytes[sides[i]->tensor->set->index],
                                                         wf_part_bytes(copy->tensor, copy->part));
}

/* By set. */
static int64_t *traffic_of(const wf_plan *plan)
{
    int64_t *bytes = WF_NEW_ARRAY(plan->arena, int64_t, plan->planner->kernels->sets.count);
    WF_EACH (const wf_plan_copy, copy, plan->copies)
        add_copy_traffic(plan, copy, bytes);
    WF_EACH (const wf_step, step, plan->steps)
        for (const wf_operand_part *operand = step->operands;
             operand < step->operands + step->operand_count; operand++)
            for (const wf_span *span = operand->spans; span < operand->spans + operand->span_count;
                 span++)
                if (!plan->buffers.items[span->buffer].in_l1 &&
                    (step->loops || !plan->planner->device->direct_reads))
                    bytes[span->buffer] =
                        wf_add(bytes[span->buffer], wf_span_traffic(step, operand, span->part));
    return bytes;
}

static void find_excess(const wf_plan *plan, const wf_graph_needs *needs, wf_plan_summary *summary)
{
    const wf_kernels *kernels = plan->planner->kernels;
    weft_module *module = wf_module_of(kernels->graph->func);
    int64_t *excess = traffic_of(plan);
    WF_EACH (wf_tensor *const, tensor, kernels->graph->tensors)
        if ((*tensor)->set)
            excess[(*tensor)->set->index] = wf_add(excess[(*tensor)->set->index],
                                                   wf_mul(needs->bytes_of[(*tensor)->index], -1));
    while (summary->excess.count < MOST_EXCESS && kernels->sets.count) {
        size_t worst = 0;
        for (size_t i = 1; i < kernels->sets.count; i++)
            worst = excess[i] > excess[worst] ? i : worst;
        if (excess[worst] <= 0)
            return;
        const weft_value *value = kernels->sets.items[worst]->first->value;
        WF_PUSH(module->arena, summary->excess,
                (wf_excess_traffic){wf_str_of(wf_spell_value(module->arena, value)),
                                    wf_op_line(wf_defining_op(value)), excess[worst]});
        excess[worst] = 0;
    }
}

static void find_cascades(const wf_plan *plan, wf_plan_summary *summary)
{
    size_t step = 0, computes = 0;
    WF_EACH (const wf_planned_chain, chain, plan->chains) {
        for (; step < chain->first_step; step++)
            computes += !plan->steps.items[step].kernel->is_copy &&
                        !plan->steps.items[step].kernel->is_nested;
        WF_PUSH(wf_module_of(plan->planner->kernels->graph->func)->arena, summary->cascades,
                (wf_cascade){computes, computes + chain->last_step - chain->first_step,
                             chain->spec.last - chain->spec.first + 1, most_pieces(plan, chain)});
    }
}

/* What the caller has in L1 needs no DRAM traffic, nor does a constant that is read directly. */
static wf_graph_needs needs_outside_l1(const wf_plan *plan)
{
    const wf_graph *graph = plan->planner->kernels->graph;
    wf_graph_needs needs = wf_needs_of(graph);
    needs.dram_bytes = 0;
    WF_EACH (wf_tensor *const, tensor, graph->tensors) {
        int64_t *bytes = &needs.bytes_of[(*tensor)->index];
        if ((*tensor)->set && (plan->buffers.items[(*tensor)->set->index].in_l1 ||
                               (graph->device->direct_reads && (*tensor)->is_constant)))
            *bytes = 0;
        needs.dram_bytes = wf_add(needs.dram_bytes, *bytes);
    }
    return needs;
}

/* A copy within DRAM reads and writes its bytes in the time of one of the two. */
static int64_t bytes_copied_within_dram(const wf_plan *plan)
{
    int64_t bytes = 0;
    WF_EACH (const wf_step, step, plan->steps) {
        size_t result = step->operand_count - 1;
        if (step->loops && step->loops->form &&
            !plan->buffers.items[step->operands[result].spans[0].buffer].in_l1)
            bytes = wf_add_saturating(bytes, step->loops->traffic[result]);
    }
    return bytes;
}

static int64_t roofline_of(const wf_plan *plan, const wf_graph_needs *needs)
{
    const wf_device *device = plan->planner->device;
    int64_t tiled = 0;
    WF_EACH (wf_kernel *const, kernel, plan->planner->kernels->all)
        tiled = wf_add_saturating(tiled, wf_least_traffic(device, *kernel));
    int64_t bytes = needs->dram_bytes == WF_UNKNOWN
                        ? WF_UNKNOWN
                        : wf_max(needs->dram_bytes - bytes_copied_within_dram(plan), tiled);
    return wf_max(
        wf_stream_cycles(device, bytes),
        wf_ceil_div(wf_ceil_div(needs->flops, wf_device_cores(device)), device->flops_per_cycle));
}

wf_plan_summary *wf_summarize_plan(const wf_plan *plan)
{
    const wf_graph *graph = plan->planner->kernels->graph;
    wf_graph_needs needs = needs_outside_l1(plan);
    wf_plan_summary *summary = wf_new_plan_summary(graph->func);
    summary->scored_cycles =
        plan->planner->kernels->fusing.is_for_tiles ? WF_UNKNOWN : plan->cycles;
    summary->needed_bytes = needs.dram_bytes;
    summary->roofline_cycles = roofline_of(plan, &needs);
    find_excess(plan, &needs, summary);
    find_cascades(plan, summary);
    return summary;
}
