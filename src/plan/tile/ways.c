#include "plan/tile/ways.h"

#include "target/cost.h"

size_t wf_source_of_copy(const wf_kernel *kernel, const wf_box_copy *copy)
{
    return WF_LAST(kernel->ops).sources[copy->input];
}

const wf_copy_form *wf_copies_of_kernel(wf_arena *arena, const wf_kernel *kernel)
{
    if (kernel->is_copy || !(kernel->is_plain || kernel->root->row->patched))
        return NULL;
    for (size_t place = 0; place + 1 < kernel->ops.count; place++) {
        const wf_node *node = kernel->ops.items[place].node;
        if (node->kind != WF_NODE_SCALAR)
            return NULL;
    }
    const wf_copy_form *form = wf_copy_form_of(arena, kernel->root->row, kernel->root->nest);
    WF_EACH (const wf_kernel_input, input, kernel->inputs)
        if (input->tensor && (input->tensor->layout || input->is_immediate))
            return NULL;
    for (size_t place = 0; form && place + 1 < kernel->ops.count; place++) {
        const weft_op *op = kernel->ops.items[place].node->op;
        if (wf_takes_or_gives_tensor(op) && !wf_runs_on_buffers(op))
            return NULL;
    }
    return form;
}

bool wf_gives_offsets(const wf_kernel *kernel, const wf_copy_form *form, size_t input)
{
    if (!kernel->inputs.items[input].tensor || kernel->inputs.items[input].in_place)
        return false;
    WF_EACH (const wf_box_copy, copy, form->copies)
        if (wf_source_of_copy(kernel, copy) == input)
            return false;
    return true;
}

int64_t wf_box_copy_bytes(const wf_kernel *kernel, const wf_box_copy *copy)
{
    return wf_part_bytes(kernel->root->results[0], &copy->to);
}

int64_t wf_box_copy_cycles(const wf_device *device, const wf_kernel *kernel,
                           const wf_box_copy *copy)
{
    const wf_tensor *source = kernel->inputs.items[wf_source_of_copy(kernel, copy)].tensor;
    return wf_max(wf_part_cycles(device, source, &copy->from, NULL, NULL),
                  wf_part_cycles(device, kernel->root->results[0], &copy->to, NULL, NULL));
}

int64_t wf_row_count(const wf_copy_form *form)
{
    int64_t count = 1;
    for (size_t loop = 0; loop < form->nest->rank; loop++)
        count *= form->row_loops >> loop & 1 ? form->nest->loops[loop].extent : 1;
    return count;
}
