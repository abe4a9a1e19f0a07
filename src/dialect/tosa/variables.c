#include "dialect/tosa/variables.h"

#include "ir/type.h"

wf_str wf_variable_of(const weft_op *op)
{
    unsigned tag = wf_descriptor_of(op)->tag;
    bool is_well_formed = tag >= WF_TOSA_VARIABLE && tag <= WF_TOSA_VARIABLE_WRITE &&
                          op->operand_count == (tag == WF_TOSA_VARIABLE_WRITE) &&
                          op->result_count == (tag == WF_TOSA_VARIABLE_READ);
    if (!is_well_formed)
        return (wf_str){NULL, 0};
    /* Older releases of MLIR have `name` in a declaration too, and some a symbol there. */
    const wf_term *name = wf_attr(op, "sym_name") ? wf_attr(op, "sym_name") : wf_attr(op, "name");
    return wf_as(name, WF_SYMBOL) ? wf_symbol_name(name, 0) : wf_string_value(name);
}

const wf_term *wf_declared_value(const weft_op *variable)
{
    return wf_attr(variable, "initial_value");
}

static const wf_term *naming(wf_cursor where, wf_str name)
{
    weft_module *module = where.block->module;
    return wf_dictionary_with(module, NULL, "name", wf_string_attr(module, name));
}

weft_value *wf_build_variable_read(wf_cursor where, wf_str name, const wf_term *type,
                                   const weft_op *origin)
{
    return wf_result(wf_op_create(where, &(wf_op_parts){.tag = WF_TOSA_VARIABLE_READ,
                                                        .result_types = WF_TERMS(type),
                                                        .properties = naming(where, name),
                                                        .origin = origin}),
                     0);
}

void wf_build_variable_write(wf_cursor where, wf_str name, weft_value *value, const weft_op *origin)
{
    wf_op_create(where, &(wf_op_parts){.tag = WF_TOSA_VARIABLE_WRITE,
                                       .operands = WF_VALUES(value),
                                       .properties = naming(where, name),
                                       .origin = origin});
}

const wf_term *wf_state_attributes(weft_module *module, wf_str name, const wf_term *initial)
{
    const wf_term *named =
        wf_dictionary_with(module, NULL, "weft.variable", wf_string_attr(module, name));
    return initial ? wf_dictionary_with(module, named, "weft.initial_value", initial) : named;
}

wf_str wf_state_name(const wf_term *attributes)
{
    return wf_string_value(wf_lookup(attributes, "weft.variable"));
}

const wf_term *wf_initial_state(const wf_term *attributes)
{
    return wf_as(wf_lookup(attributes, "weft.initial_value"), WF_ELEMENTS);
}
