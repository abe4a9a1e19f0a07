/* The other order is depth first: a kernel's inputs are made one after the other, and first the one
 * whose branch needs the most beyond what it leaves behind, as registers are given to a tree. */
#include "graph/kernel.h"

typedef struct branch {
    wf_kernel *kernel;
    int64_t surplus;
} branch;

typedef struct visit {
    WF_VEC(branch) branches; /* in the order to take them */
    int64_t need;
    size_t taken;
    bool is_seen;
} visit;

static int64_t bytes_of(const wf_alias_set *set)
{
    return set->first->is_constant ? 0
                                   : wf_min(wf_stored_bytes(set->first->storage), INT64_C(1) << 40);
}

static int most_surplus_first(const void *left, const void *right)
{
    const branch *a = left, *b = right;
    return a->surplus != b->surplus
               ? wf_compare(b->surplus, a->surplus)
               : wf_compare((int64_t)a->kernel->index, (int64_t)b->kernel->index);
}

static visit *find_branches(const wf_kernels *kernels, wf_arena *arena)
{
    visit *visits = WF_NEW_ARRAY(arena, visit, kernels->all.count);
    WF_EACH (wf_kernel *const, kernel, kernels->all) {
        visit *v = &visits[(*kernel)->index];
        WF_EACH (const wf_kernel_input, input, (*kernel)->inputs) {
            const wf_alias_set *set = input->tensor ? input->tensor->set : NULL;
            if (set && set->writer)
                WF_PUSH(arena, v->branches,
                        (branch){set->writer, visits[set->writer->index].need - bytes_of(set)});
        }
        wf_sort(v->branches.items, v->branches.count, sizeof(branch), most_surplus_first);
        int64_t held = 0;
        WF_EACH (const branch, each, v->branches) {
            held += bytes_of(each->kernel->outputs.items[0]->set);
            v->need = wf_max(v->need, held + each->surplus);
        }
        v->need = wf_max(v->need, held + bytes_of((*kernel)->outputs.items[0]->set));
    }
    return visits;
}

static wf_kernel **depth_first(const wf_kernels *kernels, wf_arena *arena)
{
    visit *visits = find_branches(kernels, arena);
    wf_kernel **order = WF_NEW_ARRAY(arena, wf_kernel *, kernels->all.count);
    WF_VEC(wf_kernel *) stack = {0};
    size_t placed = 0;
    WF_EACH (wf_kernel *const, last, kernels->all) {
        if ((*last)->outputs.items[0]->set->readers.count)
            continue;
        WF_PUSH(arena, stack, *last);
        while (stack.count) {
            visit *v = &visits[WF_LAST(stack)->index];
            if (v->taken == v->branches.count) {
                order[placed++] = stack.items[--stack.count];
                continue;
            }
            wf_kernel *next = v->branches.items[v->taken++].kernel;
            if (!visits[next->index].is_seen)
                WF_PUSH(arena, stack, next);
            visits[next->index].is_seen = true;
        }
    }
    return order;
}

/* The most bytes that are live at one kernel, with whole tensors. */
static int64_t peak_of(const wf_kernels *kernels, wf_kernel *const *order, wf_arena *arena)
{
    size_t *readers_left = WF_NEW_ARRAY(arena, size_t, kernels->sets.count);
    int64_t held = 0, peak = 0;
    WF_EACH (wf_alias_set *const, set, kernels->sets) {
        readers_left[(*set)->index] = (*set)->readers.count + (*set)->is_result;
        held += (*set)->writer ? 0 : bytes_of(*set);
    }
    for (size_t i = 0; i < kernels->all.count; i++) {
        held += bytes_of(order[i]->outputs.items[0]->set);
        peak = wf_max(peak, held);
        WF_EACH (const wf_kernel_input, input, order[i]->inputs)
            if (input->tensor && !--readers_left[input->tensor->set->index])
                held -= bytes_of(input->tensor->set);
    }
    return peak;
}

void wf_order_kernels(wf_kernels *kernels)
{
    wf_arena *arena = kernels->graph->arena;
    WF_EACH (wf_kernel *, kernel, kernels->all)
        if (!(*kernel)->is_plain || (*kernel)->outputs.count > 1)
            return;
    wf_kernel **order = depth_first(kernels, arena);
    if (peak_of(kernels, order, arena) >= peak_of(kernels, kernels->all.items, arena))
        return;
    WF_EACH (wf_alias_set *, set, kernels->sets)
        (*set)->readers.count = 0;
    for (size_t i = 0; i < kernels->all.count; i++) {
        wf_kernel *kernel = kernels->all.items[i] = order[i];
        kernel->index = i;
        for (size_t input = 0; input < kernel->inputs.count; input++)
            if (kernel->inputs.items[input].tensor)
                WF_PUSH(arena, kernel->inputs.items[input].tensor->set->readers,
                        (wf_reader){kernel, input});
    }
}
