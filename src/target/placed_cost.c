#include "target/placed_cost.h"

#include "ir/type.h"
#include "target/layout.h"

wf_placed_tensor wf_placed_tensor_of(const wf_term *type, const wf_device *device)
{
    wf_layout layout;
    bool has_layout =
        wf_as(type, WF_TENSOR_TYPE) && wf_layout_read(wf_tensor_encoding(type), &layout);
    if (!wf_is_tensor(type) || (has_layout && layout.space == WF_SPACE_HOST))
        return (wf_placed_tensor){.placement.space = WF_SPACE_HOST};
    wf_storage storage = wf_tensor_storage(type, device);
    wf_placed_tensor tensor = {
        storage.cell, storage.rows, storage.columns, {.space = WF_SPACE_DRAM}};
    if (has_layout && layout.space == WF_SPACE_L1)
        tensor.placement.space = WF_SPACE_L1;
    if (has_layout && storage.kind == WF_STORED_SHARDED) {
        wf_ints shard = wf_shape(layout.shard);
        tensor.placement.shard_columns = shard.count ? wf_max(WF_LAST(shard), 1) : 1;
        tensor.placement.shard_rows =
            wf_max(wf_ceil_div(storage.shard_cells, tensor.placement.shard_columns), 1);
    }
    return tensor;
}

wf_placed_op wf_placed_op_of(wf_arena *arena, const wf_op_row *row, const weft_op *op,
                             const wf_device *device)
{
    wf_placed_op placed = {row, op, device, .work = wf_op_work(row, op, device)};
    if (row->kind == WF_KIND_MATMUL)
        placed.config = wf_matmul_config_of(op);
    if (!arena)
        return placed;
    placed.operands = WF_NEW_ARRAY(arena, wf_placed_tensor, op->operand_count);
    placed.results = WF_NEW_ARRAY(arena, wf_placed_tensor, op->result_count);
    for (size_t i = 0; i < op->operand_count; i++)
        placed.operands[i] = wf_placed_tensor_of(wf_operand(op, i)->type, device);
    for (size_t i = 0; i < op->result_count; i++)
        placed.results[i] = wf_placed_tensor_of(wf_result(op, i)->type, device);
    return placed;
}

static wf_placed_tensor operand_of(const wf_placed_op *p, size_t index)
{
    return p->operands ? p->operands[index]
                       : wf_placed_tensor_of(wf_operand(p->op, index)->type, p->device);
}

static wf_placed_tensor result_of(const wf_placed_op *p, size_t index)
{
    return p->results ? p->results[index]
                      : wf_placed_tensor_of(wf_result(p->op, index)->type, p->device);
}

static int64_t cores_of(wf_placed_tensor t)
{
    if (t.placement.space != WF_SPACE_L1 || !t.placement.shard_rows)
        return 0;
    return wf_mul(wf_ceil_div(t.rows, t.placement.shard_rows),
                  wf_ceil_div(t.columns, t.placement.shard_columns));
}

static wf_storage storage_of(wf_placed_tensor t)
{
    return (wf_storage){.kind = t.placement.shard_rows ? WF_STORED_SHARDED : WF_STORED_INTERLEAVED,
                        .cell = t.cell,
                        .rows = t.rows,
                        .columns = t.columns};
}

static wf_tensor_cost cost_of(wf_work work, wf_kernel_traffic traffic, int64_t cores,
                              const wf_device *device)
{
    work.cores = cores ? wf_min(cores, wf_device_cores(device)) : wf_device_cores(device);
    wf_add_work(&traffic, &work, 1, 1);
    int64_t cycles = wf_kernel_cycles(wf_work_cycles(&work, 1, 1, false, device), &traffic, device);
    return (wf_tensor_cost){traffic.is_given ? cycles : wf_add(cycles, -device->gap_cycles),
                            traffic.dram_bytes};
}

wf_tensor_cost wf_placed_cost(const wf_placed_op *p)
{
    if (!p->work.units && p->work.given_cycles == WF_UNKNOWN)
        return (wf_tensor_cost){0};
    wf_kernel_traffic traffic = {.dram_bytes = p->work.loaded_bytes};
    size_t inputs = wf_input_count(p->row, p->op), updated = 0;
    int64_t cores = 0;
    for (size_t i = 0; i < inputs; i++) {
        wf_placed_tensor t = operand_of(p, i);
        updated += wf_has_operand(p->row->in_place | p->row->patched, i);
        cores = wf_max(cores, cores_of(t));
        wf_add_input_traffic(&traffic, p->row, &p->work, i, storage_of(t),
                             t.placement.space == WF_SPACE_L1);
    }
    for (size_t i = updated; i < p->op->result_count; i++) {
        wf_placed_tensor t = result_of(p, i);
        cores = wf_max(cores, cores_of(t));
        wf_add_traffic(&traffic, storage_of(t), 1, 1, t.placement.space == WF_SPACE_L1);
    }
    return cost_of(p->work, traffic, cores, p->device);
}

wf_tensor_cost wf_reshard_cost(wf_placed_tensor from, wf_placement to, const wf_device *device)
{
    wf_placed_tensor moved = from;
    moved.placement = to;
    wf_work work = {.given_cycles = WF_UNKNOWN,
                    .units = wf_mul(from.rows, from.columns),
                    .unit_cycles = (double)wf_cell_elements(from.cell) * (double)device->move_cost /
                                   (1e3 * (double)device->elements_per_cycle)};
    wf_kernel_traffic traffic = {0};
    wf_add_traffic(&traffic, storage_of(from), 1, 1, from.placement.space == WF_SPACE_L1);
    wf_add_traffic(&traffic, storage_of(moved), 1, 1, to.space == WF_SPACE_L1);
    return cost_of(work, traffic, wf_max(cores_of(from), cores_of(moved)), device);
}
