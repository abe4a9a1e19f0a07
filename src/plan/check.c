/* Follows a plan step by step, and sees that each read finds the data that it asks for. The checks
 * on the IR cannot tell: a program that reads rows which were overwritten is still a legal one. */
#include "plan/emit.h"

#include "ir/module.h"
#include "ir/names.h"
#include "plan/tile/check.h"

/* What has been written to a buffer. Slices may arrive in any order, so their elements are counted:
 * a part is there once they fill the box around them. */
typedef struct contents {
    const wf_tensor *tensor; /* NULL if it is empty */
    bool is_whole;
    wf_box written;
    int64_t elements;
    const wf_box
        *spoilt; /* the newest part that a result has been written over, with all before it */
} contents;

typedef struct checker {
    const wf_plan *plan;
    contents *buffers;
    const weft_op *op; /* to blame */
} checker;

/* Some of a tensor, in one buffer. */
typedef struct region {
    const wf_tensor *tensor;
    wf_span span;
} region;

static region whole(const wf_tensor *tensor, size_t buffer)
{
    return (region){tensor, {buffer, NULL}};
}

static void write_region(const checker *c, region r)
{
    contents *held = &c->buffers[r.span.buffer];
    const wf_box *part = r.span.part;
    if (held->tensor != r.tensor || held->is_whole || !part) {
        *held = (contents){.tensor = r.tensor, .is_whole = !part};
        held->written = part ? *part : held->written;
    }
    for (size_t dim = 0; part && dim < part->rank; dim++) {
        wf_interval *written = &held->written.dims[dim];
        *written = (wf_interval){wf_min(written->begin, part->dims[dim].begin),
                                 wf_max(written->end, part->dims[dim].end)};
    }
    held->elements += wf_part_elements(r.tensor, part);
}

static void spoil(contents *held, const wf_box *part)
{
    held->spoilt = part;
    held->tensor = part ? held->tensor : NULL;
}

static bool is_spoilt(const contents *held, const wf_box *part)
{
    for (size_t dim = 0; held->spoilt && part && dim < part->rank; dim++)
        if (part->dims[dim].begin >= held->spoilt->dims[dim].end)
            return false;
    return held->spoilt != NULL;
}

static bool holds(const checker *c, region r)
{
    const wf_plan_buffer *buffer = &c->plan->buffers.items[r.span.buffer];
    const contents *held = &c->buffers[r.span.buffer];
    if (!held->tensor || held->tensor->set != r.tensor->set || is_spoilt(held, r.span.part))
        return false;
    if (held->is_whole)
        return !buffer->part;
    wf_box left = held->written;
    if (held->elements != wf_part_elements(held->tensor, &left))
        return false;
    /* A rolling buffer keeps only its newest rows. */
    for (size_t dim = 0; buffer->part && dim < left.rank; dim++)
        left.dims[dim].begin =
            wf_max(left.dims[dim].begin, left.dims[dim].end - wf_length(buffer->part->dims[dim]));
    return wf_part_elements(held->tensor, &left) == wf_element_count(held->tensor->type) ||
           (held->tensor == r.tensor && wf_box_holds(&left, r.span.part));
}

static bool refuse(const checker *c, const wf_tensor *tensor)
{
    return wf_op_error(c->op,
                       "the plan would read %s here from a buffer that does not hold it; this is a "
                       "fault in weft, which another l1_bytes may avoid",
                       wf_spell_value(c->plan->arena, tensor->value));
}

static bool read_region(const checker *c, region r)
{
    return holds(c, r) || refuse(c, r.tensor);
}

static bool run_copy(const checker *c, const wf_plan_copy *copy)
{
    if (!read_region(c, (region){copy->tensor, {copy->from, copy->part}}))
        return false;
    write_region(c, (region){copy->tensor, {copy->to, copy->part}});
    return true;
}

static bool run_step(const checker *c, const wf_step *step)
{
    const wf_tensor *lost = step->loops && step->loops->tiling
                                ? wf_find_tiling_fault(c->plan->arena, step->loops->tiling)
                                : NULL;
    if (lost)
        return refuse(c, lost);
    if (!step->loops && step->work->piece->goes_on &&
        !read_region(c, whole(wf_partial_sums_of(step->kernel)->tensors, step->partial_sums)))
        return false;
    for (size_t i = 0; i < step->operand_count; i++) {
        const wf_operand_part *operand = &step->operands[i];
        for (size_t span = 0; span < operand->span_count && !operand->repeats; span++) {
            region r = {operand->tensor, operand->spans[span]};
            if (operand->input) {
                if (!read_region(c, r))
                    return false;
                continue;
            }
            size_t overwritten = c->plan->buffers.items[r.span.buffer].overwrites;
            if (overwritten != WF_NONE)
                spoil(&c->buffers[overwritten], r.span.part);
            write_region(c, r);
        }
    }
    return true;
}

bool wf_check_plan(const wf_plan *plan)
{
    const wf_kernels *kernels = plan->planner->kernels;
    checker c = {.plan = plan, .buffers = WF_NEW_ARRAY(plan->arena, contents, plan->buffers.count)};
    WF_EACH (wf_alias_set *const, set, kernels->sets)
        if (!(*set)->writer)
            write_region(&c, whole((*set)->first, (*set)->index));
    size_t next = 0;
    for (size_t i = 0; i <= plan->steps.count; i++) {
        const wf_step *step = i < plan->steps.count ? &plan->steps.items[i] : NULL;
        c.op = step ? step->kernel->main->op : WF_LAST(kernels->graph->nodes).op;
        for (; next < plan->copies.count && plan->copies.items[next].before == i; next++)
            if (!run_copy(&c, &plan->copies.items[next]))
                return false;
        if (step && !run_step(&c, step))
            return false;
    }
    WF_EACH (wf_alias_set *const, set, kernels->sets)
        if ((*set)->is_result && !read_region(&c, whole((*set)->first, (*set)->index)))
            return false;
    return true;
}
