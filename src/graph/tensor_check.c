#include "graph/tensor_check.h"

#include "graph/tensor_usage.h"
#include "ir/module.h"
#include "ir/names.h"

enum {
    MOST_NOTES = 3
};

/* Whether `earlier`, which may be NULL, has run whenever `op` does. It comes first in the text. */
static bool surely_precedes(const weft_op *earlier, const weft_op *op)
{
    return earlier && wf_ancestor_in(op, earlier->block);
}

static bool report_use(wf_arena *arena, const wf_tensor_step *step, const weft_value *value,
                       const weft_op *freed_by)
{
    const char *name = wf_spell_value(arena, value);
    if (step->kind == WF_STEP_DEALLOCATE)
        wf_op_error(step->op, "%s is deallocated twice", name);
    else
        wf_op_error(step->op, "%s is used after it was deallocated", name);
    if (freed_by->result_count)
        wf_op_note(freed_by, "this op frees its input, as its config has deallocate_activation");
    else if (wf_operand(freed_by, 0) != value)
        wf_op_note(freed_by, "its memory is freed here, through %s",
                   wf_spell_value(arena, wf_operand(freed_by, 0)));
    else
        wf_op_note(freed_by, "it is deallocated here");
    return false;
}

static bool check_uses(wf_arena *arena, const wf_tensor_lifetimes *l)
{
    /* The op that ended each tensor, and the one that freed each allocation. */
    const weft_op **ended = WF_NEW_ARRAY(arena, const weft_op *, l->tensors.count);
    const weft_op **freed = WF_NEW_ARRAY(arena, const weft_op *, l->allocations.count);
    WF_EACH (const wf_tensor_step, step, l->steps) {
        const weft_op *op = step->op;
        for (size_t i = 0; i < op->operand_count; i++) {
            const wf_tensor_life *life = wf_life_of(l, wf_operand(op, i));
            if (life && surely_precedes(ended[life->index], op))
                return report_use(arena, step, life->value, ended[life->index]);
            /* tt-mlir deallocates a tensor whose memory a convolution has freed. */
            if (life && step->kind != WF_STEP_DEALLOCATE &&
                surely_precedes(freed[life->allocation->index], op))
                return report_use(arena, step, life->value, freed[life->allocation->index]);
        }
        for (size_t i = 0; i < op->operand_count; i++) {
            const wf_tensor_life *life = wf_life_of(l, wf_operand(op, i));
            if (life && step->kind == WF_STEP_DEALLOCATE)
                ended[life->index] = op;
            if (life && wf_frees_allocation(l, step, i) &&
                !surely_precedes(freed[life->allocation->index], op))
                freed[life->allocation->index] = op;
        }
    }
    return true;
}

static int largest_first(const void *left, const void *right)
{
    const wf_tensor_allocation *a = left, *b = right;
    return a->l1_bytes != b->l1_bytes ? wf_compare(b->l1_bytes, a->l1_bytes)
                                      : wf_compare((int64_t)a->index, (int64_t)b->index);
}

static void note_largest(wf_arena *arena, const wf_tensor_lifetimes *l, size_t now)
{
    WF_VEC(wf_tensor_allocation) live = {0};
    WF_EACH (wf_tensor_allocation *, each, l->allocations)
        if ((*each)->l1_bytes > 0 && (*each)->begin <= now && now < (*each)->end)
            WF_PUSH(arena, live, **each);
    wf_sort(live.items, live.count, sizeof *live.items, largest_first);
    for (size_t i = 0; i < live.count && i < MOST_NOTES; i++)
        wf_op_note(wf_defining_op(live.items[i].first), "%s takes %s B",
                   wf_spell_value(arena, live.items[i].first),
                   wf_grouped(live.items[i].l1_bytes).text);
}

static bool check_budget(wf_arena *arena, const wf_function_usage *usage)
{
    const wf_tensor_lifetimes *l = &usage->lifetimes;
    WF_EACH (wf_tensor_allocation *, each, l->allocations)
        if ((*each)->l1_bytes == WF_UNKNOWN) {
            wf_op_warning(wf_defining_op((*each)->first),
                          "the size of %s is not known, so L1 is not checked while it is live",
                          wf_spell_value(arena, (*each)->first));
            break;
        }
    int64_t most = 0;
    size_t worst = 0;
    for (size_t now = 0; now < l->steps.count; now++)
        if (usage->at[now].l1_bytes > most) {
            most = usage->at[now].l1_bytes;
            worst = now;
        }
    if (most <= l->device->l1_bytes)
        return true;
    const wf_step_usage *at = &usage->at[worst];
    wf_op_error(l->steps.items[worst].op,
                "L1 is over budget: the tensors live here%s need %s B on each core, and there are "
                "%s B",
                at->l1_bytes > at->live_bytes ? " and in the callee" : "", wf_grouped(most).text,
                wf_grouped(l->device->l1_bytes).text);
    note_largest(arena, l, worst);
    return false;
}

bool wf_check_placed_tensors(wf_arena *arena, weft_module *module, wf_op_vec functions)
{
    const wf_tensor_usages *usages = wf_tensor_usages_of(arena, module);
    if (!usages)
        return false;
    wf_map warned = {.arena = arena};
    bool sound = true;
    WF_EACH (weft_op *, func, functions) {
        const wf_function_usage *usage = wf_usage_of_function(usages, *func);
        wf_warn_of_uncounted_tensors(usage, false, &warned);
        sound &= check_uses(arena, &usage->lifetimes) && check_budget(arena, usage);
    }
    return sound;
}
