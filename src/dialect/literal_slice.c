#include "dialect/literal_slice.h"

#include "dialect/buffer_ops.h"
#include "dialect/row.h"
#include "ir/module.h"
#include "ir/type.h"

/* `list` is "1, 2, 3". */
static bool put_items(wf_text *text, wf_str list, wf_interval part)
{
    wf_put_char(text, '[');
    for (int64_t i = 0; i < part.end; i++) {
        wf_str item = wf_str_trim(wf_str_split(&list, ','));
        if (!item.length)
            return false;
        if (i >= part.begin) {
            wf_put(text, i > part.begin ? ", " : "");
            wf_put_str(text, item);
        }
    }
    wf_put_char(text, ']');
    return true;
}

/* `hex` is "0x" and two digits for each byte. */
static bool put_bytes(wf_text *text, wf_str hex, const wf_term *type, wf_interval part)
{
    const wf_term *element = wf_resolve(wf_element_type(type));
    int64_t width = wf_int_at(element, 0), digits = width / 4;
    if (width % 8 || (int64_t)hex.length != wf_add(2, wf_mul(wf_element_count(type), digits)))
        return false;
    wf_put(text, "\"0x");
    wf_put_str(text, wf_str_slice(hex, (size_t)(2 + part.begin * digits),
                                  (size_t)(2 + part.end * digits)));
    wf_put_char(text, '"');
    return true;
}

bool wf_has_inline_elements(const wf_term *data)
{
    wf_str rest = wf_text_of(data);
    return wf_str_is(wf_str_trim(wf_str_split(&rest, '<')), "dense");
}

static const wf_term *slice_of(const wf_term *data, const wf_term *type, wf_interval part)
{
    if (!wf_has_inline_elements(data))
        return NULL;
    if (wf_is_splat(data))
        return wf_term_with_child(data, 0, type);
    wf_str rest = wf_text_of(data);
    wf_str_split(&rest, '<');
    rest = wf_str_trim(rest);
    bool is_list = wf_str_starts(rest, "[");
    rest = wf_str_slice(rest, 1, rest.length);
    wf_str inner = wf_str_split(&rest, is_list ? ']' : '"');
    wf_text *text = wf_template(type->module);
    wf_put(text, "dense<");
    if (!(is_list ? put_items(text, inner, part) : put_bytes(text, inner, wf_child(data, 0), part)))
        return NULL;
    wf_put_str(text, WF_STR("> : \0"));
    return wf_term_get(type->module, WF_ELEMENTS, wf_text_str(text), WF_NO_INTS, WF_TERMS(type));
}

weft_value *wf_build_literal_slice(wf_cursor where, const weft_value *whole, wf_interval part)
{
    const wf_op_row *row = wf_value_op(whole) ? wf_value_op(whole)->name->descriptor->row : NULL;
    const wf_term *data = row ? wf_literal_data(row, wf_value_op(whole)) : NULL;
    if (!data || !wf_is_tensor(whole->type) || !wf_same(wf_child(data, 0), whole->type) ||
        !wf_has_static_shape(whole->type) || wf_shape(whole->type).count != 1)
        return NULL;
    const wf_term *element = wf_element_type(whole->type);
    if (!wf_as(element, WF_INTEGER_TYPE) && !wf_as(element, WF_FLOAT_TYPE))
        return NULL;
    const wf_term *type =
        wf_shaped_type(element->module, WF_TENSOR_TYPE, WF_INTS(part.end - part.begin),
                       wf_children(wf_resolve(whole->type)));
    const wf_term *elements = slice_of(data, type, part);
    if (!elements)
        return NULL;
    weft_op *literal = wf_build_like(where, wf_value_op(whole), (wf_values){0}, WF_TERMS(type));
    wf_set_attr(literal, row->data_key, elements);
    return wf_result(literal, 0);
}
