/* A kernel that is only copies. */
#include "plan/tile/emit.h"

#include "dialect/upstream.h"
#include "dialect/weft/build.h"
#include "ir/names.h"
#include "plan/tile/ways.h"

/* Without its dims of one element, so that both sides of a copy have one shape. */
static weft_value *side_of(wf_builder b, weft_value *buffer, const wf_tensor *tensor,
                           const wf_box *part, const wf_mixed *offsets)
{
    int64_t sizes[WF_MOST_DIMS];
    weft_value *view =
        wf_build_squeezed_view(b.where, buffer, offsets, wf_box_shape(part, sizes), b.origin);
    wf_name_after(view, tensor->value, "_part");
    return view;
}

void wf_emit_copy_form(const wf_loop_site *site)
{
    const wf_kernel *kernel = site->step->kernel;
    const wf_copy_form *form = site->step->loops->form;
    wf_builder b = site->builder;
    wf_value_map map = {.copies.arena = site->plan->arena};
    for (size_t i = 0; i < kernel->inputs.count; i++)
        if (kernel->inputs.items[i].tensor)
            wf_map_value(&map, kernel->inputs.items[i].value, site->memrefs[i].storage);
    for (size_t place = 0; place + 1 < kernel->ops.count; place++)
        if (wf_runs_on_buffers(kernel->ops.items[place].node->op))
            wf_repeat_on_buffers(b, kernel->ops.items[place].node->op, &map);
    weft_value *trips[WF_MOST_DIMS] = {NULL};
    for (size_t loop = 0; loop < form->nest->rank; loop++) {
        if (!(form->row_loops >> loop & 1))
            continue;
        weft_value *first = wf_emit_index(b, 0),
                   *end = wf_emit_index(b, form->nest->loops[loop].extent);
        trips[loop] = wf_emit_loop(&b, first, end);
    }
    WF_EACH (const wf_box_copy, copy, form->copies) {
        size_t input = wf_source_of_copy(kernel, copy);
        wf_mixed from[WF_MOST_DIMS], to[WF_MOST_DIMS];
        wf_build_copy_offsets(b, form, copy, trips, &map, from, to);
        weft_value *source = side_of(b, site->memrefs[input].storage,
                                     kernel->inputs.items[input].tensor, &copy->from, from);
        weft_value *target = side_of(b, site->memrefs[kernel->inputs.count].storage,
                                     kernel->root->results[0], &copy->to, to);
        wf_build_estimated_copy(b.where, source, target,
                                wf_box_copy_cycles(site->plan->planner->device, kernel, copy),
                                b.origin);
    }
}
