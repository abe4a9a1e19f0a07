/* One walk of the entry function: its inputs, its body, its outputs and its variables. */
#include "emit/emitter.h"

#include "dialect/weft/weft.h"
#include "ir/module.h"
#include "ir/names.h"
#include "ir/type.h"

static bool check_dense(wf_c_emitter *e, const weft_op *place, const wf_c_view *view)
{
    bool is_dense = (view->slot || view->literal || strcmp(view->base, "l1") == 0) &&
                    wf_is_constant(wf_first_byte(e, view));
    int64_t stride = 1;
    for (size_t dim = view->rank; is_dense && dim-- > 0;
         stride = wf_mul(stride, view->sizes[dim]->low))
        is_dense = wf_is_constant(view->sizes[dim]) &&
                   (view->sizes[dim]->low <= 1 || wf_is_integer(view->strides[dim], stride));
    return is_dense || wf_op_error(place,
                                   "cannot emit C: %s is no dense range at a fixed address, as "
                                   "each input and output must be",
                                   wf_spell_value(e->arena, view->value));
}

static bool bind_inputs(wf_c_emitter *e, const weft_op *func)
{
    WF_EACH (weft_value *const, each, wf_body(func)->arguments) {
        const weft_value *argument = *each;
        wf_number_type type;
        if (!wf_is_memref(argument->type) && !wf_number_type_of(argument->type, &type))
            return wf_op_error(func, "cannot emit C for an argument of type %s",
                               wf_spell(e->arena, argument->type));
        const wf_c_view *view = wf_c_argument_buffer(e, argument, func);
        if (!view || !check_dense(e, func, view))
            return false;
        WF_PUSH(e->arena, e->inputs, view);
        if (view->slot)
            view->slot->is_input = true;
        if (wf_is_marked_constant(argument))
            wf_pin_view(view);
        if (wf_is_memref(argument->type))
            wf_bind_view(e, argument, view);
        else
            wf_emit_c_scalar_load(e, argument, wf_format(e->arena, "*%s", wf_c_pointer(e, view)));
    }
    return true;
}

static bool bind_outputs(wf_c_emitter *e, const weft_op *end)
{
    for (size_t i = 0; i < end->operand_count; i++) {
        const weft_value *value = wf_operand(end, i);
        const wf_c_view *view = wf_c_view_of(e, value);
        const wf_scalar *scalar = view ? NULL : wf_c_scalar_of(e, value);
        if (scalar && (view = wf_c_new_buffer(e, value, end)))
            wf_add_line(e, "*%s = %s;", wf_c_pointer(e, view), wf_c_text(e, scalar));
        if (!view || !check_dense(e, end, view))
            return false;
        WF_PUSH(e->arena, e->outputs, view);
        if (view->slot)
            view->slot->is_output = true;
    }
    return true;
}

bool wf_walk_entry(wf_c_emitter *e, const weft_op *func)
{
    e->setup = e->run = (wf_c_statements){.used = {.arena = e->arena}};
    e->into = &e->run;
    e->depth = 1;
    e->computes = e->dram.next = e->printer.variable_count = 0;
    e->dram.now = 0;
    e->scalars = wf_expander_of(&e->literals);
    e->views = e->variables = (wf_map){.arena = e->arena};
    e->inputs = e->outputs = (wf_c_views){0};
    return wf_check_c_function(func) && bind_inputs(e, func) && wf_emit_c_block(e, wf_body(func)) &&
           bind_outputs(e, wf_body(func)->last) && wf_emit_c_variables(e, func);
}
