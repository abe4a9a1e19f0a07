#include "dialect/tt/layouts.h"

#include "ir/attr.h"
#include "ir/type.h"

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

bool wf_is_core_ranges(const wf_term *field)
{
    return field->kind == WF_TEXT &&
           wf_take_key(&(wf_field){wf_text_of(field), wf_children(field)}, "core_ranges");
}

wf_field wf_layout_cores(wf_arena *scratch, const wf_term *layout)
{
    WF_EACH (const wf_term *const, child, wf_children(layout)) {
        wf_field field = {wf_text_of(*child), wf_children(*child)};
        if (!wf_is_core_ranges(*child))
            continue;
        wf_take_key(&field, "core_ranges");
        field = wf_field_inside(field);
        wf_text text = {.arena = scratch};
        wf_put_char(&text, '<');
        wf_put_str(&text, field.text);
        wf_put_char(&text, '>');
        return (wf_field){wf_text_str(&text), field.children};
    }
    return (wf_field){WF_STR(""), WF_NO_TERMS};
}

const wf_term *wf_core_ranges(wf_arena *scratch, weft_module *module, wf_field ranges)
{
    wf_text text = {.arena = scratch};
    wf_put(&text, "core_ranges = ");
    wf_put_str(&text, ranges.text);
    return wf_term_get(module, WF_TEXT, wf_text_str(&text), WF_NO_INTS, ranges.children);
}

wf_grid_spelling wf_grid_spelling_of(wf_str grid)
{
    if (wf_str_find(grid, "virt_to_physical_map") < grid.length)
        return WF_GRID_WITH_TWO_MAPS;
    return wf_str_find(grid, "->") < grid.length ? WF_GRID_WITH_MAP : WF_GRID_WITH_RANGES;
}

const wf_term *wf_spelled_grid(weft_module *module, wf_ints extents, wf_grid_spelling spelling,
                               int wrapped, int64_t width)
{
    bool wraps = wrapped == 0 || wrapped == 1;
    long long across = width;
    wf_text *text = wf_template(module);
    wf_put_char(text, '<');
    wf_put_shape(text, extents);
    if (spelling != WF_GRID_WITH_RANGES) {
        wf_put(text, spelling == WF_GRID_WITH_MAP ? ", " : ", virt_to_physical_map = ");
        if (wraps)
            wf_putf(text, "(d0, d1) -> (0, d%d floordiv %lld, d%d mod %lld)", wrapped, across,
                    wrapped, across);
        else
            wf_put(text, "(d0, d1) -> (0, d0, d1)");
    }
    if (spelling == WF_GRID_WITH_TWO_MAPS) {
        wf_put(text, ", physical_to_virt_map = (d0, d1, d2) -> ");
        if (wraps)
            wf_putf(text, "(%sd1 * %lld + d2%s)", wrapped ? "0, " : "", across,
                    wrapped ? "" : ", 0");
        else
            wf_put(text, "(d1, d2)");
    }
    wf_put_char(text, '>');
    return wf_term_get(module, WF_GRID, wf_text_str(text), extents, WF_NO_TERMS);
}
