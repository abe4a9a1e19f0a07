#include "plan/parts.h"

#include "target/cost.h"

const wf_box *wf_slice_of(const wf_tensor *tensor, const wf_box *part, size_t dim,
                          wf_interval indices, wf_box *storage)
{
    wf_ints shape = wf_shape(tensor->type);
    *storage = part ? *part : wf_whole_box(shape);
    storage->dims[dim] = indices;
    for (size_t i = 0; i < shape.count; i++)
        if (storage->dims[i].begin || storage->dims[i].end != shape.items[i])
            return storage;
    return NULL;
}

const wf_box *wf_kept_box(wf_arena *arena, const wf_box *part)
{
    return part ? wf_duplicate(arena, part, sizeof *part) : NULL;
}

int64_t wf_part_elements(const wf_tensor *tensor, const wf_box *part)
{
    int64_t sizes[WF_MOST_DIMS];
    wf_ints shape = wf_part_shape(tensor, part, sizes);
    return wf_product(shape.items, shape.count);
}

static wf_storage storage_of(const wf_tensor *tensor, const wf_box *part)
{
    int64_t sizes[WF_MOST_DIMS];
    return part ? wf_storage_of_part(tensor->storage, wf_box_shape(part, sizes)) : tensor->storage;
}

int64_t wf_buffer_bytes(const wf_device *device, const wf_tensor *tensor, const wf_box *part)
{
    if (tensor->obstacle)
        return WF_TOO_MANY_BYTES;
    wf_storage storage = storage_of(tensor, part);
    if (!part && tensor->is_placed && tensor->space != WF_SPACE_L1)
        storage = wf_storage_of_part(storage, wf_shape(tensor->type));
    int64_t bytes = wf_reserved_bytes(storage, device);
    return bytes == WF_UNKNOWN ? WF_TOO_MANY_BYTES : wf_min(bytes, WF_TOO_MANY_BYTES);
}

int64_t wf_rows_bytes(const wf_device *device, const wf_tensor *tensor, size_t dim, int64_t rows)
{
    wf_box storage;
    return wf_buffer_bytes(device, tensor,
                           wf_slice_of(tensor, NULL, dim, (wf_interval){0, rows}, &storage));
}

wf_storage wf_traffic_storage(const wf_tensor *tensor, const wf_box *part)
{
    wf_storage storage = storage_of(tensor, part);
    /* The short rows of a filter lie end to end, and are read in one go. */
    if (tensor->layout && tensor->is_untiled && !tensor->is_placed)
        storage.kind = WF_STORED_FLAT;
    return storage;
}

int64_t wf_part_bytes(const wf_tensor *tensor, const wf_box *part)
{
    return wf_stored_bytes(storage_of(tensor, part));
}

/* A run ends at the innermost dim that the part does not fill in both buffers. */
int64_t wf_part_cycles(const wf_device *device, const wf_tensor *tensor, const wf_box *part,
                       const wf_box *from, const wf_box *to)
{
    int64_t runs = 1;
    bool is_broken = false;
    for (size_t dim = part ? part->rank : 0; dim-- > 0;) {
        int64_t length = wf_length(part->dims[dim]);
        runs = is_broken ? wf_mul(runs, length) : runs;
        is_broken |= length < wf_length(wf_part_along(tensor, from, dim)) ||
                     length < wf_length(wf_part_along(tensor, to, dim));
    }
    return wf_transfer_cycles(device, wf_part_bytes(tensor, part), runs);
}
