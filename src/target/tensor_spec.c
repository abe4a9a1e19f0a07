#include "target/tensor_spec.h"

#include "ir/type.h"
#include "target/footprint.h"

const char *wf_memory_layout_name(wf_memory_layout layout)
{
    static const char *const names[] = {"interleaved", "height_sharded", "width_sharded",
                                        "block_sharded"};
    return names[layout];
}

static wf_core_set usual_cores(wf_arena *arena, const wf_tensor_spec *spec, const wf_device *device)
{
    int64_t cores = wf_mul(spec->grid_rows, spec->grid_columns);
    int64_t width = spec->space == WF_SPACE_L1 ? WF_LAST(device->grid) : cores;
    return wf_first_cores(arena, cores,
                          spec->layout == WF_BLOCK_SHARDED ? spec->grid_columns : width);
}

wf_tensor_spec wf_tensor_spec_of(wf_arena *arena, const wf_term *type, const wf_device *device)
{
    wf_layout layout;
    wf_shard whole;
    if (!wf_as(type, WF_TENSOR_TYPE) || !wf_layout_read(wf_tensor_encoding(type), &layout) ||
        layout.space == WF_SPACE_OTHER || wf_layout_shard(&layout, wf_shape(type), true, &whole))
        return (wf_tensor_spec){.space = WF_SPACE_OTHER};
    wf_tensor_spec spec = {wf_shape(type),
                           wf_canonical(layout.element),
                           wf_storage_of(type, NULL, device).cell,
                           whole.rows,
                           whole.columns,
                           .space = layout.space};
    wf_ints shard = wf_shape(layout.shard);
    if (!layout.sharded || !shard.count)
        return spec;
    spec.layout = layout.axis == WF_SHARD_ROWS      ? WF_HEIGHT_SHARDED
                  : layout.axis == WF_SHARD_COLUMNS ? WF_WIDTH_SHARDED
                                                    : WF_BLOCK_SHARDED;
    spec.grid_rows = wf_product(layout.grid.items, layout.grid.count - 1);
    spec.grid_columns = WF_LAST(layout.grid);
    spec.shard_rows = wf_max(wf_product(shard.items, shard.count - 1), 1);
    spec.shard_columns = wf_max(WF_LAST(shard), 1);
    spec.cores = wf_layout_core_set(arena, &layout);
    if (!spec.cores.count)
        spec.cores = usual_cores(arena, &spec, device);
    return spec;
}

wf_tensor_spec wf_interleaved_spec(const wf_tensor_spec *tensor, wf_space space)
{
    return (wf_tensor_spec){tensor->shape, tensor->element, tensor->cell,
                            tensor->rows,  tensor->columns, .space = space};
}

wf_tensor_spec wf_sharded_spec(wf_arena *arena, const wf_tensor_spec *tensor,
                               wf_memory_layout layout, int64_t grid_rows, int64_t grid_columns,
                               const wf_device *device)
{
    wf_tensor_spec spec = wf_interleaved_spec(tensor, WF_SPACE_L1);
    spec.layout = layout;
    spec.grid_rows = grid_rows;
    spec.grid_columns = grid_columns;
    spec.shard_rows = wf_ceil_div(spec.rows, grid_rows);
    spec.shard_columns = wf_ceil_div(spec.columns, grid_columns);
    spec.cores = usual_cores(arena, &spec, device);
    return spec;
}

bool wf_same_grid(const wf_tensor_spec *a, const wf_tensor_spec *b)
{
    return a->space == b->space && a->layout == b->layout && wf_same_cores(&a->cores, &b->cores);
}

bool wf_lie_alike(const wf_tensor_spec *a, const wf_tensor_spec *b)
{
    return wf_mul(a->shard_rows, wf_max(a->cell.height, 1)) ==
               wf_mul(b->shard_rows, wf_max(b->cell.height, 1)) &&
           wf_mul(a->shard_columns, wf_max(a->cell.width, 1)) ==
               wf_mul(b->shard_columns, wf_max(b->cell.width, 1)) &&
           wf_same_grid(a, b);
}

static wf_storage storage_of(const wf_tensor_spec *tensor)
{
    wf_storage storage = {.kind = tensor->layout ? WF_STORED_SHARDED : WF_STORED_INTERLEAVED,
                          .cell = tensor->cell,
                          .rows = tensor->rows,
                          .columns = tensor->columns};
    if (tensor->layout)
        wf_set_shard(&storage, WF_INTS(tensor->shard_rows, tensor->shard_columns));
    return storage;
}

int64_t wf_spec_l1_bytes(const wf_tensor_spec *tensor, const wf_device *device)
{
    return tensor->space == WF_SPACE_L1 ? wf_reserved_bytes(storage_of(tensor), device) : 0;
}

const char *wf_describe_spec(wf_arena *arena, const wf_tensor_spec *tensor)
{
    static const char *const cuts[] = {NULL, "height", "width", "block"};
    if (!tensor->layout)
        return tensor->space == WF_SPACE_L1     ? "interleaved in L1"
               : tensor->space == WF_SPACE_DRAM ? "interleaved in DRAM"
                                                : "not on the device";
    return wf_format(arena, "%s-sharded on %s %s", cuts[tensor->layout],
                     wf_spell_shape(arena, WF_INTS(tensor->grid_rows, tensor->grid_columns)),
                     tensor->space == WF_SPACE_L1 ? "cores" : "DRAM banks");
}

const wf_term *wf_type_with_spec(wf_arena *scratch, const wf_term *type, const wf_tensor_spec *spec,
                                 const wf_term *buffer_type, wf_grid_spelling spelling,
                                 const wf_device *device)
{
    const int64_t one[] = {1, 1}, own[] = {spec->grid_rows, spec->grid_columns};
    wf_layout_place place = {.buffer_type = buffer_type,
                             .memory = wf_memory_layout_name(spec->layout),
                             .grid = {spec->layout ? own : one, 2},
                             .cores = spec->cores,
                             .chip_width = WF_LAST(device->grid),
                             .spelling = spelling};
    if (!spec->layout && spec->space == WF_SPACE_L1)
        place.grid = WF_INTS_OF(device->grid);
    return wf_term_with_child(wf_resolve(type), 1, wf_layout_moved(scratch, type, &place));
}
