/* What is in L1 when. After what must be there and the scratch, two knapsacks fill the rest. The
 * first takes whole lifetimes, which never touch DRAM. The second takes the gap between two uses of
 * something that is in DRAM, so a tensor can be kept for a while, spilled, and loaded again. */
#include "plan/knapsack.h"
#include "plan/plan.h"

/* One use of a buffer. */
typedef struct visit {
    size_t step;
    wf_operand_part *operand;
    size_t gap; /* the item that would keep it until the next visit of the same part, or WF_NONE */
    size_t next;
    bool is_kept; /* an earlier visit has left it in L1 */
} visit;
typedef WF_VEC(visit) visit_vec;
typedef WF_VEC(wf_knapsack_item) item_vec;

enum {
    LOOK_BACK = 8 /* visits, for one of the same part */
};

static bool is_used(const wf_plan_buffer *buffer)
{
    return buffer->first != WF_NONE;
}

/* The primary buffer whose memory the step's result can take, or WF_NONE. In a chain, an earlier
 * kernel may have pieces left that read it. */
static size_t overwritten_buffer(const wf_plan *plan, const wf_step *step)
{
    size_t input = wf_is_cut_step(step) ? WF_NONE : wf_in_place_input(plan->planner, step->kernel);
    if (input == WF_NONE)
        return WF_NONE;
    size_t overwritten = step->operands[input].spans[0].buffer;
    return plan->buffers.items[overwritten].last == (size_t)(step - plan->steps.items) ? overwritten
                                                                                       : WF_NONE;
}

static size_t result_buffer(const wf_step *step)
{
    return step->operands[step->operand_count - 1].spans[0].buffer;
}

void wf_reserve(wf_plan *plan, bool grows_scratch)
{
    int64_t *taken = plan->taken;
    size_t count = plan->steps.count;
    WF_EACH (const wf_step, step, plan->steps) {
        size_t overwritten = overwritten_buffer(plan, step);
        if (overwritten != WF_NONE && plan->buffers.items[overwritten].in_l1 &&
            plan->buffers.items[result_buffer(step)].in_l1)
            plan->buffers.items[result_buffer(step)].overwrites = overwritten;
    }
    WF_EACH (const wf_plan_buffer, buffer, plan->buffers) {
        size_t first = buffer->overwrites == WF_NONE
                           ? buffer->first
                           : plan->buffers.items[buffer->overwrites].last + 1;
        if (!buffer->in_l1 || !is_used(buffer) || first > buffer->last)
            continue;
        taken[first] += buffer->l1_bytes;
        if (buffer->last < count)
            taken[buffer->last + 1] -= buffer->l1_bytes;
    }
    for (size_t i = 0; i < count; i++) {
        wf_step *step = &plan->steps.items[i];
        taken[i + 1] += taken[i];
        int64_t limit = wf_min(plan->budget / WF_SCRATCH_SHARE, plan->budget - taken[i]);
        if (grows_scratch)
            step->scratch = wf_kernel_scratch(plan->planner, step->kernel, limit);
        taken[i] += step->scratch;
    }
}

static visit_vec *visits_of_primaries(wf_plan *plan)
{
    visit_vec *visits = WF_NEW_ARRAY(plan->arena, visit_vec, plan->planner->kernels->sets.count);
    for (size_t i = 0; i < plan->steps.count; i++) {
        const wf_step *step = &plan->steps.items[i];
        for (wf_operand_part *operand = step->operands;
             operand < step->operands + step->operand_count; operand++) {
            wf_plan_buffer *buffer =
                operand->tensor ? &plan->buffers.items[operand->spans[0].buffer] : NULL;
            if (!buffer || buffer->in_l1 || operand->repeats)
                continue;
            WF_PUSH(plan->arena, visits[operand->spans[0].buffer],
                    (visit){i, operand, WF_NONE, WF_NONE, false});
            int64_t bytes = operand->tensor->obstacle
                                ? 0
                                : wf_span_traffic(step, operand, operand->spans[0].part);
            buffer->traffic =
                wf_add_saturating(buffer->traffic, bytes == WF_UNKNOWN ? INT64_MAX : bytes);
        }
    }
    return visits;
}

/* ---- Whole lifetimes ---- */

static void place_lifetimes(wf_plan *plan)
{
    const wf_planner *planner = plan->planner;
    size_t count = planner->kernels->sets.count,
           *item_of = WF_NEW_ARRAY(plan->arena, size_t, count),
           *buffer_of = WF_NEW_ARRAY(plan->arena, size_t, count);
    item_vec items = {0};
    for (size_t i = 0; i < count; i++) {
        const wf_plan_buffer *buffer = &plan->buffers.items[i];
        bool is_free = !buffer->in_l1 && buffer->traffic && planner->ranges[i].bytes &&
                       !planner->kernels->sets.items[i]->settled_by &&
                       (planner->freedom.stages || !buffer->tensor->is_untiled);
        item_of[i] = is_free ? items.count : WF_NO_ITEM;
        if (!is_free)
            continue;
        buffer_of[items.count] = i;
        WF_PUSH(plan->arena, items,
                (wf_knapsack_item){buffer->first, buffer->last + 1, buffer->l1_bytes,
                                   buffer->traffic, .overwrites = WF_NO_ITEM});
    }
    WF_EACH (const wf_step, step, plan->steps) {
        size_t overwritten = overwritten_buffer(plan, step);
        if (overwritten < count && result_buffer(step) < count &&
            item_of[result_buffer(step)] != WF_NO_ITEM)
            items.items[item_of[result_buffer(step)]].overwrites = item_of[overwritten];
    }
    wf_fill_knapsack(plan->arena, items.items, items.count, plan->taken, plan->steps.count + 1,
                     plan->budget);
    for (size_t i = 0; i < items.count; i++) {
        const wf_knapsack_item *item = &items.items[i];
        wf_plan_buffer *buffer = &plan->buffers.items[buffer_of[i]];
        buffer->in_l1 = item->chosen;
        buffer->room = item->room;
        if (item->chosen && item->overwrites != WF_NO_ITEM && items.items[item->overwrites].chosen)
            buffer->overwrites = buffer_of[item->overwrites];
    }
}

/* ---- Gaps ---- */

bool wf_can_stage(const wf_plan *plan, const wf_operand_part *operand)
{
    const wf_tensor *tensor = operand->tensor;
    if (!tensor || operand->repeats || tensor->obstacle ||
        plan->buffers.items[operand->spans[0].buffer].in_l1 || tensor->set->is_updated ||
        tensor->set->space == WF_SPACE_HOST || tensor->storage.kind == WF_STORED_SHARDED)
        return false;
    if ((tensor->layout && operand->spans[0].part) || wf_element_count(tensor->type) == 0)
        return false;
    const wf_kernel_input *input = operand->input;
    if (!input)
        return !tensor->producer->row->dram_results && !tensor->producer->row->in_place;
    return !input->why_streams &&
           (input->touched == WF_UNKNOWN || input->touched >= wf_element_count(tensor->type));
}

static bool is_same_part(const wf_operand_part *a, const wf_operand_part *b)
{
    return (!a->spans[0].part || a->tensor == b->tensor) &&
           wf_same_box(a->spans[0].part, b->spans[0].part);
}

static void offer_gaps(wf_plan *plan, visit_vec *visits, item_vec *items)
{
    size_t *gap_before = WF_NEW_ARRAY(plan->arena, size_t, visits->count);
    for (size_t i = 0; i < visits->count; i++) {
        const visit *later = &visits->items[i];
        const wf_operand_part *operand = later->operand;
        gap_before[i] = WF_NO_ITEM;
        for (size_t j = i;
             operand->input && wf_can_stage(plan, operand) && j-- > 0 && i - j <= LOOK_BACK;) {
            visit *earlier = &visits->items[j];
            if (earlier->gap != WF_NONE || !is_same_part(earlier->operand, operand) ||
                !wf_can_stage(plan, earlier->operand))
                continue;
            /* Two operands of one step need no gap, and share a copy if another gap makes one. */
            if (earlier->step == later->step)
                break;
            const wf_box *part = operand->spans[0].part;
            earlier->gap = gap_before[i] = items->count;
            earlier->next = i;
            WF_PUSH(plan->arena, *items,
                    (wf_knapsack_item){
                        earlier->step, later->step + 1,
                        wf_buffer_bytes(plan->planner->device, operand->tensor, part),
                        wf_max(wf_span_traffic(&plan->steps.items[later->step], operand, part), 0),
                        .overwrites = gap_before[j]});
            break;
        }
    }
}

/* A copy of the whole also serves the uses of parts that fall within its life. */
static size_t serve(wf_plan *plan, visit_vec *visits, size_t first, size_t last, size_t stage)
{
    size_t served = 0;
    const wf_plan_buffer *buffer = &plan->buffers.items[stage];
    for (size_t i = first; i < visits->count && visits->items[i].step <= last; i++) {
        visit *each = &visits->items[i];
        bool is_covered =
            !buffer->part || is_same_part(each->operand, visits->items[first].operand);
        if (i != first && (each->is_kept || !is_covered || !each->operand->input ||
                           each->operand->input->why_streams))
            continue;
        each->is_kept = true;
        each->operand->spans[0].buffer = stage;
        served++;
    }
    return served;
}

/* Whether its primary buffer must get the tensor even if no kernel reads it there. Elements with no
 * tile form are in DRAM only because no layout can put them in L1. */
static bool needs_store(const wf_tensor *tensor)
{
    const wf_alias_set *set = tensor->set;
    return set->settled_by && (!tensor->is_untiled || set->is_result || set->is_pinned);
}

/* One buffer in L1 for each run of gaps that were chosen. */
static void keep(wf_plan *plan, size_t primary, visit_vec *visits, const wf_knapsack_item *items)
{
    for (size_t i = 0; i < visits->count; i++) {
        const visit *first = &visits->items[i], *last = first;
        while (!first->is_kept && last->gap != WF_NONE && items[last->gap].chosen)
            last = &visits->items[last->next];
        if (last == first)
            continue;
        const wf_operand_part *what = first->operand;
        const wf_box *part = what->spans[0].part;
        size_t stage = wf_add_buffer(plan, what->tensor, part, first->step);
        plan->buffers.items[stage].last = last->step;
        size_t served = serve(plan, visits, i, last->step, stage);
        if (what->input)
            wf_add_copy(plan, first->step, primary, stage, what->tensor, part);
        else if (served < visits->count || needs_store(what->tensor))
            wf_add_copy(plan, first->step + 1, stage, primary, what->tensor, part);
        else
            plan->buffers.items[primary].first = WF_NONE;
    }
}

void wf_place(wf_plan *plan)
{
    size_t sets = plan->planner->kernels->sets.count;
    wf_reserve(plan, true);
    visit_vec *visits = visits_of_primaries(plan);
    place_lifetimes(plan);
    if (!plan->planner->freedom.stages || plan->planner->device->direct_reads)
        return;
    item_vec items = {0};
    for (size_t i = 0; i < sets; i++)
        if (!plan->buffers.items[i].in_l1 && visits[i].count > 1)
            offer_gaps(plan, &visits[i], &items);
    wf_fill_knapsack(plan->arena, items.items, items.count, plan->taken, plan->steps.count + 1,
                     plan->budget);
    for (size_t i = 0; items.items && i < sets; i++)
        keep(plan, i, &visits[i], items.items);
}
