/* The user's own ops on tensors. Each has a descriptor like the built-in ones, whose hooks call the
 * user's functions. */
#include "api/api.h"
#include "dialect/kinds.h"

/* The figures of an axis must be below this, so that their products fit. */
#define AXIS_LIMIT INT32_MAX

struct weft_axis {
    bool is_set;
    size_t dim;
    int64_t size, stride, padding;
};

struct weft_descriptor {
    wf_descriptor descriptor;
    wf_op_row row;
    weft_context *context;
    void *user;
    weft_taps_fn *taps;
    weft_axis_fn *axis;
    weft_piece_fn *piece;
};

static const weft_descriptor *descriptor_of(const weft_op *op)
{
    return (const weft_descriptor *)op->name->descriptor;
}

static wf_op_dims user_dims(const weft_op *op)
{
    static const int64_t last_dim[] = {-1};
    const weft_descriptor *own = descriptor_of(op);
    wf_op_dims dims = {.contracted = {last_dim, 1}, .taps = 1};
    if (!own->taps)
        return dims;
    wf_callback callback;
    wf_callback_enter(&callback, wf_module_of(op));
    int64_t taps = own->taps(own->user, op);
    wf_callback_leave(&callback, WEFT_OK);
    dims.taps = taps < 0 ? WF_UNKNOWN : taps;
    return dims;
}

void weft_axis_set_window(weft_axis *axis, size_t dim, int64_t size, int64_t stride,
                          int64_t padding)
{
    if (axis)
        *axis = (weft_axis){true, dim, size, stride, padding};
}

static bool is_sound(const weft_axis *axis, const wf_indexing *operand)
{
    return axis->dim < operand->shape.count && axis->size > 0 && axis->size < AXIS_LIMIT &&
           axis->stride > 0 && axis->stride < AXIS_LIMIT && axis->padding > -AXIS_LIMIT &&
           axis->padding < AXIS_LIMIT;
}

/* False if the op cannot be cut along the dim. */
static bool ask_for_axis(wf_nest *nest, size_t dim, size_t operand)
{
    const weft_descriptor *own = descriptor_of(nest->op);
    weft_axis axis = {0};
    wf_callback callback;
    wf_callback_enter(&callback, wf_module_of(nest->op));
    bool can_cut = own->axis(own->user, nest->op, dim, operand, &axis);
    wf_callback_leave(&callback, WEFT_OK);
    if (!can_cut || !axis.is_set)
        return can_cut;
    if (operand >= nest->input_count || !is_sound(&axis, &nest->inputs[operand]))
        return wf_misuse(own->context, "weft_axis_set_window",
                         "operand %zu of '%s' has no such dim, or a figure is out of range",
                         operand, nest->op->name->full);
    wf_axis *followed = &nest->inputs[operand].axes[axis.dim];
    if (followed->loop != WF_NO_LOOP)
        return false;
    *followed =
        (wf_axis){dim, WF_NO_LOOP, axis.stride, 1, -axis.padding, axis.size - axis.stride, 1};
    return true;
}

/* An op without operands is asked once too. */
static bool user_loops(wf_nest *nest)
{
    for (size_t dim = 0; dim < nest->rank; dim++)
        for (size_t i = 0; nest->loops[dim].granule && (i < nest->op->operand_count || !i); i++)
            nest->loops[dim].granule = ask_for_axis(nest, dim, i);
    return nest->op->result_count == 1 && !wf_region_count(nest->op);
}

/* The user's function is called for each dim that is cut. */
static void user_piece(const wf_piece *piece)
{
    const weft_op *whole = piece->nest->op;
    const weft_descriptor *own = descriptor_of(whole);
    for (size_t dim = 0; dim < piece->nest->rank; dim++) {
        wf_interval part = piece->trips.dims[dim];
        if (!wf_is_cut(piece, dim))
            continue;
        size_t errors = own->context->reporter.error_count;
        wf_callback callback;
        wf_callback_enter(&callback, wf_module_of(whole));
        weft_status status = own->piece(own->user, piece->op, whole, dim, part.begin, part.end);
        wf_callback_leave(&callback, status);
        if (status != WEFT_OK && own->context->reporter.error_count == errors)
            wf_op_error(whole, "a piece of '%s' could not be made: %s", whole->name->full,
                        weft_status_text(status));
    }
}

static wf_op_row row_for(weft_op_kind kind)
{
    static const wf_op_kind kinds[] = {
        [WEFT_OP_POINTWISE] = WF_KIND_ELEMENTWISE,   [WEFT_OP_MOVEMENT] = WF_KIND_MOVEMENT,
        [WEFT_OP_REDUCTION] = WF_KIND_REDUCTION,     [WEFT_OP_POOLING] = WF_KIND_POOLING,
        [WEFT_OP_CONVOLUTION] = WF_KIND_CONVOLUTION, [WEFT_OP_MATMUL] = WF_KIND_MATMUL};
    wf_op_row row = wf_op_row_for_kind(kinds[kind]);
    row.passes = 1;
    row.dims = user_dims;
    row.needs_body = true;
    if (kind == WEFT_OP_POINTWISE) {
        row.role = WF_ROLE_POINTWISE;
        row.reusable = WF_ALL_OPERANDS;
        row.loops = wf_pointwise_loops;
    }
    return row;
}

/* A module keeps the descriptor that it first found for each name. */
static bool check_unused(weft_context *context, const char *caller)
{
    return wf_check_idle(context, caller) &&
           (wf_host_of(context)->owners == 1 ||
            wf_misuse(context, caller, "ops must be described before any module is made"));
}

static bool check_registration(weft_context *context, const char *caller, const char *name,
                               weft_op_kind kind)
{
    if (!context || !check_unused(context, caller) || !wf_check_op_name(context, caller, name))
        return false;
    if ((unsigned)kind > WEFT_OP_MATMUL)
        return wf_misuse(context, caller, "unknown kind");
    return wf_describe(context, wf_str_of(name)) == wf_unknown_op() ||
           wf_misuse(context, caller, "weft already knows '%s'", name);
}

weft_descriptor *weft_descriptor_register(weft_context *context, const char *name,
                                          weft_op_kind kind, void *user)
{
    if (!check_registration(context, __func__, name, kind))
        return NULL;
    WF_GUARD(guard, context, NULL);
    weft_descriptor *own = WF_NEW(context->arena, weft_descriptor);
    *own = (weft_descriptor){.row = row_for(kind), .context = context, .user = user};
    own->descriptor.names = wf_str_c(context->arena, wf_str_of(name));
    own->descriptor.row = &own->row;
    WF_PUSH(context->arena, context->own_ops, &own->descriptor);
    wf_guard_leave(&guard);
    return own;
}

weft_status weft_descriptor_set_work(weft_descriptor *descriptor, int64_t passes,
                                     weft_taps_fn *taps)
{
    if (!descriptor || !check_unused(descriptor->context, __func__))
        return WEFT_ERROR_USAGE;
    if (passes < 1 || passes > INT32_MAX)
        return wf_refuse(descriptor->context, __func__, "the passes must be from 1 to 2^31 - 1");
    descriptor->row.passes = passes;
    descriptor->taps = taps;
    return WEFT_OK;
}

weft_status weft_descriptor_set_splitting(weft_descriptor *descriptor, weft_axis_fn *axis,
                                          weft_piece_fn *piece)
{
    if (!descriptor || !check_unused(descriptor->context, __func__))
        return WEFT_ERROR_USAGE;
    if (!axis)
        return wf_refuse(descriptor->context, __func__, "the axis function is NULL");
    if (descriptor->row.role == WF_ROLE_POINTWISE)
        return wf_refuse(descriptor->context, __func__, "weft knows how to split a pointwise op");
    descriptor->axis = axis;
    descriptor->piece = piece;
    descriptor->row.loops = user_loops;
    descriptor->row.has_own_pieces = piece != NULL;
    descriptor->row.piece = piece ? user_piece : NULL;
    return WEFT_OK;
}
