/* A tensor is a filter if each of its users reads it row-major, or only rearranges or scales it on
 * the way to a filter. Set-up is followed, since that is where such work goes. */
#include "graph/filters.h"

#include "dialect/weft/build.h"
#include "ir/type.h"
#include "target/layout.h"

typedef struct finder {
    wf_op_table *table;
    wf_symbols *symbols;
    const wf_device *device;
    const wf_map *only_calls;
    wf_map filters; /* by the id of a value */
} finder;

static bool is_filter(const finder *f, const weft_value *value)
{
    return wf_map_get(&f->filters, WF_KEY(value->id)) != NULL;
}

/* The function on tensors that this cached call alone runs, or NULL. */
static weft_op *set_up_of(const finder *f, const weft_op *op)
{
    weft_op *callee =
        wf_code(op) == WF_OP_CALL && wf_is_cached_call(op) ? wf_callee(f->symbols, op) : NULL;
    return callee && wf_code(callee) == WF_OP_FUNC && wf_body(callee) &&
                   wf_map_get(f->only_calls, WF_KEY(callee->id)) == op
               ? callee
               : NULL;
}

bool wf_is_read_in_rows(wf_op_table *table, const wf_use *use)
{
    const weft_op *user = wf_user(use);
    return user->form != WF_FORM_OPAQUE &&
           wf_has_operand(wf_op_row_of(table, user)->row_major, wf_operand_index(use));
}

static bool wants_rows(const finder *f, const wf_use *use, const weft_op *call)
{
    const weft_op *user = wf_user(use), *set_up = set_up_of(f, user);
    size_t index = wf_operand_index(use);
    if (set_up)
        return is_filter(f, wf_body(set_up)->arguments.items[index]);
    if (wf_code(user) == WF_OP_RETURN)
        return call && is_filter(f, wf_result(call, index));
    const wf_op_row *row = wf_op_row_of(f->table, user);
    if (row->kind == WF_KIND_CONVOLUTION || row->kind == WF_KIND_TRANSPOSED_CONVOLUTION)
        return index == 1 && wf_is_read_in_rows(f->table, use);
    return !wf_is_cached_call(user) && row->role != WF_ROLE_MAIN && user->result_count == 1 &&
           is_filter(f, wf_result(user, 0));
}

/* Whether it is a result of set-up whose buffer may have another name, which might be in tiles. */
static bool may_be_aliased(const finder *f, const weft_value *value)
{
    if (!wf_value_op(value) || !wf_is_cached_call(wf_value_op(value)))
        return false;
    const weft_op *set_up = set_up_of(f, wf_value_op(value)),
                  *end = set_up ? wf_body(set_up)->last : NULL;
    if (!end || wf_code(end) != WF_OP_RETURN)
        return true;
    const weft_value *returned = wf_operand(end, value->index);
    size_t times = 0;
    WF_EACH_USE (use, returned)
        times += wf_user(use) == end;
    return !wf_value_op(returned) || times > 1;
}

static void judge(finder *f, const weft_value *value, const weft_op *call)
{
    bool is = value->uses && wf_has_static_shape(value->type) && wf_is_tensor(value->type) &&
              !wf_tensor_encoding(value->type) && !may_be_aliased(f, value);
    WF_EACH_USE (use, value)
        is = is && wants_rows(f, use, call);
    *wf_map_slot(&f->filters, WF_KEY(value->id)) = is ? f : NULL;
}

/* `call` is the one that runs the function as set-up, or NULL. Set-up's own calls are left. */
static void judge_function(finder *f, const weft_op *func, const weft_op *call)
{
    for (const weft_op *op = wf_body(func)->last; op; op = op->previous) {
        for (size_t i = 0; i < op->result_count; i++)
            judge(f, wf_result(op, i), call);
        if (!call && set_up_of(f, op))
            judge_function(f, set_up_of(f, op), op);
    }
    WF_EACH (weft_value *, argument, wf_body(func)->arguments)
        judge(f, *argument, call);
}

/* NULL for a value that is no filter. */
static const wf_term *rows_for(const finder *f, const weft_value *value)
{
    const wf_term *dram = wf_layout_buffer_type(value->type->module, WF_SPACE_DRAM);
    return is_filter(f, value) ? wf_interleaved_layout(value->type, f->device, dram, false) : NULL;
}

void wf_untile_filters(wf_arena *arena, weft_op *func, wf_op_table *table, wf_symbols *symbols,
                       const wf_device *device, const wf_map *only_calls)
{
    finder f = {table, symbols, device, only_calls, {.arena = arena}};
    const weft_block *entry = wf_body(func);
    judge_function(&f, func, NULL);
    wf_term_vec layouts = {0};
    WF_EACH (weft_value *, argument, entry->arguments)
        WF_PUSH(arena, layouts, rows_for(&f, *argument));
    wf_set_argument_layouts(arena, func, WF_TERMS_OF(layouts));
    WF_EACH_OP (op, entry) {
        weft_op *set_up = set_up_of(&f, op);
        if (!set_up)
            continue;
        layouts.count = 0;
        for (size_t i = 0; i < op->operand_count; i++)
            WF_PUSH(arena, layouts, rows_for(&f, wf_operand(op, i)));
        wf_set_argument_layouts(arena, set_up, WF_TERMS_OF(layouts));
        layouts.count = 0;
        for (size_t i = 0; i < op->result_count; i++)
            WF_PUSH(arena, layouts, rows_for(&f, wf_result(op, i)));
        wf_set_result_layouts(arena, set_up, WF_TERMS_OF(layouts));
    }
}
