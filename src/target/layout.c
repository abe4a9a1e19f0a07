/* Of a layout's map, only which dims collapse together is trusted; its strides and the shard follow
 * from the tensor's shape. All other fields are carried along untouched. */
#include "target/layout.h"

#include "ir/attr.h"
#include "ir/module.h"
#include "ir/type.h"

static size_t shard_index(const wf_term *layout)
{
    return (size_t)wf_int_at(layout, 0);
}

/* The word inside the <interleaved> that may follow the shard. */
static wf_str memory_layout(const wf_term *layout)
{
    const wf_term *field = wf_resolve(wf_child(layout, shard_index(layout) + 1));
    if (!field || memchr(wf_text_of(field).data, '=', wf_text_of(field).length))
        return WF_STR("");
    wf_str rest = wf_text_of(field);
    if (memchr(rest.data, '<', rest.length))
        wf_str_split(&rest, '<');
    return wf_str_trim(wf_str_split(&rest, '>'));
}

static void set_memory(wf_layout *layout, wf_str memory)
{
    layout->axis = wf_str_is(memory, "height_sharded")  ? WF_SHARD_ROWS
                   : wf_str_is(memory, "width_sharded") ? WF_SHARD_COLUMNS
                                                        : WF_SHARD_BLOCKS;
    layout->memory = memory;
    layout->sharded = wf_str_ends(memory, "_sharded");
    layout->interleaved = wf_str_is(memory, "interleaved");
}

bool wf_layout_read(const wf_term *attr, wf_layout *layout)
{
    const wf_term *term = wf_as(attr, WF_LAYOUT);
    if (!term)
        return false;
    const wf_term *map = wf_as(wf_child(term, 0), WF_AFFINE_MAP);
    const wf_term *shard = wf_as(wf_child(term, shard_index(term)), WF_MEMREF_TYPE);
    if (!map || !shard)
        return false;
    *layout = (wf_layout){.term = term,
                          .map = map,
                          .shard = shard,
                          .element = wf_element_type(shard),
                          .grid = wf_ints_of(wf_resolve(wf_child(term, 1))),
                          .cell = wf_cell_of(wf_element_type(shard)),
                          .space = wf_space_of(shard)};
    set_memory(layout, memory_layout(term));
    return true;
}

wf_space wf_tensor_space(const wf_term *type)
{
    const wf_term *encoding = wf_as(type, WF_TENSOR_TYPE) ? wf_tensor_encoding(type) : NULL;
    wf_layout layout;
    wf_nd_layout nd;
    if (wf_layout_read(encoding, &layout))
        return layout.space;
    return wf_nd_layout_read(encoding, &nd) ? wf_space_of(nd.shard) : WF_SPACE_OTHER;
}

/* Whether the map uses each of so many dims exactly once. */
static bool read_collapse(const wf_affine_map *map, size_t rank, wf_collapse *collapse)
{
    if (map->dims != rank || map->symbols || !map->results || map->results > WF_MAX_RANK)
        return false;
    *collapse = (wf_collapse){.count = map->results};
    for (size_t dim = 0; dim < rank; dim++) {
        size_t uses = 0;
        for (size_t result = 0; result < map->results; result++) {
            if (wf_affine_row(map, result)[dim]) {
                collapse->items[result] |= UINT64_C(1) << dim;
                uses++;
            }
        }
        if (uses != 1)
            return false;
    }
    return true;
}

bool wf_layout_collapse(const wf_layout *layout, size_t rank, wf_collapse *collapse)
{
    wf_affine_map map = wf_affine_map_of(layout->map);
    wf_collapse usual = wf_default_collapse(rank);
    /* The default collapse fits a grid of any rank. */
    bool fits = map.linear && read_collapse(&map, rank, collapse) &&
                (map.results == layout->grid.count ||
                 (map.results == 2 && collapse->items[1] == usual.items[1]));
    if (!fits)
        *collapse = usual;
    return fits;
}

bool wf_has_usual_collapse(const wf_term *tensor)
{
    wf_layout layout;
    if (!wf_layout_read(wf_tensor_encoding(tensor), &layout))
        return !wf_tensor_encoding(tensor);
    size_t rank = wf_shape(tensor).count;
    wf_collapse collapse;
    wf_layout_collapse(&layout, rank, &collapse);
    return wf_affine_map_of(layout.map).linear && collapse.count <= 2 &&
           WF_LAST(collapse) == wf_default_collapse(rank).items[1];
}

const char *wf_layout_shard(const wf_layout *layout, wf_ints shape, bool tile_padding,
                            wf_shard *shard)
{
    if (!wf_affine_map_of(layout->map).linear)
        return "the map is not linear";
    wf_collapse collapse;
    wf_layout_collapse(layout, shape.count, &collapse);
    wf_sharding sharding = {.grid = layout->grid,
                            .cell = layout->cell,
                            .collapse = &collapse,
                            .l1_interleaved = layout->space == WF_SPACE_L1 && layout->interleaved,
                            .axis = layout->axis,
                            .unpadded = !tile_padding};
    return wf_shard_of(shape, &sharding, shard);
}

/* Spelled as MLIR prints it. */
static void put_result(wf_text *text, const int64_t *strides, size_t rank)
{
    size_t start = text->length;
    for (size_t dim = 0; dim < rank; dim++) {
        if (!strides[dim])
            continue;
        wf_putf(text, "%sd%zu", text->length > start ? " + " : "", dim);
        if (strides[dim] != 1) {
            wf_put(text, " * ");
            wf_put_int(text, strides[dim]);
        }
    }
    if (text->length == start)
        wf_put_char(text, '0');
}

static const wf_term *collapse_map(weft_module *module, size_t rank, const wf_collapse *collapse,
                                   const int64_t *strides)
{
    int64_t rows[WF_MAX_RANK * (WF_MAX_RANK + 1)];
    wf_text *text = wf_template(module);
    wf_put_char(text, '(');
    for (size_t dim = 0; dim < rank; dim++)
        wf_putf(text, "%sd%zu", dim ? ", " : "", dim);
    wf_put(text, ") -> (");
    int64_t *row = rows;
    for (size_t result = 0; result < collapse->count; result++, row += rank + 1) {
        for (size_t dim = 0; dim < rank; dim++)
            row[dim] = collapse->items[result] >> dim & 1 ? strides[dim] : 0;
        row[rank] = 0;
        wf_put(text, result ? ", " : "");
        put_result(text, row, rank);
    }
    wf_put_char(text, ')');
    return wf_linear_map(module, wf_text_str(text), rank, collapse->count, rows);
}

static const char *form_fault(wf_arena *arena, const wf_layout *layout, const wf_term *element)
{
    if (!wf_affine_map_of(layout->map).linear)
        return wf_format(arena, "the map %s is not linear", wf_spell(arena, layout->map));
    if (wf_memref_layout(layout->shard))
        return wf_format(arena, "the shard must be dense, but has the layout %s",
                         wf_spell(arena, wf_memref_layout(layout->shard)));
    if (wf_as(layout->element, WF_TILE_TYPE) && layout->cell.bytes == WF_UNKNOWN)
        return wf_format(arena, "%s is not a tile of known size", wf_spell(arena, layout->element));
    if (!wf_layout_holds(layout, element))
        return wf_format(arena, "the elements are %s, but the layout holds %s",
                         wf_spell(arena, element), wf_spell(arena, layout->element));
    return NULL;
}

const char *wf_layout_fit_to(wf_arena *arena, const wf_term *layout, const wf_term *type,
                             bool tile_padding, wf_layout_fit *fit)
{
    const wf_layout *found = &fit->found;
    if (!wf_layout_read(layout, &fit->found))
        return "expected " WF_LAYOUT_FORM;
    const char *fault = form_fault(arena, found, wf_element_type(type));
    if (fault)
        return fault;
    int64_t storage[WF_MAX_RANK];
    wf_ints shape = wf_scalar_shape(type, storage);
    fit->rank = shape.count;
    fault = wf_layout_shard(found, shape, tile_padding, &fit->shard);
    if (fault)
        return fault;
    wf_collapse collapse;
    fit->map_fits = wf_layout_collapse(found, fit->rank, &collapse);
    fit->map = collapse_map(type->module, fit->rank, &collapse, fit->shard.strides);
    fit->map_right = wf_same(fit->map, found->map);
    fit->shard_right = wf_ints_equal(WF_INTS_OF(fit->shard), wf_shape(found->shard));
    return NULL;
}

const wf_term *wf_layout_corrected(const wf_layout_fit *fit)
{
    const wf_term *layout = fit->found.term;
    if (!fit->map_right)
        layout = wf_term_with_child(layout, 0, fit->map);
    if (fit->shard_right)
        return layout;
    const wf_term *shard = wf_shaped_type(layout->module, WF_MEMREF_TYPE, WF_INTS_OF(fit->shard),
                                          wf_children(fit->found.shard));
    return wf_term_with_child(layout, shard_index(layout), shard);
}

const wf_term *wf_layout_buffer_type(weft_module *module, wf_space space)
{
    wf_text *text = wf_template(module);
    wf_putf(text, "#ttnn.buffer_type<%s>",
            space == WF_SPACE_L1     ? "l1"
            : space == WF_SPACE_HOST ? "system_memory"
                                     : "dram");
    return wf_term_leaf(module, WF_DIALECT_ATTR, wf_text_str(text));
}

const wf_term *wf_interleaved_layout(const wf_term *type, const wf_device *device,
                                     const wf_term *buffer_type, bool tiled)
{
    weft_module *module = type->module;
    const wf_term *element = wf_element_type(type);
    const char *data = tiled && wf_device_has_tiles(device) ? wf_tile_data_type(element) : NULL;
    if (data)
        element = wf_tile_type(module, WF_STR("!ttcore.tile"), device->tile.items[0],
                               device->tile.items[1], wf_str_of(data));
    bool in_l1 = wf_str_is(wf_dialect_body(buffer_type), "l1");
    wf_sharding sharding = {.grid = in_l1 ? WF_INTS_OF(device->grid) : WF_INTS(1, 1),
                            .cell = wf_cell_of(element),
                            .l1_interleaved = in_l1};
    wf_shard shard;
    if (!wf_has_static_shape(type) || sharding.cell.bytes == WF_UNKNOWN ||
        wf_shard_of(wf_shape(type), &sharding, &shard))
        return NULL;
    wf_collapse collapse = wf_default_collapse(wf_shape(type).count);
    const wf_term *fields[4];
    fields[0] = collapse_map(module, wf_shape(type).count, &collapse, shard.strides);
    fields[1] = wf_spelled_grid(module, sharding.grid, WF_GRID_WITH_RANGES, -1, 0);
    fields[2] =
        wf_shaped_type(module, WF_MEMREF_TYPE, WF_INTS_OF(shard), WF_TERMS(element, buffer_type));
    fields[3] = wf_term_leaf(module, WF_TEXT, WF_STR("<interleaved>"));
    return wf_term_get(module, WF_LAYOUT, WF_STR("#ttnn.ttnn_layout<\0, \0, \0, \0>"), WF_INTS(2),
                       (wf_terms){fields, WF_COUNT_OF(fields)});
}

/* Height and width shards fill the chip's rows one after another. */
static const wf_term *grid_for(const wf_layout *layout, wf_grid_spelling spelling, int64_t width)
{
    int wrapped = layout->axis == WF_SHARD_ROWS ? 0 : layout->axis == WF_SHARD_COLUMNS ? 1 : -1;
    bool has_map = layout->space == WF_SPACE_L1 && layout->grid.count == 2;
    return wf_spelled_grid(layout->term->module, layout->grid,
                           has_map ? spelling : WF_GRID_WITH_RANGES, wrapped, width);
}

wf_core_set wf_layout_core_set(wf_arena *arena, const wf_layout *layout)
{
    wf_core_set named = wf_core_set_read(arena, wf_layout_cores(arena, layout->term));
    const wf_term *grid = wf_resolve(wf_child(layout->term, 1));
    wf_str text = wf_text_of(grid);
    wf_grid_spelling spelling = wf_grid_spelling_of(text);
    if (named.count || !layout->sharded || spelling == WF_GRID_WITH_RANGES)
        return named;
    int64_t width = WF_LAST(layout->grid);
    size_t mod = wf_str_find(text, " mod ");
    if (mod < text.length) {
        text = wf_str_slice(text, mod + strlen(" mod "), text.length);
        if (!wf_parse_int(wf_str_split(&text, ')'), &width))
            return named;
    }
    if (!wf_same(grid, grid_for(layout, spelling, width)))
        return named;
    return wf_first_cores(arena, wf_product(layout->grid.items, layout->grid.count), width);
}

const wf_term *wf_layout_moved(wf_arena *scratch, const wf_term *type, const wf_layout_place *place)
{
    weft_module *module = type->module;
    wf_layout layout;
    wf_shard shard;
    if (!wf_layout_read(wf_tensor_encoding(type), &layout) || !layout.memory.length)
        return NULL;
    bool keeps_memory = wf_str_is(layout.memory, place->memory);
    set_memory(&layout, wf_str_of(place->memory));
    layout.space =
        wf_str_is(wf_dialect_body(place->buffer_type), "l1") ? WF_SPACE_L1 : WF_SPACE_DRAM;
    layout.grid = place->grid;
    if (wf_layout_shard(&layout, wf_shape(type), true, &shard))
        return NULL;
    size_t at = shard_index(layout.term);
    wf_term_vec fields = {0};
    for (size_t i = 0; i < layout.term->child_count; i++) {
        const wf_term *field = wf_child(layout.term, i);
        if (i == 1)
            field = grid_for(&layout, place->spelling, place->chip_width);
        else if (i == at)
            field = wf_shaped_type(module, WF_MEMREF_TYPE, WF_INTS_OF(shard),
                                   WF_TERMS(layout.element, place->buffer_type));
        else if (i == at + 1 && !keeps_memory)
            field =
                wf_term_leaf(module, WF_TEXT, wf_str_of(wf_format(scratch, "<%s>", place->memory)));
        if (!wf_is_core_ranges(field))
            WF_PUSH(scratch, fields, field);
        if (i == at + 1 && layout.sharded && place->spelling == WF_GRID_WITH_RANGES)
            WF_PUSH(
                scratch, fields,
                wf_core_ranges(scratch, module, wf_core_set_field(scratch, module, &place->cores)));
    }
    wf_text *text = wf_template(module);
    wf_put(text, "#ttnn.ttnn_layout<");
    wf_put_holes(text, fields.count);
    wf_put_char(text, '>');
    return wf_term_get(module, WF_LAYOUT, wf_text_str(text), wf_ints_of(layout.term),
                       WF_TERMS_OF(fields));
}
