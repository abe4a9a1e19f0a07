#include "dialect/tt/layouts.h"

#include "ir/attr.h"

static const char layout_key[] = "weft.layout";

bool wf_is_layout(const wf_term *attr)
{
    return wf_as(attr, WF_LAYOUT) || wf_str_is(wf_dialect_name(attr), "ttnn.ttnn_layout");
}

bool wf_is_ttnn_buffer_type(const wf_term *attr)
{
    return wf_str_is(wf_dialect_name(attr), "ttnn.buffer_type");
}

bool wf_is_layout_entry(const wf_term *term)
{
    return term->kind == WF_ENTRY && wf_str_is(wf_entry_key(term), layout_key);
}

const wf_term *wf_layout_of_op(const weft_op *op)
{
    return wf_attr(op, layout_key);
}

void wf_set_layout_of_op(weft_op *op, const wf_term *layout)
{
    wf_set_attr(op, layout_key, layout);
}

const wf_term *wf_layout_in(const wf_term *dictionary)
{
    return wf_lookup(dictionary, layout_key);
}

const wf_term *wf_with_layout(const wf_term *dictionary, const wf_term *layout)
{
    return wf_dictionary_with(layout->module, dictionary, layout_key, layout);
}

bool wf_nd_layout_read(const wf_term *attr, wf_nd_layout *layout)
{
    wf_field rest = wf_fields_of(attr), grid, sizes, shard;
    if (!wf_str_is(wf_dialect_name(attr), "ttnn.ttnn_nd_layout") || !wf_next_field(&rest, &grid) ||
        !wf_next_field(&rest, &shard))
        return false;
    grid = wf_field_inside(grid);
    int64_t extents[WF_MAX_RANK];
    size_t rank = wf_next_field(&grid, &sizes) ? wf_read_extents(sizes.text, extents) : 0;
    *layout =
        (wf_nd_layout){wf_product(extents, rank), wf_as(wf_field_term(shard), WF_MEMREF_TYPE)};
    return rank && layout->cores > 0 && layout->shard;
}

bool wf_core_layout_read(const wf_term *attr, wf_core_layout *layout)
{
    if (wf_is_ttcore_attr(attr, "shard"))
        layout->kind = WF_CORE_SHARD;
    else if (wf_is_ttcore_attr(attr, "cb_layout"))
        layout->kind = WF_CORE_CIRCULAR_BUFFER;
    else if (wf_is_ttcore_attr(attr, "interleaved"))
        layout->kind = WF_CORE_INTERLEAVED;
    else
        return false;
    wf_field rest = wf_fields_of(attr), field;
    int64_t strides[WF_MAX_RANK];
    if (!wf_next_field(&rest, &field) || !wf_read_extents(field.text, strides))
        return false;
    layout->stride = strides[0];
    layout->buffers = 1;
    return !wf_next_field(&rest, &field) ||
           (wf_parse_int(field.text, &layout->buffers) && layout->buffers > 0);
}

/* Reads (X,Y) off the front of *rest. */
static bool read_core(wf_field *rest, int64_t *x, int64_t *y)
{
    wf_field field;
    if (!wf_next_field(rest, &field) || !wf_str_starts(field.text, "(") ||
        !wf_str_ends(field.text, ")"))
        return false;
    wf_str text = wf_str_slice(field.text, 1, field.text.length - 1);
    return wf_parse_int(wf_str_trim(wf_str_split(&text, ',')), x) &&
           wf_parse_int(wf_str_trim(text), y) && *x >= 0 && *y >= 0;
}

bool wf_core_set_read(wf_field ranges, wf_core_set *set)
{
    *set = (wf_core_set){0};
    wf_terms list = wf_field_inside(ranges).children;
    WF_EACH (const wf_term *const, range, list) {
        wf_field rest = wf_fields_of(*range);
        int64_t left, top, right, bottom;
        if (!read_core(&rest, &left, &top) || !read_core(&rest, &right, &bottom) || right < left ||
            bottom < top)
            return false;
        set->cores = wf_add(set->cores, wf_mul(wf_add(right - left, 1), wf_add(bottom - top, 1)));
        set->width = wf_max(set->width, wf_add_saturating(right, 1));
        set->height = wf_max(set->height, wf_add_saturating(bottom, 1));
    }
    return set->cores > 0;
}

wf_field wf_layout_cores(wf_arena *scratch, const wf_term *layout)
{
    WF_EACH (const wf_term *const, child, wf_children(layout)) {
        wf_field field = {wf_text_of(*child), wf_children(*child)};
        if ((*child)->kind != WF_TEXT || !wf_take_key(&field, "core_ranges"))
            continue;
        field = wf_field_inside(field);
        wf_text text = {.arena = scratch};
        wf_put_char(&text, '<');
        wf_put_str(&text, field.text);
        wf_put_char(&text, '>');
        return (wf_field){wf_text_str(&text), field.children};
    }
    return (wf_field){WF_STR(""), WF_NO_TERMS};
}
