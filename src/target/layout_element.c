/* Element types as layouts see them: which scalars have tiles, and how tiles spell them. */
#include "target/layout.h"

#include "ir/type.h"

/* The first row for a data type gives the scalar that stands for it. */
static const struct {
    const char *scalar, *data;
} spellings[] = {
    {"f32", "f32"},  {"f16", "f16"}, {"bf16", "bf16"}, {"i1", "i1"},    {"ui32", "u32"},
    {"ui16", "u16"}, {"ui8", "u8"},  {"si32", "si32"}, {"i32", "si32"},
};

const char *wf_tile_data_type(const wf_term *scalar)
{
    scalar = wf_storage_type(scalar);
    for (size_t i = 0; i < WF_COUNT_OF(spellings); i++)
        if (wf_str_is(wf_text_of(wf_resolve(scalar)), spellings[i].scalar))
            return spellings[i].data;
    return NULL;
}

static wf_str data_of(const wf_term *tile)
{
    return wf_text_of(wf_child(tile, 0));
}

wf_cell wf_cell_of(const wf_term *element)
{
    const wf_term *tile = wf_as(element, WF_TILE_TYPE);
    if (!tile)
        return (wf_cell){.bytes = wf_scalar_bytes(wf_storage_type(element))};
    int64_t height = wf_int_at(tile, 0), width = wf_int_at(tile, 1);
    return (wf_cell){height, width, wf_tile_bytes(height, width, data_of(tile))};
}

const wf_term *wf_scalar_of(const wf_term *element)
{
    const wf_term *tile = wf_as(element, WF_TILE_TYPE);
    if (!tile)
        return element;
    if (wf_cell_of(tile).bytes == WF_UNKNOWN)
        return NULL;
    wf_str data = data_of(tile);
    if (wf_is_block_float(data))
        data = wf_str_starts(data, "bfp_bf") ? WF_STR("bf16") : WF_STR("f16");
    for (size_t i = 0; i < WF_COUNT_OF(spellings); i++)
        if (wf_str_is(data, spellings[i].data))
            return wf_scalar_type(tile->module, wf_str_of(spellings[i].scalar));
    return NULL;
}

bool wf_layout_holds(const wf_layout *layout, const wf_term *element)
{
    if (wf_same(element, layout->element))
        return true;
    /* What stores a dialect's type, a quantised one say, is for that dialect to know. */
    if (wf_as(element, WF_DIALECT_TYPE))
        return layout->cell.bytes != WF_UNKNOWN;
    const wf_term *tile = wf_as(layout->element, WF_TILE_TYPE);
    if (tile && wf_is_block_float(data_of(tile)))
        return wf_as(element, WF_FLOAT_TYPE);
    const char *wanted = wf_tile_data_type(element);
    const char *held = wf_tile_data_type(wf_scalar_of(layout->element));
    /* tt-mlir stores i1 as bf16. */
    return wanted && held &&
           (strcmp(wanted, held) == 0 || (strcmp(wanted, "i1") == 0 && strcmp(held, "bf16") == 0));
}

wf_ints wf_scalar_shape(const wf_term *type, int64_t storage[WF_MAX_RANK])
{
    wf_ints shape = wf_shape(type);
    wf_cell cell = wf_cell_of(wf_element_type(type));
    if (!wf_is_memref(type) || !wf_is_tile(cell))
        return shape;
    for (size_t i = 0; i < shape.count; i++) {
        size_t place = shape.count - 1 - i;
        storage[i] = wf_mul(shape.items[i], place == 0 ? cell.width : place == 1 ? cell.height : 1);
    }
    return (wf_ints){storage, shape.count};
}
