/* Follows a plan step by step, and sees that each read finds the data that it asks for. The checks
 * on the IR cannot tell: a program that reads rows which were overwritten is still a legal one. */
#include "plan/emit.h"

#include "ir/module.h"
#include "ir/names.h"

/* What has been written to a slab. Slices may arrive in any order, so they are counted: a part is
 * there once no gap is left between the lowest index and the highest. */
typedef struct contents {
    const wf_tensor *tensor; /* NULL if it is empty */
    size_t dim;
    wf_interval written;
    int64_t count;
} contents;

typedef struct checker {
    const wf_plan *plan;
    contents *slabs;
    const weft_op *op; /* to blame */
} checker;

/* Some of a tensor, in one slab. */
typedef struct region {
    const wf_tensor *tensor;
    size_t dim;
    wf_span span;
} region;

static region whole(const wf_tensor *tensor, size_t slab)
{
    return (region){tensor, WF_NO_DIM, {slab, {0, 1}}};
}

static void write_region(const checker *c, region r)
{
    contents *held = &c->slabs[r.span.slab];
    wf_interval part = r.span.part;
    if (held->tensor != r.tensor || held->dim != r.dim || r.dim == WF_NO_DIM)
        *held = (contents){r.tensor, r.dim, part, 0};
    held->written.begin = wf_min(held->written.begin, part.begin);
    held->written.end = wf_max(held->written.end, part.end);
    held->count += wf_length(part);
}

static bool holds(const checker *c, region r)
{
    const wf_slab *slab = &c->plan->slabs.items[r.span.slab];
    const contents *held = &c->slabs[r.span.slab];
    wf_interval left = held->written;
    if (!held->tensor || held->tensor->set != r.tensor->set || held->count != wf_length(left))
        return false;
    /* A rolling buffer keeps only its newest rows. */
    if (slab->dim != WF_NO_DIM)
        left.begin = wf_max(left.begin, left.end - slab->rows);
    if (held->tensor == r.tensor && held->dim == r.dim)
        return left.begin <= r.span.part.begin && r.span.part.end <= left.end;
    return wf_length(left) == wf_extent(held->tensor, held->dim);
}

static bool read_region(const checker *c, region r)
{
    return holds(c, r) ||
           wf_op_error(c->op,
                       "the plan would read %s here from a buffer that does not hold it; this is a "
                       "fault in weft, which another l1_bytes may avoid",
                       wf_spell_value(c->plan->arena, r.tensor->value));
}

static bool run_move(const checker *c, const wf_move *move)
{
    if (!read_region(c, (region){move->tensor, move->dim, {move->from, move->part}}))
        return false;
    write_region(c, (region){move->tensor, move->dim, {move->to, move->part}});
    return true;
}

static bool run_step(const checker *c, const wf_step *step)
{
    for (size_t i = 0; i < step->operand_count; i++) {
        const wf_operand_part *operand = &step->operands[i];
        for (size_t span = 0; span < operand->span_count && !operand->repeats; span++) {
            region r = {operand->tensor, operand->dim, operand->spans[span]};
            if (operand->input) {
                if (!read_region(c, r))
                    return false;
                continue;
            }
            size_t donor = c->plan->slabs.items[r.span.slab].overwrites;
            if (donor != WF_NONE)
                c->slabs[donor].tensor = NULL;
            write_region(c, r);
        }
    }
    return true;
}

bool wf_check_plan(const wf_plan *plan)
{
    const wf_kernels *kernels = plan->planner->kernels;
    checker c = {.plan = plan, .slabs = WF_NEW_ARRAY(plan->arena, contents, plan->slabs.count)};
    WF_EACH (wf_alias_set *const, set, kernels->sets)
        if (!(*set)->writer)
            write_region(&c, whole((*set)->first, (*set)->index));
    size_t next = 0;
    for (size_t i = 0; i <= plan->steps.count; i++) {
        const wf_step *step = i < plan->steps.count ? &plan->steps.items[i] : NULL;
        c.op = step ? step->kernel->main->op : WF_LAST(kernels->graph->nodes).op;
        for (; next < plan->moves.count && plan->moves.items[next].before == i; next++)
            if (!run_move(&c, &plan->moves.items[next]))
                return false;
        if (step && !run_step(&c, step))
            return false;
    }
    WF_EACH (wf_alias_set *const, set, kernels->sets)
        if ((*set)->is_result && !read_region(&c, whole((*set)->first, (*set)->index)))
            return false;
    return true;
}
