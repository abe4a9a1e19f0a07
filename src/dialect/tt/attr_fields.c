#include "dialect/tt/attr_fields.h"

#include "ir/attr.h"

wf_field wf_fields_of(const wf_term *attr)
{
    attr = wf_as(attr, WF_DIALECT_ATTR);
    return (wf_field){wf_dialect_body(attr), attr ? wf_children(attr) : WF_NO_TERMS};
}

bool wf_next_field(wf_field *rest, wf_field *field)
{
    wf_str text = rest->text;
    if (!text.length)
        return false;
    size_t end = 0, holes = 0;
    for (int64_t depth = 0; end < text.length && (depth || text.data[end] != ','); end++) {
        char c = text.data[end];
        bool is_arrow = c == '>' && end && text.data[end - 1] == '-';
        holes += c == '\0';
        depth +=
            (c == '<' || c == '(' || c == '[') - (c == ')' || c == ']') - (c == '>') + is_arrow;
    }
    *field = (wf_field){wf_str_trim(wf_str_slice(text, 0, end)), {rest->children.items, holes}};
    rest->text = wf_str_slice(text, end + (end < text.length), text.length);
    if (holes)
        rest->children = (wf_terms){rest->children.items + holes, rest->children.count - holes};
    return true;
}

bool wf_take_key(wf_field *field, const char *key)
{
    if (!wf_str_starts(field->text, key))
        return false;
    wf_str rest = wf_str_trim(wf_str_slice(field->text, strlen(key), field->text.length));
    if (!wf_str_starts(rest, "="))
        return false;
    field->text = wf_str_trim(wf_str_slice(rest, 1, rest.length));
    return true;
}

const wf_term *wf_field_term(wf_field field)
{
    return field.text.length == 1 && field.children.count ? field.children.items[0] : NULL;
}

wf_field wf_field_inside(wf_field field)
{
    if (wf_as(wf_field_term(field), WF_DIALECT_ATTR))
        return wf_fields_of(wf_field_term(field));
    if (wf_str_starts(field.text, "<") && wf_str_ends(field.text, ">"))
        field.text = wf_str_trim(wf_str_slice(field.text, 1, field.text.length - 1));
    return field;
}

size_t wf_read_extents(wf_str text, int64_t extents[WF_MAX_RANK])
{
    size_t count = 0;
    for (; text.length; count++)
        if (count == WF_MAX_RANK ||
            !wf_parse_int(wf_str_trim(wf_str_split(&text, 'x')), &extents[count]) ||
            extents[count] < 0)
            return 0;
    return count;
}

const wf_term *wf_attr_of_fields(weft_module *module, const char *name, const wf_field *fields,
                                 size_t count)
{
    wf_text *text = wf_template(module);
    wf_term_vec *children = wf_term_buffer(module);
    wf_putf(text, "#%s<", name);
    for (size_t i = 0; i < count; i++) {
        wf_put(text, i ? ", " : "");
        wf_put_str(text, fields[i].text);
        wf_terms_append(module, children, fields[i].children);
    }
    wf_put_char(text, '>');
    return wf_term_get(module, WF_DIALECT_ATTR, wf_text_str(text), WF_NO_INTS,
                       WF_TERMS_OF(*children));
}
