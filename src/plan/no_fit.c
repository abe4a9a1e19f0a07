/* The errors for a graph whose tensors must all stay in L1, and cannot. */
#include "plan/emit.h"

#include "ir/module.h"
#include "ir/names.h"

enum {
    MOST_NAMED = 5 /* tensors */
};

static bool is_written(const wf_alias_set *set)
{
    return set->writer || set->is_updated;
}

bool wf_check_nothing_is_written_outside(const wf_planner *planner)
{
    WF_EACH (wf_alias_set *const, each, planner->kernels->sets) {
        const wf_alias_set *set = *each;
        if (!is_written(set) || set->space == WF_SPACE_L1 || wf_is_held(planner, set))
            continue;
        const wf_tensor *tensor = set->settled_by;
        return wf_op_error(set->writer ? set->writer->main->op : planner->kernels->graph->func,
                           "%s would be written outside L1, which this device cannot do: %s",
                           wf_spell_value(planner->arena, tensor->value),
                           tensor->pin         ? tensor->pin
                           : tensor->is_placed ? "its layout puts it there"
                                               : "it is an argument that is updated in place");
    }
    return true;
}

void wf_report_no_fit(const wf_plan *least, int64_t l1_bytes)
{
    const wf_kernels *kernels = least->planner->kernels;
    const weft_op *func = kernels->graph->func;
    size_t peak = 0;
    while (least->taken[peak] < least->l1_peak)
        peak++;
    int64_t *bytes = WF_NEW_ARRAY(least->arena, int64_t, kernels->sets.count);
    WF_EACH (const wf_plan_buffer, buffer, least->buffers)
        if (buffer->in_l1 && buffer->first <= peak && peak <= buffer->last &&
            (buffer->overwrites == WF_NONE || least->buffers.items[buffer->overwrites].last < peak))
            bytes[buffer->tensor->set->index] += buffer->l1_bytes;
    /* Sizes stick at that limit, so any figure would be wrong. */
    if (least->l1_end >= WF_TOO_MANY_BYTES) {
        wf_op_error(func, "the smallest plan found for @%.*s needs over 1 TiB of L1",
                    WF_STR_ARG(wf_symbol_of(func)));
        return;
    }
    wf_op_error(peak < least->steps.count ? least->steps.items[peak].kernel->main->op : func,
                "the smallest plan found for @%.*s needs %s B of L1, and there are %s B; it holds "
                "the most here",
                WF_STR_ARG(wf_symbol_of(func)), wf_grouped(least->l1_end).text,
                wf_grouped(l1_bytes).text);
    if (!least->planner->freedom.splits)
        wf_note_at(wf_module_of(func), func->offset,
                   "--plan=optimize=size may need less, since it cuts ops into pieces");
    for (size_t named = 0; named < MOST_NAMED; named++) {
        size_t largest = 0;
        for (size_t i = 1; i < kernels->sets.count; i++)
            largest = bytes[i] > bytes[largest] ? i : largest;
        if (!bytes[largest])
            break;
        const weft_value *value = kernels->sets.items[largest]->first->value;
        wf_note_at(wf_module_of(func), wf_definition_offset(value), "%s takes %s B",
                   wf_spell_value(least->arena, value), wf_grouped(bytes[largest]).text);
        bytes[largest] = 0;
    }
}
