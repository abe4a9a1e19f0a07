/* Following a plan op by op. */
#include "buffer/stepper.h"
#include "api/api.h"
#include "dialect/weft/weft.h"
#include "ir/type.h"
#include "ir/verify.h"

struct weft_stepper {
    weft_context *context;
    weft_module *module;
    size_t op_count; /* of the module, at the start */
    wf_stepper steps;
};

weft_stepper *weft_stepper_create(weft_op *function)
{
    if (!wf_check_subject(__func__, function))
        return NULL;
    weft_module *module = wf_module_of(function);
    weft_context *context = module->context;
    if (wf_code(function) != WF_OP_FUNC || !wf_body(function)) {
        wf_misuse(context, __func__, "the op is no function with a body");
        return NULL;
    }
    WF_GUARD(guard, context, NULL);
    weft_stepper *stepper = NULL;
    if (wf_verify(module)) {
        wf_arena *arena = wf_scratch_open(&context->heap);
        stepper = WF_NEW(arena, weft_stepper);
        *stepper =
            (weft_stepper){context, module, module->op_count, wf_start_stepper(arena, function)};
        wf_hand_over(context, arena);
    }
    wf_guard_leave(&guard);
    wf_record(context, stepper ? WEFT_OK : WEFT_ERROR_INPUT);
    return stepper;
}

void weft_stepper_destroy(weft_stepper *stepper)
{
    if (!stepper)
        return;
    weft_context *context = stepper->context;
    wf_arena_close(stepper->steps.arena);
    wf_context_release(context);
}

static bool has_module_changed(const weft_stepper *stepper)
{
    const weft_module *module = stepper->module;
    return !module->verified || module->op_count != stepper->op_count ||
           module->value_count != stepper->steps.value_count || !stepper->steps.next->block;
}

weft_op *weft_stepper_next(weft_stepper *stepper)
{
    if (!stepper || !stepper->steps.next)
        return NULL;
    if (has_module_changed(stepper)) {
        wf_misuse(stepper->context, __func__, "the module has changed since the stepper was made");
        return NULL;
    }
    /* If memory runs out within a step, there is no next one. */
    wf_stepper steps = stepper->steps;
    stepper->steps.next = NULL;
    WF_GUARD(guard, stepper->context, NULL);
    wf_arena *scratch = wf_scratch_open(&stepper->context->heap);
    weft_op *op;
    bool has_stepped = wf_step_to_next(&steps, scratch, &op);
    wf_arena_close(scratch);
    wf_guard_leave(&guard);
    stepper->steps = steps;
    wf_record(stepper->context, has_stepped ? WEFT_OK : WEFT_ERROR_INPUT);
    return op;
}

static bool knows(const weft_stepper *stepper, const weft_value *value)
{
    return stepper && value && wf_value_module(value) == stepper->module &&
           value->id < stepper->steps.value_count;
}

int64_t weft_stepper_integer(const weft_stepper *stepper, const weft_value *value)
{
    return knows(stepper, value) ? stepper->steps.integers[value->id] : WEFT_UNKNOWN;
}

weft_status weft_stepper_set_integer(weft_stepper *stepper, const weft_value *value,
                                     int64_t integer)
{
    if (!stepper)
        return WEFT_ERROR_USAGE;
    if (!knows(stepper, value) ||
        !(wf_as(value->type, WF_INTEGER_TYPE) || wf_as(value->type, WF_INDEX_TYPE)))
        return wf_refuse(stepper->context, __func__, "the value is no integer of its module");
    if (!value->is_result && !wf_is_func_argument(value))
        return wf_refuse(stepper->context, __func__, "only a loop can set its variables");
    stepper->steps.integers[value->id] = integer;
    return WEFT_OK;
}

static wf_stepped_view view_of(const weft_stepper *stepper, const weft_value *value)
{
    return knows(stepper, value) ? stepper->steps.views[value->id] : (wf_stepped_view){0};
}

weft_value *weft_stepper_buffer(const weft_stepper *stepper, const weft_value *value)
{
    return view_of(stepper, value).buffer;
}

int64_t weft_stepper_shift(const weft_stepper *stepper, const weft_value *value)
{
    wf_stepped_view view = view_of(stepper, value);
    return view.buffer ? view.shift : WEFT_UNKNOWN;
}

int64_t weft_stepper_address(const weft_stepper *stepper, const weft_value *value)
{
    wf_stepped_view view = view_of(stepper, value);
    return view.buffer ? wf_add(wf_given_address(view.buffer, WF_UNKNOWN), view.shift)
                       : WEFT_UNKNOWN;
}

bool weft_stepper_view(const weft_stepper *stepper, const weft_value *value, int64_t *sizes,
                       int64_t *strides, int64_t *offset)
{
    wf_stepped_view view = view_of(stepper, value);
    size_t rank = view.elements.rank;
    if (!view.buffer || !wf_as(value->type, WF_MEMREF_TYPE) ||
        wf_shape(value->type).count != rank || !offset || (rank && !(sizes && strides)))
        return false;
    for (size_t dim = 0; dim < rank; dim++) {
        sizes[dim] = view.elements.sizes[dim];
        strides[dim] = view.elements.strides[dim];
    }
    *offset = view.elements.offset;
    return true;
}
