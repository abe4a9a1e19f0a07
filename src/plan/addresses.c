/* Addresses for a plan's buffers. Scratch counts up from 0, and a buffer that overwrites another is
 * one item with it. */
#include "plan/plan.h"
#include "solve/pack/pack.h"

static const struct {
    int64_t first_try;            /* times the effort, for the least slack */
    int64_t items_per_effort;     /* more items than that raise it */
    size_t most_searched;         /* items, beyond which a tight packing is out of reach */
    int64_t slack, slack_if_many; /* as a share of the peak, at first */
} limits = {.first_try = 4,
            .items_per_effort = 64,
            .most_searched = 2000,
            .slack = 256,
            .slack_if_many = 32};

typedef struct packing {
    wf_plan *plan;
    WF_VEC(wf_pack_item) items;
    size_t *item_of;            /* by buffer */
    size_t first_chunk, chunks; /* the items of an input that is freed bit by bit */
} packing;

static bool takes_l1(const wf_plan_buffer *buffer)
{
    return buffer->in_l1 && buffer->first != WF_NONE &&
           !(buffer->is_primary && buffer->outer != WF_NONE);
}

static bool is_input_chunk(const wf_plan *plan, const wf_plan_buffer *buffer)
{
    const wf_alias_set *set = buffer->tensor->set;
    return buffer->part && set && set->is_given && wf_is_held(plan->planner, set) &&
           wf_has_flat_l1(plan->planner->device);
}

/* They lie end to end at the top, so that what they free joins the rest of the room. */
static bool pin_chunks(const packing *p, int64_t capacity)
{
    int64_t address = capacity;
    for (size_t i = p->chunks; i-- > 0;) {
        wf_pack_item *item = &p->items.items[p->first_chunk + i];
        address -= item->size;
        address -= address % item->alignment;
        item->address = address;
        item->pinned = true;
    }
    for (size_t i = 0; p->chunks && i < p->items.count; i++) {
        const wf_pack_item *other = &p->items.items[i];
        bool is_scratch = other->pinned && (i < p->first_chunk || i >= p->first_chunk + p->chunks);
        for (size_t k = p->first_chunk; is_scratch && k < p->first_chunk + p->chunks; k++)
            if (other->start < p->items.items[k].end && other->size > p->items.items[k].address)
                return false;
    }
    return address >= 0;
}

static packing packing_of(wf_plan *plan)
{
    int64_t alignment = plan->planner->device->l1_align;
    size_t most = plan->buffers.count + plan->steps.count;
    packing p = {plan,
                 {WF_NEW_ARRAY(plan->arena, wf_pack_item, most), 0, most},
                 .item_of = WF_NEW_ARRAY(plan->arena, size_t, plan->buffers.count)};
    for (size_t i = 0; i < plan->buffers.count; i++) {
        const wf_plan_buffer *buffer = &plan->buffers.items[i];
        p.item_of[i] = p.items.count;
        if (is_input_chunk(plan, buffer) && !p.chunks++)
            p.first_chunk = p.items.count;
        if (takes_l1(buffer) && buffer->overwrites == WF_NONE)
            WF_PUSH(
                plan->arena, p.items,
                (wf_pack_item){
                    (int64_t)buffer->first, (int64_t)buffer->last + 1, buffer->l1_bytes,
                    wf_max(alignment, wf_natural_alignment(wf_element_type(buffer->tensor->type))),
                    false, 0});
    }
    int64_t previous = 0;
    for (size_t i = 0; i < plan->steps.count; previous = plan->steps.items[i++].scratch) {
        const wf_step *step = &plan->steps.items[i];
        size_t result = step->kernel->outputs.count && !step->loops
                            ? step->operands[step->operand_count - 1].spans[0].buffer
                            : WF_NONE;
        const wf_plan_buffer *written = result == WF_NONE ? NULL : &plan->buffers.items[result];
        if (written && written->overwrites != WF_NONE) {
            p.item_of[result] = p.item_of[written->overwrites];
            p.items.items[p.item_of[result]].end = (int64_t)written->last + 1;
        }
        if (step->scratch && step->scratch == previous)
            WF_LAST(p.items).end++;
        else if (step->scratch)
            WF_PUSH(plan->arena, p.items,
                    (wf_pack_item){(int64_t)i, (int64_t)i + 1, step->scratch, 1, true, 0});
    }
    return p;
}

static bool pack(const packing *p, int64_t capacity, int64_t effort)
{
    wf_plan *plan = p->plan;
    size_t stuck;
    if (!pin_chunks(p, capacity) ||
        wf_pack(wf_arena_heap(plan->arena), p->items.items, p->items.count, capacity, effort,
                &stuck) != WF_PACK_FITS)
        return false;
    plan->l1_end = 0;
    WF_EACH (const wf_pack_item, item, p->items)
        plan->l1_end = wf_max(plan->l1_end, item->address + item->size);
    for (size_t i = 0; i < plan->buffers.count; i++)
        if (takes_l1(&plan->buffers.items[i]))
            plan->buffers.items[i].address = p->items.items[p->item_of[i]].address;
    return true;
}

bool wf_pack_plan_within(wf_plan *plan, int64_t capacity, int64_t effort)
{
    packing p = packing_of(plan);
    /* With an input at the top, the plan would take all the room that there is. */
    return !p.chunks && pack(&p, capacity, effort);
}

bool wf_pack_plan_low(wf_plan *plan, int64_t effort, int64_t limit)
{
    packing p = packing_of(plan);
    int64_t peak = plan->l1_peak, alignment = plan->planner->device->l1_align;
    bool is_large = p.items.count > limits.most_searched;
    if (!is_large && pack(&p, peak, effort))
        return peak <= limit;
    /* A little slack makes the search far easier, so most of the effort goes there. */
    int64_t slack = wf_max(peak / (is_large ? limits.slack_if_many : limits.slack), alignment);
    int64_t times = is_large ? 1
                             : wf_max(limits.first_try,
                                      (int64_t)p.items.count / limits.items_per_effort),
            steps = wf_min(effort, INT64_MAX / times) * times;
    for (; !pack(&p, wf_add_saturating(peak, slack), steps); steps = effort) {
        if (wf_add_saturating(peak, slack) >= limit)
            return false;
        slack = wf_add_saturating(slack, slack);
    }
    return plan->l1_end <= limit;
}
