/* Where buffers lie: allocs, arguments and globals. Also the loads and stores of single elements.
 */
#include "emit/emitter.h"

#include "dialect/memref/memref.h"
#include "dialect/weft/weft.h"
#include "ir/module.h"
#include "ir/names.h"
#include "ir/type.h"

/* The live ranges of buffers outside L1 are on one clock, on which set-up comes before the run. */
#define START_OF_RUN (INT64_C(1) << 40)
#define FOREVER (2 * START_OF_RUN)

static int64_t tick(wf_c_emitter *e)
{
    return e->dram.now++ + (e->into == &e->run ? START_OF_RUN : 0);
}

/* From its origin to the end of its last element; WF_UNKNOWN if it reaches before that. */
static int64_t span_of(const wf_c_view *view)
{
    int64_t first = view->offset->low, last = first;
    for (size_t dim = 0; dim < view->rank; dim++) {
        int64_t reach = wf_mul(view->sizes[dim]->low - 1, view->strides[dim]->low);
        if (!view->sizes[dim]->low)
            return 0;
        first = wf_add(first, wf_min(reach, 0));
        last = wf_add(last, wf_max(reach, 0));
    }
    return first < 0 ? WF_UNKNOWN : wf_mul(wf_add(last, 1), view->element_bytes);
}

/* A buffer in L1 has its address already. Any other gets a slot that lives from `start` on. */
static wf_c_view *place_buffer(wf_c_emitter *e, const weft_value *value, const weft_op *place,
                               int64_t start)
{
    wf_c_view *view = wf_whole_view(e, value, place);
    const wf_root *root = wf_root_of(e->buffers, value);
    if (!view)
        return NULL;
    int64_t bytes = span_of(view), address = wf_given_address(value, WF_UNKNOWN);
    if (bytes < 0 || view->has_lost_origin || (root && root->space == WF_SPACE_L1 && address < 0)) {
        wf_op_error(place, "cannot emit C: %s %s", wf_spell_value(e->arena, value),
                    bytes < 0 || view->has_lost_origin
                        ? "has no size that is known"
                        : "has no address in L1; run --plan or --allocate-l1 first");
        return NULL;
    }
    if (root && root->space == WF_SPACE_L1) {
        e->l1_end = wf_max(e->l1_end, address + wf_max(bytes, wf_given_bytes(value, 0)));
    } else {
        if (e->is_dry)
            WF_PUSH(e->arena, e->dram.slots,
                    wf_duplicate(e->arena, &(wf_dram_slot){bytes, start, .end = FOREVER},
                                 sizeof(wf_dram_slot)));
        view->slot = e->dram.slots.items[e->dram.next++];
        address = e->is_dry ? 0 : view->slot->address;
    }
    view->base = view->slot && !view->slot->is_in_l1 ? "dram" : "l1";
    view->origin = wf_index(&e->pool, address);
    return view;
}

const wf_c_view *wf_c_argument_buffer(wf_c_emitter *e, const weft_value *value,
                                      const weft_op *place)
{
    return place_buffer(e, value, place, 0);
}

const wf_c_view *wf_c_new_buffer(wf_c_emitter *e, const weft_value *value, const weft_op *place)
{
    return place_buffer(e, value, place, tick(e));
}

static bool is_freed_in_its_block(const weft_value *buffer)
{
    WF_EACH_USE (use, buffer)
        if (wf_code(wf_user(use)) == WF_OP_DEALLOC && wf_user(use)->block == wf_value_block(buffer))
            return true;
    return false;
}

bool wf_emit_c_alloc(wf_c_emitter *e, const weft_op *op)
{
    const weft_value *buffer = wf_result(op, 0);
    const wf_c_view *view = wf_c_new_buffer(e, buffer, op);
    if (view && view->slot && e->loop_depth && wf_root_of(e->buffers, buffer)->escapes &&
        !is_freed_in_its_block(buffer))
        return wf_op_error(
            op, "cannot emit C: each trip of the loop would need memory of its own for %s",
            wf_spell_value(e->arena, buffer));
    wf_bind_view(e, buffer, view);
    return view != NULL;
}

/* Memory that is freed in any other way is kept to the end. */
void wf_emit_c_dealloc(wf_c_emitter *e, const weft_op *op)
{
    const weft_value *buffer = wf_operand(op, 0);
    wf_dram_slot *slot = wf_c_view_of(e, buffer)->slot;
    if (e->is_dry && slot && !slot->is_input && buffer->is_result &&
        wf_value_block(buffer) == op->block)
        slot->end = tick(e) + 1;
}

bool wf_emit_c_global(wf_c_emitter *e, const weft_op *op)
{
    wf_str name = wf_referenced_symbol(op);
    const weft_op *global = NULL;
    for (const weft_op *table = wf_parent(op); table && !global; table = wf_parent(table))
        global = wf_symbols_find(&e->symbols, table, name);
    const wf_term *elements =
        global && wf_is_constant_global(global) ? wf_global_elements(global) : NULL;
    const wf_array *literal = elements ? wf_array_of_literal(&e->literals, elements, name) : NULL;
    if (!literal)
        return wf_op_error(op, "cannot emit C for a global that is %s",
                           elements ? "not of integers or f32"
                                    : "not constant; pass it as an argument");
    wf_c_view *view = wf_whole_view(e, wf_result(op, 0), op);
    if (!view)
        return false;
    int64_t count = wf_element_count(wf_result(op, 0)->type);
    if (literal->count < count) {
        uint8_t *bytes = wf_alloc_zeroed(e->arena, (size_t)count, (size_t)view->element_bytes);
        for (int64_t i = 0; i < count; i++)
            memcpy(bytes + i * view->element_bytes, literal->data, (size_t)view->element_bytes);
        literal = wf_literal_array(e->arena, literal->type, literal->name, bytes, count);
    }
    view->literal = literal;
    wf_bind_view(e, wf_result(op, 0), view);
    return true;
}

/* The lvalue of a memref.load or store, whose buffer is this operand. NULL after an error. */
static const char *element_text(wf_c_emitter *e, const weft_op *op, size_t buffer)
{
    wf_c_view view = *wf_c_view_of(e, wf_operand(op, buffer));
    wf_number_type type;
    if (!wf_number_type_of(view.value->type, &type)) {
        wf_op_error(op, "cannot emit C for elements that are no integers and no f32");
        return NULL;
    }
    for (size_t dim = 0; dim < view.rank; dim++) {
        const wf_scalar *index = wf_c_scalar_of(e, wf_operand(op, buffer + 1 + dim));
        if (!index)
            return NULL;
        view.offset = wf_apply(&e->pool, WF_S_ADD, view.offset,
                               wf_apply(&e->pool, WF_S_MUL, index, view.strides[dim]));
    }
    wf_pin_view(&view);
    return wf_format(e->arena, "*%s", wf_c_pointer(e, &view));
}

void wf_emit_c_scalar_load(wf_c_emitter *e, const weft_value *value, const char *lvalue)
{
    wf_number_type type;
    wf_number_type_of(value->type, &type);
    const char *name = wf_bind_variable(e, value), *c_type = wf_facts_of(type).c_name;
    const char *text = type == WF_BOOLEAN ? wf_format(e->arena, "%s & 1", lvalue)
                       : type == WF_INDEX ? wf_format(e->arena, "(%s)%s", c_type, lvalue)
                                          : lvalue;
    wf_add_line(e, "const %s %s = %s;", c_type, name, text)->declares = name;
}

bool wf_emit_c_element_access(wf_c_emitter *e, const weft_op *op)
{
    bool is_store = !op->result_count;
    const char *lvalue = element_text(e, op, is_store);
    const wf_scalar *value = lvalue && is_store ? wf_c_scalar_of(e, wf_operand(op, 0)) : NULL;
    if (value)
        wf_add_line(e, "%s = %s;", lvalue, wf_c_text(e, value));
    else if (lvalue && !is_store)
        wf_emit_c_scalar_load(e, wf_result(op, 0), lvalue);
    return is_store ? value != NULL : lvalue != NULL;
}
