/* State that lasts from run to run. A variable (see graph/variables.h) is kept in the memory of its
 * argument, outside L1. Set-up gives it its first value, and each run ends by copying its next
 * value there. */
#include "emit/emitter.h"

#include "dialect/tosa/variables.h"
#include "ir/type.h"

static const char *start_of(wf_c_emitter *e, const wf_c_view *view)
{
    return wf_c_address(e, view, wf_first_byte(e, view));
}

static void copy_whole(wf_c_emitter *e, const wf_c_view *to, const wf_c_view *from)
{
    const char *target = start_of(e, to), *source = start_of(e, from);
    wf_add_line(e, "memcpy(%s, %s, %lld);", target, source, (long long)wf_c_view_bytes(to));
}

static bool initialize(wf_c_emitter *e, const weft_op *func, const wf_c_view *state,
                       const wf_term *attributes)
{
    const wf_term *initial = wf_initial_state(attributes);
    wf_str name = wf_state_name(attributes);
    wf_c_view first = *state;
    first.base = NULL;
    first.literal = initial ? wf_array_of_literal(&e->literals, initial, name) : NULL;
    int64_t count = wf_element_count(state->value->type);
    if (initial && (!first.literal || (first.literal->count != 1 && first.literal->count != count)))
        return wf_op_error(func, "cannot emit C for the initial value of the variable @%.*s",
                           WF_STR_ARG(name));
    e->into = &e->setup;
    const char *target = start_of(e, state);
    const char *source = initial ? wf_c_address(e, &first, wf_index(&e->pool, 0)) : NULL;
    long long bytes = wf_c_view_bytes(state), step = state->element_bytes;
    if (!initial)
        wf_add_line(e, "memset(%s, 0, %lld);", target, bytes);
    else if (first.literal->count == count)
        wf_add_line(e, "memcpy(%s, %s, %lld);", target, source, bytes);
    else
        wf_add_line(e, "for (size_t i = 0; i < %lld; i += %lld) memcpy(%s + i, %s, %lld);", bytes,
                    step, target, source, step);
    e->into = &e->run;
    return true;
}

bool wf_emit_c_variables(wf_c_emitter *e, const weft_op *func)
{
    wf_map states = {.arena = e->arena}, state_slots = states;
    for (size_t i = 0; i < e->inputs.count; i++) {
        const wf_term *attributes = wf_func_attrs(func, "arg_attrs", i);
        const wf_c_view *state = e->inputs.items[i];
        if (!wf_state_name(attributes).data || !wf_is_memref(state->value->type) || !state->slot)
            continue;
        wf_pin_view(state);
        *wf_map_slot(&states, wf_state_name(attributes)) = (void *)state;
        *wf_map_slot(&state_slots, WF_KEY(state->slot)) = (void *)state;
        if (!initialize(e, func, state, attributes))
            return false;
    }
    /* A result that is the old value of a variable would be overwritten. */
    WF_EACH (const wf_c_view *, output, e->outputs) {
        if (!wf_map_get(&state_slots, WF_KEY((*output)->slot)))
            continue;
        const wf_c_view *saved = wf_c_new_buffer(e, (*output)->value, func);
        if (!saved)
            return false;
        wf_pin_view(saved);
        copy_whole(e, saved, *output);
        *output = saved;
    }
    for (size_t i = 0; i < e->outputs.count; i++) {
        wf_str name = wf_state_name(wf_func_attrs(func, "res_attrs", i));
        const wf_c_view *state = name.data ? wf_map_get(&states, name) : NULL;
        if (name.data && !(state && wf_is_memref(e->outputs.items[i]->value->type) &&
                           wf_c_view_bytes(state) == wf_c_view_bytes(e->outputs.items[i])))
            return wf_op_error(func,
                               "cannot emit C: no argument outside L1 can hold the variable @%.*s",
                               WF_STR_ARG(name));
        if (state)
            copy_whole(e, state, e->outputs.items[i]);
    }
    return true;
}
