/* The name and body of a dialect's attribute or type, which both attr.c and type.c look at. */
#include "ir/attr.h"

wf_str wf_dialect_name(const wf_term *attr)
{
    attr = wf_resolve(attr);
    if (!attr || (attr->kind != WF_DIALECT_ATTR && attr->kind != WF_DIALECT_TYPE &&
                  attr->kind != WF_TILE_TYPE))
        return WF_STR("");
    size_t end = 1;
    while (end < wf_text_of(attr).length && wf_is_word(wf_text_of(attr).data[end]))
        end++;
    return wf_str_slice(wf_text_of(attr), 1, end);
}

wf_str wf_dialect_body(const wf_term *attr)
{
    size_t open = wf_dialect_name(attr).length + 1;
    wf_str text = open > 1 ? wf_text_of(wf_resolve(attr)) : WF_STR("");
    if (open >= text.length || text.data[open] != '<' || !wf_str_ends(text, ">"))
        return WF_STR("");
    return wf_str_trim(wf_str_slice(text, open + 1, text.length - 1));
}

bool wf_is_ttcore_attr(const wf_term *attr, const char *name)
{
    wf_str rest = wf_dialect_name(attr);
    if (!rest.length)
        return false;
    wf_str dialect = wf_str_split(&rest, '.');
    return (wf_str_is(dialect, "ttcore") || wf_str_is(dialect, "tt")) && wf_str_is(rest, name);
}
