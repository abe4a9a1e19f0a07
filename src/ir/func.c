#include "ir/func.h"

#include "ir/attr.h"
#include "ir/module.h"
#include "ir/type.h"

wf_str wf_symbol_of(const weft_op *op)
{
    return wf_string_value(wf_attr(op, "sym_name"));
}

const wf_term *wf_func_type(const weft_op *func)
{
    return wf_as(wf_attr(func, "function_type"), WF_FUNCTION_TYPE);
}

void wf_func_retype(weft_op *func, wf_terms results)
{
    const weft_block *entry = wf_body(func);
    const wf_term **inputs =
        WF_NEW_ARRAY(wf_module_of(func)->arena, const wf_term *, entry->arguments.count);
    for (size_t i = 0; i < entry->arguments.count; i++)
        inputs[i] = entry->arguments.items[i]->type;
    wf_terms input_types = {inputs, entry->arguments.count};
    wf_set_property(func, "function_type",
                    wf_function_type(wf_module_of(func), input_types, results));
}

const wf_term *wf_func_attrs(const weft_op *func, const char *list, size_t index)
{
    const wf_term *array = wf_as(wf_attr(func, list), WF_ARRAY);
    return array ? wf_child(array, index) : NULL;
}

void wf_func_set_attrs(weft_op *func, const char *list, wf_terms dictionaries)
{
    weft_module *module = wf_module_of(func);
    const wf_term *empty = wf_dictionary(module, WF_NO_TERMS);
    wf_term_vec *filled = wf_term_buffer(module);
    bool any = false;
    for (size_t i = 0; i < dictionaries.count; i++) {
        any |= wf_entries(dictionaries.items[i]).count > 0;
        WF_PUSH(module->arena, *filled, dictionaries.items[i] ? dictionaries.items[i] : empty);
    }
    wf_set_property(func, list, any ? wf_array_attr(module, WF_TERMS_OF(*filled)) : NULL);
}

bool wf_is_func_argument(const weft_value *value)
{
    const weft_op *owner =
        wf_argument_block(value) ? wf_block_owner(wf_argument_block(value)) : NULL;
    return owner && wf_code(owner) == WF_OP_FUNC && wf_body(owner) == wf_argument_block(value);
}

const wf_term *wf_value_attr(const weft_value *value, const char *key)
{
    if (wf_is_func_argument(value))
        return wf_lookup(
            wf_func_attrs(wf_block_owner(wf_argument_block(value)), "arg_attrs", value->index),
            key);
    return wf_value_op(value) && !value->bound ? wf_attr(wf_value_op(value), key) : NULL;
}

int64_t wf_constant_value(const weft_value *value)
{
    if (!wf_is_result_of(value, WF_OP_CONSTANT))
        return WF_UNKNOWN;
    const wf_term *attr = wf_attr(wf_value_op(value), "value");
    return wf_as(attr, WF_BOOL) ? wf_is_set(attr) : wf_int_or(attr, WF_UNKNOWN);
}

int64_t wf_as_loop_compares(const weft_op *loop, int64_t value)
{
    const wf_term *type = wf_as(wf_operand_type(loop, 0), WF_INTEGER_TYPE);
    bool is_unsigned = wf_is_unsigned_loop(loop);
    int64_t width = type ? wf_int_at(type, 0) : 64;
    if (value == WF_UNKNOWN || width >= 63 || width < 1)
        return is_unsigned && value < 0 ? WF_UNKNOWN : value;
    int64_t range = INT64_C(1) << width;
    value = (value % range + range) % range;
    return !is_unsigned && value >= range / 2 ? value - range : value;
}

int64_t wf_loop_bound(const weft_op *loop, size_t operand)
{
    return wf_as_loop_compares(loop, wf_constant_value(wf_operand(loop, operand)));
}

int64_t wf_trip_count(const weft_op *loop)
{
    if (wf_code(loop) != WF_OP_FOR)
        return WF_UNKNOWN;
    int64_t span = wf_add(wf_loop_bound(loop, 1), wf_mul(wf_loop_bound(loop, 0), -1));
    int64_t step = wf_loop_bound(loop, 2);
    return span == WF_UNKNOWN ? WF_UNKNOWN : wf_ceil_div(wf_max(span, 0), step);
}

static wf_str symbol_key(wf_symbols *symbols, const weft_op *table, wf_str name)
{
    symbols->key.length = 0;
    wf_put_bytes(&symbols->key, &table->id, sizeof table->id);
    wf_put_str(&symbols->key, name);
    return wf_text_str(&symbols->key);
}

weft_op *wf_symbols_init(wf_symbols *symbols, wf_arena *arena, weft_module *module)
{
    weft_op *repeated = NULL;
    *symbols = (wf_symbols){{.arena = arena}, {.arena = arena}};
    WF_WALK (op, module->root) {
        const weft_op *table = wf_parent(op);
        bool counts = table && (wf_has_trait(table, WF_IS_MODULE) || wf_code(op) == WF_OP_FUNC);
        wf_str name = counts ? wf_symbol_of(op) : (wf_str){NULL, 0};
        if (!name.data)
            continue;
        void **slot = wf_map_slot(&symbols->ops, symbol_key(symbols, table, name));
        if (!*slot)
            *slot = op;
        else if (!repeated && wf_has_trait(table, WF_IS_MODULE))
            repeated = op;
    }
    return repeated;
}

weft_op *wf_symbols_find(wf_symbols *symbols, const weft_op *table, wf_str name)
{
    return wf_map_get(&symbols->ops, symbol_key(symbols, table, name));
}

wf_str wf_callee_name(const weft_op *call)
{
    return wf_symbol_name(wf_attr(call, "callee"), 0);
}

weft_op *wf_callee(wf_symbols *symbols, const weft_op *call)
{
    const wf_term *path = wf_attr(call, "callee");
    weft_op *found = NULL;
    /* An op that weft does not know may be a symbol table; a module always is one. */
    for (const weft_op *table = wf_parent(call); table && !found; table = wf_parent(table)) {
        found = wf_symbols_find(symbols, table, wf_symbol_name(path, 0));
        if (wf_has_trait(table, WF_IS_MODULE))
            break;
    }
    for (size_t i = 1; found && wf_symbol_name(path, i).data; i++)
        found = wf_symbols_find(symbols, found, wf_symbol_name(path, i));
    return found;
}

bool wf_is_unsigned_loop(const weft_op *loop)
{
    return wf_attr(loop, "unsignedCmp");
}
