#include "dialect/row.h"

#include "ir/attr.h"
#include "ir/func.h"

const wf_term *wf_literal_data(const wf_op_row *row, const weft_op *op)
{
    return row->data_key && op->result_count == 1 ? wf_as(wf_attr(op, row->data_key), WF_ELEMENTS)
                                                  : NULL;
}

bool wf_is_splat(const wf_term *elements)
{
    wf_str rest = wf_text_of(elements);
    if (!wf_str_is(wf_str_trim(wf_str_split(&rest, '<')), "dense"))
        return false;
    rest = wf_str_trim(rest);
    return !wf_str_starts(rest, "[") && !wf_str_starts(rest, "\"");
}

bool wf_is_marked_constant(const weft_value *argument)
{
    const wf_term *kind = wf_value_attr(argument, "ttcore.argument_type");
    kind = kind ? kind : wf_value_attr(argument, "tt.argument_type");
    return wf_is_set(wf_value_attr(argument, "weft.constant")) ||
           wf_str_in_list(wf_dialect_body(kind), "parameter constant");
}
