#include "dialect/tensor_fold.h"

#include "dialect/tensor_access.h"
#include "ir/attr.h"
#include "ir/module.h"

bool wf_is_read_op_of(const weft_op *op, const char *prefix)
{
    return op->name->descriptor->row && op->form != WF_FORM_OPAQUE &&
           wf_str_starts(wf_str_of(op->name->full), prefix);
}

bool wf_is_named(const weft_op *op, const char *names)
{
    wf_str name = wf_str_of(op->name->full);
    wf_str_split(&name, '.');
    return wf_str_in_list(name, names);
}

wf_fold_class wf_classify_by_name(const weft_op *op, const wf_fold_names *table, size_t count)
{
    const wf_op_row *row = op->name->descriptor->row;
    const wf_term *data = wf_literal_data(row, op);
    if (data)
        return wf_is_splat(data) ? WF_FOLD_SPLAT : WF_FOLD_OTHER;
    for (size_t i = 0; i < count; i++)
        if (wf_is_named(op, table[i].names))
            return table[i].fold_class;
    if (row->role == WF_ROLE_RESHAPE)
        return WF_FOLD_RESHAPE;
    bool broadcasts = row->role == WF_ROLE_POINTWISE && row->access == wf_pointwise_access;
    return broadcasts ? WF_FOLD_POINTWISE : WF_FOLD_OTHER;
}

weft_value *wf_build_tensor_op(wf_cursor where, const char *name, wf_values operands,
                               const wf_term *type, const char *key, const wf_term *value,
                               const weft_op *origin)
{
    weft_module *module = where.block->module;
    wf_op_parts parts = {.name = wf_op_name_get(module, wf_str_of(name)),
                         .operands = operands,
                         .result_types = WF_TERMS(type),
                         .properties = key ? wf_dictionary_with(module, NULL, key, value) : NULL,
                         .origin = origin};
    return wf_result(wf_op_create(where, &parts), 0);
}

bool wf_spells_zero(wf_str number)
{
    size_t zeros = 0;
    while (zeros < number.length && (number.data[zeros] == '0' || number.data[zeros] == '.'))
        zeros++;
    return zeros &&
           (zeros == number.length || number.data[zeros] == 'e' || number.data[zeros] == 'E');
}
