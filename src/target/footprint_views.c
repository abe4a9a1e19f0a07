/* When a reshape moves no data. */
#include "target/footprint.h"

#include "ir/type.h"
#include "target/layout.h"

/* The size so many places from the end; 1 where the shape is too short. */
static int64_t size_from_end(wf_ints shape, size_t place)
{
    return place < shape.count ? shape.items[shape.count - 1 - place] : 1;
}

bool wf_keeps_tile_padding(wf_ints from, wf_ints to, wf_cell tile)
{
    int64_t rows[] = {size_from_end(from, 1), size_from_end(to, 1)};
    int64_t columns[] = {size_from_end(from, 0), size_from_end(to, 0)};
    bool whole_rows = rows[0] % tile.height == 0 && rows[1] % tile.height == 0;
    if (columns[0] == columns[1])
        return whole_rows || rows[0] == rows[1];
    return whole_rows && columns[0] % tile.width == 0 && columns[1] % tile.width == 0;
}

/* No layout can say "flat", so on a device without tiles a row-major one stands for it. */
static wf_storage_kind kind_on(wf_storage storage, const wf_device *device)
{
    bool is_flat = !wf_device_has_tiles(device) && storage.kind == WF_STORED_INTERLEAVED &&
                   !wf_is_tile(storage.cell);
    return is_flat ? WF_STORED_FLAT : storage.kind;
}

/* Block-float formats can differ and yet have tiles of one size. */
static bool same_format(const wf_term *from, const wf_term *to)
{
    wf_layout a, b;
    return !wf_layout_read(wf_tensor_encoding(from), &a) ||
           !wf_layout_read(wf_tensor_encoding(to), &b) || wf_same(a.element, b.element);
}

/* Whether two layouts differ in nothing but their maps, which name each tensor's own dims. */
static bool same_shards(const wf_term *from, const wf_term *to)
{
    const wf_term *a = wf_as(wf_tensor_encoding(from), WF_LAYOUT);
    const wf_term *b = wf_as(wf_tensor_encoding(to), WF_LAYOUT);
    bool same = a && b && a->child_count == b->child_count;
    for (size_t i = 1; same && i < a->child_count; i++)
        same = wf_same(wf_child(a, i), wf_child(b, i));
    return same;
}

bool wf_same_storage(const wf_term *from, const wf_term *to, const wf_device *device)
{
    if (!wf_as(from, WF_TENSOR_TYPE) || !wf_as(to, WF_TENSOR_TYPE))
        return false;
    wf_storage a = wf_storage_of(from, NULL, device), b = wf_storage_of(to, NULL, device);
    if (wf_stored_bytes(a) == WF_UNKNOWN || wf_stored_bytes(b) == WF_UNKNOWN)
        return false;
    if (wf_same(from, to))
        return true;
    wf_storage_kind kind = kind_on(a, device);
    if (kind != kind_on(b, device) || memcmp(&a.cell, &b.cell, sizeof a.cell) != 0 ||
        !wf_same(wf_element_type(from), wf_element_type(to)) || !same_format(from, to) ||
        wf_element_count(from) != wf_element_count(to) || !wf_has_usual_collapse(from) ||
        !wf_has_usual_collapse(to))
        return false;
    if (kind == WF_STORED_FLAT)
        return true;
    if (kind == WF_STORED_SHARDED && !same_shards(from, to))
        return false;
    /* Rows are pages, and tiles are cut from rows, so the rows must stay as long. */
    wf_ints before = wf_shape(from), after = wf_shape(to);
    return size_from_end(before, 0) == size_from_end(after, 0) &&
           (!wf_is_tile(a.cell) || wf_keeps_tile_padding(before, after, a.cell));
}
