/*   func @f(%x, %w {weft.constant}) {        func @f(%x, %w {weft.constant}) {
 *     %t = permute %w                  =>      %t = call @f_setup(%w) {weft.cached}
 *     %y = conv %x, %t                         %y = conv %x, %t
 *
 * A walk down the function finds the constant values, and the fewest bytes that it must read to
 * have each. A walk up then takes from the set-up each value that is needed and is no larger than
 * that. The op of any other stays, and so its operands are needed in turn. */
#include "graph/hoist.h"

#include "dialect/func_edit.h"
#include "dialect/weft/weft.h"
#include "graph/hoist_narrow.h"
#include "ir/calls.h"
#include "ir/clone.h"
#include "ir/elements.h"
#include "ir/names.h"
#include "ir/type.h"
#include "target/footprint.h"
#include "target/layout.h"

/* A value that is the same on every call. */
typedef struct constant {
    int64_t least_bytes;
    bool pays;     /* to keep it as a result of the set-up */
    bool in_main;  /* something that stays in the function uses it */
    bool in_setup; /* it is a result of the set-up, or an op there uses it */
    bool is_returned;
} constant;

typedef struct hoister {
    wf_arena *arena;
    weft_op *func;
    const wf_device *device;
    wf_updates updates;
    /* By the module itself. Each call may pass other constants, and set-up runs only once. */
    bool is_called;
    wf_map constants;      /* by the address of a value */
    wf_value_vec operands; /* see read_operands */
    wf_value_vec kept;     /* the results of the set-up */
} hoister;

static constant *constant_of(const hoister *h, const weft_value *value)
{
    return wf_map_get(&h->constants, WF_KEY(value));
}

static constant *add_constant(hoister *h, const weft_value *value, int64_t least_bytes)
{
    constant *c = WF_NEW(h->arena, constant);
    c->least_bytes = least_bytes;
    *wf_map_slot(&h->constants, WF_KEY(value)) = c;
    return c;
}

/* Lists the values of the function's body that an op or its regions use. */
static void read_operands(hoister *h, weft_op *op)
{
    h->operands.count = 0;
    WF_WALK (inner, op)
        for (size_t i = 0; i < inner->operand_count; i++) {
            weft_value *value = wf_operand(inner, i);
            bool repeats = h->operands.count && WF_LAST(h->operands) == value;
            if (wf_value_block(value) == op->block && !repeats)
                WF_PUSH(h->arena, h->operands, value);
        }
}

/* Without padding to tiles. WF_UNKNOWN for all but static tensors that have no layout. */
static int64_t dense_bytes(const wf_term *type)
{
    if (!wf_is_tensor(type) || !wf_has_static_shape(type) || wf_tensor_encoding(type))
        return WF_UNKNOWN;
    wf_cell cell = wf_cell_of(wf_element_type(type));
    return wf_ceil_div(wf_mul(wf_element_count(type), cell.bytes),
                       wf_is_tile(cell) ? wf_mul(cell.height, cell.width) : 1);
}

/* A reshape is a view, or else changes the padding; only less padding is a gain. */
static bool saves_work(const hoister *h, const weft_op *op, const wf_op_row *row)
{
    if (row->role != WF_ROLE_RESHAPE || !op->operand_count)
        return op->operand_count > 0 && row->kind != WF_KIND_EMPTY;
    return wf_dram_bytes(wf_result(op, 0)->type, NULL, h->device) <
           wf_dram_bytes(wf_operand_type(op, 0), NULL, h->device);
}

static void find_constant_results(hoister *h, weft_op *op)
{
    if (!wf_is_movable(&h->updates, op))
        return;
    const wf_op_row *row = wf_op_row_of(h->updates.table, op);
    const wf_term *data = wf_literal_data(row, op);
    int64_t read = data && !wf_is_splat(data) ? wf_max(dense_bytes(wf_result(op, 0)->type), 0) : 0;
    read_operands(h, op);
    WF_EACH (weft_value *, operand, h->operands) {
        if (!constant_of(h, *operand))
            return;
        read = wf_add_saturating(read, constant_of(h, *operand)->least_bytes);
    }
    int64_t bytes = dense_bytes(wf_result(op, 0)->type);
    bool is_smaller = op->result_count == 1 && bytes > 0 && bytes <= read;
    for (size_t i = 0; i < op->result_count; i++)
        add_constant(h, wf_result(op, i), is_smaller ? bytes : read)->pays =
            is_smaller && saves_work(h, op, row);
}

static void find_constants(hoister *h)
{
    weft_block *body = wf_body(h->func);
    WF_EACH (weft_value *, argument, body->arguments)
        if (!h->is_called && wf_is_marked_constant(*argument) &&
            !wf_is_updated(&h->updates, *argument) && dense_bytes((*argument)->type) != WF_UNKNOWN)
            add_constant(h, *argument, dense_bytes((*argument)->type));
    WF_EACH_OP (op, body)
        find_constant_results(h, op);
}

typedef struct places {
    bool main, setup;
} places;

/* Where an op has to run. A result of the function is made there, since its caller owns it. */
static places places_of(const hoister *h, const weft_op *op)
{
    places needed = {.main = !op->result_count};
    for (size_t i = 0; i < op->result_count; i++) {
        const constant *c = constant_of(h, wf_result(op, i));
        bool is_kept = c && c->in_main && c->pays && !c->is_returned;
        needed.main |= !c || (c->in_main && !is_kept) || !wf_result(op, i)->uses;
        needed.setup |= c && (c->in_setup || is_kept);
    }
    return needed;
}

static void choose_results(hoister *h)
{
    for (weft_op *op = wf_body(h->func)->last; op; op = op->previous) {
        places needed = places_of(h, op);
        read_operands(h, op);
        WF_EACH (weft_value *, operand, h->operands) {
            constant *c = constant_of(h, *operand);
            if (!c)
                continue;
            c->in_main |= needed.main;
            c->in_setup |= needed.setup;
            c->is_returned |= wf_code(op) == WF_OP_RETURN;
        }
    }
    WF_EACH_OP (op, wf_body(h->func))
        if (!places_of(h, op).main && constant_of(h, wf_result(op, 0))->in_main)
            WF_PUSH(h->arena, h->kept, wf_result(op, 0));
}

/* Leaves the copy the arguments that it uses, and gives their originals. */
static wf_value_vec keep_used_arguments(const hoister *h, weft_op *setup)
{
    weft_block *body = wf_body(setup);
    wf_value_vec originals = {0};
    wf_term_vec attributes = {0};
    for (size_t i = 0; i < body->arguments.count; i++) {
        weft_value *argument = body->arguments.items[i];
        if (!argument->uses)
            continue;
        argument->index = (uint32_t)originals.count;
        body->arguments.items[originals.count] = argument;
        WF_PUSH(h->arena, originals, wf_body(h->func)->arguments.items[i]);
        WF_PUSH(h->arena, attributes, wf_func_attrs(h->func, "arg_attrs", i));
    }
    body->arguments.count = originals.count;
    wf_func_set_attrs(setup, "arg_attrs", WF_TERMS_OF(attributes));
    return originals;
}

/* The set-up is a copy of the function, less all that it does not need. */
static weft_op *build_setup(const hoister *h, wf_str name, wf_terms result_types,
                            wf_value_vec *arguments)
{
    weft_op *setup = wf_op_clone(h->func), *original = wf_body(h->func)->first;
    wf_value_vec results = {0};
    WF_EACH_OP_SAFE (op, wf_body(setup)) {
        if (results.count < h->kept.count && wf_value_op(h->kept.items[results.count]) == original)
            WF_PUSH(h->arena, results, wf_result(op, 0));
        if (!places_of(h, original).setup)
            wf_op_erase(op);
        original = original->next;
    }
    wf_op_create(
        wf_at_end(wf_body(setup)),
        &(wf_op_parts){.code = WF_OP_RETURN, .operands = WF_VALUES_OF(results), .origin = h->func});
    setup->properties = setup->attributes = NULL;
    wf_name_private_symbol(setup, name);
    wf_set_device_attr(setup, wf_device_attr_of(h->func));
    *arguments = keep_used_arguments(h, setup);
    wf_func_retype(setup, result_types);
    wf_op_move(setup, wf_after(h->func));
    return setup;
}

static weft_op *move_to_setup(hoister *h, wf_symbols *symbols)
{
    weft_block *body = wf_body(h->func);
    const char *stem = wf_format(h->arena, "%.*s_setup", WF_STR_ARG(wf_symbol_of(h->func)));
    wf_str name = wf_unused_symbol(h->arena, symbols, wf_parent(h->func), wf_str_of(stem));
    wf_term_vec types = {0};
    WF_EACH (weft_value *, value, h->kept)
        WF_PUSH(h->arena, types, (*value)->type);
    wf_value_vec arguments;
    weft_op *setup = build_setup(h, name, WF_TERMS_OF(types), &arguments);

    wf_op_vec moved = {0};
    WF_EACH_OP (op, body)
        if (!places_of(h, op).main)
            WF_PUSH(h->arena, moved, op);
    weft_op *call = wf_build_call((wf_cursor){body, body->first}, name, WF_VALUES_OF(arguments),
                                  WF_TERMS_OF(types), h->func);
    wf_mark_cached(call);
    for (size_t i = 0; i < h->kept.count; i++) {
        weft_value *value = h->kept.items[i];
        if (wf_wants_remarks(wf_module_of(call)))
            wf_op_remark(wf_value_op(value),
                         "%s depends only on constants, so @%.*s makes it once: %s B to read",
                         value->name ? wf_spell_value(h->arena, value)
                                     : wf_value_op(value)->name->full,
                         WF_STR_ARG(name), wf_grouped(dense_bytes(value->type)).text);
        wf_name_after(wf_result(call, i), value, "");
        wf_replace_uses(value, wf_result(call, i));
    }
    WF_EACH (weft_op *, op, moved)
        wf_op_erase(*op);
    return setup;
}

/* By the id of a function: whether a cached call names it. */
static bool *find_setups(wf_arena *arena, weft_module *module, wf_symbols *symbols)
{
    bool *is_setup = WF_NEW_ARRAY(arena, bool, module->op_count);
    WF_WALK (op, module->root) {
        const weft_op *callee = wf_is_cached_call(op) ? wf_callee(symbols, op) : NULL;
        if (callee)
            is_setup[callee->id] = true;
    }
    return is_setup;
}

bool wf_hoist_constants(wf_arena *arena, wf_op_vec *functions, wf_op_table *table,
                        wf_devices *devices, bool narrow_weights)
{
    size_t count = functions->count;
    if (!count)
        return true;
    weft_module *module = wf_module_of(functions->items[0]);
    wf_symbols symbols;
    wf_symbols_init(&symbols, arena, module);
    const bool *is_setup = find_setups(arena, module, &symbols);
    wf_map mentioned = wf_mentioned_symbols(arena, module);
    for (size_t i = 0; i < count; i++) {
        weft_op *func = functions->items[i];
        if (is_setup[func->id] || wf_is_kernel_body(func) || wf_body(func)->next ||
            wf_enclosing(func, WF_OP_CPU_MODULE))
            continue;
        const wf_device *device = wf_device_of(devices, func);
        if (!device)
            return false;
        if (!device->dram_writable) {
            wf_op_remark(func, "nothing is hoisted, since set-up cannot write to read-only memory");
            continue;
        }
        wf_arena *scratch = wf_scratch_open(wf_module_heap(module));
        hoister h = {scratch,
                     func,
                     device,
                     wf_updates_of(scratch, func, table),
                     wf_map_get(&mentioned, wf_symbol_of(func)) != NULL,
                     .constants = {.arena = scratch}};
        if (narrow_weights)
            wf_narrow_weights(scratch, func, &h.updates, device);
        find_constants(&h);
        choose_results(&h);
        if (h.kept.count)
            WF_PUSH(arena, *functions, move_to_setup(&h, &symbols));
        wf_arena_close(scratch);
    }
    return true;
}
